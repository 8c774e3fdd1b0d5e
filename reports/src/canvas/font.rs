//! The built-in font, Liberation Sans. It has the widths of Arial and Helvetica, so an SVG keeps its layout anywhere.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

pub(super) const FAMILIES: &str = "Liberation Sans,Arial,Helvetica,sans-serif";

pub(super) static FILE: &[u8] = include_bytes!("../../assets/LiberationSans-Regular.ttf");
pub(super) static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(FILE, 0).expect("the built-in font is valid"));

/// The width in pixels of `text` at `size` pixels to the em.
pub(crate) fn text_width(text: &str, size: f64) -> f64 {
    text.chars().map(|character| f64::from(glyph(character).1)).sum::<f64>() * size
        / f64::from(FACE.units_per_em())
}

pub(crate) fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, size: f64) -> f64 {
    texts.into_iter().fold(0.0, |most, text| text_width(text.as_ref(), size).max(most))
}

/// The outline of `text`, starting at the origin on its baseline. Blank text has none.
pub(super) fn outline(text: &str, size: f64) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), left: 0.0 };
    for (glyph, advance) in text.chars().map(glyph) {
        FACE.outline_glyph(glyph, &mut pen);
        pen.left += f32::from(advance);
    }
    let scale = size as f32 / f32::from(FACE.units_per_em());
    pen.path.finish()?.transform(tiny_skia::Transform::from_scale(scale, -scale))
}

/// A character's glyph, and its width in the font's units.
pub(super) fn glyph(character: char) -> (GlyphId, u16) {
    let glyph = FACE.glyph_index(character).unwrap_or_default();
    (glyph, FACE.glyph_hor_advance(glyph).unwrap_or_default())
}

struct Pen {
    path: PathBuilder,
    left: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.left + x1, y1, self.left + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.left + x1, y1, self.left + x2, y2, self.left + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
