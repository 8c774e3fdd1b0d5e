//! Statistics of many runs, in bounded memory.

mod distribution;
mod growth;

pub(crate) use distribution::{Distribution, Statistics};
pub(crate) use growth::{Fit, Growth};
