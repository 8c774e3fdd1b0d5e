//! The network's time, and LEACH on top of it.

use motenet::components::prelude::*;
use motenet::components::time_sync::{NetworkTime, TimeSyncC};
use motenet::{Catalogue, Error};
use motenet_emulator::trace::What;

use crate::common::{run_ok, simulation};

/// Writes a line when the network's time reaches 99 s.
#[state]
struct Chime {
    has_rung: bool,
}

#[component(uses(time: NetworkTime, alarm: Alarm, log: Log))]
impl Chime {
    #[event(alarm)]
    fn woke(&mut self) {
        let due = self.time().to_local(99_000_000);
        if self.alarm().now() < due {
            self.alarm().wake_by(due);
        } else if !std::mem::replace(&mut self.has_rung, true) {
            self.log().line(format_args!("now"));
        }
    }
}

configuration! {
    struct ChimeC is Board { app: Chime, clock: TimeSyncC }
    app.time -> clock.time;
    app.log -> self.log;
    app.alarm, clock.alarm -> self.alarm;
    clock.boot -> self.boot;
    clock.provision -> self.provision;
    clock.random -> self.random;
    clock.radio -> self.radio;
    clock.packets -> self.packets;
}

/// The true times at which the motes chime, in order.
fn chimes(settings: &str) -> Vec<Micros> {
    let (mut catalogue, mut times) = (Catalogue::builtin(), Vec::new());
    catalogue.add_app::<ChimeC>("chime", "");
    let line = format!(
        "chime grid:4x4 ids=ascending medium=sinr boot=0..1s drift=40 duration=102s {settings}"
    );
    let outcome = simulation(&catalogue, &line).run_traced(|record| {
        times.extend(matches!(record.what, What::Log(_)).then_some(record.time));
        Ok::<_, Error>(())
    });
    assert_eq!(outcome.unwrap().violation, None);
    times
}

#[test]
fn motes_agree_on_the_time_whatever_befalls_the_root() {
    // Left to drift since the last flood, clocks would be up to 720 µs apart.
    for (settings, motes, within) in [
        ("loss=0", 16, 30),
        ("loss=0.2", 16, 30),
        ("mac=lpl", 16, 300),
        ("crash=1@35s", 15, 30),
        ("crash=1@35s+2s", 16, 30),
        ("join=1@50s", 16, 30),
    ] {
        for seed in 1..=4 {
            let times = chimes(&format!("{settings} seed={seed}"));
            assert!(
                times.len() == motes && times[motes - 1] - times[0] < within,
                "{settings}, seed {seed}: {times:?}"
            );
        }
    }
}

#[test]
fn leach_rotates_its_heads_and_delivers_while_it_mostly_sleeps() {
    for (probability, cycle) in [(0.1, 10.0), (0.25, 4.0)] {
        let outcome = run_ok(&format!(
            "leach complete:20 medium=sinr boot=0..1s drift=40 duration=1000s param=probability={probability}"
        ));
        assert!(
            (outcome.metrics["percent_heads"] - 100.0 * probability).abs() < 1.0,
            "{outcome:?}"
        );
        let turns = &outcome.metrics_by_mote["cluster_heads"];
        assert!(turns.iter().all(|turns| (turns.unwrap() - 99.0 / cycle).abs() < 2.0), "{turns:?}");
        let [offered, unclustered, collected, heads] =
            ["offered for collection", "unclustered", "collected", "cluster_heads"]
                .map(|name| outcome.tallies[name] as f64);
        assert!((collected - heads) / (offered - unclustered - heads) > 0.99, "{outcome:?}");
        assert!(outcome.energy.unwrap().duty_cycle < 0.22);
    }
}
