//! The virtual ring: a tour round a breadth-first tree of each component.

use motenet_components::interfaces::RingPorts;
use motenet_components::model::Port;

use super::Layout;

#[derive(Debug)]
pub(super) struct Tour {
    /// By wire: the tree ports after and before it, if it is one itself.
    turns: Vec<Option<RingPorts>>,
    /// By mote: the port by which the tour arrives for the visit at which it competes.
    homes: Vec<Option<Port>>,
    /// By component.
    pub(crate) longest_hops: Vec<u32>,
}

impl Tour {
    pub(crate) fn new(layout: &Layout) -> Self {
        let motes = layout.motes().len();
        let mut tour = Self {
            turns: vec![None; layout.wires().len()],
            homes: vec![None; motes],
            longest_hops: vec![1; layout.components().count],
        };
        let mut reached = vec![false; motes];
        for root in layout.motes() {
            if !std::mem::replace(&mut reached[root as usize], true) {
                tour.grow_tree(layout, root, &mut reached);
                tour.measure(layout, root);
            }
        }
        tour
    }

    pub(crate) fn home(&self, mote: u32) -> Option<Port> {
        self.homes[mote as usize]
    }

    pub(crate) fn turn(&self, wire: usize) -> Option<RingPorts> {
        self.turns[wire]
    }

    fn grow_tree(&mut self, layout: &Layout, root: u32, reached: &mut [bool]) {
        let mut frontier = std::collections::VecDeque::from([root]);
        let mut tree_ports = Vec::new();
        while let Some(mote) = frontier.pop_front() {
            tree_ports.clear();
            tree_ports.extend(self.home(mote));
            for (peer, port) in layout.peers(mote).iter().zip(0..Port::MAX) {
                if !std::mem::replace(&mut reached[peer.mote as usize], true) {
                    self.homes[peer.mote as usize] = Some(peer.port);
                    tree_ports.push(port);
                    frontier.push_back(peer.mote);
                }
            }
            if mote == root {
                self.homes[root as usize] = tree_ports.last().copied();
            }
            let count = tree_ports.len();
            for (place, &port) in tree_ports.iter().enumerate() {
                self.turns[layout.wire(mote, port)] = Some(RingPorts {
                    forward: tree_ports[(place + 1) % count],
                    backward: tree_ports[(place + count - 1) % count],
                });
            }
        }
    }

    fn measure(&mut self, layout: &Layout, root: u32) {
        let Some(mut port) = self.home(root) else { return };
        let (mut mote, mut hops) = (root, 0);
        while let Some(turn) = self.turn(layout.wire(mote, port)) {
            let peer = layout.peers(mote)[usize::from(turn.forward)];
            (mote, port, hops) = (peer.mote, peer.port, hops + 1);
            if self.home(mote) == Some(port) {
                let longest = &mut self.longest_hops[layout.component(root)];
                *longest = std::mem::take(&mut hops).max(*longest);
                if mote == root {
                    return;
                }
            }
        }
    }
}
