//! Follows who leads in each true component through time.

use std::sync::Arc;

use motenet_components::interfaces::Belief;
use motenet_components::model::{Id, Micros};

use super::poll::Poll;
use super::{Finding, Spent};
use crate::Layout;
use crate::network::Links;
use crate::observe::Winner;
use crate::observe::outcome::{Healing, Recovery};
use crate::scenario::{Time, joined};

/// The label of a mote that is down.
const ABSENT: u32 = u32::MAX;

pub(crate) struct Leadership {
    layout: Arc<Layout>,
    winner: Winner,
    /// Whether it may pass through states with several leaders.
    heals: bool,
    beliefs: Vec<Option<Belief>>,
    /// By mote: its component, once faults have changed those of the layout.
    labels: Option<Vec<u32>>,
    polls: Vec<Poll>,
    /// How many components are unsettled, have no leader, and have several.
    troubles: [u32; 3],
    last_change: Micros,
    /// Times up to this are in `healing`.
    counted_until: Micros,
    pub(crate) first_start: Option<Micros>,
    pub(crate) first_settled: Option<Micros>,
    /// While some component is unsettled, after the first election.
    unsettled_since: Option<Micros>,
    /// From the first fault in that time. A change of leader without one is no recovery.
    recovering_since: Option<Spent>,
    /// When a mote first began to elect after that fault.
    noticed: Option<Micros>,
    /// The live motes, and those of them whose component has exactly one leader.
    live: u32,
    led: u32,
    /// The time since the first start, weighted by the share of motes that were so led.
    led_time: f64,
    /// Each right result that a mote reports counts by its share of the live motes.
    elections: f64,
    /// When a mote last gave up a settled leader, and which mote.
    last_defection: Option<(Micros, u32)>,
    pub(crate) last_fault: Micros,
    pub(crate) last_missed_round: Micros,
    /// When movement or a trace last made or broke a link, and whether they may again.
    pub(crate) last_link_change: Option<Micros>,
    pub(crate) expects_changes: bool,
    /// How long an election that heals may take to get over that.
    pub(crate) time_to_settle: Micros,
    pub(crate) healing: Healing,
}

fn troubles(poll: &Poll) -> [u32; 3] {
    [!poll.is_settled(), poll.leaders == 0, poll.leaders > 1].map(u32::from)
}

fn led(poll: &Poll) -> u32 {
    if poll.leaders == 1 { poll.size } else { 0 }
}

impl Leadership {
    pub(crate) fn new(layout: Arc<Layout>, winner: Winner, heals: bool) -> Self {
        let mut leadership = Self {
            beliefs: vec![None; layout.motes().len()],
            layout,
            winner,
            heals,
            labels: None,
            polls: Vec::new(),
            troubles: [0; 3],
            last_change: 0,
            counted_until: 0,
            first_start: None,
            first_settled: None,
            unsettled_since: None,
            recovering_since: None,
            noticed: None,
            live: 0,
            led: 0,
            led_time: 0.0,
            elections: 0.0,
            last_defection: None,
            last_fault: 0,
            last_missed_round: 0,
            last_link_change: None,
            expects_changes: false,
            time_to_settle: 0,
            healing: Healing::default(),
        };
        leadership.count(leadership.layout.components().count);
        leadership
    }

    pub(crate) fn belief(&self, mote: u32) -> Option<Belief> {
        self.beliefs[mote as usize]
    }

    fn label(&self, mote: u32) -> u32 {
        self.labels.as_ref().unwrap_or(&self.layout.components().labels)[mote as usize]
    }

    fn leading(&self) -> impl Iterator<Item = u32> {
        self.layout.motes().filter(|&mote| self.belief(mote).is_some_and(|belief| belief.is_leader))
    }

    pub(crate) fn leaders(&self) -> Vec<Id> {
        let mut ids: Vec<_> = self.leading().map(|mote| self.layout.id(mote)).collect();
        ids.sort_unstable();
        ids
    }

    /// The size of each true component, and the id that must win there.
    pub(crate) fn components(&self) -> impl Iterator<Item = (u32, Option<Id>)> {
        self.polls.iter().map(|poll| (poll.size, poll.promised))
    }

    pub(crate) fn elections(&self) -> u64 {
        self.elections.round() as u64
    }

    pub(crate) fn foremost_leader(&self) -> Option<u32> {
        self.leading()
            .max_by_key(|&mote| (self.polls[self.label(mote) as usize].size, self.layout.id(mote)))
    }

    /// A mote begins to elect, which ends the wait after a fault.
    pub(crate) fn notice(&mut self, now: Micros) {
        self.noticed = self.noticed.or(self.recovering_since.map(|_| now));
    }

