//! Elections on the engine, through the library and the command line.

mod bully;
mod command_line;
mod lease;
mod lease_asleep;
mod networks;
mod parts;
mod quorum;
mod reelection;
mod scenario_files;
mod vectors;
mod verdicts;
