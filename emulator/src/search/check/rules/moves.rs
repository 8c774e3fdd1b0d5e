//! Tables of what motes can do in each state of the motes that they read.
//!
//! The real rules are evaluated once for each state of each neighbourhood. After that, a move is a
//! look-up and an addition to the configuration's number. A few motes in a row share one table
//! where that stays small, so that one look-up finds the moves of them all.

use std::ops::Range;

use motenet_components::stabilizing::Tally;
use rustc_hash::FxHashMap;

use super::domain::Domain;
use super::numbering::{Config, Reads};
use super::stop::Stop;
use crate::run::stabilize::Network;
use crate::run::stabilize::system::{Enabled, System};
use crate::scenario::Daemon;
use crate::search::check::meter::{Meter, OutOfMemory};

/// The most motes that share a table. Under a distributed daemon each one multiplies the moves of
/// an entry.
const MOST_SHARING: usize = 4;
/// The most entries of a shared table, so that it stays in the cache.
const MOST_ENTRIES: u64 = 4096;
/// A shared table repays its making only if each entry serves about this many configurations.
const LEAST_USES: u64 = 128;
/// How many moves fit one vector register.
const HEAD: usize = 4;

pub(super) struct Moves {
    daemon: Daemon,
    /// The motes' own tables, one after another. They may be huge, so an entry is a number in
    /// `locals`.
    table: Vec<u32>,
    locals: Vec<Local>,
    /// The shared tables, whose indices go on where those of `table` end.
    shared: Vec<Local>,
    /// For each move of each local: what it adds to a configuration's number.
    shifts: Vec<u32>,
    /// The rules of the moves of `locals`, whose shifts come first.
    rules: Vec<Enabled>,
}

/// What the motes of one table can do in one state of those that they read.
struct Local {
    tally: Tally,
    /// Where its moves are among the shifts.
    first: u32,
    count: u32,
    /// A copy of the first few shifts, which saves a look-up.
    head: [u32; HEAD],
}

impl Local {
    /// One whose moves are the shifts from `first` on.
    fn new(tally: Tally, shifts: &[u32], first: usize) -> Self {
        let head = std::array::from_fn(|place| shifts.get(first + place).copied().unwrap_or(0));
        Self { tally, first: first as u32, count: (shifts.len() - first) as u32, head }
    }

    #[inline]
    fn moves(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.count as usize
    }
}

impl Moves {
    pub(crate) fn new(daemon: Daemon) -> Self {
        Self {
            daemon,
            table: Vec::new(),
            locals: Vec::new(),
            shared: Vec::new(),
            shifts: Vec::new(),
            rules: Vec::new(),
        }
    }

