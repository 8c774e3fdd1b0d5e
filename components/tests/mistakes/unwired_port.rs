use motenet_components::apps::Blink;
use motenet_components::prelude::*;

configuration! {
    pub struct DarkC is Board {
        blink: Blink, // error: the port `leds` of `Blink` is not wired
        timer: MilliTimer,
    }
    blink.boot -> self.boot;
    blink.fast, blink.medium, blink.slow -> timer.timer;
    timer.alarm -> self.alarm;
}

fn main() {}
