//! What a survey says of each gain, and whether that is enough to tell a model.

use motenet_radio_models::{Chip, Held, PathLoss, Reading, Sample};
use motenet_topologies::{DEFAULT_NOISE_FLOOR, LINK_MARGIN, LinkProperties};

use super::Measured;
use crate::network::SurveyFit;
use crate::scenario::MediumSettings;

const FEWEST_MOTES: usize = 8;
/// Twice the terms to be fitted.
const FEWEST_PAIRS: usize = 6;
/// Sites have exponents from about 2 to 5, so an estimate with a larger standard error says nothing.
const MOST_EXPONENT_ERROR: f64 = 1.5;
/// Radios report whole decibels, so the weakest reading stands for gains this much lower too.
const ROUNDING: f64 = 0.5;
/// Readings end where the radios' hearing does if this share of them is within that many dB of the weakest.
const CROWD: (f64, f64) = (0.05, 3.0);

/// An nRF52840 cannot measure a signal under the first of these, in dBm, and a board gives it as the second.
const UNMEASURED: (f64, f64) = (-92.0, -98.0);

/// It fails with the reason why the survey cannot tell.
pub(super) fn fit(measured: &Measured, settings: &MediumSettings) -> Result<SurveyFit, String> {
    let Measured { motes, heard, notes, .. } = measured;
    let one_way = heard.keys().filter(|&&(from, to)| !heard.contains_key(&(to, from))).count();
    let (motes, heard_pairs) = (motes.len(), (heard.len() + one_way) / 2);
    if motes < FEWEST_MOTES || heard_pairs < FEWEST_PAIRS {
        return Err(format!(
            "the survey is too small to tell how signals fade: it has {motes} motes and {heard_pairs} \
             pairs that heard each other, and needs {FEWEST_MOTES} and {FEWEST_PAIRS}; survey 20 or more"
        ));
    } else if 4 * one_way > 3 * heard_pairs {
        return Err(format!(
            "{one_way} of its {heard_pairs} pairs were heard only one way; every mote of a survey must \
             both send and listen, and a table with one row for both directions needs --undirected"
        ));
    }

    let gains: Vec<_> = heard.values().filter_map(|link| link.gain).collect();
    let has_gains = 2 * gains.len() > heard.len();
    let level = match has_gains {
        true => hearing_limit(&gains, settings.chip()),
        false => DEFAULT_NOISE_FLOOR + LINK_MARGIN,
    };
    let bound = measuring_limit(&gains).filter(|_| has_gains).unwrap_or(level);
    let by_gain = |link| by_gain(link, bound);
    let (mut sample, mut farthest, mut linked) = (Sample::new(bound), 0.0_f64, 0);
    let (mut asymmetry, mut both_ways) = (0.0, 0.0_f64);
    for (metres, links) in measured.pairs() {
        let readings = if has_gains { links.map(by_gain) } else { [by_delivery(links); 2] };
        if let [Reading::Gain(there), Reading::Gain(back)] = readings {
            (asymmetry, both_ways) = (asymmetry + (there - back).powi(2), both_ways + 1.0);
        }
        linked += usize::from(readings[0] == Reading::Above);
        farthest = farthest.max(metres);
        sample.add(metres, readings);
    }
    let pairs = motes * (motes - 1) / 2;
    if !has_gains && linked.min(pairs - linked) < FEWEST_PAIRS {
        return Err(format!(
            "the survey has no gains, and is too small to tell from delivery how far signals reach: \
             {linked} of its {pairs} pairs deliver half their frames, and it needs {FEWEST_PAIRS} \
             that do and {FEWEST_PAIRS} that do not; add the signal's strength, or more motes"
        ));
    }

    let [path_loss, mut exponent, shadowing, variation] =
        settings.path_loss_terms().map(|(_, given)| given);
    // Delivery tells where signals end, but not how many decibels they have lost by then.
    if !has_gains && path_loss.or(shadowing).is_none() {
        exponent = exponent.or(Some(PathLoss::default().exponent));
    }
    let terms = [path_loss, exponent, shadowing, variation.or((!has_gains).then_some(0.0))];
    // The two directions of a pair differ by the variations of both its senders.
    let variation = variation.unwrap_or((asymmetry / (2.0 * both_ways).max(1.0)).sqrt());
    let spread = shadowing.map(|shadowing| (shadowing.powi(2) + variation.powi(2)).sqrt());
    let fit = sample.fit(Held { at_one_metre: path_loss, exponent, spread });
    let cure = match exponent {
        None => "survey motes both near and far apart, or give --path-exponent",
        Some(_) => "check that the positions are those of these motes, in metres",
    };
    let Some(fit) = fit.filter(|fit| fit.exponent_error <= MOST_EXPONENT_ERROR) else {
        return Err(format!(
            "the survey is too small, or its distances too alike, to tell how signals fade; {cure}"
        ));
    };
    let PathLoss { at_one_metre, exponent, shadowing: spread, .. } = fit.model;
    if !(1.0..=10.0).contains(&exponent) || terms[2].is_none() && spread > 30.0 {
        return Err(format!(
            "its signals do not fade with distance as a radio's do: they fit an exponent of \
             {exponent:.1} and a spread of {spread:.0} dB; {cure}"
        ));
    }
    let keys = settings.path_loss_terms().map(|(key, _)| key).into_iter();
    Ok(SurveyFit {
        path_loss: at_one_metre,
        path_exponent: exponent,
        shadowing: shadowing.unwrap_or((spread * spread - variation * variation).max(0.0).sqrt()),
        variation,
        not_fitted: keys.zip(terms).filter_map(|(key, term)| term.and(Some(key))).collect(),
        motes,
        heard_pairs,
        unheard_pairs: pairs - heard_pairs,
        unheard_below: level,
        farthest_metres: farthest,
        held_out_error: fit.gain_error,
        held_out_misjudged: fit.misjudged,
        notes: notes.clone(),
    })
}

