//! What a sink has received, so that it can tell a copy from a new message.

use crate::prelude::*;

/// How many sources a sink remembers. A copy passes as new if so many others came since its original.
const SOURCES: usize = 64;

/// Tells one message from all others.
#[message]
pub(super) struct Label {
    pub source: Address,
    /// Drawn at each boot, as numbers then begin again.
    pub life: u16,
    pub number: u16,
}

impl From<Label> for u64 {
    fn from(Label { source, life, number }: Label) -> Self {
        Self::from(source) << 32 | Self::from(life) << 16 | Self::from(number)
    }
}

/// A sliding window for each source: its highest number, and a bit for that and each one before.
/// The source that was heard longest ago comes first.
#[state]
pub(super) struct Arrivals(Bounded<(Label, u128), SOURCES>);

impl Arrivals {
    /// Notes a message, and says whether it is new. One that is too old to tell passes as new.
    pub(super) fn note(&mut self, label: Label) -> bool {
        let is_its_source =
            |(known, _): &(Label, _)| (known.source, known.life) == (label.source, label.life);
        let Some(index) = self.0.iter().position(is_its_source) else {
            while self.0.push((label, 1)).is_err() {
                self.0.pop();
            }
            return true;
        };
        let (highest, seen) = &mut self.0[index];
        let lead = label.number.wrapping_sub(highest.number) as i16;
        if lead > 0 {
            (*highest, *seen) = (label, seen.unbounded_shl(lead as u32));
        }
        let bit = 1u128.unbounded_shl(highest.number.wrapping_sub(label.number).into());
        let is_new = *seen & bit == 0;
        *seen |= bit;
        self.0[index..].rotate_left(1);
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_are_told_out_of_order_and_where_numbers_wrap() {
        let mut arrivals = Arrivals::default();
        let mut note = |life, number| arrivals.note(Label { source: 3, life, number });
        let numbers = [65534, 1, 65535, 65534, 0, 1, 100, 65535, 99];
        let fresh = [true, true, true, false, true, false, true, false, true];
        assert_eq!(numbers.map(|number| note(1, number)), fresh);
        assert!(note(2, 1) && !note(1, 99) && !note(2, 1));
    }
}
