//! GHS (Gallager, Humblet and Spira 1983). Fragments of the minimum spanning tree join along their
//! lightest outgoing links until one is left.
//!
//! Assumes a connected graph and FIFO links. The larger id on the last core link wins, after at
//! most 2E + 5n lg n messages.

use super::*;
use crate::prelude::*;

/// The election by GHS.
pub type GhsC = OnGraph<Ghs, Signal>;

const INFINITY: Weight = Weight { cost: u32::MAX, smaller_id: Id::MAX, larger_id: Id::MAX };

#[message(kind = 140)]
pub enum Signal {
    Connect { level: u8 },
    Initiate { level: u8, name: Weight, finding: bool },
    Test { level: u8, name: Weight },
    Accept,
    Reject,
    Report(Weight),
    ChangeRoot,
    Leader(Id),
}

impl Protocol for Signal {
    const BURST: u32 = 1;

    /// A mote has at most one request or answer of each sort under way on a link.
    fn backlog(_motes: u32) -> u32 {
        5
    }

    fn traffic(&self) -> Traffic {
        if matches!(self, Self::Leader(_)) { Traffic::Announcement } else { Traffic::Election }
    }
}

#[state]
#[derive(Copy)]
enum Edge {
    #[default]
    Basic,
    Branch,
    Rejected,
}

/// The rules of GHS.
#[state]
pub struct Ghs {
    edges: PerPort<Edge>,
    /// The ports, lightest first, and how many of them are known not to be basic.
    by_weight: PerPort<Port>,
    passed: Port,
    /// On each port, a connect, a test and a report may have to wait.
    deferred: PerPort<[Option<Signal>; 3]>,
    deferred_count: u32,
    level: u8,
    name: Weight,
    finding: bool,
    up: Port,
    probing: Option<Port>,
    pending: Port,
    best: Option<(Weight, Port)>,
}

impl Ghs {
    /// The ports whose links are in the tree.
    pub fn branches(&self) -> impl Iterator<Item = Port> {
        self.edges.entries().filter(|(_, edge)| **edge == Edge::Branch).map(|(port, _)| port)
    }
}

#[component(
    is GraphAlgorithm<Signal>,
    uses(me: Candidate, neighbours: Neighbours<Signal>, network: Network),
)]
impl Ghs {
    #[event(me)]
    fn start(&mut self) {
        let ports = self.network().ports();
        let mut by_weight = PerPort::new(ports);
        by_weight.iter_mut().zip(0..).for_each(|(place, port)| *place = port);
        by_weight.sort_unstable_by_key(|&port| self.network().weight(port));
        *self = Self {
            edges: PerPort::new(ports),
            deferred: PerPort::new(ports),
            by_weight,
            ..Self::default()
        };
        match self.lightest_basic() {
            Some(lightest) => self.connect(lightest),
            None => self.me().learn(self.me().id()),
        }
    }

    #[event(neighbours)]
    fn receive(&mut self, port: Port, signal: Signal) {
        self.handle_or_defer(port, signal);
        // Neither of these releases a deferred message, and a hub gets many of them.
        let mut changed = !matches!(signal, Signal::Connect { .. })
            && !matches!(signal, Signal::Test { level, .. } if level > self.level);
        while changed && self.deferred_count > 0 {
            let waiting = core::mem::take(&mut self.deferred_count);
            for port in self.deferred.ports() {
                for signal in core::mem::take(&mut self.deferred[port]).into_iter().flatten() {
                    self.handle_or_defer(port, signal);
                }
            }
            changed = self.deferred_count < waiting;
        }
    }

    fn handle_or_defer(&mut self, port: Port, signal: Signal) {
        let place = match signal {
            Signal::Connect { level } if level >= self.level && self.edges[port] == Edge::Basic => {
                0
            }
            Signal::Test { level, .. } if level > self.level => 1,
            Signal::Report(_) if port == self.up && self.finding => 2,
            _ => return self.handle(port, signal),
        };
        self.deferred[port][place] = Some(signal);
        self.deferred_count += 1;
    }

