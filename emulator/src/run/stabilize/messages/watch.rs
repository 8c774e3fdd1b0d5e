//! For how long a legitimate network is watched. No observer can see that a run over lossy links
//! stays legitimate, so this is the evidence that is asked.

use motenet_components::prelude::{Micros, NEVER};
use motenet_components::stabilizing::{Pace, Silence};

/// The periods between two looks at the motes' neighbour tables.
const PERIODS_A_LOOK: Micros = 4;

/// A network has settled once it has been legitimate for so long that all junk has arrived, and
/// every cache has been refreshed or given up. It is then watched for as long again, to see a lapse.
pub(super) struct Watch {
    period: Micros,
    link_delay: Micros,
    pub(super) next_look: Micros,
    /// Since when the network has been legitimate, and no mote has counted on a neighbour that is gone.
    sound_since: Option<Micros>,
    has_settled: bool,
    /// Since when it has been settled, and no mote has come near to giving up a live neighbour.
    calm_since: Micros,
    has_seen_enough: bool,
}

/// What one look at all neighbour tables shows.
#[derive(Default)]
pub(super) struct Look {
    counts_on_the_gone: bool,
    doubts_the_living: bool,
    /// The most pauses that any mote would wait for a live neighbour.
    longest_limit: u16,
}

impl Look {
    pub(super) fn add(&mut self, silence: Silence, is_there: bool) {
        if is_there {
            self.doubts_the_living |= silence.pauses > silence.limit / 2;
            self.longest_limit = self.longest_limit.max(silence.limit);
        } else {
            self.counts_on_the_gone |= !silence.is_too_long();
        }
    }
}

impl Watch {
    pub(super) fn new(period: Micros, link_delay: Micros) -> Self {
        Self {
            period,
            link_delay,
            next_look: NEVER,
            sound_since: None,
            has_settled: false,
            calm_since: 0,
            has_seen_enough: false,
        }
    }

    /// Begins anew, with a network that is legitimate from this time on, or is not.
    pub(super) fn restart(&mut self, since: Option<Micros>) {
        *self = Self { sound_since: since, ..Self::new(self.period, self.link_delay) };
        self.next_look = since.map_or(NEVER, |since| self.look_after(since));
    }

    fn look_after(&self, time: Micros) -> Micros {
        time.saturating_add(PERIODS_A_LOOK * self.period)
    }

    /// `is_served` says whether every mote has had its turns with the token, if there is one.
    pub(super) fn take(&mut self, look: &Look, now: Micros, is_served: bool) {
        let Some(since) = self.sound_since.as_mut() else { return };
        let pauses = look.longest_limit.max(Pace::SILENCE_LIMIT.into());
        let quiet = self.period.saturating_mul(pauses.into()).saturating_add(self.link_delay);
        if look.counts_on_the_gone {
            *since = now;
        }
        if !self.has_settled || look.doubts_the_living {
            self.calm_since = now;
        }
        self.has_settled |= is_served && now - *since >= quiet;
        self.has_seen_enough = now - self.calm_since >= quiet;
        self.next_look = self.look_after(now);
    }

    /// From then on, leaving the legitimate configurations violates closure.
    pub(super) fn has_settled(&self) -> bool {
        self.has_settled
    }

    pub(super) fn has_seen_enough(&self) -> bool {
        self.has_seen_enough
    }
}
