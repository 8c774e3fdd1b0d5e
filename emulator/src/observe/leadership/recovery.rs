//! Times the first election, and the recovery from each fault.

use motenet_components::model::Micros;

use super::Leadership;
use crate::observe::Spent;
use crate::observe::outcome::Recovery;

/// A time in which some component is unsettled, after the first election.
#[derive(Default)]
pub(super) struct Trouble {
    pub(super) since: Option<Micros>,
    /// The first fault in that time. A change of leader without one is no recovery.
    pub(super) fault: Option<Spent>,
    /// When a mote first began to elect after that fault.
    noticed: Option<Micros>,
}

/// The time and the costs of an election.
fn between(then: Spent, noticed: Micros, now: Spent) -> Recovery {
    let messages = |spent: Spent| spent.messages.election + spent.messages.announcement;
    Recovery {
        began: then.time,
        took: now.time - then.time,
        noticed: noticed - then.time,
        messages: messages(now) - messages(then),
        upkeep: now.messages.upkeep - then.messages.upkeep,
        frames: now.frames - then.frames,
    }
}

impl Leadership {
    pub(crate) fn recoveries(&self) -> &[Recovery] {
        &self.healing.recoveries
    }

    /// A mote begins to elect, which ends the wait after a fault.
    pub(crate) fn notice(&mut self, now: Micros) {
        self.trouble.noticed = self.trouble.noticed.or(self.trouble.fault.map(|_| now));
    }

    pub(super) fn after_fault(&mut self, spent: Spent) {
        if self.is_settled() {
            // Trouble that a repair or the last deaths have ended was not recovered from.
            (self.trouble.fault, self.trouble.noticed) = (None, None);
        }
        self.follow_recovery(spent);
        self.trouble.fault = self.trouble.fault.or(self.trouble.since.map(|_| spent));
        if self.chronicle.is_some() {
            self.write_chronicle(spent.time);
        }
    }

    pub(super) fn follow_recovery(&mut self, now: Spent) {
        if !self.is_settled() {
            self.trouble.since = self.trouble.since.or(self.first_settled.map(|_| now.time));
            return;
        } else if self.first_start.is_none() || self.live() == 0 {
            return;
        } else if self.first_settled.is_none() && self.leading.is_empty() {
            // The first election waits for a candidate, and for a majority.
            return;
        }
        if let (None, Some(time)) = (self.first_settled, self.first_start) {
            self.first_settled = Some(now.time);
            self.healing.start = Some(between(Spent { time, ..Spent::default() }, time, now));
        }
        let Trouble { fault, noticed, .. } = std::mem::take(&mut self.trouble);
        let recovery = fault.map(|then| between(then, noticed.unwrap_or(now.time), now));
        self.healing.recoveries.extend(recovery);
    }
}
