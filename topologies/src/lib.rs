//! Networks for motenet: the graph type, generators and file formats.
//!
//! ```
//! use motenet_topologies::{LoadOptions, Topology};
//!
//! let grid = Topology::load("grid:4x3", &LoadOptions::default())?;
//! assert_eq!(grid.len(), 12);
//! assert_eq!(grid.two_way().diameter(), 5);
//! # Ok::<(), motenet_topologies::Error>(())
//! ```

#![deny(missing_docs)]
#![warn(unreachable_pub)]

mod builder;
mod channels;
mod cuts;
mod diameter;
mod disjoint_sets;
mod disk;
mod error;
mod fragility;
mod generators;
mod graph;
pub mod limits;
mod links;
mod listing;
mod load;
mod moment;
mod movement;
mod names;
mod quality;
mod read;
mod rewire;
mod space;
mod topology;
mod trace;
mod write;

pub use builder::{Builder, Direction};
pub use disk::{Disk, Falloff};
pub use error::{Error, ErrorKind};
pub use fragility::{Bridge, Fragility};
pub use generators::{GENERATORS, Generator};
pub use graph::{Components, Graph};
pub use links::{DEFAULT_NOISE_FLOOR, Delay, LINK_MARGIN, Link, LinkProperties};
pub use load::LoadOptions;
pub use movement::{Leg, Mobility, Movement, Tracker};
pub use quality::{LinkDelivery, poor_links_between};
pub use read::{each_row, is_topology_toml, number};
pub use topology::{Summary, Topology};
pub use trace::{Measurement, Trace};
pub use write::Format;
