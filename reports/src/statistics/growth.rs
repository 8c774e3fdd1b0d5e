//! Fits how a cost grows with the number of motes.

use std::fmt;

use crate::groups::sorted_by;
use crate::text::{joined, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Growth {
    Linear,
    Linearithmic,
    Quadratic,
}

impl Growth {
    pub(crate) const ALL: [Self; 3] = [Self::Linear, Self::Linearithmic, Self::Quadratic];

    pub(crate) fn at(self, n: f64) -> f64 {
        match self {
            Self::Linear => n,
            Self::Linearithmic => n * n.log2(),
            Self::Quadratic => n * n,
        }
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Linear => "n",
            Self::Linearithmic => "n log₂ n",
            Self::Quadratic => "n²",
        })
    }
}

/// The multiple of n, n log₂ n or n² that is closest to some measurements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    pub(crate) growth: Growth,
    pub(crate) constant: f64,
    /// The largest share by which a measurement differs from the fit.
    pub(crate) error: f64,
    /// The slope on a log-log chart, which tells a growth that is none of the three.
    pub(crate) exponent: f64,
    /// For each growth, the root mean square of the measurements' relative distances from it.
    misfits: [f64; 3],
    /// The root mean square of the relative 95% margins. A growth whose misfit is below it cannot be ruled out.
    pub(crate) noise: f64,
}

impl Fit {
    /// Fits `(n, cost)` pairs by least squares of their logarithms, so that every size weighs the same.
    /// It takes three sizes above 1 to tell the growths apart.
    pub(crate) fn of(mut points: Vec<(f64, f64)>) -> Option<Self> {
        points.retain(|&(n, cost)| n > 1.0 && cost > 0.0);
        let by_size = sorted_by(&points, &|point| point.0);
        if by_size.chunk_by(|a, b| a.0 == b.0).count() < 3 {
            return None;
        }
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(n, cost)| of(n, cost)).sum::<f64>() / points.len() as f64
        };
        let center = mean(&|n, _| n.ln());
        let exponent = mean(&|n, cost| (n.ln() - center) * cost.ln())
            / mean(&|n, _| (n.ln() - center).powi(2));
        let fits = Growth::ALL.map(|growth| {
            let constant = mean(&|n, cost| (cost / growth.at(n)).ln()).exp();
            let ratio = |n, cost: f64| cost / (constant * growth.at(n));
            let error =
                points.iter().map(|&(n, cost)| (ratio(n, cost) - 1.0).abs()).fold(0.0, f64::max);
            (mean(&|n, cost| ratio(n, cost).ln().powi(2)).sqrt(), growth, constant, error)
        });
        let (_, growth, constant, error) = fits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Self { growth, constant, error, exponent, misfits: fits.map(|fit| fit.0), noise: 0.0 })
    }

    /// The growths that it may have, without constants. One that is none of the three is given by its exponent.
    pub(crate) fn order(&self) -> String {
        let is_possible = |(growth, misfit): &(Growth, f64)| {
            *misfit <= self.noise || *growth == self.growth && self.error < 0.35
        };
        let possible = Growth::ALL.into_iter().zip(self.misfits).filter(is_possible);
        let names = joined(possible.map(|(growth, _)| growth.to_string()), " or ");
        if names.is_empty() { format!("n^{:.1}", self.exponent) } else { names }
    }
}

impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", number(self.constant), self.growth)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(cost: impl Fn(f64) -> f64) -> Fit {
        Fit::of((3..=10).map(|power| 2f64.powi(power)).map(|n| (n, cost(n))).collect()).unwrap()
    }

    #[test]
    fn the_costs_of_lcr_are_told_apart() {
        let harmonic = |n: f64| (1..=n as u32).map(|k| 1.0 / f64::from(k)).sum::<f64>();
        assert_eq!(fit(|n| 2.0 * n - 1.0).growth, Growth::Linear);
        assert_eq!(fit(|n| n * harmonic(n)).growth, Growth::Linearithmic);
        assert_eq!(fit(|n| n * (n + 1.0) / 2.0).growth, Growth::Quadratic);
        assert_eq!(fit(|n| 3.0 * n * n.log2()).to_string(), "3 n log₂ n");
    }

    #[test]
    fn another_growth_shows_in_the_error_and_exponent() {
        let found = fit(|n| n.powf(1.5));
        assert!(found.error > 0.5 && (found.exponent - 1.5).abs() < 1e-9);
    }

    #[test]
    fn wide_intervals_leave_the_growth_open() {
        let found = fit(|n| n * n.log2());
        assert_eq!(Fit { noise: 0.1, ..found }.order(), "n log₂ n");
        assert_eq!(Fit { noise: 0.5, ..found }.order(), "n or n log₂ n");
        assert_eq!(fit(|n| n.powf(1.5)).order(), "n^1.5");
    }

    #[test]
    fn two_sizes_are_too_few() {
        assert_eq!(Fit::of(vec![(1.0, 1.0), (8.0, 9.0), (8.0, 10.0), (16.0, 20.0)]), None);
    }
}
