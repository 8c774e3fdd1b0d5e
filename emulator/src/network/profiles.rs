//! What motes are told when they are installed, and when they boot.

use motenet_components::net::Retries;
use motenet_components::prelude::{Address, Micros, Port, Profile, RadioSettings};
use rand::seq::SliceRandom;
use rand::{Rng, RngCore};
use rustc_hash::FxHashSet;

use super::Candidates;
use crate::error::refuse;
use crate::scenario::{Initiators, Time};
use crate::{Error, Layout, Scenario, stream};

pub(crate) struct Profiles {
    /// What all are told alike.
    pub(crate) common: Profile,
    /// By mote; empty on ideal links.
    retries: Vec<Retries>,
    ports: Vec<Port>,
    /// By mote; empty if all do.
    initiates: Vec<bool>,
    /// By mote; empty if all boot at time 0.
    boot_times: Vec<Micros>,
    /// Those that boot by `--join`, which are no part of the network until then.
    joiners: FxHashSet<u32>,
    pub(crate) candidates: Candidates,
    pub(crate) starts_together: bool,
    /// The bound D, unless it is the exact diameter.
    pub(crate) diameter: Option<u32>,
}

impl Profiles {
    /// `common` has what the scenario alone decides; the medium gives the `retries` and `delay_bound`.
    pub(crate) fn new(
        scenario: &Scenario,
        layout: &Layout,
        common: Profile,
        retries: Vec<Retries>,
        delay_bound: Micros,
    ) -> Result<Self, Error> {
        let initiates = initiators(scenario, layout)?;
        let mut joiners = FxHashSet::default();
        let boot_times = boot_times(scenario, layout, &mut joiners)?;
        let channel = layout.channel.unwrap_or(common.radio.channel);
        Ok(Self {
            common: Profile {
                size_bound: scenario.bound.unwrap_or(layout.motes().end),
                link_delay: scenario.round.map_or(delay_bound, |Time(round)| round),
                first_id: layout.first_id(),
                radio: RadioSettings { channel, ..common.radio },
                ..common
            },
            starts_together: !initiates.contains(&false)
                && boot_times.windows(2).all(|pair| pair[0] == pair[1])
                && scenario.drift.is_none_or(|drift| drift.0 == 0.0)
                && !scenario.discovers(),
            ports: layout.room(scenario).take(retries.len()).collect(),
            retries,
            initiates,
            boot_times,
            joiners,
            candidates: Candidates::new(scenario, layout)?,
            diameter: scenario.diameter,
        })
    }

    /// A million motes keep no copy each: it is put together when one asks.
    #[inline(always)]
    pub(crate) fn of(&self, layout: &Layout, mote: u32) -> Profile {
        Profile {
            id: layout.ids().get(mote as usize).copied().unwrap_or_default(),
            address: mote as Address,
            may_lead: self.candidates.include(mote),
            initiates: self.initiates(mote),
            ports: self.ports.get(mote as usize).copied().unwrap_or_default(),
            retries: self.retries.get(mote as usize).copied().unwrap_or_default(),
            ..self.common
        }
    }

    #[inline]
    pub(crate) fn initiates(&self, mote: u32) -> bool {
        self.initiates.get(mote as usize).copied().unwrap_or(true)
    }

    pub(crate) fn boot_time(&self, mote: u32) -> Micros {
        self.boot_times.get(mote as usize).copied().unwrap_or(0)
    }

    pub(crate) fn joins_late(&self, mote: u32) -> bool {
        self.joiners.contains(&mote)
    }

    pub(crate) fn first_boot(&self) -> Micros {
        self.boot_times.iter().copied().min().unwrap_or(0)
    }

    pub(crate) fn last_boot(&self) -> Micros {
        self.boot_times.iter().copied().max().unwrap_or(0)
    }
}

fn initiators(scenario: &Scenario, layout: &Layout) -> Result<Vec<bool>, Error> {
    let Some(choice) = scenario.initiators.as_ref().filter(|&choice| *choice != Initiators::All)
    else {
        return Ok(Vec::new());
    };
    let mut initiates = vec![false; layout.motes().len()];
    if let Initiators::List(listed) = choice {
        for who in listed {
            initiates[layout.find(who)? as usize] = true;
        }
        return Ok(initiates);
    }
    let random = &mut stream(scenario.seed(), "initiators");
    for mut members in layout.components().members() {
        members.shuffle(random);
        for (place, mote) in members.into_iter().enumerate() {
            initiates[mote as usize] =
                place == 0 || (*choice == Initiators::Random && random.random());
        }
    }
    Ok(initiates)
}

fn boot_times(
    scenario: &Scenario,
    layout: &Layout,
    joiners: &mut FxHashSet<u32>,
) -> Result<Vec<Micros>, Error> {
    if scenario.boot.is_none() && scenario.join.is_empty() {
        return Ok(Vec::new());
    }
    let (range, mut random) = (scenario.boot.unwrap_or_default(), stream(scenario.seed(), "boots"));
    let mut times: Vec<_> = layout.motes().map(|_| range.pick(random.next_u64())).collect();
    for join in &scenario.join {
        let mote = layout
            .find(&join.what)
            .map_err(|error| Error::Fault(format!("--join {join}: {error}")))?;
        if join.lasting.is_some() || !joiners.insert(mote) {
            refuse!(
                Setting,
                "--join {join}: a mote joins once, and stays; --crash takes it away and back"
            );
        }
        times[mote as usize] = join.time(scenario.seed()).0;
    }
    Ok(times)
}
