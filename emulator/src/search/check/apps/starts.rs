//! Tests the guess that all motes can start before anything else happens, with no outcome lost.

use std::ops::Range;

use motenet_components::prelude::Micros;

use super::learner::Learner;
use super::stop::Stop;
use super::tables::{Event, Tables};

impl Learner {
    /// Learns a mote's reactions to an event, and tests the guess on them.
    #[cold]
    pub(crate) fn learn_and_test(
        &mut self,
        local: u32,
        event: Event,
        now: Micros,
    ) -> Result<Range<u32>, Stop> {
        let reactions = self.reactions(local, event, now)?;
        if self.tables.guesses.starts_first && event != Event::Start {
            self.test_waking(local, event)?;
        }
        Ok(reactions)
    }

    /// Starts can come first only if they spread from any mote to all that are connected to it.
    pub(crate) fn test_spreading(&mut self) -> Result<(), Stop> {
        if !self.tables.guesses.starts_first {
            return Ok(());
        }
        if !self.update_spreading()? {
            return Ok(());
        }
        let by_sender = self.spreading.iter().zip(0..);
        let wakes: Vec<_> = by_sender
            .flat_map(|((_, woken), from)| woken.iter().map(move |&to| (from, to)))
            .collect();
        // The least mote that each can be woken by, and the least that it can wake.
        let layout = &self.tables.subject.layout;
        let mut least: Vec<_> = layout.motes().map(|mote| (mote, mote)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(from, to) in wakes.iter().chain(wakes.iter().rev()) {
                let (sender, receiver) = (least[from as usize], least[to as usize]);
                least[to as usize].0 = receiver.0.min(sender.0);
                least[from as usize].1 = sender.1.min(receiver.1);
                changed |= sender.0 < receiver.0 || receiver.1 < sender.1;
            }
        }
        let agrees = |mote: u32| {
            let own = least[mote as usize];
            own.0 == own.1 && layout.peers(mote).iter().all(|peer| least[peer.mote as usize] == own)
        };
        self.tables.guesses.starts_first = layout.motes().all(agrees);
        Ok(())
    }

    /// Looks again at the motes that have another id now, and says whether any wakes other motes
    /// than before.
    fn update_spreading(&mut self) -> Result<bool, Stop> {
        let mut has_changed = self.spreading.is_empty();
        self.spreading.resize(self.tables.first.len(), (u32::MAX, Vec::new()));
        for mote in 0..self.spreading.len() {
            let first = self.tables.first[mote];
            if std::mem::replace(&mut self.spreading[mote].0, first) == first {
                continue;
            }
            let (starts, tables) = (self.reactions(first, Event::Start, 0)?, &self.tables);
            let receivers =
                |start| tables.reaction(start).sends.iter().map(|&sent| tables.message(sent).to);
            let surely = |&to: &u32| {
                starts.clone().skip(1).all(|start| receivers(start).any(|other| other == to))
            };
            let (woken, known) =
                (receivers(starts.start).filter(surely), &mut self.spreading[mote].1);
            if !woken.clone().eq(known.iter().copied()) {
                (*known, has_changed) = (woken.collect(), true);
            }
        }
        Ok(has_changed)
    }

    /// Starts can come first only if a mote that has just started does at `event` what it would
    /// have done asleep.
    fn test_waking(&mut self, local: u32, event: Event) -> Result<(), Stop> {
        let asleep = self.tables.first[self.tables.local(local).mote as usize];
        let starts = self.reactions(asleep, Event::Start, 0)?;
        let mut holds = true;
        if starts.clone().any(|start| self.tables.reaction(start).local == local) {
            let mut after_starting = Vec::new();
            for start in starts {
                let then = self.reactions(self.tables.reaction(start).local, event, 0)?;
                after_starting.extend(then.map(|then| self.tables.together(&[start, then])));
            }
            let mut woken = self.reactions(asleep, event, 0)?;
            holds = woken.all(|woken| after_starting.contains(&self.tables.together(&[woken])));
        }
        self.tables.guesses.starts_first = holds;
        self.has_revised |= !holds;
        Ok(())
    }
}

impl Tables {
    /// What one mote's reactions in a row come to: its last state, its messages, their count, and
    /// whether one fails.
    fn together(&self, reactions: &[u32]) -> (Option<u32>, Vec<u32>, u32, bool) {
        let reactions = reactions.iter().map(|&reaction| self.reaction(reaction));
        let mut sends: Vec<_> = reactions.clone().flat_map(|each| each.sends.clone()).collect();
        sends.sort_by_key(|&sent| self.message(sent).queue());
        let messages = reactions.clone().map(|each| each.election_messages).sum();
        let fails = reactions.clone().any(|each| each.violation.is_some());
        (reactions.clone().next_back().map(|last| last.local), sends, messages, fails)
    }
}
