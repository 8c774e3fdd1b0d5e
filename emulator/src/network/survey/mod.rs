//! `--survey`: measured pairs stay as measured, and a model fitted to them gives the others.

mod fitting;

use std::path::Path as FilePath;

use motenet_radio_models::{Path, Position, Propagation, phy};
use motenet_topologies::{LinkProperties, Topology};
use rustc_hash::FxHashMap;

use super::{Hearing, PathRule, SurveyFit};
use crate::error::refuse;
use crate::scenario::joined;
use crate::{Error, Scenario};

/// A survey, with the model that fits it.
pub(crate) struct SiteSurvey {
    measured: Measured,
    pub(crate) fit: SurveyFit,
}

/// What a survey's file says, by the numbers of the site's motes.
struct Measured {
    /// By mote of the site.
    places: Vec<Position>,
    /// The motes that the file names, ascending. Each has tried to hear every other.
    motes: Vec<u32>,
    /// The directions in which anything arrived.
    heard: FxHashMap<(u32, u32), LinkProperties>,
    notes: Vec<String>,
}

impl SiteSurvey {
    /// The scenario's survey of this site, if it has one.
    pub(crate) fn of(scenario: &Scenario, site: &Topology) -> Result<Option<Self>, Error> {
        let Some(file) = scenario.medium.survey.as_deref().map(FilePath::new) else {
            return Ok(None);
        };
        let measured = Measured::read(file, scenario, site)?;
        let fit = fitting::fit(&measured, &scenario.medium).map_err(|reason| {
            let is_whole = measured.motes.len() == site.len();
            let instead = "; as it covers every mote, it can also be the topology itself";
            Error::reading(file, None, reason + if is_whole { instead } else { "" })
        })?;
        Ok(Some(Self { measured, fit }))
    }

    /// What was measured of a direction, if it was heard.
    pub(crate) fn link(&self, from: u32, to: u32) -> Option<LinkProperties> {
        self.measured.heard.get(&(from, to)).copied()
    }

    /// Puts what was measured in the place of the model's paths between surveyed motes.
    pub(crate) fn correct(
        &self,
        paths: &mut Vec<Path>,
        (propagation, hearing): (&Propagation, &Hearing),
        (scenario, site): (&Scenario, &Topology),
    ) {
        let Measured { motes, heard, .. } = &self.measured;
        let mut is_surveyed = vec![false; site.len()];
        motes.iter().for_each(|&mote| is_surveyed[mote as usize] = true);
        paths.retain_mut(|path| {
            if !is_surveyed[path.from as usize] || !is_surveyed[path.to as usize] {
                // A chip could catch frames too faint for a link, but the survey shows that here none arrive.
                path.carries &= path.gain >= self.fit.unheard_below || hearing.is_link(path);
                return true;
            }
            // A signal too weak to be heard still interferes.
            (path.gain, path.carries) = (path.gain.min(self.fit.unheard_below), false);
            !heard.contains_key(&(path.from, path.to))
        });
        let rule = PathRule::new(scenario, site);
        paths.extend(heard.iter().filter_map(|(&(from, to), &link)| {
            let modelled = || propagation.gain(from, to, self.measured.metres(from, to).powi(2));
            // With no gain of its own it is as loud as the model says, or as its delivery needs.
            let loss = link.loss.or(link.gain.is_none().then_some(scenario.medium.loss()));
            let link =
                LinkProperties { gain: link.gain.or_else(|| Some(modelled())), loss, ..link };
            rule.path(from, to, link, site.noise_floor(to))
        }));
        paths.sort_unstable_by_key(|path| (path.from, path.to));
    }
}

impl Measured {
    fn read(file: &FilePath, scenario: &Scenario, site: &Topology) -> Result<Self, Error> {
        if site.movement().is_some() || site.trace().is_some() {
            refuse!(
                Unsuitable,
                "--survey holds for links that stay as they are, and these follow movement or a trace; \
                 give its fit as --path-loss, --path-exponent and --shadowing instead"
            );
        }
        let Some(places) = super::positions(site) else {
            refuse!(Unsuitable, "--survey fits gains to positions, and not every mote has one")
        };
        let (mut links, numbers) = site.read_survey(file, scenario.undirected == Some(true))?;
        let mut notes = links.notes().to_vec();
        if links.two_way().motes().any(|mote| links.noise_floor(mote).is_some()) {
            notes.push("its noise floors are not used; give --noise".into());
        }
        if let Some(channels) = links.trace().map(|trace| joined(trace.channels(), ", ")) {
            let channel = scenario.medium.channel.unwrap_or(phy::DEFAULT_CHANNEL);
            links = links.on_channel(channel);
            if links.links().next().is_none() {
                let reason = format!(
                    "nothing was measured on channel {channel}; give --channel, as one of {channels}"
                );
                return Err(Error::reading(file, None, reason));
            }
        }
        let blank_is_heard = !links.has_gains() && !links.has_losses();
        let heard = links.links().filter(|link| match link.properties.loss {
            Some(loss) => loss < 1.0,
            None => link.properties.gain.is_some() || blank_is_heard,
        });
        let heard = heard.filter_map(|link| {
            Some(((numbers[link.from as usize]?, numbers[link.to as usize]?), link.properties))
        });
        let mut motes: Vec<_> = numbers.iter().flatten().copied().collect();
        motes.sort_unstable();
        Ok(Self { places, motes, heard: heard.collect(), notes })
    }

    fn metres(&self, a: u32, b: u32) -> f64 {
        let [here, there] = [a, b].map(|mote| self.places[mote as usize]);
        (0..3).map(|axis| (here[axis] - there[axis]).powi(2)).sum::<f64>().sqrt()
    }

    /// Every pair of surveyed motes: its distance, and each direction if it was heard.
    fn pairs(&self) -> impl Iterator<Item = (f64, [Option<&LinkProperties>; 2])> {
        self.motes.iter().enumerate().flat_map(move |(index, &a)| {
            self.motes[index + 1..].iter().map(move |&b| {
                (self.metres(a, b), [(a, b), (b, a)].map(|ends| self.heard.get(&ends)))
            })
        })
    }
}
