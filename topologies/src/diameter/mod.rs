//! Exact diameters without a search from every mote.
//!
//! A *candidate* is a mote that may still be an end of a shortest path longer than the longest found. Both ends of such
//! a path are candidates, so after a search from `s`, mote `v` drops out if `d(s, v)` plus the distance from `s` to the
//! farthest candidate is no more than the longest found. This joins the stopping rule of iFUB (Crescenzi and others,
//! 2013) to the alternation of central and outlying sources of Takes and Kosters (2011).

mod landmarks;

use landmarks::{LANDMARKS, Table};

use crate::Graph;

const UNREACHED: u32 = u32::MAX;
/// How many sources one bit-parallel search follows, in words of 64.
const WORDS: usize = 4;
const BATCH: usize = 64 * WORDS;
/// Single searches made before batches are considered. Most real networks need fewer.
const SINGLE_SEARCHES: usize = 24;
/// The most motes in a cut that serves as landmarks, and the most distances from them that are kept.
const LARGEST_CUT: usize = 256;
const MOST_DISTANCES: usize = 1 << 26;
/// A batch passes over the graph once per hop, so it only pays on networks narrower than this.
const WIDEST_FOR_BATCHES: u32 = 100;

impl Graph {
    /// The greatest distance in hops within the largest component (the first, among equals).
    pub fn diameter(&self) -> u32 {
        let components = self.components();
        let Some(largest) = components.largest() else { return 0 };
        let members: Vec<_> =
            self.motes().filter(|&mote| components.labels[mote as usize] == largest).collect();
        Search::new(self).diameter(&members)
    }

    /// The greatest distance in hops within any component.
    pub fn max_diameter(&self) -> u32 {
        self.diameters().into_iter().max().unwrap_or(0)
    }

    /// The greatest distance in hops within each component.
    pub fn diameters(&self) -> Vec<u32> {
        let mut search = Search::new(self);
        self.components().members().iter().map(|members| search.diameter(members)).collect()
    }

    /// The hops from `source` to each mote, and `u32::MAX` for those it cannot reach.
    pub fn distances(&self, source: u32) -> Vec<u32> {
        let mut distances = vec![UNREACHED; self.len()];
        self.search(source, &mut distances, &mut Vec::new());
        distances
    }

    /// Searches breadth first over the motes marked unreached, and returns the greatest distance.
    fn search(&self, source: u32, distances: &mut [u32], queue: &mut Vec<u32>) -> u32 {
        queue.clear();
        queue.push(source);
        distances[source as usize] = 0;
        let (mut visited, mut distance) = (0, 0);
        while let Some(&mote) = queue.get(visited) {
            visited += 1;
            distance = distances[mote as usize];
            for &neighbour in self.neighbours(mote) {
                if distances[neighbour as usize] == UNREACHED {
                    distances[neighbour as usize] = distance + 1;
                    queue.push(neighbour);
                }
            }
        }
        distance
    }
}

