//! Lays a network out and draws it.
//!
//! ```
//! use motenet_reports::network::Drawing;
//! use motenet_topologies::{LoadOptions, Topology};
//!
//! let ring = Topology::load("ring:5", &LoadOptions::default())?;
//! let picture = Drawing::new(&ring).leds(|mote| if mote == 4 { 2 } else { 0 }).draw();
//! assert!(picture.svg().contains("green LED"));
//! # Ok::<(), motenet_topologies::Error>(())
//! ```

mod drawing;
mod labels;
pub(crate) mod layout;
mod stress;

pub use drawing::Drawing;
pub use layout::layout;