fn by_gain(link: Option<&LinkProperties>, bound: f64) -> Reading {
    match link.map(|link| link.gain) {
        Some(None) => Reading::Above,
        Some(Some(gain)) if gain >= bound => Reading::Gain(gain),
        _ => Reading::Below,
    }
}

/// A pair that delivers half its frames both ways has the gain of a link, or more.
fn by_delivery(links: [Option<&LinkProperties>; 2]) -> Reading {
    let delivers = |link: &LinkProperties| link.loss.is_none_or(|loss| loss <= 0.5);
    let is_link = links.into_iter().all(|link| link.is_some_and(delivers));
    if is_link { Reading::Above } else { Reading::Below }
}

/// The gain below which the survey's radios heard frames but could not measure them, if the readings
/// show that: the weakest is one figure, and more common than all in the gap above it.
fn measuring_limit(gains: &[f64]) -> Option<f64> {
    let weakest = gains.iter().copied().fold(0.0, f64::min);
    let limit = weakest + UNMEASURED.0 - UNMEASURED.1;
    let below = |level: f64| gains.iter().filter(|&&gain| gain < level).count();
    let is_heaped = below(weakest + ROUNDING) > FEWEST_PAIRS.max(below(limit) / 2);
    (is_heaped && weakest < UNMEASURED.0).then_some(limit)
}

/// The gain below which the survey's radios heard nothing. The readings show it if they reach
/// down to it, whatever the power and the noise were. Otherwise it is taken to be the chip's.
fn hearing_limit(gains: &[f64], chip: Chip) -> f64 {
    let weakest = gains.iter().copied().fold(0.0, f64::min);
    let near = gains.iter().filter(|&&gain| gain <= weakest + CROWD.1).count();
    if near as f64 >= CROWD.0 * gains.len() as f64 {
        return weakest - ROUNDING;
    }
    let margins = (-100..).map(|tenths| f64::from(tenths) / 10.0);
    let too_weak = margins.take_while(|&margin| chip.delivery(margin) < 0.5).last();
    DEFAULT_NOISE_FLOOR.max(chip.own_noise_dbm()) + too_weak.unwrap_or(0.0)
}
