//! What a topology is to a radio: who hears whom, and how well.

use std::sync::Arc;

use motenet_components::net::frame::ADDRESSES;
use motenet_radio_models::{Air, Disk, Noise, Path};
use motenet_topologies::{DEFAULT_NOISE_FLOOR, Link, LinkProperties, Topology};
use rand::RngCore;

use super::currents::read_currents;
use crate::error::refuse;
use crate::network::{Hearing, PathRule, SiteSurvey, guessed_model, limits_links, positions};
use crate::scenario::{MediumKind, NoiseSource, Scenario};
use crate::{Error, stream};

/// Path loss leaves out frames that arrive this many dB under the noise, which they raise by 0.4 dB.
const NEGLIGIBLE: f64 = 10.0;

/// A topology, with the radio channel that a scenario lays over it.
pub(super) struct Coverage {
    /// Its usable links are those that work on the medium, which need not be those of the file.
    pub(crate) topology: Arc<Topology>,
    /// None on the medium `links`.
    pub(crate) air: Option<Air>,
}

impl Coverage {
    pub(crate) fn new(
        scenario: &Scenario,
        topology: Arc<Topology>,
        survey: Option<&SiteSurvey>,
    ) -> Result<Self, Error> {
        let topology = without_dead_links(scenario, topology)?;
        let mut coverage = match scenario.medium.kind() {
            MediumKind::Links => Self { topology, air: None },
            MediumKind::Disk => Self { air: Some(disk(scenario, &topology)?), topology },
            MediumKind::Sinr => sinr(scenario, topology, survey)?,
        };
        if let Some(file) = &scenario.medium.currents {
            let currents = read_currents(file.as_ref())?;
            coverage.air = coverage.air.map(|air| air.with_currents(currents));
        }
        Ok(coverage)
    }
}

fn own_floors(topology: &Topology) -> Vec<f64> {
    let own = |mote| topology.noise_floor(mote).unwrap_or(DEFAULT_NOISE_FLOOR);
    topology.two_way().motes().map(own).collect()
}

/// A link that loses everything is absent, whether its file says so or `--loss` does.
fn without_dead_links(
    scenario: &Scenario,
    topology: Arc<Topology>,
) -> Result<Arc<Topology>, Error> {
    if scenario.medium.loss() < 1.0 {
        return Ok(topology);
    }
    let links = topology.links().map(|Link { from, to, properties, .. }| {
        (from, to, LinkProperties { loss: properties.loss.or(Some(1.0)), ..properties })
    });
    Ok(Arc::new(topology.rewired(links, &own_floors(&topology))?))
}

pub(super) fn check_addresses(topology: &Topology) -> Result<(), Error> {
    if topology.len() > ADDRESSES {
        refuse!(
            Unsuitable,
            "there are {} motes, and 16-bit radio addresses for only {ADDRESSES}; \
             a larger network runs only on ideal links, without loss or link faults",
            topology.len()
        );
    }
    Ok(())
}

fn seed(scenario: &Scenario, purpose: &str) -> u64 {
    stream(scenario.seed(), purpose).next_u64()
}

fn listed_paths(scenario: &Scenario, topology: &Topology) -> Vec<Path> {
    let rule = PathRule::new(scenario, topology);
    let path =
        |link: Link| rule.path(link.from, link.to, link.properties, topology.noise_floor(link.to));
    topology.links().filter_map(path).collect()
}

fn disk(scenario: &Scenario, topology: &Topology) -> Result<Air, Error> {
    let mut paths = listed_paths(scenario, topology);
    let (own, places) = (topology.disk(), positions(topology));
    let wider = scenario.medium.interference_range.map(|range| range.0);
    if wider.is_some() && places.is_none() {
        refuse!(Unsuitable, "--interference-range needs a position for every mote");
    }
    if let Some(places) = places {
        let disk = Disk {
            range: own.map_or(0.0, |own| own.range),
            interference_range: wider.or(own.map(|own| own.interference_range)).unwrap_or(0.0),
        };
        if own.is_some() || wider.is_some() {
            paths.extend(disk.interference(&places)?);
        }
    }
    let send_success = own.map_or(1.0, |own| own.success_tx);
    Ok(Air::disk(
        topology.len(),
        &paths,
        scenario.medium.chip(),
        send_success,
        seed(scenario, "air"),
    ))
}

fn noise(scenario: &Scenario, topology: &Topology) -> Result<Noise, Error> {
    Ok(match &scenario.medium.noise {
        Some(NoiseSource::Level(level)) => Noise::Constant(*level),
        Some(NoiseSource::File(file)) => Noise::Trace(file.read()?),
        None => Noise::PerMote(own_floors(topology)),
    })
}

