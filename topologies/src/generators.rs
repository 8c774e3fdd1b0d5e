//! Networks made from a family and a size, such as `ring:64`.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::builder::{disk_for, within_range};
use crate::error::{Error, Result};
use crate::limits::{MAX_LINKS, MAX_MOTES};
use crate::{Disk, Graph, LoadOptions, Topology, space};

/// The distance between neighbours on a grid, and the range of a random network, in metres.
const SPACING: f64 = 10.0;

/// A family of networks.
#[derive(Debug)]
pub struct Generator {
    pub name: &'static str,
    pub example: &'static str,
    pub description: &'static str,
    /// Whether the network depends on the seed.
    pub seeded: bool,
    /// About how many links it has, to refuse a size before making it.
    links: fn(motes: u64) -> u64,
    make: fn(Size, seed: u64) -> Result<Topology>,
}

/// A number of motes, and how many of them make a row.
#[derive(Clone, Copy)]
struct Size {
    motes: u32,
    columns: u32,
}

pub static GENERATORS: [Generator; 7] = [
    Generator {
        name: "ring",
        example: "ring:64",
        description: "a cycle, travelled in mote order",
        seeded: false,
        links: |n| n,
        make: |Size { motes: n, .. }, _| {
            Ok(Topology {
                generated_ring: true,
                ..plain(n, (1..n).map(|mote| (mote - 1, mote)).chain([(n - 1, 0)]))
            })
        },
    },
    Generator {
        name: "line",
        example: "line:9",
        description: "a path from the first mote to the last",
        seeded: false,
        links: |n| n,
        make: |Size { motes: n, .. }, _| Ok(plain(n, (1..n).map(|mote| (mote - 1, mote)))),
    },
    Generator {
        name: "grid",
        example: "grid:31x31",
        description: "columns x rows of motes 10 m apart, each linked to the four beside it",
        seeded: false,
        links: |n| 2 * n,
        make: |size, _| Ok(grid(size)),
    },
    Generator {
        name: "star",
        example: "star:7",
        description: "the first mote linked to all the others",
        seeded: false,
        links: |n| n,
        make: |Size { motes: n, .. }, _| Ok(plain(n, (1..n).map(|mote| (0, mote)))),
    },
    Generator {
        name: "tree",
        example: "tree:15",
        description: "a binary tree, filled level by level from the first mote",
        seeded: false,
        links: |n| n,
        make: |Size { motes: n, .. }, _| Ok(plain(n, (1..n).map(|mote| ((mote - 1) / 2, mote)))),
    },
    Generator {
        name: "complete",
        example: "complete:5",
        description: "every mote linked to every other",
        seeded: false,
        links: |n| n * (n - 1) / 2,
        make: |Size { motes: n, .. }, _| {
            Ok(plain(n, (0..n).flat_map(|a| (a + 1..n).map(move |b| (a, b)))))
        },
    },
    Generator {
        name: "random",
        example: "random:200",
        description: "motes scattered over a square by the seed and linked within 10 m; always connected",
        seeded: true,
        links: |n| n * mean_degree(n) / 2,
        make: |size, seed| random(size.motes, seed),
    },
];

impl Generator {
    /// The generator with this bare name, such as `ring`.
    pub fn family(name: &str) -> Option<&'static Self> {
        GENERATORS.iter().find(|generator| generator.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The generator that a spec such as `ring:64` asks for.
    pub fn of_spec(spec: &str) -> Option<&'static Self> {
        Self::family(spec.split_once(':')?.0)
    }

    /// The spec of this family's network of exactly `motes` motes. A grid is as square as can be, with a short last row.
    pub fn spec(&self, motes: usize) -> String {
        format!("{}:{motes}", self.name)
    }

    /// Makes the network whose size is written after the colon.
    pub(crate) fn generate(&self, size: &str, options: &LoadOptions) -> Result<Topology> {
        let topology = (self.make)(self.parse_size(size)?, options.seed)?;
        match disk_for(None, options)? {
            Some(disk) => within_range(topology.len(), topology.motes, disk),
            None => Ok(topology),
        }
    }

    fn parse_size(&self, size: &str) -> Result<Size> {
        let count = |text: &str| match text.trim().parse::<u64>() {
            Ok(0) => {
                Err(Error::new(format!("a network needs at least one mote; try {}", self.example)))
            }
            Ok(count) => Ok(count),
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Ok(u64::MAX),
            Err(_) => {
                Err(Error::new(format!("expected a whole number of motes, as in {}", self.example)))
            }
        };
        let (motes, columns) =
            match size.split_once(['x', 'X', '×']).filter(|_| self.name == "grid") {
                Some((columns, rows)) => {
                    (count(columns)?.saturating_mul(count(rows)?), count(columns)?)
                }
                None => (count(size)?, (count(size)? - 1).isqrt() + 1),
            };
        if motes > MAX_MOTES as u64 {
            return Err(Error::new(format!(
                "the limit is {MAX_MOTES} motes; choose a smaller size"
            )));
        }
        let links = (self.links)(motes);
        if links > MAX_LINKS as u64 {
            return Err(Error::new(format!(
                "that is {links} links, and the limit is {MAX_LINKS}; choose a smaller size"
            )));
        }
        Ok(Size { motes: motes as u32, columns: columns as u32 })
    }
}

fn plain(n: u32, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Topology {
    Graph::from_repeatable(n as usize, edges).into()
}

fn placed(graph: Graph, points: impl Iterator<Item = [f64; 3]>) -> Topology {
    let mut topology = Topology { disk: Some(Disk::with_range(SPACING)), ..graph.into() };
    points.enumerate().for_each(|(mote, point)| topology.motes.coordinates.set(mote, Some(point)));
    topology
}

fn grid(Size { motes, columns }: Size) -> Topology {
    let edges = (0..motes).flat_map(|mote| {
        let beside = ((mote + 1) % columns != 0).then_some(mote + 1);
        beside
            .into_iter()
            .chain([mote + columns])
            .filter(move |&other| other < motes)
            .map(move |other| (mote, other))
    });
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
