//! Lays a directed graph out in columns from left to right, by Sugiyama's method.

use crate::canvas::Point;
use crate::groups::{filtered, sorted_by};

const COLUMN_GAP: f64 = 46.0;
const ROW_GAP: f64 = 9.0;
const SWEEPS: usize = 24;

pub(super) struct Placement {
    /// By node.
    pub(crate) centres: Vec<Point>,
    /// By edge: from the border of its first node to that of its second, level at every point.
    pub(crate) routes: Vec<Vec<Point>>,
    pub(crate) size: Point,
}

/// A node, or the place where an edge passes through a column.
#[derive(Clone, Default)]
struct Cell {
    column: usize,
    size: Point,
    y: f64,
    /// Those that it is joined to, on its left and on its right.
    beside: [Vec<usize>; 2],
}

/// No edge may join a node to itself.
pub(super) fn place(sizes: &[Point], edges: &[(usize, usize)]) -> Placement {
    let columns = columns(sizes.len(), edges);
    let cell = |(&column, &size)| Cell { column, size, ..Cell::default() };
    let mut cells: Vec<_> = columns.iter().zip(sizes).map(cell).collect();
    let chains: Vec<_> = edges.iter().map(|&edge| chain(&mut cells, edge)).collect();
    let rows = order(&mut cells);
    for sweep in 0..SWEEPS {
        let is_rightward = sweep % 2 == 0;
        for index in 0..rows.len() {
            let index = if is_rightward { index } else { rows.len() - 1 - index };
            straighten(&mut cells, &rows[index]);
        }
    }

    let (mut spans, mut left) = (Vec::new(), 0.0);
    for row in &rows {
        let width = row.iter().map(|&cell| cells[cell].size.0).fold(0.0, f64::max);
        spans.push((left, left + width));
        left += width + COLUMN_GAP;
    }
    let top = cells.iter().map(|cell| cell.y - cell.size.1 / 2.0).fold(f64::INFINITY, f64::min);
    let height = cells.iter().map(|cell| cell.y + cell.size.1 / 2.0 - top).fold(0.0, f64::max);
    let centre = |cell: &Cell| (spans[cell.column].0.midpoint(spans[cell.column].1), cell.y - top);
    // Edges share a node's side in the order of their far ends, so that arrowheads stay apart.
    let meeting = |cell: &Cell, side: usize, other: usize| {
        let above = cell.beside[side].iter().filter(|&&it| cells[it].y < cells[other].y);
        let share = (above.count() + 1) as f64 / (cell.beside[side].len() + 1) as f64;
        centre(cell).1 + (share - 0.5) * (cell.size.1 - 16.0).max(0.0) * 1.6
    };
    let route = |(chain, &(first, _)): (&Vec<usize>, &(usize, usize))| {
        let (start, end) = (&cells[chain[0]], &cells[chain[chain.len() - 1]]);
        let mut points = vec![(centre(start).0 + start.size.0 / 2.0, meeting(start, 1, chain[1]))];
        for pair in chain.windows(2) {
            let (from, to) = (&cells[pair[0]], &cells[pair[1]]);
            points.push((spans[from.column].1, meeting(from, 1, pair[1])));
            points.push((spans[to.column].0, meeting(to, 0, pair[0])));
        }
        points.push((centre(end).0 - end.size.0 / 2.0, points[points.len() - 1].1));
        if chain[0] != first {
            points.reverse();
        }
        points
    };
    Placement {
        centres: cells[..sizes.len()].iter().map(centre).collect(),
        routes: chains.iter().zip(edges).map(route).collect(),
        size: (left - COLUMN_GAP, height),
    }
}

/// Each node's column, such that only edges that close a cycle run to the left.
fn columns(nodes: usize, edges: &[(usize, usize)]) -> Vec<usize> {
    fn finish(node: usize, edges: &[(usize, usize)], seen: &mut [bool], done: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[node], true) {
            for &(_, next) in edges.iter().filter(|(from, _)| *from == node) {
                finish(next, edges, seen, done);
            }
            done.push(node);
        }
    }
    let (mut seen, mut done) = (vec![false; nodes], Vec::new());
    let is_source = |&node: &usize| edges.iter().all(|&(_, to)| to != node);
    for node in (0..nodes).filter(is_source).chain(0..nodes) {
        finish(node, edges, &mut seen, &mut done);
    }
    let joined = |node, among: &[usize]| -> Vec<usize> {
        filtered(among, &|other| edges.contains(&(node, other)) || edges.contains(&(other, node)))
    };
    let mut columns = vec![0; nodes];
    for (index, &node) in done.iter().enumerate().rev() {
        let earlier = joined(node, &done[index + 1..]);
        columns[node] = earlier.iter().map(|&other| columns[other] + 1).max().unwrap_or(0);
    }
    // A node moves right where that shortens more edges than it stretches.
    for (index, &node) in done.iter().enumerate() {
        let later = joined(node, &done[..index]);
        if later.len() > joined(node, &done[index + 1..]).len() {
            columns[node] = later.iter().map(|&other| columns[other] - 1).min().unwrap_or(0);
        }
    }
    columns
}

