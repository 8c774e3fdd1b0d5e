//! The settings that a plan may choose among, and the scenario that each stands for.

use std::sync::Arc;

use motenet_components::model::{BOARD_PORTS, Micros};
use motenet_components::net::MacKind;
use motenet_emulator::catalogue::Shape;
use motenet_emulator::scenario::{Group, MacName, MediumKind, SECOND, Time, Who};
use motenet_emulator::{App, Catalogue, Entry, Layout, Scenario, Simulation};
use motenet_radio_models::Chip;
use motenet_topologies::{Generator, Mobility, Topology};

use super::Requirements;
use crate::Result;
use crate::error::bail;
use crate::sweep::RADIO_ELECTIONS;

/// The elections that run on any network, in a time that does not depend on the ids. The likeliest to be quick come
/// first.
const TEXTBOOK_ELECTIONS: [&str; 8] =
    ["lcr", "echo", "ghs", "peterson", "hs", "itai-rodeh", "optfloodmax", "floodmax"];

/// What is true of boards as `provision` makes them, unless the user says otherwise.
const OF_BOARDS: [(&str, &str); 5] = [
    ("medium", "sinr"),
    ("radio", "nrf52840"),
    ("secure", "true"),
    ("battery", "2xAA"),
    ("drift", "40"),
];
/// The settings that a plan refuses, since it chooses its own faults and the length of each run.
const NOT_GIVEN: &str = "crash join link-down partition set-loss set-gain churn churn-until \
    duration budget cold initiators";
/// In milliseconds. Each is about √2 times the last.
const WAKE_INTERVALS: [u64; 19] = [
    10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 5000, 7000,
    10_000,
];
/// In dBm. Smaller steps are lost in the chance of a link's gain.
const POWERS: [i8; 8] = [-20, -16, -12, -8, -4, 0, 4, 8];
const CHANNELS: usize = 3;
/// Rarer heartbeats would save next to nothing, and need longer runs to measure.
pub(super) const LONGEST_PERIOD: Micros = 3600 * SECOND;
const SHORTEST_PERIOD: Micros = SECOND / 5;

/// One point of the search. A field is `None` if it does not apply, or stays as the user gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    /// Its place in [`Space::apps`].
    pub(super) app: usize,
    pub(super) mac: MacKind,
    pub(super) wake: Option<Time>,
    pub(super) period: Option<Time>,
    pub(super) power: Option<i8>,
    pub(super) channel: Option<u8>,
}

pub(super) struct Space<'a> {
    /// As the user gave it, with what is true of boards.
    pub(super) given: Scenario,
    pub(super) requirements: Requirements,
    /// Read once, so that every seed has the same site.
    pub(super) topology: Arc<Topology>,
    /// Of two that last as long, the earlier is chosen.
    pub(super) apps: Vec<&'a App>,
    /// The elections that cannot run with what was given, each with the reason.
    pub(super) refused: Vec<(&'static str, String)>,
    /// Whether its links have strengths. Otherwise nothing tells what another power would do.
    pub(super) has_gains: bool,
    /// Ascending.
    pub(super) powers: Vec<Option<i8>>,
    /// The most promising first.
    pub(super) channels: Vec<Option<u8>>,
}

impl<'a> Space<'a> {
    pub(super) fn new(
        catalogue: &'a Catalogue,
        given: &Scenario,
        requirements: Requirements,
    ) -> Result<Self> {
        let given = on_boards(given)?;
        let topology = given.load_topology()?;
        if topology.len() < 2 {
            bail!("a plan needs a site of two motes or more");
        }
        let is_modelled = given.medium.survey.is_some() || given.guesses_links(&topology);
        let has_gains = given.medium.kind().takes("power") && (is_modelled || topology.has_gains());
        let mut space = Self {
            powers: powers(&given, has_gains),
            channels: channels(&given, &topology)?,
            has_gains,
            apps: apps(catalogue, &given, requirements)?,
            refused: Vec::new(),
            given,
            requirements,
            topology,
        };
        space.drop_refused_apps()?;
        Ok(space)
    }

    /// Drops the apps that cannot run with what was given. If none is left, it fails with the first one's error.
    fn drop_refused_apps(&mut self) -> Result<()> {
        let (mut kept, mut first) = (Vec::new(), None);
        for (index, &app) in self.apps.iter().enumerate() {
            let gentle = Settings {
                app: index,
                mac: self.macs()[0],
                wake: self.wake_near(self.macs()[0], 0),
                period: self.period_near(index, LONGEST_PERIOD),
                power: self.powers[self.powers.len() - 1],
                channel: self.channels[0],
            };
            match self.scenario(gentle) {
                Ok(_) => kept.push(app),
                Err(error) => {
                    self.refused.push((app.name, error.to_string()));
                    first = first.or(Some(error));
                }
            }
        }
        self.apps = kept;
        first.filter(|_| self.apps.is_empty()).map_or(Ok(()), Err)
    }

