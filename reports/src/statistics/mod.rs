//! Statistics of many runs, in bounded memory.

mod distribution;
mod growth;
mod paired;

pub(crate) use distribution::{Distribution, Statistics};
pub(crate) use growth::{Fit, Growth};
pub(crate) use paired::Difference;
