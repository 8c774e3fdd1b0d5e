//! Line charts.

use super::Axis;
use super::frame::{Frame, Layout};
use super::legend::{KEY_WIDTH, Legend};
use crate::canvas::{Color, Look, Picture, PictureError, Point, Stroke};
use crate::groups::filtered;

/// A line through more points than this has no markers.
const MOST_MARKERS: usize = 24;
/// Lines that stay within this many pixels of each other would look like one.
const NEAR: f64 = 1.5;

/// A point of a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    pub(crate) x: f64,
    pub(crate) y: f64,
    /// The low and high end of a band around `y`.
    pub(crate) spread: Option<(f64, f64)>,
    /// Whether it is ringed, for the reason that [`LineChart::flag`] gives.
    pub(crate) is_flagged: bool,
}

impl From<(f64, f64)> for Sample {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y, spread: None, is_flagged: false }
    }
}

/// How a series' samples are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trace {
    LineAndMarkers,
    Line,
    Markers,
}

/// One line of a chart.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub(crate) name: String,
    /// In order of `x`.
    pub(crate) samples: Vec<Sample>,
    pub(crate) trace: Trace,
    pub(crate) look: Look,
    /// The name that a page hides it by.
    pub(crate) key: String,
    pub(crate) formula: Option<Formula>,
}

/// What theory says of a series. It is drawn as a broad, pale line in the series' colour.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub(crate) name: String,
    pub(crate) points: Vec<Point>,
}

impl Series {
    pub(crate) fn new(name: String, samples: Vec<Sample>, look: Look) -> Self {
        Self { key: name.clone(), name, samples, trace: Trace::LineAndMarkers, look, formula: None }
    }
}

/// Every height that the vertical axis must reach.
pub(crate) fn heights(series: &[Series]) -> Vec<f64> {
    let mut heights = Vec::new();
    for Series { samples, formula, .. } in series {
        for &Sample { y, spread, .. } in samples {
            let (low, high) = spread.unwrap_or((y, y));
            heights.extend_from_slice(&[y, low, high]);
        }
        if let Some(formula) = formula {
            formula.points.iter().for_each(|at| heights.push(at.1));
        }
    }
    heights
}

/// Series on two axes, with a legend below.
#[derive(Clone, Debug)]
pub(crate) struct LineChart {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    /// Later ones are drawn on top.
    pub(crate) series: Vec<Series>,
    /// What a ring around a sample means.
    pub(crate) flag: &'static str,
    /// The picture's width and the plot's height, in pixels.
    pub(crate) size: (f64, f64),
}

impl LineChart {
    pub(crate) fn draw(&self) -> Result<Picture, PictureError> {
        let shown = |series: &Series| {
            filtered(&series.samples, &|at| self.x.shows(at.x) && self.y.shows(at.y))
        };
        let samples: Vec<_> = self.series.iter().map(shown).collect();
        let all = samples.concat();
        let places: Vec<_> = all.iter().map(|sample| sample.x).collect();

        let mut legend = Legend::new(self.size.0);
        let in_rows = self.series.iter().any(|series| series.formula.is_some());
        let entries = self.series.iter().map(|series| {
            let own = legend.add(&series.name, in_rows);
            (own, series.formula.as_ref().map(|formula| legend.add(&formula.name, false)))
        });
        let entries: Vec<_> = entries.collect();
        let flag = all.iter().any(|sample| sample.is_flagged).then(|| legend.add(self.flag, true));
        let layout = Layout {
            width: self.size.0,
            footer: legend.height(),
            ..Layout::panel(&self.title, self.size.1)
        };
        let (x, y) = (self.x.fit(&places, false), self.y.fit(&heights(&self.series), true));
        let frame = Frame::new(layout, x, y)?;

        let picture = &frame.picture;

        let each = |draw: &dyn Fn(usize, &Series)| {
            for (index, series) in self.series.iter().enumerate() {
                picture.series(&series.key, &|| draw(index, series));
            }
        };
        each(&|index, series| {
            self.draw_spread(&frame, series, &samples[index]);
            if let Some((formula, entry)) = series.formula.as_ref().zip(entries[index].1) {
                let pale = Stroke::new(series.look.color.alpha(0.3), 7.0);
                picture.line(
                    Vec::from_iter(formula.points.iter().map(|&(x, y)| frame.place(x, y))),
                    pale,
                );
                picture.line(legend.write(picture, frame.foot(), entry), pale);
            }
        });
        let place =
            |samples: &Vec<Sample>| samples.iter().map(|at| frame.place(at.x, at.y)).collect();
        let lines: Vec<Vec<_>> = samples.iter().map(place).collect();
        each(&|index, series| {
            let line = &lines[index];
            // A line that later ones would hide is made wider, so that it shows around them.
            let covering = lines[index + 1..].iter().filter(|other| coincide(line, other)).count();
            let markers = match series.trace {
                Trace::LineAndMarkers if line.len() > MOST_MARKERS => &[],
                _ => &line[..],
            };
            draw_trace(picture, line, markers, series, covering);
            let key = legend.write(picture, frame.foot(), entries[index].0);
            draw_trace(picture, &key, &[middle(key)], series, 0);
            let flagged = samples[index].iter().zip(line).filter(|(sample, _)| sample.is_flagged);
            flagged.for_each(|(_, &at)| draw_flag(picture, at));
        });
        if let Some(entry) = flag {
            draw_flag(picture, middle(legend.write(picture, frame.foot(), entry)));
        }
        Ok(frame.picture)
    }

