//! Line charts.

use std::ops::Range;

use super::Axis;
use super::frame::{BOTTOM, Frame, LABEL_SIZE, Layout, TOP, widest};
use crate::canvas::{Color, Dash, Look, Picture, PictureError, Point, Stroke, Text};
use crate::text::shorten;

const LEGEND_ROW: f64 = 21.0;
const LEGEND_KEY: f64 = 38.0;
const LONGEST_NAME: usize = 44;
const GUIDE: Stroke = Stroke::new(Color::GREY, 1.0).dash(Dash::Dotted);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub x: f64,
    pub y: f64,
    /// The low and high end of a band around `y`.
    pub spread: Option<(f64, f64)>,
}

impl Sample {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, spread: None }
    }

    pub fn spread(self, low: f64, high: f64) -> Self {
        Self { spread: Some((low, high)), ..self }
    }
}

impl From<(f64, f64)> for Sample {
    fn from((x, y): (f64, f64)) -> Self {
        Self::new(x, y)
    }
}

/// How a series' samples are shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    LineAndMarkers,
    Line,
    Markers,
    /// Each value holds until the next sample.
    Steps,
}

#[derive(Clone, Debug)]
pub struct Series {
    pub name: String,
    /// In order of `x`.
    pub samples: Vec<Sample>,
    pub trace: Trace,
    /// By its place in the chart if not given.
    pub look: Option<Look>,
}

impl Series {
    pub fn new(
        name: impl Into<String>,
        samples: impl IntoIterator<Item = impl Into<Sample>>,
    ) -> Self {
        let samples = samples.into_iter().map(Into::into).collect();
        Self { name: name.into(), samples, trace: Trace::LineAndMarkers, look: None }
    }

    pub fn trace(self, trace: Trace) -> Self {
        Self { trace, ..self }
    }

    pub fn look(self, look: Look) -> Self {
        Self { look: Some(look), ..self }
    }
}

/// A thin grey line to compare with, named at its end. It does not widen the axes.
#[derive(Clone, Debug)]
pub struct Guide {
    pub name: String,
    pub points: Vec<Point>,
}

impl Guide {
    pub fn curve(name: impl Into<String>, over: Range<f64>, function: impl Fn(f64) -> f64) -> Self {
        const STEPS: u32 = 120;
        let x = |share: f64| match over.start > 0.0 {
            true => over.start * (over.end / over.start).powf(share),
            false => over.start + (over.end - over.start) * share,
        };
        let points =
            (0..=STEPS).map(|step| x(f64::from(step) / f64::from(STEPS))).map(|x| (x, function(x)));
        Self { name: name.into(), points: points.collect() }
    }
}

#[derive(Clone, Debug)]
pub struct LineChart {
    pub title: String,
    /// A small line under the title, such as what the bands mean.
    pub note: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    pub guides: Vec<Guide>,
    /// In pixels, without the legend, which widens the picture.
    pub size: (u32, u32),
}

impl LineChart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            title: title.into(),
            note: String::new(),
            x,
            y,
            series: vec![],
            guides: vec![],
            size: (660, 480),
        }
    }

    pub fn draw(&self) -> Result<Picture, PictureError> {
        let samples = || self.series.iter().flat_map(|series| self.shown(series));
        let heights = samples().flat_map(|sample| {
            let (low, high) = sample.spread.unwrap_or((sample.y, sample.y));
            [low, sample.y, high]
        });
        let (x, y) =
            (self.x.fit(samples().map(|sample| sample.x), false), self.y.fit(heights, true));

        let names = self.series.iter().map(|series| shorten(&series.name, LONGEST_NAME));
        let guide_room = widest(self.guides.iter().map(|guide| &guide.name)) + 14.0;
        let right_margin = guide_room + LEGEND_KEY + widest(names) + 20.0;
        let legend_height = (self.series.len() as f64 * LEGEND_ROW) as u32 + TOP + BOTTOM;
        let layout = Layout {
            size: (self.size.0 + right_margin as u32, self.size.1.max(legend_height)),
            title: &self.title,
            note: &self.note,
            x_label: &self.x.label,
            y_label: &self.y.label,
            right_margin,
            horizontal_grid: true,
        };
        let frame = Frame::new(layout, x, y)?;

        self.guides.iter().for_each(|guide| draw_guide(&frame, guide));
        let looks = self
            .series
            .iter()
            .enumerate()
            .map(|(index, series)| series.look.unwrap_or(Look::nth(index)));
        let series: Vec<_> = self.series.iter().zip(looks).collect();
        series.iter().for_each(|&(series, look)| self.draw_spread(&frame, series, look));
        for (row, &(series, look)) in series.iter().enumerate() {
            let points: Vec<_> =
                self.shown(series).map(|sample| frame.place(sample.x, sample.y)).collect();
            draw_trace(&frame.picture, &points, &points, series.trace, look);

            let (left, y) = (frame.right + guide_room, frame.top + LEGEND_ROW * (row as f64 + 0.5));
            let key = [(left, y), (left + LEGEND_KEY, y)];
            draw_trace(&frame.picture, &key, &[(left + LEGEND_KEY / 2.0, y)], series.trace, look);
            let name = shorten(&series.name, LONGEST_NAME);
            frame.picture.text((left + LEGEND_KEY + 8.0, y), &name, Text::new(LABEL_SIZE));
        }
        Ok(frame.picture)
    }

    fn shown<'a>(&'a self, series: &'a Series) -> impl Iterator<Item = &'a Sample> {
        series.samples.iter().filter(|sample| self.x.shows(sample.x) && self.y.shows(sample.y))
    }

    fn draw_spread(&self, frame: &Frame, series: &Series, look: Look) {
        let ends = |sample: &Sample| {
            sample
                .spread
                .map(|(low, high)| (frame.place(sample.x, low), frame.place(sample.x, high)))
        };
        let (lows, highs): (Vec<_>, Vec<_>) = self.shown(series).filter_map(ends).unzip();
        if lows == highs {
            return;
        }
        if lows.len() == 1 || series.trace == Trace::Markers {
            for (low, high) in lows.into_iter().zip(highs) {
                frame.picture.line([low, high], Stroke::new(look.color, 1.2));
            }
        } else {
            frame
                .picture
                .polygon(lows.into_iter().chain(highs.into_iter().rev()), look.color.alpha(0.15));
        }
    }
}

fn draw_guide(frame: &Frame, guide: &Guide) {
    let inside = guide.points.iter().filter(|&&(x, y)| frame.contains(x, y));
    let points: Vec<_> = inside.map(|&(x, y)| frame.place(x, y)).collect();
    if let Some(&(x, y)) = points.last() {
        frame.picture.line(points, GUIDE);
        frame.picture.text((x + 7.0, y), &guide.name, Text::new(LABEL_SIZE).color(Color::GREY));
    }
}

fn draw_trace(picture: &Picture, line: &[Point], markers: &[Point], trace: Trace, look: Look) {
    match trace {
        Trace::Markers => {}
        Trace::Line | Trace::LineAndMarkers => picture.line(line.iter().copied(), look.stroke()),
        Trace::Steps => {
            let corners =
                line.windows(2).flat_map(|pair| [pair[0], (pair[1].0, pair[0].1), pair[1]]);
            picture.line(corners, look.stroke());
        }
    }
    if matches!(trace, Trace::Markers | Trace::LineAndMarkers) {
        markers.iter().for_each(|&at| picture.marker(at, look.marker, 3.8, look.color));
    }
}
