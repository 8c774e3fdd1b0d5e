//! All configurations of a network, and the steps between them.

use motenet_components::stabilizing::{Role, Tally};

use super::domain::{Domain, with_phantom};
use super::moves::Moves;
use super::numbering::{Config, Indexer, Numbering};
use super::stop::Stop;
use crate::run::stabilize::system::{Enabled, System, rule_names};
use crate::run::stabilize::{Model, Network};
use crate::scenario::{Daemon, Script, ScriptedMove};
use crate::search::check::meter::{Meter, OutOfMemory};

pub(super) struct Space<'a> {
    pub(crate) network: &'a Network,
    pub(crate) daemon: Daemon,
    pub(crate) size: u32,
    system: Box<dyn System>,
    domains: Vec<Domain>,
    numbering: Numbering,
    moves: Moves,
    /// Into each mote's own table, which knows its rules.
    own: Indexer,
    /// Into the shared tables, which give the successors.
    shared: Indexer,
    /// The configuration last visited.
    current: Config,
    /// Configurations that look legitimate, but lead to one that is not. Ascending.
    doomed: Vec<Config>,
}

/// What the observer makes of a configuration.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(crate) legitimate: bool,
    pub(crate) silent: bool,
}

impl<'a> Space<'a> {
    pub(crate) fn new(model: &'a Model, daemon: Daemon, meter: &mut Meter) -> Result<Self, Stop> {
        let (network, mut system) = (model.network(), model.system());
        let ids = with_phantom(network.ids());
        let magnitude = network.motes().map(|m| Domain::magnitude(&mut *system, m, &ids)).sum();
        let most = (meter.left() / size_of::<u32>()).min(u32::MAX as usize - 2);
        if magnitude > (most as f64).log10() {
            return Err(Stop::TooMany { magnitude });
        }
        let domains = network.motes().map(|mote| Domain::list(&mut *system, mote, &ids, meter));
        let domains = domains.collect::<Result<Vec<_>, _>>()?;
        let size = domains.iter().try_fold(1u32, |size, domain| size.checked_mul(domain.len()));
        let size = size.filter(|&size| size as usize <= most).ok_or(OutOfMemory)?;
        let numbering = Numbering::new(domains.iter().map(Domain::len).collect());
        let mut moves = Moves::new(daemon);
        let own = network
            .motes()
            .map(|mote| moves.tabulate((network, &mut *system), &domains, mote, meter));
        let own = own.collect::<Result<Vec<_>, _>>()?;
        let shared = moves.share(&own, numbering.radices(), meter)?;
        Ok(Self {
            network,
            daemon,
            size,
            system,
            domains,
            moves,
            current: 0,
            own: Indexer::new(&numbering, &own, meter)?,
            shared: Indexer::new(&numbering, &shared, meter)?,
            numbering,
            doomed: Vec::new(),
        })
    }

    /// Makes `config` the one that [`Self::successors`] and the methods on rules speak of.
    #[inline]
    pub(crate) fn visit(&mut self, config: Config) -> Visit {
        self.current = config;
        self.judge(config)
    }

    #[inline]
    pub(crate) fn judge(&self, config: Config) -> Visit {
        let (total, has_moves) = self.moves.survey(self.shared.all(self.numbering.halves(config)));
        Visit { legitimate: self.is_legitimate(config, total), silent: !has_moves }
    }

    /// Judges `config`, and appends its successors.
    #[inline(always)]
    pub(crate) fn expand(
        &self,
        config: Config,
        out: &mut Vec<Config>,
        meter: &mut Meter,
    ) -> Result<Visit, OutOfMemory> {
        let (indices, before) = (self.shared.all(self.numbering.halves(config)), out.len());
        let total = self.moves.successors(config, indices, out, meter)?;
        Ok(Visit { legitimate: self.is_legitimate(config, total), silent: out.len() == before })
    }

    #[inline(always)]
    fn is_legitimate(&self, config: Config, total: Tally) -> bool {
        self.system.legitimate(total) && self.doomed.binary_search(&config).is_err()
    }

    /// Narrows the legitimate configurations to those that no execution leaves. A rule set's own
    /// predicate cannot see whether a stale copy will mislead a mote later.
    pub(crate) fn close_legitimate(&mut self, meter: &mut Meter) -> Result<(), OutOfMemory> {
        let (mut closed, mut successors) = (Vec::new(), Vec::new());
        for config in 0..self.size {
            if self.visit(config).legitimate {
                meter.push(&mut closed, config)?;
            }
        }
        loop {
            let known = self.doomed.len();
            let mut doomed = self.doomed.clone();
            for &config in &closed {
                self.visit(config);
                successors.clear();
                self.successors(&mut successors, meter)?;
                if successors.iter().any(|next| closed.binary_search(next).is_err()) {
                    meter.push(&mut doomed, config)?;
                }
            }
            if doomed.len() == known {
                return Ok(());
            }
            doomed.sort_unstable();
            closed.retain(|config| doomed.binary_search(config).is_err());
            self.doomed = doomed;
        }
    }

