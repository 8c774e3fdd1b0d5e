//! Shapes as a PNG. plotters' own bitmaps have no smooth wide lines, so tiny-skia paints them.

use tiny_skia::{
    FillRule, IntSize, LineJoin, Paint, Path, PathBuilder, Pixmap, StrokeDash, Transform,
};

use super::{Color, PictureError, Point, Shape, Stroke, font};

/// A PNG has twice the picture's size, so that it is sharp in print.
const SCALE: u32 = 2;
const MOST_PIXELS: u64 = 1 << 26;

pub(super) fn write(
    (width, height): (u32, u32),
    shapes: &[Shape],
) -> Result<Vec<u8>, PictureError> {
    let fits = u64::from(width) * u64::from(height) <= MOST_PIXELS / u64::from(SCALE * SCALE);
    let size = fits.then(|| IntSize::from_wh(width * SCALE, height * SCALE)).flatten();
    let size = size.ok_or(PictureError::Size(width, height))?;
    let pixels = size.width() as usize * size.height() as usize;
    let mut pixmap = Pixmap::from_vec(vec![u8::MAX; 4 * pixels], size).expect("four bytes a pixel");
    for shape in shapes {
        draw(&mut pixmap, shape);
    }

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size.width(), size.height());
    // Every pixel is opaque, but dropping the alpha costs more than compressing it.
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(file)
}

fn draw(pixmap: &mut Pixmap, shape: &Shape) {
    let mut place = Transform::from_scale(SCALE as f32, SCALE as f32);
    let (path, fill, stroke) = match *shape {
        Shape::Line { ref points, stroke } => (through(points), None, Some(stroke)),
        Shape::Polygon { ref points, fill } => (through(points), Some(fill), None),
        Shape::Circle { center: (x, y), radius, fill, stroke } => {
            (PathBuilder::from_circle(x as f32, y as f32, radius as f32), fill, stroke)
        }
        Shape::Text { at: (x, y), ref text, style } => {
            let (left, down) = style.start(text);
            place = place.pre_translate(x as f32, y as f32).pre_rotate(style.rotation as f32);
            place = place.pre_translate(left as f32, down as f32);
            (font::outline(text, style.size), Some(style.color), None)
        }
        Shape::Series(_) => return,
    };
    let Some(path) = path else { return };
    if let Some(color) = fill {
        pixmap.fill_path(&path, &paint(color), FillRule::Winding, place, None);
    }
    if let Some(Stroke { color, width, dash }) = stroke {
        let dash = StrokeDash::new(dash.pattern().to_vec(), 0.0);
        let pen = tiny_skia::Stroke {
            width: width as f32,
            line_join: LineJoin::Round,
            dash,
            ..Default::default()
        };
        pixmap.stroke_path(&path, &paint(color), &pen, place, None);
    }
}

fn through(points: &[Point]) -> Option<Path> {
    let (&(x, y), rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x as f32, y as f32);
    for &(x, y) in rest {
        path.line_to(x as f32, y as f32);
    }
    path.finish()
}

fn paint(Color { rgb: (red, green, blue), alpha }: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (alpha * 255.0).round() as u8);
    paint
}
