use crate::prelude::*;

/// The mote's clock and its one hardware alarm.
#[interface]
pub trait Alarm {
    /// The time on this mote's clock, which never runs backwards.
    #[command]
    fn now() -> Micros;
    /// Asks for a `woke` no later than `deadline`. Only the earliest request is kept.
    #[command]
    fn wake_by(deadline: Micros);
    /// Some user's deadline has come. Those still waiting must ask again.
    #[event]
    fn woke();
}
