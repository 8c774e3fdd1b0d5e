//! Runs paced to the wall clock, which outside processes can join.
