//! What line and bar charts share: the heading, the grid and the axes.

use plotters::chart::ChartBuilder;
use plotters::style::{Color as _, IntoFont, RGBAColor};

use super::axis::Ruler;
use crate::canvas::{Align, Color, Picture, PictureError, Point, Text, text_width};
use crate::text::shorten;

pub(super) const LABEL_SIZE: f64 = 13.0;
const TITLE_SIZE: f64 = 17.0;
const NOTE_SIZE: f64 = 12.0;
/// The height that the heading takes above the plot, and the axis below it.
pub(super) const TOP: u32 = 58;
pub(super) const BOTTOM: u32 = 54;

/// A picture with its heading and axes drawn, ready for data.
pub(super) struct Frame {
    pub picture: Picture,
    pub x: Ruler,
    pub y: Ruler,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

pub(super) struct Layout<'a> {
    pub size: (u32, u32),
    pub title: &'a str,
    pub note: &'a str,
    pub x_label: &'a str,
    pub y_label: &'a str,
    pub right_margin: f64,
    pub horizontal_grid: bool,
}

impl Frame {
    pub fn new(layout: Layout, mut x: Ruler, y: Ruler) -> Result<Self, PictureError> {
        let picture = Picture::new(layout.size.0, layout.size.1);
        let (width, height) = (f64::from(layout.size.0), f64::from(layout.size.1));
        let left = widest(y.ticks.iter().map(|tick| &tick.1))
            + if layout.y_label.is_empty() { 24.0 } else { 46.0 };
        thin_ticks(&mut x, width - left - layout.right_margin);

        let area = picture.area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(TOP)
            .margin_right(layout.right_margin as u32)
            .x_label_area_size(BOTTOM)
            .y_label_area_size(left as u32)
            .build_cartesian_2d(x.clone(), y.clone())?;
        let (x_labels, y_labels) = (|value: &f64| x.label(*value), |value: &f64| y.label(*value));
        let mut mesh = chart.configure_mesh();
        if !layout.horizontal_grid {
            mesh.disable_y_mesh();
        }
        mesh.bold_line_style(RGBAColor::from(Color::FAINT).stroke_width(1))
            .axis_style(RGBAColor::from(Color::INK).stroke_width(1))
            .set_all_tick_mark_size(4)
            .label_style(("sans-serif", LABEL_SIZE).into_font().color(&RGBAColor::from(Color::INK)))
            .x_label_formatter(&x_labels)
            .y_label_formatter(&y_labels)
            .draw()?;
        let corner = |x: f64, y: f64| chart.backend_coord(&(x, y));
        let ((left, bottom), (right, top)) =
            (corner(x.range.start, y.range.start), corner(x.range.end, y.range.end));
        let [left, right, top, bottom] = [left, right, top, bottom].map(f64::from);
        drop((chart, area));

        let label = Text::new(LABEL_SIZE + 1.0).align(Align::Center);
        picture.text(((left + right) / 2.0, height - 16.0), layout.x_label, label);
        picture.text((16.0, (top + bottom) / 2.0), layout.y_label, label.rotate(-90.0));
        draw_heading(&picture, &layout);
        Ok(Self { picture, x, y, left, right, top, bottom })
    }

    /// Where a value is drawn. One out of range is drawn at the edge.
    pub fn place(&self, x: f64, y: f64) -> Point {
        let share = |ruler: &Ruler, value| {
            Some(ruler.share(value)).filter(|share| *share > 0.0).unwrap_or(0.0).min(1.0)
        };
        (
            self.left + share(&self.x, x) * (self.right - self.left),
            self.bottom - share(&self.y, y) * (self.bottom - self.top),
        )
    }

    pub fn contains(&self, x: f64, y: f64) -> bool {
        [self.x.share(x), self.y.share(y)].iter().all(|share| (-1e-9..=1.0 + 1e-9).contains(share))
    }
}

/// Of a title that is too long, the part after the colon gets a smaller line of its own.
fn draw_heading(picture: &Picture, layout: &Layout) {
    let room = f64::from(layout.size.0) - 24.0;
    let line =
        |y, text, style: Text| picture.text((12.0, y), &fitted(text, style.size, room), style);
    let (large, small) = (Text::new(TITLE_SIZE), Text::new(NOTE_SIZE));
    match layout.title.split_once(": ").filter(|_| text_width(layout.title, TITLE_SIZE) > room) {
        Some((subject, details)) => {
            line(14.0, subject, large);
            line(32.0, details, small);
            line(47.0, layout.note, small.color(Color::GREY));
        }
        None => {
            line(20.0, layout.title, large);
            line(41.0, layout.note, small.color(Color::GREY));
        }
    }
}

/// The width of the widest of some labels.
pub(super) fn widest(labels: impl Iterator<Item = impl AsRef<str>>) -> f64 {
    labels.map(|label| text_width(label.as_ref(), LABEL_SIZE)).fold(0.0, f64::max)
}

fn fitted(text: &str, size: f64, room: f64) -> String {
    let share = room / text_width(text, size);
    if share >= 1.0 {
        text.to_owned()
    } else {
        shorten(text, (text.chars().count() as f64 * share * 0.95) as usize)
    }
}

/// Drops the ticks whose labels would run into the one before.
fn thin_ticks(ruler: &mut Ruler, length: f64) {
    let mut taken = f64::NEG_INFINITY;
    let mut ticks = std::mem::take(&mut ruler.ticks);
    ticks.retain(|(value, label)| {
        let (center, half) = (ruler.share(*value) * length, text_width(label, LABEL_SIZE) / 2.0);
        let free = center - half >= taken + 8.0;
        taken = if free { center + half } else { taken };
        free
    });
    ruler.ticks = ticks;
}
