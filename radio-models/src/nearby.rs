//! Finding the pairs of motes near each other without trying every pair.

use rustc_hash::FxHashMap;

use crate::Position;

/// The most pairs that may be near each other: about 1 GiB of paths.
const MOST_PAIRS: usize = 16_000_000;

#[derive(Debug, thiserror::Error)]
#[error(
    "more than {MOST_PAIRS} pairs of motes are in earshot, which is the limit; positions are read as metres"
)]
/// There are too many pairs of radios within reach of each other.
pub struct TooDense;

/// Visits each pair `a < b` that is within the reach of either, in ascending order, with the square of its distance.
pub(crate) fn for_each_pair(
    positions: &[Position],
    reaches: &[f64],
    mut visit: impl FnMut(u32, u32, f64),
) -> Result<(), TooDense> {
    let side = reaches.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let cell_of = |position: &Position| position.map(|metres| (metres / side).floor() as i64);
    let motes =
        || (0..).zip(positions).zip(reaches).map(|((mote, &at), reach)| (mote, at, reach * reach));
    let mut cells: FxHashMap<[i64; 3], Vec<(u32, Position, f64)>> = FxHashMap::default();
    motes().for_each(|mote| cells.entry(cell_of(&mote.1)).or_default().push(mote));
    let (mut near, mut pairs) = (Vec::new(), 0);
    for (a, here, own_reach) in motes() {
        let [x, y, z] = cell_of(&here);
        for step in 0..27 {
            let cell = [
                x.wrapping_add(step % 3 - 1),
                y.wrapping_add(step / 3 % 3 - 1),
                z.wrapping_add(step / 9 - 1),
            ];
            let Some(others) = cells.get(&cell) else { continue };
            for (b, there, reach) in &others[others.partition_point(|other| other.0 <= a)..] {
                let square = squared_distance(&here, there);
                if square <= own_reach.max(*reach) {
                    near.push((*b, square));
                }
            }
        }
        pairs += near.len();
        if pairs > MOST_PAIRS {
            return Err(TooDense);
        }
        near.sort_unstable_by_key(|&(b, _)| b);
        near.drain(..).for_each(|(b, square)| visit(a, b, square));
    }
    Ok(())
}

#[inline]
pub(crate) fn squared_distance(a: &Position, b: &Position) -> f64 {
    let [dx, dy, dz] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    dx * dx + dy * dy + dz * dz
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_what_trying_every_pair_finds() {
        let mut random = crate::Random::seed_from_u64(1);
        let positions: Vec<Position> =
            (0..200).map(|_| [(); 3].map(|()| random.random_range(-50.0..50.0))).collect();
        for reach in [0.0, 9.0, 30.0, 500.0] {
            let reaches: Vec<f64> = (0..200).map(|_| reach * random.random::<f64>()).collect();
            let mut found = Vec::new();
            for_each_pair(&positions, &reaches, |a, b, _| found.push((a as usize, b as usize)))
                .unwrap();
            let all = (0..200).flat_map(|a| (a + 1..200).map(move |b| (a, b)));
            let near = all.filter(|&(a, b)| {
                squared_distance(&positions[a], &positions[b]).sqrt() <= reaches[a].max(reaches[b])
            });
            assert_eq!(found, near.collect::<Vec<_>>());
        }
    }
}
