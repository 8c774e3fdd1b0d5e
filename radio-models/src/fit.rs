//! Fits path loss to measured gains by maximum likelihood.
//!
//! A pair that heard nothing has a gain below some level, and counts as that (a Tobit model). Least
//! squares on the others would see only the lucky ones among the far pairs.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use crate::PathLoss;

/// Pairs are held out in this many turns.
const FOLDS: usize = 5;
/// Readings that are known only to lie above or below the level are grouped by distance, in this many steps for each dB
/// of it.
const STEPS: f64 = 50.0;
/// In dB. This much spread is assumed of any readings, so that exact ones have a maximum too.
const LEAST_SPREAD: f64 = 0.01;
const MOST_ROUNDS: usize = 200;

/// What is known of one gain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// It is this, in dB.
    Gain(f64),
    /// It is below the level of the [`Sample`].
    Below,
    /// It is above that.
    Above,
}

/// Terms that are given, and not to be fitted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held {
    /// As in [`PathLoss`].
    pub at_one_metre: Option<f64>,
    /// As in [`PathLoss`].
    pub exponent: Option<f64>,
    /// The standard deviation of a gain about its mean, from all causes.
    pub spread: Option<f64>,
}

/// The likeliest model, and how far to trust it.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    /// All the spread is in its shadowing.
    pub model: PathLoss,
    /// The standard error of its exponent, if the two directions of a pair tell no more than one.
    pub exponent_error: f64,
    /// The root mean square error of the gains of pairs that were held out, in dB, if any has one.
    pub gain_error: Option<f64>,
    /// The share of held-out readings that it puts on the wrong side of the level.
    pub misjudged: f64,
}

/// The readings of pairs of motes.
pub struct Sample {
    level: f64,
    pairs: usize,
    folds: [Fold; FOLDS],
}

#[derive(Default)]
struct Fold {
    gains: Vec<Point>,
    /// By step of distance: how many are below the level, and how many above.
    bounds: BTreeMap<u32, [f64; 2]>,
}

#[derive(Clone, Copy)]
struct Point {
    /// In dB over a metre.
    distance: f64,
    reading: Reading,
    count: f64,
}

/// The loss at a metre, the exponent and 1, each over the spread. In these the logarithm of the
/// likelihood is concave (Olsen, 1978), so Newton's method finds its one maximum.
type Terms = [f64; 3];

/// The logarithm of the likelihood, with its slope and its negated curvature.
#[derive(Default)]
struct Likelihood {
    value: f64,
    slope: Terms,
    curvature: [Terms; 3],
}

impl Sample {
    /// `level` is the gain that [`Reading::Below`] and [`Reading::Above`] refer to.
    pub fn new(level: f64) -> Self {
        Self { level, pairs: 0, folds: Default::default() }
    }

    /// Adds both directions of a pair. They share their shadowing, so they are held out together.
    pub fn add(&mut self, metres: f64, readings: [Reading; 2]) {
        let distance = 10.0 * libm::log10(metres.max(1.0));
        let (fold, step) = (&mut self.folds[self.pairs % FOLDS], (distance * STEPS).round() as u32);
        self.pairs += 1;
        for reading in readings {
            match reading {
                Reading::Gain(_) => fold.gains.push(Point { distance, reading, count: 1.0 }),
                Reading::Below => fold.bounds.entry(step).or_default()[0] += 1.0,
                Reading::Above => fold.bounds.entry(step).or_default()[1] += 1.0,
            }
        }
    }

    /// None if the readings cannot tell the terms apart, as when all are from one distance.
    pub fn fit(&self, held: Held) -> Option<Fit> {
        let folds = self.folds.each_ref().map(Fold::points);
        let problem = |points| Problem { points, level: self.level, held };
        let whole = problem(folds.concat());
        let terms = whole.solve([0.0, 0.0, 1.0 / held.spread.unwrap_or(10.0).max(LEAST_SPREAD)])?;

        let (mut squares, mut gains, mut wrong, mut all) = (0.0, 0.0, 0.0, 0.0);
        for (index, held_out) in folds.iter().enumerate() {
            let rest = problem([folds[..index].concat(), folds[index + 1..].concat()].concat());
            let model = rest.model(rest.solve(terms)?);
            for &Point { distance, reading, count } in held_out {
                let mean = -model.at_one_metre - model.exponent * distance;
                all += count;
                wrong += count * f64::from((mean < self.level) != (reading == Reading::Below));
                if let Reading::Gain(gain) = reading {
                    // The prediction for a pair that was heard allows for the fact that its gain lies above the level.
                    let luck = model.shadowing * tail((mean - self.level) / model.shadowing).1;
                    (squares, gains) = (squares + (gain - mean - luck).powi(2), gains + 1.0);
                }
            }
        }
        let gain_error = (gains > 0.0).then(|| (squares / gains).sqrt());
        let exponent_error = whole.exponent_error(terms)?;
        Some(Fit { model: whole.model(terms), exponent_error, gain_error, misjudged: wrong / all })
    }
}

