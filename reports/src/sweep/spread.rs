//! Moves a scenario's timed faults through one period, by seed.
//!
//! A fault at a round time always meets the same phase of a heartbeat, and the phase decides how soon it is noticed.

use motenet_emulator::Scenario;
use motenet_emulator::scenario::{Time, Timed};

/// 2⁶⁴ over the golden ratio. Any few consecutive multiples of it lie evenly round the period.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
/// The periods that should remain after the last fault. Faults move earlier, if they can, to leave that many.
const PERIODS_TO_RECOVER: u64 = 3;

/// How far the faults move, in microseconds. They move together, and past nothing that stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spread {
    /// The furthest that they move back.
    back: u64,
    width: u64,
    /// Whether there is room for a whole period.
    pub(crate) is_whole: bool,
}

/// A fault's times.
struct When<'a> {
    at: &'a mut Time,
    latest: Option<Time>,
    lasting: Option<Time>,
}

impl When<'_> {
    /// A range is the user's own choice, and a fault at 0 is how the network begins.
    fn moves(&self) -> bool {
        self.latest.is_none() && self.at.0 > 0
    }

    /// The moments at which it may begin or end.
    fn moments(&self) -> Vec<u64> {
        let starts = [*self.at, self.latest.unwrap_or(*self.at)].map(|start| start.0);
        [starts, starts.map(|start| start + self.lasting.unwrap_or_default().0)].concat()
    }
}

fn times(scenario: &mut Scenario) -> Vec<When<'_>> {
    fn of<T>(faults: &mut [Timed<T>]) -> impl Iterator<Item = When<'_>> {
        faults.iter_mut().map(|it| When { at: &mut it.at, latest: it.latest, lasting: it.lasting })
    }
    let Scenario { crash, join, link_down, partition, set_loss, set_gain, .. } = scenario;
    let of_motes = of(crash).chain(of(join));
    of_motes
        .chain(of(link_down))
        .chain(of(partition))
        .chain(of(set_loss))
        .chain(of(set_gain))
        .collect()
}

/// How often a scenario's timed faults change the network. One that is undone does so twice.
pub(super) fn timed_changes(scenario: &Scenario) -> usize {
    times(&mut scenario.clone()).iter().map(|it| 1 + usize::from(it.lasting.is_some())).sum()
}

pub(super) fn has_faults_to_move(scenario: &Scenario) -> bool {
    times(&mut scenario.clone()).iter().any(When::moves)
}

impl Spread {
    /// There is none if no fault can move.
    pub(crate) fn of(scenario: &Scenario, Time(period): Time) -> Option<Self> {
        let (mut moving, mut fixed) = (Vec::new(), Vec::new());
        for when in times(&mut scenario.clone()) {
            // A fault after the end is refused, and must not be moved to where it is not.
            if scenario.duration.is_some_and(|end| end < *when.at) {
                return None;
            }
            if when.moves() { &mut moving } else { &mut fixed }.extend(when.moments());
        }
        let first = *moving.iter().min()?;
        // The time before the first fault was meant for an election, so most of it stays.
        let (mut before, mut after) = ((first / 2).min(first.saturating_sub(period)), u64::MAX);
        let mut to_end = u64::MAX;
        for &moment in &moving {
            for &other in &fixed {
                after = after.min(other.checked_sub(moment).unwrap_or(u64::MAX));
                before = before.min(moment.checked_sub(other).unwrap_or(u64::MAX));
            }
            let left = scenario.duration.and_then(|Time(end)| end.checked_sub(moment));
            to_end = to_end.min(left.unwrap_or(u64::MAX));
        }
        let at_ease = after.min(to_end.saturating_sub(PERIODS_TO_RECOVER * period));
        let back = period.saturating_sub(at_ease).min(before.saturating_sub(1));
        let width = period.min(back.saturating_add(after.min(to_end)));
        Some(Self { back, width, is_whole: width == period })
    }

    /// Moves the faults to where they are under `seed`.
    pub(crate) fn apply(self, scenario: &mut Scenario, seed: u64) {
        let share = u128::from(seed.wrapping_mul(GOLDEN));
        let step = ((share * u128::from(self.width)) >> 64) as u64;
        // Whole milliseconds keep the commands short.
        let grain = if self.width >= 100_000 { 1000 } else { 1 };
        for when in times(scenario).into_iter().filter(When::moves) {
            when.at.0 = match step.checked_sub(self.back) {
                Some(later) => when.at.0 + later / grain * grain,
                None => when.at.0 - (self.back - step) / grain * grain,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn scenario(crashes: &str, duration: &str) -> Scenario {
        Scenario::default().with("crash", crashes).unwrap().with("duration", duration).unwrap()
    }

    /// The seconds of each crash.
    fn moved(scenario: &Scenario, period: u64, seed: u64) -> Vec<f64> {
        let mut moved = scenario.clone();
        Spread::of(scenario, Time::seconds(period)).inspect(|it| it.apply(&mut moved, seed));
        moved.crash.iter().map(|crash| crash.at.0 as f64 / 1e6).collect()
    }

    #[test]
    fn any_five_seeds_in_a_row_leave_no_quarter_of_the_period_out() {
        for (duration, earliest) in [("", 600.0), ("1h", 600.0), ("11min", 540.0)] {
            let scenario = scenario("leader@10min", duration);
            for first in [0, 1, 77, u64::MAX - 9] {
                let mut times: Vec<_> =
                    (0..5).map(|it| moved(&scenario, 60, first + it)[0]).collect();
                times.sort_by(f64::total_cmp);
                assert!(times[0] >= earliest && times[4] <= earliest + 60.0, "{times:?}");
                times.push(times[0] + 60.0);
                assert!(times.windows(2).all(|pair| pair[1] - pair[0] < 15.0), "{times:?}");
            }
        }
    }

    #[test]
    fn faults_keep_their_order_and_spacing_and_stay_inside_the_run() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        for seed in 0..2000 {
            let [a, b, pinned] = [(); 3].map(|()| f64::from(random.random_range(1..=300)));
            let crashes = format!("1@{a}s;2@{b}s;3@{pinned}s..{pinned}s;4@0s");
            let found = moved(&scenario(&crashes, "300s"), random.random_range(1..200), seed);
            assert_eq!(found[2..], [pinned, 0.0]);
            assert!((found[1] - found[0] - (b - a)).abs() < 1e-9, "{crashes}: {found:?}");
            for (typed, moved) in [(a, found[0]), (b, found[1])] {
                assert!(moved >= typed / 2.0 && moved <= 300.0, "{crashes}: {found:?}");
                assert_eq!(moved.total_cmp(&pinned), typed.total_cmp(&pinned), "{crashes}");
            }
        }
    }
}
