//! Confirms the search's best on seeds that it did not use, or finds what comes nearest.

use motenet_components::model::Micros;
use motenet_emulator::scenario::seconds;

use super::run::Case;
use super::search::{Search, with_period};
use super::space::{LONGEST_PERIOD, Settings};
use super::trials::{Sample, Trial, Trials};
use crate::Result;

/// The share of each requirement that is kept in hand.
pub(super) const MARGIN: f64 = 0.05;
/// The share of the allowed recovery time that the search aims at. It sees few crashes, and so misses the slowest.
const AIM: f64 = 0.93;
const CONFIRMATION: Sample =
    Sample { first_seed: 1000, crashes: 64, lives: 5, events: 15_000, is_weaker: false };
const WITH_WEAKER_LINKS: Sample = Sample { crashes: 16, lives: 0, is_weaker: true, ..CONFIRMATION };
pub(super) const DRAWS: usize = 50;
/// How often an app's settings may be mended, and how many fresh samples they may get.
const MOST_MENDS: usize = 5;
const MOST_SAMPLES: u64 = 3;
/// How many of one sample's hard runs, those that failed or nearly did, are repeated after a mend.
const MOST_HARD: usize = 8;

/// What keeps some settings from meeting the requirements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shortfall {
    ShortLived,
    Slow,
    Flawed,
}

/// Some settings, on seeds that the search did not use.
pub(super) struct Confirmed {
    pub(super) trial: Trial,
    pub(super) shortfall: Option<Shortfall>,
    /// The same settings with weaker links, which must meet the requirements but need no margin.
    pub(super) weaker: Option<(Trial, Option<Shortfall>)>,
}

pub(super) struct Decision {
    /// What meets the requirements, or else what lasts longest or is least wrong.
    pub(super) choice: Confirmed,
    /// If the choice is short-lived: the quickest that lasts long enough, or else what lasts longest.
    pub(super) slower: Option<Trial>,
    /// Each app's best, the best first.
    pub(super) best: Vec<Trial>,
    pub(super) tried: Vec<Trial>,
    /// In how many of [`DRAWS`] draws of its links the choice leaves the site in pieces.
    pub(super) draws_in_pieces: usize,
    pub(super) runs: usize,
}

impl Confirmed {
    /// The least is the best.
    fn rank(&self) -> (Option<Shortfall>, Option<Shortfall>) {
        (self.shortfall, self.weaker.as_ref().and_then(|weaker| weaker.1))
    }

    fn is_better_than(&self, other: &Self) -> bool {
        let is_quicker = self.shortfall == Some(Shortfall::Slow)
            && self.trial.recovery() < other.trial.recovery();
        self.rank() < other.rank() || self.rank() == other.rank() && is_quicker
    }
}

pub(super) fn decide(trials: &mut Trials) -> Result<Decision> {
    let mut search = Search::new(trials, (AIM * trials.allowed as f64) as Micros);
    let mut best = search.run(trials)?;
    let mut choice = settle(trials, best[0].settings, &mut search.tried)?;
    if let Some(second) = best.get(1).filter(|it| search.is_in_time(it))
        && choice.shortfall > Some(Shortfall::ShortLived)
    {
        let confirmed = settle(trials, second.settings, &mut search.tried)?;
        choice = if confirmed.rank() < choice.rank() { confirmed } else { choice };
    }
    let may_wait = choice.trial.settings.period.is_some() && trials.space.given.reelect.is_none();
    let is_short_lived = choice.trial.flaw.is_none() && !lasts(trials, &choice.trial, MARGIN);
    let slower =
        (may_wait && is_short_lived).then(|| slow_down(trials, &mut search, &choice.trial));
    for trial in best.iter_mut().filter(|it| it.settings.app == choice.trial.settings.app).take(1) {
        trial.clone_from(&choice.trial);
    }
    Ok(Decision {
        draws_in_pieces: trials.draws_in_pieces(choice.trial.settings, DRAWS, false),
        choice,
        slower: slower.transpose()?,
        best,
        tried: search.tried,
        runs: trials.runs,
    })
}

/// Confirms some settings. Where that fails it mends them, and tries again. Mended settings must first pass the runs
/// that failed or nearly did, or luckier seeds could be mistaken for a cure.
fn settle(
    trials: &mut Trials,
    mut settings: Settings,
    tried: &mut Vec<Trial>,
) -> Result<Confirmed> {
    let (mut hard, mut best, mut samples) = (Vec::new(), None::<Confirmed>, 0);
    for _ in 0..=MOST_MENDS {
        let needs_more = |it: &Confirmed| {
            it.shortfall.is_none() && best.as_ref().is_none_or(|best| it.rank() < best.rank())
        };
        let retried =
            (!hard.is_empty()).then(|| confirm(trials, settings, &hard, None)).transpose()?;
        let confirmed = match retried {
            Some(failed) if !needs_more(&failed) => failed,
            _ if samples == MOST_SAMPLES => break,
            _ => {
                samples += 1;
                confirm(trials, settings, &hard, Some(samples))?
            }
        };
        let weaker = confirmed.weaker.iter().flat_map(|weaker| &weaker.0.hard);
        let new = Vec::from_iter(
            confirmed.trial.hard.iter().chain(weaker).filter(|it| !hard.contains(*it)),
        );
        hard.extend(new.into_iter().take(MOST_HARD));
        let has_stalled = best.as_ref().is_some_and(|best| !confirmed.is_better_than(best));
        let next = mended(trials, &confirmed, has_stalled).filter(|&next| next != settings);
        tried.push(confirmed.trial.clone());
        if !has_stalled {
            best = Some(confirmed);
        }
        let Some(next) = next else { break };
        settings = next;
    }
    Ok(best.expect("the first turn confirms"))
}

