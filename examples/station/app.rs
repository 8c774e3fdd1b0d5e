//! A weather station with two sensors and a button, whose reports reach TinyOS's tools on a computer.

use motenet_components::prelude::*;

#[message(kind = 1)]
pub struct Report {
    pub id: Id,
    /// In hundredths of a degree Celsius.
    pub temperature: i32,
    /// In lux.
    pub light: i32,
}

/// From the computer: report now.
#[message(kind = 2)]
pub struct Request {}

/// Broadcasts a report in each period, at a press of its button, and on request. It writes its own
/// reports, and those that it hears, to its serial port.
#[state]
pub struct Station {
    temperature: i32,
}

#[component(
    uses(
        boot: Boot,
        provision: Provision,
        timer: Timer,
        log: Log,
        temperature: Read,
        light: Read,
        button: Button,
        to_air: SendMessage<Report>,
        from_air: Receive<Report>,
        to_computer: SendMessage<Report>,
        from_computer: Receive<Request>,
    ),
    parameters(
        /// The time between a station's reports
        period: Millis = 60_000,
    ),
)]
impl Station {
    #[event(boot)]
    fn booted(&mut self) {
        self.timer().start_periodic(self.period());
        self.button().enable();
    }

    #[event(timer)]
    fn fired(&mut self) {
        self.measure();
    }

    #[event(button)]
    fn changed(&mut self, is_pressed: bool) {
        if is_pressed {
            self.measure();
        }
    }

    #[event(from_computer)]
    fn receive(&mut self, _from: Origin, _request: Request) {
        self.measure();
    }

    fn measure(&mut self) {
        // Busy means that a report is on its way already.
        self.temperature().read().ok();
    }

    #[event(temperature)]
    fn read_done(&mut self, value: Result<i32, Error>) {
        let Ok(temperature) = value else { return self.log().line(format_args!("no temperature")) };
        self.temperature = temperature;
        self.light().read().ok();
    }

    #[event(light)]
    fn read_done(&mut self, value: Result<i32, Error>) {
        let Ok(light) = value else { return self.log().line(format_args!("no light level")) };
        let report = Report { id: self.provision().id(), temperature: self.temperature, light };
        self.to_air().send(BROADCAST, report).ok();
        self.pass_on(report);
    }

    #[event(from_air)]
    fn receive(&mut self, _from: Origin, report: Report) {
        self.pass_on(report);
    }

    fn pass_on(&mut self, report: Report) {
        let Report { id, temperature, light } = report;
        self.log().line(format_args!("station {id}: temperature {temperature}, light {light}"));
        self.to_computer().send(BROADCAST, report).ok();
    }
}

configuration! {
    pub struct StationC is Board uses(temperature: Read, light: Read, button: Button) {
        app: Station,
        timer: MilliTimer,
        to_air: Sender<Report>,
        from_air: Receiver<Report>,
        to_computer: Sender<Report>,
        from_computer: Receiver<Request>,
        gateway: TinyOsSerial,
    }
    app.temperature -> self.temperature;
    app.light -> self.light;
    app.button -> self.button;
    app.timer -> timer.timer;
    app.to_air -> to_air.send;
    app.from_air -> from_air.receive;
    to_air.packets, from_air.packets -> self.packets;
    app.to_computer -> to_computer.send;
    app.from_computer -> from_computer.receive;
    to_computer.packets, from_computer.packets -> gateway.packets;
    .. -> self;
}
