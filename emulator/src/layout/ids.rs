//! Which mote gets which id.

use motenet_components::model::Id;
use motenet_topologies::Topology;
use rand::seq::SliceRandom;

use crate::error::refuse;
use crate::scenario::Ids;
use crate::{Error, stream};

/// The ids in mote order. By default they are the file's own, or else random.
pub fn assign_ids(topology: &Topology, order: Option<&Ids>, seed: u64) -> Result<Vec<Id>, Error> {
    if let Some(own) = order.is_none().then(|| topology.own_ids()).flatten() {
        return Ok(own);
    }
    let motes = topology.len() as Id;
    let mut ids: Vec<_> = (1..=motes).collect();
    match order.unwrap_or(&Ids::Random) {
        Ids::Ascending => {}
        Ids::Descending => ids.reverse(),
        Ids::Random => ids.shuffle(&mut stream(seed, "ids")),
        Ids::BitReversal => {
            // Ranks keep the ids within 1..n where n is no power of two.
            let mut places: Vec<_> = (0..motes).collect();
            places.sort_unstable_by_key(|place| place.reverse_bits());
            places.into_iter().zip(1..).for_each(|(place, id)| ids[place as usize] = id);
        }
        Ids::List(listed) if listed.len() != ids.len() => {
            refuse!("--ids lists {} ids for {motes} motes; give one for each", listed.len())
        }
        Ids::List(listed) => {
            ids.clone_from(listed);
            ids.sort_unstable();
            if let Some(pair) = ids.windows(2).find(|pair| pair[0] == pair[1]) {
                refuse!("--ids has the duplicate id {}; give each mote its own", pair[0]);
            }
            ids.clone_from(listed);
        }
    }
    Ok(ids)
}
