//! The timing that the true links call for: how often to try, and how long a message may take.
//!
//! Observers wait by it, and a textbook algorithm is told that of its own component. Faults to come
//! play no part in what it is told.

use motenet_components::model::Micros;
use motenet_components::net::Retries;
use motenet_components::net::frame::{CHECKSUM_BYTES, MAX_FRAME, MAX_PLAIN_FRAME};
use motenet_radio_models::{Air, Bursts, phy};
use motenet_topologies::{LINK_MARGIN, LinkProperties};
use rustc_hash::FxHashMap;

use crate::network::Survey;
use crate::{Layout, Scenario};

/// The share of messages that may need more tries than the limit.
const LATE: f64 = 1e-6;
/// A message may have to wait for the ack of the one before it.
const EXCHANGES: usize = 2;
/// A link that needs more than this is as good as absent.
pub(super) const MOST_TRIES: u32 = 20_000;
/// How long an app's own packets may keep a link's from setting out on a wire.
const WIRE_IN_USE: Micros = 4 * phy::airtime(MAX_PLAIN_FRAME + CHECKSUM_BYTES);

/// The share of exchanges that escape collisions when every mote sends, at its widest spread.
const CLEAR_IN_A_CROWD: f64 = 0.6;
/// The same while only a few messages are under way in the whole network.
const CLEAR_ALONE: f64 = 0.95;

/// What follows for the reliable link from a medium and a layout.
pub(super) struct LinkTiming {
    pub(crate) survey: Survey,
    /// If nothing gets through for this long, nothing will. No mote is told this, so it allows for faults.
    pub(crate) stall_time: Micros,
    /// Some link needs more than [`MOST_TRIES`].
    pub(crate) is_hopeless: bool,
}

/// The timing of one connected component.
struct Part {
    /// In the order of its motes.
    retries: Vec<Retries>,
    delay_bound: Micros,
    tries_after_faults: u32,
}

impl LinkTiming {
    pub(crate) fn on_wires(scenario: &Scenario, layout: &Layout) -> Self {
        Self::new(layout, |motes| Part::on_wires(scenario, layout, motes))
    }

    /// `is_sparse` says that the app has only a few messages under way at a time.
    pub(crate) fn on_radio(
        scenario: &Scenario,
        layout: &Layout,
        air: &Air,
        is_sparse: bool,
    ) -> Self {
        Self::new(layout, |motes| Part::on_radio(scenario, layout, motes, air, is_sparse))
    }

    fn new(layout: &Layout, part_of: impl Fn(&[u32]) -> Part) -> Self {
        let mut retries = vec![Retries::default(); layout.motes().len()];
        let (mut delay_bounds, mut recovery) = (Vec::new(), 0);
        for motes in layout.components().members() {
            let part = part_of(&motes);
            delay_bounds.push(part.delay_bound);
            for (mote, own) in motes.into_iter().zip(part.retries) {
                let limit = own.limit.max(Retries::LEAST_LIMIT);
                retries[mote as usize] = Retries { limit, ..own };
                let tries = limit.max(part.tries_after_faults);
                recovery = own.slowest_try().saturating_mul(tries.into()).max(recovery);
            }
        }
        Self {
            stall_time: recovery.saturating_mul(2),
            is_hopeless: retries.iter().any(|retries| retries.limit >= MOST_TRIES),
            survey: Survey { retries, delay_bounds },
        }
    }
}

impl Part {
    /// Each mote waits for its slowest neighbour, and all try often enough for the worst link.
    fn on_wires(scenario: &Scenario, layout: &Layout, motes: &[u32]) -> Self {
        let slowest = |&mote| {
            let delays = pairs(layout, mote).map(|pair| {
                let [there, back] =
                    pair.map(|way| way.delay.map_or(scenario.delay().max, |own| own.max));
                there.saturating_add(back).div_ceil(2)
            });
            delays.max().unwrap_or(scenario.delay().max)
        };
        let delays: Vec<_> = motes.iter().map(slowest).collect();
        let spacing = Retries::on_wires(delays.iter().copied().min().unwrap_or(0), 0).timeout;
        let tries = |least_loss| {
            let chance = worst_round_trip(scenario, layout, motes, least_loss);
            tries_needed::<EXCHANGES>(chance, scenario.medium.bursts(), spacing)
        };
        let limit = tries(0.0);
        let retries: Vec<_> = delays.iter().map(|&delay| Retries::on_wires(delay, limit)).collect();
        Self {
            delay_bound: longest(&retries, Retries::time_to_silence).saturating_add(WIRE_IN_USE),
            tries_after_faults: tries(worst_planned_loss(scenario)),
            retries,
        }
    }