    fn handle(&mut self, port: Port, signal: Signal) {
        match signal {
            Signal::Connect { level } if level < self.level => {
                self.edges[port] = Edge::Branch;
                self.initiate(port);
            }
            Signal::Connect { .. } => {
                let (level, name) = (self.level.saturating_add(1), self.network().weight(port));
                self.neighbours().send(port, Signal::Initiate { level, name, finding: true });
            }
            Signal::Initiate { level, name, finding } => {
                (self.level, self.name, self.finding) = (level, name, finding);
                (self.up, self.best) = (port, None);
                for branch in self.edges.ports().filter(|&other| other != port) {
                    if self.edges[branch] == Edge::Branch {
                        self.initiate(branch);
                    }
                }
                if finding {
                    self.probe();
                }
            }
            Signal::Test { name, .. } if name != self.name => {
                self.neighbours().send(port, Signal::Accept)
            }
            Signal::Test { .. } if self.probing != Some(port) => {
                self.reject(port);
                self.neighbours().send(port, Signal::Reject);
            }
            Signal::Test { .. } | Signal::Reject => {
                self.reject(port);
                self.probe();
            }
            Signal::Accept => {
                self.probing = None;
                self.consider(self.network().weight(port), port);
            }
            Signal::Report(weight) if port != self.up => {
                self.pending = self.pending.saturating_sub(1);
                self.consider(weight, port);
            }
            Signal::Report(weight) if weight > self.best_weight() => self.change_root(),
            Signal::Report(INFINITY)
                if self.best_weight() == INFINITY && self.me().id() == self.name.larger_id =>
            {
                self.announce(self.name.larger_id, None);
            }
            Signal::Report(_) => {}
            Signal::ChangeRoot => self.change_root(),
            Signal::Leader(leader) => self.announce(leader, Some(port)),
        }
    }

    fn connect(&mut self, port: Port) {
        self.edges[port] = Edge::Branch;
        self.neighbours().send(port, Signal::Connect { level: self.level });
    }

    fn initiate(&mut self, port: Port) {
        self.pending = self.pending.saturating_add(self.finding.into());
        self.neighbours().send(
            port,
            Signal::Initiate { level: self.level, name: self.name, finding: self.finding },
        );
    }

    fn reject(&mut self, port: Port) {
        if self.edges[port] == Edge::Basic {
            self.edges[port] = Edge::Rejected;
        }
    }

    fn probe(&mut self) {
        self.probing = self.lightest_basic();
        match self.probing {
            Some(port) => {
                self.neighbours().send(port, Signal::Test { level: self.level, name: self.name })
            }
            None => self.try_to_report(),
        }
    }

    fn consider(&mut self, weight: Weight, port: Port) {
        if weight < self.best_weight() {
            self.best = Some((weight, port));
        }
        self.try_to_report();
    }

    fn try_to_report(&mut self) {
        if self.pending == 0 && self.probing.is_none() {
            self.finding = false;
            self.neighbours().send(self.up, Signal::Report(self.best_weight()));
        }
    }

    fn change_root(&mut self) {
        match self.best {
            Some((_, port)) if self.edges[port] == Edge::Branch => {
                self.neighbours().send(port, Signal::ChangeRoot)
            }
            Some((_, port)) => self.connect(port),
            None => {}
        }
    }

    fn announce(&mut self, leader: Id, from: Option<Port>) {
        self.me().learn(leader);
        for branch in self.edges.ports().filter(|&port| Some(port) != from) {
            if self.edges[branch] == Edge::Branch {
                self.neighbours().send(branch, Signal::Leader(leader));
            }
        }
    }

    fn lightest_basic(&mut self) -> Option<Port> {
        loop {
            let port = *self.by_weight.get(usize::from(self.passed))?;
            if self.edges[port] == Edge::Basic {
                return Some(port);
            }
            self.passed += 1;
        }
    }

    fn best_weight(&self) -> Weight {
        self.best.map_or(INFINITY, |(weight, _)| weight)
    }
}
