//! A graph whose motes each number their links.

use std::ops::Range;

use motenet_components::model::Port;
use motenet_topologies::Graph;

/// The far end of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Peer {
    /// Its number.
    pub mote: u32,
    /// The port by which that mote knows this link.
    pub(crate) port: Port,
}

/// Where each port of each mote leads. One direction of one link is a wire.
#[derive(Clone, Debug)]
pub(crate) struct Ports {
    /// Mote `m`'s ports lead to `peers[starts[m]..starts[m + 1]]`.
    starts: Vec<u32>,
    peers: Vec<Peer>,
}

impl Ports {
    /// Port 0 leads to the next mote of `ring`, and port 1 to the one before.
    pub(crate) fn of_ring(ring: &[u32]) -> Self {
        let mut peers = vec![Peer::default(); 2 * ring.len()];
        for (&mote, &next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            peers[2 * mote as usize] = Peer { mote: next, port: 1 };
            peers[2 * next as usize + 1] = Peer { mote, port: 0 };
        }
        Self { starts: (0..=ring.len() as u32).map(|mote| 2 * mote).collect(), peers }
    }

    /// Each mote's ports are in the order of its neighbours' numbers.
    pub(crate) fn of_graph(graph: &Graph) -> Self {
        let mut starts = vec![0; graph.len() + 1];
        for mote in graph.motes() {
            starts[mote as usize + 1] = starts[mote as usize] + graph.degree(mote) as u32;
        }
        let mut peers = vec![Peer::default(); 2 * graph.edge_count()];
        let mut filled: Vec<Port> = vec![0; graph.len()];
        let mut later = Vec::new();
        for mote in graph.motes() {
            later.clear();
            later.extend(graph.neighbours(mote).iter().filter(|&&other| other > mote));
            later.sort_unstable();
            for &other in &later {
                let ends = [mote, other].map(|mote| Peer { mote, port: filled[mote as usize] });
                for (near, far) in [(ends[0], ends[1]), (ends[1], ends[0])] {
                    peers[starts[near.mote as usize] as usize + usize::from(near.port)] = far;
                    filled[near.mote as usize] += 1;
                }
            }
        }
        Self { starts, peers }
    }

    /// The numbers of a mote's wires.
    #[inline(always)]
    fn wires_of(&self, mote: u32) -> Range<usize> {
        self.wire(mote, 0)..self.wire(mote + 1, 0)
    }

    #[inline(always)]
    pub(crate) fn wire(&self, mote: u32, port: Port) -> usize {
        self.starts[mote as usize] as usize + usize::from(port)
    }

    /// Where each wire leads.
    #[inline(always)]
    pub(crate) fn wires(&self) -> &[Peer] {
        &self.peers
    }

    #[inline]
    pub(crate) fn peers(&self, mote: u32) -> &[Peer] {
        &self.peers[self.wires_of(mote)]
    }
}
