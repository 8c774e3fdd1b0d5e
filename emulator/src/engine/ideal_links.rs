//! Ideal links: every message arrives, after a random delay.
//!
//! They stay reliable under faults, so that a run is the same up to its first fault: a message waits
//! while its link is cut, and one that is lost is sent again a round trip later.

use std::collections::BTreeMap;
use std::ops::Range;

use motenet_components::model::{Micros, Packet, Port};
use motenet_radio_models::Loss;
use rand::RngCore;
use rand_distr::{Distribution, Geometric};
use rand_xoshiro::SplitMix64;
use slab::Slab;

use super::World;
use super::event::{Event, INLINE, Kind, Short};
use super::motes::MoteState;
use crate::network::{Peer, Survey};
use crate::observe::trace::{Purpose, What};
use crate::scenario::TimeRange;
use crate::{Layout, Scenario, stream};

/// No message is lost more often than this.
const MOST_LOST: u64 = 100_000;

pub(crate) struct IdealLinks {
    /// Whether nothing but its bytes matters about a message: no fault can cut it, and nobody asks
    /// when it was sent. Then a short one travels inside its event.
    pub(crate) plain: bool,
    delay: TimeRange,
    /// By wire, if the topology has its own.
    delays: Vec<TimeRange>,
    random: SplitMix64,
    /// All ones where links keep their order. Elsewhere it is 0, so that no arrival holds up the next.
    order_mask: Micros,
    /// By wire: when its last message arrives. A mote's first wire keeps that in its [`MoteState`].
    last_arrivals: Vec<Micros>,
    in_flight: Slab<InFlight>,
    /// By mote: what waits for its first boot, or for a cut link, oldest first.
    held: BTreeMap<u32, Vec<usize>>,
}

/// A message on its way, with all that faults and traces need to know.
struct InFlight {
    packet: Packet,
    from: u32,
    to: Peer,
    sent_at: Micros,
    /// How often its sender and its receiver had crashed then.
    crashes: [u32; 2],
}

impl IdealLinks {
    pub(crate) fn new(scenario: &Scenario, layout: &Layout) -> Self {
        let (delay, topology) = (scenario.delay(), layout.topology());
        let own_delay = |mote, peer: &Peer| {
            let own = topology.link(mote, peer.mote).delay;
            own.map_or(delay, |own| TimeRange { min: own.min, max: own.max })
        };
        let motes = layout.motes().filter(|_| topology.has_delays());
        Self {
            plain: false,
            delay,
            delays: motes
                .flat_map(|mote| layout.peers(mote).iter().map(move |peer| own_delay(mote, peer)))
                .collect(),
            random: stream(scenario.seed(), "delays"),
            order_mask: if scenario.reorders() { 0 } else { Micros::MAX },
            last_arrivals: vec![0; layout.wires().len()],
            in_flight: Slab::new(),
            held: BTreeMap::new(),
        }
    }

    pub(crate) fn delay_bound(&self) -> Micros {
        self.delays.iter().map(|delay| delay.max).max().unwrap_or(self.delay.max)
    }

    pub(crate) fn survey(&self, layout: &Layout) -> Survey {
        let mut longest = vec![None; layout.components().count];
        for (peer, delay) in layout.wires().iter().zip(&self.delays) {
            let longest = &mut longest[layout.component(peer.mote)];
            *longest = Some(delay.max).max(*longest);
        }
        let delay_bounds = longest.iter().map(|delay| delay.unwrap_or(self.delay.max)).collect();
        Survey { retries: Vec::new(), delay_bounds }
    }

    /// The memory that a short message takes on its way, which is less while [`Self::plain`] holds.
    pub(crate) fn bytes_under_way(is_plain: bool) -> usize {
        size_of::<Event>() + if is_plain { 0 } else { size_of::<InFlight>() }
    }

    pub(crate) fn are_alike(&self) -> bool {
        self.delays.is_empty()
    }
}

impl World {
    /// Sends over a link while [`IdealLinks::plain`] holds.
    #[inline(always)]
    pub(crate) fn send_plain(
        &mut self,
        state: &mut MoteState,
        mote: u32,
        port: Port,
        packet: Short,
    ) -> u32 {
        let (to, arrival) = self.depart(state, mote, port, packet, self.ideal_links.delay);
        self.queue.push(arrival, Event::delivery(to.mote, to.port, packet));
        to.mote
    }

