//! Shapes as SVG.

use std::fmt::{self, Display, Write};

use super::{Align, Color, Point, Shape, Stroke, font};
use crate::text::{escape_markup, joined};

pub(super) fn write((width, height): (u32, u32), shapes: &[Shape]) -> String {
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{}\" fill=\"none\" stroke-linejoin=\"round\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n",
        font::FAMILIES
    );
    for shape in shapes {
        element(&mut svg, shape).expect("a string takes any text");
    }
    svg + "</svg>\n"
}

fn element(svg: &mut String, shape: &Shape) -> fmt::Result {
    match shape {
        Shape::Series(Some(name)) => writeln!(svg, "<g data-series=\"{}\">", escape_markup(name)),
        Shape::Series(None) => writeln!(svg, "</g>"),
        Shape::Line { points, stroke } => {
            writeln!(svg, "<polyline points=\"{}\"{}/>", list(points), pen(*stroke))
        }
        Shape::Polygon { points, fill } => {
            writeln!(svg, "<polygon points=\"{}\"{}/>", list(points), paint("fill", *fill))
        }
        Shape::Circle { center: (x, y), radius, fill, stroke } => {
            let (x, y, radius) = (round(*x), round(*y), round(*radius));
            write!(svg, "<circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\"")?;
            fill.iter().try_for_each(|fill| write!(svg, "{}", paint("fill", *fill)))?;
            stroke.iter().try_for_each(|stroke| write!(svg, "{}", pen(*stroke)))?;
            writeln!(svg, "/>")
        }
        Shape::Text { at: (x, y), text, style } => {
            let anchor = match style.align {
                Align::Left => "start",
                Align::Center => "middle",
                Align::Right => "end",
            };
            let (x, middle, baseline) = (round(*x), round(*y), round(y + style.baseline()));
            write!(svg, "<text x=\"{x}\" y=\"{baseline}\" font-size=\"{}\"", round(style.size))?;
            if style.rotation != 0.0 {
                write!(svg, " transform=\"rotate({} {x} {middle})\"", style.rotation)?;
            }
            let (fill, text) = (paint("fill", style.color), escape_markup(text));
            writeln!(svg, " text-anchor=\"{anchor}\"{fill}>{text}</text>")
        }
    }
}

fn round(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn list(points: &[Point]) -> impl Display {
    fmt::from_fn(move |f| {
        points.iter().try_for_each(|&(x, y)| write!(f, "{},{} ", round(x), round(y)))
    })
}

fn paint(attribute: &str, Color { rgb: (red, green, blue), alpha }: Color) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, " {attribute}=\"#{red:02x}{green:02x}{blue:02x}\"")?;
        if alpha < 1.0 { write!(f, " {attribute}-opacity=\"{}\"", round(alpha)) } else { Ok(()) }
    })
}

fn pen(stroke: Stroke) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{} stroke-width=\"{}\"", paint("stroke", stroke.color), round(stroke.width))?;
        let lengths = joined(stroke.dash.pattern().iter().map(f32::to_string), " ");
        if lengths.is_empty() { Ok(()) } else { write!(f, " stroke-dasharray=\"{lengths}\"") }
    })
}