impl Fold {
    fn points(&self) -> Vec<Point> {
        let bounds = self.bounds.iter().flat_map(|(&step, &[below, above])| {
            let point =
                |reading, count| Point { distance: f64::from(step) / STEPS, reading, count };
            [point(Reading::Below, below), point(Reading::Above, above)]
        });
        self.gains.iter().copied().chain(bounds.filter(|point| point.count > 0.0)).collect()
    }
}

struct Problem {
    points: Vec<Point>,
    level: f64,
    held: Held,
}

impl Problem {
    fn model(&self, [loss, exponent, precision]: Terms) -> PathLoss {
        PathLoss {
            at_one_metre: self.held.at_one_metre.unwrap_or(loss / precision),
            exponent: self.held.exponent.unwrap_or(exponent / precision),
            shadowing: self.held.spread.unwrap_or(1.0 / precision).max(LEAST_SPREAD),
            variation: 0.0,
        }
    }

    fn likelihood(&self, terms: Terms) -> Likelihood {
        let Held { at_one_metre, exponent, spread } = self.held;
        let mut sum = Likelihood::default();
        let (mut gains, mut all) = (0.0, 0.0);
        for &Point { distance, reading, count } in &self.points {
            let gain = if let Reading::Gain(gain) = reading { gain } else { self.level };
            let known = gain + at_one_metre.unwrap_or(0.0) + exponent.unwrap_or(0.0) * distance;
            let row = [1.0, distance, known];
            let deviations = dot(terms, row);
            let (value, slope, curvature) = if let Reading::Gain(_) = reading {
                gains += count;
                (-deviations * deviations / 2.0, -deviations, 1.0)
            } else {
                let sign = if reading == Reading::Below { 1.0 } else { -1.0 };
                let (value, ratio) = tail(sign * deviations);
                (value, sign * ratio, ratio * (ratio + sign * deviations))
            };
            all += count;
            sum.value += count * value;
            for i in 0..3 {
                sum.slope[i] += count * slope * row[i];
                (0..3).for_each(|j| sum.curvature[i][j] += count * curvature * row[i] * row[j]);
            }
        }
        let (precision, floor) = (terms[2], all * LEAST_SPREAD * LEAST_SPREAD);
        sum.value += gains * libm::log(precision) - floor * precision * precision / 2.0;
        sum.slope[2] += gains / precision - floor * precision;
        sum.curvature[2][2] += gains / (precision * precision) + floor;
        for (i, _) in
            [at_one_metre, exponent, spread].iter().enumerate().filter(|it| it.1.is_some())
        {
            (0..3).for_each(|j| (sum.curvature[i][j], sum.curvature[j][i]) = (0.0, 0.0));
            (sum.slope[i], sum.curvature[i][i]) = (0.0, 1.0);
        }
        sum
    }

    fn solve(&self, mut terms: Terms) -> Option<Terms> {
        let mut here = self.likelihood(terms);
        for _ in 0..MOST_ROUNDS {
            let step = divide(here.slope, here.curvature)?;
            if dot(step, here.slope) < 1e-6 {
                return Some(terms);
            }
            // A whole step may overshoot, even to a negative spread, whose likelihood is no number.
            (terms, here) = (0..40).find_map(|halvings| {
                let next = [0, 1, 2].map(|i| terms[i] + libm::scalbn(step[i], -halvings));
                let there = self.likelihood(next);
                (there.value > here.value).then_some((next, there))
            })?;
        }
        None
    }

