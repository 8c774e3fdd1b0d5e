//! Notices when a run comes back to a configuration, which the daemon could then repeat for ever.

use motenet_components::stabilizing::Rule;

use super::execution::{Execution, Pick};
use super::system::Enabled;
use crate::scenario::Fairness;

/// Compares each configuration with one marked earlier, at the cost of the motes that moved.
pub(super) struct Recurrence {
    fairness: Fairness,
    /// The step of the marked configuration.
    pub(crate) marked: u64,
    differs: Vec<bool>,
    differing: usize,
    /// What has stayed enabled at each mote since the mark, and never fired, in the order of ports.
    owed: Vec<Vec<Rule>>,
    scratch: Vec<Enabled>,
}

impl Recurrence {
    pub(crate) fn new(fairness: Fairness, motes: usize) -> Self {
        let owed = vec![Vec::new(); if fairness == Fairness::None { 0 } else { motes }];
        let differs = vec![false; motes];
        Self { fairness, marked: 0, differs, differing: 0, owed, scratch: Vec::new() }
    }

    pub(crate) fn mark(&mut self, execution: &mut Execution, step: u64) {
        execution.system.remember();
        self.differs.fill(false);
        (self.marked, self.differing) = (step, 0);
        for (owed, mote) in self.owed.iter_mut().zip(0..) {
            execution.system.survey(mote, &mut self.scratch);
            owed.clear();
            owed.extend(self.scratch.iter().filter_map(|enabled| self.fairness.duty(enabled.rule)));
            owed.sort_unstable_by_key(|duty| duty.port);
        }
    }

    pub(crate) fn before_step(&mut self, execution: &Execution, picks: &[Pick]) {
        for pick in picks {
            if let Some(owed) = self.owed.get_mut(pick.mote as usize).filter(|o| !o.is_empty()) {
                execution.system.survey(pick.mote, &mut self.scratch);
                let paid = self.fairness.duty(self.scratch[pick.index].rule);
                owed.retain(|&duty| Some(duty) != paid);
            }
        }
    }

    /// Whether the step closed a cycle that is fair enough.
    pub(crate) fn after_step(&mut self, execution: &Execution, picks: &[Pick]) -> bool {
        for pick in picks {
            let differs = !execution.system.is_as_remembered(pick.mote);
            let differed = std::mem::replace(&mut self.differs[pick.mote as usize], differs);
            self.differing = self.differing + usize::from(differs) - usize::from(differed);
        }
        for &mote in execution.surveyed() {
            if let Some(owed) = self.owed.get_mut(mote as usize).filter(|o| !o.is_empty()) {
                execution.system.survey(mote, &mut self.scratch);
                let duties = self.scratch.iter().map(|enabled| self.fairness.duty(enabled.rule));
                owed.retain(|&duty| duties.clone().any(|still| still == Some(duty)));
            }
        }
        for end in execution.lone_mover(picks).map_or(&[][..], |mote| execution.network.ends(mote))
        {
            self.release_port(execution, end.mote, end.port.into());
        }
        self.differing == 0 && self.owed.iter().all(Vec::is_empty)
    }

    /// Drops what is no longer owed at `mote`, of whose rules only those at `port` can have changed.
    fn release_port(&mut self, execution: &Execution, mote: u32, port: u32) {
        let Some(owed) = self.owed.get_mut(mote as usize).filter(|o| !o.is_empty()) else { return };
        if execution.rule_count(mote) == 0 {
            return owed.clear();
        }
        let at_port = owed.partition_point(|duty| duty.port < Some(port))
            ..owed.partition_point(|duty| duty.port <= Some(port));
        execution.system.survey_port(mote, port, &mut self.scratch);
        let is_disabled = |duty: &mut Rule| self.scratch.iter().all(|still| still.rule != *duty);
        owed.extract_if(at_port, is_disabled).for_each(drop);
    }
}
