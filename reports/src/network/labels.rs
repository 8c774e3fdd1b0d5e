//! Finds each name a spot beside its mote that covers no mote and no other name.

use crate::canvas::{Point, text_width};
use crate::groups::sorted_by;

#[derive(Clone, Copy)]
struct Area {
    centre: Point,
    half: Point,
}

impl Area {
    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.half.0 + other.half.0
            && (self.centre.1 - other.centre.1).abs() < self.half.1 + other.half.1
    }
}

pub(super) struct Labels {
    taken: Vec<Area>,
    radius: f64,
    page_width: f64,
}

impl Labels {
    pub(crate) fn around(motes: &[Point], radius: f64, page_width: f64) -> Self {
        let taken = motes.iter().map(|&centre| Area { centre, half: (radius, radius) }).collect();
        Self { taken, radius, page_width }
    }

    /// The centre of a free spot for the text, on the side farthest from the mote's links.
    pub(crate) fn place(
        &mut self,
        mote: Point,
        neighbours: &[Point],
        text: &str,
        size: f64,
    ) -> Option<Point> {
        const SIDES: [Point; 8] = [
            (0.0, -1.0),
            (0.0, 1.0),
            (1.0, 0.0),
            (-1.0, 0.0),
            (0.8, -0.8),
            (-0.8, -0.8),
            (0.8, 0.8),
            (-0.8, 0.8),
        ];
        let half = (text_width(text, size) / 2.0 + 1.5, size / 2.0);
        let crowding = |side: Point| {
            let cosine = |&(x, y): &Point| {
                let (dx, dy) = (x - mote.0, y - mote.1);
                (dx * side.0 + dy * side.1) / (dx.hypot(dy) * side.0.hypot(side.1)).max(1e-9)
            };
            // Rounded, so that sides that are about as free keep their order of preference.
            f64::from((neighbours.iter().map(cosine).fold(-1.0, f64::max) * 8.0).round() as i32)
        };
        let sides = sorted_by(&SIDES, &crowding);
        let gap = self.radius + 2.0;
        let offset =
            |side: f64, half: f64| if side == 0.0 { 0.0 } else { side * gap + half.copysign(side) };
        let mut spots = sides.iter().map(|side| Area {
            centre: (mote.0 + offset(side.0, half.0), mote.1 + offset(side.1, half.1)),
            half,
        });
        let spot = spots.find(|spot| {
            (half.0..self.page_width - half.0).contains(&spot.centre.0)
                && !self.taken.iter().any(|other| other.overlaps(spot))
        })?;
        self.taken.push(spot);
        Some(spot.centre)
    }
}
