//! A topology as its motes are told about it: ids, ports, the ring and what they may assume.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use motenet_components::interfaces::{RingPorts, Weight};
use motenet_components::model::{Id, Port};
use motenet_topologies::{Components, Graph, Topology};
use rustc_hash::FxHashMap;

use super::tour::Tour;
use super::{LinkSource, Peer, Ports, assign_ids};
use crate::Error;
use crate::error::refuse;
use crate::scenario::{Ids, Who};

/// Motes are numbered as in their [`Topology`]. On a ring, port 0 leads forward and port 1 back;
/// elsewhere ports follow the neighbours' numbers. What few algorithms need is computed when asked for.
#[derive(Debug)]
pub struct Layout {
    topology: Arc<Topology>,
    ids: Vec<Id>,
    order: Ids,
    ports: Ports,
    /// The links that have ports, where some poor ones were left out.
    good_links: Option<Graph>,
    /// The channel whose links these are, where links change by themselves.
    pub(crate) channel: Option<u8>,
    pub(crate) link_source: Option<LinkSource>,
    is_ring: bool,
    is_one_way: bool,
    components: Components,
    sizes: Vec<usize>,
    tour: OnceLock<Tour>,
    diameters: OnceLock<Vec<u32>>,
    /// The file's distinct weights, ascending.
    weights: OnceLock<Vec<f64>>,
    motes_by_id: OnceLock<FxHashMap<Id, u32>>,
}

impl Layout {
    /// Gives every two-way link its ports.
    pub(crate) fn new(
        topology: Arc<Topology>,
        ids: Option<&Ids>,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::with_links(topology, ids, seed, false)
    }

    /// With `only_good`, a poor link gets no ports if better ones connect its motes.
    pub(crate) fn with_links(
        topology: Arc<Topology>,
        ids: Option<&Ids>,
        seed: u64,
        only_good: bool,
    ) -> Result<Self, Error> {
        let is_one_way = topology.is_one_way_ring();
        let good_links = match (only_good && !is_one_way).then(|| topology.good_links()) {
            Some(Cow::Owned(graph)) => Some(graph),
            _ => None,
        };
        let graph = good_links.as_ref().unwrap_or(if is_one_way {
            topology.joined()
        } else {
            topology.two_way()
        });
        if graph.max_degree() > Port::MAX.into() {
            refuse!(
                Setting,
                "a mote has {} neighbours; the limit is {}",
                graph.max_degree(),
                Port::MAX
            );
        }
        let ring = good_links
            .as_ref()
            .map_or_else(|| topology.ring(), Graph::cycle)
            .filter(|ring| ring.len() > 2);
        let order = super::ids::in_use(&topology, ids);
        let listed = assign_ids(&topology, Some(&order), seed)?;
        let mut by_mote = listed.clone();
        // A file's own ids stay with their motes; any others go round the ring.
        if let Some(ring) = ring.as_ref().filter(|_| order != Ids::File) {
            ring.iter().zip(listed).for_each(|(&mote, id)| by_mote[mote as usize] = id);
        }
        let components = graph.components();
        Ok(Self {
            ids: by_mote,
            order,
            ports: ring.as_deref().map_or_else(|| Ports::of_graph(graph), Ports::of_ring),
            is_ring: ring.is_some(),
            good_links,
            channel: None,
            link_source: None,
            is_one_way,
            sizes: components.sizes(),
            components,
            topology,
            tour: OnceLock::new(),
            diameters: OnceLock::new(),
            weights: OnceLock::new(),
            motes_by_id: OnceLock::new(),
        })
    }

    /// The topology that it was made from.
    pub fn topology(&self) -> &Arc<Topology> {
        &self.topology
    }

    /// What made its links, if positions did.
    pub fn link_source(&self) -> Option<&LinkSource> {
        self.link_source.as_ref()
    }

    /// The links that have ports.
    pub fn graph(&self) -> &Graph {
        self.good_links.as_ref().unwrap_or(self.all_links())
    }

    /// The links at the start, with the poor ones that an election leaves out.
    pub fn all_links(&self) -> &Graph {
        if self.is_one_way { self.topology.joined() } else { self.topology.two_way() }
    }

    /// Whether it is a ring that messages can only travel forward.
    pub(crate) fn is_one_way(&self) -> bool {
        self.is_one_way
    }

    /// Every mote's number.
    pub fn motes(&self) -> std::ops::Range<u32> {
        0..self.ids.len() as u32
    }

    /// Each mote's id.
    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    /// How the motes got their ids.
    pub fn order(&self) -> &Ids {
        &self.order
    }

    /// A mote's id.
    pub fn id(&self, mote: u32) -> Id {
        self.ids[mote as usize]
    }

