//! The counts, gauges and samples that components report.

use std::collections::BTreeMap;

use super::outcome::Outcome;

#[derive(Default)]
pub(crate) struct Metrics(BTreeMap<&'static str, Series>);

struct Series {
    /// Whether the result is the sum of its values, and not their mean.
    is_count: bool,
    /// By mote, as far as any has reported: the sum of its values, and how many there are.
    by_mote: Vec<(f64, u64)>,
}

impl Metrics {
    pub(crate) fn count(&mut self, mote: u32, name: &'static str, amount: u32) {
        self.entry(mote, name, true).0 += f64::from(amount);
    }

    pub(crate) fn gauge(&mut self, mote: u32, name: &'static str, value: i64) {
        *self.entry(mote, name, false) = (value as f64, 1);
    }

    pub(crate) fn sample(&mut self, mote: u32, name: &'static str, value: i64) {
        let (sum, count) = self.entry(mote, name, false);
        (*sum, *count) = (*sum + value as f64, *count + 1);
    }

    fn entry(&mut self, mote: u32, name: &'static str, is_count: bool) -> &mut (f64, u64) {
        let series = self.0.entry(name).or_insert(Series { is_count, by_mote: Vec::new() });
        let length = series.by_mote.len().max(mote as usize + 1);
        series.by_mote.resize(length, (0.0, 0));
        &mut series.by_mote[mote as usize]
    }

    pub(crate) fn report(self, motes: usize, outcome: &mut Outcome) {
        for (name, Series { is_count, mut by_mote }) in self.0 {
            by_mote.resize(motes, (0.0, 0));
            let value = |(sum, count): (f64, u64)| match is_count {
                true => Some(sum),
                false => (count > 0).then(|| sum / count as f64),
            };
            let total = by_mote.iter().fold((0.0, 0), |all, own| (all.0 + own.0, all.1 + own.1));
            outcome.metrics.extend(value(total).map(|value| (name, value)));
            outcome.tallies.extend(is_count.then_some((name, total.0 as u64)));
            outcome.metrics_by_mote.insert(name, by_mote.into_iter().map(value).collect());
        }
    }
}