pub(super) fn hearing(scenario: &Scenario, topology: &Topology) -> Result<Hearing, Error> {
    Ok(hearing_in(&noise(scenario, topology)?, scenario, topology.len()))
}

fn hearing_in(noise: &Noise, scenario: &Scenario, motes: usize) -> Hearing {
    let (chip, power) = (scenario.medium.chip(), scenario.medium.power());
    // Each decibel less of power takes as much from a link's margin as a decibel more of noise.
    let mut floors = noise.floors(motes, chip);
    floors.iter_mut().for_each(|floor| *floor -= f64::from(scenario.medium.strength()));
    // An app may turn its power up.
    let headroom = f64::from(chip.power_range().end() - power);
    let weakest_gain = floors.iter().copied().fold(f64::INFINITY, f64::min) - headroom - NEGLIGIBLE;
    Hearing { floors, weakest_gain }
}

fn sinr(
    scenario: &Scenario,
    topology: Arc<Topology>,
    survey: Option<&SiteSurvey>,
) -> Result<Coverage, Error> {
    let (chip, power) = (scenario.medium.chip(), scenario.medium.power());
    let noise = noise(scenario, &topology)?;
    let hearing = hearing_in(&noise, scenario, topology.len());

    let drawn = drawn_paths(scenario, &topology, &hearing, survey)?;
    let is_as_listed = |path: &Path| {
        topology.reaches(path.from, path.to) == (path.carries && hearing.is_link(path))
    };
    // Observers hold a changed gain against the topology's floors, so those must be the air's.
    let may_stay = drawn.is_none() && hearing.floors == own_floors(&topology);
    let paths = drawn.unwrap_or_else(|| listed_paths(scenario, &topology));
    let is_unchanged = may_stay && paths.iter().all(is_as_listed);

    let air = Air::sinr(topology.len(), &paths, chip, &noise, seed(scenario, "air"));
    let mut air = air.attenuated(scenario.medium.attenuation());
    topology.two_way().motes().for_each(|mote| air.set_power(mote, power));
    let links = paths.iter().filter(|path| path.carries).map(|path| {
        let measured = survey.and_then(|survey| survey.link(path.from, path.to));
        let link = measured.unwrap_or_else(|| topology.link(path.from, path.to));
        // A loss would make a link count, however faint it is on this medium.
        let loss = link.loss.filter(|_| hearing.is_link(path));
        (path.from, path.to, LinkProperties { gain: Some(path.gain), loss, ..link })
    });
    let topology =
        if is_unchanged { topology } else { Arc::new(topology.rewired(links, &hearing.floors)?) };
    Ok(Coverage { topology, air: Some(air) })
}

/// The paths by path loss, where gains are to come from positions.
fn drawn_paths(
    scenario: &Scenario,
    topology: &Topology,
    hearing: &Hearing,
    survey: Option<&SiteSurvey>,
) -> Result<Option<Vec<Path>>, Error> {
    let Some(places) = positions(topology) else {
        if scenario.medium.path_loss_model().is_some() {
            refuse!(Unsuitable, "path loss makes gains from positions, and not every mote has one")
        }
        return Ok(None);
    };
    let fitted = survey.map(|survey| survey.fit.model());
    let Some(model) = fitted.or_else(|| guessed_model(scenario, topology)) else { return Ok(None) };
    let propagation = hearing.propagation(model, scenario);
    // A moving mote gets all its paths when it sends. Until then, only those above the noise matter.
    let moves = topology.movement().is_some();
    let least_gain = if moves { hearing.lowest_floor() } else { hearing.weakest_gain };
    let (mut paths, has_links) = (propagation.paths(&places, least_gain)?, limits_links(topology));
    for path in &mut paths {
        path.carries = !has_links || topology.reaches(path.from, path.to);
        path.loss = topology.link(path.from, path.to).loss.unwrap_or(scenario.medium.loss());
    }
    if let Some(survey) = survey {
        survey.correct(&mut paths, (&propagation, hearing), (scenario, topology));
    }
    Ok(Some(paths))
}

impl From<motenet_radio_models::NoiseError> for Error {
    fn from(error: motenet_radio_models::NoiseError) -> Self {
        Self::Setting(error.to_string())
    }
}

impl From<motenet_radio_models::TooDense> for Error {
    fn from(error: motenet_radio_models::TooDense) -> Self {
        Self::Unsuitable(error.to_string())
    }
}
