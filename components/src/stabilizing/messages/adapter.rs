//! The component that runs any rule set (Dolev, Israeli and Moran, 1993).
//!
//! It sends periodically, changed or not, since nothing else would repair a corrupt cache.

use super::caches::BeaconOf;
use super::{Caches, Cadence, Installation};
use crate::elections::Carries;
use crate::prelude::*;
use crate::stabilizing::{Role, Rules};

/// Enough for each layer of a composition to catch up. Some rules would otherwise fire for ever.
const MOST_MOVES_IN_A_TURN: u32 = 8;

/// Runs a rule set on this mote.
#[interface]
pub trait RunRules<R: Rules> {
    /// Begins anew. Fails with [`Error::Size`] if the variables do not fit in a message.
    #[command]
    fn start(rules: R, installation: Installation<'_>) -> Result<(), Error>;
    #[command]
    fn state() -> R::State;
    /// Where the rules elect a leader: whom this mote takes for it.
    #[command]
    fn belief() -> Option<Belief>;
    /// The critical section: the mote holds the token until this returns.
    #[event]
    fn privileged() {}
    /// The mote has fired its rules for this period.
    #[event]
    fn took_turn() {}
}

/// In each period: fires the enabled rules on cached states, and tells the neighbours.
#[state]
pub struct Adapter<R: Rules> {
    /// Public for observers and faults.
    pub caches: Option<Caches<R>>,
    cadence: Cadence,
    /// While a message is being sent: the index of the next.
    sending: Option<Port>,
}

#[component(
    provides(rules: RunRules<R>),
    uses(packets: Packets, beacons: Carries<BeaconOf<R>>, timer: Timer, random: Random, probe: Probe),
)]
impl<R: Rules> Adapter<R> {
    #[command(rules)]
    fn start(&mut self, rules: R, installation: Installation<'_>) -> Result<(), Error> {
        if !BeaconOf::<R>::fits() {
            return Err(Error::Size);
        }
        (self.caches, self.cadence) =
            (Some(Caches::new(rules, installation)), installation.cadence);
        self.pause();
        Ok(())
    }

    #[command(rules)]
    fn state(&mut self) -> R::State {
        self.caches.as_ref().map(|caches| caches.state).unwrap_or_default()
    }

    #[command(rules)]
    fn belief(&mut self) -> Option<Belief> {
        self.caches.as_ref()?.belief()
    }

    #[event(timer)]
    fn fired(&mut self) {
        self.pause();
        if let Some(caches) = &mut self.caches {
            caches.age();
        }
        for _ in 0..MOST_MOVES_IN_A_TURN {
            if self.fire_a_rule().is_none() {
                break;
            }
        }
        if self.sending.is_none() {
            self.transmit(0);
        }
        self.rules().took_turn();
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, _: Result<(), Error>) {
        if let Some(next) = self.sending.take_if(|_| kind == BeaconOf::<R>::KIND) {
            self.transmit(next);
        }
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if let Some((caches, (beacon, rest))) =
            self.caches.as_mut().zip(Message::split_first(bytes))
        {
            caches.hear(from.address, beacon, rest);
        }
    }

    /// The choice is random, which is fair to every rule and every layer.
    fn fire_a_rule(&mut self) -> Option<()> {
        let enabled = self.caches.as_ref()?.enabled();
        let index =
            if enabled > 1 { self.random().below(enabled) } else { enabled.checked_sub(1)? };
        let chosen = self.caches.as_ref()?.nth_move(index)?;
        if chosen.role == Role::Token {
            self.rules().privileged();
        }
        self.caches.as_mut()?.write(chosen.write);
        Some(())
    }

    fn transmit(&mut self, index: Port) {
        let Some(caches) = &mut self.caches else { return };
        let Some((to, packet)) = caches.outgoing(index) else { return };
        // A message that is refused is as good as lost, and the next period makes up for it.
        if self.packets().send(to, packet).is_ok() {
            self.sending = Some(index + 1);
            self.probe().sent(Traffic::Upkeep);
        }
    }

    fn pause(&mut self) {
        let draw = self.random().below(self.cadence.period);
        self.timer().start_one_shot(self.cadence.pause(draw));
    }
}

configuration! {
    /// Any rule set over best-effort packets.
    pub struct AdapterC<R: Rules>
        provides(rules: RunRules<R>)
        uses(packets: Packets, alarm: Alarm, random: Random, probe: Probe)
    {
        adapter: Adapter<R>,
        timer: MilliTimer,
    }
    self.rules -> adapter.rules;
    adapter.packets -> self.packets;
    adapter.timer -> timer.timer;
    adapter.random -> self.random;
    adapter.probe -> self.probe;
    timer.alarm -> self.alarm;
}
