//! When the reliable link tries again.

use crate::prelude::*;

/// The longest wait between tries that silence causes, unless ordinary waits are longer still.
const SLOWEST: Micros = 2_000_000;

/// The waits between the tries of one message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Retries {
    /// How long a reply may take once a packet has gone out.
    pub timeout: Micros,
    /// The range of a further random wait, which doubles with each try. It is 0 on wires.
    pub first_spread: u32,
    /// Where that doubling ends.
    pub widest_spread: u32,
    /// The tries after which a neighbour counts as silent, and is tried less and less often.
    pub limit: u32,
}

impl Retries {
    /// A message and its reply on a free channel, with their backoffs, where radios always listen.
    pub const RADIO_EXCHANGE: u32 = 8_000;

    /// However good the links are, a sudden loss of one frame in four must not pass for death. A mote
    /// that knows nothing of its links starts with this limit.
    pub const LEAST_LIMIT: u32 = 24;

    /// For a radio that knows nothing of its site, and samples the channel every `wake`.
    pub const fn on_any_site(wake: u32) -> Self {
        // A message and its reply may each wait for a sleeping radio.
        Self::on_channel(Self::RADIO_EXCHANGE + 2 * wake, 16, Self::LEAST_LIMIT)
    }

    /// For links that do not disturb each other, and take at most `delay` each way.
    pub const fn on_wires(delay: Micros, limit: u32) -> Self {
        let timeout = delay.saturating_mul(2).saturating_add(1);
        Self { timeout, first_spread: 0, widest_spread: 0, limit }
    }

    /// For a channel that up to `contenders` motes share, and where a message and its reply take
    /// `exchange`. The widest spread leaves that channel free more often than not.
    pub const fn on_channel(exchange: u32, contenders: u32, limit: u32) -> Self {
        Self { timeout: exchange as Micros, first_spread: exchange, widest_spread: 0, limit }
            .among(contenders)
    }

    /// The same for another number of contenders.
    pub const fn among(self, contenders: u32) -> Self {
        Self { widest_spread: contenders.saturating_mul(self.spread_per_mote()), ..self }
    }

    const fn spread_per_mote(&self) -> u32 {
        self.first_spread + self.first_spread / 2
    }

    /// Whether one mote's tries can disturb another's.
    #[inline]
    pub(crate) fn shares_channel(&self) -> bool {
        self.first_spread > 0
    }

    /// How many motes share the channel, as [`Self::on_channel`] was told; 0 on wires.
    pub fn contenders(&self) -> u32 {
        self.widest_spread.checked_div(self.spread_per_mote()).unwrap_or(0)
    }

    /// The range of a random wait that follows `spread` after a loss.
    pub(super) fn widen(&self, spread: u32) -> u32 {
        spread.saturating_mul(2).max(self.first_spread).min(self.widest_spread)
    }

    /// The range of the random wait after this many tries.
    pub(super) fn spread(&self, tries: u32) -> u32 {
        let doubled = u64::from(self.first_spread) << tries.saturating_sub(1).min(31);
        doubled.min(self.widest_spread.into()) as u32
    }

    /// The longest that one port takes for so many tries, while the mote has nothing else to send.
    pub fn time_for(&self, tries: u32) -> Micros {
        // On a channel, a packet may take as long to go out as its reply.
        let exchange = self.timeout.saturating_mul(1 + Micros::from(self.shares_channel()));
        let doubling = tries.min(32);
        let growing: Micros = (1..doubling).map(|tries| Micros::from(self.spread(tries))).sum();
        let widest = Micros::from(tries - doubling) * Micros::from(self.widest_spread);
        exchange.saturating_mul(tries.into()).saturating_add(growing).saturating_add(widest)
    }

    /// The longest that a message is tried before its neighbour counts as silent.
    pub fn time_to_silence(&self) -> Micros {
        self.time_for(self.limit)
    }

    /// The longest wait between two tries, which is that for a silent neighbour.
    pub fn slowest_try(&self) -> Micros {
        self.timeout.saturating_add(SLOWEST + Micros::from(self.widest_spread))
    }

    /// What is added to the wait after this many tries beyond the limit.
    pub(super) fn pause(&self, excess: u32) -> Micros {
        self.timeout.saturating_mul((1 << excess.min(31)) - 1).min(SLOWEST)
    }
}
