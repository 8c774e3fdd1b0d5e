//! All configurations of a network, numbered, and the steps between them.
//!
//! A configuration's number has one digit for each mote. The real rules are evaluated once for each
//! state of each neighbourhood; after that, a move is a table look-up and an addition.

use motenet_components::stabilizing::{Role, Tally};
use rustc_hash::FxHashMap;

use super::Stop;
use super::domain::{Domain, with_phantom};
use crate::run::stabilize::system::{Enabled, System, rule_names};
use crate::run::stabilize::{Model, Network};
use crate::scenario::{Daemon, Script, ScriptedMove};
use crate::search::check::meter::{Meter, OutOfMemory};

/// The number of a configuration.
pub(super) type Config = u32;

pub(super) struct Space<'a> {
    pub(crate) network: &'a Network,
    pub(crate) daemon: Daemon,
    pub(crate) size: u32,
    system: Box<dyn System>,
    domains: Vec<Domain>,
    /// For each state of each mote's neighbourhood: the number of its local.
    table: Vec<u32>,
    /// A mote's place in `table` is a sum over the digits of its neighbourhood. For every value of
    /// the low digits, and of the high ones, these have a row with their part of each mote's sum.
    halves: [Vec<u32>; 2],
    /// How many values the low digits have, and 2^64 over that rounded up: multiplying beats dividing.
    low_values: u32,
    reciprocal: u128,
    locals: Vec<Local>,
    /// For each move of each local: what it adds to a configuration's number, and its rule.
    shifts: Vec<u32>,
    rules: Vec<Enabled>,
    cursor: Cursor,
    /// Configurations that look legitimate, but from which a lapse can be reached. Ascending.
    doomed: Vec<Config>,
}

/// The configuration last visited. Threads that share a space have one each.
#[derive(Default)]
pub(super) struct Cursor {
    config: Config,
    /// Each mote's local in it.
    current: Vec<Local>,
    /// The number of its enabled rules.
    moves: u32,
}

impl Cursor {
    pub(crate) fn new(motes: usize) -> Self {
        Self { current: vec![Local::default(); motes], ..Self::default() }
    }
}

/// Where a mote's part of the table begins, and the weight of each digit of its neighbourhood there.
struct Reads {
    start: u32,
    weights: Vec<(u32, u32)>,
}

/// What a mote can do in one state of its neighbourhood.
#[derive(Clone, Copy, Default)]
struct Local {
    tally: Tally,
    first_move: u32,
    moves: u32,
    /// That of the first move, if there is one.
    first_shift: u32,
}

