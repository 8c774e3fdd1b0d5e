//! The disk model: a frame carries to a fixed range, and any overlap destroys it.

use crate::{Path, Position, TooDense, nearby};

/// The ranges of Cooja's unit disk graph medium (UDGM).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    /// How far a frame is received, in metres.
    pub range: f64,
    /// How far a frame disturbs others. It counts as `range` if it is smaller.
    pub interference_range: f64,
}

impl Disk {
    /// Paths that only interfere, between all motes that disturb each other.
    pub fn interference(&self, positions: &[Position]) -> Result<Vec<Path>, TooDense> {
        let path = |from, to| Path { carries: false, ..Path::strong(from, to) };
        // Ranges written as decimals should include motes exactly that far away.
        let reach = self.range.max(self.interference_range) * (1.0 + 1e-9);
        let (mut paths, reaches) = (Vec::new(), vec![reach; positions.len()]);
        nearby::for_each_pair(positions, &reaches, |a, b, _| {
            paths.extend([path(a, b), path(b, a)])
        })?;
        Ok(paths)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interference_reaches_further_than_the_range() {
        let disk = Disk { range: 50.0, interference_range: 100.0 };
        let places = [0.0, 25.0, 50.0, 100.0, 101.0].map(|x| [x, 0.0, 0.0]);
        let paths = disk.interference(&places).unwrap();
        let disturbed = paths.iter().filter(|path| path.from == 0).map(|path| path.to);
        assert_eq!(disturbed.collect::<Vec<_>>(), [1, 2, 3]);
    }
}
