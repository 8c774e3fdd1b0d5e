//! A topology as rules see it: numbered motes with numbered ports.

use std::ops::Range;

use motenet_components::model::Port;
use motenet_components::stabilizing::{Place, Shape};
use motenet_topologies::Graph;

use crate::Layout;
use crate::network::{Peer, Ports};

/// A layout as rules see it. On a ring or chain, motes are numbered along it, and port 0 leads left.
#[derive(Clone, Debug)]
pub struct Network {
    ids: Vec<u32>,
    /// By mote: its places in `wires`. One that has lost links leaves the last of its room unused.
    spans: Vec<Range<u32>>,
    wires: Vec<Peer>,
    /// Each mote's number in the layout.
    origins: Vec<u32>,
    /// The reverse.
    numbers: Vec<u32>,
    ring: bool,
    /// By mote; empty if none is.
    down: Vec<bool>,
    /// How many motes and ports faults have taken away.
    absences: usize,
}

impl Network {
    /// Numbers `layout` for rules of this `shape`, or says what they need of it.
    pub(super) fn new(layout: &Layout, shape: Shape) -> Result<Self, String> {
        let topology = layout.topology();
        let numbered = |origins: Vec<u32>, ports: Ports, ring| {
            let ids = origins.iter().map(|&origin| layout.id(origin)).collect();
            let mut numbers = vec![0; origins.len()];
            (0..).zip(&origins).for_each(|(mote, &origin)| numbers[origin as usize] = mote);
            let span = |mote| ports.wire(mote, 0) as u32..ports.wire(mote + 1, 0) as u32;
            let (spans, wires) = (layout.motes().map(span).collect(), ports.wires().to_vec());
            Ok(Self { ids, spans, wires, origins, numbers, ring, down: Vec::new(), absences: 0 })
        };
        let on_ring = |order: Vec<u32>| {
            let leftward: Vec<_> = (0..order.len() as u32).rev().collect();
            numbered(order, Ports::of_ring(&leftward), true)
        };
        let graph = topology.two_way();
        let one_way = topology.is_one_way_ring();
        let ring = topology.ring().filter(|_| !one_way || shape == Shape::OneWayRing);
        match (shape, ring) {
            (Shape::Ring | Shape::OneWayRing, Some(order)) if order.len() > 1 => on_ring(order),
            (Shape::Ring | Shape::OneWayRing, _) => Err(if one_way {
                "it needs links that work in both directions".into()
            } else {
                "it needs a ring of two or more motes, such as ring:7 (`mutex` runs on any connected graph)".into()
            }),
            (Shape::Chain, ring) => match ring.or_else(|| line(graph)) {
                Some(order) => {
                    let line =
                        Graph::from_edges(order.len(), (1..order.len() as u32).map(|m| (m - 1, m)));
                    numbered(order, Ports::of_graph(&line), false)
                }
                None => Err("it needs a line or a ring with two-way links, such as line:7".into()),
            },
            (_, Some(order)) if order.len() > 2 => on_ring(order),
            (Shape::ConnectedGraph, _) if graph.components().count > 1 => Err(format!(
                "it needs a connected network, and the two-way links leave {} parts",
                graph.components().count
            )),
            _ => numbered(graph.motes().collect(), Ports::of_graph(graph), false),
        }
    }

    /// Becomes what is left of `whole`, given which motes are up and which links work, by the layout's numbers.
    ///
    /// It looks only at `motes`, which must include both ends of each link that has come or gone.
    pub(super) fn survive(
        &mut self,
        whole: &Self,
        motes: &[u32],
        is_up: impl Fn(u32) -> bool,
        works: impl Fn(u32, u32) -> bool,
    ) {
        let origin = |mote: u32| whole.origins[mote as usize];
        let absences = |left: &Self, mote| {
            whole.ports(mote).len() - left.ports(mote).len() + usize::from(!left.is_up(mote))
        };
        self.down.resize(self.len(), false);
        for &mote in motes {
            self.absences -= absences(self, mote);
            self.down[mote as usize] = !is_up(origin(mote));
            let span = &mut self.spans[mote as usize];
            span.end = span.start;
            for &end in whole.ends(mote).iter().filter(|end| works(origin(mote), origin(end.mote)))
            {
                self.wires[span.end as usize] = end;
                span.end += 1;
            }
            self.absences += absences(self, mote);
        }
        motes.iter().for_each(|&mote| self.match_ports(mote));
        self.ring = whole.ring && self.is_whole();
    }

