//! Union-find over motes.

/// Each mote's parent in a forest.
pub(crate) struct DisjointSets(Vec<u32>);

impl DisjointSets {
    pub(crate) fn new(motes: usize) -> Self {
        Self((0..motes as u32).collect())
    }

    pub(crate) fn root(&mut self, mut mote: u32) -> u32 {
        while self.0[mote as usize] != mote {
            self.0[mote as usize] = self.0[self.0[mote as usize] as usize];
            mote = self.0[mote as usize];
        }
        mote
    }

    /// Says whether the two were apart. The root of `b` becomes the root of both.
    pub(crate) fn join(&mut self, a: u32, b: u32) -> bool {
        let (one, other) = (self.root(a), self.root(b));
        self.0[one as usize] = other;
        one != other
    }
}
