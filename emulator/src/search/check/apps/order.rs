//! The orders of ids to try.

use motenet_components::model::Id;

use crate::error::refuse;
use crate::{Error, Layout};

/// 12! is 479 million.
const MOST_SHUFFLED: usize = 12;

/// An order of ids, among those to try.
#[derive(Clone)]
pub(super) struct Order {
    /// By mote.
    pub(crate) ids: Vec<Id>,
    /// The motes in the order in which `--ids` lists them.
    listing: Vec<u32>,
    /// How many motes keep their ids throughout.
    fixed: usize,
}

impl Order {
    /// The layout's own order, or the first of all. Where the ids' places make no difference, one
    /// order stands for all its rotations.
    pub(crate) fn first(layout: &Layout, all: bool) -> Result<Self, Error> {
        let (topology, motes) = (layout.topology(), layout.motes().len());
        let ring = topology.ring().filter(|ring| ring.len() > 2);
        let is_symmetric =
            (ring.is_some() || motes == 2) && !topology.has_weights() && !topology.has_delays();
        let listing = ring.unwrap_or_else(|| layout.motes().collect());
        if !all {
            return Ok(Self { ids: layout.ids().to_vec(), listing, fixed: motes });
        }
        let fixed = usize::from(is_symmetric);
        if motes - fixed > MOST_SHUFFLED {
            refuse!(
                Unsuitable,
                "--ids all takes at most {} motes here, and there are {motes}",
                MOST_SHUFFLED + fixed
            );
        }
        Ok(Self { ids: (1..=motes as Id).collect(), listing, fixed })
    }

    pub(crate) fn count(&self) -> u64 {
        (1..=(self.ids.len() - self.fixed) as u64).product()
    }

    /// Becomes the order of this number, counting in lexicographic order.
    pub(crate) fn seek(&mut self, mut number: u64) {
        let mut per_choice = self.count();
        let ids = &mut self.ids[self.fixed..];
        ids.sort_unstable();
        for place in 0..ids.len() {
            per_choice /= (ids.len() - place) as u64;
            ids[place..=place + (number / per_choice) as usize].rotate_right(1);
            number %= per_choice;
        }
    }

    /// Becomes the next order, if there is one. Mostly that moves only the last few ids.
    pub(crate) fn advance(&mut self) {
        let ids = &mut self.ids[self.fixed..];
        let Some(pivot) = ids.windows(2).rposition(|pair| pair[0] < pair[1]) else { return };
        let larger = pivot + ids[pivot + 1..].partition_point(|&id| id > ids[pivot]);
        ids.swap(pivot, larger);
        ids[pivot + 1..].reverse();
    }

    /// The ids as `--ids` takes them.
    pub(crate) fn listed(&self) -> Vec<Id> {
        self.listing.iter().map(|&mote| self.ids[mote as usize]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advancing_meets_the_orders_as_they_are_numbered() {
        let mut order = Order { ids: (1..=6).collect(), listing: Vec::new(), fixed: 1 };
        let mut sought = order.clone();
        for number in 0..order.count() {
            sought.seek(number);
            assert_eq!(order.ids, sought.ids);
            order.advance();
        }
    }
}
