//! How each algorithm's cost grows over a family of networks.

use crate::results::analysis::Analysis;
use crate::results::cell::Cell;
use crate::results::worst::{self, WorstOrder};
use crate::statistics::Fit;
use crate::sweep::Metric;

/// A worst order of ids is another growth if its log-log slope is this much steeper.
const STEEPER: f64 = 0.3;

pub(in crate::results) struct Growths<'a> {
    pub(crate) metric: &'a Metric,
    pub(crate) usual: Vec<(&'a Cell, Fit)>,
    /// Those that grow faster in their worst known order, with that order on the largest ring.
    pub(crate) at_worst: Vec<(WorstOrder, Fit)>,
}

impl<'a> Growths<'a> {
    /// `point` is the family at its largest.
    pub(crate) fn up_to(analysis: &Analysis<'a>, point: &[&Cell]) -> Option<Self> {
        let network = |cell: &Cell| analysis.dimensions.network_of(&cell.topology);
        let mut usual = analysis.growths();
        usual.retain(|(cell, _)| {
            network(cell) == network(point[0]) && cell.settings == point[0].settings
        });
        let metric = analysis.complexity().filter(|_| !usual.is_empty())?;
        let at_worst = |(cell, usual): &(&Cell, Fit)| {
            let orders = worst::of_algorithm(&analysis.worst_orders, &cell.algorithm);
            let fit = Fit::of(orders.iter().map(|it| (it.motes as f64, it.messages)).collect())?;
            (fit.exponent > usual.exponent + STEEPER).then_some(((*orders.last()?).clone(), fit))
        };
        Some(Self { metric, at_worst: usual.iter().filter_map(at_worst).collect(), usual })
    }
}
