//! Bar charts. The bars lie on their sides, so that each has room for its name.

use super::frame::{Frame, LABEL_SIZE, Layout, SMALL_SIZE, fitted};
use super::{Axis, PANEL};
use crate::canvas::{Align, Color, Picture, PictureError, Stroke, Text, widest};
use crate::text::number;

const ROW: f64 = 22.0;
/// With a second line, for remarks.
const TALL_ROW: f64 = 36.0;
const WIDEST_NAME: f64 = 150.0;

#[derive(Clone, Debug)]
pub(crate) struct Bar {
    pub(crate) name: String,
    /// The series that a page hides it with.
    pub(crate) series: String,
    /// The low end of its whisker, its length, and the high end. It has none if all runs failed.
    pub(crate) values: Option<[f64; 3]>,
    pub(crate) color: Color,
    /// A warning, such as how many runs failed.
    pub(crate) remark: String,
}

#[derive(Clone, Debug)]
pub(crate) struct BarChart {
    pub(crate) title: String,
    pub(crate) axis: Axis,
    /// From the top down.
    pub(crate) bars: Vec<Bar>,
}

impl BarChart {
    pub(crate) fn draw(&self) -> Result<Picture, PictureError> {
        let values = Vec::from_iter(self.bars.iter().filter_map(|bar| bar.values)).concat();
        let rows = self.bars.len().max(1) as f64;
        let middle = |row: usize| rows - row as f64 - 0.5;
        let mut names = Axis::linear("").range(0.0..rows).fit(&[], true);
        // Each bar writes its own name, so that a page hides both. A name alone would read as zero.
        names.ticks.clear();
        names.label_room = widest(self.bars.iter().map(Bar::label), LABEL_SIZE);

        let has_remarks = self.bars.iter().any(|bar| !bar.remark.is_empty());
        let layout = Layout {
            right_margin: widest(values.iter().map(|&value| number(value)), LABEL_SIZE) + 12.0,
            horizontal_grid: false,
            ..Layout::panel(&self.title, rows * if has_remarks { TALL_ROW } else { ROW })
        };
        let frame = Frame::new(layout, self.axis.fit(&values, true), names)?;
        for (row, bar) in self.bars.iter().enumerate() {
            let y = frame.place(0.0, middle(row)).1;
            frame.picture.series(&bar.series, &|| bar.draw(&frame, y));
        }
        Ok(frame.picture)
    }
}

impl Bar {
    fn label(&self) -> String {
        fitted(&self.name, LABEL_SIZE, WIDEST_NAME)
    }

    fn draw(&self, frame: &Frame, middle: f64) {
        let picture = &frame.picture;
        let style = Text::new(LABEL_SIZE).align(Align::Right);
        picture.text((frame.left - 8.0, middle), &self.label(), style);
        let lift = if self.remark.is_empty() || self.values.is_none() { 0.0 } else { 8.0 };
        if !self.remark.is_empty() {
            let remark = fitted(&self.remark, SMALL_SIZE, PANEL.0 - frame.left - 8.0);
            let style = Text::new(SMALL_SIZE).color(Color::RED);
            picture.text((frame.left + 5.0, middle + lift), &remark, style);
        }
        let Some(values) = self.values else { return };
        let ([low, end, high], y) = (values.map(|value| frame.place(value, 0.0).0), middle - lift);
        let start = frame.place(0.0, 0.0).0;
        picture.rectangle((start, y - 7.5), (end, y + 7.5), self.color.alpha(0.7));
        if high > low {
            let whisker = Stroke::new(Color::INK, 1.2);
            picture.line([(low, y), (high, y)], whisker);
            picture.line([(low, y - 4.0), (low, y + 4.0)], whisker);
            picture.line([(high, y - 4.0), (high, y + 4.0)], whisker);
        }
        let right = start.max(end).max(high);
        picture.text((right + 6.0, y), &number(values[1]), Text::new(LABEL_SIZE));
    }
}
