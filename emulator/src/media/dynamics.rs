//! Lays a changing network over a medium.

use std::sync::Arc;

use motenet_radio_models::Air;
use motenet_topologies::{Measurement, Topology};

use super::changes::Changes;
use super::coverage;
use crate::engine::World;
use crate::error::refuse;
use crate::network::Dynamics;
use crate::scenario::{MediumKind, joined};
use crate::{Error, Scenario};

/// The network as it is at the start, and what follows its trace or movement from there.
pub(super) fn start(
    scenario: &Scenario,
    topology: Arc<Topology>,
) -> Result<(Arc<Topology>, Option<Dynamics>), Error> {
    check_channel(scenario, &topology)?;
    if topology.trace().is_none() && topology.movement().is_none() {
        return Ok((topology, None));
    } else if !scenario.set_gain.is_empty() {
        refuse!(
            Unsuitable,
            "the gains follow a trace or movement, so --set-gain cannot change them; use --set-loss"
        );
    }
    coverage::check_addresses(&topology)?;
    let has_gains = scenario.medium.kind() == MediumKind::Sinr;
    let hearing = has_gains.then(|| coverage::hearing(scenario, &topology)).transpose()?;
    let (dynamics, start) = Dynamics::of(scenario, &topology, hearing)?;
    Ok((start, Some(dynamics)))
}

/// Refuses a `--channel` that would change nothing, or on which a trace has no links.
fn check_channel(scenario: &Scenario, topology: &Topology) -> Result<(), Error> {
    let Some(channel) = scenario.medium.channel else { return Ok(()) };
    let measured = topology.trace().map_or(&[][..], |trace| trace.channels());
    let holds_on_it = |row: &Measurement| row.channel.is_none_or(|own| own == channel);
    if measured.is_empty() && scenario.medium.kind() == MediumKind::Links {
        refuse!(
            Setting,
            "--channel means nothing on the medium `links`; it needs --medium disk or sinr, or a trace with channels"
        );
    } else if !measured.is_empty()
        && topology.trace().is_some_and(|trace| !trace.measurements().iter().any(holds_on_it))
    {
        refuse!(
            Unsuitable,
            "--channel {channel}: the trace has measurements only on channel {}",
            joined(measured, ", ")
        );
    }
    Ok(())
}

/// What lets the paths of a still network fade, if they are to.
pub(super) fn fading(scenario: &Scenario, motes: usize, air: Option<&Air>) -> Option<Dynamics> {
    let air = air.filter(|_| scenario.medium.fading().is_some())?;
    Some(Dynamics::fading(scenario, (0..motes as u32).map(|mote| air.paths(mote)).collect()))
}

/// Brings a sender's paths up to date, before it begins a frame.
#[inline]
pub(super) fn refresh(air: &mut Air, world: &mut World, from: u32) {
    let now = world.now();
    let Some(dynamics) = &mut world.dynamics else { return };
    let Some(paths) = dynamics.new_paths(now, from, air.channel(from)) else { return };
    air.replace_paths(from, paths);
    if !world.links.changes().is_empty() {
        for to in paths.iter().map(|path| path.to).collect::<Vec<_>>() {
            air.alter(now, from, to, Changes::of(world, from, to));
        }
    }
}
