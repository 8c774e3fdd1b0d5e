//! Which links a fault has touched, and what is in force on them.

use motenet_radio_models::Alteration;

use crate::engine::World;
use crate::network::{LinkChange, Links};

/// The changes that the channel has been told of.
#[derive(Default)]
pub(super) struct Changes(Vec<LinkChange>);

impl Changes {
    /// Catches up, and lists the directed links that may differ now; none if any may.
    pub(crate) fn update(&mut self, links: &Links) -> Option<Vec<(u32, u32)>> {
        let (old, new) =
            (std::mem::replace(&mut self.0, links.changes().to_vec()), links.changes());
        let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let pairs = old[same..].iter().chain(&new[same..]).map(|change| match *change {
            LinkChange::Down(link) => Some(link),
            LinkChange::Loss(link, _) | LinkChange::Gain(link, _) => link,
            LinkChange::Partition(_) => None,
        });
        let pairs: Vec<_> = pairs.collect::<Option<_>>()?;
        Some(
            pairs
                .into_iter()
                .flat_map(|link| [(link.from, link.to), (link.to, link.from)])
                .collect(),
        )
    }

    pub(crate) fn of(world: &World, from: u32, to: u32) -> Alteration {
        // A gain for every link is not meant for the faint paths between motes that have none.
        let is_link = |_: &f64| world.layout.topology().reaches(from, to);
        let links = &world.links;
        Alteration {
            is_cut: links.is_cut(from, to),
            loss: links.loss(from, to),
            gain: links.gain(from, to).filter(is_link),
        }
    }
}
