//! How the other components send and hear notes.

use super::note::{Heard, Manner};
use super::{Claim, Health, Note};
use crate::prelude::*;

/// A mote's voice and ear. Whatever is waiting to be said goes out in one packet.
#[interface]
pub trait Speech {
    /// Forgets everything, and listens.
    #[command]
    fn reset();
    /// What its notes claim from now on. They repeat a new claim until heartbeats follow.
    #[command]
    fn hold(claim: Claim);
    /// What they say of its parent.
    #[command]
    fn set_parent(parent: Option<Address>, health: Health);
    /// Where radios sleep, they say when its next heartbeat is due.
    #[command]
    fn promise(heartbeat: Micros);
    /// They also say whether it stays awake.
    #[command]
    fn set_awake(until: Micros);
    /// Sends so many notes, the first at a random moment `within` that time.
    #[command]
    fn say(within: Micros, notes: u8);
    /// Sends a note soon, unless neighbours have said the same.
    #[command]
    fn relay();
    /// Sends a note that names this neighbour, unless others answer it.
    #[command]
    fn answer(heard: Heard);
    /// Sends a note that wants an answer.
    #[command]
    fn ask(to: Address, question: u8);
    /// Sends a note that radios hear although they sleep.
    #[command]
    fn say_long(manner: Manner, attributes: Attributes);
    /// Whom its notes name as its parent.
    #[command]
    fn parent() -> Option<Address>;
    /// Whether it keeps its radio on, as its neighbours then mostly do.
    #[command]
    fn is_awake() -> bool;
    /// When the latest long packet ends, and short ones can go again.
    #[command]
    fn clear_at() -> Micros;
    /// About how many motes it has heard since it last stood.
    #[command]
    fn neighbours() -> u8;
    /// Whether some neighbour may rely on its heartbeats.
    #[command]
    fn has_children() -> bool;
    /// Whether a child has reported in time.
    #[command]
    fn is_followed() -> bool;
    /// A note has come, over a link that is strong enough.
    #[event]
    fn heard(heard: Heard) {}
    /// A note has gone on the air.
    #[event]
    fn said(note: Note, manner: Manner) {}
    /// A note has found no clear channel.
    #[event]
    fn was_refused(manner: Manner) {}
}
