//! Axes: their range, their ticks and where a value falls on them.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use crate::groups::extremes;
use crate::text::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scale {
    Linear,
    /// Values that are not positive are left out.
    Log,
}

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// What it measures. A chart adds "(log scale)" where that applies.
    pub(crate) label: String,
    pub(crate) scale: Scale,
    /// Fits the data if not given.
    pub(crate) range: Option<Range<f64>>,
    /// Round numbers if empty.
    pub(crate) ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis that fits its data.
    pub(crate) fn new(label: &str, scale: Scale) -> Self {
        Self { label: label.into(), scale, range: None, ticks: Vec::new() }
    }

    pub(crate) fn linear(label: &str) -> Self {
        Self::new(label, Scale::Linear)
    }

    pub(crate) fn log(label: &str) -> Self {
        Self::new(label, Scale::Log)
    }

    /// Fixes its ends.
    pub(crate) fn range(self, range: Range<f64>) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Fixes its ends around `values`, so that several panels can share it.
    pub(crate) fn around(self, values: &[f64]) -> Self {
        let range = self.fit(values, true).range;
        self.range(range)
    }

    pub(super) fn shows(&self, value: f64) -> bool {
        value.is_finite() && (self.scale == Scale::Linear || value > 0.0)
    }

    /// Fits the axis around `values`. With `from_zero`, a linear axis of amounts starts at zero.
    pub(super) fn fit(&self, values: &[f64], from_zero: bool) -> FittedAxis {
        let scale = self.scale;
        let range =
            self.range.clone().filter(|range| self.shows(range.start) && range.start < range.end);
        let range = range.unwrap_or_else(|| {
            let shown = values.iter().filter(|&&value| self.shows(value));
            let (low, high) = extremes(shown.map(|&it| scale.forward(it))).unwrap_or((0.0, 1.0));
            if from_zero && scale == Scale::Linear && low >= 0.0 {
                return 0.0..if high > 0.0 { high * 1.05 } else { 1.0 };
            }
            let margin = if high - low > high.abs() * 1e-9 {
                (high - low) * 0.04
            } else {
                0.5 + high.abs() * 0.01
            };
            scale.backward(low - margin)..scale.backward(high + margin)
        });
        let mut ticks =
            if self.ticks.is_empty() { round_ticks(scale, &range) } else { self.ticks.clone() };
        let slack = (range.end - range.start) * if scale == Scale::Linear { 1e-9 } else { 0.0 };
        ticks.retain(|(value, _)| (range.start - slack..=range.end + slack).contains(value));
        let caption = self.label.clone() + if scale == Scale::Log { " (log scale)" } else { "" };
        let has_given_ticks = !self.ticks.is_empty();
        FittedAxis { caption, scale, range, ticks, has_given_ticks, label_room: 0.0 }
    }
}

impl Scale {
    fn forward(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }

    fn backward(self, position: f64) -> f64 {
        if self == Self::Log { 10f64.powf(position) } else { position }
    }
}

fn round_ticks(scale: Scale, range: &Range<f64>) -> Vec<(f64, String)> {
    let decades = (range.end / range.start).log10();
    if scale == Scale::Log && decades >= 0.8 {
        let multiples: &[f64] = if decades < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let exponents = range.start.log10().floor() as i32..=range.end.log10().ceil() as i32;
        let mut ticks = Vec::new();
        for exponent in exponents.step_by((decades / 9.0).ceil() as usize) {
            for multiple in multiples {
                let value = multiple * 10f64.powi(exponent);
                ticks.push((value, number(value)));
            }
        }
        return ticks;
    }
    let values = RangedCoordf64::from(range.clone()).key_points(9);
    let label = |value: f64| {
        number(if value.abs() < (range.end - range.start) * 1e-9 { 0.0 } else { value })
    };
    // Three digits cannot tell the ticks of a narrow range apart.
    let step = if let [first, second, ..] = values[..] { second - first } else { 1.0 };
    let decimals = (-(step * 1.001).log10().floor()).max(0.0) as usize;
    let narrow = decimals > 0 && range.end.abs().max(range.start.abs()) > step * 100.0;
    values
        .into_iter()
        .map(|value| (value, if narrow { format!("{value:.decimals$}") } else { label(value) }))
        .collect()
}

/// An axis fitted to its data.
#[derive(Clone, Debug)]
pub(super) struct FittedAxis {
    pub(crate) caption: String,
    pub(crate) scale: Scale,
    pub(crate) range: Range<f64>,
    pub(crate) ticks: Vec<(f64, String)>,
    /// Whether the ticks name the data's own places. A reader cannot work out the last of those from the others.
    pub(crate) has_given_ticks: bool,
    /// The width that is left free for labels that the chart writes itself.
    pub(crate) label_room: f64,
}

impl FittedAxis {
    /// How far along the axis `value` lies, from 0 to 1 if it is in range.
    pub(crate) fn share(&self, value: f64) -> f64 {
        let (start, end) =
            (self.scale.forward(self.range.start), self.scale.forward(self.range.end));
        (self.scale.forward(value) - start) / (end - start)
    }

    pub(crate) fn label(&self, value: f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.0 == value);
        tick.map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

impl Ranged for FittedAxis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            Vec::new()
        } else {
            self.ticks.iter().map(|tick| tick.0).collect()
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> Vec<String> {
        axis.fit(values, false).ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn log_ticks_are_round_and_skip_what_has_no_logarithm() {
        assert_eq!(
            labels(Axis::log(""), &[0.0, 8.0, 20_000.0, f64::NAN]),
            ["10", "100", "1,000", "10,000"]
        );
        assert_eq!(labels(Axis::log(""), &[8.0, 64.0]), ["10", "20", "50"]);
    }

    #[test]
    fn ticks_differ_on_any_range() {
        for values in
            [&[][..], &[5.0], &[1000.1, 1000.2], &[-98.0, -90.0], &[0.0, 0.3], &[1e18, 1e18]]
        {
            let mut ticks = labels(Axis::linear(""), values);
            assert!(ticks.len() >= 2, "{values:?}");
            if values.iter().all(|&value| value < 1e15) {
                let count = ticks.len();
                ticks.dedup();
                assert_eq!(ticks.len(), count, "{values:?}");
            }
        }
    }
}
