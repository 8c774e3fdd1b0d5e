//! A graph's connected components, kept up to date as motes and links come and go.
//!
//! Where components join or part, only the motes of the smaller ones get another label.

use std::collections::BTreeSet;
use std::ops::Range;

use super::race::Race;

/// The label of a mote that is down.
pub(super) const ABSENT: u32 = u32::MAX;

/// A mote has got another label.
#[derive(Clone, Copy)]
pub(in crate::observe) struct Move {
    pub(crate) mote: u32,
    pub(crate) from: usize,
    pub(crate) to: usize,
}

pub(super) struct Partition {
    /// By mote.
    labels: Vec<u32>,
    /// By label, in any order.
    members: Vec<Vec<u32>>,
    /// By mote: where it is among those.
    places: Vec<u32>,
    /// The labels that have no members.
    unused: Vec<u32>,
    race: Race,
    /// Since they were last taken, in order.
    pub(super) moves: Vec<Move>,
}

impl Partition {
    /// Here and below, `neighbours` may give motes that are down.
    pub(super) fn new<Others: Iterator<Item = u32>>(
        motes: Range<u32>,
        is_there: impl Fn(u32) -> bool,
        neighbours: impl Fn(u32) -> Others,
    ) -> Self {
        let (mut labels, mut places) = (vec![ABSENT; motes.len()], vec![0; motes.len()]);
        let (mut members, race) = (Vec::new(), Race::new(motes.len()));
        for first in motes {
            if labels[first as usize] != ABSENT || !is_there(first) {
                continue;
            }
            let (label, mut found, mut place) = (members.len() as u32, vec![first], 0);
            labels[first as usize] = label;
            while let Some(&mote) = found.get(place as usize) {
                (places[mote as usize], place) = (place, place + 1);
                for other in neighbours(mote) {
                    if labels[other as usize] == ABSENT && is_there(other) {
                        labels[other as usize] = label;
                        found.push(other);
                    }
                }
            }
            members.push(found);
        }
        Self { labels, members, places, unused: Vec::new(), race, moves: Vec::new() }
    }

    #[inline]
    pub(super) fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// By label. Some may be empty.
    pub(super) fn members(&self) -> &[Vec<u32>] {
        &self.members
    }

    pub(super) fn count(&self) -> usize {
        self.members.len() - self.unused.len()
    }

    pub(super) fn has(&self, mote: u32) -> bool {
        self.labels[mote as usize] != ABSENT
    }

    /// Takes a mote that has come up or gone down.
    pub(super) fn set_mote<Others: Iterator<Item = u32>>(
        &mut self,
        mote: u32,
        is_there: bool,
        neighbours: impl Fn(u32) -> Others,
    ) {
        if is_there && !self.has(mote) {
            self.set_apart(&[mote]);
            neighbours(mote).for_each(|other| self.join(mote, other));
        } else if !is_there && self.has(mote) {
            self.relabel(mote, ABSENT);
            self.separate(neighbours(mote), &neighbours);
        }
    }

    /// Takes the links that have come or gone, after which motes have these neighbours.
    /// It gives up, and says false, once it has cost more than starting anew would.
    pub(super) fn set_links<Others: Iterator<Item = u32>>(
        &mut self,
        changes: impl Iterator<Item = (u32, u32, bool)>,
        neighbours: impl Fn(u32) -> Others,
    ) -> bool {
        // Links go one at a time, so those in here still count.
        let mut going = BTreeSet::new();
        for (a, b, is_up) in changes {
            if is_up { self.join(a, b) } else { going.extend([(a, b), (b, a)]) }
        }
        self.race.effort = 0;
        while let Some((a, b)) = going.pop_first() {
            going.remove(&(b, a));
            let former = |mote| going.range((mote, 0)..=(mote, u32::MAX)).map(|link| link.1);
            self.separate([a, b].into_iter(), |mote| neighbours(mote).chain(former(mote)));
            if self.race.effort > self.labels.len() {
                return false;
            }
        }
        true
    }

    fn join(&mut self, a: u32, b: u32) {
        let mut labels = [a, b].map(|mote| self.labels[mote as usize]);
        if labels[0] == labels[1] || labels.contains(&ABSENT) {
            return;
        }
        labels.sort_by_key(|&label| self.members[label as usize].len());
        let [smaller, larger] = labels;
        while let Some(&mote) = self.members[smaller as usize].last() {
            self.relabel(mote, larger);
        }
    }

    /// Splits a component, each of whose parts holds one of `ends`.
    fn separate<Others: Iterator<Item = u32>>(
        &mut self,
        ends: impl Iterator<Item = u32>,
        neighbours: impl Fn(u32) -> Others,
    ) {
        let is_there = |&mote: &u32| self.labels[mote as usize] != ABSENT;
        let parts =
            self.race.parts(ends.filter(is_there), |mote| neighbours(mote).filter(is_there));
        parts.iter().for_each(|part| self.set_apart(part));
    }

    fn set_apart(&mut self, motes: &[u32]) {
        let label = self.unused.pop().unwrap_or_else(|| {
            self.members.push(Vec::new());
            self.members.len() as u32 - 1
        });
        motes.iter().for_each(|&mote| self.relabel(mote, label));
    }

    fn relabel(&mut self, mote: u32, to: u32) {
        let from = std::mem::replace(&mut self.labels[mote as usize], to);
        self.moves.push(Move { mote, from: from as usize, to: to as usize });
        if let Some(members) = self.members.get_mut(from as usize) {
            let place = self.places[mote as usize];
            self.places[members[members.len() - 1] as usize] = place;
            members.swap_remove(place as usize);
            members.shrink_to(4 * members.len().next_power_of_two());
            if members.is_empty() {
                self.unused.push(from);
            }
        }
        if let Some(members) = self.members.get_mut(to as usize) {
            self.places[mote as usize] = members.len() as u32;
            members.push(mote);
        }
    }
}
