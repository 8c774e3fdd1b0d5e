//! A rule set on the motes: its corruptions are faults like others, and an observer follows each event.

use std::cell::Cell;

use super::Simulation;
use super::plan::{Fault, Planned};
use crate::run::stabilize::{Deployment, Legitimacy, Moment};
use crate::{Error, Outcome};

impl Simulation {
    /// Has its motes run a rule set, whose observer says when a run without a duration is over.
    pub(crate) fn deploy(&mut self, deployment: Deployment, legitimacy: Legitimacy) {
        (self.deployment, self.legitimacy) = (Some(deployment.into()), Some(legitimacy.into()));
        if !self.ending.is_fixed {
            self.duration = Some(self.last_planned);
        }
    }

    /// Fills these motes, as the rules number them, and their links with junk.
    pub(super) fn corrupt(&mut self, victims: Vec<u32>) {
        let Some(deployment) = &mut self.deployment else { return };
        for (time, stray) in deployment.corrupt(&victims, &self.platform.world, &mut *self.motes) {
            self.plan(time, Planned::unnamed(Fault::Stray(stray)));
        }
        if let Some(legitimacy) = &mut self.legitimacy {
            legitimacy.begin_recovery(victims, &self.platform.world, &*self.motes);
        }
    }

    /// Runs to the end, and shows `watcher` every configuration of the rules.
    pub(crate) fn run_watched(
        mut self,
        watcher: &mut dyn FnMut(&Moment),
    ) -> Result<Outcome, Error> {
        let (stopped, mut goes_on) = (Cell::new(false), self.proceed(0)?);
        loop {
            if let Some(legitimacy) = self.legitimacy.as_mut().filter(|it| it.has_news || !goes_on)
            {
                legitimacy.show(&mut self.platform.world, !goes_on, &stopped, watcher);
            }
            if !goes_on {
                return self.finish();
            }
            goes_on = !stopped.get() && self.proceed(1)?;
        }
    }
}