    /// Tells both ends of each of a mote's links by which port the other knows it.
    fn match_ports(&mut self, mote: u32) {
        for (port, wire) in self.ports(mote).enumerate() {
            let other = self.wires[wire].mote;
            let back = self.ends(other).iter().position(|end| end.mote == mote);
            let back = back.expect("a link works both ways or not at all");
            let way_back = self.ports(other).start + back;
            (self.wires[wire].port, self.wires[way_back].port) = (back as Port, port as Port);
        }
    }

    /// Whether it has all its motes and links.
    pub(super) fn is_whole(&self) -> bool {
        self.absences == 0
    }

    /// A mote and its neighbours.
    pub(super) fn around(&self, mote: u32) -> impl Iterator<Item = u32> {
        std::iter::once(mote).chain(self.ends(mote).iter().map(|end| end.mote))
    }

    #[inline]
    pub(super) fn is_up(&self, mote: u32) -> bool {
        self.down.get(mote as usize) != Some(&true)
    }

    pub(crate) fn len(&self) -> usize {
        self.origins.len()
    }

    /// Every mote's number.
    pub fn motes(&self) -> Range<u32> {
        0..self.len() as u32
    }

    pub(crate) fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Each mote's number in the layout.
    pub fn origins(&self) -> &[u32] {
        &self.origins
    }

    /// The number here of a mote of the layout.
    pub(super) fn number(&self, origin: u32) -> u32 {
        self.numbers[origin as usize]
    }

    pub(crate) fn is_ring(&self) -> bool {
        self.ring
    }

    /// Every link once. On a ring they are listed in the direction of travel.
    pub(crate) fn edges(&self) -> Vec<(u32, u32)> {
        if self.ring {
            return self.motes().map(|mote| (mote, self.ends(mote)[1].mote)).collect();
        }
        let from = |a| self.ends(a).iter().map(move |end| (a, end.mote));
        self.motes().flat_map(from).filter(|(a, b)| a < b).collect()
    }

    /// Where a mote's ports stand among those of all motes.
    #[inline]
    pub(crate) fn ports(&self, mote: u32) -> Range<usize> {
        let Range { start, end } = self.spans[mote as usize];
        start as usize..end as usize
    }

    pub(super) fn wires(&self) -> &[Peer] {
        &self.wires
    }

    /// It counts those that faults have taken away too.
    pub(crate) fn port_count(&self) -> usize {
        self.wires.len()
    }

    #[inline]
    pub(crate) fn ends(&self, mote: u32) -> &[Peer] {
        &self.wires[self.ports(mote)]
    }

    #[inline]
    pub(crate) fn place(&self, mote: u32) -> Place {
        let (id, degree) = (self.ids[mote as usize], self.ports(mote).len() as u32);
        Place { id, degree, first: mote == 0, last: mote as usize + 1 == self.len() }
    }
}

/// The motes from one end to the other, if the graph is a line.
fn line(graph: &Graph) -> Option<Vec<u32>> {
    let mut order = vec![graph.motes().find(|&mote| graph.degree(mote) < 2)?];
    let mut previous = None;
    loop {
        let mote = order[order.len() - 1];
        let mut onward = graph.neighbours(mote).iter().filter(|&&next| Some(next) != previous);
        match (onward.next(), onward.next()) {
            (Some(&next), None) => order.push(next),
            (None, _) => return (order.len() == graph.len()).then_some(order),
            _ => return None,
        }
        previous = Some(mote);
    }
}
