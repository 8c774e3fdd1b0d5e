//! Bar charts. The bars lie on their sides, so that each has room for its name.

use super::frame::{BOTTOM, Frame, LABEL_SIZE, Layout, TOP, widest};
use super::{Axis, Scale};
use crate::canvas::{Color, Picture, PictureError, Stroke, Text};
use crate::text::{number, shorten};

const ROW: f64 = 30.0;
const PLOT_WIDTH: f64 = 580.0;
const LONGEST_NAME: usize = 56;

#[derive(Clone, Debug)]
pub struct Bar {
    pub name: String,
    pub value: f64,
    /// The ends of a whisker.
    pub spread: Option<(f64, f64)>,
    pub color: Color,
}

impl Bar {
    pub fn new(name: impl Into<String>, value: f64) -> Self {
        Self { name: name.into(), value, spread: None, color: Color::BLUE }
    }

    pub fn spread(self, low: f64, high: f64) -> Self {
        Self { spread: Some((low, high)), ..self }
    }

    pub fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    fn reach(&self) -> (f64, f64) {
        self.spread.unwrap_or((self.value, self.value))
    }
}

#[derive(Clone, Debug)]
pub struct BarChart {
    pub title: String,
    /// A small line under the title, such as what the whiskers mean.
    pub note: String,
    pub axis: Axis,
    /// From the top down.
    pub bars: Vec<Bar>,
}

impl BarChart {
    pub fn new(title: impl Into<String>, axis: Axis) -> Self {
        Self { title: title.into(), note: String::new(), axis, bars: Vec::new() }
    }

    pub fn draw(&self) -> Result<Picture, PictureError> {
        // On a log axis the shortest bar needs room below its value to show at all.
        let footing = if self.axis.scale == Scale::Log { 0.5 } else { 1.0 };
        let values =
            self.bars.iter().flat_map(|bar| [bar.reach().0 * footing, bar.value, bar.reach().1]);
        let x = self.axis.fit(values, true);
        let rows = self.bars.len().max(1) as f64;
        let middle = |row: usize| rows - row as f64 - 0.5;
        let mut names = Axis::linear("").range(0.0..rows).fit(std::iter::empty(), true);
        names.ticks = self
            .bars
            .iter()
            .enumerate()
            .map(|(row, bar)| (middle(row), shorten(&bar.name, LONGEST_NAME)))
            .collect();

        let right_margin = widest(self.bars.iter().map(|bar| number(bar.value))) + 24.0;
        let width = widest(names.ticks.iter().map(|tick| &tick.1)) + PLOT_WIDTH + right_margin;
        // The length of a bar is taken for its value, unless the reader is told otherwise.
        let label = self.axis.label.clone()
            + if self.axis.scale == Scale::Log { " (log scale)" } else { "" };
        let layout = Layout {
            size: (width as u32, (rows * ROW) as u32 + TOP + BOTTOM),
            title: &self.title,
            note: &self.note,
            x_label: &label,
            y_label: "",
            right_margin,
            horizontal_grid: false,
        };
        let frame = Frame::new(layout, x, names)?;

        let whisker = Stroke::new(Color::INK, 1.2);
        for (row, bar) in self.bars.iter().enumerate() {
            let (end, y) = frame.place(bar.value, middle(row));
            frame.picture.rectangle(
                (frame.left, y - ROW * 0.33),
                (end, y + ROW * 0.33),
                bar.color.alpha(0.65),
            );
            let [low, high] =
                [bar.reach().0, bar.reach().1].map(|value| frame.place(value, middle(row)).0);
            if high > low {
                frame.picture.line([(low, y), (high, y)], whisker);
                [low, high]
                    .into_iter()
                    .for_each(|x| frame.picture.line([(x, y - 4.0), (x, y + 4.0)], whisker));
            }
            frame.picture.text((end.max(high) + 7.0, y), &number(bar.value), Text::new(LABEL_SIZE));
        }
        Ok(frame.picture)
    }
}