/// An edge's cells from left to right, with a new one in each column that it crosses.
fn chain(cells: &mut Vec<Cell>, (one, other): (usize, usize)) -> Vec<usize> {
    let (left, right) =
        if cells[one].column < cells[other].column { (one, other) } else { (other, one) };
    let mut chain = vec![left];
    for column in cells[left].column + 1..cells[right].column {
        chain.push(cells.len());
        cells.push(Cell { column, ..Cell::default() });
    }
    chain.push(right);
    for pair in chain.windows(2) {
        cells[pair[0]].beside[1].push(pair[1]);
        cells[pair[1]].beside[0].push(pair[0]);
    }
    chain
}

/// Each column's cells from top to bottom, in the order with the fewest crossings that was found.
fn order(cells: &mut [Cell]) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); cells.iter().map(|cell| cell.column + 1).max().unwrap_or(0)];
    for (index, cell) in cells.iter_mut().enumerate() {
        cell.y = rows[cell.column].len() as f64;
        rows[cell.column].push(index);
    }
    let mut best = (usize::MAX, rows.clone());
    for side in (0..SWEEPS).map(|sweep| sweep % 2) {
        for index in 0..rows.len() {
            let index = if side == 0 { index } else { rows.len() - 1 - index };
            let pull =
                |cell: usize| mean_y(cells, &cells[cell].beside[side]).unwrap_or(cells[cell].y);
            rows[index] = sorted_by(&rows[index], &pull);
            rows[index].iter().zip(0..).for_each(|(&cell, rank)| cells[cell].y = f64::from(rank));
        }
        rows.iter_mut().for_each(|row| untangle(cells, row));
        let mut count = 0;
        for row in &rows {
            for (index, &lower) in row.iter().enumerate() {
                count +=
                    row[..index].iter().map(|&upper| crossings(cells, upper, lower)).sum::<usize>();
            }
        }
        if count < best.0 {
            best = (count, rows.clone());
        }
    }
    best.1
}

/// Swaps neighbours in a column while that removes crossings.
fn untangle(cells: &mut [Cell], row: &mut [usize]) {
    let is_tangled = |cells: &[Cell], pair: &[usize]| {
        crossings(cells, pair[1], pair[0]) < crossings(cells, pair[0], pair[1])
    };
    while let Some(index) = row.windows(2).position(|pair| is_tangled(cells, pair)) {
        cells[row[index]].y += 1.0;
        cells[row[index + 1]].y -= 1.0;
        row.swap(index, index + 1);
    }
}

/// Among the edges of two cells of one column.
fn crossings(cells: &[Cell], upper: usize, lower: usize) -> usize {
    let on = |side: usize| {
        let below = |&end: &usize| {
            cells[lower].beside[side].iter().filter(|&&other| cells[other].y < cells[end].y).count()
        };
        cells[upper].beside[side].iter().map(below).sum::<usize>()
    };
    on(0) + on(1)
}

/// Moves a column's cells as near to those that they are joined to as their order allows, by
/// pooling adjacent violators.
fn straighten(cells: &mut [Cell], row: &[usize]) {
    // Each pool is a run of touching cells: the sum of the column tops that would suit each, and their number.
    let (mut pools, mut offsets, mut bottom) = (Vec::<(f64, usize)>::new(), Vec::new(), 0.0);
    for cell in row.iter().map(|&cell| &cells[cell]) {
        let offset = bottom + cell.size.1 / 2.0;
        let mut pool = (mean_y(cells, &cell.beside.concat()).unwrap_or(cell.y) - offset, 1);
        while let Some(above) =
            pools.pop_if(|above| above.0 / above.1 as f64 > pool.0 / pool.1 as f64)
        {
            pool = (pool.0 + above.0, pool.1 + above.1);
        }
        pools.push(pool);
        offsets.push(offset);
        bottom += cell.size.1 + ROW_GAP;
    }
    let tops =
        pools.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    for ((&cell, top), offset) in row.iter().zip(tops).zip(offsets) {
        cells[cell].y = top + offset;
    }
}

fn mean_y(cells: &[Cell], among: &[usize]) -> Option<f64> {
    let sum: f64 = among.iter().map(|&cell| cells[cell].y).sum();
    (!among.is_empty()).then(|| sum / among.len() as f64)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn nodes_never_overlap_and_edges_join_their_ends_whatever_the_cycles() {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        for _ in 0..100 {
            let nodes = random.random_range(1..12);
            let sizes: Vec<Point> = (0..nodes)
                .map(|_| (random.random_range(20.0..150.0), random.random_range(14.0..40.0)))
                .collect();
            let edges = (0..2 * nodes)
                .map(|_| (random.random_range(0..nodes), random.random_range(0..nodes)));
            let edges: Vec<_> = edges.filter(|(from, to)| from != to).collect();
            let Placement { centres, routes, size } = place(&sizes, &edges);
            let is_within = |(x, y): Point, node: usize, (width, height): Point| {
                (x - centres[node].0).abs() <= (sizes[node].0 + width) / 2.0 + 1e-6
                    && (y - centres[node].1).abs() <= (sizes[node].1 + height) / 2.0 + 1e-6
            };
            for node in 0..nodes {
                assert!((0..node).all(|other| !is_within(centres[node], other, sizes[node])));
                assert!(
                    (0.0..size.0).contains(&centres[node].0)
                        && (0.0..size.1).contains(&centres[node].1)
                );
            }
            for (route, &(from, to)) in routes.iter().zip(&edges) {
                assert!(is_within(route[0], from, (0.0, 0.0)));
                assert!(is_within(route[route.len() - 1], to, (0.0, 0.0)));
            }
        }
    }
}
