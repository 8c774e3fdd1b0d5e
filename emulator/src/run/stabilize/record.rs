//! The steps of a run as plain data, for traces, pictures and replays.

use std::cell::Cell;
use std::fmt;

use motenet_components::prelude::{Belief, Micros};
use serde::Serialize;

use super::execution::{Execution, Pick};
use crate::observe::trace::Record;
use crate::scenario::seconds;

/// One configuration of a run, and what happens to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// How many steps came before it.
    pub step: u64,
    /// Over messages, in microseconds. A step is then a change of one mote's state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Micros>,
    /// Each mote's state, as text.
    pub states: Vec<String>,
    /// The rules that could fire.
    pub enabled: Vec<Action>,
    /// The motes that hold a token.
    pub tokens: Vec<u32>,
    /// Whether the configuration is legitimate.
    pub legitimate: bool,
    /// The rules that fire to give the next row.
    pub fired: Vec<Action>,
    /// The motes that a fault strikes to give the next row, which then has the same step.
    pub corrupted: Vec<u32>,
}

impl Row {
    /// Whether no rule is enabled.
    pub(crate) fn is_silent(&self) -> bool {
        self.enabled.is_empty()
    }

    /// Its step or, over messages, its time in seconds.
    pub(crate) fn when(&self) -> String {
        self.time.map_or_else(|| self.step.to_string(), |time| format!("{:.3}", seconds(time)))
    }
}

/// A rule at a mote, written `3:copy`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Action {
    /// The mote's number.
    pub mote: u32,
    /// The rule's name.
    pub rule: String,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.mote, self.rule)
    }
}

/// A run's current configuration. It costs nothing until [`Self::row`] writes it out.
pub struct Moment<'a> {
    pub(super) execution: &'a Execution,
    pub(super) picks: &'a [Pick],
    pub(super) has_token: bool,
    pub(super) stopped: &'a Cell<bool>,
    /// The motes that a fault strikes next.
    pub corrupted: &'a [u32],
    /// How many steps came before it.
    pub step: u64,
    /// Over messages only.
    pub time: Option<Micros>,
    /// Over messages, if a trace is kept: what has happened on the medium since the last moment.
    pub records: &'a [Record],
    /// It is the last before a fault or the end.
    pub(super) is_landmark: bool,
}

impl Moment<'_> {
    /// Ends the run after this step.
    pub fn stop(&self) {
        self.stopped.set(true);
    }

    /// The number of tokens and flaws.
    pub fn disorder(&self) -> u64 {
        self.execution.total().tokens + self.execution.total().flaws
    }

    /// Whether the configuration is legitimate.
    pub fn is_legitimate(&self) -> bool {
        self.execution.is_legitimate()
    }

    /// The motes at or next to which the last step happened.
    pub fn touched(&self) -> &[u32] {
        self.execution.surveyed()
    }

    /// A mote's state, as text.
    pub fn state(&self, mote: u32) -> String {
        self.execution.system.text(mote)
    }

    /// The neighbour that the mote's state points to, as in a tree.
    pub fn parent(&self, mote: u32) -> Option<u32> {
        let port = self.execution.system.pointer(mote)?;
        Some(self.execution.network.ends(mote).get(port as usize)?.mote)
    }

    /// Whether the mote holds a token or, where there is none to hold, acts as the leader.
    pub fn is_privileged(&self, mote: u32) -> bool {
        let leads = || self.execution.system.belief(mote).is_some_and(|(_, leads)| leads);
        if self.has_token { self.execution.holds_token(mote) } else { leads() }
    }

    /// Where the rules elect a leader: whom the mote takes for it.
    pub fn belief(&self, mote: u32) -> Option<Belief> {
        self.execution.system.belief(mote).map(|(leader, is_leader)| Belief { leader, is_leader })
    }

    /// The rules that fire next.
    pub fn fired(&self) -> Vec<Action> {
        let fired = self.picks.iter().filter_map(|pick| self.enabled(pick.mote).nth(pick.index));
        let mut fired: Vec<_> = fired.collect();
        fired.sort_unstable_by_key(|action| action.mote);
        fired
    }

    fn enabled(&self, mote: u32) -> impl Iterator<Item = Action> {
        self.execution.rule_names(mote).into_iter().map(move |rule| Action { mote, rule })
    }

    /// A copy that can be kept.
    pub fn row(&self) -> Row {
        let motes = self.execution.network.motes();
        Row {
            step: self.step,
            time: self.time,
            states: motes.clone().map(|mote| self.state(mote)).collect(),
            enabled: motes.clone().flat_map(|mote| self.enabled(mote)).collect(),
            tokens: motes.filter(|&mote| self.execution.holds_token(mote)).collect(),
            legitimate: self.is_legitimate(),
            fired: self.fired(),
            corrupted: self.corrupted.to_vec(),
        }
    }
}

/// A run in bounded memory. A long one keeps every `stride`th row, each corruption and the end.
#[derive(Clone, Debug, Serialize)]
pub struct Recording {
    /// The rows that were kept.
    pub rows: Vec<Row>,
    /// The number of steps between them.
    pub stride: u64,
    #[serde(skip)]
    most_rows: usize,
}

impl Recording {
    /// The most states that a recording holds.
    const MOST_STATES: usize = 2_000_000;

    /// Keeps about `most_rows` rows, or fewer where `motes` are many.
    pub fn new(motes: usize, most_rows: usize) -> Self {
        let most_rows = most_rows.min(Self::MOST_STATES / motes.max(1)).max(8);
        Self { rows: Vec::new(), stride: 1, most_rows }
    }

    /// Keeps the moment, if it is one of those to keep.
    pub fn observe(&mut self, moment: &Moment) {
        if self.rows.len() >= self.most_rows && moment.step >= self.stride * self.most_rows as u64 {
            self.stride *= 2;
            let mut after_fault = false;
            self.rows.retain(|row| {
                let fault = !row.corrupted.is_empty();
                std::mem::replace(&mut after_fault, fault) || fault || row.step % self.stride == 0
            });
        }
        let after_fault = self.rows.last().is_some_and(|row| !row.corrupted.is_empty());
        if moment.step.is_multiple_of(self.stride) || moment.is_landmark || after_fault {
            self.rows.push(moment.row());
        }
    }
}