    /// Evaluates the rules of `mote` in every state of its neighbourhood.
    pub(crate) fn tabulate(
        &mut self,
        (network, system): (&Network, &mut dyn System),
        domains: &[Domain],
        mote: u32,
        meter: &mut Meter,
    ) -> Result<Reads, Stop> {
        let mut around: Vec<_> = network.ends(mote).iter().map(|end| end.mote).collect();
        around.dedup();
        around.insert(0, mote);
        let mut reads = Reads { start: self.table.len() as u32, weights: Vec::new() };
        let mut size = 1;
        for &other in &around {
            reads.weights.push((other, size));
            size *= domains[other as usize].len();
        }
        reads.start.checked_add(size).ok_or(OutOfMemory)?;
        meter.reserve(&mut self.table, size as usize)?;
        meter.begin("neighbourhoods", Some(size.into()));

        let domain = &domains[mote as usize];
        let weight: u32 = domains[..mote as usize].iter().map(Domain::len).product();
        let mut known: FxHashMap<(Tally, Vec<(u32, Enabled)>), u32> = FxHashMap::default();
        let (mut enabled, mut bytes, mut key) = (Vec::new(), Vec::new(), Default::default());
        for (index, own) in (0..size).zip((0..domain.len()).cycle()) {
            system.restore(mote, domain.state(own));
            // A neighbour's digit changes only when all lower ones have come round.
            let has_turned = |&&(_, weight): &&(u32, u32)| own == 0 && index % weight == 0;
            for &(other, weight) in reads.weights[1..].iter().take_while(has_turned) {
                let domain = &domains[other as usize];
                system.restore(other, domain.state(index / weight % domain.len()));
            }
            let (tally, moves): &mut (Tally, Vec<_>) = &mut key;
            *tally = system.survey(mote, &mut enabled);
            moves.clear();
            for (position, &rule) in enabled.iter().enumerate() {
                system.stage(mote, position);
                system.swap_staged();
                system.save(mote, &mut bytes);
                let Some(next) = domain.number(&bytes) else {
                    let (rule, state) = (rule.rule.name, system.text(mote));
                    return Err(Stop::LeftDomain { mote, rule, state });
                };
                // The last move need not be taken back, since the next index restores the mote.
                if position + 1 < enabled.len() {
                    system.swap_staged();
                }
                system.clear_staged();
                moves.push((next.wrapping_sub(own).wrapping_mul(weight), rule));
            }
            let local = match known.get(&key) {
                Some(&local) => local,
                None => {
                    let (tally, moves) = &key;
                    meter.charge(256 + 4 * size_of_val(&moves[..]))?;
                    let first = self.shifts.len();
                    self.shifts.extend(moves.iter().map(|&(shift, _)| shift));
                    self.locals.push(Local::new(*tally, &self.shifts, first));
                    self.rules.extend(&enabled);
                    *known.entry(key.clone()).or_insert(self.locals.len() as u32 - 1)
                }
            };
            self.table.push(local);
            meter.tick();
        }
        let table = &self.table[reads.start as usize..];
        reads
            .weights
            .retain(|&(other, weight)| depends_on(table, weight, domains[other as usize].len()));
        Ok(reads)
    }

    /// Joins the motes' own tables into fewer, which give the same successors in the same order.
    pub(crate) fn share(
        &mut self,
        mut motes: &[Reads],
        radices: &[u32],
        meter: &mut Meter,
    ) -> Result<Vec<Reads>, OutOfMemory> {
        let values = |motes: &[u32]| {
            motes.iter().map(|&mote| u64::from(radices[mote as usize])).product::<u64>()
        };
        let configurations: u64 = radices.iter().copied().map(u64::from).product();
        let most = MOST_ENTRIES.min(configurations / LEAST_USES);
        let mut shared = Vec::new();
        while !motes.is_empty() {
            let fits = |&count: &usize| values(&read_by(&motes[..count])) <= most;
            let count = (1..=MOST_SHARING.min(motes.len())).take_while(fits).last();
            shared.push(match count {
                Some(count) => self.join(&motes[..count], radices, meter)?,
                None => motes[0].clone(),
            });
            motes = &motes[count.unwrap_or(1)..];
        }
        Ok(shared)
    }

    /// Makes one table in which each entry has all the steps that the daemon can give `members`.
    fn join(
        &mut self,
        members: &[Reads],
        radices: &[u32],
        meter: &mut Meter,
    ) -> Result<Reads, OutOfMemory> {
        let start = (self.table.len() + self.shared.len()) as u32;
        let (mut reads, mut size) = (Reads { start, weights: Vec::new() }, 1);
        for mote in read_by(members) {
            reads.weights.push((mote, size));
            size *= radices[mote as usize];
        }
        reads.start.checked_add(size).ok_or(OutOfMemory)?;
        meter.reserve(&mut self.shared, size as usize)?;
        let (mut digits, mut shifts) = (vec![0; radices.len()], Vec::new());
        for index in 0..size {
            for &(mote, weight) in &reads.weights {
                digits[mote as usize] = index / weight % radices[mote as usize];
            }
            let indices = members.iter().map(|member| member.index(&digits));
            let tally = self.successors(0, indices, &mut shifts, meter)?;
            meter.charge(2 * size_of_val(&shifts[..]))?;
            let first = self.shifts.len();
            self.shifts.append(&mut shifts);
            self.shared.push(Local::new(tally, &self.shifts, first));
        }
        meter.release(shifts);
        Ok(reads)
    }

    #[inline(always)]
    fn local(&self, index: u32) -> &Local {
        match self.table.get(index as usize) {
            Some(&number) => &self.locals[number as usize],
            None => &self.shared[index as usize - self.table.len()],
        }
    }

