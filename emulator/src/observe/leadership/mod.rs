//! Follows who leads in each true component through time.

mod census;
mod chronicle;
mod guests;
mod majority;
mod polls;
mod recovery;
mod rivalry;
mod verdict;

use std::collections::BTreeMap;
use std::sync::Arc;

use motenet_components::interfaces::Belief;
use motenet_components::model::{Id, Micros};

use self::census::Ranking;
pub use self::chronicle::{Accord, Chronicle, Parts};
use self::guests::Followers;
use self::polls::{Polls, Totals};
use self::recovery::Trouble;
pub use self::rivalry::PoorLink;
use self::rivalry::Rivalry;
use super::components::Components;
use super::following::Following;
use super::{Claims, Finding, Spent};
use crate::Layout;
use crate::network::Candidates;
use crate::observe::Winner;
use crate::observe::outcome::Healing;

/// How often who follows whom is sampled, in the time that an election has to settle.
const SAMPLES: Micros = 32;

pub(crate) struct Leadership {
    layout: Arc<Layout>,
    winner: Winner,
    candidates: Candidates,
    /// Those whose majority a leader needs, if it needs one, in ascending order.
    voters: Vec<u32>,
    /// Whether no two motes may ever lead, even in different components.
    is_exclusive: bool,
    /// Whether leaders may come and go with no fault.
    may_rotate: bool,
    /// Whether it must get over faults.
    heals: bool,
    /// Whether it may pass through states with several leaders, as one that heals or starts cold may.
    pub(crate) may_be_contested: bool,
    beliefs: Vec<Option<Belief>>,
    /// The motes that take themselves for leaders, by id.
    leading: BTreeMap<Id, u32>,
    components: Components,
    polls: Polls,
    ranking: Option<Ranking>,
    /// None until every component has been reviewed since faint links began to join some.
    followers: Option<Followers>,
    last_change: Micros,
    /// Times up to this are in `healing`.
    counted_until: Micros,
    pub(crate) first_boot: Micros,
    /// When an app first called `elect`, and whether the election is timed from then.
    pub(crate) first_ask: Option<Micros>,
    pub(crate) starts_when_asked: bool,
    pub(crate) first_start: Option<Micros>,
    /// Whether the first that any mote reported was a result, and no start.
    pub(crate) is_timed_from_boot: bool,
    pub(crate) first_settled: Option<Micros>,
    trouble: Trouble,
    /// The time since the first start, weighted by the share of motes whose component had exactly one leader.
    led_time: f64,
    following: Following,
    rivalry: Rivalry,
    /// Each right result that a mote reports counts by its share of the live motes.
    elections: f64,
    /// When a mote last gave up a settled leader, and which mote.
    last_defection: Option<(Micros, u32)>,
    pub(crate) last_fault: Micros,
    pub(crate) last_missed_round: Micros,
    /// When a link last came or went by itself, and whether movement or a trace goes on.
    pub(crate) last_link_change: Option<Micros>,
    pub(crate) expects_changes: bool,
    /// How long an election that heals is watched after a fault, at the least.
    pub(crate) time_to_settle: Micros,
    healing: Healing,
    /// Only where a replay is made.
    chronicle: Option<Chronicle>,
}

impl Leadership {
    pub(crate) fn new(
        layout: Arc<Layout>,
        claims: Claims,
        (candidates, voters): (Candidates, Vec<u32>),
        heals: bool,
    ) -> Self {
        let mut leadership = Self {
            beliefs: vec![None; layout.motes().len()],
            leading: BTreeMap::new(),
            components: Components::new(layout.clone()),
            layout,
            winner: claims.winner,
            candidates,
            voters,
            is_exclusive: claims.exclusive,
            may_rotate: claims.winner == Winner::Any && !claims.keeps_leader,
            heals,
            may_be_contested: heals,
            polls: Polls::default(),
            ranking: None,
            followers: None,
            last_change: 0,
            counted_until: 0,
            first_boot: 0,
            first_ask: None,
            starts_when_asked: false,
            first_start: None,
            is_timed_from_boot: false,
            first_settled: None,
            trouble: Trouble::default(),
            led_time: 0.0,
            following: Following::default(),
            rivalry: Rivalry::default(),
            elections: 0.0,
            last_defection: None,
            last_fault: 0,
            last_missed_round: 0,
            last_link_change: None,
            expects_changes: false,
            time_to_settle: 0,
            healing: Healing::default(),
            chronicle: None,
        };
        leadership.count();
        leadership
    }

    pub(crate) fn belief(&self, mote: u32) -> Option<Belief> {
        self.beliefs[mote as usize]
    }

    #[inline]
    fn label(&self, mote: u32) -> usize {
        self.components.label(mote)
    }

    pub(crate) fn true_components(&self) -> &Components {
        &self.components
    }

    /// In ascending order.
    pub(crate) fn leaders(&self) -> Vec<Id> {
        self.leading.keys().copied().collect()
    }

    /// The size of each true component, and the id that must win there.
    pub(crate) fn components(&self) -> impl Iterator<Item = (u32, Option<Id>)> {
        self.polls.iter().filter(|poll| poll.size > 0).map(|poll| (poll.size, poll.promised))
    }

