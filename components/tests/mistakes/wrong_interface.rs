use motenet_components::prelude::*;

configuration! {
    pub struct CrossedC is Board { timer: MilliTimer }
    timer.alarm -> self.leds; // error: cannot wire
    _ -> timer.timer;
}

fn main() {}
