//! The reliable link's timing on a medium: how often motes try, and how long a message may take.
//!
//! Motes are told only what holds when they are installed. Faults to come play no part in that.

use motenet_components::model::Micros;
use motenet_components::net::Retries;
use motenet_components::net::frame::{CHECKSUM_BYTES, MAX_FRAME};
use motenet_radio_models::{Air, Bursts, phy};
use motenet_topologies::LINK_MARGIN;

use crate::{Layout, Scenario};

/// The share of messages that may need more tries than the limit.
const LATE: f64 = 1e-6;
/// A message may have to wait for the ack of the one before it.
const EXCHANGES: usize = 2;
/// However good the links are, a sudden loss of one frame in four must not pass for death.
const LEAST_LIMIT: u32 = 24;
/// A link that needs more than this is as good as absent.
pub(super) const MOST_TRIES: u32 = 20_000;
/// How long an app's own packets may keep a link's from setting out on a wire.
const WIRE_IN_USE: Micros = 4 * phy::airtime(MAX_FRAME + CHECKSUM_BYTES);

/// The share of exchanges that escape collisions when every mote sends, at its widest spread.
const CLEAR_IN_A_CROWD: f64 = 0.6;
/// The same while only a few messages are under way in the whole network.
const CLEAR_ALONE: f64 = 0.95;

/// What follows for the reliable link from a medium and a layout.
pub(super) struct LinkTiming {
    /// By mote.
    pub(crate) retries: Vec<Retries>,
    /// The longest that a message takes over one link, but for one in a million.
    pub(crate) delay_bound: Micros,
    /// If nothing gets through for this long, nothing will. No mote is told this, so it allows for faults.
    pub(crate) stall_time: Micros,
    /// Some link needs more than [`MOST_TRIES`].
    pub(crate) is_hopeless: bool,
}

impl LinkTiming {
    /// Each mote waits for its slowest neighbour, and all try often enough for the worst link.
    pub(crate) fn on_wires(scenario: &Scenario, layout: &Layout) -> Self {
        let (topology, bursts) = (layout.topology(), scenario.medium.bursts());
        let pairs = |mote| {
            let ways = move |other| [topology.link(mote, other), topology.link(other, mote)];
            layout.peers(mote).iter().map(move |peer| ways(peer.mote))
        };
        let slowest = |mote| {
            let delays = pairs(mote).map(|pair| {
                let [there, back] =
                    pair.map(|way| way.delay.map_or(scenario.delay().max, |own| own.max));
                there.saturating_add(back).div_ceil(2)
            });
            delays.max()
        };
        let delays: Vec<_> = layout.motes().map(slowest).collect();
        let shortest = delays.iter().flatten().copied().min().unwrap_or(scenario.delay().max);
        let tries = |least_loss: f64| {
            // A link that loses everything is absent, and worth no tries.
            let passes =
                |loss: f64| 1.0 - if loss < 1.0 { loss.max(least_loss) } else { least_loss };
            let chances = layout.motes().flat_map(pairs).map(|pair| {
                pair.iter().map(|way| passes(way.loss.unwrap_or(scenario.medium.loss()))).product()
            });
            tries_needed::<EXCHANGES>(
                chances.fold(1.0, f64::min),
                bursts,
                Retries::on_wires(shortest, 0).timeout,
            )
        };
        let limit = tries(0.0);
        let retries: Vec<_> = delays
            .into_iter()
            .map(|delay| Retries::on_wires(delay.unwrap_or(shortest), limit))
            .collect();
        let delay_bound =
            longest(&retries, |retries| retries.time_for(limit)).saturating_add(WIRE_IN_USE);
        Self::new(retries, delay_bound, tries(worst_planned_loss(scenario)))
    }

