//! Named points with their intervals, to show what is traded for what.

use super::frame::{Frame, LABEL_SIZE, Layout, fitted};
use super::legend::Legend;
use super::{Axis, PANEL};
use crate::canvas::{
    Area, Color, Dash, Look, Picture, PictureError, Stroke, Text, overlap, text_width,
};

const LABEL_HEIGHT: f64 = 15.0;

pub(crate) struct Dot {
    /// The series that a page hides it with.
    pub(crate) series: String,
    /// Without one it has its series' marker, which a legend explains.
    pub(crate) label: String,
    /// Each as the low end of its interval, its value, and the high end.
    pub(crate) x: [f64; 3],
    pub(crate) y: [f64; 3],
    pub(crate) radius: f64,
    pub(crate) look: Look,
}

pub(crate) struct ScatterChart {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) dots: Vec<Dot>,
}

impl ScatterChart {
    pub(crate) fn draw(&self) -> Result<Picture, PictureError> {
        self.draw_against(None)
    }

    /// A goal is the most along x and the least along y. The corner that reaches it is shaded.
    pub(crate) fn draw_against(&self, goal: Option<(f64, f64)>) -> Result<Picture, PictureError> {
        let (mut xs, mut ys) = (Vec::new(), Vec::new());
        if let Some((x, y)) = goal {
            (xs, ys) = (vec![0.7 * x, 1.1 * x], vec![0.9 * y, 1.5 * y]);
        }
        let (mut legend, mut keys) = (Legend::new(PANEL.0), Vec::<&Dot>::new());
        for dot in self.dots.iter().filter(|dot| dot.label.is_empty()) {
            if keys.iter().all(|key| key.series != dot.series) {
                legend.add(&dot.series, false);
                keys.push(dot);
            }
        }
        for dot in &self.dots {
            xs.extend_from_slice(&dot.x);
            ys.extend_from_slice(&dot.y);
        }
        let layout =
            Layout { footer: legend.height(), ..Layout::panel(&self.title, PANEL.1 + 30.0) };
        let frame = Frame::new(layout, self.x.fit(&xs, true), self.y.fit(&ys, true))?;
        if let Some((x, y)) = goal.map(|(x, y)| frame.place(x, y)) {
            frame.picture.rectangle((frame.left, frame.top), (x, y), Color::GREEN.alpha(0.12));
            let edge = Stroke::new(Color::GREEN, 1.2).dash(Dash::Dashed);
            frame.picture.line([(frame.left, y), (x, y), (x, frame.top)], edge);
        }
        for (entry, Dot { look, .. }) in keys.into_iter().enumerate() {
            let [_, (x, y)] = legend.write(&frame.picture, frame.foot(), entry);
            frame.picture.marker((x - 6.0, y), look.marker, 4.0, look.color);
        }
        // Labels avoid the dots and their horizontal whiskers.
        let mut taken = Vec::new();
        for dot in &self.dots {
            let (x, y) = frame.place(dot.x[1], dot.y[1]);
            taken.push([(x - dot.radius, y - dot.radius), (x + dot.radius, y + dot.radius)]);
            taken.push([frame.place(dot.x[0], dot.y[1]), frame.place(dot.x[2], dot.y[1])]);
        }
        for dot in &self.dots {
            if dot.label.is_empty() {
                let (center, Look { marker, color, .. }) =
                    (frame.place(dot.x[1], dot.y[1]), dot.look);
                frame.picture.series(&dot.series, &|| {
                    frame.picture.marker(center, marker, dot.radius, color)
                });
                continue;
            }
            let label = fitted(&dot.label, LABEL_SIZE, PANEL.0 * 0.65);
            let area = free_area(&frame, dot, text_width(&label, LABEL_SIZE), &taken);
            taken.push(area);
            frame.picture.series(&dot.series, &|| dot.draw(&frame, &label, area));
        }
        Ok(frame.picture)
    }
}

/// The place for a label that is nearest to its dot, in the plot and clear of what is there.
fn free_area(frame: &Frame, dot: &Dot, width: f64, taken: &[Area]) -> Area {
    let (x, y) = frame.place(dot.x[1], dot.y[1]);
    let gap = dot.radius + 4.0;
    let at = |left: f64, rows: i32| {
        let left = left.min(PANEL.0 - width - 2.0).max(frame.left + 3.0);
        let top = y + (f64::from(rows) - 0.5) * LABEL_HEIGHT;
        [(left, top), (left + width, top + LABEL_HEIGHT)]
    };
    let is_free = |area: &Area| {
        area[0].1 >= frame.top - 8.0
            && area[1].1 <= frame.bottom
            && !taken.iter().any(|other| overlap(other, area))
    };
    let in_row = |rows| [at(x + gap, rows), at(x - gap - width, rows)].into_iter().find(is_free);
    (0..20).find_map(|rows| in_row(-rows).or_else(|| in_row(rows))).unwrap_or(at(x + gap, 0))
}

impl Dot {
    fn draw(&self, frame: &Frame, label: &str, [start, end]: Area) {
        let (picture, color) = (&frame.picture, self.look.color);
        let center = frame.place(self.x[1], self.y[1]);
        let nearest = (center.0.clamp(start.0, end.0), center.1.clamp(start.1, end.1));
        if (nearest.1 - center.1).abs() > 1.0 {
            picture.line([center, nearest], Stroke::new(Color::GREY, 0.6));
        }
        picture.line(self.x.map(|x| frame.place(x, self.y[1])), Stroke::new(color, 1.2));
        picture.line(self.y.map(|y| frame.place(self.x[1], y)), Stroke::new(color, 1.2));
        picture.circle(center, self.radius, Some(color.alpha(0.8)), None);
        picture.text((start.0, (start.1 + end.1) / 2.0), label, Text::new(LABEL_SIZE));
    }
}
