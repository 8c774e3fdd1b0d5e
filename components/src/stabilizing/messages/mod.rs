//! Rule sets on motes, where a neighbour's state is a cache that periodic messages refresh.

mod adapter;
mod caches;
mod election;
mod peers;

pub use adapter::{AdapterC, RunRules};
pub use caches::{Beacon, Caches};
pub use election::{AfekBremlerC, AroraGoudaC, ElectedBy};
pub(super) use peers::Peers;
pub use peers::{Cadence, Installation, Silence};
