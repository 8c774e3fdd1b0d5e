//! Maps of each algorithm's first run: which motes send most, and which drain first.

use motenet_emulator::{Outcome, Scenario, Verdict};
use motenet_topologies::{Generator, Topology};

use super::dimensions::Dimensions;
use super::folder::plain_name;
use crate::canvas::Picture;
use crate::chart::HeatMap;
use crate::groups::{extremes, filtered, group_by, order, sorted_by};
use crate::network::{Drawing, layout};
use crate::sweep::Scheduler;
use crate::text::{counted, joined, listed, number};
use crate::{Result, pool};

pub(super) const MOST_MOTES: u64 = 3000;
const MOST_NETWORKS: usize = 3;
/// Of a family, the largest network up to this size is drawn.
const READABLE_MOTES: u64 = 64;
/// A file's network of up to this size is also drawn with its names.
const MOST_NAMED: usize = 150;
/// A map's note names this many of the motes that are crossed out.
const MOST_CROSSED: usize = 3;

/// A picture, and the name of its files.
pub(super) type Named = (String, Picture);

/// What a map shows.
pub(super) struct Kind {
    /// How its files' names begin.
    pub(crate) prefix: &'static str,
    pub(crate) heading: &'static str,
    /// What a page adds to its note on these maps.
    pub(crate) caveat: &'static str,
    unit: &'static str,
    /// What the darkest mote is called.
    darkest: &'static str,
    is_darkest_least: bool,
    is_of_lifetimes: bool,
    /// By mote. It is empty where a run has none.
    amounts: fn(&Outcome) -> Vec<f64>,
}

pub(super) const KINDS: [Kind; 2] = [
    Kind {
        prefix: "drain-",
        heading: "Who drains first",
        caveat: " Another seed may drain another mote first.",
        unit: "days of battery",
        darkest: "drains first",
        is_darkest_least: true,
        is_of_lifetimes: true,
        amounts: |outcome| {
            let lifetimes = outcome.energy.iter().flat_map(|energy| &energy.lifetime_by_mote);
            lifetimes.map(|seconds| seconds / 86_400.0).collect()
        },
    },
    Kind {
        prefix: "load-",
        heading: "Who sends most",
        caveat: "",
        unit: "frames sent",
        darkest: "sends most",
        is_darkest_least: false,
        is_of_lifetimes: false,
        amounts: |outcome| outcome.load.iter().map(|&frames| frames.into()).collect(),
    },
];
pub(super) const NETWORK: &str = "network";

impl Kind {
    /// The names that an algorithm's maps can have: that of a sweep's only network, and then one for each of several.
    pub(crate) fn names(&self, algorithm: &str) -> Vec<String> {
        let places = (1..=MOST_NETWORKS).map(|place| self.name(&format!("{place}-"), algorithm));
        [self.name("", algorithm)].into_iter().chain(places).collect()
    }

    fn name(&self, place: &str, algorithm: &str) -> String {
        plain_name(&format!("{}{place}{algorithm}", self.prefix))
    }
}

pub(super) fn draw(scheduler: &Scheduler, dimensions: &Dimensions) -> Result<Vec<Named>> {
    let (sweep, sizes) = (scheduler.sweep, scheduler.sizes());
    let drawable = filtered(&Vec::from_iter(0..sizes.len()), &|index| sizes[index] <= MOST_MOTES);
    let networks =
        group_by(&drawable, &|index| dimensions.network_of(&sweep.topologies[index]).into());
    let mut pictures = Vec::new();
    for (place, members) in networks.iter().take(MOST_NETWORKS).enumerate() {
        let unreadability =
            |index: usize| READABLE_MOTES.checked_sub(sizes[index]).unwrap_or(sizes[index]) as f64;
        let point = dimensions.baseline_point(sorted_by(members, &unreadability)[0]);
        let place = if networks.len() > 1 { format!("{}-", place + 1) } else { String::new() };
        pictures.extend(of_point(scheduler, dimensions, point, &place)?);
    }
    Ok(pictures)
}

