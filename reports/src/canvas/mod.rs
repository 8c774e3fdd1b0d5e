//! A picture that is drawn once and saved as SVG, PNG or PDF, with no system fonts.
//!
//! Places are in pixels from the top left corner.

mod backend;
mod font;
mod pdf;
mod raster;
mod style;
mod svg;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use plotters::coord::Shift;
use plotters::drawing::{DrawingArea, DrawingAreaErrorKind, IntoDrawingArea};

use backend::Canvas;
pub(crate) use font::{text_width, widest};
pub(crate) use style::{Align, Color, Dash, Look, Marker, Stroke, Text};

/// Pixels right of and below the top left corner.
pub(crate) type Point = (f64, f64);

/// The top left and bottom right corners of a rectangle.
pub(crate) type Area = [Point; 2];

pub(crate) fn overlap([a, b]: &Area, [start, end]: &Area) -> bool {
    a.0 < end.0 && start.0 < b.0 && a.1 < end.1 && start.1 < b.1
}

/// The closed line around a rectangle.
pub(crate) fn border([(left, top), (right, bottom)]: Area) -> [Point; 5] {
    [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
}

/// Why a picture could not be drawn or saved.
#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    /// The file's extension names no format.
    #[error("cannot tell what kind of picture {} is: end its name in .pdf, .svg or .png", .0.display())]
    UnknownFormat(PathBuf),
    /// The file cannot be written.
    #[error(transparent)]
    Write(#[from] motenet_emulator::Error),
    /// This width and height are too large for a PNG.
    #[error("a PNG cannot be {0} by {1} pixels: save the picture as SVG")]
    Size(u32, u32),
    /// The PNG encoder failed.
    #[error("cannot encode the PNG")]
    Encode(#[from] png::EncodingError),
    /// The axes could not be laid out.
    #[error("cannot draw the picture")]
    Draw(#[from] DrawingAreaErrorKind<std::convert::Infallible>),
}

/// The kinds of file that a picture can be saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Vectors, for the web.
    Svg,
    /// Pixels, for slides.
    Png,
    /// Vectors, for papers.
    Pdf,
}

impl Format {
    pub(crate) const ALL: [Self; 3] = [Self::Svg, Self::Png, Self::Pdf];

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    /// The format that a file's extension names. Call it before long work, to refuse a bad name early.
    pub fn of(path: &Path) -> Result<Self, PictureError> {
        let extension = path.extension().unwrap_or_default();
        let named = |format: &Self| extension.eq_ignore_ascii_case(format.extension());
        Self::ALL.into_iter().find(named).ok_or_else(|| PictureError::UnknownFormat(path.into()))
    }
}

/// `Series` starts the shapes of a named series, which a page can hide, or with `None` ends them.
#[derive(Clone, Debug)]
enum Shape {
    Line { points: Vec<Point>, stroke: Stroke },
    Polygon { points: Vec<Point>, fill: Color },
    Circle { center: Point, radius: f64, fill: Option<Color>, stroke: Option<Stroke> },
    Text { at: Point, text: String, style: Text },
    Series(Option<String>),
}

/// Shapes on a white ground, later ones on top.
#[derive(Clone, Debug)]
pub struct Picture {
    size: (u32, u32),
    shapes: RefCell<Vec<Shape>>,
}

impl Picture {
    /// An empty picture, with its size in pixels.
    pub(crate) fn new(width: u32, height: u32) -> Self {
        Self { size: (width, height), shapes: RefCell::default() }
    }

    pub(crate) fn size(&self) -> (u32, u32) {
        self.size
    }

    /// The whole picture as a plotters drawing area. Any font name gives the built-in font.
    pub(crate) fn area(&self) -> DrawingArea<Canvas<'_>, Shift> {
        Canvas(self).into_drawing_area()
    }

    pub(crate) fn line(&self, points: impl Into<Vec<Point>>, stroke: Stroke) {
        self.add(Shape::Line { points: points.into(), stroke });
    }

    pub(crate) fn polygon(&self, points: impl Into<Vec<Point>>, fill: Color) {
        self.add(Shape::Polygon { points: points.into(), fill });
    }

    /// A filled rectangle between two opposite corners.
    pub(crate) fn rectangle(&self, (left, top): Point, (right, bottom): Point, fill: Color) {
        self.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], fill);
    }

    /// A circle that is filled, outlined or both.
    pub(crate) fn circle(
        &self,
        center: Point,
        radius: f64,
        fill: Option<Color>,
        stroke: Option<Stroke>,
    ) {
        self.add(Shape::Circle { center, radius, fill, stroke });
    }

    /// One line of text, whose middle is at the height of `at`.
    pub(crate) fn text(&self, at: Point, text: &str, style: Text) {
        if !text.is_empty() {
            self.add(Shape::Text { at, text: crate::text::printable(text), style });
        }
    }

    /// A chart's marker, centred on a point.
    pub(crate) fn marker(&self, (x, y): Point, marker: Marker, radius: f64, color: Color) {
        let place = |corners: &[Point]| {
            Vec::from_iter(corners.iter().map(|(dx, dy)| (x + dx * radius, y + dy * radius)))
        };
        let stroke = Stroke::new(color, radius * 0.45);
        match marker {
            Marker::Circle => self.circle((x, y), radius, Some(color), None),
            Marker::Ring => self.circle((x, y), radius, Some(Color::WHITE), Some(stroke)),
            Marker::Square => {
                self.polygon(place(&[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)]), color)
            }
            Marker::Triangle => self.polygon(place(&[(0.0, -1.3), (1.2, 0.8), (-1.2, 0.8)]), color),
            Marker::Wedge => self.polygon(place(&[(0.0, 1.3), (1.2, -0.8), (-1.2, -0.8)]), color),
            Marker::Diamond => {
                self.polygon(place(&[(0.0, -1.3), (1.1, 0.0), (0.0, 1.3), (-1.1, 0.0)]), color)
            }
            Marker::Cross => {
                self.line(place(&[(-1.0, -1.0), (1.0, 1.0)]), stroke);
                self.line(place(&[(-1.0, 1.0), (1.0, -1.0)]), stroke);
            }
            Marker::Plus => {
                self.line(place(&[(-1.3, 0.0), (1.3, 0.0)]), stroke);
                self.line(place(&[(0.0, -1.3), (0.0, 1.3)]), stroke);
            }
        }
    }

    /// Marks what `draw` adds as the series `name`.
    pub(crate) fn series(&self, name: &str, draw: &dyn Fn()) {
        self.add(Shape::Series(Some(name.to_owned())));
        draw();
        self.add(Shape::Series(None));
    }

    /// Copies another picture's shapes, with its top left corner at a point.
    pub(crate) fn paste(&self, other: &Self, (left, top): Point) {
        for mut shape in other.shapes.borrow().iter().cloned() {
            let points = match &mut shape {
                Shape::Line { points, .. } | Shape::Polygon { points, .. } => &mut points[..],
                Shape::Circle { center: at, .. } | Shape::Text { at, .. } => {
                    std::slice::from_mut(at)
                }
                Shape::Series(_) => &mut [],
            };
            points.iter_mut().for_each(|point| *point = (point.0 + left, point.1 + top));
            self.add(shape);
        }
    }

    /// An `<svg>` element, which serves both as a file and inside a page.
    pub fn svg(&self) -> String {
        svg::write(self.size, &self.shapes.borrow())
    }

    /// Saves the picture in the format that the file's extension names.
    pub fn save(&self, path: &Path) -> Result<(), PictureError> {
        Ok(motenet_emulator::output::save(path, self.encode(Format::of(path)?)?)?)
    }

    pub(crate) fn encode(&self, format: Format) -> Result<Vec<u8>, PictureError> {
        match format {
            Format::Svg => Ok(self.svg().into_bytes()),
            Format::Png => raster::write(self.size, &self.shapes.borrow()),
            Format::Pdf => Ok(pdf::write(self.size, &self.shapes.borrow())),
        }
    }

    fn add(&self, shape: Shape) {
        self.shapes.borrow_mut().push(shape);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_png_shows_shapes_and_text_where_they_were_put() {
        let picture = Picture::new(100, 20);
        picture.rectangle((0.0, 0.0), (10.0, 10.0), Color::rgb(200, 10, 20));
        picture.text((100.0, 10.0), "MM", Text::new(16.0).align(Align::Right));
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(picture.encode(Format::Png).unwrap()))
                .read_info()
                .unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut pixels).unwrap();
        assert_eq!((info.width, info.height), (200, 40));
        let pixel = |x: usize, y: usize| &pixels[(y * 200 + x) * 4..][..3];
        assert!(pixels.chunks(4).all(|pixel| pixel[3] == u8::MAX));
        assert_eq!(pixel(10, 10), [200, 10, 20]);
        let inked =
            |columns: std::ops::Range<usize>| columns.filter(|&x| pixel(x, 20)[0] < 100).count();
        assert_eq!(inked(22..140), 0);
        assert!(inked(140..200) > 8);
    }

    #[test]
    fn an_svg_keeps_text_as_text() {
        let (picture, look) = (Picture::new(200, 100), Look::nth(0));
        picture.line([(10.0, 90.0), (190.0, 30.0)], look.stroke());
        picture.marker((190.0, 30.0), look.marker, 4.0, look.color);
        picture.text((100.0, 12.0), "a < b", Text::new(14.0).align(Align::Center));
        assert!(picture.svg().contains("a &lt; b"));
    }

    #[test]
    fn the_extension_chooses_the_format() {
        assert_eq!(Format::of(Path::new("a.SVG")).unwrap(), Format::Svg);
        assert!(Format::of(Path::new("a.jpg")).unwrap_err().to_string().contains(".svg or .png"));
    }
}