impl Local {
    #[inline]
    fn moves(self) -> std::ops::Range<usize> {
        self.first_move as usize..(self.first_move + self.moves) as usize
    }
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
        let mut space = Self {
            network,
            daemon,
            size: size.filter(|&size| size as usize <= most).ok_or(OutOfMemory)?,
            system,
            domains,
            table: Vec::new(),
            halves: Default::default(),
            low_values: 1,
            reciprocal: 0,
            locals: Vec::new(),
            shifts: Vec::new(),
            rules: Vec::new(),
            doomed: Vec::new(),
            cursor: Cursor::new(network.len()),
        };
        let (mut weight, mut reads) = (1, Vec::new());
        for mote in network.motes() {
            reads.push(space.tabulate(mote, weight, meter)?);
            weight *= space.domains[mote as usize].len();
        }
        space.split(&reads, meter)?;
        Ok(space)
    }

    /// Fills `halves`.
    fn split(&mut self, reads: &[Reads], meter: &mut Meter) -> Result<(), OutOfMemory> {
        let values = |domains: &[Domain]| domains.iter().map(Domain::len).product::<u32>();
        let larger =
            |middle: &usize| values(&self.domains[..*middle]).max(values(&self.domains[*middle..]));
        let middle = (0..=reads.len()).min_by_key(larger).unwrap_or_default();
        self.low_values = values(&self.domains[..middle]);
        self.reciprocal = (1u128 << 64).div_ceil(self.low_values.into());
        let high_values = self.size / self.low_values;
        for (half, count, unit) in [(0, self.low_values, 1), (1, high_values, self.low_values)] {
            meter.reserve(&mut self.halves[half], count as usize * reads.len())?;
            for value in 0..count {
                let digits = self.digits(value * unit);
                let part = |Reads { start, weights }: &Reads| {
                    let terms =
                        weights.iter().map(|&(mote, weight)| digits[mote as usize] * weight);
                    terms.sum::<u32>() + if half == 0 { *start } else { 0 }
                };
                self.halves[half].extend(reads.iter().map(part));
            }
        }
        Ok(())
    }

    fn digits(&self, mut rest: Config) -> Vec<u32> {
        let digit = |domain: &Domain| {
            let digit = rest % domain.len();
            rest /= domain.len();
            digit
        };
        self.domains.iter().map(digit).collect()
    }

    /// Evaluates the rules of `mote`, whose digit has this `weight`, on all its neighbourhoods.
    fn tabulate(&mut self, mote: u32, weight: u32, meter: &mut Meter) -> Result<Reads, Stop> {
        let mut around: Vec<_> = self.network.ends(mote).iter().map(|end| end.mote).collect();
        around.dedup();
        around.insert(0, mote);
        let mut reads = Reads { start: self.table.len() as u32, weights: Vec::new() };
        let mut size = 1;
        for &other in &around {
            reads.weights.push((other, size));
            size *= self.domains[other as usize].len();
        }
        reads.start.checked_add(size).ok_or(OutOfMemory)?;
        meter.reserve(&mut self.table, size as usize)?;
        meter.begin("neighbourhoods", Some(size.into()));

        let domain = &self.domains[mote as usize];
        let mut known: FxHashMap<(Tally, Vec<(u32, Enabled)>), u32> = FxHashMap::default();
        let (mut enabled, mut bytes, mut key) = (Vec::new(), Vec::new(), Default::default());
        for index in 0..size {
            for &(other, weight) in reads.weights.iter().take_while(|read| index % read.1 == 0) {
                let domain = &self.domains[other as usize];
                self.system.restore(other, domain.state(index / weight % domain.len()));
            }
            let (tally, moves): &mut (Tally, Vec<_>) = &mut key;
            *tally = self.system.survey(mote, &mut enabled);
            moves.clear();
            for (position, &rule) in enabled.iter().enumerate() {
                self.system.stage(mote, position);
                self.system.swap_staged();
                self.system.save(mote, &mut bytes);
                let Some(next) = domain.number(&bytes) else {
                    let (rule, state) = (rule.rule.name, self.system.text(mote));
                    return Err(Stop::LeftDomain { mote, rule, state });
                };
                self.system.swap_staged();
                self.system.clear_staged();
                moves.push((next.wrapping_sub(index % domain.len()).wrapping_mul(weight), rule));
            }
            let local = match known.get(&key) {
                Some(&local) => local,
                None => {
                    let (tally, moves) = &key;
                    meter.charge(256 + 4 * size_of_val(&moves[..]))?;
                    let first_move = self.shifts.len() as u32;
                    self.locals.push(Local {
                        tally: *tally,
                        first_move,
                        moves: moves.len() as u32,
                        first_shift: moves.first().map_or(0, |&(shift, _)| shift),
                    });
                    self.shifts.extend(moves.iter().map(|&(shift, _)| shift));
                    self.rules.extend(&enabled);
                    *known.entry(key.clone()).or_insert(self.locals.len() as u32 - 1)
                }
            };
            self.table.push(local);
            meter.tick();
        }
        Ok(reads)
    }

    /// Makes `config` the one that the other methods speak of.
    #[inline]
    pub(crate) fn visit(&mut self, config: Config) -> Visit {
        let mut cursor = std::mem::take(&mut self.cursor);
        let visit = self.visit_with(&mut cursor, config);
        self.cursor = cursor;
        visit
    }

    #[inline]
    pub(crate) fn visit_with(&self, cursor: &mut Cursor, config: Config) -> Visit {
        cursor.config = config;
        let high = ((self.reciprocal * u128::from(config)) >> 64) as u32;
        let (low, motes) = (config - high * self.low_values, cursor.current.len());
        let row = |half: usize, value: u32| &self.halves[half][value as usize * motes..][..motes];
        let (mut total, mut moves) = (Tally::default(), 0);
        for (current, (low, high)) in
            cursor.current.iter_mut().zip(row(0, low).iter().zip(row(1, high)))
        {
            *current = self.locals[self.table[(low + high) as usize] as usize];
            total += current.tally;
            moves += current.moves;
        }
        cursor.moves = moves;
        let legitimate =
            self.system.legitimate(total) && self.doomed.binary_search(&config).is_err();
        Visit { legitimate, silent: moves == 0 }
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
    #[inline]
    pub(crate) fn successors(
        &self,
        out: &mut Vec<Config>,
        meter: &mut Meter,
    ) -> Result<(), OutOfMemory> {
        self.successors_at(&self.cursor, out, meter)
    }

    #[inline]
    pub(crate) fn successors_at(
        &self,
        cursor: &Cursor,
        out: &mut Vec<Config>,
        meter: &mut Meter,
    ) -> Result<(), OutOfMemory> {
        if self.daemon == Daemon::Central {
            meter.reserve(out, cursor.moves as usize + 1)?;
            let mut end = out.len();
            out.resize(end + cursor.moves as usize + 1, 0);
            for local in &cursor.current {
                // Whether a mote is enabled cannot be predicted, so its first move takes no branch.
                out[end] = cursor.config.wrapping_add(local.first_shift);
                if local.moves > 1 {
                    for (next, &shift) in out[end..].iter_mut().zip(&self.shifts[local.moves()]) {
                        *next = cursor.config.wrapping_add(shift);
                    }
                }
                end += local.moves as usize;
            }
            out.truncate(end);
            return Ok(());
        }
        let shifts = cursor.current.iter().map(|local| &self.shifts[local.moves()]);
        // Each enabled mote multiplies the results so far by its choices, of which resting is one.
        let (start, may_rest) = (out.len(), self.daemon == Daemon::Distributed);
        meter.push(out, cursor.config)?;
        let mut any = false;
        for shifts in shifts.filter(|shifts| !shifts.is_empty()) {
            let end = out.len();
            meter.reserve(out, (end - start) * shifts.len())?;
            let (first, others) = if may_rest { (0, shifts) } else { (shifts[0], &shifts[1..]) };
            let add = |configs: &mut [Config], shift: u32| {
                configs.iter_mut().for_each(|config| *config = config.wrapping_add(shift));
            };
            for &shift in others {
                let copy = out.len();
                out.extend_from_within(start..end);
                add(&mut out[copy..], shift);
            }
            add(&mut out[start..end], first);
            any = true;
        }
        if may_rest || !any {
            out.remove(start);
        }
        Ok(())
    }

    /// The motes that move, and the positions of their rules, on the way to the `index`th successor.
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
        &self.rules[self.cursor.current[mote as usize].moves()]
    }

    pub(crate) fn holds_token(&self, mote: u32) -> bool {
        self.rules(mote).iter().any(|enabled| enabled.role == Role::Token)
    }

    /// The real states of `config`.
    pub(crate) fn system_at(&mut self, config: Config) -> &dyn System {
        self.visit(config);
        for (mote, (domain, digit)) in self.domains.iter().zip(self.digits(config)).enumerate() {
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
