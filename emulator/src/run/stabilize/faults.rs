//! The arbitrary start, and transient faults after it.

use super::system::System;
use super::{Junk, Model, Network};
use crate::error::refuse;
use crate::scenario::{Corruption, Victims};
use crate::{Error, Scenario};

/// The victims of one fault, ascending.
pub(super) struct Drawn(Vec<(u32, Option<String>)>);

impl Victims {
    pub(super) fn draw(&self, network: &Network, junk: &mut Junk) -> Drawn {
        let mut victims: Vec<_> = match self {
            Self::All => network.motes().map(|mote| (mote, None)).collect(),
            Self::Random(count) => {
                let drawn = rand::seq::index::sample(&mut junk.rng, network.len(), *count as _);
                drawn.into_iter().map(|mote| (mote as u32, None)).collect()
            }
            Self::Motes(listed) => listed.clone(),
        };
        victims.sort();
        Drawn(victims)
    }

    pub(super) fn validate(&self, model: &Model) -> Result<(), Error> {
        let motes = model.network().len();
        match self {
            Self::All => Ok(()),
            Self::Random(count) if (1..=motes).contains(&(*count as usize)) => Ok(()),
            Self::Random(count) => refuse!(Fault, "{count} victims were given for {motes} motes"),
            Self::Motes(listed) => {
                let mut trial = model.system();
                listed.iter().try_for_each(|(mote, state)| match state {
                    _ if *mote as usize >= motes => {
                        refuse!(
                            Fault,
                            "there is no mote {mote}: they are numbered from 0 to {}",
                            motes - 1
                        )
                    }
                    Some(text) => set(&mut *trial, *mote, text),
                    None => Ok(()),
                })
            }
        }
    }
}

impl Drawn {
    pub(crate) fn motes(&self) -> Vec<u32> {
        self.0.iter().map(|(mote, _)| *mote).collect()
    }

    pub(crate) fn strike(&self, system: &mut dyn System, junk: &mut Junk) -> Result<(), Error> {
        for (mote, state) in &self.0 {
            match state {
                Some(text) => set(system, *mote, text)?,
                None => system.scramble(*mote, junk),
            }
        }
        Ok(())
    }
}

/// The given states, or else random ones.
pub(super) fn arbitrary_start(
    model: &Model,
    scenario: &Scenario,
    junk: &mut Junk,
) -> Result<Box<dyn System>, Error> {
    let (mut system, motes) = (model.system(), model.network().len());
    model.network().motes().for_each(|mote| system.scramble(mote, junk));
    if let Some(start) = &scenario.rules.start {
        let words = start.split(|c: char| c == ',' || c.is_whitespace());
        let start: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        if start.len() != motes {
            refuse!(Setting, "{} states were given for {motes} motes", start.len());
        }
        start.iter().zip(0..).try_for_each(|(text, mote)| set(&mut *system, mote, text))?;
    }
    Ok(system)
}

/// The faults under a daemon, the next one last. A wrong one is refused now, not when it comes.
pub(super) fn schedule<'a>(
    model: &Model,
    scenario: &'a Scenario,
) -> Result<Vec<(u64, &'a Victims)>, Error> {
    let mut faults = Vec::new();
    for Corruption { victims, when } in scenario.rules.corrupt.iter().rev() {
        victims.validate(model)?;
        faults.push((
            when.step().map_err(|why| Error::Setting(format!("--corrupt: {why}")))?,
            victims,
        ));
    }
    faults.sort_by_key(|&(when, _)| std::cmp::Reverse(when));
    Ok(faults)
}

fn set(system: &mut dyn System, mote: u32, text: &str) -> Result<(), Error> {
    let example = system.text(mote);
    if system.set_text(mote, text) {
        return Ok(());
    }
    refuse!(
        Setting,
        "`{text}` is not a state that mote {mote} can have; one that it can is `{example}`"
    )
}
