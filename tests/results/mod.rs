//! What a run tells its user, and what it leaves on their disk.

mod batteries;
mod durations;
mod faults;
mod files;
mod foresight;
mod healing;
mod ids;
mod knowledge;
mod lifetimes;
mod obedience;
mod parameters;
mod pieces;
mod sites;
mod surveys;