    /// A mote's id, with its name where that says more.
    pub fn name(&self, mote: u32) -> String {
        let (id, name) = (self.id(mote).to_string(), self.topology.name(mote));
        let says_more = name != id && self.topology.format().is_some();
        if says_more { format!("{id} ({})", name.replace(char::is_control, " ")) } else { id }
    }

    /// The number of the first mote with this id.
    pub fn with_id(&self, id: Id) -> Option<u32> {
        let index = || self.ids.iter().copied().zip(0..).collect();
        self.motes_by_id.get_or_init(index).get(&id).copied()
    }

    /// The mote of this id or name.
    pub fn find(&self, who: &Who) -> Result<u32, Error> {
        let found: Vec<_> = match who {
            Who::Id(id) => self.with_id(*id).into_iter().collect(),
            Who::Name(name) => {
                let names = |mote| [self.topology.name(mote), self.topology.key(mote)];
                let is_named =
                    |&mote: &u32| names(mote).iter().any(|own| own.eq_ignore_ascii_case(name));
                self.motes().filter(is_named).collect()
            }
            Who::Leader => refuse!(Setting, "`leader` names a mote only in --crash; give an id"),
        };
        let (least, most) =
            (self.ids.iter().min().unwrap_or(&0), self.ids.iter().max().unwrap_or(&0));
        match found[..] {
            [mote] => Ok(mote),
            [] => Err(Error::Unknown {
                kind: "mote",
                name: who.to_string(),
                hint: format!("ids here lie from {least} to {most}"),
            }),
            _ => refuse!(Setting, "{} motes are called `{who}`; give an id", found.len()),
        }
    }

    /// Where each of a mote's ports leads.
    #[inline]
    #[doc(hidden)]
    pub fn peers(&self, mote: u32) -> &[Peer] {
        self.ports.peers(mote)
    }

    /// A number for one direction of one link, below the length of [`Self::wires`].
    #[inline(always)]
    pub(crate) fn wire(&self, mote: u32, port: Port) -> usize {
        self.ports.wire(mote, port)
    }

    /// Where each direction of each link leads.
    #[inline(always)]
    pub(crate) fn wires(&self) -> &[Peer] {
        self.ports.wires()
    }

    /// The connected components at the start.
    pub(crate) fn components(&self) -> &Components {
        &self.components
    }

    /// The number of a mote's connected component.
    #[inline(always)]
    pub(crate) fn component(&self, mote: u32) -> usize {
        match self.components.count {
            1 => 0,
            _ => self.components.labels.get(mote as usize).map_or(0, |&label| label as usize),
        }
    }

    /// The number of motes in each component.
    pub(crate) fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The number of motes in a mote's component.
    #[inline]
    pub(crate) fn size(&self, mote: u32) -> u32 {
        self.sizes[self.component(mote)] as u32
    }

    /// The diameter of a mote's component.
    #[inline]
    pub(crate) fn diameter(&self, mote: u32) -> u32 {
        self.diameters.get_or_init(|| self.graph().diameters())[self.component(mote)]
    }

    /// A link's cost is the rank of its weight in the file, which keeps their order exactly.
    pub(crate) fn weight(&self, mote: u32, port: Port) -> Weight {
        let other = self.peers(mote)[usize::from(port)].mote;
        let weights = self.weights.get_or_init(|| {
            let mut weights: Vec<_> =
                self.graph().edges().map(|(a, b)| self.file_weight(a, b)).collect();
            weights.sort_unstable_by(f64::total_cmp);
            weights.dedup();
            weights
        });
        let own = self.file_weight(mote.min(other), mote.max(other));
        let rank = weights.partition_point(|&weight| weight < own);
        Weight::new(rank as u32, self.id(mote), self.id(other))
    }

    fn file_weight(&self, a: u32, b: u32) -> f64 {
        self.topology.link(a, b).weight.or_else(|| self.topology.link(b, a).weight).unwrap_or(1.0)
    }

    /// A mote's place on the ring, real or virtual; none if it is alone.
    #[inline]
    pub(crate) fn ring(&self, mote: u32) -> Option<RingPorts> {
        if self.is_ring {
            return Some(RingPorts { forward: 0, backward: 1 });
        }
        let backward = self.tour().home(mote)?;
        Some(RingPorts { forward: self.turn(mote, backward)?.forward, backward })
    }

    /// Where the ring goes on for a message that came in at `port`.
    #[inline]
    pub(crate) fn turn(&self, mote: u32, port: Port) -> Option<RingPorts> {
        if self.is_ring {
            return Some(RingPorts { forward: port ^ 1, backward: port ^ 1 });
        }
        self.tour().turn(self.wire(mote, port))
    }

    /// The most links between two neighbours on a mote's ring.
    pub(crate) fn longest_hop(&self, mote: u32) -> u32 {
        if self.is_ring { 1 } else { self.tour().longest_hops[self.component(mote)] }
    }

    fn tour(&self) -> &Tour {
        self.tour.get_or_init(|| Tour::new(self))
    }
}
