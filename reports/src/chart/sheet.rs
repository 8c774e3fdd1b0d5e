//! Small multiples: panels of one width, under one heading.

use super::frame::{MARGIN, heading};
use crate::canvas::Picture;

/// A panel's width, and the height of its plot. At this width its labels can be read on a phone.
pub(crate) const PANEL: (f64, f64) = (400.0, 250.0);

/// A page lays the panels out to suit its screen. A file has them in rows.
pub(crate) struct Sheet {
    pub(crate) title: String,
    /// What the runs have in common. A page says that once, and a file has it here.
    pub(crate) settings: String,
    /// How to read it.
    pub(crate) note: String,
    pub(crate) panels: Vec<Picture>,
}

impl Sheet {
    pub(crate) fn picture(&self) -> Picture {
        let columns = match self.panels.len() {
            4 => 2,
            count => count.clamp(1, 3),
        };
        let step = PANEL.0 + MARGIN;
        let width = step * columns as f64;
        let heading =
            heading(&self.title, &format!("{} {}", self.settings, self.note), width, 17.0);
        let (mut top, mut places) = (f64::from(heading.size().1) + MARGIN / 2.0, Vec::new());
        for row in self.panels.chunks(columns) {
            places.extend((0..row.len()).map(|column| (step * column as f64, top)));
            top += f64::from(row.iter().map(|panel| panel.size().1).max().unwrap_or(0));
        }
        let picture = Picture::new(width as u32, top as u32);
        picture.paste(&heading, (0.0, 0.0));
        self.panels.iter().zip(places).for_each(|(panel, at)| picture.paste(panel, at));
        picture
    }
}
