//! Colours, dashes, markers and text styles.

/// A colour and its opacity, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Color {
    pub(crate) rgb: (u8, u8, u8),
    pub(crate) alpha: f64,
}

impl Color {
    pub(crate) const WHITE: Self = Self::rgb(255, 255, 255);
    /// Text and axes.
    pub(crate) const INK: Self = Self::rgb(30, 30, 30);
    /// Guides, links and notes.
    pub(crate) const GREY: Self = Self::rgb(115, 115, 115);
    /// Grid lines.
    pub(crate) const FAINT: Self = Self::rgb(228, 228, 228);
    /// This and the colours below are Okabe and Ito's, which stay apart under colour blindness.
    pub(crate) const BLUE: Self = Self::rgb(0, 114, 178);
    pub(crate) const RED: Self = Self::rgb(213, 94, 0);
    pub(crate) const GREEN: Self = Self::rgb(0, 158, 115);
    pub(crate) const PURPLE: Self = Self::rgb(204, 121, 167);
    pub(crate) const ORANGE: Self = Self::rgb(230, 159, 0);
    pub(crate) const SKY: Self = Self::rgb(86, 180, 233);
    /// Yellow, which is too pale for lines.
    pub(crate) const YELLOW: Self = Self::rgb(240, 228, 66);

    pub(crate) const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self { rgb: (red, green, blue), alpha: 1.0 }
    }

    pub(crate) const fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// A colour for a `share` from 0 (pale) to 1 (dark). Lightness falls steadily, so it reads in grey too.
    pub(crate) fn heat(share: f64) -> Self {
        const STOPS: [[f64; 3]; 3] =
            [[255.0, 243.0, 190.0], [240.0, 130.0, 50.0], [100.0, 10.0, 45.0]];
        let position = share.clamp(0.0, 1.0) * 2.0;
        let stop = (position as usize).min(1);
        let mix = |channel: usize| {
            let (from, to) = (STOPS[stop][channel], STOPS[stop + 1][channel]);
            (from + (to - from) * (position - stop as f64)).round() as u8
        };
        Self::rgb(mix(0), mix(1), mix(2))
    }
}

impl From<Color> for plotters::style::RGBAColor {
    fn from(Color { rgb: (red, green, blue), alpha }: Color) -> Self {
        Self(red, green, blue, alpha)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dash {
    Solid,
    Dashed,
    /// Dashes and dots in turn.
    Alternating,
    Dotted,
    Long,
}

impl Dash {
    /// The lengths of ink and gap in turn, in pixels.
    pub(super) fn pattern(self) -> &'static [f32] {
        match self {
            Self::Solid => &[],
            Self::Dashed => &[6.0, 4.0],
            Self::Alternating => &[9.0, 3.0, 2.0, 3.0],
            Self::Dotted => &[2.0, 3.0],
            Self::Long => &[14.0, 4.0],
        }
    }
}

/// The shape that marks a point of a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marker {
    Circle,
    Square,
    Triangle,
    Diamond,
    /// A triangle that points down.
    Wedge,
    /// A hollow circle.
    Ring,
    Cross,
    Plus,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stroke {
    pub(crate) color: Color,
    /// In pixels.
    pub(crate) width: f64,
    pub(crate) dash: Dash,
}

impl Stroke {
    /// A solid line.
    pub(crate) const fn new(color: Color, width: f64) -> Self {
        Self { color, width, dash: Dash::Solid }
    }

    pub(crate) const fn dash(self, dash: Dash) -> Self {
        Self { dash, ..self }
    }
}

/// How one series differs from the others, in colour and without it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    pub(crate) color: Color,
    pub(crate) marker: Marker,
    pub(crate) dash: Dash,
}

impl Look {
    /// The look of a chart's series number `index`. The first 40 all differ in marker or dash.
    pub(crate) fn nth(index: usize) -> Self {
        use Marker::*;
        // After Okabe and Ito's come some of Paul Tol's, and a brown.
        const COLORS: [Color; 13] = [
            Color::BLUE,
            Color::RED,
            Color::GREEN,
            Color::PURPLE,
            Color::ORANGE,
            Color::SKY,
            Color::INK,
            Color::rgb(153, 153, 51),
            Color::rgb(136, 90, 220),
            Color::rgb(238, 51, 119),
            Color::rgb(160, 110, 75),
            Color::rgb(68, 187, 190),
            Color::rgb(140, 140, 150),
        ];
        const MARKERS: [Marker; 8] = [Circle, Square, Triangle, Diamond, Wedge, Ring, Cross, Plus];
        const DASHES: [Dash; 5] =
            [Dash::Solid, Dash::Dashed, Dash::Alternating, Dash::Dotted, Dash::Long];
        Self {
            color: COLORS[index % COLORS.len()],
            marker: MARKERS[index % MARKERS.len()],
            dash: DASHES[index % DASHES.len()],
        }
    }

    pub(crate) fn stroke(self) -> Stroke {
        Stroke::new(self.color, 1.8).dash(self.dash)
    }
}

/// Which part of a text stands at its point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Text {
    /// In pixels to the em.
    pub(crate) size: f64,
    pub(crate) color: Color,
    pub(crate) align: Align,
    /// In degrees, clockwise about the text's point.
    pub(crate) rotation: f64,
}

impl Text {
    /// Level text in ink, which starts at its point.
    pub(crate) const fn new(size: f64) -> Self {
        Self { size, color: Color::INK, align: Align::Left, rotation: 0.0 }
    }

    pub(crate) const fn color(self, color: Color) -> Self {
        Self { color, ..self }
    }

    pub(crate) const fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    pub(crate) const fn rotate(self, rotation: f64) -> Self {
        Self { rotation, ..self }
    }

    /// How far the baseline lies below the text's middle.
    pub(super) fn baseline(self) -> f64 {
        0.35 * self.size
    }

    /// Where the baseline of `text` starts, from its point and before it is rotated.
    pub(super) fn start(self, text: &str) -> (f64, f64) {
        let share = match self.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        };
        (-share * super::text_width(text, self.size), self.baseline())
    }
}
