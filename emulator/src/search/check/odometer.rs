//! Stands in for randomness, and makes every series of choices in turn.

use motenet_components::stabilizing::Choose;

pub(super) struct Odometer<'a> {
    /// Each choice, and how many there were to choose from.
    wheels: Vec<(u32, u32)>,
    next: usize,
    ids: &'a [u32],
}

impl<'a> Odometer<'a> {
    pub(crate) fn new(ids: &'a [u32]) -> Self {
        Self { wheels: Vec::new(), next: 0, ids }
    }

    /// Turns to the next series, unless that was the last.
    pub(crate) fn advance(&mut self) -> bool {
        self.next = 0;
        while self.wheels.pop_if(|(choice, count)| *choice + 1 >= *count).is_some() {}
        self.wheels.last_mut().map(|(choice, _)| *choice += 1).is_some()
    }

    pub(crate) fn counts(&self) -> impl Iterator<Item = u32> {
        self.wheels.iter().map(|&(_, count)| count)
    }
}

impl Choose for Odometer<'_> {
    fn below(&mut self, count: u32) -> u32 {
        if self.next == self.wheels.len() {
            self.wheels.push((0, count));
        }
        self.next += 1;
        self.wheels[self.next - 1].0
    }

    fn id(&mut self) -> u32 {
        self.ids[self.below(self.ids.len() as u32) as usize]
    }
}
