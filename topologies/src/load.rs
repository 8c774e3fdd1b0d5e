//! From what the user typed to a network.

use crate::error::{Error, Result};
use crate::{Generator, Topology};

/// The flags that change how a topology is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoadOptions {
    /// Link the motes within this many metres of each other, in place of any listed links.
    pub range: Option<f64>,
    /// Make one-way links two-way.
    pub undirected: bool,
    /// The seed of `random:N`.
    pub seed: u64,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self { range: None, undirected: false, seed: 1 }
    }
}

impl Topology {
    /// Makes the network of a generator's spec such as `ring:64`, or reads the file at that path.
    pub fn load(spec: &str, options: &LoadOptions) -> Result<Self> {
        let result = match (Generator::of_spec(spec), spec.split_once(':')) {
            (Some(generator), Some((_, size))) => generator.generate(size, options),
            _ => Err(Error::new("expected a generator such as ring:64")),
        };
        result.map_err(|error| error.in_origin(spec))
    }
}
