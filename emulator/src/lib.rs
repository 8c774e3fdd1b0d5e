//! The engine of motenet: events, media, faults, verdicts and the checker.

pub mod check;
pub mod stabilize;
