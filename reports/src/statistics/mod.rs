//! Statistics of many runs, in bounded memory.

mod distribution;
mod growth;

pub use distribution::{Distribution, Statistics};
pub use growth::{Fit, Growth};
