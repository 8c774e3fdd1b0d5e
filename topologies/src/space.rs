//! Positions, and the motes within range of each other.

use crate::error::{Error, Result};
use crate::limits::MAX_LINKS;

const EARTH_RADIUS: f64 = 6_371_008.8;

/// A radio that reaches a fixed distance, as Cooja's unit disk graph medium (UDGM) has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    /// Motes this close are linked, in metres.
    pub range: f64,
    /// Motes this close disturb each other. As in Cooja's files, it may be less than `range`.
    pub interference_range: f64,
    /// The chance that a frame is sent at all.
    pub success_tx: f64,
    /// The chance that a frame is received at the edge of the range.
    pub success_rx: f64,
}

impl Disk {
    /// A loss-free disk that interferes as far as it reaches.
    pub fn with_range(range: f64) -> Self {
        Self { range, interference_range: range, success_tx: 1.0, success_rx: 1.0 }
    }
}

/// Turns longitude, latitude and height into metres from the centre of the earth.
pub(crate) fn from_geographic([longitude, latitude, height]: [f64; 3]) -> [f64; 3] {
    let (longitude, latitude, radius) =
        (longitude.to_radians(), latitude.to_radians(), EARTH_RADIUS + height);
    [latitude.cos() * longitude.cos(), latitude.cos() * longitude.sin(), latitude.sin()]
        .map(|unit| unit * radius)
}

/// The pairs of points at most `range` apart, ascending, found through a grid of cells as wide as the range.
pub(crate) fn pairs_within(points: &[[f64; 3]], range: f64) -> Result<Vec<(u32, u32)>> {
    // Points exactly one range apart in decimal may be a hair farther in binary.
    let reach = range * (1.0 + 1e-9);
    let width = reach.max(f64::MIN_POSITIVE);
    let cell = |point: &[f64; 3]| {
        point.map(|value| ((value / width).floor() as i64).clamp(-1 << 62, 1 << 62))
    };
    let mut sorted: Vec<_> =
        points.iter().zip(0u32..).map(|(point, mote)| (cell(point), mote, *point)).collect();
    sorted.sort_unstable_by_key(|&(cell, mote, _)| (cell, mote));

    // Each pair is found from its earlier point, so five of the nine columns of cells around it are enough.
    // Their starts only move forward as the points go by.
    let mut columns = [(0, 0), (0, 1), (1, -1), (1, 0), (1, 1)].map(|offset| (offset, 0));
    let mut pairs = Vec::new();
    for (index, &([x, y, z], mote, point)) in sorted.iter().enumerate() {
        for ((dx, dy), start) in &mut columns {
            let (first, last) = ([x + *dx, y + *dy, z - 1], [x + *dx, y + *dy, z + 1]);
            *start = (*start).max(index + 1);
            *start += sorted[*start..].iter().take_while(|other| other.0 < first).count();
            for &(_, other, there) in sorted[*start..].iter().take_while(|other| other.0 <= last) {
                if (0..3).map(|axis| (point[axis] - there[axis]).powi(2)).sum::<f64>()
                    <= reach * reach
                {
                    pairs.push((mote.min(other), mote.max(other)));
                }
            }
        }
        if pairs.len() > MAX_LINKS {
            return Err(Error::new(format!(
                "a range of {range} makes more than {MAX_LINKS} links, which is the limit; give a shorter --range"
            )));
        }
    }
    pairs.sort_unstable();
    Ok(pairs)
}
