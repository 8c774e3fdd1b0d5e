//! What an app's author asks of every run, besides what the observers do.

use std::sync::{Mutex, PoisonError};

use super::Simulation;

#[derive(Clone, Default)]
pub(crate) struct Invariants(Vec<Invariant>);

struct Invariant {
    name: &'static str,
    is_for_the_end: bool,
    rule: Mutex<Box<dyn Rule>>,
}

/// A closure that each run has its own copy of, so that it can remember what it has seen.
pub(crate) trait Rule: FnMut(&Simulation) -> Result<(), String> + Send {
    fn copy(&self) -> Box<dyn Rule>;
}

impl<F: FnMut(&Simulation) -> Result<(), String> + Clone + Send + 'static> Rule for F {
    fn copy(&self) -> Box<dyn Rule> {
        Box::new(self.clone())
    }
}

impl Clone for Invariant {
    fn clone(&self) -> Self {
        let rule = self.rule.lock().unwrap_or_else(PoisonError::into_inner).copy();
        Self { rule: Mutex::new(rule), ..*self }
    }
}

impl Invariants {
    pub(crate) fn add(
        &mut self,
        name: &'static str,
        is_for_the_end: bool,
        rule: impl Rule + 'static,
    ) {
        self.0.push(Invariant { name, is_for_the_end, rule: Mutex::new(Box::new(rule)) });
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn watch_every_event(&self) -> bool {
        self.0.iter().any(|invariant| !invariant.is_for_the_end)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|invariant| invariant.name)
    }

    /// Whether one that is tested again and again holds anything in which it could keep a history.
    pub(crate) fn may_remember(&self) -> bool {
        self.0.iter().filter(|invariant| !invariant.is_for_the_end).any(|invariant| {
            size_of_val(&**invariant.rule.lock().unwrap_or_else(PoisonError::into_inner)) > 0
        })
    }

    /// Whether those for the end would hold if the run ended now.
    pub(crate) fn hold_in_the_end(&self, simulation: &Simulation) -> bool {
        self.0.iter().filter(|invariant| invariant.is_for_the_end).all(|invariant| {
            invariant.rule.lock().unwrap_or_else(PoisonError::into_inner)(simulation).is_ok()
        })
    }

    /// Looks at the network after an event, or at the end.
    pub(crate) fn check(&self, simulation: &mut Simulation, is_end: bool) {
        for invariant in self.0.iter().filter(|invariant| is_end || !invariant.is_for_the_end) {
            let mut rule = invariant.rule.lock().unwrap_or_else(PoisonError::into_inner);
            if let Err(why) = rule(simulation) {
                let (name, mote) = (invariant.name, (!is_end).then(|| simulation.last_to_run()));
                simulation.world_mut().violate(name, mote, &format!("`{name}` fails: {why}"));
            }
        }
    }
}
