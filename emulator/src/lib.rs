//! The engine of motenet: events, media, faults, verdicts and the checker.
//!
//! ```
//! use motenet_emulator::{Catalogue, Scenario};
//!
//! let scenario = Scenario::new("lcr", "ring:8").with("ids", "descending")?;
//! let outcome = motenet_emulator::run(&Catalogue::builtin(), &scenario)?;
//! assert_eq!((outcome.leaders, outcome.messages.election), (vec![8], 36));
//! # Ok::<(), motenet_emulator::Error>(())
//! ```

pub mod catalogue;
pub mod check;
pub mod devices;
pub mod engine;
mod error;
pub mod hunt;
pub mod layout;
pub mod live;
pub mod media;
mod observe;
pub mod outcome;
pub mod scenario;
pub mod stabilize;
mod streams;
pub mod testing;
pub mod trace;

pub use catalogue::{App, Catalogue};
pub use engine::Simulation;
pub use error::{Error, suggestion};
pub use layout::Layout;
pub use outcome::{Outcome, Verdict};
pub use scenario::Scenario;
pub use streams::stream;

/// Runs a scenario to its end.
pub fn run(catalogue: &Catalogue, scenario: &Scenario) -> Result<Outcome, Error> {
    Simulation::new(catalogue, scenario, scenario.load_topology()?)?.run()
}
