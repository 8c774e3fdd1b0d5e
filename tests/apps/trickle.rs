//! Trickle against the rules of RFC 6206, and dissemination over it.

use motenet::components::prelude::*;
use motenet::components::services::{Dissemination, DisseminationC, Pace, TrickleC, TrickleUser};
use motenet::testing::{Alone, Testbed};

/// Every draw is the least or the greatest.
#[derive(Default)]
struct Clock {
    millis: u64,
    draws_high: bool,
    transmitted: Vec<u64>,
}

impl AlarmProvider for Clock {
    fn now(&mut self) -> Micros {
        self.millis * 1000
    }

    fn wake_by(&mut self, _: Micros) {}
}

impl RandomProvider for Clock {
    fn below(&mut self, bound: u32) -> u32 {
        if self.draws_high { bound - 1 } else { 0 }
    }
}

impl TrickleUser for Clock {
    fn transmit(&mut self) {
        self.transmitted.push(self.millis);
    }
}

/// When it transmits, if it hears agreement and disagreement at these times. The intervals begin at
/// 0, 100, 300, 700, 1100 and 1500 ms.
fn times(redundancy: u8, draws_high: bool, agree: &[u64], disagree: &[u64]) -> Vec<u64> {
    let mut trickle = Alone::<TrickleC, _>::against(Clock { draws_high, ..Clock::default() });
    trickle.call(|ports| ports.trickle().start(Pace { shortest: 100, doublings: 2, redundancy }));
    for millis in 0..1500 {
        trickle.fakes.millis = millis;
        trickle.call(|ports| ports.alarm().woke());
        if agree.contains(&millis) {
            trickle.call(|ports| ports.trickle().consistent());
        } else if disagree.contains(&millis) {
            trickle.call(|ports| ports.trickle().inconsistent());
        }
    }
    trickle.fakes.transmitted
}

#[test]
fn intervals_double_up_to_the_longest_and_it_transmits_in_their_second_halves() {
    assert_eq!(times(1, false, &[], &[]), [50, 200, 500, 900, 1300]);
    assert_eq!(times(1, true, &[], &[]), [99, 299, 699, 1099, 1499]);
}

#[test]
fn agreement_suppresses_it_for_one_interval() {
    let heard = [110, 120, 310, 710, 950];
    assert_eq!(times(2, false, &heard, &[]), [50, 500, 900, 1300]);
    assert_eq!(times(0, false, &heard, &[]), [50, 200, 500, 900, 1300]);
}

#[test]
fn disagreement_resets_any_interval_but_the_shortest() {
    assert_eq!(times(1, false, &[], &[20, 800, 840]), [50, 200, 500, 850, 1000, 1300]);
}

#[message(kind = 1)]
pub struct Letter(u8);

/// Spreads each letter that is typed, and logs each that it learns.
#[state]
pub struct Notices;

#[component(uses(letter: Dissemination<Letter>, serial: Serial, log: Log))]
impl Notices {
    #[event(serial)]
    fn received(&mut self, bytes: &[u8]) {
        self.letter().change(Letter(bytes[0]));
    }

    #[event(letter)]
    fn changed(&mut self, letter: Letter) {
        assert_eq!(self.letter().get(), Some(letter));
        self.log().line(format_args!("{}", char::from(letter.0)));
    }
}

configuration! {
    pub struct NoticesC is Board { app: Notices, letter: DisseminationC<Letter> }
    app.letter -> letter.value;
    app.serial -> self.serial;
    app.log -> self.log;
    letter.boot -> self.boot;
    letter.alarm -> self.alarm;
    letter.random -> self.random;
    letter.packets -> self.packets;
}

fn all_know(letter: &str) -> impl Fn(&Testbed) -> bool {
    move |net| net.ids().into_iter().all(|id| net.log(id).last().is_some_and(|last| last == letter))
}

#[test]
fn all_motes_come_to_agree_despite_loss_partitions_and_reboots() {
    for seed in 1..=5 {
        let mut net =
            Testbed::of::<NoticesC>("grid:4x4").with("loss", 0.3).with("seed", seed).start();
        net.run_for("5min");
        net.write_serial(1, "z");
        net.run_until("3min", all_know("z"));
        net.partition(1..=8);
        net.write_serial(1, "b");
        net.write_serial(16, "c");
        net.run_for("2min");
        assert_eq!([net.log(8), net.log(9)], [["z", "b"], ["z", "c"]]);
        net.repair();
        net.run_until("5min", all_know("c"));
        net.reboot(11);
        net.run_until("1min", |net| net.log(11) == ["z", "c", "c"]);
    }
}

#[test]
fn a_dense_network_sends_no_more_than_a_sparse_one() {
    // Levis et al. 2004: without loss, a cell sends at most 2k times in an interval, here 4 in 64 s.
    for motes in [4, 64] {
        let frames = |time| {
            let plan = Testbed::of::<NoticesC>(&format!("complete:{motes}"));
            let mut net = plan.with("boot", "0..60s").start();
            net.run_to(time);
            net.finish().frames.sent
        };
        let in_ten_intervals = frames("1280s") - frames("640s");
        assert!((18..=44).contains(&in_ten_intervals), "{in_ten_intervals} among {motes}");
    }
}
