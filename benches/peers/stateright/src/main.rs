//! The lossy flood of `benches/speed/check.rs`, as actors of the `stateright` crate.
//!
//! `flood_stateright N [ring|complete] [STATES]` checks such a network of N motes, and prints the number of states.
//! It stops early once it has seen STATES of them.

use std::borrow::Cow;
use std::time::Duration;

use stateright::actor::{Actor, ActorModel, Id, LossyNetwork, Network, Out, model_timeout};
use stateright::{Checker, Expectation, Model};

#[derive(Clone)]
struct Flood {
    id: u32,
    peers: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct State {
    best: u32,
    sending: Option<u32>,
}

impl Flood {
    /// The timer stands for the radio's `send_done`.
    fn send(&self, best: u32, out: &mut Out<Self>) -> Option<u32> {
        out.broadcast(&self.peers, &best);
        out.set_timer((), model_timeout());
        Some(best)
    }
}

impl Actor for Flood {
    type Msg = u32;
    type State = State;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, out: &mut Out<Self>) -> State {
        State { best: self.id, sending: self.send(self.id, out) }
    }

    fn on_msg(&self, _: Id, state: &mut Cow<State>, _: Id, heard: u32, out: &mut Out<Self>) {
        if heard > state.best {
            let sending = state.sending.or_else(|| self.send(heard, out));
            *state.to_mut() = State { best: heard, sending };
        }
    }

    fn on_timeout(&self, _: Id, state: &mut Cow<State>, _: &(), out: &mut Out<Self>) {
        let is_stale = state.sending != Some(state.best);
        state.to_mut().sending = if is_stale { self.send(state.best, out) } else { None };
    }
}

fn main() {
    let motes: usize =
        std::env::args().nth(1).and_then(|text| text.parse().ok()).expect("usage: N");
    let strides: Vec<_> = match std::env::args().nth(2).as_deref() {
        None | Some("ring") => vec![1, motes - 1],
        Some("complete") => (1..motes).collect(),
        Some(other) => panic!("no such network: {other}"),
    };
    let flood = |mote: usize| Flood {
        id: mote as u32 + 1,
        peers: strides.iter().map(|stride| Id::from((mote + stride) % motes)).collect(),
    };
    let checker = ActorModel::new((), ())
        .actors((0..motes).map(flood))
        .init_network(Network::new_ordered([]))
        .lossy_network(LossyNetwork::Yes)
        .property(Expectation::Always, "no mote knows less than its own id", |_, network| {
            (1..).zip(&network.actor_states).all(|(id, state)| state.best >= id)
        })
        .checker()
        .spawn_dfs();
    let checker =
        match std::env::args().nth(3).map(|text| text.parse().expect("a number of states")) {
            Some(most) => {
                while !checker.is_done() && checker.unique_state_count() < most {
                    std::thread::sleep(Duration::from_millis(10));
                }
                checker
            }
            None => checker.join(),
        };
    assert!(checker.discoveries().is_empty());
    println!("{{\"states\": {}}}", checker.unique_state_count());
}