/// Runs the hard cases, and the sample of this number if there is one. A crash and a lifetime under
/// the plan's own seed are always among them.
fn confirm(
    trials: &mut Trials,
    settings: Settings,
    hard: &[Case],
    sample: Option<u64>,
) -> Result<Confirmed> {
    let cases = |of: Sample| {
        let fresh =
            sample.map(|number| Sample { first_seed: number * of.first_seed, ..of }.cases());
        let mut cases = Sample { first_seed: 0, crashes: 1, lives: 1, ..of }.cases();
        cases.extend(Vec::from_iter(
            hard.iter().filter(|it| it.is_weaker == of.is_weaker && !cases.contains(it)),
        ));
        [fresh.unwrap_or_default(), cases].concat()
    };
    let name = trials.space.entry(settings).name();
    trials.stage = format!("confirming {name} on other seeds");
    let trial = trials.run(&[settings], &cases(CONFIRMATION))?.remove(0);
    let shortfall = shortfall_of(trials, &trial, MARGIN);
    let mut weaker = None;
    if shortfall.is_none() && trials.space.has_gains {
        trials.stage = format!("trying {name} with weaker links");
        let trial = trials.run(&[settings], &cases(WITH_WEAKER_LINKS))?.remove(0);
        weaker = Some((trial.clone(), shortfall_of(trials, &trial, 0.0)));
    }
    Ok(Confirmed { trial, shortfall, weaker })
}

fn shortfall_of(trials: &Trials, trial: &Trial, margin: f64) -> Option<Shortfall> {
    let is_slow = with_margin(trial, margin) > trials.allowed as f64;
    let found = [
        (trial.flaw.is_some(), Shortfall::Flawed),
        (is_slow, Shortfall::Slow),
        (!lasts(trials, trial, margin), Shortfall::ShortLived),
    ];
    found.into_iter().find_map(|(holds, shortfall)| holds.then_some(shortfall))
}

/// The slowest recovery plus its margin. Where the slowest few lie far apart, the margin grows to the gap between the
/// slowest and the third slowest, since an untried crash may be slower by as much again.
fn with_margin(trial: &Trial, margin: f64) -> f64 {
    let (slowest, is_whole_sample) = (trial.recovery() as f64, trial.runs > CONFIRMATION.crashes);
    let third = trial.recoveries.iter().nth_back(2).filter(|_| margin > 0.0 && is_whole_sample);
    (slowest / (1.0 - margin)).max(third.map_or(0.0, |&third| 2.0 * slowest - third as f64))
}

/// A cell's shelf life is no estimate of ours, and needs no margin.
pub(super) fn lasts_for(trial: &Trial, last: Micros, margin: f64) -> bool {
    let margin = if trial.watts_on_the_shelf().is_some() { 0.0 } else { margin };
    trial.lifetime() * (1.0 - margin) >= seconds(last)
}

fn lasts(trials: &Trials, trial: &Trial, margin: f64) -> bool {
    lasts_for(trial, trials.space.requirements.last.0, margin)
}

/// The settings to try next. A slow recovery gets a shorter period, unless the last mend has not helped. Other
/// shortfalls get more power, or else a shorter wake interval.
fn mended(trials: &Trials, confirmed: &Confirmed, has_stalled: bool) -> Option<Settings> {
    let (space, from) = (trials.space, confirmed.trial.settings);
    let (trial, shortfall, margin) = match &confirmed.weaker {
        Some((trial, shortfall)) => (trial, (*shortfall)?, 0.0),
        None => (&confirmed.trial, confirmed.shortfall?, MARGIN),
    };
    let stronger = space.powers.iter().find(|&&power| power > from.power);
    let stronger = stronger.map(|&power| Settings { power, ..from });
    let more_awake =
        space.wake_beside(from.wake, -2).map(|wake| Settings { wake: Some(wake), ..from });
    let scale = 0.97 * trials.allowed as f64 / with_margin(trial, margin);
    let quicker = Some(with_period(trials, from, scale.max(0.7))).filter(|&it| it != from);
    let mended = match shortfall {
        Shortfall::Slow if confirmed.weaker.is_some() => stronger.or(quicker),
        // Long packets can hold an election up, whatever its period.
        Shortfall::Slow if has_stalled => more_awake.or(quicker).or(stronger),
        Shortfall::Slow => quicker.or(more_awake).or(stronger),
        Shortfall::Flawed => stronger.or(more_awake),
        Shortfall::ShortLived => stronger.filter(|_| confirmed.weaker.is_some()),
    };
    mended.map(|settings| space.workable(settings))
}

/// Triples the allowed recovery time until the network lasts long enough, and then tries halfway back.
fn slow_down(trials: &mut Trials, search: &mut Search, from: &Trial) -> Result<Trial> {
    let (mut last, mut allowed) =
        (from.clone(), trials.allowed.max(from.recovery().min(LONGEST_PERIOD)));
    let required = trials.allowed;
    let mut climb = |trials: &mut Trials, from: &Trial, allowed| {
        trials.allowed = allowed;
        let trial = search.resume(trials, from, allowed);
        trials.allowed = required;
        trial
    };
    while last.settings.period.is_some_and(|period| period.0 < LONGEST_PERIOD) {
        allowed = allowed.saturating_mul(3);
        let trial = climb(trials, &last, allowed)?;
        if trial.flaw.is_some() || trial.lifetime() <= 1.02 * last.lifetime() {
            break;
        } else if lasts(trials, &trial, MARGIN) {
            let between = climb(trials, &trial, (allowed as f64 / 3f64.sqrt()) as Micros)?;
            let will_do = between.flaw.is_none() && lasts(trials, &between, MARGIN);
            return Ok(if will_do { between } else { trial });
        }
        last = trial;
    }
    Ok(last)
}
