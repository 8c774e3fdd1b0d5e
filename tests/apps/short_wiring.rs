//! `.. -> self;` makes the same app as the wires that it stands for.

use motenet::components::elections::LeaseC;
use motenet::components::prelude::*;
use motenet::components::services::{Collection, CollectionC, Dissemination, DisseminationC};
use motenet::testing::Testbed;

#[message(kind = 1)]
pub struct Level(i32);

#[message(kind = 2)]
pub struct Total(i32);

/// Motes report their level to the leader, which tells all of them the total.
#[state]
pub struct Gauge {
    sum: i32,
}

#[component(uses(
    boot: Boot,
    provision: Provision,
    random: Random,
    timer: Timer,
    level: Read,
    leds: Leds,
    log: Log,
    probe: Probe,
    election: LeaderElection,
    levels: Collection<Level>,
    total: Dissemination<Total>,
))]
impl Gauge {
    #[event(boot)]
    fn booted(&mut self) {
        let (id, phase) = (self.provision().id(), self.random().below(10_000));
        self.election().init(id);
        self.election().elect().ok();
        self.timer().start_periodic_after(phase, 10_000);
    }

    #[event(election)]
    fn elect_done(&mut self, leader: Id, _is_leader: bool) {
        self.log().line(format_args!("{leader} leads"));
        self.levels().set_sink(leader);
    }

    #[event(timer)]
    fn fired(&mut self) {
        self.level().read().ok();
    }

    #[event(level)]
    fn read_done(&mut self, value: Result<i32, Error>) {
        value.and_then(|value| self.levels().send(Level(value))).ok();
    }

    #[event(levels)]
    fn receive(&mut self, level: Level) {
        self.sum += level.0;
        let total = Total(self.sum);
        self.total().change(total);
    }

    #[event(total)]
    fn changed(&mut self, _: Total) {
        self.leds().toggle(Led::Green);
        self.probe().tally("totals");
    }
}

macro_rules! gauge {
    ($name:ident: $($wires:tt)*) => {
        configuration! {
            pub struct $name is Board {
                app: Gauge,
                timer: MilliTimer,
                lease: LeaseC,
                levels: CollectionC<Level>,
                total: DisseminationC<Total>,
            }
            app.timer -> timer.timer;
            app.election -> lease.election;
            app.levels -> levels.collection;
            app.total -> total.value;
            $($wires)*
        }
    };
}

gauge!(ShortC: .. -> self;);

gauge! { LongC:
    app.boot -> self.boot;
    app.provision -> self.provision;
    app.random -> self.random;
    app.level -> self.sensor;
    app.leds -> self.leds;
    app.log -> self.log;
    app.probe -> self.probe;
    timer.alarm -> self.alarm;
    lease.alarm -> self.alarm;
    lease.random -> self.random;
    lease.probe -> self.probe;
    lease.provision -> self.provision;
    lease.packets -> self.packets;
    lease.battery -> self.battery;
    levels.provision -> self.provision;
    levels.alarm -> self.alarm;
    levels.random -> self.random;
    levels.packets -> self.packets;
    levels.probe -> self.probe;
    total.boot -> self.boot;
    total.alarm -> self.alarm;
    total.random -> self.random;
    total.packets -> self.packets;
}

#[test]
fn both_forms_have_the_same_wires() {
    assert_eq!(ShortC::DESCRIPTION.wires, LongC::DESCRIPTION.wires);
    assert_eq!(size_of::<Mote<ShortC>>(), size_of::<Mote<LongC>>());
}

#[test]
fn both_forms_give_the_same_run() {
    let plans = [Testbed::of::<ShortC>("grid:3x3"), Testbed::of::<LongC>("grid:3x3")];
    let [short, long] = plans.map(|plan| {
        let mut net = plan.with("medium", "sinr").sensor(|_, _| Some(1)).start();
        net.run_for("5min");
        net.finish()
    });
    assert_eq!(short.leaders, [9]);
    assert!(short.metrics["totals"] > 100.0, "{:?}", short.metrics);
    assert_eq!((short.trace_hash, short.metrics), (long.trace_hash, long.metrics));
}
