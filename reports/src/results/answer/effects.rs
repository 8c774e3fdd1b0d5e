//! What each swept setting changes.

use super::Finding;
use super::leaders::{capitalized, superlative, times};
use crate::groups::{extremes, filtered, group_by, sorted_by, sorted_set};
use crate::results::analysis::{Analysis, Ranking, are_level};
use crate::results::dimensions::{Dimension, amount};
use crate::results::summary::Cell;
use crate::sweep::{Metric, Topic};
use crate::text::{listed, listed_with, span, strings};

const MOST_METRICS: usize = 6;
const MOST_STEPS: usize = 4;

/// The points of one network that differ in one setting alone, each with a cell for every algorithm.
struct Line<'a> {
    analysis: &'a Analysis<'a>,
    setting: Dimension,
    /// From the least amount up, or else from the baseline on.
    points: Vec<Vec<&'a Cell>>,
}

/// A finding for each swept setting, on each network that these points stand for.
pub(super) fn of_settings<'a>(
    analysis: &'a Analysis<'a>,
    reference_points: &[Vec<&'a Cell>],
) -> Vec<Finding> {
    let dimensions = &analysis.dimensions;
    let finding = |setting| {
        let mut sentences = Vec::new();
        for reference in reference_points {
            let line = Line::through(analysis, reference[0], setting);
            let mut own = line.changes();
            own.extend(line.best_value());
            own.extend(line.leaders());
            if reference_points.len() == 1 {
                sentences = own;
            } else if !own.is_empty() {
                sentences.push(format!("{}. {}", dimensions.topology(reference[0]), own.join(" ")));
            }
        }
        if has_jump_at_no_loss(analysis, setting) {
            sentences.push(ACKS.to_owned());
        }
        let mut subject = format!("What {} changes", dimensions.name(setting));
        if let [only] = reference_points {
            subject += &format!(" on {}", dimensions.topology(only[0]));
        }
        (!sentences.is_empty()).then_some(Finding { subject, sentences, ..Finding::default() })
    };
    dimensions.swept().into_iter().filter_map(finding).collect()
}

pub(in crate::results) const ACKS: &str =
    "At loss 0 links need no acks, so frames jump as soon as there is any loss.";

pub(in crate::results) fn has_jump_at_no_loss(analysis: &Analysis, setting: Dimension) -> bool {
    let dimensions = &analysis.dimensions;
    dimensions.name(setting) == "loss"
        && !analysis.is_of_rules()
        && dimensions.sweep.settings.get("medium").is_none_or(|media| media == &["links"])
        && dimensions.values(setting).iter().any(|value| amount(value).unwrap_or(0.0) == 0.0)
}

impl<'a> Line<'a> {
    fn through(analysis: &'a Analysis<'a>, reference: &Cell, setting: Dimension) -> Self {
        let dimensions = &analysis.dimensions;
        let is_on_line = |cells: &&[Cell]| {
            let mut settings = cells[0].settings.iter().zip(&reference.settings).enumerate();
            cells[0].topology == reference.topology
                && settings.all(|(index, (a, b))| a == b || setting == Dimension::Setting(index))
        };
        let points: Vec<_> = analysis.summary.points().filter(is_on_line).collect();
        let place = |cells: &[Cell]| {
            let is_baseline = dimensions.is_at_baseline(setting, &cells[0]);
            dimensions.position(setting, &cells[0]).unwrap_or(if is_baseline { 0.0 } else { 1.0 })
        };
        let points =
            sorted_by(&points, &place).into_iter().map(|cells| cells.iter().collect()).collect();
        Self { analysis, setting, points }
    }

    fn label(&self, point: &[&Cell]) -> String {
        self.analysis.dimensions.label_of(self.setting, point[0])
    }

    /// Whether anything can be compared at a point. A network in pieces only looks cheap.
    fn is_sound(&self, point: &[&Cell]) -> bool {
        !self.analysis.is_in_pieces(point)
            && point.iter().any(|cell| cell.runs > 0 && cell.failed == 0)
    }

    fn points(&self, are_sound: bool) -> Vec<&[&'a Cell]> {
        self.points.iter().map(Vec::as_slice).filter(|it| self.is_sound(it) == are_sound).collect()
    }

    fn changes(&self) -> Vec<String> {
        let mut sentences = match self.points(true)[..] {
            [first, .., last] if self.analysis.dimensions.is_amount(self.setting) => {
                vec![self.change(first, last)]
            }
            [first, ref others @ ..] => {
                strings(others.iter().take(MOST_STEPS).map(|other| self.change(first, other)))
            }
            [] => Vec::new(),
        };
        let unsound = self.points(false);
        for alike in group_by(&unsound, &|point| self.analysis.is_in_pieces(point).to_string()) {
            let mut labels = strings(alike.iter().take(MOST_STEPS).map(|point| self.label(point)));
            if alike.len() > MOST_STEPS {
                labels.push(format!("{} more", alike.len() - MOST_STEPS));
            }
            let why = match self.analysis.is_in_pieces(alike[0]) {
                true => "the network is in pieces",
                false => "no algorithm is free of failed runs",
            };
            let labels = listed(labels);
            sentences.push(format!("At {labels} {why}, so nothing is compared there."));
        }
        sentences
    }

