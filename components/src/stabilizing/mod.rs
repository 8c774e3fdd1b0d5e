//! Self-stabilizing algorithms, written as guarded rules over a mote's and its neighbours' states.
//!
//! One [`Rules`] value runs unchanged under a daemon, in the checker and over messages.

mod afek_bremler;
mod arora_gouda;
mod burns_pachl;
mod compose;
mod dijkstra;
mod dolev_israeli_moran;
mod local;
mod messages;
mod rules;
mod state;
mod view;
mod virtual_ring;

pub use afek_bremler::AfekBremler;
pub use arora_gouda::AroraGouda;
pub use burns_pachl::{BurnsPachl, BurnsPachlOwnLabel, BurnsPachlPair};
pub use compose::Composed;
pub use dijkstra::{FourState, KState, ThreeState};
pub use dolev_israeli_moran::DolevIsraeliMoran;
pub use local::*;
pub use messages::*;
pub use rules::{Choose, Goal, Move, Needs, Role, Rule, Rules, Setting, Shape, Tally, Write};
pub use state::{Fields, Pointer, State, decode, encode, renumber};
pub use view::{Neighbor, Place, View};
pub use virtual_ring::VirtualRing;

/// Mutual exclusion on a ring without a given leader: a tree elects one for the K-state ring.
pub type RingMutex = Composed<AroraGouda, KState>;

/// Mutual exclusion on any connected graph: the K-state ring runs along a tour of the tree.
pub type Mutex = Composed<AroraGouda, VirtualRing<KState>>;