    /// Retries are spread by the traffic around each mote, and enough for the weakest link.
    /// `is_sparse` says that the app has only a few messages under way at a time.
    pub(crate) fn on_radio(
        scenario: &Scenario,
        layout: &Layout,
        air: &Air,
        is_sparse: bool,
    ) -> Self {
        let power = scenario.medium.power();
        let margins = |mote| {
            air.earshot(mote)
                .map(move |(to, signal)| (f64::from(signal.margin.saturating_add(power)), to))
        };
        let usable = layout.motes().flat_map(margins).filter(|&(margin, _)| margin >= LINK_MARGIN);
        let (weakest, at) = usable.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((LINK_MARGIN, 0));
        let exchange_succeeds = |margin: f64, loss: f64| {
            let frame_arrives = air.through_noise(at, margin, MAX_FRAME + CHECKSUM_BYTES)
                * air.clear_share(at)
                * (1.0 - layout.worst_loss(scenario.medium.loss()).max(loss));
            frame_arrives * frame_arrives
        };
        let chance = exchange_succeeds(weakest, 0.0);
        let limit = tries_needed::<EXCHANGES>(chance * CLEAR_IN_A_CROWD, None, 0);

        let audible = |mote| margins(mote).filter(|&(margin, _)| margin >= 0.0).count() as u32;
        let audible: Vec<_> = layout.motes().map(audible).collect();
        // A message and its reply may each wait for a sleeping radio.
        let exchange = Retries::RADIO_EXCHANGE + 2 * scenario.medium.wake() as u32;
        let of_mote = |mote| {
            // A mote contends with all that its neighbours hear, whether or not it hears them itself.
            let around = layout.peers(mote).iter().map(|peer| audible[peer.mote as usize]);
            let contenders = around.fold(audible[mote as usize], u32::max) + 1;
            // The tries that it takes for the spread to grow to its widest do not count.
            Retries::on_channel(exchange, contenders, limit + contenders.ilog2())
        };
        let retries: Vec<_> = layout.motes().map(of_mote).collect();

        // A mote's ports take turns, so a message may wait for one to each other neighbour.
        let in_a_crowd = |(mote, retries): (u32, &Retries)| {
            let for_others = layout.peers(mote).len() as f64 / (chance * CLEAR_IN_A_CROWD);
            let turn = 2 * retries.timeout + Micros::from(retries.widest_spread) / 2;
            turn * Micros::from(limit + (for_others as u32).min(u32::MAX - limit))
        };
        let delay_bound = if is_sparse {
            let tries = tries_needed::<1>(chance * CLEAR_ALONE, None, 0);
            longest(&retries, |retries| retries.time_for(tries))
        } else {
            layout.motes().zip(&retries).map(in_a_crowd).max().unwrap_or(0)
        };
        let after_faults = exchange_succeeds(LINK_MARGIN, worst_planned_loss(scenario));
        Self::new(
            retries,
            delay_bound,
            tries_needed::<EXCHANGES>(after_faults * CLEAR_IN_A_CROWD, None, 0),
        )
    }

    fn new(mut retries: Vec<Retries>, delay_bound: Micros, tries_after_faults: u32) -> Self {
        retries.iter_mut().for_each(|retries| retries.limit = retries.limit.max(LEAST_LIMIT));
        let recovery = |retries: &Retries| {
            retries.slowest_try().saturating_mul(retries.limit.max(tries_after_faults).into())
        };
        Self {
            delay_bound,
            stall_time: longest(&retries, recovery).saturating_mul(2),
            is_hopeless: retries.iter().any(|retries| retries.limit >= MOST_TRIES),
            retries,
        }
    }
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
    let succeeds = [0, 1, 1, 2].map(|bursting| chance * (1.0 - loss).powi(bursting));

    // The chance of each state, by the exchanges done so far.
    let mut unfinished = [[0.0; 4]; N];
    unfinished[0] = [0, 1, 2, 3].map(|state| either(share, state & 1) * either(share, state >> 1));
    for tries in 1..MOST_TRIES {
        let before = std::mem::replace(&mut unfinished, [[0.0; 4]; N]);
        for (done, from, to) in (0..N * 16).map(|index| (index / 16, index / 4 % 4, index % 4)) {
            let flow = before[done][from] * change(from, to);
            unfinished[done][to] += flow * (1.0 - succeeds[from]);
            if let Some(further) = unfinished.get_mut(done + 1) {
                further[to] += flow * succeeds[from];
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