    /// Retries are spread by the traffic around each mote, and enough for the weakest link.
    fn on_radio(
        scenario: &Scenario,
        layout: &Layout,
        motes: &[u32],
        air: &Air,
        is_sparse: bool,
    ) -> Self {
        let power = scenario.medium.strength();
        let margins = |mote| {
            air.earshot(mote)
                .filter(move |&(to, _)| layout.component(to) == layout.component(mote))
                .map(move |(to, signal)| (f64::from(signal.margin.saturating_add(power)), to))
        };
        let usable = motes.iter().flat_map(|&mote| margins(mote)).filter(|it| it.0 >= LINK_MARGIN);
        let (weakest, at) =
            usable.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((i8::MAX.into(), motes[0]));
        let frame = if scenario.medium.is_secured() { MAX_FRAME } else { MAX_PLAIN_FRAME };
        let exchange_succeeds = |margin: f64, least_loss: f64| {
            let frame_arrives =
                air.through_noise(at, margin, frame + CHECKSUM_BYTES) * air.clear_share(at);
            frame_arrives * frame_arrives * worst_round_trip(scenario, layout, motes, least_loss)
        };
        let chance = exchange_succeeds(weakest, 0.0);
        let limit = tries_needed::<EXCHANGES>(chance * CLEAR_IN_A_CROWD, None, 0);

        let audible = |&mote| (mote, margins(mote).filter(|it| it.0 >= 0.0).count() as u32);
        let audible: FxHashMap<_, _> = motes.iter().map(audible).collect();
        let usual = Retries::on_any_site(scenario.medium.wake() as u32);
        let of_mote = |&mote| {
            // A mote contends with all that its neighbours hear, whether or not it hears them itself.
            let around = layout.peers(mote).iter().map(|peer| audible[&peer.mote]);
            let contenders = around.fold(audible[&mote], u32::max) + 1;
            // The tries that it takes for the spread to grow to its widest do not count.
            Retries { limit: limit + contenders.ilog2(), ..usual.among(contenders) }
        };
        let retries: Vec<_> = motes.iter().map(of_mote).collect();

        // A mote's ports take turns, so a message may wait for one to each other neighbour.
        let in_a_crowd = |(&mote, retries): (&u32, &Retries)| {
            let for_others = layout.peers(mote).len() as f64 / (chance * CLEAR_IN_A_CROWD);
            let turn = 2 * retries.timeout + Micros::from(retries.widest_spread) / 2;
            turn * Micros::from(limit + (for_others as u32).min(u32::MAX - limit))
        };
        let delay_bound = if is_sparse {
            let tries = tries_needed::<1>(chance * CLEAR_ALONE, None, 0);
            longest(&retries, |retries| retries.time_for(tries))
        } else {
            motes.iter().zip(&retries).map(in_a_crowd).max().unwrap_or(0)
        };
        let after_faults = exchange_succeeds(LINK_MARGIN, worst_planned_loss(scenario));
        let tries_after_faults =
            tries_needed::<EXCHANGES>(after_faults * CLEAR_IN_A_CROWD, None, 0);
        Self { retries, delay_bound, tries_after_faults }
    }
}

/// Both directions of each of a mote's links.
fn pairs(layout: &Layout, mote: u32) -> impl Iterator<Item = [LinkProperties; 2]> {
    let ways =
        move |other| [(mote, other), (other, mote)].map(|(a, b)| layout.topology().link(a, b));
    layout.peers(mote).iter().map(move |peer| ways(peer.mote))
}

