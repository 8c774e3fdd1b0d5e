//! The `--mobility` flag, and setting a network's motes in motion.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use hashbrown::HashMap;

use super::{Model, Movement, Path, Script};
use crate::error::{Error, Result};
use crate::limits::MAX_SPEED;
use crate::{Topology, space};

/// Where movement comes from: `FILE`, `waypoint:MIN..MAX` or `waypoint:SPEED`.
#[derive(Clone, Debug, PartialEq)]
pub enum Mobility {
    /// A movement file of Cooja, BonnMotion or ns-2, or a table of positions with a time column.
    File(String),
    /// Random waypoint without pauses, within the box that holds the motes at the start.
    Waypoint {
        /// The lowest speed, in metres a second.
        min: f64,
        /// The highest speed.
        max: f64,
    },
}

impl FromStr for Mobility {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let (name, speeds) = text.split_once(':').unwrap_or((text, ""));
        if !name.trim().eq_ignore_ascii_case("waypoint") {
            return Ok(Self::File(text.into()));
        }
        let (min, max) = speeds.split_once("..").unwrap_or((speeds, speeds));
        let speed = |text: &str| {
            let speed = text.trim().trim_end_matches("m/s").trim_end().parse().ok();
            speed.filter(|speed| (0.0..=MAX_SPEED).contains(speed))
        };
        match speed(min).zip(speed(max)) {
            Some((min, max)) if min <= max => Ok(Self::Waypoint { min, max }),
            _ => Err(format!(
                "`{text}` needs a lowest and a highest speed from 0 to {MAX_SPEED} metres a second, as in waypoint:1..2"
            )),
        }
    }
}

impl fmt::Display for Mobility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.fmt(f),
            Self::Waypoint { min, max } if min == max => write!(f, "waypoint:{min}"),
            Self::Waypoint { min, max } => write!(f, "waypoint:{min}..{max}"),
        }
    }
}

impl Topology {
    /// Sets the motes off by random waypoint, from where they stand.
    pub(crate) fn start_random_waypoint(&mut self, speeds: [f64; 2]) -> Result<()> {
        self.motes.flatten();
        let starts = self.points("random waypoint starts from the motes' positions")?;
        let area = space::bounds(&starts);
        self.movement = Some(Movement(Arc::new(Model::RandomWaypoint { starts, area, speeds })));
        Ok(())
    }

    /// Puts the motes where a movement file starts them, and keeps their paths if any of them moves.
    pub(crate) fn follow(&mut self, script: Script) -> Result<()> {
        self.motes.flatten();
        let mut by_key = HashMap::with_capacity(self.len());
        for mote in self.two_way.motes() {
            by_key.insert(self.key(mote), mote);
        }
        let (mut steps, mut unknown) = (vec![Vec::new(); self.len()], Vec::new());
        for (key, own) in script.motes {
            let mote = match script.first_key {
                Some(first) => key.parse::<u32>().ok().map(|number| number - first),
                None => by_key.get(key.as_str()).copied(),
            };
            match mote.and_then(|mote| steps.get_mut(mote as usize)) {
                Some(steps) => *steps = own,
                None => unknown.push(key),
            }
        }
        drop(by_key);
        if let [first, ..] = &unknown[..] {
            self.notes.push(format!(
                "the movement of motes that the network does not have was left out: {} of them, from mote {first:?}",
                unknown.len()
            ));
        }
        let mut paths = Vec::with_capacity(self.len());
        for (mote, steps) in self.two_way.motes().zip(steps) {
            let path = Path::new(self.position(mote), steps).ok_or_else(|| {
                Error::options(format!("nothing says where mote {:?} starts", self.key(mote)))
                    .advise("give a topology with positions, and the movement as --mobility FILE")
            })?;
            self.motes.coordinates.set(mote as usize, Some(path.leg(0, None).from));
            paths.push(path);
        }
        if paths.iter().any(Path::moves) {
            let period = script.period.filter(|&period| period > 0);
            self.movement = Some(Movement(Arc::new(Model::Recorded { paths, period })));
        }
        Ok(())
    }
}