    pub(crate) fn believe(
        &mut self,
        mote: u32,
        belief: Option<Belief>,
        spent: Spent,
    ) -> Option<Finding> {
        self.pass_time(spent.time);
        self.first_start.get_or_insert(spent.time);
        self.notice(spent.time);
        let promised = self.polls[self.label(mote) as usize].promised;
        if belief.is_some_and(|belief| promised.is_none_or(|id| id == belief.leader)) {
            self.elections += 1.0 / f64::from(self.live);
        }
        let earlier = std::mem::replace(&mut self.beliefs[mote as usize], belief);
        if earlier == belief {
            return None;
        }
        self.last_change = spent.time;
        let (label, id) = (self.label(mote), self.layout.id(mote));
        let poll = &mut self.polls[label as usize];
        let before = troubles(poll);
        self.led -= led(poll);
        poll.remove(id, earlier);
        poll.add(id, belief);
        let after = troubles(poll);
        self.led += led(poll);
        self.troubles =
            std::array::from_fn(|kind| self.troubles[kind] + after[kind] - before[kind]);
        if before[0] < after[0] {
            self.last_defection = Some((spent.time, mote));
        }
        self.follow_recovery(spent);
        (after[2] > before[2] && !self.heals).then(|| self.diagnose(label))
    }

    /// Finds the components anew.
    pub(crate) fn reshape(
        &mut self,
        links: &Links,
        is_there: impl Fn(u32) -> bool,
        is_joined: impl Fn(u32, u32) -> bool,
        spent: Spent,
    ) -> Option<Finding> {
        self.pass_time(spent.time);
        (self.last_fault, self.last_change) = (spent.time, spent.time);
        let (mut labels, mut count) = (vec![ABSENT; self.beliefs.len()], 0);
        let mut pending = Vec::new();
        for first in self.layout.motes() {
            if !is_there(first) {
                self.beliefs[first as usize] = None;
            } else if labels[first as usize] == ABSENT {
                labels[first as usize] = count;
                pending.push(first);
                while let Some(mote) = pending.pop() {
                    for &other in links.neighbours(&self.layout, mote) {
                        if labels[other as usize] == ABSENT
                            && is_there(other)
                            && is_joined(mote, other)
                        {
                            labels[other as usize] = count;
                            pending.push(other);
                        }
                    }
                }
                count += 1;
            }
        }
        self.labels = Some(labels);
        if !self.heals {
            // A mote that crashes may have won already, or never have competed.
            self.winner = Winner::Any;
        }
        self.count(count as usize);
        if self.troubles[0] == 0 {
            // Trouble that a repair or the last deaths have ended was not recovered from.
            (self.recovering_since, self.noticed) = (None, None);
        }
        self.follow_recovery(spent);
        self.recovering_since = self.recovering_since.or(self.unsettled_since.map(|_| spent));
        let contested = self.polls.iter().position(|poll| poll.leaders > 1).filter(|_| !self.heals);
        contested.map(|label| self.diagnose(label as u32))
    }

    fn count(&mut self, components: usize) {
        self.polls = vec![Poll::default(); components];
        for mote in self.layout.motes() {
            let (label, id) = (self.label(mote), self.layout.id(mote));
            if let Some(poll) = self.polls.get_mut(label as usize) {
                poll.size += 1;
                poll.promised = self.winner.among(poll.promised.into_iter().chain([id]));
                poll.add(id, self.beliefs[mote as usize]);
            }
        }
        self.troubles =
            std::array::from_fn(|kind| self.polls.iter().map(|poll| troubles(poll)[kind]).sum());
        self.live = self.polls.iter().map(|poll| poll.size).sum();
        self.led = self.polls.iter().map(led).sum();
    }

