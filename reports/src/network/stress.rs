//! Places a connected graph so that distance on the page follows distance in hops.
//!
//! Pivot MDS (Brandes and Pich, 2006) finds the overall shape, and stress majorization (Gansner, Koren and North, 2004)
//! refines it. A large graph is measured against a sample of pivots instead of all its motes, which keeps time linear.

use motenet_topologies::Graph;

use super::layout::Place;

/// How many distances from a mote to a pivot are kept, over all of a network's components.
const DISTANCES: usize = 1_000_000;
const FEWEST_PIVOTS: usize = 12;
/// The overall shape gains little from more pivots than this.
const SHAPE_PIVOTS: usize = 40;
/// How many of those distances are visited in refining.
const EFFORT: usize = 60 * DISTANCES;
const MOST_PASSES: usize = 300;

struct Pivot {
    mote: usize,
    hops: Vec<u32>,
}

/// `all_motes` counts the other components too, which share the effort.
pub(super) fn place(graph: &Graph, all_motes: usize) -> Vec<Place> {
    let count = (DISTANCES / all_motes).max(FEWEST_PIVOTS).min(graph.len());
    let pivots = spread_pivots(graph, count);
    let mut places = overall_shape(graph, &pivots[..count.min(SHAPE_PIVOTS)]);
    for _ in 0..(EFFORT / (all_motes * count)).min(MOST_PASSES) {
        refine(graph, &pivots, &mut places);
    }
    places
}

/// A unit step in a direction that differs for each index: the golden angle spreads them evenly.
pub(super) fn scatter(index: usize) -> Place {
    let (sine, cosine) = (index as f64 * 2.399_963_229_728_653).sin_cos();
    [cosine, sine]
}

/// Pivots alternate between the mote farthest from those so far, for the outline, and an even sample, for the interior.
fn spread_pivots(graph: &Graph, count: usize) -> Vec<Pivot> {
    let mut nearest = vec![u32::MAX; graph.len()];
    let next = |index: usize| {
        let is_outlying = index < SHAPE_PIVOTS && index.is_multiple_of(2);
        let even =
            Some(index * graph.len() / count).filter(|mote| nearest[*mote] > 0 && !is_outlying);
        let mote =
            even.or_else(|| (0..graph.len()).rev().max_by_key(|&mote| nearest[mote])).unwrap_or(0);
        let hops = graph.distances(mote as u32);
        nearest.iter_mut().zip(&hops).for_each(|(nearest, &hops)| *nearest = hops.min(*nearest));
        Pivot { mote, hops }
    };
    (0..count).map(next).collect()
}

/// Projects the doubly centred squared distances onto their two main axes.
fn overall_shape(graph: &Graph, pivots: &[Pivot]) -> Vec<Place> {
    let (n, k) = (graph.len(), pivots.len());
    let square = |hops: u32| f64::from(hops).powi(2);
    let means: Vec<_> = pivots
        .iter()
        .map(|pivot| pivot.hops.iter().copied().map(square).sum::<f64>() / n as f64)
        .collect();
    let mut row = vec![0.0; k];
    let centre = |mote: usize, row: &mut [f64]| {
        for ((value, pivot), mean) in row.iter_mut().zip(pivots).zip(&means) {
            *value = mean - square(pivot.hops[mote]);
        }
        let mean = row.iter().sum::<f64>() / k as f64;
        row.iter_mut().for_each(|value| *value -= mean);
    };
    let mut products = vec![vec![0.0; k]; k];
    for mote in 0..n {
        centre(mote, &mut row);
        for (sums, factor) in products.iter_mut().zip(&row) {
            sums.iter_mut().zip(&row).for_each(|(sum, value)| *sum += factor * value);
        }
    }
    let first = main_axis(&products, &[]);
    let axes = [main_axis(&products, &first), first];
    let project = |mote| {
        centre(mote, &mut row);
        [dot(&row, &axes[1]), dot(&row, &axes[0])]
    };
    let mut places: Vec<Place> = (0..n).map(project).collect();

    // Links are made about 1 long, and motes with equal distances to every pivot are parted.
    let total: f64 =
        graph.edges().map(|(a, b)| length(between(places[a as usize], places[b as usize]))).sum();
    let scale = if total > 0.0 { graph.edge_count() as f64 / total } else { 1.0 };
    for (mote, place) in places.iter_mut().enumerate() {
        *place = [0, 1].map(|axis| place[axis] * scale + 0.05 * scatter(mote)[axis]);
    }
    places
}

/// The leading eigenvector at right angles to `other`, by power iteration.
fn main_axis(matrix: &[Vec<f64>], other: &[f64]) -> Vec<f64> {
    let mut axis: Vec<_> =
        (0..matrix.len()).map(|index| scatter(index)[usize::from(other.is_empty())]).collect();
    for _ in 0..100 {
        axis = matrix.iter().map(|row| dot(row, &axis)).collect();
        // Twice, since rounding leaves a share of `other` that swamps a much weaker second axis.
        for _ in 0..2 {
            let shared = dot(&axis, other);
            axis.iter_mut().zip(other).for_each(|(value, other)| *value -= shared * other);
        }
        let norm = dot(&axis, &axis).sqrt().max(1e-100);
        axis.iter_mut().for_each(|value| *value /= norm);
    }
    axis
}

/// Moves each mote to the weighted mean of where its neighbours and the pivots would have it.
fn refine(graph: &Graph, pivots: &[Pivot], places: &mut [Place]) {
    // A pivot stands for its share of the motes, less so when it is near.
    let share = graph.len() as f64 / pivots.len() as f64;
    for mote in 0..graph.len() {
        let here = places[mote];
        let (mut sum, mut total) = ([0.0; 2], 0.0);
        let mut pull = |there: Place, hops: f64, weight: f64| {
            let away = between(there, here);
            let stretch = hops / length(away).max(1e-9);
            sum = [0, 1].map(|axis| sum[axis] + weight * (there[axis] + stretch * away[axis]));
            total += weight;
        };
        for &neighbour in graph.neighbours(mote as u32) {
            pull(places[neighbour as usize], 1.0, 1.0);
        }
        for pivot in pivots.iter().filter(|pivot| pivot.hops[mote] > 1) {
            let hops = f64::from(pivot.hops[mote]);
            pull(places[pivot.mote], hops, share.min(hops * hops * hops) / (hops * hops));
        }
        places[mote] = sum.map(|sum| sum / total);
    }
}

fn between(from: Place, to: Place) -> Place {
    [to[0] - from[0], to[1] - from[1]]
}

fn length([x, y]: Place) -> f64 {
    (x * x + y * y).sqrt()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
