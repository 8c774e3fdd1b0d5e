//! What a leader is elected for.

mod collect;
mod independent_set;
mod sequel;
mod tree;

pub use collect::CollectC;
pub use independent_set::{IndependentSet, IndependentSetC, Search};
pub use sequel::{AfterElection, Then};
pub use tree::{Growth, Tree, TreeC};