    fn exponent_error(&self, terms: Terms) -> Option<f64> {
        if self.held.exponent.is_some() {
            return Some(0.0);
        }
        let [_, exponent, precision] = terms;
        let by_precision = if self.held.spread.is_some() { 0.0 } else { -exponent / precision };
        let slope = [0.0, 1.0 / precision, by_precision / precision];
        Some((2.0 * dot(slope, divide(slope, self.likelihood(terms).curvature)?)).sqrt())
    }
}

/// The logarithm of the chance that a standard normal draw is below `z`, and the slope of that.
fn tail(z: f64) -> (f64, f64) {
    let log_density = -(z * z + libm::log(TAU)) / 2.0;
    // Further out the chance underflows, and its asymptote is good to five digits.
    if z < -30.0 {
        let ratio = -z - 1.0 / z;
        return (log_density - libm::log(ratio), ratio);
    }
    let chance = libm::erfc(-z * FRAC_1_SQRT_2) / 2.0;
    (libm::log(chance), libm::exp(log_density) / chance)
}

fn dot(a: Terms, b: Terms) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Solves `matrix * x = vector` for a positive definite matrix. None if it is as good as singular.
fn divide(mut vector: Terms, mut matrix: [Terms; 3]) -> Option<Terms> {
    let diagonal = [0, 1, 2].map(|i| matrix[i][i]);
    for i in 0..3 {
        let pivot = Some(matrix[i]).filter(|row| row[i] > 1e-12 * diagonal[i])?;
        for other in (0..3).filter(|&other| other != i) {
            let factor = matrix[other][i] / pivot[i];
            (0..3).for_each(|j| matrix[other][j] -= factor * pivot[j]);
            vector[other] -= factor * vector[i];
        }
    }
    Some([0, 1, 2].map(|i| vector[i] / matrix[i][i]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(pairs: impl IntoIterator<Item = (f64, Reading)>) -> Sample {
        let mut sample = Sample::new(-90.0);
        pairs.into_iter().for_each(|(metres, reading)| sample.add(metres, [reading; 2]));
        sample
    }

    #[test]
    fn with_every_pair_heard_it_is_least_squares() {
        // 3 dB either side of -40 dB at a metre and of -65 dB at ten.
        let points = [(1.0, -37.0), (1.0, -43.0), (10.0, -62.0), (10.0, -68.0)].repeat(25);
        let sample = sample(points.into_iter().map(|(at, gain)| (at, Reading::Gain(gain))));
        let fit = sample.fit(Held::default()).unwrap();
        let PathLoss { at_one_metre, exponent, shadowing, .. } = fit.model;
        // The error of a slope is the spread over the root of the squared deviations of the distances.
        let found =
            [at_one_metre, exponent, shadowing, fit.exponent_error, fit.gain_error.unwrap()];
        for (found, expected) in found.into_iter().zip([40.0, 2.5, 3.0, 3.0 / 50.0, 3.0]) {
            assert!((found - expected).abs() < 1e-3, "{found}, not {expected}");
        }
    }

    #[test]
    fn bounds_alone_give_the_spread_that_a_normal_table_does() {
        // Half are heard at 10 m, and 15.9% at 100 m, so 20 dB are one standard deviation.
        let side = |is_heard| if is_heard { Reading::Above } else { Reading::Below };
        let pairs = (0..1000).flat_map(|i| [(10.0, side(i < 500)), (100.0, side(i < 159))]);
        let fit = sample(pairs).fit(Held { exponent: Some(2.0), ..Held::default() }).unwrap();
        assert!((fit.model.at_one_metre - 70.0).abs() < 0.01, "{fit:?}");
        assert!((fit.model.shadowing - 20.0).abs() < 0.05, "{fit:?}");
    }

    #[test]
    fn exact_gains_are_fitted_exactly_and_one_distance_not_at_all() {
        let reading = |metres: f64| match -50.0 - 35.0 * metres.log10() {
            gain if gain < -90.0 => Reading::Below,
            gain => Reading::Gain(gain),
        };
        let exact = sample((1..200).map(f64::from).map(|metres| (metres, reading(metres))));
        let model = exact.fit(Held::default()).unwrap().model;
        assert!((model.exponent - 3.5).abs() < 0.01 && model.shadowing < 0.1, "{model:?}");
        let level = sample((0..50).map(|i| (7.0, Reading::Gain(-60.0 - f64::from(i % 7)))));
        assert!(level.fit(Held::default()).is_none());
    }
}
