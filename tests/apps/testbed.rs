//! Networks in tests.

use std::panic::{AssertUnwindSafe, catch_unwind};

use motenet::Catalogue;
use motenet::components::apps::{BlinkC, Count, RadioCountToLedsC};
use motenet::components::prelude::*;
use motenet::testing::{Testbed, Time};

/// Counts what it hears, and cannot bear 13.
#[state]
pub struct Sink {
    heard: u32,
}

#[component(uses(counts: Receive<Count>, log: Log))]
impl Sink {
    #[event(counts)]
    fn receive(&mut self, from: Origin, Count(count): Count) {
        self.heard += 1;
        self.log().line(format_args!("{count} from {}", from.address));
        assert!(count != 13, "unlucky");
    }
}

configuration! {
    pub struct SinkC is Board { sink: Sink, receiver: Receiver<Count> }
    sink.counts -> receiver.receive;
    sink.log -> self.log;
    receiver.packets -> self.packets;
}

/// Mote 1 listens to mote 2, which counts four times a second.
fn pair() -> Testbed {
    Testbed::of::<RadioCountToLedsC>("line:2").program::<SinkC>(1).with("seed", 7).start()
}

fn failure<T>(test: impl FnOnce() -> T) -> String {
    let panic = catch_unwind(AssertUnwindSafe(test)).err().expect("the test fails");
    *panic.downcast().unwrap()
}

#[test]
fn motes_run_different_programs() {
    let mut net = pair();
    let time = net.run_until("1s", |net| net.state::<SinkC>(1).sink.heard == 2);
    assert!((Time::millis(500)..=Time::millis(510)).contains(&time), "{time}");
    assert_eq!(net.log(1), ["1 from 1", "2 from 1"]);
    net.inject(1, 2, Count(6));
    assert_eq!(net.leds(2), [Led::Green, Led::Yellow]);
}

#[test]
fn faults_are_verbs() {
    let mut net = pair();
    net.run_to("300ms");
    net.partition([2]);
    net.run_for("500ms");
    net.repair();
    net.run_to("1100ms");
    net.cut(1, 2);
    net.run_to("1300ms");
    net.repair();
    net.crash(2);
    net.run_for("10s");
    assert!(!net.is_up(2));
    net.reboot(2);
    net.run_for("300ms");
    assert_eq!(net.log(1), ["1 from 1", "4 from 1", "1 from 1"]);
    assert_eq!(net.now(), Time::millis(11_600));
    net.reboot(1);
    assert_eq!(net.state::<SinkC>(1).sink.heard, 0);
}

#[test]
fn a_panic_names_the_mote_the_time_the_seed_and_the_last_events() {
    let text = failure(|| pair().run_for("10s"));
    for part in ["at 3.2", "mote 1 panicked", "seed 7", "unlucky", "receives Count(12) from 2"] {
        assert!(text.contains(part), "no `{part}` in {text}");
    }
    assert!(text.ends_with("log: 13 from 1") && !text.contains("Count(3)"), "{text}");
}

#[test]
fn mistakes_fail_with_their_reason() {
    let cases = [
        (failure(|| pair().crash(3)), "there is no mote `3`"),
        (failure(|| pair().run_for(10)), "not a time with a unit"),
        (failure(|| pair().run_until("1s", |_| false)), "never held from 0s to 1s, with seed 7"),
        (failure(|| pair().state::<BlinkC>(1).clone()), "mote 1 does not run"),
        (failure(|| Testbed::of::<BlinkC>("line:2").with("los", 0.1)), "did you mean `loss`"),
    ];
    for (text, reason) in cases {
        assert!(text.contains(reason), "{text}");
    }
}

#[test]
fn an_election_is_held_to_its_claims() {
    let catalogue = Catalogue::builtin();
    let ring = || Testbed::of_app(catalogue.get("lcr").unwrap(), "ring:5").start();
    let mut net = ring();
    net.run_for("5s");
    assert_eq!((net.leds(5), net.leds(4)), (vec![Led::Green], vec![Led::Yellow]));
    assert_eq!(net.finish().messages.election, 2 * 5 - 1);

    let mut net = ring();
    net.crash(3);
    let text = failure(|| {
        net.run_for("5s");
        net.finish()
    });
    assert!(text.contains("(seed 1)"), "{text}");
}