    pub(super) fn entry(&self, settings: Settings) -> Entry<'a> {
        self.apps[settings.app].into()
    }

    /// Whether a scenario file with another seed still has this site, and not another that is generated.
    pub(super) fn is_seed_free(&self) -> bool {
        let generator = self.given.topology.as_deref().and_then(Generator::of_spec);
        generator.is_none_or(|it| !it.seeded)
            && matches!(self.given.mobility, None | Some(Mobility::File(_)))
    }

    /// The means of the site's trace on the settings' channel, if it has a trace.
    pub(super) fn traced_links(&self, settings: Settings) -> Option<Topology> {
        let site = &self.topology;
        site.trace().map(|_| {
            settings.channel.map_or_else(|| Topology::clone(site), |it| site.on_channel(it))
        })
    }

    /// Whether it is an election that runs once, and so rests on hellos and a tree.
    pub(super) fn is_textbook(&self, app: usize) -> bool {
        self.apps[app].claims.is_some_and(|claims| !claims.heals)
    }

    /// The MACs to try, beginning with those that let radios sleep.
    pub(super) fn macs(&self) -> Vec<MacKind> {
        let given = &self.given.medium;
        let mut macs = MacKind::ALL.to_vec();
        macs.retain(|&mac| {
            given.mac.map_or(mac.sleeps() || given.wake.is_none(), |it| it.0 == mac)
        });
        macs.sort_by_key(|mac| !mac.sleeps());
        macs
    }

    /// The longest usual wake interval up to `time`.
    pub(super) fn wake_near(&self, mac: MacKind, time: Micros) -> Option<Time> {
        let usual = || Time::millis(WAKE_INTERVALS[place_of_wake(Time(time))]);
        self.given.medium.wake.or(mac.sleeps().then(usual))
    }

    /// The wake interval that is `steps` along the list from this one. There is none if the user has fixed it.
    pub(super) fn wake_beside(&self, wake: Option<Time>, steps: isize) -> Option<Time> {
        let place = place_of_wake(wake.filter(|_| self.given.medium.wake.is_none())?);
        let other = place.saturating_add_signed(steps).min(WAKE_INTERVALS.len() - 1);
        Some(Time::millis(WAKE_INTERVALS[other])).filter(|&other| Some(other) != wake)
    }

    /// A round period up to `time`, unless the app has none or it is given.
    pub(super) fn period_near(&self, app: usize, time: Micros) -> Option<Time> {
        let round = Time(rounded_down(time.clamp(SHORTEST_PERIOD, LONGEST_PERIOD)));
        self.given.reelect.or(self.apps[app].code(true).is_ok().then_some(round))
    }

    /// A period must span several wake intervals. If it does not, this shortens the interval, or else lengthens the
    /// period.
    pub(super) fn workable(&self, mut settings: Settings) -> Settings {
        let shortest = |settings| self.entry(settings).shortest_period(&self.plain(settings));
        while settings.period.is_some() && shortest(settings) > settings.period {
            let is_free = |wake: &Time| {
                self.given.medium.wake.is_none() && *wake > Time::millis(WAKE_INTERVALS[0])
            };
            match settings.wake.filter(is_free) {
                Some(Time(wake)) => settings.wake = Some(Time(rounded_down(wake - 1000))),
                None => {
                    return Settings {
                        period: self.given.reelect.or(shortest(settings)),
                        ..settings
                    };
                }
            }
        }
        settings
    }

    /// What `provision` takes. It names its voters, which another seed would choose anew.
    pub(super) fn scenario(&self, settings: Settings) -> Result<(Scenario, Arc<Layout>)> {
        let mut scenario = self.plain(settings);
        let simulation = Simulation::of(self.apps[settings.app], &scenario, self.topology.clone())?;
        let layout = simulation.layout().clone();
        let voters = layout.motes().filter(|&mote| simulation.profile(mote).voters.place.is_some());
        let voters = Vec::from_iter(voters.map(|mote| Who::Id(layout.id(mote))));
        if scenario.voters.is_none() && !voters.is_empty() {
            scenario.voters = Some(Group(voters));
        }
        Ok((scenario, layout))
    }

    pub(super) fn plain(&self, settings: Settings) -> Scenario {
        let (app, mut scenario) = (self.apps[settings.app], self.given.clone());
        scenario.app = Some(app.name.to_owned());
        scenario.reelect = settings.period;
        let medium = &mut scenario.medium;
        (medium.mac, medium.wake) = (Some(MacName(settings.mac)), settings.wake);
        (medium.power, medium.channel) = (settings.power, settings.channel);
        // An election in each period only spends energy.
        let has_choice =
            app.parameters(&scenario).is_ok_and(|all| all.iter().any(|it| it.name() == "periodic"));
        if has_choice
            && self.is_textbook(settings.app)
            && scenario.param.iter().all(|given| given.name != "periodic")
        {
            scenario.set("param", "periodic=false").expect("it is an assignment");
        }
        scenario
    }
}

