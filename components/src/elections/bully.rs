//! The bully election (Garcia-Molina 1982, as Coulouris et al. teach it). A mote asks all higher
//! ones whether they are alive, and leads if none answers in time.
//!
//! Assumes a complete graph, known ids, and a bound on the delay. The largest live id wins. With all n alive that takes
//! 0 to n(n - 1) ELECTIONs and ANSWERs, and n - 1 COORDINATORs. After the highest has crashed, it takes at best one
//! ELECTION, at worst n(n - 1)/2 and (n - 1)(n - 2)/2 ANSWERs, and n - 2 COORDINATORs.

use core::cmp::Ordering::{self, Greater, Less};

use super::*;
use crate::prelude::*;

/// The bully election.
pub type BullyC = OnGraph<Bully, Call>;

#[message(kind = 143)]
pub enum Call {
    Election,
    Answer,
    Coordinator(Id),
}

impl Protocol for Call {
    /// An ANSWER and a COORDINATOR.
    fn backlog(_motes: u32) -> u32 {
        2
    }

    fn traffic(&self) -> Traffic {
        if matches!(self, Self::Coordinator(_)) { Traffic::Announcement } else { Traffic::Election }
    }
}

/// What a mote waits for. The number is for how many link delays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Wait {
    /// Its own COORDINATOR must arrive before it leads, so that a lower leader steps down first.
    Office = 1,
    /// A round trip.
    Answer = 2,
    /// The highest live mote must be asked, wait for answers itself, and announce.
    Coordinator = 4,
}

/// For so many link delays after a COORDINATOR, ELECTIONs of the same election may still arrive.
const STRAGGLING: Micros = 3;

/// The rules of the bully election.
#[state]
pub struct Bully {
    has_called: bool,
    coordinator: Option<Id>,
    wait: Option<Wait>,
    due: Deadline,
    /// From then on, a message belongs to a new election.
    over: Deadline,
}

#[component(
    is GraphAlgorithm<Call>,
    uses(me: Candidate, neighbours: Neighbours<Call>, network: Network, provision: Provision, alarm: Alarm),
)]
impl Bully {
    #[event(me)]
    fn reset(&mut self) {
        *self = Self::default();
    }

    #[event(me)]
    fn start(&mut self) {
        self.post(Task::Initiate);
    }

    /// A mote that a COORDINATOR has woken has nothing to ask.
    #[task]
    fn initiate(&mut self) {
        if self.coordinator.is_none() {
            self.call_election();
        }
    }

    fn call_election(&mut self) {
        if !core::mem::replace(&mut self.has_called, true) {
            let asked = self.send_to(Greater, Call::Election);
            match self.coordinator {
                None if asked == 0 => self.announce(),
                None => self.wait_for(Wait::Answer),
                Some(_) => {}
            }
        }
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, call: Call) {
        if self.alarm().now() >= self.over.0 {
            *self = Self::default();
        }
        match call {
            Call::Election => {
                self.neighbours().send(port, Call::Answer);
                self.call_election();
            }
            Call::Answer if self.wait == Some(Wait::Answer) => self.wait_for(Wait::Coordinator),
            Call::Coordinator(id) if Some(id) > self.coordinator => self.accept(id),
            Call::Answer | Call::Coordinator(_) => {}
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if self.alarm().now() < self.due.0 {
            return self.alarm().wake_by(self.due.0);
        }
        self.due = Deadline::default();
        match self.wait.take() {
            Some(Wait::Answer) => self.announce(),
            Some(Wait::Office) => self.accept(self.me().id()),
            Some(Wait::Coordinator) => {
                *self = Self::default();
                self.call_election();
            }
            None => {}
        }
    }

    fn announce(&mut self) {
        self.send_to(Less, Call::Coordinator(self.me().id()));
        self.wait_for(Wait::Office);
    }

    fn accept(&mut self, coordinator: Id) {
        (self.coordinator, self.wait, self.due) = (Some(coordinator), None, Deadline::default());
        self.over = self.after(STRAGGLING);
        self.me().overrule(coordinator);
    }

    fn wait_for(&mut self, wait: Wait) {
        (self.wait, self.due) = (Some(wait), self.after(wait as Micros));
        self.alarm().wake_by(self.due.0);
    }

    fn after(&mut self, delays: Micros) -> Deadline {
        let time = self.provision().link_delay().saturating_add(1).saturating_mul(delays);
        Deadline(self.alarm().now().saturating_add(time))
    }

    /// Sends to all higher motes or to all lower ones, and counts them. A link's weight has the ids at its ends.
    fn send_to(&mut self, side: Ordering, call: Call) -> Port {
        let (id, mut count) = (self.me().id(), 0);
        for port in 0..self.network().ports() {
            if (self.network().weight(port).larger_id > id) == (side == Greater) {
                self.neighbours().send(port, call);
                count += 1;
            }
        }
        count
    }
}
