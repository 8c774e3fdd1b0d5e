//! Components against fakes.

use motenet::components::apps::{BlinkC, Count, LeaderApp, RadioCountToLeds};
use motenet::components::prelude::*;
use motenet::testing::{Alone, FakeTimer};

#[test]
fn a_component_is_driven_through_its_ports() {
    let mut app = Alone::<RadioCountToLeds>::new();
    app.call(|ports| ports.boot().booted());
    assert_eq!(app.fakes.timer, Some(FakeTimer::Periodic { delay: 250, period: 250 }));
    app.call(|ports| ports.timer().fired());
    app.fakes.failure = Some(Error::Busy);
    app.call(|ports| ports.timer().fired());
    app.fakes.failure = None;
    app.call(|ports| ports.timer().fired());
    assert_eq!(app.fakes.take_sent(), [(BROADCAST, Count(1)), (BROADCAST, Count(3))]);
    assert_eq!(app.fakes.take_sent::<Count>(), []);
    app.call(|ports| ports.heard().receive(Origin { address: 7, margin: 20 }, Count(0b101)));
    assert_eq!(app.fakes.leds(), [Led::Red, Led::Yellow]);
}

#[test]
fn tasks_run_after_the_call_and_results_come_back() {
    let mut app = Alone::<LeaderApp>::new();
    app.fakes.id = 9;
    assert_eq!(app.call(|ports| ports.control().init()), Ok(()));
    app.call(|ports| ports.timer().fired());
    assert_eq!(app.fakes.calls, ["LeaderElection.init(9)", "LeaderElection.elect()"]);
    app.call(|ports| ports.election().elect_done(12, false));
    assert_eq!(app.fakes.log, ["the leader is 12"]);
}

#[test]
fn time_passes_for_a_whole_configuration() {
    let mut blink = Alone::<BlinkC>::new();
    blink.call(|ports| ports.boot().booted());
    blink.run_for("1500ms", |ports| ports.alarm().woke());
    assert_eq!(blink.fakes.leds(), [Led::Green, Led::Yellow]);
}

#[test]
fn any_rust_value_can_be_the_fake() {
    struct Clock(Micros, u32);
    impl AlarmProvider for Clock {
        fn now(&mut self) -> Micros {
            self.0
        }
        fn wake_by(&mut self, _: Micros) {}
    }
    impl TimerUser for Clock {
        fn fired(&mut self) {
            self.1 += 1;
        }
    }
    let mut timer = Alone::<MilliTimer, _>::against(Clock(0, 0));
    timer.call(|ports| ports.timer().start_one_shot(5));
    for (now, fired) in [(4999, 0), (5000, 1), (20_000, 1)] {
        timer.fakes.0 = now;
        timer.call(|ports| ports.alarm().woke());
        assert_eq!(timer.fakes.1, fired);
    }
}