    /// Appends the result of every step that the daemon can take.
    pub(crate) fn successors(
        &self,
        out: &mut Vec<Config>,
        meter: &mut Meter,
    ) -> Result<(), OutOfMemory> {
        self.expand(self.current, out, meter).map(drop)
    }

    /// The motes that move, and the positions of their rules, on the way to the `index`th
    /// successor.
    pub(crate) fn picks(&self, index: usize) -> Vec<(u32, usize)> {
        let counts = self.network.motes().map(|mote| (mote, self.rules(mote).len()));
        let enabled = counts.filter(|&(_, count)| count > 0);
        if self.daemon == Daemon::Central {
            let all = enabled.flat_map(|(mote, count)| (0..count).map(move |rule| (mote, rule)));
            return all.skip(index).take(1).collect();
        }
        let resting = usize::from(self.daemon == Daemon::Distributed);
        let mut rest = index + resting;
        let choose = |(mote, count)| {
            let choice: usize = rest % (count + resting);
            rest /= count + resting;
            Some((mote, choice.checked_sub(resting)?))
        };
        enabled.filter_map(choose).collect()
    }

    pub(crate) fn rules(&self, mote: u32) -> &[Enabled] {
        self.moves.rules(self.own.one(self.numbering.halves(self.current), mote as usize))
    }

    pub(crate) fn holds_token(&self, mote: u32) -> bool {
        self.rules(mote).iter().any(|enabled| enabled.role == Role::Token)
    }

    /// The real states of `config`.
    pub(crate) fn system_at(&mut self, config: Config) -> &dyn System {
        self.visit(config);
        for (mote, (domain, digit)) in
            self.domains.iter().zip(self.numbering.digits(config)).enumerate()
        {
            self.system.restore(mote as u32, domain.state(digit));
        }
        &*self.system
    }

    /// Writes out a path as a start and a script.
    pub(crate) fn describe(&mut self, path: &Path) -> (Vec<String>, Script) {
        let network = self.network;
        let system = self.system_at(path.start);
        let start = network.motes().map(|mote| system.text(mote)).collect();
        let mut script = Script::default();
        for step in &path.steps {
            self.visit(step.from);
            let name = |(mote, position): (u32, usize)| {
                let rule = rule_names(network, mote, self.rules(mote)).swap_remove(position);
                ScriptedMove { mote, rule: Some(rule) }
            };
            script.0.push(self.picks(step.index).into_iter().map(name).collect());
        }
        (start, script)
    }
}

/// An execution.
pub(super) struct Path {
    pub(crate) start: Config,
    pub(crate) steps: Vec<Step>,
}

/// The way to the `index`th successor of a configuration.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(crate) from: Config,
    pub(crate) index: usize,
}

#[cfg(test)]
mod tests {
    use motenet_components::stabilizing::{FourState, KState, ThreeState};

    use super::*;
    use crate::Scenario;
    use crate::run::stabilize::RuleSet;

    #[test]
    fn shared_tables_give_the_successors_of_the_motes_own_in_their_order() {
        for (rules, spec) in [
            (RuleSet::new::<KState>("k-state", ""), "ring:6"),
            (RuleSet::new::<ThreeState>("three-state", ""), "ring:11"),
            (RuleSet::new::<FourState>("four-state", ""), "ring:9"),
        ] {
            let (name, scenario) = (rules.name, Scenario::new(rules.name, spec));
            let model = rules.model(&scenario, scenario.load_topology().unwrap()).unwrap();
            for daemon in [Daemon::Central, Daemon::Distributed, Daemon::Synchronous] {
                let progress = &mut |_| {};
                let meter = &mut Meter::new(usize::MAX, progress);
                let space = Space::new(&model, daemon, meter).ok().unwrap();
                assert!(space.shared.all([0; 2]).count() < space.network.len());
                let (mut own, mut shared) = (Vec::new(), Vec::new());
                for config in (0..space.size).step_by(13) {
                    let indices = space.own.all(space.numbering.halves(config));
                    let total = space.moves.successors(config, indices, &mut own, meter).unwrap();
                    let visit = space.expand(config, &mut shared, meter).unwrap();
                    assert_eq!(visit.legitimate, space.is_legitimate(config, total));
                }
                assert!(own == shared, "{name} under a {daemon} daemon");
            }
        }
    }
}
