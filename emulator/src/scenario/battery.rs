//! Batteries as a scenario writes them.

use std::fmt;
use std::str::FromStr;

use motenet_radio_models::{self as models, Cell, Chip, Currents};

use super::{For, MediumKind, Number, Scenario, Time, Who, joined, spelled};

/// The battery of one mote, or of each.
pub type Battery = For<Who, Capacity>;

/// What a battery holds: cells as in `2xAA`, a charge as in `2500mAh`, or joules as in `10` or `10J`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// An energy, which does not age.
    Joules(f64),
    /// A charge at the mote's own voltage, which ages as alkaline cells do.
    MilliampHours(f64),
    /// Real cells.
    Cells(Cell),
}

impl Capacity {
    /// As it is in a mote with this chip and these currents.
    pub(crate) fn fitted(self, chip: Chip, currents: &Currents) -> models::Battery {
        let joules = |charge: f64| charge * 3.6 * currents.volts;
        match self {
            Self::Joules(joules) => models::Battery::ideal(joules),
            Self::MilliampHours(charge) => Cell::Alkaline.holding(joules(charge)),
            Self::Cells(cell) => cell.holding(joules(cell.usable_charge(chip, currents))),
        }
    }

    fn in_words(self) -> String {
        match self {
            Self::Joules(joules) => format!("an ideal {joules} J"),
            Self::MilliampHours(charge) => format!("{charge} mAh of alkaline cells"),
            Self::Cells(Cell::Alkaline) => "two alkaline AA cells".into(),
            Self::Cells(Cell::Lithium) => "two lithium AA cells".into(),
            Self::Cells(Cell::Coin) => "a CR2032".into(),
        }
    }
}

impl FromStr for Capacity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |name: &str| spelled(name).replace('×', "x").replace([' ', '-'], "");
        if let Some(cell) = Cell::ALL.into_iter().find(|cell| plain(cell.name()) == plain(text)) {
            return Ok(Self::Cells(cell));
        }
        let (amount, unit) = super::time::split_unit(text);
        match (amount.parse(), &*unit.to_lowercase()) {
            (Ok(Number(joules)), "" | "j") => Ok(Self::Joules(joules)),
            (Ok(Number(joules)), "kj") => Ok(Self::Joules(1000.0 * joules)),
            (Ok(Number(charge)), "mah") => Ok(Self::MilliampHours(charge)),
            (Ok(Number(charge)), "ah") => Ok(Self::MilliampHours(1000.0 * charge)),
            _ => Err(format!(
                "`{text}` is not a capacity such as 2500mAh, a number of joules, or one of {}",
                joined(Cell::ALL.map(Cell::name), ", ")
            )),
        }
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Joules(joules) => joules.fmt(f),
            Self::MilliampHours(charge) => write!(f, "{charge}mAh"),
            Self::Cells(cell) => f.write_str(cell.name()),
        }
    }
}

impl Scenario {
    /// What a lifetime depends on, in words: the chip, the wake interval and the cells.
    #[doc(hidden)]
    pub fn lifetime_conditions(&self) -> String {
        let chip = match (&self.medium.currents, self.medium.kind()) {
            (Some(file), _) => format!("a mote with the currents of {file}"),
            (None, MediumKind::Links) => format!("an idle {}", self.medium.chip()),
            (None, _) => self.medium.chip().to_string(),
        };
        let wake = match self.medium.wake() {
            0 => "no wake interval".into(),
            wake => format!("waking every {}", Time(wake)),
        };
        let cells = self.battery.iter().map(|battery| match &battery.target {
            Some(who) => format!("{} in mote {who}", battery.value.in_words()),
            None => battery.value.in_words(),
        });
        joined([chip, wake].into_iter().chain(cells), ", ")
    }
}