/// Working memory, shared by the components of one graph.
struct Search<'a> {
    graph: &'a Graph,
    distances: Vec<u32>,
    /// The distances from the most central source so far.
    from_centre: Vec<u32>,
    /// A lower bound on each mote's eccentricity, and `UNREACHED` once it has been a source.
    least_eccentricity: Vec<u32>,
    queue: Vec<u32>,
    /// For each mote, the sources of a batch that have reached it, before and after a hop.
    reached: [Vec<[u64; WORDS]>; 2],
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph) -> Self {
        let column = || vec![0; graph.len()];
        Self {
            graph,
            distances: column(),
            from_centre: column(),
            least_eccentricity: column(),
            queue: Vec::new(),
            reached: Default::default(),
        }
    }

    /// The diameter of the component made of `members`.
    fn diameter(&mut self, members: &[u32]) -> u32 {
        let graph = self.graph;
        let size = members.len() as u32;
        if size == 1 {
            return 0;
        }
        if members.iter().all(|&mote| graph.degree(mote) == 2) {
            return size / 2;
        }
        if members.iter().all(|&mote| graph.degree(mote) == members.len() - 1) {
            return 1;
        }
        let mut candidates = members.to_vec();
        let (mut longest, mut radius) = (0, u32::MAX);
        let mut source = members.iter().copied().max_by_key(|&mote| graph.degree(mote));
        let (mut searches, mut next_sifting, mut has_cut) = (0, SINGLE_SEARCHES, false);
        while let Some(from) = source {
            let eccentricity = self.search(members, from);
            searches += 1;
            longest = longest.max(eccentricity);
            for &mote in members {
                let distance = self.distances[mote as usize];
                let bound = &mut self.least_eccentricity[mote as usize];
                *bound = distance.max(eccentricity - distance).max(*bound);
            }
            self.least_eccentricity[from as usize] = UNREACHED;
            let before = candidates.len();
            candidates.retain(|&mote| mote != from);
            prune(&mut candidates, &self.distances, longest);
            if eccentricity < radius {
                radius = eccentricity;
                for &mote in members {
                    self.from_centre[mote as usize] = self.distances[mote as usize];
                }
            }
            prune(&mut candidates, &self.from_centre, longest);
            if searches >= next_sifting && candidates.len() > 4 * LANDMARKS {
                let unsifted = candidates.len();
                candidates = self.sift(members, &candidates, &[], &mut longest);
                let is_stuck = candidates.len() > unsifted / 2 && longest >= WIDEST_FOR_BATCHES;
                if is_stuck && !std::mem::replace(&mut has_cut, true) {
                    let cut = self.cut(members, radius, candidates.len());
                    if !cut.is_empty() {
                        candidates = self.sift(members, &candidates, &cut, &mut longest);
                    }
                }
                next_sifting =
                    if candidates.len() < unsifted * 3 / 4 { searches } else { 2 * searches };
            }
            if candidates.len() < 2 {
                break;
            }
            if searches >= SINGLE_SEARCHES
                && searches < next_sifting
                && longest < WIDEST_FOR_BATCHES
                && before - candidates.len() < BATCH
            {
                return self.finish_in_batches(members, &candidates, longest);
            }
            source = self.next_source(members, &candidates, searches, radius);
        }
        longest
    }

    fn search(&mut self, members: &[u32], source: u32) -> u32 {
        members.iter().for_each(|&mote| self.distances[mote as usize] = UNREACHED);
        self.graph.search(source, &mut self.distances, &mut self.queue)
    }

    /// Returns the candidates that landmarks do not rule out: these motes, and others that are far from each other.
    fn sift(
        &mut self,
        members: &[u32],
        candidates: &[u32],
        cut: &[u32],
        longest: &mut u32,
    ) -> Vec<u32> {
        let mut table = Table::new(candidates, LANDMARKS + cut.len());
        for landmark in 0..LANDMARKS + cut.len() {
            let source = match (landmark.checked_sub(LANDMARKS), table.remotest()) {
                (Some(index), _) => cut[index],
                (None, (mote, UNREACHED)) => mote,
                // Candidates lie on the outskirts, but a good landmark lies where shortest paths run together.
                (None, (mote, hops)) => self.toward_source(mote, hops / 4),
            };
            *longest = self.search(members, source).max(*longest);
            table.add(&self.distances);
        }
        table.candidates(*longest)
    }

    /// The mote so many hops along a shortest path to the last source.
    fn toward_source(&self, from: u32, hops: u32) -> u32 {
        let distance = |mote: u32| self.distances[mote as usize];
        (0..hops).fold(from, |mote, _| {
            let mut others = self.graph.neighbours(mote).iter().copied();
            others.find(|&other| distance(other) < distance(mote)).unwrap_or(mote)
        })
    }

    /// The motes halfway from the centre to the rim, if they are few enough to be landmarks.
    ///
    /// Every path from one side to the other passes one of them. A band with even links needs
    /// that many, since its shortest paths run side by side and never meet.
    fn cut(&self, members: &[u32], radius: u32, candidates: usize) -> Vec<u32> {
        let is_halfway = |&mote: &u32| self.from_centre[mote as usize] == radius / 2;
        let cut: Vec<_> = members.iter().copied().filter(is_halfway).collect();
        let is_small = 4 * cut.len() < candidates && cut.len() <= LARGEST_CUT;
        if is_small && cut.len() * candidates <= MOST_DISTANCES { cut } else { Vec::new() }
    }

    /// In turn: the candidate farthest from the last source, the one farthest from the centre, and a better centre.
    fn next_source(
        &self,
        members: &[u32],
        candidates: &[u32],
        searches: usize,
        radius: u32,
    ) -> Option<u32> {
        let farthest = |distances: &[u32]| {
            candidates.iter().copied().max_by_key(|&mote| distances[mote as usize])
        };
        let bound = |mote: &u32| self.least_eccentricity[*mote as usize];
        match searches % 3 {
            1 => farthest(&self.distances),
            2 => farthest(&self.from_centre),
            _ => {
                let centre = members.iter().copied().min_by_key(bound);
                centre.filter(|mote| bound(mote) <= radius).or_else(|| farthest(&self.from_centre))
            }
        }
    }

    /// For networks in which most motes are about equally central, so that bounds rule few out.
    fn finish_in_batches(&mut self, members: &[u32], candidates: &[u32], mut longest: u32) -> u32 {
        let mut by_distance: Vec<_> =
            candidates.iter().map(|&mote| (self.from_centre[mote as usize], mote)).collect();
        by_distance.sort_unstable();
        let mut candidates: Vec<_> = by_distance.iter().map(|&(_, mote)| mote).collect();
        while candidates.len() > 1 {
            let sources = candidates.split_off(candidates.len().saturating_sub(BATCH));
            longest = longest.max(self.greatest_eccentricity(members, &sources));
            prune(&mut candidates, &self.from_centre, longest);
        }
        longest
    }

    /// Searches from all `sources` at once, each with a bit of its own.
    fn greatest_eccentricity(&mut self, members: &[u32], sources: &[u32]) -> u32 {
        let [before, after] = &mut self.reached;
        let (mut before, mut after) = (before, after);
        before.resize(self.graph.len(), [0; WORDS]);
        after.resize(self.graph.len(), [0; WORDS]);
        members.iter().for_each(|&mote| before[mote as usize] = [0; WORDS]);
        let mut all = [0; WORDS];
        for (bit, &source) in sources.iter().enumerate() {
            before[source as usize][bit / 64] |= 1 << (bit % 64);
            all[bit / 64] |= 1 << (bit % 64);
        }
        let mut hops = 0;
        loop {
            let mut finished = true;
            for &mote in members {
                let mut reached = before[mote as usize];
                if reached != all {
                    for &neighbour in self.graph.neighbours(mote) {
                        let theirs = before[neighbour as usize];
                        reached.iter_mut().zip(theirs).for_each(|(own, theirs)| *own |= theirs);
                    }
                    finished &= reached == all;
                }
                after[mote as usize] = reached;
            }
            hops += 1;
            if finished {
                return hops;
            }
            std::mem::swap(&mut before, &mut after);
        }
    }
}

/// Drops the candidates that are within `longest` of all the others by way of the source of `distances`.
fn prune(candidates: &mut Vec<u32>, distances: &[u32], longest: u32) {
    let farthest = candidates.iter().map(|&mote| distances[mote as usize]).max().unwrap_or(0);
    candidates.retain(|&mote| distances[mote as usize] + farthest > longest);
}
