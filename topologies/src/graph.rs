//! An undirected simple graph in compressed sparse rows.

/// Who is next to whom. Motes are numbered from 0, and no pair is joined twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// Mote `m`'s neighbours are `neighbours[starts[m]..starts[m + 1]]`.
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

/// The connected components of a [`Graph`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Components {
    /// Each mote's component, numbered from 0 in the order of their first motes.
    pub labels: Vec<u32>,
    /// How many there are.
    pub count: usize,
}

impl Components {
    /// The number of motes in each component.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        sizes
    }

    /// The label of the component with the most motes, the first among equals.
    pub(crate) fn largest(&self) -> Option<u32> {
        let sizes = self.sizes();
        (0..self.count as u32).rev().max_by_key(|&label| sizes[label as usize])
    }

    /// The motes of each component, ascending.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members: Vec<_> = self.sizes().into_iter().map(Vec::with_capacity).collect();
        for (mote, &label) in self.labels.iter().enumerate() {
            members[label as usize].push(mote as u32);
        }
        members
    }
}

impl Graph {
    /// Joins `n` motes by `edges`, dropping self-loops and repeats.
    ///
    /// # Panics
    /// If an edge names a mote that is not below `n`.
    pub fn from_edges(n: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        Self::from_slice(n, &Vec::from_iter(edges))
    }

    /// Keeps the work out of the generic function, so that it is compiled once.
    fn from_slice(n: usize, edges: &[(u32, u32)]) -> Self {
        Self::from_repeatable(n, edges.iter().copied())
    }

    /// As [`Self::from_edges`], but goes through the edges twice instead of storing them.
    pub(crate) fn from_repeatable(
        n: usize,
        edges: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> Self {
        let edges = edges.filter(|(a, b)| a != b);
        let mut starts = vec![0u32; n + 1];
        edges.clone().for_each(|(a, b)| {
            starts[a as usize + 1] += 1;
            starts[b as usize + 1] += 1;
        });
        // Entry m + 1 holds row m's start, and filling the row moves it to the row's end.
        let total = counts_to_starts(&mut starts[1..]);
        let mut neighbours = vec![0; total];
        edges.for_each(|(a, b)| {
            for (from, to) in [(a, b), (b, a)] {
                let next = &mut starts[from as usize + 1];
                neighbours[*next as usize] = to;
                *next += 1;
            }
        });
        Self { starts, neighbours }.without_repeats()
    }

    fn without_repeats(mut self) -> Self {
        let mut last_seen_from = vec![u32::MAX; self.len()];
        self.retain(|from, to| std::mem::replace(&mut last_seen_from[to as usize], from) != from);
        self
    }

    /// Keeps the neighbours that `keep` accepts, which must treat both ends of an edge alike.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let (mut read, mut written) = (0, 0);
        for (mote, end) in self.starts[1..].iter_mut().enumerate() {
            while read < *end as usize {
                let neighbour = self.neighbours[read];
                self.neighbours[written] = neighbour;
                written += usize::from(keep(mote as u32, neighbour));
                read += 1;
            }
            *end = written as u32;
        }
        self.neighbours.truncate(written);
        self.neighbours.shrink_to_fit();
    }

    /// The number of motes.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no motes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of pairs that are joined.
    pub fn edge_count(&self) -> usize {
        self.neighbours.len() / 2
    }

    /// A mote's neighbours, in the order in which its edges were first listed.
    #[inline]
    pub fn neighbours(&self, mote: u32) -> &[u32] {
        let mote = mote as usize;
        &self.neighbours[self.starts[mote] as usize..self.starts[mote + 1] as usize]
    }

    /// How many neighbours a mote has.
    #[inline]
    pub fn degree(&self, mote: u32) -> usize {
        self.neighbours(mote).len()
    }

    /// The most neighbours that any mote has.
    pub fn max_degree(&self) -> usize {
        self.motes().map(|mote| self.degree(mote)).max().unwrap_or(0)
    }

    /// Every mote's number.
    #[inline]
    pub fn motes(&self) -> std::ops::Range<u32> {
        0..self.len() as u32
    }

    /// Every edge once, with its lower mote first.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.motes()
            .flat_map(|a| self.neighbours(a).iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    }

    /// Finds which motes are connected to which.
    pub fn components(&self) -> Components {
        const UNSEEN: u32 = u32::MAX;
        let mut labels = vec![UNSEEN; self.len()];
        let mut count = 0;
        let mut pending = Vec::new();
        for first in self.motes() {
            if labels[first as usize] != UNSEEN {
                continue;
            }
            labels[first as usize] = count;
            pending.push(first);
            while let Some(mote) = pending.pop() {
                for &neighbour in self.neighbours(mote) {
                    if labels[neighbour as usize] == UNSEEN {
                        labels[neighbour as usize] = count;
                        pending.push(neighbour);
                    }
                }
            }
            count += 1;
        }
        Components { labels, count: count as usize }
    }

    /// The motes from mote 0 toward its first neighbour, if the graph is one cycle through them all.
    pub fn cycle(&self) -> Option<Vec<u32>> {
        if self.is_empty() || self.motes().any(|mote| self.degree(mote) != 2) {
            return None;
        }
        let mut order = Vec::with_capacity(self.len());
        order.push(0);
        let (mut previous, mut mote) = (0, self.neighbours(0)[0]);
        while mote != 0 {
            order.push(mote);
            let pair = self.neighbours(mote);
            (previous, mote) = (mote, if pair[0] == previous { pair[1] } else { pair[0] });
        }
        (order.len() == self.len()).then_some(order)
    }
}

/// Replaces each row's length by the sum of those before it, and returns the total.
pub(crate) fn counts_to_starts(rows: &mut [u32]) -> usize {
    let mut total = 0;
    for row in rows {
        total += std::mem::replace(row, total);
    }
    total as usize
}