    /// The rules that are enabled at this index of a mote's own table.
    pub(crate) fn rules(&self, index: u32) -> &[Enabled] {
        &self.rules[self.local(index).moves()]
    }

    /// The total of the tallies at these indices, and whether there is any move.
    #[inline]
    pub(crate) fn survey(&self, indices: impl Iterator<Item = u32>) -> (Tally, bool) {
        let (mut total, mut moves) = (Tally::default(), 0);
        for local in indices.map(|index| self.local(index)) {
            total += local.tally;
            moves |= local.count;
        }
        (total, moves > 0)
    }

    /// Appends the result of every step that the daemon can make of the moves at these indices.
    /// Returns the total of their tallies.
    #[inline(always)]
    pub(crate) fn successors(
        &self,
        config: Config,
        indices: impl Iterator<Item = u32>,
        out: &mut Vec<Config>,
        meter: &mut Meter,
    ) -> Result<Tally, OutOfMemory> {
        if self.daemon != Daemon::Central {
            return self.joint_successors(config, indices, out, meter);
        }
        let mut total = Tally::default();
        for index in indices {
            let local = self.local(index);
            total += local.tally;
            if local.count as usize <= HEAD && out.capacity() - out.len() >= HEAD {
                // The processor cannot predict how many moves there are, so the whole head is
                // copied.
                let end = out.len() + local.count as usize;
                out.extend_from_slice(&local.head.map(|shift| config.wrapping_add(shift)));
                out.truncate(end);
            } else {
                append_shifted(config, &self.shifts[local.moves()], out, meter)?;
            }
        }
        Ok(total)
    }

    /// The same, under a daemon that moves several motes at once.
    #[inline(never)]
    fn joint_successors(
        &self,
        config: Config,
        indices: impl Iterator<Item = u32>,
        out: &mut Vec<Config>,
        meter: &mut Meter,
    ) -> Result<Tally, OutOfMemory> {
        // Each local multiplies the results so far by its choices. A distributed daemon may also
        // pass it over.
        let (start, may_rest) = (out.len(), self.daemon == Daemon::Distributed);
        meter.push(out, config)?;
        let (mut total, mut any) = (Tally::default(), false);
        for local in indices.map(|index| self.local(index)) {
            total += local.tally;
            let shifts @ [_, ..] = &self.shifts[local.moves()] else { continue };
            let (first, others) = if may_rest { (0, shifts) } else { (shifts[0], &shifts[1..]) };
            let count = out.len() - start;
            meter.reserve(out, count * others.len())?;
            out.resize(out.len() + count * others.len(), 0);
            let (so_far, copies) = out[start..].split_at_mut(count);
            for (copy, &shift) in copies.chunks_mut(count).zip(others) {
                copy.iter_mut()
                    .zip(&*so_far)
                    .for_each(|(next, config)| *next = config.wrapping_add(shift));
            }
            if first != 0 {
                so_far.iter_mut().for_each(|config| *config = config.wrapping_add(first));
            }
            any = true;
        }
        // A step in which no mote moves is no step.
        if may_rest || !any {
            out.remove(start);
        }
        Ok(total)
    }
}

#[inline(never)]
fn append_shifted(
    config: Config,
    shifts: &[u32],
    out: &mut Vec<Config>,
    meter: &mut Meter,
) -> Result<(), OutOfMemory> {
    meter.reserve(out, shifts.len() + HEAD)?;
    out.extend(shifts.iter().map(|&shift| config.wrapping_add(shift)));
    Ok(())
}

/// Whether the entries of `table` vary with the digit of this weight and radix.
fn depends_on(table: &[u32], weight: u32, radix: u32) -> bool {
    let weight = weight as usize;
    table
        .chunks(weight * radix as usize)
        .any(|block| block[weight..] != block[..block.len() - weight])
}

/// The motes that any of these tables reads, ascending.
fn read_by(tables: &[Reads]) -> Vec<u32> {
    let mut motes: Vec<_> =
        tables.iter().flat_map(|reads| &reads.weights).map(|&(mote, _)| mote).collect();
    motes.sort_unstable();
    motes.dedup();
    motes
}