/// The least chance that a link of these motes loses neither a frame nor its reply.
fn worst_round_trip(scenario: &Scenario, layout: &Layout, motes: &[u32], least_loss: f64) -> f64 {
    // A link that loses everything is absent, and worth no tries.
    let passes = |loss: f64| 1.0 - if loss < 1.0 { loss.max(least_loss) } else { least_loss };
    let chances = motes.iter().flat_map(|&mote| pairs(layout, mote)).map(|pair| {
        pair.iter().map(|way| passes(way.loss.unwrap_or(scenario.medium.loss()))).product()
    });
    // Links with no loss of their own are all alike.
    let distinct = if layout.topology().has_losses() { usize::MAX } else { 1 };
    chances.take(distinct).fold(1.0, f64::min)
}

fn longest(retries: &[Retries], time: impl Fn(&Retries) -> Micros) -> Micros {
    retries.iter().map(time).max().unwrap_or(0)
}

/// The highest loss that a fault will give a link, short of cutting it.
fn worst_planned_loss(scenario: &Scenario) -> f64 {
    let losses = scenario.set_loss.iter().map(|fault| fault.what.value.0);
    losses.filter(|&loss| loss < 1.0).fold(0.0, f64::max)
}

/// The tries, `spacing` apart, that `N` exchanges take when each succeeds with `chance` outside bursts.
fn tries_needed<const N: usize>(chance: f64, bursts: Option<Bursts>, spacing: Micros) -> u32 {
    // A link's state is two bits: whether each direction is in a burst.
    let (share, loss) = bursts.map_or((0.0, 0.0), |bursts| (bursts.share(), bursts.loss));
    let next =
        [false, true].map(|now| bursts.map_or(0.0, |bursts| bursts.chance_after(now, spacing)));
    let either = |chance: f64, bit: usize| if bit == 1 { chance } else { 1.0 - chance };
    let change =
        |from: usize, to: usize| either(next[from & 1], to & 1) * either(next[from >> 1], to >> 1);
    let changes = [0, 1, 2, 3].map(|from| [0, 1, 2, 3].map(|to| change(from, to)));
    let succeeds = [0, 1, 1, 2].map(|bursting| chance * (1.0 - loss).powi(bursting));

    // The chance of each state, by the exchanges done so far.
    let mut unfinished = [[0.0; 4]; N];
    unfinished[0] = [0, 1, 2, 3].map(|state| either(share, state & 1) * either(share, state >> 1));
    for tries in 1..MOST_TRIES {
        let before = std::mem::replace(&mut unfinished, [[0.0; 4]; N]);
        for (done, from) in (0..N * 4).map(|index| (index / 4, index % 4)) {
            for (to, change) in changes[from].into_iter().enumerate() {
                let flow = before[done][from] * change;
                unfinished[done][to] += flow * (1.0 - succeeds[from]);
                if let Some(further) = unfinished.get_mut(done + 1) {
                    further[to] += flow * succeeds[from];
                }
            }
        }
        if unfinished.as_flattened().iter().sum::<f64>() < LATE {
            return tries;
        }
    }
    MOST_TRIES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_tries_follow_the_binomial_tail() {
        assert_eq!(tries_needed::<EXCHANGES>(1.0, None, 1), 2);
        // Fewer than two heads in k tosses has the chance (k + 1) / 2^k: 1.5e-6 at 24, 7.7e-7 at 25.
        assert_eq!(tries_needed::<EXCHANGES>(0.5, None, 1), 25);
        assert_eq!(tries_needed::<EXCHANGES>(0.0, None, 1), MOST_TRIES);
    }

    #[test]
    fn a_long_burst_must_be_waited_out() {
        // One of two directions is in a burst 2% of the time, which outlasts 100 ln(20,000) tries once in 20,000.
        let bursts = Bursts { length: 100, gap: 9900, loss: 1.0 };
        assert!((990..1100).contains(&tries_needed::<EXCHANGES>(1.0, Some(bursts), 1)));
    }
}
