//! What an app's author asks of every run, besides what the observers do.

use std::sync::{Mutex, PoisonError};

use crate::{App, Simulation};

#[derive(Clone, Default)]
pub struct Invariants(Vec<Invariant>);

struct Invariant {
    name: &'static str,
    is_for_the_end: bool,
    rule: Mutex<Box<dyn Rule>>,
}

/// A closure that each run has its own copy of, so that it can remember what it has seen.
trait Rule: FnMut(&Simulation) -> Result<(), String> + Send {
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

impl App {
    /// Adds a rule that must hold after every event. Its error says what is wrong.
    ///
    /// Every run starts with a fresh copy of the closure, which may so keep a history.
    ///
    /// ```
    /// use motenet_emulator::{Catalogue, Scenario, Simulation};
    ///
    /// let blink = Catalogue::builtin().get("blink")?.clone().always("a dark LED", |network| {
    ///     let mote = network.last_to_run();
    ///     if network.leds(mote) == [true; 3] { Err("all three are lit".into()) } else { Ok(()) }
    /// });
    /// let scenario = Scenario::new("blink", "line:1");
    /// let outcome = Simulation::of(&blink, &scenario, scenario.load_topology()?)?.run()?;
    /// assert_eq!(outcome.violation.unwrap().property, "a dark LED");
    /// # Ok::<(), motenet_emulator::Error>(())
    /// ```
    pub fn always(
        self,
        name: &'static str,
        rule: impl FnMut(&Simulation) -> Result<(), String> + Clone + Send + 'static,
    ) -> Self {
        self.asking(name, false, Box::new(rule))
    }

    /// Adds a rule that must hold when a run ends, by when a hunt's faults have long stopped.
    pub fn in_the_end(
        self,
        name: &'static str,
        rule: impl FnMut(&Simulation) -> Result<(), String> + Clone + Send + 'static,
    ) -> Self {
        self.asking(name, true, Box::new(rule))
    }

    fn asking(mut self, name: &'static str, is_for_the_end: bool, rule: Box<dyn Rule>) -> Self {
        self.invariants.0.push(Invariant { name, is_for_the_end, rule: Mutex::new(rule) });
        self
    }
}

impl Invariants {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn watch_every_event(&self) -> bool {
        self.0.iter().any(|invariant| !invariant.is_for_the_end)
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
