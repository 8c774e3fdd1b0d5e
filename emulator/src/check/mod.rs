//! The exhaustive checker.
