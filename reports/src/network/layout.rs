//! Where each mote goes on the page.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use motenet_topologies::{Graph, Topology};

use super::stress;
use crate::groups::sorted_by;

pub(crate) type Place = [f64; 2];

/// The space between packed components, in link lengths.
const GAP: f64 = 1.2;

/// A place for each mote, at any scale, with y pointing down. The same network always gets the same places.
///
/// The file's own coordinates are used if at least half the motes have them. Otherwise a ring is a circle, travelled
/// clockwise from the top, and any other network is drawn so that distance on the page follows distance in hops.
pub fn layout(topology: &Topology) -> Vec<[f64; 2]> {
    if let Some(places) = from_coordinates(topology) {
        return places;
    }
    let mut places = vec![[0.0; 2]; topology.len()];
    let mut assign = |motes: &[u32], found: Vec<Place>| {
        motes.iter().zip(found).for_each(|(&mote, place)| places[mote as usize] = place);
    };
    if let Some(ring) = topology.ring() {
        assign(&ring, circle(ring.len()));
        return places;
    }
    let graph = topology.joined();
    let components = graph.components().members();
    let components = sorted_by(&Vec::from_iter(&components), &|motes| -(motes.len() as f64));
    let mut shapes: Vec<_> =
        components.iter().map(|motes| shape(&induced(graph, motes), graph.len())).collect();
    pack(&mut shapes);
    components.iter().zip(shapes).for_each(|(motes, shape)| assign(motes, shape));
    places
}

/// The top left corner and the size of the box around some places.
pub(crate) fn bounds(places: impl IntoIterator<Item = Place>) -> (Place, Place) {
    let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for place in places {
        for axis in 0..2 {
            (low[axis], high[axis]) = (low[axis].min(place[axis]), high[axis].max(place[axis]));
        }
    }
    if low[0] > high[0] { Default::default() } else { (low, [high[0] - low[0], high[1] - low[1]]) }
}

/// What puts a coordinate on the page, if the network is drawn by its coordinates.
pub(crate) fn projection(topology: &Topology) -> Option<Box<dyn Fn([f64; 3]) -> Place>> {
    let graph = topology.joined();
    let known: Vec<_> = graph.motes().filter_map(|mote| topology.coordinates(mote)).collect();
    let (corner, [width, height]) = bounds(known.iter().map(|&[x, y, _]| [x, y]));
    let (floor, [depth, _]) = bounds(known.iter().map(|&[.., z]| [z, z]));
    if 2 * known.len() < graph.len() || width + height + depth == 0.0 {
        return None;
    }
    let down = if topology.y_points_down() { 1.0 } else { -1.0 };
    Some(if topology.is_geographic() {
        // A map that spans the Pacific is cut at Greenwich.
        let (_, [shifted_width, _]) =
            bounds(known.iter().map(|&[x, y, _]| [x.rem_euclid(360.0), y]));
        let wraps = shifted_width < 0.6 * width;
        let squeeze = (corner[1] + height / 2.0).to_radians().cos().max(0.1);
        Box::new(move |[x, y, _]| [if wraps { x.rem_euclid(360.0) } else { x } * squeeze, -y])
    } else {
        // Height shifts a mote up and to the right, so that stacked motes do not hide each other.
        Box::new(move |[x, y, z]| [x + 0.22 * (z - floor[0]), down * y - 0.14 * (z - floor[0])])
    })
}

fn from_coordinates(topology: &Topology) -> Option<Vec<Place>> {
    let (graph, project) = (topology.joined(), projection(topology)?);
    let mut places: Vec<_> =
        graph.motes().map(|mote| topology.coordinates(mote).map(&project)).collect();
    fill_in(graph, &mut places);
    Some(places.into_iter().flatten().collect())
}

/// Puts each mote that has no coordinates among its neighbours, or else in rows below the rest.
fn fill_in(graph: &Graph, places: &mut [Option<Place>]) {
    const ROW: usize = 25;
    let (corner, [width, height]) = bounds(places.iter().flatten().copied());
    let step = width.max(height).max(f64::MIN_POSITIVE) / ROW as f64;
    let mut reached: VecDeque<_> =
        graph.motes().filter(|&mote| places[mote as usize].is_some()).collect();
    let (mut unvisited, mut strays) = (graph.motes(), 0);
    loop {
        while let Some(mote) = reached.pop_front() {
            for &next in graph.neighbours(mote) {
                if places[next as usize].is_none() {
                    let neighbours = graph.neighbours(next).iter();
                    let around: Vec<_> = neighbours.filter_map(|&it| places[it as usize]).collect();
                    let mean = |axis: usize| {
                        around.iter().map(|place| place[axis]).sum::<f64>() / around.len() as f64
                    };
                    let [dx, dy] = stress::scatter(next as usize);
                    places[next as usize] = Some([mean(0) + step * dx, mean(1) + step * dy]);
                    reached.push_back(next);
                }
            }
        }
        let Some(stray) = unvisited.find(|&mote| places[mote as usize].is_none()) else { return };
        let (column, row) = ((strays % ROW) as f64 * step, (strays / ROW + 2) as f64 * step);
        places[stray as usize] = Some([corner[0] + column, corner[1] + height + row]);
        reached.push_back(stray);
        strays += 1;
    }
}

/// Neighbours on it are about 1 apart.
fn circle(motes: usize) -> Vec<Place> {
    let radius = (motes as f64 / TAU).max(0.5);
    let place = |index| (TAU * index as f64 / motes as f64).sin_cos();
    (0..motes).map(place).map(|(sine, cosine)| [radius * sine, -radius * cosine]).collect()
}

/// The graph of one component, whose motes are ascending.
fn induced(graph: &Graph, motes: &[u32]) -> Graph {
    if motes.len() == graph.len() {
        return graph.clone();
    }
    let mut edges = Vec::new();
    for (index, &mote) in motes.iter().enumerate() {
        for other in graph.neighbours(mote) {
            edges.extend(motes.binary_search(other).ok().map(|other| (index as u32, other as u32)));
        }
    }
    Graph::from_edges(motes.len(), edges)
}

fn shape(component: &Graph, all_motes: usize) -> Vec<Place> {
    let n = component.len();
    let hub = component.motes().find(|&mote| component.degree(mote) == n - 1);
    match hub {
        _ if n <= 2 => (0..n).map(|index| [index as f64, 0.0]).collect(),
        _ if component.edge_count() == n * (n - 1) / 2 => circle(n),
        Some(hub) if component.edge_count() == n - 1 => {
            let mut places = circle(n - 1);
            places.insert(hub as usize, [0.0; 2]);
            places
        }
        _ => stress::place(component, all_motes),
    }
}

/// Moves the shapes into rows that together are a little wider than tall.
fn pack(shapes: &mut [Vec<Place>]) {
    let boxes: Vec<_> = shapes.iter().map(|shape| bounds(shape.iter().copied())).collect();
    let area: f64 = boxes.iter().map(|(_, [width, height])| (width + GAP) * (height + GAP)).sum();
    let limit = boxes.iter().map(|(_, size)| size[0]).fold(1.2 * area.sqrt(), f64::max);
    let (mut cursor, mut row_height) = ([0.0, 0.0], 0.0);
    for (shape, (corner, [width, height])) in shapes.iter_mut().zip(boxes) {
        if cursor[0] + width > limit {
            (cursor, row_height) = ([0.0, cursor[1] + row_height + GAP], 0.0);
        }
        for place in shape {
            *place = [place[0] - corner[0] + cursor[0], place[1] - corner[1] + cursor[1]];
        }
        cursor[0] += width + GAP;
        row_height = height.max(row_height);
    }
}
