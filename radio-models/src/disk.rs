//! The disk model: a frame carries to a fixed range, and any overlap destroys it.

use crate::{Path, Position, TooDense, nearby};

/// The parameters of Cooja's unit disk graph medium (UDGM).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    pub range: f64,
    /// How far a frame disturbs others. It counts as `range` if it is smaller.
    pub interference_range: f64,
    /// The chance of reception at the edge of the range.
    pub edge_success: f64,
}

impl Disk {
    /// The chance of losing a frame between two places in range. It grows with the square of distance.
    pub fn fading(&self, from: &Position, to: &Position) -> f64 {
        let distance = nearby::distance(from, to);
        let reach = if distance == 0.0 { 0.0 } else { (distance / self.range).min(1.0) };
        reach * reach * (1.0 - self.edge_success)
    }

    /// Paths that only interfere, between all motes that disturb each other.
    pub fn interference(&self, positions: &[Position]) -> Result<Vec<Path>, TooDense> {
        let path = |from, to| Path { carries: false, ..Path::strong(from, to) };
        let (mut paths, reach) = (Vec::new(), self.range.max(self.interference_range));
        nearby::for_each_pair(positions, reach, |a, b, _| paths.extend([path(a, b), path(b, a)]))?;
        Ok(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loss_grows_with_distance_and_interference_reaches_further() {
        let disk = Disk { range: 50.0, interference_range: 100.0, edge_success: 0.2 };
        let places = [0.0, 25.0, 50.0, 100.0, 101.0].map(|x| [x, 0.0, 0.0]);
        assert_eq!([0, 1, 2].map(|to| disk.fading(&places[0], &places[to])), [0.0, 0.2, 0.8]);
        let paths = disk.interference(&places).unwrap();
        let disturbed = paths.iter().filter(|path| path.from == 0).map(|path| path.to);
        assert_eq!(disturbed.collect::<Vec<_>>(), [1, 2, 3]);
    }
}
