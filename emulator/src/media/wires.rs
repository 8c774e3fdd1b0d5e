//! The medium `links`, where they may lose frames: each link is a wire of its own, with no MAC.

use motenet_components::net::LINK_KIND;
use motenet_components::net::frame::{HEADER_BYTES, SEQUENCE_AT};
use motenet_components::prelude::*;
use motenet_radio_models::{
    Alteration, Chip, Currents, Loss, LossyLinks, Meter, Path, RadioState, Usage,
};
use motenet_topologies::Topology;
use rand::RngCore;
use rand_xoshiro::SplitMix64;
use slab::Slab;

use super::channel::{Access, Channel, Reports, Tag};
use super::frame_counters::{FrameCounters, Outgoing};
use crate::engine::World;
use crate::scenario::TimeRange;
use crate::{Scenario, stream};

struct Wire {
    to: u32,
    delay: TimeRange,
    loss: f64,
    last_arrival: Micros,
}

struct InFlight {
    outgoing: Outgoing,
    from: u32,
    /// How often its sender and its receiver had crashed then.
    crashes: [u32; 2],
    fate: Fate,
}

enum Fate {
    Crosses {
        wire: usize,
    },
    Lost(Loss),
    /// It has left its sender, which may send the next.
    Left,
}

pub(super) struct Wires {
    /// Mote `m` sends on `wires[starts[m]..starts[m + 1]]`, which are sorted by receiver.
    starts: Vec<usize>,
    wires: Vec<Wire>,
    /// Under movement or a trace, by sender: the receivers that it has had, ascending, with their wires.
    used: Vec<Vec<(u32, u32)>>,
    delay: TimeRange,
    losses: LossyLinks,
    keeps_order: bool,
    delays: SplitMix64,
    in_flight: Slab<InFlight>,
    /// Wires have no radio, so a mote draws what a listening CC2420 does while it is up and switched on.
    meters: Vec<Meter>,
    currents: Currents,
    counters: FrameCounters,
}

impl Wires {
    pub(crate) fn new(scenario: &Scenario, topology: &Topology) -> Self {
        let (mut starts, mut wires) = (vec![0], Vec::new());
        for mote in topology.two_way().motes() {
            wires.extend(topology.links_from(mote).filter(|link| link.usable).map(|link| {
                Wire {
                    to: link.to,
                    delay: link
                        .properties
                        .delay
                        .map_or(scenario.delay(), |own| TimeRange { min: own.min, max: own.max }),
                    loss: link.properties.loss.unwrap_or(scenario.medium.loss()),
                    last_arrival: 0,
                }
            }));
            wires[starts[mote as usize]..].sort_unstable_by_key(|wire| wire.to);
            starts.push(wires.len());
        }
        let losses = LossyLinks::new(
            wires.iter().map(|wire| wire.loss),
            scenario.medium.bursts(),
            scenario.medium.duplicate.unwrap_or_default().0,
            stream(scenario.seed(), "losses").next_u64(),
        );
        Self {
            starts,
            wires,
            used: Vec::new(),
            delay: scenario.delay(),
            losses,
            keeps_order: !scenario.reorders(),
            delays: stream(scenario.seed(), "delays"),
            in_flight: Slab::new(),
            meters: vec![Meter::default(); topology.len()],
            currents: Chip::Cc2420.currents(),
            counters: FrameCounters::new(topology.len()),
        }
    }

    fn of(&self, mote: u32) -> std::ops::Range<usize> {
        self.starts[mote as usize]..self.starts[mote as usize + 1]
    }

    #[inline]
    fn find(&self, from: u32, to: u32) -> Option<usize> {
        let own = self.of(from);
        self.wires[own.clone()]
            .binary_search_by_key(&to, |wire| wire.to)
            .ok()
            .map(|index| own.start + index)
    }

    /// Sends along the paths that movement or a trace gives the sender now. A pair gets its wire when it first needs one.
    fn carry_along(&mut self, world: &mut World, from: u32, paths: &[Path], outgoing: &Outgoing) {
        let (to, mut is_carried) = (outgoing.addressee, false);
        self.used.resize(self.meters.len(), Vec::new());
        for path in paths
            .iter()
            .filter(|path| path.carries && (to == BROADCAST || path.to == u32::from(to)))
        {
            let used = &self.used[from as usize];
            let place = used.partition_point(|&(other, _)| other < path.to);
            let wire = match used.get(place) {
                Some(&(other, wire)) if other == path.to => wire as usize,
                _ => {
                    let wire = self.find(from, path.to).unwrap_or_else(|| {
                        self.wires.push(Wire {
                            to: path.to,
                            delay: self.delay,
                            loss: path.loss,
                            last_arrival: 0,
                        });
                        self.losses.add(path.loss);
                        self.wires.len() - 1
                    });
                    self.used[from as usize].insert(place, (path.to, wire as u32));
                    wire
                }
            };
            self.losses.set_up(wire, !world.links.is_cut(from, path.to));
            self.losses.set_loss(wire, world.links.loss(from, path.to).unwrap_or(path.loss));
            self.carry(world, from, wire, outgoing);
            is_carried = true;
        }
        if !is_carried && to != BROADCAST {
            outgoing.passage(from).lost(world, to.into(), Loss::OutOfRange);
        }
    }

