//! Draws what a rule set's scenario leaves open. Its start is random by the seed.

use std::sync::Arc;

use motenet_topologies::Topology;
use rand::Rng;

use super::conditions::Draw;
use super::trial::Mishap;
use crate::Scenario;
use crate::run::stabilize::RuleSet;
use crate::scenario::{Daemon, Probability, Runner, Time};

/// How many networks are drawn in the hope of one that suits the rules, such as a prime ring.
const NETWORK_TRIES: u32 = 20;

impl Draw<'_> {
    pub(super) fn for_rules(
        &mut self,
        rules: &RuleSet,
        number: u64,
    ) -> Result<Arc<Topology>, Mishap> {
        let mut topology = self.network(number)?;
        for _ in 1..NETWORK_TRIES {
            let bare = Scenario { topology: self.scenario.topology.clone(), ..Scenario::default() };
            if self.hunt.networks.is_named() || broken(rules, &bare, &topology) == Some(0) {
                break;
            }
            // Scenario 0 always has the fewest motes, so drawing it again would give no other size.
            topology = self.network(number.max(1))?;
        }
        // A given setting may need a radio medium.
        if !self.hunt.media().any(|medium| medium == self.scenario.medium.kind()) {
            self.medium();
        }
        let Some(usual) = broken(rules, self.scenario, &topology) else { return Ok(topology) };
        let odds = if self.is_rich { 3 } else { 20 };
        let mut offer = Offer { rules, topology, usual };
        if rules.runner(self.scenario) == Runner::Messages || self.random.random_ratio(1, odds) {
            offer.make(self, |draw, topology| {
                // Setting any property of the links, even no loss, makes the rules run over
                // messages.
                draw.scenario.medium.loss.get_or_insert(Probability(0.0));
                Ok(draw.conditions(topology)?)
            })?;
        }
        if rules.runner(self.scenario) == Runner::Messages {
            offer.make(self, |draw, topology| draw.faults(topology))?;
        } else {
            use Daemon::*;
            offer.setting(self, "choice", 1, &["random", "random", "round-robin", "greedy"])?;
            offer.setting(self, "daemon", 1, &[Central, Distributed, Synchronous])?;
            if self.is_rich {
                offer.setting(self, "fairness", 3, &["none", "mote", "rule"])?;
                offer.setting(self, "ids", 2, &["ascending", "descending", "bit-reversal"])?;
            }
        }
        if self.is_rich {
            self.sizes_and_corruption(&mut offer)?;
        }
        Ok(offer.topology)
    }

    fn sizes_and_corruption(&mut self, offer: &mut Offer) -> Result<(), Mishap> {
        let motes = offer.topology.len() as u32;
        let bound = self.random.random_range(motes..=2 * motes);
        offer.setting(self, "bound", 3, &[bound])?;
        let prepared = offer.rules.prepare(self.scenario, offer.topology.clone())?;
        let mut when = self.random.random_range(1..=20 * motes).to_string();
        if let Some(period) = prepared.period {
            offer.setting(self, "period", 4, &[Time(2 * period), Time(10 * period)])?;
            when = Time(period * self.random.random_range(1..=200)).to_string();
        }
        let states = prepared.model.parameters().get("K").copied().unwrap_or(motes);
        let others = [states - 1, states.saturating_add(1), states.saturating_mul(2)];
        offer.setting(self, "states", 3, &others)?;
        offer.setting(self, "corrupt", 2, &["all", "random:1"].map(|who| format!("{who}@{when}")))
    }
}

/// Keeps a draw only if the rules can run with it, and it breaks no further assumption.
struct Offer<'a> {
    rules: &'a RuleSet,
    topology: Arc<Topology>,
    /// How many assumptions the given settings break.
    usual: usize,
}

impl Offer<'_> {
    fn make(
        &mut self,
        draw: &mut Draw,
        change: impl FnOnce(&mut Draw, &mut Arc<Topology>) -> Result<(), Mishap>,
    ) -> Result<(), Mishap> {
        let (before, mut topology) = (draw.scenario.clone(), self.topology.clone());
        let is_kept = match change(draw, &mut topology) {
            Err(Mishap::Refused(_)) => false,
            Err(mishap) => return Err(mishap),
            Ok(()) if *draw.scenario == before => return Ok(()),
            Ok(()) => {
                broken(self.rules, draw.scenario, &topology).is_some_and(|new| new <= self.usual)
            }
        };
        if is_kept {
            self.topology = topology;
        } else {
            *draw.scenario = before;
        }
        Ok(())
    }

    fn setting(
        &mut self,
        draw: &mut Draw,
        key: &str,
        odds: u32,
        values: &[impl ToString],
    ) -> Result<(), Mishap> {
        self.make(draw, |draw, _| {
            draw.sometimes(key, odds, values);
            Ok(())
        })
    }
}

/// How many assumptions the settings alone break. None if the rules cannot run with them.
fn broken(rules: &RuleSet, scenario: &Scenario, topology: &Arc<Topology>) -> Option<usize> {
    let prepared = rules.prepare(scenario, topology.clone()).ok()?;
    let fairness = scenario.rules.fairness.unwrap_or(prepared.model.fairness());
    // Over messages, neighbours may move at the same moment.
    let daemon = if prepared.period.is_some() { Daemon::Distributed } else { scenario.daemon() };
    Some(prepared.model.broken_assumptions(daemon, fairness).len())
}
