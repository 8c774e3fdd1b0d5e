//! Networks made from a family and a size, such as `ring:64`.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::error::{Error, Result};
use crate::limits::{MAX_LINKS, MAX_MOTES};
use crate::load::Findings;
use crate::write::edges_in_order;
use crate::{Disk, Graph, LoadOptions, Topology, space};

/// The distance between neighbours on a grid, and the range of a random network, in metres.
const SPACING: f64 = 10.0;

/// A family of networks.
#[derive(Debug)]
pub struct Generator {
    /// The word before the colon.
    pub name: &'static str,
    /// A whole spec.
    pub example: &'static str,
    /// What its networks are like, in a line.
    pub description: &'static str,
    /// Whether the network depends on the seed.
    pub seeded: bool,
    /// About how many links it has, to refuse a size before making it.
    links: fn(motes: u64) -> u64,
    make: fn(Spec) -> Result<Topology>,
}

/// What a spec asks for.
#[derive(Clone, Copy)]
struct Spec<'a> {
    motes: u32,
    /// How many motes make a row.
    columns: u32,
    /// The links of an `edges:` spec.
    edges: &'a str,
    seed: u64,
}

/// The families, which have a network of every size.
pub static GENERATORS: [Generator; 7] = [
    Generator {
        name: "ring",
        example: "ring:64",
        description: "a cycle, travelled in mote order",
        seeded: false,
        links: |n| n,
        make: |spec| Ok(ring(spec.motes)),
    },
    Generator {
        name: "line",
        example: "line:9",
        description: "a path from the first mote to the last",
        seeded: false,
        links: |n| n,
        make: |spec| Ok(tree(spec.motes, |mote| mote - 1)),
    },
    Generator {
        name: "grid",
        example: "grid:31x31",
        description: "columns x rows of motes 10 m apart, each linked to the four beside it",
        seeded: false,
        links: |n| 2 * n,
        make: |spec| Ok(grid(spec)),
    },
    Generator {
        name: "star",
        example: "star:7",
        description: "the first mote linked to all the others",
        seeded: false,
        links: |n| n,
        make: |spec| Ok(tree(spec.motes, |_| 0)),
    },
    Generator {
        name: "tree",
        example: "tree:15",
        description: "a binary tree, filled level by level from the first mote",
        seeded: false,
        links: |n| n,
        make: |spec| Ok(tree(spec.motes, |mote| (mote - 1) / 2)),
    },
    Generator {
        name: "complete",
        example: "complete:5",
        description: "every mote linked to every other",
        seeded: false,
        links: |n| n * (n - 1) / 2,
        make: |spec| Ok(complete(spec.motes)),
    },
    Generator {
        name: "random",
        example: "random:200",
        description: "motes scattered over a square by the seed and linked within 10 m; always connected",
        seeded: true,
        links: |n| n * mean_degree(n) / 2,
        make: |spec| random(spec.motes, spec.seed),
    },
];

/// Any network, on one line. It is not a family, since a size alone does not define it.
static EDGES: Generator = Generator {
    name: "edges",
    example: "edges:4:0-1,1-2,1-3",
    description: "a number of motes, then their two-way links; motes count from 0",
    seeded: false,
    links: |_| 0,
    make: |spec| listed(spec.motes, spec.edges),
};

impl Graph {
    /// The `edges:` spec that makes this graph again, with each mote's neighbours in the same order.
    pub fn spec(&self) -> String {
        let edges: Vec<_> = edges_in_order(self).iter().map(|(a, b)| format!("{a}-{b}")).collect();
        format!("{}:{}:{}", EDGES.name, self.len(), edges.join(","))
    }
}

impl Generator {
    /// The generator with this bare name, such as `ring`.
    pub fn family(name: &str) -> Option<&'static Self> {
        GENERATORS.iter().find(|generator| generator.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The generator that a spec such as `ring:64` asks for.
    pub fn of_spec(spec: &str) -> Option<&'static Self> {
        let name = spec.split_once(':')?.0;
        Self::family(name).or(EDGES.name.eq_ignore_ascii_case(name.trim()).then_some(&EDGES))
    }

    /// The spec of this family's network of exactly `motes` motes. A grid is as square as can be, with a short last row.
    pub fn spec(&self, motes: usize) -> String {
        format!("{}:{motes}", self.name)
    }

    /// Makes the network whose size is written after the colon.
    pub(crate) fn generate(&self, size: &str, options: &LoadOptions) -> Result<Topology> {
        let listed = size.split_once(':').filter(|_| self.name == EDGES.name);
        let (size, edges) = listed.unwrap_or((size, ""));
        let (motes, columns) = self.parse_size(size)?;
        let topology = (self.make)(Spec { motes, columns, edges, seed: options.seed })?;
        topology.with_options(Findings { lists_links: true, ..Findings::default() }, options)
    }

