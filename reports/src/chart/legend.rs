//! A legend below a plot, whose entries flow like words.

use super::frame::{LABEL_SIZE, MARGIN, fitted};
use crate::canvas::{Picture, Point, Text, text_width};

pub(super) const KEY_WIDTH: f64 = 28.0;
const ROW: f64 = 18.0;
const GAP: f64 = 5.0;

pub(super) struct Legend {
    width: f64,
    /// Each entry's text, and the left end of its key.
    entries: Vec<(String, Point)>,
    next: Point,
}

impl Legend {
    pub(crate) fn new(width: f64) -> Self {
        Self { width, entries: Vec::new(), next: (MARGIN, ROW / 2.0) }
    }

    /// Makes room for an entry, and returns its number.
    pub(crate) fn add(&mut self, text: &str, on_a_new_row: bool) -> usize {
        let text = fitted(text, LABEL_SIZE, self.width - 2.0 * MARGIN - KEY_WIDTH - GAP);
        let width = KEY_WIDTH + GAP + text_width(&text, LABEL_SIZE);
        if !self.entries.is_empty() && (on_a_new_row || self.next.0 + width > self.width - MARGIN) {
            self.next = (MARGIN, self.next.1 + ROW);
        }
        self.entries.push((text, self.next));
        self.next.0 += width + 2.0 * GAP;
        self.entries.len() - 1
    }

    pub(crate) fn height(&self) -> f64 {
        self.entries.last().map_or(0.0, |(_, (_, y))| y + ROW / 2.0 + GAP)
    }

    /// Writes an entry's text into a legend that begins at `top`, and returns the ends of its key.
    pub(crate) fn write(&self, picture: &Picture, top: f64, entry: usize) -> [Point; 2] {
        let (ref text, (x, y)) = self.entries[entry];
        picture.text((x + KEY_WIDTH + GAP, top + y), text, Text::new(LABEL_SIZE));
        [(x, top + y), (x + KEY_WIDTH, top + y)]
    }
}