    fn change(&self, from: &[&Cell], to: &[&Cell]) -> String {
        let (mut changed, mut steady) = (Vec::new(), Vec::new());
        for metric in self.analysis.main_metrics() {
            let (name, mut pairs, mut ratios) = (metric.words(), Vec::new(), Vec::new());
            for (a, b) in from.iter().zip(to).filter(|(a, b)| a.failed + b.failed == 0) {
                let (a, Some(b)) = (a.statistics(&metric.name), b.statistics(&metric.name)) else {
                    continue;
                };
                pairs.push((a, b));
                ratios.extend(a.map(|a| b.mean / a.mean).filter(|ratio| ratio.is_normal()));
            }
            let Some((least, most)) = extremes(pairs.iter().map(|pair| pair.1.mean)) else {
                continue;
            };
            let has_all_ratios = ratios.len() == pairs.len();
            let amount = |value| metric.amount_after_name(value);
            match (&pairs[..], extremes(ratios).filter(|_| has_all_ratios)) {
                _ if pairs.iter().all(|&(a, b)| a.is_some_and(|a| are_level(a, b))) => {
                    steady.push(name)
                }
                ([(Some(a), b)], _) => {
                    changed.push(format!("{name} from {} to {}", amount(a.mean), amount(b.mean)));
                }
                (_, Some((least, most))) => changed.push(format!("{name} {}", factor(least, most))),
                _ if metric.topic() == Some(Topic::Battery) => {}
                _ => changed.push(format!("{name} comes to {}", span(amount(least), amount(most)))),
            }
        }
        changed.truncate(MOST_METRICS);
        steady.truncate(MOST_METRICS);
        if !steady.is_empty() {
            changed.push(format!("no clear change in {}", listed_with(&steady, "or")));
        }
        format!("From {} to {}: {}.", self.label(from), self.label(to), changed.join("; "))
    }

    /// The metric that decides between algorithms and settings.
    fn decisive(&self) -> Option<&'a Metric> {
        if let Some(share) = self.analysis.leadership() {
            return Some(share);
        }
        let cost = self.analysis.deciding_costs(&self.points.concat()).first().copied();
        cost.filter(|_| !self.analysis.is_of_rules()).or(self.analysis.complexity())
    }

    /// Names the best amount, where that is neither the least nor the greatest.
    fn best_value(&self) -> Option<String> {
        let (metric, sound) = (self.decisive()?, self.points(true));
        let cells = filtered(&sound.concat(), &|cell| cell.failed == 0);
        let name = &Ranking::of(&cells, metric)?.best().cell.algorithm;
        let own = filtered(&cells, &|cell| cell.algorithm == *name);
        let ranking = Ranking::of(&own, metric)?;
        let is_at_an_end =
            |cell: &Cell| [own[0], own[own.len() - 1]].iter().any(|end| std::ptr::eq(*end, cell));
        let is_inside = self.analysis.dimensions.is_amount(self.setting)
            && !ranking.leaders.iter().any(|score| is_at_an_end(score.cell));
        let (best, title) = (ranking.best(), superlative(metric));
        let figure = metric.amount(best.statistics.mean, best.statistics.margin);
        is_inside
            .then(|| format!("{name} has its {title} at {}: {figure}.", self.label(&[best.cell])))
    }

    /// Who leads at each value.
    fn leaders(&self) -> Option<String> {
        let (metric, sound) = (self.decisive()?, self.points(true));
        let leaders = |point: &&[&'a Cell]| {
            let contenders =
                Some(self.analysis.contenders(point)).filter(|contenders| contenders.len() > 1)?;
            let names = Ranking::of(&contenders, metric)?.names();
            let leader = match &sorted_set(names.iter().map(String::as_str).collect())[..] {
                [only] => only.to_string(),
                [one, other] => format!("{one} and {other} (level)"),
                _ => "no clear winner".to_owned(),
            };
            Some((leader, self.label(point)))
        };
        let each: Vec<_> = sound.iter().filter_map(leaders).collect();
        let is_amount = self.analysis.dimensions.is_amount(self.setting);
        let stretch = |same: &[(String, String)]| match same {
            _ if same.len() == sound.len() => format!("{} throughout", same[0].0),
            [first, _, .., last] if is_amount => {
                format!("{} from {} to {}", first.0, first.1, last.1)
            }
            _ => format!("{} at {}", same[0].0, listed(same.iter().map(|it| &it.1))),
        };
        let stretches = strings(each.chunk_by(|a, b| a.0 == b.0).map(stretch));
        (each.len() > 1 && stretches.len() <= MOST_STEPS)
            .then(|| format!("{}: {}.", capitalized(superlative(metric)), stretches.join("; ")))
    }
}

/// Such as `up 2.9 to 3.4 times`, for the least and greatest ratio among the algorithms.
fn factor(least: f64, most: f64) -> String {
    match (least >= 1.0, most <= 1.0) {
        (true, _) => format!("up {} times", span(times(least), times(most))),
        (_, true) => format!("down {} times", span(times(1.0 / most), times(1.0 / least))),
        _ => format!("{} times as much", span(times(least), times(most))),
    }
}