    /// The number of motes, and how many of them make a row.
    fn parse_size(&self, size: &str) -> Result<(u32, u32)> {
        let example = self.example;
        let count = |text: &str| match text.trim().parse::<u64>() {
            Ok(0) => Err(Error::new(format!("a network needs at least one mote; try {example}"))),
            Ok(count) => Ok(count),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Ok(u64::MAX),
            Err(_) => Err(Error::new(format!("expected a whole number of motes, as in {example}"))),
        };
        let (motes, columns) =
            match size.split_once(['x', 'X', '×']).filter(|_| self.name == "grid") {
                Some((columns, rows)) => {
                    (count(columns)?.saturating_mul(count(rows)?), count(columns)?)
                }
                None => (count(size)?, (count(size)? - 1).isqrt() + 1),
            };
        if motes > MAX_MOTES as u64 {
            return Err(Error::limit(format!(
                "the limit is {MAX_MOTES} motes; choose a smaller size"
            )));
        }
        let links = (self.links)(motes);
        if links > MAX_LINKS as u64 {
            return Err(Error::limit(format!(
                "that is {links} links, and the limit is {MAX_LINKS}; choose a smaller size"
            )));
        }
        Ok((motes as u32, columns as u32))
    }
}

fn ring(n: u32) -> Topology {
    let edges = (0..n).map(|mote| (mote, if mote + 1 == n { 0 } else { mote + 1 }));
    Topology { generated_ring: true, ..Graph::from_repeatable(n as usize, edges).into() }
}

fn tree(n: u32, parent: fn(u32) -> u32) -> Topology {
    Graph::from_repeatable(n as usize, (1..n).map(|mote| (parent(mote), mote))).into()
}

fn complete(n: u32) -> Topology {
    let edges = (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b)));
    Graph::from_repeatable(n as usize, edges).into()
}

fn listed(motes: u32, edges: &str) -> Result<Topology> {
    let mote = |text: &str| text.trim().parse().ok().filter(|&mote| mote < motes);
    let mut links = Vec::new();
    for text in edges.split(',').filter(|text| !text.trim().is_empty()) {
        links.push(text.split_once('-').and_then(|(a, b)| mote(a).zip(mote(b))).ok_or_else(
            || {
                Error::expected(
                    &format!("a link such as 0-1, between motes 0 to {}", motes - 1),
                    text,
                )
            },
        )?);
    }
    Ok(Topology::from_edges(motes as usize, links))
}

fn placed(graph: Graph, points: impl Iterator<Item = [f64; 3]>) -> Topology {
    let mut topology = Topology { disk: Some(Disk::with_range(SPACING)), ..graph.into() };
    points.enumerate().for_each(|(mote, point)| topology.motes.coordinates.set(mote, Some(point)));
    topology
}

fn grid(Spec { motes, columns, .. }: Spec) -> Topology {
    let beside = |mote| if (mote + 1) % columns == 0 { motes } else { mote + 1 };
    let edges = (0..motes).flat_map(|mote| [(mote, beside(mote)), (mote, mote + columns)]);
    let edges = edges.filter(|&(_, other)| other < motes);
    let point = |mote| [mote % columns, mote / columns, 0].map(|step| f64::from(step) * SPACING);
    placed(Graph::from_repeatable(motes as usize, edges), (0..motes).map(point))
}

/// Grows with the logarithm of the size, as it must for a scattered network to hold together.
fn mean_degree(motes: u64) -> u64 {
    6 + u64::from(motes.ilog2()) / 3
}

/// Scatters the motes, then scatters again those outside the largest component until there are none.
fn random(n: u32, seed: u64) -> Result<Topology> {
    let side =
        SPACING * (f64::from(n) * std::f64::consts::PI / mean_degree(n.into()) as f64).sqrt();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    // Whole centimetres keep a saved network readable.
    let mut coordinate = || (rng.random::<f64>() * side * 100.0).round() / 100.0;
    let mut scatter = || [coordinate(), coordinate(), 0.0];
    let mut points: Vec<_> = (0..n).map(|_| scatter()).collect();
    loop {
        let graph = Graph::from_edges(n as usize, space::pairs_within(&points, SPACING)?);
        let components = graph.components();
        if components.count == 1 {
            return Ok(placed(graph, points.into_iter()));
        }
        let largest = components.largest();
        for (point, &label) in points.iter_mut().zip(&components.labels) {
            if Some(label) != largest {
                *point = scatter();
            }
        }
    }
}
