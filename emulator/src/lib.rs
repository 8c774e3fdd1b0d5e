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

#![deny(missing_docs)]
#![warn(unreachable_pub)]
// What only the checker, live runs or built-ins call is unused without them.
#![cfg_attr(
    not(all(feature = "builtins", feature = "live", feature = "search")),
    allow(dead_code, unreachable_pub, unused_imports)
)]

// From the bottom up. Each module uses only those before it.
mod error;

pub mod output;

mod streams;

pub mod scenario;

mod network;

mod observe;

mod engine;

mod media;

mod run;

#[cfg(feature = "search")]
pub mod search;

pub mod catalogue;

pub mod testing;

pub use catalogue::{App, Catalogue, run};
pub use engine::Input;
pub use error::{Error, suggestion};
pub use media::key_of;
pub use network::Layout;
pub use observe::outcome::{Outcome, Verdict};
pub use observe::{outcome, trace};
pub use run::entry::Entry;
#[cfg(feature = "live")]
pub use run::live;
pub use run::stabilize;
pub use run::timed::{Executable, Simulation, Takeover};
pub use scenario::Scenario;
#[cfg(feature = "search")]
pub use search::{check, hunt};
pub use streams::stream;