    /// How many live motes can have no leader.
    pub(crate) fn without_candidate(&self) -> usize {
        let polls = self.polls.iter().filter(|poll| !poll.has_candidate() && !poll.is_guest);
        polls.map(|poll| poll.size as usize).sum()
    }

    pub(crate) fn elections(&self) -> u64 {
        self.elections.round() as u64
    }

    pub(crate) fn foremost_leader(&self) -> Option<u32> {
        self.leading.values().copied().max_by_key(|&mote| self.polls[self.label(mote)].size)
    }

    pub(crate) fn believe(
        &mut self,
        mote: u32,
        belief: Option<Belief>,
        spent: Spent,
    ) -> Option<Finding> {
        if self.first_start.is_none() {
            // An election that never says when it starts may have begun at boot.
            self.is_timed_from_boot = belief.is_some();
            let asked = self.first_ask.filter(|_| self.starts_when_asked);
            let start =
                if belief.is_some() { self.first_boot } else { asked.unwrap_or(spent.time) };
            (self.first_start, self.counted_until) = (Some(start), start);
            self.following = Following::starting_at(start);
        }
        self.pass_time(spent.time);
        self.notice(spent.time);
        let (label, id) = (self.label(mote), self.layout.id(mote));
        let promised = self.polls[label].promised;
        let is_right =
            |leader| promised.is_none_or(|id| id == leader) || self.may_follow(label, leader);
        if belief.is_some_and(|belief| is_right(belief.leader)) {
            self.elections += 1.0 / f64::from(self.live());
        }
        let earlier = std::mem::replace(&mut self.beliefs[mote as usize], belief);
        if earlier == belief {
            return None;
        }
        self.last_change = spent.time;
        let [led, leads] = [earlier, belief].map(|it| it.is_some_and(|belief| belief.is_leader));
        if leads {
            self.leading.insert(id, mote);
        } else if led {
            self.leading.remove(&id);
        }
        let [before, after] = self.polls.update(label, |poll| {
            poll.remove(id, earlier);
            poll.add(id, belief);
        });
        if before.unsettled < after.unsettled {
            self.last_defection = Some((spent.time, mote));
        }
        if self.components.has_bridges() {
            self.review_belief(mote, led != leads, spent.time);
        }
        self.follow_recovery(spent);
        // A part stands as it did unless it is or was settled, but guests depend on other parts too.
        if self.chronicle.is_some()
            && (before.unsettled.min(after.unsettled) == 0 || self.components.has_bridges())
        {
            self.write_chronicle(spent.time);
        }
        if leads && !self.candidates.include(mote) {
            let text = format!("mote {} leads, but is no candidate", self.layout.name(mote));
            return Some(Finding { property: "only candidates lead", mote: Some(mote), text });
        }
        let is_contested = after.contested > before.contested && !self.may_be_contested;
        self.rival_of(mote).or_else(|| is_contested.then(|| self.diagnose(label)))
    }

    #[inline]
    fn pass_time(&mut self, now: Micros) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.counted_until, now));
        if !self.has_rivals() {
            self.rivalry.reviewed_until = now;
        }
        if self.first_start.is_none() {
            return;
        }
        let Totals { live, led, troubles, .. } = self.polls.totals();
        self.led_time += elapsed as f64 * f64::from(led) / f64::from(live.max(1));
        self.healing.leaderless += if troubles.leaderless > 0 || live == 0 { elapsed } else { 0 };
        self.healing.contested += if troubles.contested > 0 { elapsed } else { 0 };
        self.healing.several_leaders += if self.leading.len() > 1 { elapsed } else { 0 };
        if self.heals && now >= self.following.sampled_until() + self.time_to_settle / SAMPLES {
            self.following.sample(now, live, &self.astray());
        }
    }

    /// The live motes that do not follow the one rightful leader of their component, in ascending order.
    fn astray(&self) -> Vec<u32> {
        if self.is_settled() {
            return Vec::new();
        }
        let is_astray = |&mote: &u32| {
            let label = self.label(mote);
            let Some(poll) = self.polls.get(label) else { return false };
            let is_right =
                |leader| Some(leader) == poll.rightful() || self.may_follow(label, leader);
            self.belief(mote).map_or(poll.is_owed_a_leader(), |belief| !is_right(belief.leader))
        };
        self.layout.motes().filter(is_astray).collect()
    }

    #[inline]
    pub(crate) fn is_settled(&self) -> bool {
        self.polls.totals().troubles.unsettled == 0
    }

    #[inline]
    fn live(&self) -> u32 {
        self.polls.totals().live
    }

    /// How leadership has fared until `end`.
    pub(crate) fn healing(&mut self, end: Micros) -> Healing {
        self.pass_time(end);
        let watched = end.saturating_sub(self.first_start.unwrap_or(end));
        Healing {
            share_with_one_leader: self.led_time / watched.max(1) as f64,
            poor_links: self.poor_links(end),
            ..self.healing.clone()
        }
    }
}

#[cfg(test)]
mod tests;
