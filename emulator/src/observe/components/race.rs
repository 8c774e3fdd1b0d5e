//! Finds out whether some motes are still connected, at a cost that the smaller parts decide.
//!
//! A search starts from each, and they take turns. Two that meet become one, and one that runs out of motes has found a
//! whole component. The last need not go on. Even and Shiloach (1981) race two searches in this way.

use std::collections::VecDeque;

const UNSEEN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Race {
    /// By mote: the search that reached it. All are unseen between races.
    reached_by: Vec<u32>,
    reached: Vec<u32>,
    searches: Vec<Search>,
    /// How many motes have been reached since this was last set to 0.
    pub(super) effort: usize,
}

struct Search {
    /// The search that it has become a part of, or itself.
    parent: u32,
    frontier: VecDeque<u32>,
}

impl Race {
    pub(super) fn new(motes: usize) -> Self {
        Self { reached_by: vec![UNSEEN; motes], ..Self::default() }
    }

    /// The components that hold the distinct motes `starts`, but for one.
    pub(super) fn parts<Others: Iterator<Item = u32>>(
        &mut self,
        starts: impl Iterator<Item = u32>,
        neighbours: impl Fn(u32) -> Others,
    ) -> Vec<Vec<u32>> {
        self.searches.clear();
        for (search, mote) in (0..).zip(starts) {
            self.searches.push(Search { parent: search, frontier: VecDeque::new() });
            self.reach(mote, search);
        }
        let mut turns: VecDeque<_> = (0..self.searches.len() as u32).collect();
        let (mut running, mut finished) = (turns.len(), Vec::new());
        while let Some(search) = turns.pop_front().filter(|_| running > 1) {
            if self.root(search) != search {
                continue;
            }
            let Some(mote) = self.searches[search as usize].frontier.pop_front() else {
                finished.push(search);
                running -= 1;
                continue;
            };
            for other in neighbours(mote) {
                match self.reached_by[other as usize] {
                    UNSEEN => self.reach(other, search),
                    rival => running -= usize::from(self.absorb(search, rival)),
                }
            }
            turns.push_back(search);
        }
        self.collect(finished)
    }

    fn reach(&mut self, mote: u32, search: u32) {
        self.reached_by[mote as usize] = search;
        self.reached.push(mote);
        self.searches[search as usize].frontier.push_back(mote);
    }

    fn root(&mut self, mut search: u32) -> u32 {
        loop {
            let parent = self.searches[search as usize].parent;
            if parent == search {
                return search;
            }
            self.searches[search as usize].parent = self.searches[parent as usize].parent;
            search = parent;
        }
    }

    /// Says whether they were two.
    fn absorb(&mut self, search: u32, rival: u32) -> bool {
        let rival = self.root(rival);
        let Ok([own, rival]) = self.searches.get_disjoint_mut([search as usize, rival as usize])
        else {
            return false;
        };
        rival.parent = search;
        if own.frontier.len() < rival.frontier.len() {
            std::mem::swap(&mut own.frontier, &mut rival.frontier);
        }
        own.frontier.append(&mut rival.frontier);
        true
    }

    /// The motes of each finished search. It clears the marks for the next race.
    fn collect(&mut self, mut finished: Vec<u32>) -> Vec<Vec<u32>> {
        finished.sort_unstable();
        let mut parts = vec![Vec::new(); finished.len()];
        self.effort += self.reached.len();
        while let Some(mote) = self.reached.pop() {
            let search = std::mem::replace(&mut self.reached_by[mote as usize], UNSEEN);
            if let Ok(part) = finished.binary_search(&self.root(search)) {
                parts[part].push(mote);
            }
        }
        parts
    }
}
