//! Picks the moments that a reader looks for: faults, new leaders, splits, merges and agreement.

use motenet_emulator::trace::{Accord, Parts, Record, What};
use serde::Serialize;

use super::parts;
use super::recording::about;

const MOST_KEY_MOMENTS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Tone {
    Plain,
    Good,
    Bad,
}

#[derive(Default)]
pub(super) struct KeyMoments {
    /// In order of their moments.
    pub(crate) list: Vec<(u32, Tone, String)>,
    /// When the list first had no room.
    pub(crate) cut_at: Option<u64>,
    /// How often the network has split. One that is in parts from the start need never do so.
    pub(crate) splits: usize,
    pub(crate) was_ever_apart: bool,
    /// The observer's latest word.
    parts: Parts,
    /// Whether the last key moment says that all is settled.
    ends_settled: bool,
    has_begun: bool,
    has_ever_agreed: bool,
    has_crashed: Vec<bool>,
    leads: Vec<bool>,
    /// Whether the trace says when a rule set is legitimate. Single beliefs are then no key moments.
    has_legitimacy: bool,
}

impl KeyMoments {
    pub(crate) fn new(motes: usize) -> Self {
        Self { has_crashed: vec![false; motes], leads: vec![false; motes], ..Self::default() }
    }

    /// `moment` gives the record's moment, and is called only if that is a key moment.
    pub(crate) fn push(
        &mut self,
        record: &Record,
        names: &[String],
        mut moment: impl FnMut() -> u32,
    ) {
        let told = self.tell(record).map(|(tone, text)| (tone, about(record, text, names)));
        let begins = record.what == What::Believes(None) && !self.has_begun && !self.has_legitimacy;
        self.has_begun |= begins;
        let begins = begins.then(|| (Tone::Plain, "the election begins".to_owned()));
        for key in [told, begins].into_iter().flatten() {
            self.add(record.time, key, &mut moment);
        }
    }

    /// The same for what the observer says.
    pub(crate) fn observe(&mut self, after: Parts, mut moment: impl FnMut() -> u32) {
        let (time, is_settled) = (after.time, parts::is_settled(&after));
        self.splits += usize::from(parts::is_split(&self.parts, &after));
        self.was_ever_apart |= after.each.len() > 1;
        if let Some(key) = parts::reshaping(&self.parts, &after) {
            self.add(time, key, &mut moment);
        }
        let accords = |parts: &Parts| parts.each.iter().map(|part| part.1).collect::<Vec<_>>();
        let (mut was, mut is) = (accords(&self.parts), accords(&after));
        // The order of parts means nothing.
        [&mut was, &mut is].into_iter().for_each(|accords| accords.sort_unstable());
        // Whatever ends an agreement must take its place as the latest news.
        if was != is && (is_settled || self.ends_settled) {
            self.add(time, parts::summary(&after), &mut moment);
            self.ends_settled = is_settled;
        }
        self.has_ever_agreed |= is_settled && is.iter().any(|it| matches!(it, Accord::Led(_)));
        self.parts = after;
    }

    fn add(&mut self, time: u64, (tone, text): (Tone, String), moment: impl FnOnce() -> u32) {
        self.ends_settled = false;
        if self.list.len() < MOST_KEY_MOMENTS {
            self.list.push((moment(), tone, text));
        } else if self.cut_at.is_none() {
            self.cut_at = Some(time);
            // Or the last of them would pass for the news of all later times.
            self.list.push((moment(), Tone::Plain, "later key moments are left out".to_owned()));
        }
    }

    pub(crate) fn insert(&mut self, moment: u32, tone: Tone, text: &str) {
        let place = self.list.partition_point(|key| key.0 <= moment);
        self.list.insert(place, (moment, tone, text.to_owned()));
    }

    /// What a record says by itself.
    fn tell<'a>(&mut self, record: &'a Record) -> Option<(Tone, &'a str)> {
        let mote = record.mote.unwrap_or_default() as usize;
        match &record.what {
            What::Fault(text) => Some((Tone::Bad, text)),
            What::Crashed => {
                (self.has_crashed[mote], self.leads[mote]) = (true, false);
                Some((Tone::Bad, "crashes"))
            }
            What::Booted if self.has_crashed[mote] => Some((Tone::Plain, "reboots")),
            What::Booted if self.has_ever_agreed => Some((Tone::Plain, "joins")),
            What::Believes(belief) if !self.has_legitimacy => {
                let leads = belief.is_some_and(|belief| belief.is_leader);
                let led = std::mem::replace(&mut self.leads[mote], leads);
                (leads && !led).then_some((Tone::Plain, "takes the lead"))
            }
            &What::Legitimate(is) => {
                self.has_legitimacy = true;
                Some(if is { (Tone::Good, "legitimate") } else { (Tone::Bad, "not legitimate") })
            }
            _ => None,
        }
    }
}