    #[inline]
    fn carry(&mut self, world: &mut World, from: u32, wire: usize, outgoing: &Outgoing) {
        let copies = self.losses.carry(world.now(), wire);
        for _ in 0..copies.unwrap_or(1) {
            let Wire { to, delay, last_arrival, .. } = &mut self.wires[wire];
            let arrival = (world.now() + delay.pick(self.delays.next_u64())).max(*last_arrival);
            if self.keeps_order {
                *last_arrival = arrival;
            }
            let (to, fate) = (*to, copies.map_or_else(Fate::Lost, |_| Fate::Crosses { wire }));
            self.post(world, arrival, [from, to], outgoing, fate);
        }
    }

    #[inline]
    fn post(
        &mut self,
        world: &mut World,
        time: Micros,
        [from, to]: [u32; 2],
        outgoing: &Outgoing,
        fate: Fate,
    ) {
        let crashes = [from, to].map(|mote| world.crashes(mote));
        let key = self.in_flight.insert(InFlight { outgoing: *outgoing, from, crashes, fate });
        world.schedule(time, to, Tag::Step(key as u32).into());
    }
}

impl Channel for Wires {
    const IS_RADIO: bool = false;

    fn crash(&mut self, world: &mut World, mote: u32) {
        self.meters[mote as usize].enter(world.now(), RadioState::Down);
    }

    #[inline]
    fn is_on(&self, mote: u32) -> bool {
        self.meters[mote as usize].state() == RadioState::Listening
    }

    fn set_on(&mut self, world: &mut World, mote: u32, is_on: bool) {
        let state = if is_on { RadioState::Listening } else { RadioState::Asleep };
        self.meters[mote as usize].enter(world.now(), state);
    }

    #[inline]
    fn send(
        &mut self,
        world: &mut World,
        mote: u32,
        frame: &[u8],
        _: Access,
        reports: &mut Reports,
    ) {
        let outgoing = &mut Outgoing::default();
        outgoing.load(frame, reports);
        if self.is_on(mote) {
            outgoing.frame[SEQUENCE_AT] = self.counters.next_number(mote);
            outgoing.begin(world, mote, &mut self.counters);
            if let Some(mut dynamics) = world.dynamics.take() {
                let channel = dynamics.channel;
                let paths = dynamics.paths(world.now(), mote, channel);
                self.carry_along(world, mote, paths, outgoing);
                world.dynamics = Some(dynamics);
            } else if outgoing.addressee == BROADCAST {
                self.of(mote).for_each(|wire| self.carry(world, mote, wire, outgoing));
            } else if let Some(wire) = self.find(mote, outgoing.addressee.into()) {
                self.carry(world, mote, wire, outgoing);
            } else {
                outgoing.passage(mote).lost(world, outgoing.addressee.into(), Loss::OutOfRange);
            }
        }
        if frame[HEADER_BYTES] == LINK_KIND && self.is_on(mote) {
            reports.done.push_back((mote, true));
        } else {
            // The link paces itself by acks. An app that sends again when it is done would stop the clock.
            self.post(world, world.now() + outgoing.airtime(), [mote, mote], outgoing, Fate::Left);
        }
    }

    #[inline]
    fn step(&mut self, world: &mut World, mote: u32, key: u32, reports: &mut Reports) {
        let InFlight { outgoing, from, crashes, fate } = self.in_flight.remove(key as usize);
        let passage = outgoing.passage(from);
        let sender_lives = crashes[0] == world.crashes(from);
        match fate {
            Fate::Left if sender_lives => reports.done.push_back((mote, true)),
            Fate::Left => {}
            Fate::Lost(reason) => passage.lost(world, mote, reason),
            Fate::Crosses { .. } if !sender_lives => passage.lost(world, mote, Loss::SenderOff),
            Fate::Crosses { .. } if crashes[1] != world.crashes(mote) || !self.is_on(mote) => {
                passage.lost(world, mote, Loss::ReceiverOff);
            }
            Fate::Crosses { wire } if !self.losses.is_up(wire) => {
                passage.lost(world, mote, Loss::LinkDown)
            }
            Fate::Crosses { .. } => {
                passage.arrived(world, mote, None);
                outgoing.report(from, reports);
                world.hearers.push(mote, i8::MAX);
            }
        }
    }

    fn earshot(&self, mote: u32) -> impl Iterator<Item = u32> {
        self.wires[self.of(mote)].iter().map(|wire| wire.to)
    }

    fn alter(&mut self, _: &mut World, from: u32, to: u32, alteration: Alteration) {
        if let Some(wire) = self.find(from, to) {
            self.losses.set_up(wire, !alteration.is_cut);
            self.losses.set_loss(wire, alteration.loss.unwrap_or(self.wires[wire].loss));
        }
    }

    fn usage(&self, now: Micros, mote: u32) -> Usage {
        self.meters[mote as usize].usage(now, &self.currents)
    }

    fn currents(&self) -> &Currents {
        &self.currents
    }

    fn counters(&mut self) -> &mut FrameCounters {
        &mut self.counters
    }
}
