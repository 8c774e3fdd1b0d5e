//! A [`Bounded`] as a list of the most recent items, oldest first.

use crate::model::Bounded;

impl<T: Copy, const N: usize> Bounded<T, N> {
    /// Appends an item. A full list evicts its oldest.
    pub(crate) fn push_evicting(&mut self, item: T) {
        while self.push(item).is_err() {
            self.pop();
        }
    }

    /// Appends an item in place of the one that `is_same` picks, and returns that. If there is
    /// none, a full list evicts its oldest.
    pub(crate) fn refresh(&mut self, item: T, is_same: impl Fn(&T) -> bool) -> Option<T> {
        let Some(place) = self.iter().position(is_same) else {
            self.push_evicting(item);
            return None;
        };
        let former = core::mem::replace(&mut self[place], item);
        self[place..].rotate_left(1);
        Some(former)
    }
}
