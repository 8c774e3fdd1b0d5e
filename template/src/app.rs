use motenet_components::prelude::*;

#[message(kind = 1)]
pub struct Reading {
    pub value: i32,
}

/// Broadcasts its sensor's reading every second, and blinks green at each that it hears.
#[state]
pub struct App {
    pub heard: u32,
}

#[component(uses(
    boot: Boot,
    timer: Timer,
    sensor: Read,
    readings: Messaging<Reading>,
    leds: Leds,
    log: Log,
))]
impl App {
    #[event(boot)]
    fn booted(&mut self) {
        self.timer().start_periodic(1000);
    }

    #[event(timer)]
    fn fired(&mut self) {
        if let Err(error) = self.sensor().read() {
            self.log().line(format_args!("cannot read: {error}"));
        }
    }

    #[event(sensor)]
    fn read_done(&mut self, value: Result<i32, Error>) {
        let sent = value.and_then(|value| self.readings().send(BROADCAST, Reading { value }));
        if let Err(error) = sent {
            self.log().line(format_args!("no reading to send: {error}"));
        }
    }

    #[event(readings)]
    fn receive(&mut self, _from: Origin, reading: Reading) {
        self.heard += 1;
        self.leds().toggle(Led::Green);
        self.log()
            .line(format_args!("a neighbour reads {}", reading.value));
    }
}

configuration! {
    pub struct AppC is Board { app: App, timer: MilliTimer }
    app.timer -> timer.timer;
    app.readings -> self.packets as Reading;
    // The remaining ports, such as `app.leds` and `timer.alarm`, go to the board.
    .. -> self;
}
