//! An election, compiled for the checker.

pub use crate::check::elections::Checker;
