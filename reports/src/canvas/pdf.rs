//! Shapes as a PDF of one page, with the used part of the font embedded, as publishers ask.

use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;

use super::font::{self, FACE};
use super::{Color, Point, Shape, Stroke, Text};

const POINTS_PER_PIXEL: f32 = 0.75;
const FONT: Name = Name(b"F");
/// The six letters mark it as a subset.
const FONT_NAME: Name = Name(b"MOTENT+LiberationSans");
const GLYPH_NUMBERS: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// A page's drawing commands, and the resources that they use.
struct Page {
    content: Content,
    glyphs: GlyphRemapper,
    /// By a glyph's number in the subset.
    characters: Vec<Option<char>>,
    /// By percent: whether that opacity is used.
    opacities: [bool; 101],
}

pub(super) fn write((width, height): (u32, u32), shapes: &[Shape]) -> Vec<u8> {
    let (width, height) = (width as f32 * POINTS_PER_PIXEL, height as f32 * POINTS_PER_PIXEL);
    let mut page = Page {
        content: Content::new(),
        glyphs: GlyphRemapper::new(),
        characters: Vec::new(),
        opacities: [false; 101],
    };
    page.content.transform([POINTS_PER_PIXEL, 0.0, 0.0, -POINTS_PER_PIXEL, 0.0, height]);
    page.content.set_line_join(LineJoinStyle::RoundJoin);
    shapes.iter().for_each(|shape| page.draw(shape));

    let [catalog, tree, leaf, content, font] = [1, 2, 3, 4, 5].map(Ref::new);
    let mut pdf = Pdf::new();
    pdf.catalog(catalog).pages(tree);
    pdf.pages(tree).kids([leaf]).count(1);
    {
        let mut leaf = pdf.page(leaf);
        leaf.parent(tree).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
        let mut resources = leaf.resources();
        resources.fonts().pair(FONT, font);
        let mut states = resources.ext_g_states();
        for percent in (0..=100).filter(|&percent| page.opacities[usize::from(percent)]) {
            let opacity = f32::from(percent) / 100.0;
            let mut state = states.insert(Name(opacity_name(percent).as_bytes())).dict();
            state.pair(Name(b"CA"), opacity).pair(Name(b"ca"), opacity);
        }
    }
    page.embed_font(&mut pdf, font);
    pdf.stream(content, &page.content.finish());
    pdf.finish()
}

impl Page {
    fn draw(&mut self, shape: &Shape) {
        match *shape {
            Shape::Line { ref points, stroke } if points.len() > 1 => {
                self.set_stroke(stroke);
                self.path(points).stroke();
            }
            Shape::Polygon { ref points, fill } if points.len() > 2 => {
                self.set_fill(fill);
                self.path(points).fill_nonzero();
            }
            Shape::Circle { center, radius, fill, stroke } => {
                if let Some(fill) = fill {
                    self.set_fill(fill);
                    self.circle(center, radius).fill_nonzero();
                }
                if let Some(stroke) = stroke {
                    self.set_stroke(stroke);
                    self.circle(center, radius).close_and_stroke();
                }
            }
            Shape::Text { at, ref text, style } => self.text(at, text, style),
            Shape::Line { .. } | Shape::Polygon { .. } | Shape::Series(_) => {}
        }
    }

    fn path(&mut self, points: &[Point]) -> &mut Content {
        self.content.move_to(short(points[0].0), short(points[0].1));
        for &(x, y) in &points[1..] {
            self.content.line_to(short(x), short(y));
        }
        &mut self.content
    }

    fn circle(&mut self, (x, y): Point, radius: f64) -> &mut Content {
        /// How far the handles of a Bézier quarter circle reach.
        const HANDLE: f64 = 0.5523;
        self.content.move_to(short(x + radius), short(y));
        let (mut dx, mut dy) = (radius, 0.0);
        for _ in 0..4 {
            let [a, b, c] = [(1.0, HANDLE), (HANDLE, 1.0), (0.0, 1.0)].map(|(along, across)| {
                (short(x + along * dx - across * dy), short(y + along * dy + across * dx))
            });
            self.content.cubic_to(a.0, a.1, b.0, b.1, c.0, c.1);
            (dx, dy) = (-dy, dx);
        }
        &mut self.content
    }

