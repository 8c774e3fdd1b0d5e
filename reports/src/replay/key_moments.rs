//! Picks the moments that a reader looks for: faults, new leaders, and agreement.

use std::collections::BTreeMap;

use motenet_components::prelude::{Belief, Id};
use motenet_emulator::trace::{Record, What};
use motenet_topologies::Graph;
use serde::Serialize;

use super::Clock;
use super::recording::about;
use crate::text::{joined, number};

const MOST_KEY_MOMENTS: usize = 10_000;
const MOST_LEADERS_NAMED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Tone {
    Plain,
    Good,
    Bad,
}

pub(super) struct KeyMoments {
    /// In order of their moments.
    pub(crate) list: Vec<(u32, Tone, String)>,
    /// When the list first had no room.
    pub(crate) cut_at: Option<u64>,
    beliefs: Beliefs,
    /// The leaders, while all motes agree on them.
    agreed: Option<Vec<Id>>,
    has_begun: bool,
    has_ever_agreed: bool,
    has_crashed: Vec<bool>,
    /// Whether the trace says when a rule set is legitimate. Single beliefs are then no key moments.
    has_legitimacy: bool,
}

impl KeyMoments {
    pub(crate) fn new(graph: &Graph, clock: Clock) -> Self {
        Self {
            list: Vec::new(),
            cut_at: None,
            // Only timed runs have boots.
            beliefs: Beliefs::new(graph, clock == Clock::Steps),
            agreed: None,
            has_begun: false,
            has_ever_agreed: false,
            has_crashed: vec![false; graph.len()],
            has_legitimacy: false,
        }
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
        let agreement = self.follow(record).map(|text| (Tone::Good, text));
        for (tone, text) in [told, begins, agreement].into_iter().flatten() {
            if self.list.len() < MOST_KEY_MOMENTS {
                self.list.push((moment(), tone, text));
            } else {
                self.cut_at.get_or_insert(record.time);
            }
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
                self.has_crashed[mote] = true;
                Some((Tone::Bad, "crashes"))
            }
            What::Booted if self.has_crashed[mote] => Some((Tone::Plain, "reboots")),
            What::Booted if self.has_ever_agreed => Some((Tone::Plain, "joins")),
            What::Believes(Some(belief)) if belief.is_leader && !self.has_legitimacy => {
                let is_new = self.beliefs.motes[mote] != Standing::Up(Some(*belief));
                is_new.then_some((Tone::Plain, "takes the lead"))
            }
            &What::Legitimate(is) => {
                self.has_legitimacy = true;
                Some(if is { (Tone::Good, "legitimate") } else { (Tone::Bad, "not legitimate") })
            }
            _ => None,
        }
    }

    /// Follows the motes' beliefs, and says so when they come to agree.
    fn follow(&mut self, record: &Record) -> Option<String> {
        let mote = record.mote.filter(|_| !self.has_legitimacy)?;
        match record.what {
            What::Booted => self.beliefs.set(mote, Standing::Up(None)),
            What::Crashed => self.beliefs.set(mote, Standing::Down),
            What::Believes(belief) => self.beliefs.set(mote, Standing::Up(belief)),
            What::Link { other, is_up } => self.beliefs.set_link(mote, other, is_up),
            _ => return None,
        }
        let agreed = self.beliefs.agreed();
        let is_news = std::mem::replace(&mut self.agreed, agreed) != self.agreed;
        let leaders = self.agreed.as_ref().filter(|_| is_news)?;
        self.has_ever_agreed = true;
        let motes = self.beliefs.followers.values().map(|count| count.0).sum::<isize>();
        let everyone = match motes {
            1 => "the only mote that is up agrees".to_owned(),
            _ => format!("all {} motes agree", number(motes as f64)),
        };
        Some(match &leaders[..] {
            [leader] => format!("{everyone} on {leader}"),
            _ if leaders.len() > MOST_LEADERS_NAMED => {
                format!("{} parts have a leader each", number(leaders.len() as f64))
            }
            _ => {
                let ids = joined(leaders.iter().map(Id::to_string), ", ");
                format!("{} parts have a leader each: {ids}", leaders.len())
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Down,
    Up(Option<Belief>),
}

/// The motes' beliefs, with sums from which agreement follows without a search of the network.
struct Beliefs {
    motes: Vec<Standing>,
    neighbours: Vec<Vec<u32>>,
    /// By id: how many motes take it for the leader's, and how many of those lead.
    followers: BTreeMap<Id, (isize, isize)>,
    /// The motes that know no leader, and the links whose ends name different ones.
    disagreements: isize,
}

impl Beliefs {
    fn new(graph: &Graph, are_up: bool) -> Self {
        Self {
            motes: vec![if are_up { Standing::Up(None) } else { Standing::Down }; graph.len()],
            neighbours: graph.motes().map(|mote| graph.neighbours(mote).to_vec()).collect(),
            followers: BTreeMap::new(),
            disagreements: if are_up { graph.len() as isize } else { 0 },
        }
    }

    fn set(&mut self, mote: u32, standing: Standing) {
        self.count(mote, -1);
        self.motes[mote as usize] = standing;
        self.count(mote, 1);
    }

    fn set_link(&mut self, one: u32, other: u32, is_up: bool) {
        self.count(one, -1);
        for (mote, neighbour) in [(one, other), (other, one)] {
            self.neighbours[mote as usize].retain(|&known| known != neighbour);
            self.neighbours[mote as usize].extend(is_up.then_some(neighbour));
        }
        self.count(one, 1);
    }

    /// Adds a mote and its links to the sums, or takes them out.
    fn count(&mut self, mote: u32, sign: isize) {
        let Standing::Up(belief) = self.motes[mote as usize] else { return };
        let Some(Belief { leader, is_leader }) = belief else { return self.disagreements += sign };
        let differs = |&&other: &&u32| matches!(self.motes[other as usize], Standing::Up(Some(belief)) if belief.leader != leader);
        self.disagreements +=
            sign * self.neighbours[mote as usize].iter().filter(differs).count() as isize;
        let count = self.followers.entry(leader).or_default();
        *count = (count.0 + sign, count.1 + sign * isize::from(is_leader));
        if count.0 == 0 {
            self.followers.remove(&leader);
        }
    }

    /// The leaders, if every mote that is up names one that leads, and its neighbours name the same.
    fn agreed(&self) -> Option<Vec<Id>> {
        let agree = self.disagreements == 0 && self.followers.values().all(|count| count.1 == 1);
        (agree && !self.followers.is_empty()).then(|| self.followers.keys().copied().collect())
    }
}
