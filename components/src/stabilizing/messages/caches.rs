//! A mote's own variables and its copies of its neighbours', as the view that its rules read.

use super::{Installation, Peers, Silence};
use crate::model::SHORT_PAYLOAD;
use crate::prelude::*;
use crate::stabilizing::{
    self, Choose, Goal, Move, Neighbor, Place, Rules, Shape, View, Write, renumber,
};

/// A mote's variables on air. Pointers hold addresses, as its port numbers mean nothing elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Beacon<S, L> {
    /// The sender's state.
    state: S,
    /// Its variables for the link to the receiver.
    link: L,
}

impl<S: stabilizing::State, L: stabilizing::State> Beacon<S, L> {
    /// Whether the variables fit in a message.
    pub fn fits() -> bool {
        let mut length = 0;
        stabilizing::encode(<(S, L)>::default(), |field| length += field.len());
        length <= SHORT_PAYLOAD
    }
}

impl<S: stabilizing::State, L: stabilizing::State> Encode for Beacon<S, L> {
    const SIZE: usize = SHORT_PAYLOAD;

    fn encode(&self, packet: &mut Packet) {
        stabilizing::encode((self.state, self.link), |field| packet.extend(field));
    }

    fn decode(bytes: &mut &[u8]) -> Option<Self> {
        stabilizing::decode(bytes).map(|(state, link)| Self { state, link })
    }
}

impl<S: stabilizing::State, L: stabilizing::State> Message for Beacon<S, L> {
    const KIND: u8 = 170;
    const NAME: &'static str = concat!(module_path!(), "::Beacon");
}

pub(super) type BeaconOf<R> = Beacon<<R as Rules>::State, <R as Rules>::Link>;

/// All that a rule set keeps on one mote.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caches<R: Rules> {
    rules: R,
    place: Place,
    address: Address,
    /// The mote's own state.
    pub state: R::State,
    /// Its variables for each port.
    pub links: PerPort<R::Link>,
    peers: Peers<BeaconOf<R>>,
    visible: VisiblePorts,
}

/// The ports that the rules see, which they number from 0.
#[state]
struct VisiblePorts {
    /// Only the first `count` are in use.
    ports: PerPort<Port>,
    count: usize,
}

impl VisiblePorts {
    #[inline]
    fn push(&mut self, port: Port) {
        self.ports[self.count as Port] = port;
        self.count += 1;
    }

    /// The port that the rules know by `number`.
    #[inline]
    fn port(&self, number: u32) -> Port {
        self.ports[number as Port]
    }

    /// The variables with their pointers as the rules number them.
    fn to_rules<S: stabilizing::State>(&self, variables: S) -> S {
        let visible = self.ports.split_at(self.count).0;
        renumber(variables, |port| Some(visible.binary_search(&port.try_into().ok()?).ok()? as u32))
    }

    /// The reverse.
    fn to_mote<S: stabilizing::State>(&self, variables: S) -> S {
        let visible = self.ports.split_at(self.count).0;
        renumber(variables, |number| Some((*visible.get(number as usize)?).into()))
    }
}

impl<R: Rules> Caches<R> {
    /// Whether a silent neighbour is left out. Where there is a token, it never is: a mote that
    /// wrongly gave up on a neighbour could make a second one.
    const FORGETS: bool = matches!((R::NEEDS.shape, R::NEEDS.goal), (Shape::Graph, Goal::Silence));

    /// Whether one broadcast serves all neighbours.
    const BROADCASTS: bool = size_of::<R::Link>() == 0;

    pub(super) fn new(
        rules: R,
        Installation { place, address, neighbours, .. }: Installation,
    ) -> Self {
        let ports = neighbours.len() as Port;
        let mut caches = Self {
            rules,
            place,
            address,
            state: R::State::default(),
            links: PerPort::new(ports),
            peers: Peers::new(neighbours),
            visible: VisiblePorts { ports: PerPort::new(ports), count: 0 },
        };
        caches.age();
        caches
    }

    /// Counts one pause, and leaves out the neighbours that have been silent for too long.
    pub(super) fn age(&mut self) {
        self.peers.age();
        self.visible.count = 0;
        for port in self.peers.ports() {
            if !Self::FORGETS || self.peers.is_present(port) {
                self.visible.push(port);
            }
        }
    }

