use motenet_components::prelude::*;

configuration! {
    pub struct TypoC is Board { timer: MilliTimer }
    timer.alarm -> self.alarm;
    _ -> timer.timer;
    timer.leds -> self.leds; // error: `leds`
}

fn main() {}