    pub(crate) fn send_tracked(
        &mut self,
        state: &mut MoteState,
        from: u32,
        port: Port,
        packet: Packet,
    ) {
        let delay = self
            .ideal_links
            .delays
            .get(self.layout.wire(from, port))
            .copied()
            .unwrap_or(self.ideal_links.delay);
        let lost = self.lose_some(from, port);
        let wait = lost.saturating_mul(2 * delay.max + 1).min(1 << 50);
        let delay = TimeRange { min: delay.min + wait, max: delay.max + wait };
        let (to, arrival) = self.depart(state, from, port, Short::of(&packet), delay);
        state.load = state.load.saturating_add(lost as u32);
        self.frames.sent += lost;
        self.frames.bytes += lost * packet.len() as u64;
        (0..lost).for_each(|_| self.frames.lost.add(Loss::LinkLoss));
        packet.iter().skip(INLINE).for_each(|&byte| self.digest(byte.into()));
        self.record(from, |world| What::Sent {
            to: Some(to.mote),
            message: world.describe(&packet),
            purpose: Purpose::Message,
            is_retry: false,
        });
        let crashes = [from, to.mote].map(|mote| self.crashes(mote));
        let key = self.ideal_links.in_flight.insert(InFlight {
            packet,
            from,
            to,
            sent_at: self.now(),
            crashes,
        });
        self.queue.push(arrival, Event::new(Kind::InFlight, to.mote, key as u64));
    }

    /// How often a message is lost before it gets through, on a link that a fault has made lossy.
    fn lose_some(&mut self, from: u32, port: Port) -> u64 {
        let to = self.layout.peers(from).get(usize::from(port));
        let loss = to.and_then(|to| self.links.loss(from, to.mote)).filter(|&loss| loss < 1.0);
        let tries = loss.and_then(|loss| Geometric::new(1.0 - loss).ok());
        tries.map_or(0, |tries| tries.sample(&mut self.ideal_links.random).min(MOST_LOST))
    }

    /// Counts a message, and says where and when it arrives.
    #[inline(always)]
    fn depart(
        &mut self,
        state: &mut MoteState,
        mote: u32,
        port: Port,
        packet: Short,
        delay: TimeRange,
    ) -> (Peer, Micros) {
        let (to, last_arrival) = if port == 0 && state.degree > 0 {
            (state.first_peer, &mut state.last_arrival)
        } else {
            assert!(port < state.degree, "it sent on port {port}, which it does not have");
            let wire = self.layout.wire(mote, port);
            (self.layout.wires()[wire], &mut self.ideal_links.last_arrivals[wire])
        };
        let arrival = self.queue.now() + delay.pick(self.ideal_links.random.next_u64());
        let arrival = arrival.max(*last_arrival);
        *last_arrival = arrival & self.ideal_links.order_mask;
        state.load = state.load.wrapping_add(1);
        self.frames.sent += 1;
        self.frames.bytes += packet.len() as u64;
        let bytes = packet.0 as u64 ^ ((packet.0 >> 64) as u64).rotate_left(23);
        self.digest(arrival ^ u64::from(to.mote) << 32 ^ bytes.rotate_left(20));
        (to, arrival)
    }

    /// The message of a [`Kind::InFlight`] event and its port, unless it is lost or has to wait.
    pub(crate) fn unpack(&mut self, key: usize) -> Option<(Port, Packet)> {
        let InFlight { from, to: Peer { mote, .. }, .. } = self.ideal_links.in_flight[key];
        if !self.has_booted(mote) || !self.links.passes(self.layout.topology(), from, mote) {
            self.ideal_links.held.entry(mote).or_default().push(key);
            return None;
        }
        let InFlight { packet, from, to, sent_at, crashes } =
            self.ideal_links.in_flight.remove(key);
        let reason = if crashes[0] != self.crashes(from) {
            Loss::SenderOff
        } else if crashes[1] != self.crashes(mote) || !self.is_up(mote) {
            Loss::ReceiverOff
        } else {
            self.frames.received += 1;
            self.handed_over(mote, sent_at);
            self.record(mote, |world| What::Received {
                from,
                sent_at,
                message: world.describe(&packet),
                dbm: None,
            });
            return Some((to.port, packet));
        };
        self.frames.lost.add(reason);
        self.record(mote, |world| What::Lost {
            from,
            sent_at,
            message: world.describe(&packet),
            reason,
        });
        None
    }

    /// What has waited for these motes, each with its mote, oldest first.
    pub(crate) fn take_held(&mut self, motes: Range<u32>) -> Vec<(u32, usize)> {
        if self.ideal_links.held.is_empty() {
            return Vec::new();
        }
        let held = self.ideal_links.held.extract_if(motes, |_, _| true);
        held.flat_map(|(mote, keys)| keys.into_iter().map(move |key| (mote, key))).collect()
    }
}
