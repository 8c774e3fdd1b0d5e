//! Who has heard the latest frame.

/// The motes that have yet to be given a frame, each with its margin there, in order.
#[derive(Default)]
pub(crate) struct Hearers {
    motes: Vec<(u32, i8)>,
    next: usize,
    /// Whether their apps get the packet that the last one's got, with nothing to happen between.
    /// The engine then calls them without asking the medium.
    pub(crate) are_alike: bool,
}

impl Hearers {
    #[inline(always)]
    pub(crate) fn push(&mut self, mote: u32, margin: i8) {
        self.motes.push((mote, margin));
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.motes.is_empty()
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<(u32, i8)> {
        let hearer = *self.motes.get(self.next)?;
        self.next += 1;
        if self.next == self.motes.len() {
            self.motes.clear();
            self.next = 0;
        }
        Some(hearer)
    }
}