    fn text(&mut self, (x, y): Point, text: &str, style: Text) {
        let mut numbers = Vec::new();
        for character in text.chars() {
            let number = self.glyphs.remap(font::glyph(character).0.0);
            self.characters.resize(self.glyphs.num_gids().into(), None);
            self.characters[usize::from(number)] = Some(character);
            numbers.extend(number.to_be_bytes());
        }
        let ((left, down), (sin, cos)) = (style.start(text), style.rotation.to_radians().sin_cos());
        let (x, y) = (x + left * cos - down * sin, y + left * sin + down * cos);
        self.set_fill(style.color);
        self.content.begin_text().set_font(FONT, style.size as f32);
        let (sin, cos) = (sin as f32, cos as f32);
        self.content.set_text_matrix([cos, sin, sin, -cos, short(x), short(y)]);
        self.content.show(Str(&numbers)).end_text();
    }

    fn set_fill(&mut self, color: Color) {
        let [red, green, blue] = self.set_opacity(color);
        self.content.set_fill_rgb(red, green, blue);
    }

    fn set_stroke(&mut self, Stroke { color, width, dash }: Stroke) {
        let [red, green, blue] = self.set_opacity(color);
        self.content.set_stroke_rgb(red, green, blue).set_line_width(short(width));
        self.content.set_dash_pattern(dash.pattern().iter().copied(), 0.0);
    }

    /// Sets the opacity, and returns the colour's channels, from 0 to 1.
    fn set_opacity(&mut self, Color { rgb, alpha }: Color) -> [f32; 3] {
        let percent = (alpha * 100.0).round() as u8;
        self.opacities[usize::from(percent)] = true;
        self.content.set_parameters(Name(opacity_name(percent).as_bytes()));
        <[u8; 3]>::from(rgb).map(|channel| short(f64::from(channel) / 255.0))
    }

    fn embed_font(&self, pdf: &mut Pdf, font: Ref) {
        let [glyphs, descriptor, file, unicode] = [6, 7, 8, 9].map(Ref::new);
        let em = |units: i16| f32::from(units) * 1000.0 / f32::from(FACE.units_per_em());
        pdf.type0_font(font)
            .base_font(FONT_NAME)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(unicode);
        let advance = |glyph| FACE.glyph_hor_advance(ttf_parser::GlyphId(glyph)).unwrap_or(0);
        pdf.cid_font(glyphs)
            .subtype(CidFontType::Type2)
            .base_font(FONT_NAME)
            .system_info(GLYPH_NUMBERS)
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"))
            .widths()
            .consecutive(0, self.glyphs.remapped_gids().map(|glyph| em(advance(glyph) as i16)));
        let bounds = FACE.global_bounding_box();
        pdf.font_descriptor(descriptor)
            .name(FONT_NAME)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(em(bounds.x_min), em(bounds.y_min), em(bounds.x_max), em(bounds.y_max)))
            .italic_angle(0.0)
            .ascent(em(FACE.ascender()))
            .descent(em(FACE.descender()))
            .cap_height(em(FACE.capital_height().unwrap_or(FACE.ascender())))
            .stem_v(80.0)
            .font_file2(file);
        let subset =
            subsetter::subset(font::FILE, 0, &self.glyphs).expect("the built-in font is valid");
        pdf.stream(file, &subset).pair(Name(b"Length1"), subset.len() as i32);
        let mut characters = UnicodeCmap::new(Name(b"Custom"), GLYPH_NUMBERS);
        for (number, character) in (0u16..).zip(&self.characters) {
            character.inspect(|&character| characters.pair(number, character));
        }
        pdf.cmap(unicode, &characters.finish());
    }
}

fn opacity_name(percent: u8) -> String {
    format!("O{percent}")
}

/// Two decimals, which keep the file small.
fn short(value: f64) -> f32 {
    ((value * 100.0).round() / 100.0) as f32
}
