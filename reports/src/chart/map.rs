//! A small map of a network, with each mote shaded by an amount.

use std::ops::Range;

use motenet_topologies::Topology;

use super::PANEL;
use super::frame::{LABEL_SIZE, heading};
use crate::canvas::{Align, Color, Marker, Picture, Point, Stroke, Text};
use crate::network::layout::bounds;
use crate::text::number;

/// More links than this would only grey the ground, and make the file large.
const MOST_LINKS: usize = 600;
const BORDER: f64 = 20.0;
const SCALE_HEIGHT: f64 = 46.0;
const SHADES: u32 = 32;

/// The maps of one network, which share a scale.
pub(crate) struct HeatMap<'a> {
    pub(crate) topology: &'a Topology,
    /// Where the motes are, in any unit.
    pub(crate) places: &'a [[f64; 2]],
    pub(crate) unit: &'a str,
    /// The amounts that are drawn palest and darkest. The first may be the larger.
    pub(crate) scale: Range<f64>,
}

impl HeatMap<'_> {
    /// The map of `amounts`, which are by mote number. The mote `marked` gets a ring, and those that are
    /// `crossed` get a cross in place of a shade.
    pub(crate) fn draw(
        &self,
        title: &str,
        note: &str,
        amounts: &[f64],
        marked: usize,
        crossed: &[usize],
    ) -> Picture {
        let heading = heading(title, note, PANEL.0, 15.0);
        let (points, bottom) = self.points(f64::from(heading.size().1));
        let picture = Picture::new(PANEL.0 as u32, (bottom + SCALE_HEIGHT) as u32);
        picture.paste(&heading, (0.0, 0.0));
        let graph = self.topology.joined();
        for (a, b) in graph.edges().filter(|_| graph.edge_count() <= MOST_LINKS) {
            let ends = [points[a as usize], points[b as usize]];
            picture.line(ends, Stroke::new(Color::GREY.alpha(0.45), 0.7));
        }
        let radius = (55.0 / (points.len() as f64).sqrt()).clamp(2.2, 7.0);
        let outline = (radius > 3.0).then_some(Stroke::new(Color::GREY, 0.7));
        let Range { start, end } = self.scale;
        for (mote, (&point, amount)) in points.iter().zip(amounts).enumerate() {
            if crossed.contains(&mote) {
                picture.marker(point, Marker::Cross, radius.max(4.0) * 0.8, Color::BLUE);
                continue;
            }
            let share = if start == end { 0.5 } else { (amount - start) / (end - start) };
            picture.circle(point, radius, Some(Color::heat(share)), outline);
        }
        picture.circle(points[marked], radius + 3.5, None, Some(Stroke::new(Color::INK, 1.5)));
        self.draw_scale(&picture, bottom);
        picture
    }

    /// The motes' pixels below `top`, and where the map ends.
    fn points(&self, top: f64) -> (Vec<Point>, f64) {
        let ([left, high], [width, height]) = bounds(self.places.iter().copied());
        let zoom = ((PANEL.0 - 2.0 * BORDER) / width.max(1e-9)).min(PANEL.1 / height.max(1e-9));
        let margin = (PANEL.0 - width * zoom) / 2.0;
        let pixel =
            |[x, y]: &[f64; 2]| (margin + (x - left) * zoom, top + BORDER + (y - high) * zoom);
        (self.places.iter().map(pixel).collect(), top + height * zoom + 2.0 * BORDER)
    }

    fn draw_scale(&self, picture: &Picture, top: f64) {
        let (left, right) = (2.0 * BORDER, PANEL.0 - 2.0 * BORDER);
        for shade in 0..SHADES {
            let share = f64::from(shade) / f64::from(SHADES);
            let corner = (left + (right - left) * share, top);
            picture.rectangle(corner, (right, top + 10.0), Color::heat(share));
        }
        let (style, y) = (Text::new(LABEL_SIZE), top + 21.0);
        picture.text((left, y), &number(self.scale.start), style);
        picture.text((PANEL.0 / 2.0, y), self.unit, style.align(Align::Center));
        picture.text((right, y), &number(self.scale.end), style.align(Align::Right));
    }
}
