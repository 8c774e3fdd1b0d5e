//! The numbering of a sweep's runs.
//!
//! A *point* is a topology with one value of each setting, and a *cell* is an algorithm at a point. Runs go through
//! the points, within each through the seeds, and within each through the algorithms. So neighbouring runs share a
//! network, and only one point's cells are unfinished at a time.

use super::Shard;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub(crate) points: u64,
    pub(crate) seeds: u64,
    pub(crate) algorithms: u64,
}

/// A run's indices in its sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) point: usize,
    pub(crate) seed: u64,
    pub(crate) algorithm: usize,
}

impl Grid {
    pub(crate) fn runs(self) -> u64 {
        self.points * self.seeds * self.algorithms
    }

    pub(crate) fn place(self, run: u64) -> Place {
        let (group, algorithm) = (run / self.algorithms, (run % self.algorithms) as usize);
        Place { point: (group / self.seeds) as usize, seed: group % self.seeds, algorithm }
    }

    /// The number of the shard that has `run`. Runs are assigned cell by cell, so every shard has a share of each cell.
    pub(crate) fn shard_of(self, run: u64, among: Shard) -> u64 {
        let Place { point, seed, algorithm } = self.place(run);
        among.owner_of((point as u64 * self.algorithms + algorithm as u64) * self.seeds + seed)
    }

    pub(crate) fn runs_of(self, shard: Shard) -> impl Iterator<Item = u64> {
        (0..self.runs()).filter(move |&run| {
            shard == Shard::WHOLE || self.shard_of(run, shard) == shard.number()
        })
    }

    pub(crate) fn count_of(self, shard: Shard) -> u64 {
        let rounds = self.runs() / shard.count();
        let last_round = rounds * shard.count()..self.runs();
        rounds + last_round.filter(|&place| shard.owner_of(place) == shard.number()).count() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_the_runs_and_share_each_cell() {
        let grid = Grid { points: 3, seeds: 22, algorithms: 5 };
        for count in [1, 2, 5, 7, 400] {
            let mut all = Vec::new();
            for number in 1..=count {
                let shard: Shard = format!("{number}/{count}").parse().unwrap();
                let runs: Vec<_> = grid.runs_of(shard).collect();
                assert_eq!(runs.len() as u64, grid.count_of(shard));
                let of_last_cell = runs.iter().filter(|&&run| run >= 220 && run % 5 == 4).count();
                assert!(of_last_cell.abs_diff(22 / count) <= 2, "{shard}: {of_last_cell}");
                all.extend(runs);
            }
            all.sort_unstable();
            assert_eq!(all, (0..330).collect::<Vec<_>>());
        }
    }
}