/// An algorithm whose run cannot be made gets no map. Its row will say why.
fn of_point(
    scheduler: &Scheduler,
    dimensions: &Dimensions,
    point: usize,
    place: &str,
) -> Result<Vec<Named>> {
    let (algorithms, spec) = (&scheduler.sweep.algorithms, scheduler.sweep.point(point).0);
    let network = std::path::Path::new(spec).file_name().unwrap_or_default().to_string_lossy();
    let swept = dimensions.swept().into_iter();
    let settings =
        joined(swept.map(|it| format!(", {}", dimensions.label(it, dimensions.baseline(it)))), "");
    let run = |algorithm| {
        let setup = scheduler.setup(point, algorithm).ok()?;
        scheduler.run_once(algorithm, &setup.under(setup.scenario.seed())).ok()
    };
    let outcomes = pool::map(scheduler.resources.threads, algorithms.len(), &run);
    let topology = scheduler.setup(point, 0)?.scenario.load_topology()?;
    let (places, mut pictures) = (layout(&topology), Vec::new());
    if Generator::of_spec(spec).is_none() && topology.len() <= MOST_NAMED {
        let name = format!("{NETWORK}-{place}").trim_end_matches('-').to_owned();
        pictures.push((name, Drawing::new(&topology).title(&network).draw()));
    }
    for kind in &KINDS {
        let amounts: Vec<_> =
            outcomes.iter().map(|it| it.as_ref().map(kind.amounts).unwrap_or_default()).collect();
        let finite = amounts.concat().into_iter().filter(|amount| amount.is_finite());
        let Some((least, most)) = extremes(finite).filter(|range| range.1 > 0.0) else { continue };
        let scale = if kind.is_darkest_least { most..least } else { 0.0..most };
        let map = HeatMap { topology: &topology, places: &places, unit: kind.unit, scale };
        for (index, outcome) in outcomes.iter().enumerate() {
            let (algorithm, amounts) = (&algorithms[index], &amounts[index]);
            let Some(outcome) = outcome.as_ref().filter(|_| !amounts.is_empty()) else { continue };
            let sign = if kind.is_darkest_least { 1.0 } else { -1.0 };
            let darkest = order(amounts.len(), &|mote| sign * amounts[mote])[0];
            let (name, amount) = (topology.name(darkest as u32), number(amounts[darkest]));
            let (seed, setup) = (outcome.seed, scheduler.setup(point, index)?);
            let mut note = format!(
                "With seed {seed}, mote {name}, ringed, {}: {amount} {}.",
                kind.darkest, kind.unit
            );
            if kind.is_of_lifetimes {
                note += &format!(" That is for {}.", setup.scenario.lifetime_conditions());
            }
            let (crossed, why) = crossed_out(kind, &setup.scenario, outcome);
            if !crossed.is_empty() {
                note += &format!(" {why}, and crossed out: {}.", names(&topology, &crossed));
            }
            note += if outcome.verdict == Verdict::Ok { "" } else { " This run failed." };
            note += if outcome.components > 1 { " The network is in pieces." } else { "" };
            let title = format!("{algorithm} on {network}{settings}");
            let picture = map.draw(&title, &note, amounts, darkest, &crossed);
            pictures.push((kind.name(place, algorithm), picture));
        }
    }
    Ok(pictures)
}

/// The motes whose batteries never run out, which would look like the best, and why they do not.
fn crossed_out(kind: &Kind, scenario: &Scenario, outcome: &Outcome) -> (Vec<usize>, &'static str) {
    let lives = outcome.energy.as_ref().map_or(&[][..], |energy| &energy.lifetime_by_mote);
    let endless = Vec::from_iter((0..lives.len()).filter(|&mote| lives[mote].is_infinite()));
    // One mote's own battery is written as `WHO=CAPACITY`.
    let all_have_batteries = scenario.battery.iter().any(|it| !it.to_string().contains('='));
    match (all_have_batteries, scenario.crash.len()) {
        (true, crashes) if endless.len() <= crashes => (endless, "Crashed"),
        // A mote on the mains sends like any other.
        _ if !kind.is_of_lifetimes => (Vec::new(), ""),
        (true, _) => (endless, "Not seen to drain"),
        (false, 0) => (endless, "Without a battery"),
        (false, _) => (endless, "Crashed or without a battery"),
    }
}

fn names(topology: &Topology, motes: &[usize]) -> String {
    match motes.len() {
        ..=MOST_CROSSED => listed(motes.iter().map(|&mote| topology.name(mote as u32))),
        count => counted(count as u64, "mote"),
    }
}
