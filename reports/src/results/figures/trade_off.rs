//! Cost against time, with lifetime where there is one: what each election gives for what.

use super::panels::{remark, shared_axis, sheet};
use crate::Result;
use crate::chart::{Axis, Dot, ScatterChart, Sheet};
use crate::groups::filtered;
use crate::results::analysis::{Analysis, mean_of};
use crate::results::cell::Cell;
use crate::results::wording::lifetimes;
use crate::sweep::Metric;

const MOST_PANELS: usize = 3;
/// With more dots than this, labels have no room for the worst recovery, and only the lines show it.
const MOST_LONG_LABELS: usize = 4;

pub(super) fn draw(analysis: &Analysis) -> Result<Option<Sheet>> {
    let mut points = analysis.reference_points();
    points
        .iter_mut()
        .for_each(|cells| *cells = filtered(cells, &|cell| analysis.is_election(cell)));
    points.retain(|cells| cells.len() > 1);
    points.truncate(MOST_PANELS);
    let (mut panels, mut common, mut metrics, mut has_remarks) =
        (Vec::new(), String::new(), Vec::new(), false);
    for cells in &points {
        let (Some(time), Some(cost)) =
            (analysis.deciding_time(cells), analysis.deciding_costs(cells).pop())
        else {
            continue;
        };
        let dots = dots(analysis, cells, time, cost);
        let x = axis(time, &dots, |dot| dot.x);
        let y = axis(cost, &dots, |dot| dot.y);
        let mut title = analysis.dimensions.describe_point(cells[0]);
        if points.len() == 1 {
            common = std::mem::take(&mut title);
        }
        panels.push(ScatterChart { title, x, y, dots }.draw()?);
        metrics.extend_from_slice(&[time, cost]);
        has_remarks |= cells.iter().any(|cell| !remark(analysis, cell, cost).is_empty());
    }
    let mut note = format!(
        "Lower left is better. {}, with any 95% intervals.",
        mean_of(&points.concat(), &metrics)
    );
    let cells = points.concat();
    if metrics.iter().any(|metric| cells.iter().any(|cell| cell.worst_to_show(metric).is_some())) {
        note += " Each line ends on the right at the worst recovery.";
    }
    if analysis.summary.metric("lifetime").is_some() {
        note += " Larger dots live longer, and labels give the time to the first death.";
        note.extend(lifetimes::conditions(&cells).map(|conditions| format!(" {conditions}")));
    }
    if has_remarks {
        note += " * Some runs failed, split, died or held no leader.";
    }
    Ok(sheet(analysis, "Cost against time", &common, note, panels))
}

fn dots(analysis: &Analysis, cells: &[&Cell], time: &Metric, cost: &Metric) -> Vec<Dot> {
    let lifetime = analysis.summary.metric("lifetime");
    let life = |cell: &Cell| cell.mean(lifetime?);
    let longest = cells.iter().filter_map(|cell| life(cell)).fold(0.0, f64::max);
    let dot = |cell: &&Cell| {
        let mut label = cell.algorithm.clone();
        if let Some((metric, life)) = lifetime.zip(life(cell)) {
            label += &format!(", {}", metric.amount(life));
        }
        if let Some(worst) = cell.worst_to_show(time).filter(|_| cells.len() <= MOST_LONG_LABELS) {
            label += &format!(", worst {}", time.amount(worst));
        }
        label += if remark(analysis, cell, cost).is_empty() { "" } else { " *" };
        Some(Dot {
            series: cell.algorithm.clone(),
            label,
            x: interval(cell, time)?,
            y: interval(cell, cost)?,
            radius: life(cell).map_or(4.5, |life| 3.0 + 7.0 * (life / longest).sqrt()),
            look: analysis.look(cell),
        })
    };
    cells.iter().filter_map(dot).collect()
}

/// With room for the dots at its ends.
fn axis(metric: &Metric, dots: &[Dot], interval: fn(&Dot) -> [f64; 3]) -> Axis {
    shared_axis(&metric.heading(), &Vec::from_iter(dots.iter().map(interval)), [0.8, 1.15], 8.0)
}

fn interval(cell: &Cell, metric: &Metric) -> Option<[f64; 3]> {
    let found = cell.statistics(&metric.name)?;
    let [low, high] = metric.interval(found).unwrap_or([found.mean; 2]);
    Some([low.max(found.min), found.mean, cell.worst_to_show(metric).unwrap_or(high)])
}
