//! How each algorithm's cost grows over a family of networks, in words.

use crate::groups::group_by;
use crate::results::analysis::Analysis;
use crate::results::summary::Cell;
use crate::results::worst;
use crate::statistics::Fit;
use crate::text::{joined, listed, number};

/// `point` is the family at its largest.
pub(super) fn of_family(analysis: &Analysis, point: &[&Cell]) -> Vec<String> {
    let network = |cell: &Cell| analysis.dimensions.network_of(&cell.topology);
    let mut fits = analysis.growths();
    fits.retain(|(cell, _)| {
        network(cell) == network(point[0]) && cell.settings == point[0].settings
    });
    let Some(metric) = analysis.complexity().filter(|_| !fits.is_empty()) else {
        return Vec::new();
    };
    let clause = |alike: &Vec<(&Cell, Fit)>| {
        let names = listed(alike.iter().map(|(cell, _)| &cell.algorithm));
        format!("as {} for {names}", alike[0].1.order())
    };
    let clauses = joined(group_by(&fits, &|(_, fit)| fit.order()).iter().map(clause), "; ");
    let mut sentences =
        vec![format!("With the number of motes n, {} grow {clauses}.", metric.words())];

    for (cell, usual) in &fits {
        let orders = worst::of_algorithm(&analysis.worst_orders, &cell.algorithm);
        let fit =
            Fit::of(orders.iter().map(|order| (order.motes as f64, order.messages)).collect());
        if let Some((fit, last)) =
            fit.filter(|fit| fit.exponent > usual.exponent + 0.3).zip(orders.last())
        {
            sentences.push(format!(
                "With {} ids, its worst known order, {} grows as {}: {} messages on {}.",
                last.ids,
                cell.algorithm,
                fit.order(),
                number(last.messages),
                last.topology
            ));
        }
    }
    sentences
}
