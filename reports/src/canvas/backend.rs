//! Lets plotters draw axes on a [`Picture`]. They need only lines and level text.

use std::convert::Infallible;

use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use super::{Align, Color, Picture, Point, Stroke, Text, text_width};

/// The plotters backend behind [`Picture::area`].
pub(crate) struct Canvas<'a>(pub(super) &'a Picture);

type Drawn<T = ()> = Result<T, DrawingErrorKind<Infallible>>;

fn point((x, y): BackendCoord) -> Point {
    (x.into(), y.into())
}

fn color(BackendColor { rgb, alpha }: BackendColor) -> Color {
    Color { rgb, alpha }
}

impl DrawingBackend for Canvas<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.0.size()
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, fill: BackendColor) -> Drawn {
        self.0.rectangle(point((x, y)), point((x + 1, y + 1)), color(fill));
        Ok(())
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Drawn {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        if style.color().alpha > 0.0 {
            let stroke = Stroke::new(color(style.color()), style.stroke_width().into());
            self.0.line(Vec::from_iter(path.into_iter().map(point)), stroke);
        }
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let align = match style.anchor().h_pos {
            HPos::Left => Align::Left,
            HPos::Center => Align::Center,
            HPos::Right => Align::Right,
        };
        let drop = match style.anchor().v_pos {
            VPos::Top => style.size() / 2.0,
            VPos::Center => 0.0,
            VPos::Bottom => -style.size() / 2.0,
        };
        let ((x, y), look) = (point(at), Text::new(style.size()).color(color(style.color())));
        self.0.text((x, y + drop), text, look.align(align));
        Ok(())
    }

    fn estimate_text_size<S: BackendTextStyle>(&self, text: &str, style: &S) -> Drawn<(u32, u32)> {
        Ok((text_width(text, style.size()).ceil() as u32, style.size().ceil() as u32))
    }
}
