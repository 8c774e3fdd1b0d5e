//! Every mote averages the samples that it has heard in ten seconds, and forgets that there may be none.

use motenet::App;
use motenet::components::prelude::*;

pub fn app() -> App {
    App::new::<AverageC>("average", "")
}

#[message(kind = 1)]
pub struct Sample(u32);

#[state]
pub struct Average {
    ticks: u32,
    sum: u32,
    count: u32,
}

#[component(uses(boot: Boot, timer: Timer, random: Random, packets: Packets, log: Log))]
impl Average {
    #[event(boot)]
    fn booted(&mut self) {
        let phase = self.random().below(1000);
        self.timer().start_periodic_after(phase, 1000);
    }

    #[event(timer)]
    fn fired(&mut self) {
        let sample = Sample(self.random().below(100));
        self.packets().send(BROADCAST, sample.to_packet()).ok();
        self.ticks += 1;
        if self.ticks == 10 {
            let mean = self.sum / self.count;
            self.log().line(format_args!("the mean is {mean}"));
            (self.ticks, self.sum, self.count) = (0, 0, 0);
        }
    }

    #[event(packets)]
    fn receive(&mut self, _: Origin, bytes: &[u8]) {
        if let Some(Sample(value)) = Sample::from_bytes(bytes) {
            self.sum += value;
            self.count += 1;
        }
    }
}

configuration! {
    pub struct AverageC is Board { app: Average, timer: MilliTimer }
    app.boot -> self.boot;
    app.timer -> timer.timer;
    app.random -> self.random;
    app.packets -> self.packets;
    app.log -> self.log;
    timer.alarm -> self.alarm;
}