    fn pass_time(&mut self, now: Micros) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.counted_until, now));
        if self.first_start.is_some() {
            self.led_time += elapsed as f64 * f64::from(self.led) / f64::from(self.live.max(1));
            self.healing.leaderless +=
                if self.troubles[1] > 0 || self.live == 0 { elapsed } else { 0 };
            self.healing.contested += if self.troubles[2] > 0 { elapsed } else { 0 };
        }
    }

    fn follow_recovery(&mut self, now: Spent) {
        if self.troubles[0] > 0 {
            self.unsettled_since = self.unsettled_since.or(self.first_settled.map(|_| now.time));
            return;
        } else if self.first_start.is_none() || self.live == 0 {
            return;
        }
        self.first_settled.get_or_insert(now.time);
        self.unsettled_since = None;
        let Some(then) = self.recovering_since.take() else { return };
        let messages = |spent: Spent| spent.messages.election + spent.messages.announcement;
        self.healing.recoveries.push(Recovery {
            began: then.time,
            took: now.time - then.time,
            noticed: self.noticed.take().unwrap_or(now.time) - then.time,
            messages: messages(now) - messages(then),
            upkeep: now.messages.upkeep - then.messages.upkeep,
            frames: now.frames - then.frames,
        });
    }

    /// An election that heals may change its mind in the first half of the time after the last fault.
    fn is_late(&self, time: Micros, now: Micros) -> bool {
        time > self.last_fault + now.saturating_sub(self.last_fault) / 2
    }

    /// Faults and boots delay messages, and an election that heals must get over those as well.
    pub(crate) fn minds_missed_rounds(&self, now: Micros) -> bool {
        !self.heals || self.is_late(self.last_missed_round, now)
    }

    fn late_defection(&self, now: Micros) -> Option<(Micros, u32)> {
        self.last_defection.filter(|&(time, _)| {
            self.heals && self.winner != Winner::Any && self.is_late(time, now)
        })
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.troubles[0] == 0
    }

    /// Whether links have come or gone too lately for an election that heals to have got over it.
    fn is_in_flux(&self, now: Micros) -> bool {
        self.heals && self.last_link_change.is_some_and(|time| now < time + self.time_to_settle)
    }

    /// Whether waiting would show no more: the links keep changing, or all is settled, and has been for a period
    /// unless leaders may change.
    pub(crate) fn is_calm(&self, now: Micros, period: Micros) -> bool {
        let has_lasted = self.winner == Winner::Any || self.last_change + period <= now;
        (self.expects_changes && self.is_in_flux(now))
            || (self.is_settled() && has_lasted && self.late_defection(now).is_none())
    }

    /// What is wrong at the end, if anything.
    pub(crate) fn conclude(&mut self, end: Micros) -> Option<Finding> {
        self.pass_time(end);
        let watched = end.saturating_sub(self.first_start.unwrap_or(end));
        self.healing.share_with_one_leader = self.led_time / watched.max(1) as f64;
        if self.is_in_flux(end) && self.led_time > 0.0 {
            return None;
        }
        // Where each period may bring a new leader, the end may catch a change of office.
        let was_settled = self.unsettled_since.is_some_and(|since| self.is_late(since, end));
        if self.heals && self.winner == Winner::Any && was_settled {
            return None;
        }
        if let Some(label) = self.polls.iter().position(|poll| !poll.is_settled()) {
            return Some(self.diagnose(label as u32));
        }
        let (time, mote) = self.late_defection(end)?;
        let (name, time, quiet) = (self.layout.name(mote), Time(time), Time(self.last_fault));
        let text =
            format!("mote {name} gave up a settled leader at {time}, with no fault since {quiet}");
        Some(Finding { property: "keeps its leader", mote: Some(mote), text })
    }

    /// Says why a component is not settled.
    fn diagnose(&self, label: u32) -> Finding {
        let poll = &self.polls[label as usize];
        let name = |mote| self.layout.name(mote);
        let mut members = self.layout.motes().filter(|&mote| self.label(mote) == label);
        let leaders: Vec<_> =
            self.leading().filter(|&mote| self.label(mote) == label).take(5).collect();
        let (property, mote, text) = match leaders[..] {
            [] => {
                let mote = members.next().unwrap_or_default();
                let text = format!(
                    "no leader in the component of mote {}, which has {} motes",
                    name(mote),
                    poll.size
                );
                ("a leader", mote, text)
            }
            [leader] => {
                let id = self.layout.id(leader);
                let believed = |mote| self.belief(mote).map(|belief| belief.leader);
                match members.find(|&mote| believed(mote) != Some(id)) {
                    Some(mote) => {
                        let view = believed(mote)
                            .map_or("knows no leader".into(), |id| format!("believes in {id}"));
                        (
                            "agreement",
                            mote,
                            format!("mote {} leads, but mote {} {view}", name(leader), name(mote)),
                        )
                    }
                    None => {
                        let promised = poll.promised.unwrap_or_default();
                        (
                            "the promised leader",
                            leader,
                            format!(
                                "mote {} leads, but the algorithm promises {promised}",
                                name(leader)
                            ),
                        )
                    }
                }
            }
            [.., last] => {
                let names = joined(leaders.iter().map(|&mote| name(mote)), ", ");
                let count = if poll.leaders == 2 { "two".into() } else { poll.leaders.to_string() };
                (
                    "at most one leader",
                    last,
                    format!("{count} leaders in one component: motes {names}"),
                )
            }
        };
        Finding { property, mote: Some(mote), text }
    }
}