    fn draw_spread(&self, frame: &Frame, series: &Series, samples: &[Sample]) {
        let (look, mut lows, mut highs) = (series.look, Vec::new(), Vec::new());
        for sample in samples {
            if let Some((low, high)) = sample.spread {
                lows.push(frame.place(sample.x, low));
                highs.push(frame.place(sample.x, high));
            }
        }
        if lows == highs {
            return;
        }
        if lows.len() == 1 || series.trace == Trace::Markers {
            for (low, high) in lows.into_iter().zip(highs) {
                frame.picture.line([low, high], Stroke::new(look.color, 1.2));
            }
        } else {
            let alpha = if self.series.len() > 6 { 0.07 } else { 0.14 };
            highs.reverse();
            frame.picture.polygon([lows, highs].concat(), look.color.alpha(alpha));
        }
    }
}

fn middle([(left, y), _]: [Point; 2]) -> Point {
    (left + KEY_WIDTH / 2.0, y)
}

fn coincide(a: &[Point], b: &[Point]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| (a.0 - b.0).hypot(a.1 - b.1) < NEAR)
}

fn draw_flag(picture: &Picture, at: Point) {
    picture.circle(at, 7.5, None, Some(Stroke::new(Color::RED, 1.4)));
}

fn draw_trace(
    picture: &Picture,
    line: &[Point],
    markers: &[Point],
    series: &Series,
    covering: usize,
) {
    let (trace, look, extra) = (series.trace, series.look, covering.min(5) as f64);
    if trace != Trace::Markers {
        let stroke = match covering {
            0 => look.stroke(),
            _ => Stroke::new(look.color.alpha(0.75), look.stroke().width + 3.0 * extra),
        };
        picture.line(line, stroke);
    }
    if trace != Trace::Line {
        let radius = 3.4 + 2.2 * extra;
        markers.iter().for_each(|&at| picture.marker(at, look.marker, radius, look.color));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(y: Axis, heights: &[f64]) -> String {
        let line = |(index, &height)| {
            Series::new(
                format!("line {index}"),
                vec![(8.0, 22.0).into(), (64.0, height).into()],
                Look::nth(index),
            )
        };
        let series = heights.iter().enumerate().map(line).collect();
        let (title, x) = (String::new(), Axis::linear("motes"));
        LineChart { title, x, y, series, flag: "", size: (700.0, 370.0) }.draw().unwrap().svg()
    }

    #[test]
    fn a_logarithmic_axis_says_so() {
        assert!(svg(Axis::log("messages"), &[304.0]).contains("messages (log scale)"));
    }

    #[test]
    fn a_line_shows_around_an_equal_one() {
        let widths = |second: f64| {
            svg(Axis::linear("y"), &[2.0, second]).matches("stroke-width=\"4.8\"").count()
        };
        assert_eq!((widths(2.0), widths(3.0)), (1, 0));
    }
}
