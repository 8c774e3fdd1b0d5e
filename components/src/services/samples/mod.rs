//! Sample apps that make use of an elected leader.

mod collect;
mod independent_set;
mod then;
mod tree;

pub use collect::CollectC;
pub use independent_set::{IndependentSet, IndependentSetC, Search};
pub use then::{AfterElection, Then};
pub use tree::{Growth, Tree, TreeC};
