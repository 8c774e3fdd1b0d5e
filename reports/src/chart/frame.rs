//! What charts share: the heading, the grid and the axes.

use plotters::chart::ChartBuilder;
use plotters::style::{Color as _, IntoFont, RGBAColor};

use super::PANEL;
use super::axis::FittedAxis;
use crate::canvas::{Align, Color, Picture, PictureError, Point, Text, text_width, widest};
use crate::text::shorten;

pub(super) const LABEL_SIZE: f64 = 13.0;
pub(super) const SMALL_SIZE: f64 = 12.0;
pub(super) const MARGIN: f64 = 8.0;
/// The height of the axis below the plot.
const BOTTOM: f64 = 46.0;

/// A picture with its heading and axes drawn, ready for data.
pub(super) struct Frame {
    pub(crate) picture: Picture,
    pub(crate) x: FittedAxis,
    pub(crate) y: FittedAxis,
    pub(crate) left: f64,
    pub(crate) right: f64,
    pub(crate) top: f64,
    pub(crate) bottom: f64,
}

pub(super) struct Layout<'a> {
    pub(crate) width: f64,
    pub(crate) plot_height: f64,
    /// The height that is left free at the foot, for a legend.
    pub(crate) footer: f64,
    pub(crate) title: &'a str,
    pub(crate) note: &'a str,
    pub(crate) right_margin: f64,
    pub(crate) horizontal_grid: bool,
}

impl<'a> Layout<'a> {
    /// A panel with a grid, and with no note or legend.
    pub(crate) fn panel(title: &'a str, plot_height: f64) -> Self {
        Self {
            width: PANEL.0,
            plot_height,
            footer: 0.0,
            title,
            note: "",
            right_margin: 14.0,
            horizontal_grid: true,
        }
    }
}

impl Frame {
    pub(crate) fn new(
        layout: Layout,
        mut x: FittedAxis,
        y: FittedAxis,
    ) -> Result<Self, PictureError> {
        let Layout { width, plot_height, footer, right_margin, .. } = layout;
        let heading = heading(layout.title, layout.note, width, 15.0);
        let top = f64::from(heading.size().1) + MARGIN;
        let picture = Picture::new(width as u32, (top + plot_height + BOTTOM + footer) as u32);
        picture.paste(&heading, (0.0, 0.0));
        let left = widest(y.ticks.iter().map(|tick| &tick.1), LABEL_SIZE).max(y.label_room)
            + if y.caption.is_empty() { 14.0 } else { 34.0 };
        let right_margin = right_margin.max(margin_for_last_label(&x, width - left));
        thin_ticks(&mut x, left, width - left - right_margin, width);

        let area = picture.area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(top as u32)
            .margin_right(right_margin as u32)
            .margin_bottom(footer as u32)
            .x_label_area_size(BOTTOM as u32)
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

        let label = Text::new(LABEL_SIZE).align(Align::Center);
        let half = (text_width(&x.caption, LABEL_SIZE) / 2.0 + MARGIN).min(width / 2.0);
        let middle = ((left + right) / 2.0).clamp(half, width - half);
        let caption = fitted(&x.caption, LABEL_SIZE, width - 2.0 * MARGIN);
        picture.text((middle, bottom + BOTTOM - 11.0), &caption, label);
        let caption = fitted(&y.caption, LABEL_SIZE, plot_height + 2.0 * MARGIN);
        picture.text((12.0, (top + bottom) / 2.0), &caption, label.rotate(-90.0));
        Ok(Self { picture, x, y, left, right, top, bottom })
    }

    /// Where a value is drawn. One out of range is drawn at the edge.
    pub(crate) fn place(&self, x: f64, y: f64) -> Point {
        let share = |axis: &FittedAxis, value| {
            Some(axis.share(value)).filter(|share| *share > 0.0).unwrap_or(0.0).min(1.0)
        };
        (
            self.left + share(&self.x, x) * (self.right - self.left),
            self.bottom - share(&self.y, y) * (self.bottom - self.top),
        )
    }

    /// Where the footer begins.
    pub(crate) fn foot(&self) -> f64 {
        self.bottom + BOTTOM
    }
}

/// A title and a note below it, each on as many lines as it needs.
pub(super) fn heading(title: &str, note: &str, width: f64, title_size: f64) -> Picture {
    let mut lines = Vec::new();
    for (text, style) in
        [(title, Text::new(title_size)), (note, Text::new(SMALL_SIZE).color(Color::GREY))]
    {
        for line in wrap(text, style.size, width - 2.0 * MARGIN) {
            lines.push((line, style));
        }
    }
    let step = |style: Text| (style.size * 1.35).ceil();
    let mut top = if lines.is_empty() { 0.0 } else { MARGIN / 2.0 };
    let height = top + lines.iter().map(|line| step(line.1)).sum::<f64>();
    let picture = Picture::new(width as u32, height as u32);
    for (line, style) in lines {
        picture.text((MARGIN, top + step(style) / 2.0), &line, style);
        top += step(style);
    }
    picture
}

fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line} {word}"), size) <= room => {
                *line = format!("{line} {word}");
            }
            _ => lines.push(fitted(word, size, room)),
        }
    }
    lines
}

/// `text`, shortened until it is no wider than `room`.
pub(super) fn fitted(text: &str, size: f64, room: f64) -> String {
    let lengths = (1..=text.chars().count().min(200)).rev();
    let mut shortened = lengths.map(|length| shorten(text, length));
    shortened.find(|text| text_width(text, size) <= room).unwrap_or_default()
}

/// The right margin that keeps the last given label within `room`, which the plot and that margin share.
fn margin_for_last_label(axis: &FittedAxis, room: f64) -> f64 {
    let Some((value, label)) = axis.ticks.last().filter(|_| axis.has_given_ticks) else {
        return 0.0;
    };
    let reach = room - text_width(label, LABEL_SIZE) / 2.0 - 1.0;
    (room - reach / axis.share(*value)).ceil().min(room / 3.0)
}

/// Drops the ticks whose labels would run into the one before, or off the picture. The last given one stays.
fn thin_ticks(axis: &mut FittedAxis, left: f64, length: f64, width: f64) {
    let mut ticks = std::mem::take(&mut axis.ticks);
    let ends = |(value, label): &(f64, String)| {
        let (center, half) =
            (left + axis.share(*value) * length, text_width(label, LABEL_SIZE) / 2.0);
        (center - half, center + half)
    };
    let last = ticks.pop_if(|tick| axis.has_given_ticks && ends(tick).1 <= width);
    let (mut taken, limit) = (-MARGIN, last.as_ref().map_or(width, |tick| ends(tick).0 - MARGIN));
    ticks.retain(|tick| {
        let (start, end) = ends(tick);
        let free = start >= taken + MARGIN && end <= limit;
        taken = if free { end } else { taken };
        free
    });
    ticks.extend(last);
    axis.ticks = ticks;
}
