extern crate std;

use std::collections::BTreeMap;
use std::vec::Vec;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::model::Parameters;
use crate::net::{ReliableLink, Retries};
use crate::prelude::*;

const DELAY: Micros = 1000;
const LIMIT: u32 = 40;
/// Even seeds run as on wires, and odd ones as on a radio.
const TIMINGS: [Retries; 2] =
    [Retries::on_wires(DELAY, LIMIT), Retries::on_channel(2 * DELAY as u32 + 1, 3, LIMIT)];

/// One mote's surroundings, which note what the link asks for.
struct Host {
    now: Micros,
    alarm: Deadline,
    random: Xoshiro256PlusPlus,
    outgoing: Option<(Address, Packet)>,
    handed_over: Option<(Port, Packet)>,
    silent: Vec<Port>,
    retries: Retries,
    parameters: Parameters,
}

impl PacketsProvider for Host {
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        assert_eq!(self.outgoing.replace((to, packet)), None);
        Ok(())
    }
}

impl Provisioned for Host {
    fn profile(&self) -> Profile {
        Profile {
            ports: 2,
            retries: self.retries,
            parameters: self.parameters,
            ..Profile::default()
        }
    }
}

impl AlarmProvider for Host {
    fn now(&mut self) -> Micros {
        self.now
    }

    fn wake_by(&mut self, deadline: Micros) {
        self.alarm.0 = self.alarm.0.min(deadline);
    }
}

impl RandomProvider for Host {
    fn below(&mut self, bound: u32) -> u32 {
        self.random.random_range(0..bound.max(1))
    }
}

impl ProbeProvider for Host {
    fn assumption_broken(&mut self, what: &'static str) {
        panic!("broken: {what}");
    }
}

impl LinkUser for Host {
    fn receive(&mut self, port: Port, bytes: &[u8]) {
        assert_eq!(self.handed_over.replace((port, Packet::new(bytes).unwrap())), None);
    }
}

impl ConnectionsUser for Host {
    fn silent(&mut self, port: Port) {
        self.silent.push(port);
    }
}

const FORWARD: Port = 0;
const BACKWARD: Port = 1;

/// A ring on wires that lose, copy and reorder. A message is `[hops left, label]`.
struct Ring {
    motes: Vec<(Mote<ReliableLink>, Host)>,
    loss: f64,
    /// While it is set, every send ends in this error and nothing goes out.
    refusal: Option<Error>,
    random: Xoshiro256PlusPlus,
    /// Keyed by arrival, and by a number that keeps keys apart: `(from, to, packet)`.
    on_wires: BTreeMap<(Micros, u32), (Address, Address, Packet)>,
    /// The labels handed over at each mote.
    labels: Vec<Vec<u8>>,
}

impl Ring {
    fn new(size: usize, loss: f64, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let host = |_| Host {
            now: 0,
            alarm: Deadline::default(),
            random: Xoshiro256PlusPlus::from_rng(&mut random),
            outgoing: None,
            handed_over: None,
            silent: Vec::new(),
            retries: TIMINGS[seed as usize % 2],
            parameters: Parameters::default(),
        };
        let motes = (0..size).map(host).map(|host| (Mote::default(), host)).collect();
        let labels = std::vec![Vec::new(); size];
        let mut ring =
            Self { motes, loss, refusal: None, random, on_wires: BTreeMap::new(), labels };
        (0..size).for_each(|mote| ring.boot(mote));
        ring
    }

    fn boot(&mut self, mote: usize) {
        let size = self.motes.len();
        let (link, host) = &mut self.motes[mote];
        *link = Mote::default();
        for neighbour in [mote + 1, mote + size - 1] {
            link.enter(host).connections().connect((neighbour % size) as Address);
        }
        self.reserve(mote, 8);
    }

    fn reserve(&mut self, mote: usize, backlog: u32) {
        let (link, host) = &mut self.motes[mote];
        link.enter(host).link().reserve(backlog, 1);
        link.enter(host).link().route(BACKWARD, FORWARD);
    }

    /// Gives a mote's queues room for this backlog and one more, and no spare.
    fn cramp(&mut self, mote: usize, backlog: u32) {
        let key = ReliableLink::DESCRIPTION.parameters[0].key;
        self.motes[mote].1.parameters.insert(key, backlog + 1).unwrap();
        self.reserve(mote, backlog);
    }

