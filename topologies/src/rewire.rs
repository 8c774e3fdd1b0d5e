//! The same motes with other links, as a radio model finds them.

use crate::error::Result;
use crate::links::Column;
use crate::topology::Motes;
use crate::{Builder, Direction, LinkProperties, LoadOptions, Topology};

impl Topology {
    /// These motes with other one-way links, and with a noise floor for each. Which links are
    /// usable is worked out afresh. It keeps the trace and the movement, and has no notes.
    pub fn rewired(
        &self,
        links: impl IntoIterator<Item = (u32, u32, LinkProperties)>,
        noise_floors: &[f64],
    ) -> Result<Self> {
        let (mut builder, mut floors) = (Builder::default(), Column::default());
        for (mote, &floor) in self.two_way.motes().zip(noise_floors) {
            builder.mote(&mote.to_string())?;
            builder.noise_floor(mote, floor)?;
            floors.set(mote as usize, Some(floor));
        }
        for (from, to, properties) in links {
            builder.link(from, to, Direction::OneWay, properties)?;
        }
        let motes = Motes { noise_floors: floors, ..self.motes.clone() };
        let (trace, movement) = (self.trace.clone(), self.movement.clone());
        let network = builder.finish(&LoadOptions::default())?;
        let is_never_one_way = !self.is_one_way_ring();
        Ok(Self { motes, trace, movement, is_never_one_way, format: self.format, ..network })
    }
}
