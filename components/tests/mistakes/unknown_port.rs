use motenet_components::prelude::*;

configuration! {
    pub struct TypoC is Board { timer: MilliTimer }
    timer.alarm -> self.alarm;
    timer.leds -> self.leds; // error: has no port of this name
}

fn main() {}
