//! Runs self-stabilizing rule sets under a daemon or over messages, and watches them heal.
//!
//! ```
//! use motenet_emulator::{Catalogue, Scenario, Verdict};
//!
//! let scenario = Scenario::new("k-state", "ring:5").with("daemon", "distributed")?;
//! assert_eq!(motenet_emulator::run(&Catalogue::builtin(), &scenario)?.verdict, Verdict::Ok);
//! # Ok::<(), motenet_emulator::Error>(())
//! ```

mod daemon;
mod execution;
mod faults;
mod instance;
mod messages;
mod model;
mod network;
mod record;
mod recurrence;
mod rule_set;
mod run;
mod script;
pub(crate) mod system;
mod text;
mod trace;

pub(crate) use daemon::Junk;
pub(crate) use messages::{Deployment, Legitimacy, Stray};
pub use model::Model;
pub use network::Network;
pub use record::{Action, Moment, Recording, Row};
pub use rule_set::{Prepared, RuleSet};
pub use trace::TraceTable;
