//! Whether an election has done what it claims, from what was seen of its leaders.

use motenet_components::model::Micros;

use super::Leadership;
use crate::observe::Finding;
use crate::observe::poll::Poll;
use crate::scenario::{Time, joined};

impl Leadership {
    /// An election that heals may change its mind in the first half of the time after the last fault.
    fn is_late(&self, time: Micros, now: Micros) -> bool {
        time > self.last_fault + now.saturating_sub(self.last_fault) / 2
    }

    /// Faults and boots delay messages, and an election that heals must get over those as well.
    pub(crate) fn minds_missed_rounds(&self, now: Micros) -> bool {
        !self.heals || self.is_late(self.last_missed_round, now)
    }

    /// No length of run excuses a change of mind that comes over `patience` after the last fault.
    fn late_defection(&self, now: Micros, patience: Micros) -> Option<(Micros, u32)> {
        self.last_defection.filter(|&(time, _)| {
            let is_late =
                self.is_late(time, now) || time > self.last_fault.saturating_add(patience);
            self.heals && !self.may_rotate && is_late
        })
    }

    /// Whether links come and go for ever, so that no time may be left to settle in.
    pub(crate) fn is_in_flux(&self) -> bool {
        let goes_on = self.expects_changes || self.components.has_bridges();
        self.heals && goes_on && self.last_link_change.is_some()
    }

    /// Whether any mote is up.
    pub(crate) fn has_live_motes(&self) -> bool {
        self.live() > 0
    }

    /// Whether a fault has not been got over yet.
    pub(crate) fn is_recovering(&self) -> bool {
        self.trouble.fault.is_some() && !self.is_in_flux()
    }

    /// Whether all has been settled for a period, or need not be since leaders or links may change.
    pub(crate) fn has_lasted(&self, now: Micros, period: Micros) -> bool {
        self.is_in_flux()
            || self.is_settled() && (self.may_rotate || self.last_change + period <= now)
    }

    /// Brings it up to `now`, when a verdict is wanted.
    pub(crate) fn take_stock(&mut self, now: Micros) {
        self.pass_time(now);
        if self.heals {
            let astray = self.astray();
            self.following.sample(now, self.live(), &astray);
            self.following.await_each(astray);
        }
    }

    /// What is wrong, if the run were to end at the time of [`Self::take_stock`].
    pub(crate) fn finding(&self, now: Micros, patience: Micros) -> Option<Finding> {
        if self.is_in_flux() {
            return self.finding_in_flux();
        }
        // Where each period may bring a new leader, the end may catch a change of office.
        let was_settled = self.trouble.since.is_some_and(|since| self.is_late(since, now));
        if self.heals && self.may_rotate && was_settled {
            return None;
        }
        if !self.is_settled() {
            return self.diagnose_first(|poll| !poll.is_settled());
        }
        let (time, mote) = self.late_defection(now, patience)?;
        let (name, time, quiet) = (self.layout.name(mote), Time(time), Time(self.last_fault));
        let text =
            format!("mote {name} gave up a settled leader at {time}, with no fault since {quiet}");
        Some(Finding { property: "keeps its leader", mote: Some(mote), text })
    }

    fn finding_in_flux(&self) -> Option<Finding> {
        let Some(share) = self.following.shortfall() else {
            return Some(self.diagnose(self.label(self.following.straggler()?)));
        };
        let text = format!(
            "it does not keep up with the links: motes had one leader, the right one, for {:.0}% of the time",
            100.0 * share
        );
        Some(Finding { property: "keeps up with the links", mote: None, text })
    }

    /// Whether a component has several leaders, where none may.
    pub(crate) fn contest(&self) -> Option<Finding> {
        let is_contested = self.polls.totals().troubles.contested > 0 && !self.may_be_contested;
        is_contested.then(|| self.diagnose_first(|poll| poll.leaders > 1))?
    }

    /// It goes by motes, since the order of labels depends on the faults that there have been.
    fn diagnose_first(&self, is_wrong: impl Fn(&Poll) -> bool) -> Option<Finding> {
        let mut labels = self.layout.motes().map(|mote| self.label(mote));
        let label = labels.find(|&label| self.polls.get(label).is_some_and(&is_wrong))?;
        Some(self.diagnose(label))
    }

    /// Says why a component is not settled.
    pub(super) fn diagnose(&self, label: usize) -> Finding {
        let poll = &self.polls[label];
        let name = |mote| self.layout.name(mote);
        let mut members = self.layout.motes().filter(|&mote| self.label(mote) == label);
        let believer = members.clone().find_map(|mote| Some((mote, self.belief(mote)?.leader)));
        if let Some((mote, leader)) =
            believer.filter(|_| poll.is_minority && !poll.may_borrow_votes)
        {
            return self.belief_in_vain(mote, leader);
        }
        let leads = |&mote: &u32| self.belief(mote).is_some_and(|belief| belief.is_leader);
        let leaders: Vec<_> = members.clone().filter(leads).take(5).collect();
        let (property, mote, text) = match leaders[..] {
            [] if !poll.has_candidate() => {
                let (mote, leader) = believer.unwrap_or_default();
                let text = format!(
                    "mote {} believes in {leader}, but no candidate is up in its component",
                    name(mote)
                );
                ("no leader without a candidate", mote, text)
            }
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