    fn send(&mut self, mote: usize, hops: u8, label: u8) {
        self.send_with(Attributes::empty(), mote, hops, label);
    }

    fn send_with(&mut self, attributes: Attributes, mote: usize, hops: u8, label: u8) {
        let (link, host) = &mut self.motes[mote];
        link.enter(host)
            .link()
            .send(FORWARD, Packet::new(&[hops, label]).unwrap().with(attributes));
        self.settle(mote);
    }

    fn settle(&mut self, mote: usize) {
        let (link, host) = &mut self.motes[mote];
        loop {
            if let Some((_, message)) = host.handed_over.take() {
                self.labels[mote].push(message[1]);
                if message[0] > 1 {
                    let onward = Packet::new(&[message[0] - 1, message[1]]).unwrap();
                    link.enter(host).link().send(FORWARD, onward);
                }
            } else if let Some((to, packet)) = host.outgoing.take() {
                for _ in 0..self.random.random_range(1..=2) {
                    let key =
                        (host.now + self.random.random_range(1..=DELAY), self.random.random());
                    if !self.random.random_bool(self.loss) && self.refusal.is_none() {
                        self.on_wires.insert(key, (mote as Address, to, packet));
                    }
                }
                link.enter(host).packets().send_done(packet[0], self.refusal.map_or(Ok(()), Err));
            } else if !link.run_task(host) {
                return;
            }
        }
    }

    /// Runs until `end`, and says whether nothing was left to do.
    fn run(&mut self, end: Micros) -> bool {
        loop {
            let alarms = self.motes.iter().map(|(_, host)| host.alarm.0).zip(0..);
            let (alarm, sleeper) = alarms.min().unwrap();
            let arrival = self.on_wires.keys().next().map_or(NEVER, |key| key.0);
            let now = alarm.min(arrival);
            if now > end {
                return now == NEVER;
            }
            self.motes.iter_mut().for_each(|(_, host)| host.now = now);
            if alarm < arrival {
                let (link, host) = &mut self.motes[sleeper];
                host.alarm = Deadline::default();
                link.enter(host).alarm().woke();
                self.settle(sleeper);
            } else if let Some((_, (address, to, packet))) = self.on_wires.pop_first() {
                let (link, host) = &mut self.motes[usize::from(to)];
                link.enter(host).packets().receive(Origin { address, margin: 30 }, &packet);
                self.settle(to.into());
            }
        }
    }
}

const LONG: Micros = 1_000_000_000;

#[test]
fn messages_arrive_once_and_in_order() {
    for seed in 0..50 {
        let mut ring = Ring::new(3, 0.5, seed);
        (0..8).for_each(|label| ring.send(0, 2, label));
        assert!(ring.run(LONG));
        assert_eq!(ring.labels[1..], [[0, 1, 2, 3, 4, 5, 6, 7]; 2], "seed {seed}");
    }
}

#[test]
fn a_ring_with_the_smallest_queues_does_not_deadlock() {
    for seed in 0..50 {
        let mut ring = Ring::new(5, 0.4, seed);
        (0..5).for_each(|mote| ring.cramp(mote, 1));
        (0..5).for_each(|mote| ring.send(mote, 20, mote as u8));
        assert!(ring.run(LONG));
        assert!(ring.labels.iter().all(|labels| labels.len() == 20), "seed {seed}");
    }
}

#[test]
fn a_sender_that_reboots_at_once_is_heard_again() {
    for seed in 0..200 {
        let mut ring = Ring::new(3, 0.3, seed);
        (0..4).for_each(|label| ring.send(0, 1, label));
        ring.run(seed * 30);
        ring.boot(0);
        (10..14).for_each(|label| ring.send(0, 1, label));
        assert!(ring.run(LONG));
        let (old, new): (Vec<u8>, Vec<u8>) = ring.labels[1].iter().partition(|&&label| label < 10);
        assert!([0, 1, 2, 3].starts_with(&old), "seed {seed}: {old:?}");
        assert_eq!(new, [10, 11, 12, 13], "seed {seed}");
    }
}

#[test]
fn a_receiver_that_reboots_misses_nothing() {
    for seed in 0..200 {
        let mut ring = Ring::new(3, 0.3, seed);
        (0..4).for_each(|label| ring.send(0, 1, label));
        ring.run(seed * 30);
        ring.boot(1);
        assert!(ring.run(LONG));
        ring.labels[1].sort_unstable();
        ring.labels[1].dedup();
        assert_eq!(ring.labels[1], [0, 1, 2, 3], "seed {seed}");
    }
}