fn on_boards(given: &Scenario) -> Result<Scenario> {
    let (entries, mut scenario) = (given.entries(), given.clone());
    for (key, _) in &entries {
        if NOT_GIVEN.split_whitespace().any(|other| other == key) {
            bail!(
                "a plan has no --{key}, since it is for boards that run for good; give that to `run` with the plan"
            );
        }
    }
    for (key, value) in OF_BOARDS {
        if entries.iter().all(|entry| entry.0 != key) {
            scenario.set(key, value)?;
        }
    }
    if scenario.medium.kind() == MediumKind::Links {
        bail!("a plan is for radios; leave out --medium links");
    }
    scenario.neighbours.get_or_insert(BOARD_PORTS as _);
    Ok(scenario)
}

fn apps<'a>(
    catalogue: &'a Catalogue,
    given: &Scenario,
    requirements: Requirements,
) -> Result<Vec<&'a App>> {
    let is_exclusive = |app: &App| app.claims.is_some_and(|claims| claims.exclusive);
    let mut apps = Vec::new();
    if let Some(name) = &given.app {
        let app = catalogue.get(name)?;
        if requirements.exclusive && !is_exclusive(app) {
            bail!(
                "{name} does not promise that there are never two leaders; build it on quorum, or leave out --exclusive"
            );
        }
        apps.push(app);
    } else {
        let (named, builtin) = (|name: &&str| catalogue.get(name).ok(), Catalogue::builtin());
        apps.extend(RADIO_ELECTIONS.iter().filter_map(named));
        apps.extend(catalogue.elections().filter(|app| builtin.get(app.name).is_err()));
        apps.extend(TEXTBOOK_ELECTIONS.iter().filter_map(named));
        apps.retain(|app| app.claims.is_some_and(|claims| claims.shape != Shape::Complete));
        apps.retain(|app| is_exclusive(app) || !requirements.exclusive);
    }
    match (apps.first(), requirements.recover_within) {
        (None, _) => bail!("there is no election to plan for; name one with --app"),
        (Some(app), None) if app.claims.is_some() => {
            bail!("say how soon a dead leader must be replaced, as in --recover-within 2min")
        }
        (_, Some(Time(0))) => bail!("no leader is replaced in no time; try --recover-within 2min"),
        _ => Ok(apps),
    }
}

/// The powers to try: those that both the chosen chip and the boards' nRF52840 have.
fn powers(given: &Scenario, has_gains: bool) -> Vec<Option<i8>> {
    if given.medium.power.is_some() || !has_gains {
        return vec![given.medium.power];
    }
    let chips = [given.medium.radio.unwrap_or_default(), Chip::Nrf52840];
    let is_level = |dbm: &i8| chips.iter().all(|chip| chip.nearest_power(*dbm) == *dbm);
    POWERS.into_iter().filter(is_level).map(Some).collect()
}

/// The best few of those that the site or its survey was measured on.
fn channels(given: &Scenario, site: &Topology) -> Result<Vec<Option<u8>>> {
    let measured = match &given.medium.survey {
        _ if given.medium.channel.is_some() => Vec::new(),
        Some(file) => {
            let survey = site.read_survey(file.as_ref(), given.undirected == Some(true));
            survey.map_err(motenet_emulator::Error::from)?.0.channels_best_first()
        }
        None => site.channels_best_first(),
    };
    let best = Vec::from_iter(measured.into_iter().take(CHANNELS).map(Some));
    Ok(if best.is_empty() { vec![given.medium.channel] } else { best })
}

fn place_of_wake(wake: Time) -> usize {
    WAKE_INTERVALS.partition_point(|&millis| Time::millis(millis) <= wake).saturating_sub(1)
}

/// To a time that is easy to type and at most 4% less, in whole milliseconds.
fn rounded_down(time: Micros) -> Micros {
    let tenth = 10u64.pow(time.ilog10().saturating_sub(1));
    let step = match time / tenth {
        ..25 => tenth / 5,
        _ => tenth,
    };
    time / step.max(1000) * step.max(1000)
}
