use crate::elections::lease::compare_serial;
use crate::prelude::*;

/// One attempt to span the network and elect. Its number wraps around.
#[message]
pub struct Epoch {
    pub(super) number: u32,
    /// The mote that began it.
    pub(super) root: Address,
}

impl Epoch {
    /// The epoch of a cold start that elects without a tree. Its number makes the first tree's epoch count as newer.
    pub(super) const TREELESS: Self = Self { number: u32::MAX, root: BROADCAST };

    pub(super) fn is_newer_than(self, other: Self) -> bool {
        compare_serial(self.number, other.number)
            .then(self.priority().cmp(&other.priority()))
            .is_gt()
    }

    /// Scrambles the address. Addresses often rise across a network, and in that order each wave
    /// would overrun the one before.
    fn priority(self) -> u16 {
        self.root.wrapping_mul(40_503)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_epochs_exactly_one_is_newer() {
        let numbers = [0, 1, 7, 1 << 31, (1 << 31) + 7, u32::MAX];
        let epochs =
            numbers.iter().flat_map(|&number| [0, 1, 9].map(|root| Epoch { number, root }));
        for one in epochs.clone() {
            for other in epochs.clone() {
                assert_eq!(one != other, one.is_newer_than(other) != other.is_newer_than(one));
            }
        }
        assert!(Epoch { number: 0, root: 0 }.is_newer_than(Epoch { number: u32::MAX, root: 9 }));
    }
}