#[test]
fn silence_is_reported_once_and_the_link_keeps_trying() {
    let mut ring = Ring::new(3, 1.0, 0);
    ring.send(0, 1, 7);
    ring.run(Micros::from(LIMIT) * 2 * DELAY);
    assert!(ring.motes[0].1.silent.is_empty());
    assert!(!ring.run(60_000_000));
    assert_eq!(ring.motes[0].1.silent, [FORWARD]);
    ring.loss = 0.0;
    assert!(ring.run(LONG));
    assert_eq!(ring.labels[1], [7]);
}

#[test]
fn a_busy_channel_is_not_taken_for_a_silent_neighbour() {
    let mut ring = Ring::new(3, 0.0, 1);
    ring.refusal = Some(Error::Busy);
    ring.send(0, 1, 7);
    assert!(!ring.run(600_000_000));
    ring.refusal = None;
    assert!(ring.run(LONG));
    assert_eq!((&ring.labels[1][..], &ring.motes[0].1.silent[..]), (&[7][..], &[][..]));
}

#[test]
fn the_retry_limit_grows_to_suit_an_unforeseen_loss() {
    // About one exchange in 45 succeeds, so four messages in ten need more than the limit given.
    for seed in 0..6 {
        let mut ring = Ring::new(3, 0.9, seed);
        for label in 0..100 {
            ring.send(0, 1, label);
            assert!(ring.run(100 * LONG));
        }
        assert!(ring.labels[1].iter().copied().eq(0..100));
        assert!(ring.motes[0].1.silent.len() <= 3, "seed {seed}: {:?}", ring.motes[0].1.silent);
    }
}

#[test]
fn a_dead_neighbour_does_not_hold_up_the_other_port() {
    let mut ring = Ring::new(3, 0.0, 1);
    let (link, host) = &mut ring.motes[2];
    link.enter(host).connections().disconnect(FORWARD);
    let (link, host) = &mut ring.motes[0];
    host.retries = Retries::on_channel(2 * DELAY as u32 + 1, 1000, LIMIT);
    link.enter(host).link().send(BACKWARD, Packet::new(&[1, 0]).unwrap());
    // By then the dead port's own waits have grown to 3 s.
    for label in 0..20 {
        let now = 20_000_000 + Micros::from(label) * 1_000_000;
        ring.run(now);
        ring.motes[0].1.now = now;
        ring.send(0, 1, label);
        ring.run(now + 20 * DELAY);
        assert_eq!(ring.labels[1].last(), Some(&label));
    }
}

#[test]
fn a_flush_keeps_only_the_message_that_has_set_out() {
    let mut ring = Ring::new(3, 0.0, 1);
    (0..3).for_each(|label| ring.send(0, 1, label));
    let (link, host) = &mut ring.motes[0];
    link.enter(host).connections().flush();
    ring.send(0, 1, 9);
    assert!(ring.run(LONG));
    assert_eq!(ring.labels[1], [0, 9]);
}

#[test]
fn a_message_is_superseded_only_in_a_full_queue_and_before_it_sets_out() {
    let mut ring = Ring::new(3, 0.0, 1);
    ring.cramp(0, 4);
    ring.send_with(Attributes::SUPERSEDES, 0, 1, 0);
    ring.send(0, 1, 100);
    (1..30).for_each(|label| ring.send_with(Attributes::SUPERSEDES, 0, 1, label));
    assert!(ring.run(LONG));
    assert_eq!(ring.labels[1], [0, 100, 28, 29]);
}

#[test]
fn upkeep_waits_once_and_holds_nothing_up() {
    let mut ring = Ring::new(3, 0.0, 1);
    ring.cramp(0, 1);
    // Mote 0's queue stays full, as its far end takes nothing.
    let (link, host) = &mut ring.motes[1];
    link.enter(host).link().route(BACKWARD, NOWHERE);
    [5, 6, 5, 6].into_iter().for_each(|label| ring.send_with(Attributes::UPKEEP, 0, 1, label));
    ring.send(2, 1, 9);
    assert!(!ring.run(1_000_000));
    assert_eq!(ring.labels[..2], [&[9][..], &[]]);
    ring.reserve(1, 8);
    ring.settle(1);
    assert!(ring.run(LONG));
    assert_eq!(ring.labels[1], [5, 6]);
}
