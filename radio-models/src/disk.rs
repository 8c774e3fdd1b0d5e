//! The disk model: a frame carries to a fixed range, and any overlap destroys it.

use crate::{Path, Position, nearby};

/// The parameters of Cooja's unit disk graph medium (UDGM).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    pub range: f64,
    /// How far a frame disturbs others. It counts as `range` if it is smaller.
    pub interference_range: f64,
    /// The chance of reception at the edge of the range. Loss grows with the square of distance.
    pub edge_success: f64,
}

impl Disk {
    /// The chance of losing a frame over `distance`: 1 beyond the range.
    pub fn loss(&self, distance: f64) -> f64 {
        let reach = if distance == 0.0 { 0.0 } else { distance / self.range };
        if reach > 1.0 + 1e-9 { 1.0 } else { (reach * reach).min(1.0) * (1.0 - self.edge_success) }
    }

    /// The paths between motes in range of each other, or near enough to interfere.
    pub fn paths(&self, positions: &[Position]) -> Vec<Path> {
        let mut paths = Vec::new();
        let reach = self.range.max(self.interference_range);
        nearby::for_each_pair(positions, reach, |a, b, distance| {
            let loss = self.loss(distance);
            paths
                .extend([Path { loss, ..Path::strong(a, b) }, Path { loss, ..Path::strong(b, a) }]);
        });
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loss_grows_with_distance_until_only_interference_is_left() {
        let disk = Disk { range: 50.0, interference_range: 100.0, edge_success: 0.2 };
        let positions = [0.0, 25.0, 50.0, 100.0, 101.0].map(|x| [x, 0.0, 0.0]);
        let from_first = disk.paths(&positions).into_iter().filter(|path| path.from == 0);
        let losses: Vec<_> = from_first.map(|path| (path.to, path.loss)).collect();
        assert_eq!(losses, [(1, 0.2), (2, 0.8), (3, 1.0)]);
    }
}
