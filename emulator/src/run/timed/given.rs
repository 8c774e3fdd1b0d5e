//! The account of what a textbook algorithm was told for nothing.

use crate::engine::World;
use crate::observe::outcome::Given;
use crate::observe::{Claims, Winner};

/// None for motes that know only their settings.
pub(super) fn given(world: &World, claims: Option<Claims>) -> Option<Given> {
    let World { layout, profiles, has_read, .. } = world;
    if !profiles.are_informed() {
        return None;
    }
    let range = |is_given: bool, value: &dyn Fn(u32) -> u64| {
        let values = is_given.then(|| layout.motes().map(|mote| [value(mote); 2]))?;
        values.reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
    };
    let claims_that = |holds: fn(Claims) -> bool| claims.is_some_and(holds);
    // A rule set takes its pace from the delay.
    let is_timed = world.counts_late_messages() || claims.is_none_or(|claims| claims.heals);
    let has_slots = claims_that(|claims| claims.rounds && claims.winner == Winner::Smallest);
    let retries = |mote| world.profile(mote).retries;
    let retries_links =
        profiles.has_own_retries() && world.descriptions.iter().any(|app| app.uses("Link"));
    Some(Given {
        ring: claims_that(|claims| claims.shape.is_ring()),
        weights: has_read.weights,
        common_start: has_read.start && profiles.starts_together,
        n: range(has_read.size, &|mote| world.profile(mote).size_bound.into()),
        diameter: range(has_read.diameter, &|mote| profiles.diameter(layout, mote).into()),
        first_id: range(has_slots, &|mote| world.profile(mote).first_id.into()),
        link_delay: range(is_timed, &|mote| world.profile(mote).link_delay),
        retry_limit: range(retries_links, &|mote| retries(mote).limit.into()),
        contenders: range(profiles.common.retries.contenders() > 0, &|mote| {
            retries(mote).contenders().into()
        }),
    })
}
