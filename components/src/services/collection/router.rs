//! Chooses a mote's parent: the neighbour through which the sink costs the fewest transmissions.

use super::neighbour::{Neighbour, Path, TRANSMISSION};
use crate::prelude::*;
use crate::services::{Pace, Trickle};

/// No advert is suppressed, since each carries its own sender's path.
const PACE: Pace = Pace { shortest: 250, doublings: 8, redundancy: 0 };
const NEIGHBOURS: usize = 10;
/// What another parent must save, so that the tree does not flap.
const SWITCH_THRESHOLD: u16 = TRANSMISSION / 2;
/// After this many adverts at the slowest pace, a mote takes the cheapest parent however little that saves, and draws
/// among equals. Otherwise one chance choice would last for days, and drain one relay.
const REVIEW: u8 = 8;

#[message(kind = 230)]
pub struct Advert {
    sink: Id,
    number: u8,
    path: Option<Path>,
    parent: Option<Address>,
}

#[interface]
pub trait Routes {
    #[command]
    fn set_sink(sink: Id);
    #[command]
    fn sink() -> Option<Id>;
    /// None on the sink, and where no way to it is known.
    #[command]
    fn parent() -> Option<Address>;
    /// This mote's own; on the sink it has no hops.
    #[command]
    fn path() -> Option<Path>;
    /// A neighbour has answered a packet, with its path as it is now.
    #[command]
    fn answered(neighbour: Address, path: Option<Path>);
    #[command]
    fn unanswered(neighbour: Address);
    /// Brings the next advert forward. If it shows no path, neighbours answer with theirs.
    #[command]
    fn advertise_soon();
    /// There is a path again.
    #[event]
    fn found();
}

#[state]
pub struct Router {
    sink: Option<Id>,
    neighbours: Bounded<Neighbour, NEIGHBOURS>,
    pub(super) parent: Option<Address>,
    path: Option<Path>,
    /// The last advert sent.
    advert: Advert,
    /// The adverts since the last news. Each review sets it back by [`REVIEW`].
    calm_adverts: u8,
}

#[component(
    provides(routes: Routes),
    uses(
        trickle: Trickle,
        adverts: Messaging<Advert>,
        provision: Provision,
        random: Random,
        probe: Probe,
    ),
)]
impl Router {
    #[command(routes)]
    fn set_sink(&mut self, sink: Id) {
        if self.sink.replace(sink) != Some(sink) {
            self.neighbours.iter_mut().for_each(|neighbour| neighbour.path = None);
            self.calm_adverts = 0;
            self.trickle().start(PACE.slowed_for(&self.provision().profile()));
            self.choose();
        }
    }

    #[command(routes)]
    fn sink(&mut self) -> Option<Id> {
        self.sink
    }

    #[command(routes)]
    fn parent(&mut self) -> Option<Address> {
        self.parent
    }

    #[command(routes)]
    fn path(&mut self) -> Option<Path> {
        self.path
    }

    #[command(routes)]
    fn answered(&mut self, address: Address, path: Option<Path>) {
        if let Some(neighbour) = self.neighbour(address) {
            neighbour.link.outbound.hit();
            neighbour.path = path;
        }
        self.choose();
    }

    #[command(routes)]
    fn unanswered(&mut self, address: Address) {
        if let Some(neighbour) = self.neighbour(address) {
            neighbour.link.outbound.miss();
        }
        self.choose();
    }

    #[command(routes)]
    fn advertise_soon(&mut self) {
        self.hurry();
    }

    #[event(trickle)]
    fn transmit(&mut self) {
        let Some(sink) = self.sink else { return };
        self.calm_adverts += 1;
        if self.calm_adverts == PACE.doublings + REVIEW {
            self.calm_adverts = PACE.doublings;
            self.review();
        }
        let number = self.advert.number.wrapping_add(1);
        let advert = Advert { sink, number, path: self.path, parent: self.parent };
        if self.adverts().send(BROADCAST, advert).is_ok() {
            self.advert = advert;
        }
    }

    #[event(adverts)]
    fn receive(&mut self, from: Origin, advert: Advert) {
        let has_same_sink = Some(advert.sink) == self.sink;
        let is_child = advert.parent == Some(self.provision().address());
        let path = advert.path.filter(|_| has_same_sink && !is_child);
        match self.neighbour(from.address) {
            Some(known) => known.heard(advert.number, path),
            None => self.admit(Neighbour::new(from, advert.number, path)),
        }
        if has_same_sink && advert.path.is_none() && self.path.is_some() {
            self.hurry();
        }
        self.choose();
    }

    fn hurry(&mut self) {
        self.calm_adverts = 0;
        self.trickle().inconsistent();
    }

    fn neighbour(&mut self, address: Address) -> Option<&mut Neighbour> {
        self.neighbours.iter_mut().find(|neighbour| neighbour.address == address)
    }

    /// In a full table a newcomer takes the place of the costliest, if it is cheaper.
    fn admit(&mut self, newcomer: Neighbour) {
        if self.neighbours.push(newcomer).is_err()
            && let Some(costliest) = self.neighbours.iter_mut().max_by_key(|other| other.cost())
            && newcomer.cost() < costliest.cost()
        {
            *costliest = newcomer;
        }
    }

    /// The first of the cheapest wins, so the shuffle gives equals the same chance.
    fn review(&mut self) {
        for place in 1..self.neighbours.len() {
            let other = self.random().below(place as u32 + 1);
            self.neighbours.swap(place, other as usize);
        }
        self.choose_saving(0);
    }

    fn choose(&mut self) {
        self.choose_saving(SWITCH_THRESHOLD);
    }

    /// Takes another parent if that saves `threshold`.
    fn choose_saving(&mut self, threshold: u16) {
        let (had_path, parent) = (self.path.is_some(), self.parent);
        (self.parent, self.path) = match Some(self.provision().id()) == self.sink {
            true => (None, Some(Path { cost: 0, hops: 0 })),
            false => self.cheapest(threshold).unzip(),
        };
        if self.parent != parent {
            self.probe().parent(self.parent);
        }
        let is_news = match (self.path, self.advert.path) {
            (Some(now), Some(told)) => {
                now.cost.abs_diff(told.cost) >= TRANSMISSION.max(told.cost / 2)
            }
            (now, told) => now != told,
        };
        if is_news {
            self.hurry();
        }
        if self.path.is_some() && !had_path {
            self.post(Task::Report);
        }
    }

    /// A path with as many hops as there are motes goes round a loop.
    fn cheapest(&mut self, threshold: u16) -> Option<(Address, Path)> {
        let motes = self.provision().size_bound();
        let paths =
            self.neighbours.iter().filter_map(|other| Some((other.address, other.onward()?)));
        paths.filter(|(_, path)| u32::from(path.hops) < motes).min_by_key(|&(address, path)| {
            path.cost.saturating_add(if Some(address) == self.parent { 0 } else { threshold })
        })
    }

    #[task]
    fn report(&mut self) {
        self.routes().found();
    }
}