    /// For observers: the neighbours that the mote would give up, and how near it is to that.
    pub fn silences(&self) -> impl Iterator<Item = (Address, Silence)> {
        self.peers.silences().filter(|_| Self::FORGETS)
    }

    /// `rest` is what followed the beacon in its packet.
    pub(super) fn hear(&mut self, from: Address, beacon: BeaconOf<R>, rest: &[u8]) {
        self.peers.hear(from, Some(beacon));
        self.peers.read_unheard(from, rest, self.address);
    }

    /// The `index`th message of a period, and whom it is for.
    pub(super) fn outgoing(&mut self, index: Port) -> Option<(Address, Packet)> {
        if !self.peers.ports().contains(&index) || Self::BROADCASTS && index > 0 {
            return None;
        }
        let to = if Self::BROADCASTS { BROADCAST } else { self.peers.address(index) };
        let mut packet = self.beacon(index).to_packet();
        if Self::FORGETS {
            self.peers.list_unheard(&mut packet);
        }
        Some((to, packet))
    }

    /// What the neighbour on `port` would be told now.
    fn beacon(&self, port: Port) -> BeaconOf<R> {
        let (state, link) = renumber((self.state, self.links[port]), |port| {
            (port < self.place.degree).then(|| self.peers.address(port as Port).into())
        });
        Beacon { state, link }
    }

    pub(super) fn enabled(&self) -> u32 {
        let mut count = 0;
        self.rules.moves(self, &mut |_| count += 1);
        count
    }

    pub(super) fn nth_move(&self, index: u32) -> Option<Move<R::State, R::Link>> {
        let (mut offered, mut chosen) = (0, None);
        self.rules.moves(self, &mut |candidate| {
            chosen = chosen.or((offered == index).then_some(candidate));
            offered += 1;
        });
        chosen
    }

    pub(super) fn write(&mut self, write: Write<R::State, R::Link>) {
        match write {
            Write::State(state) => self.state = self.visible.to_mote(state),
            Write::Link(port, link) => {
                self.links[self.visible.port(port)] = self.visible.to_mote(link)
            }
        }
    }

    /// Where the rules elect a leader: whom this mote takes for it.
    pub(super) fn belief(&self) -> Option<Belief> {
        let (leader, is_leader) =
            self.rules.leader(self.state).zip(self.rules.leads(self.state))?;
        Some(Belief { leader, is_leader })
    }

    /// A fault: fills the caches with junk.
    pub fn corrupt(&mut self, choose: &mut dyn Choose) {
        let (rules, address) = (&self.rules, self.address);
        self.peers.corrupt(choose, |choose| junk(rules, address, choose));
        if Self::FORGETS {
            self.peers.corrupt_lists(choose);
        }
    }

    /// A message that a fault could have left on its way here.
    pub fn junk(&self, choose: &mut dyn Choose) -> BeaconOf<R> {
        junk(&self.rules, self.address, choose)
    }
}

/// Any variables of a neighbour, whose pointers may lead to `here` or elsewhere.
fn junk<R: Rules>(rules: &R, here: Address, choose: &mut dyn Choose) -> BeaconOf<R> {
    let place = Place { id: choose.id(), degree: 2, first: false, last: false };
    let variables = (rules.any_state(place, choose), rules.any_link(choose));
    let (state, link) = renumber(variables, |port| Some(u32::from(here) + port));
    Beacon { state, link }
}

impl<R: Rules> View<R::State, R::Link> for Caches<R> {
    fn place(&self) -> Place {
        Place { degree: self.visible.count as u32, ..self.place }
    }

    fn state(&self) -> R::State {
        self.visible.to_rules(self.state)
    }

    fn link(&self, port: u32) -> R::Link {
        self.visible.to_rules(self.links[self.visible.port(port)])
    }

    fn neighbor(&self, port: u32) -> Neighbor<R::State, R::Link> {
        let Beacon { state, link } = self.peers.heard(self.visible.port(port));
        Neighbor { state, link, port: self.address.into() }
    }
}
