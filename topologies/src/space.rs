//! Positions, and the motes within range of each other.

use crate::error::{Error, Result};
use crate::limits::MAX_LINKS;

const EARTH_RADIUS: f64 = 6_371_008.8;

#[inline]
pub(crate) fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    squared_distance(a, b).sqrt()
}

#[inline]
fn squared_distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum()
}

/// The farthest that counts as within `range`. Points exactly one range apart in decimal may be slightly farther in binary.
#[inline]
pub(crate) fn reach(range: f64) -> f64 {
    range * (1.0 + 1e-9)
}

/// The lowest and the highest corner of the box that holds the points.
pub(crate) fn bounds<'a>(points: impl IntoIterator<Item = &'a [f64; 3]>) -> [[f64; 3]; 2] {
    let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
    for point in points {
        for axis in 0..3 {
            (low[axis], high[axis]) = (point[axis].min(low[axis]), point[axis].max(high[axis]));
        }
    }
    [low, high]
}

/// Turns longitude and latitude into metres east and north of `origin`, on a flat map of a small area.
pub(crate) fn flattened([longitude, latitude, height]: [f64; 3], origin: [f64; 3]) -> [f64; 3] {
    let east = (longitude - origin[0]).to_radians() * origin[1].to_radians().cos();
    [east * EARTH_RADIUS, (latitude - origin[1]).to_radians() * EARTH_RADIUS, height]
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
    let reach = reach(range);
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
                if squared_distance(point, there) <= reach * reach {
                    pairs.push((mote.min(other), mote.max(other)));
                }
            }
        }
        if pairs.len() > MAX_LINKS {
            return Err(Error::limit(format!(
                "a range of {range} makes more than {MAX_LINKS} links, which is the limit; give a shorter --range"
            )));
        }
    }
    pairs.sort_unstable();
    Ok(pairs)
}
