//! Who moves next.

use motenet_components::stabilizing::{Choose, Rule};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Network;
use super::execution::{Execution, Pick};
use crate::scenario::{Choice, Daemon, Fairness};

/// The most motes that the greedy central daemon weighs in a step, so that its cost stays local.
const GREEDY_CANDIDATES: usize = 16;
/// A greedy daemon that must be fair moves at random once in this many steps.
const GREEDY_LAPSE: u32 = 8;

pub(super) struct Scheduler {
    daemon: Daemon,
    choice: Choice,
    fair: bool,
    rng: Xoshiro256PlusPlus,
    /// Whose turn it is, and the rule that each mote fired last.
    next_mote: u32,
    last_rules: Vec<Option<Rule>>,
}

impl Scheduler {
    pub(crate) fn new(
        daemon: Daemon,
        choice: Choice,
        fairness: Fairness,
        seed: u64,
        motes: usize,
    ) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        rng.jump();
        let last_rules = vec![None; if choice == Choice::RoundRobin { motes } else { 0 }];
        Self {
            daemon: daemon.scheduler(),
            choice,
            fair: fairness != Fairness::None,
            rng,
            next_mote: 0,
            last_rules,
        }
    }

    /// Fills the empty `picks` with the next step. Some mote must be enabled.
    pub(crate) fn pick(&mut self, execution: &mut Execution, picks: &mut Vec<Pick>) {
        match self.choice {
            Choice::RoundRobin => self.in_turn(execution, picks),
            Choice::Greedy if !(self.fair && self.rng.random_ratio(1, GREEDY_LAPSE)) => {
                self.greedily(execution, picks);
            }
            _ => self.at_random(execution, picks),
        }
    }

    fn at_random(&mut self, execution: &Execution, picks: &mut Vec<Pick>) {
        let enabled = execution.enabled();
        let mut add = |mote: u32, rng: &mut Xoshiro256PlusPlus| {
            let rules = execution.rule_count(mote);
            picks
                .push(Pick { mote, index: if rules > 1 { rng.random_range(0..rules) } else { 0 } });
        };
        if self.daemon == Daemon::Central {
            return add(enabled[self.rng.random_range(0..enabled.len())], &mut self.rng);
        }
        let mut moved = false;
        while !moved {
            for &mote in enabled {
                if self.daemon == Daemon::Synchronous || self.rng.random() {
                    add(mote, &mut self.rng);
                    moved = true;
                }
            }
        }
    }

    fn in_turn(&mut self, execution: &Execution, picks: &mut Vec<Pick>) {
        let enabled = execution.ordered.as_ref().expect("kept for this daemon");
        let count = match self.daemon {
            Daemon::Central | Daemon::ReadWrite => 1,
            Daemon::Distributed => enabled.len().div_ceil(2),
            Daemon::Synchronous => enabled.len(),
        };
        for &mote in enabled.range(self.next_mote..).chain(enabled).take(count) {
            let last = &mut self.last_rules[mote as usize];
            let rules = execution.rules(mote).into_iter().map(|enabled| enabled.rule).enumerate();
            let (index, rule) = rules
                .min_by_key(|&(_, rule)| (Some(rule) <= *last, rule))
                .expect("the mote is enabled");
            (*last, self.next_mote) = (Some(rule), mote + 1);
            picks.push(Pick { mote, index });
        }
    }

    fn greedily(&mut self, execution: &mut Execution, picks: &mut Vec<Pick>) {
        let enabled = execution.enabled();
        let count = if self.daemon == Daemon::Central { GREEDY_CANDIDATES } else { enabled.len() };
        let candidates: Vec<u32> = enabled.choose_multiple(&mut self.rng, count).copied().collect();
        let mut worst: Option<(i64, Pick)> = None;
        for mote in candidates {
            let rules = (0..execution.rule_count(mote)).map(|index| Pick { mote, index });
            let (harm, pick) = rules
                .map(|pick| (execution.harm(pick), pick))
                .max_by_key(|&(harm, _)| harm)
                .expect("the mote is enabled");
            if self.daemon == Daemon::Synchronous
                || (self.daemon == Daemon::Distributed && harm > 0)
            {
                picks.push(pick);
            }
            if worst.is_none_or(|(most, _)| harm > most) {
                worst = Some((harm, pick));
            }
        }
        if picks.is_empty() {
            picks.extend(worst.map(|(_, pick)| pick));
        }
    }
}

/// Draws the states that a fault leaves behind.
pub(crate) struct Junk {
    pub(crate) rng: Xoshiro256PlusPlus,
    ids: Vec<u32>,
    largest_phantom: u32,
}

impl Junk {
    pub(crate) fn new(network: &Network, seed: u64) -> Self {
        let largest = network.ids().iter().copied().max().unwrap_or(0);
        let largest_phantom = largest.saturating_add(largest / 2 + 2);
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            ids: network.ids().into(),
            largest_phantom,
        }
    }
}

impl Choose for Junk {
    fn below(&mut self, count: u32) -> u32 {
        self.rng.random_range(0..count)
    }

    fn id(&mut self) -> u32 {
        match self.ids.choose(&mut self.rng) {
            Some(&id) if self.rng.random() => id,
            _ => self.rng.random_range(0..=self.largest_phantom),
        }
    }
}
