//! The faint links whose ends are in different components.

use rustc_hash::FxHashMap;

/// By mote: the far ends of its own. A mote that has none has no entry.
#[derive(Default)]
pub(super) struct Bridges(FxHashMap<u32, Vec<u32>>);

impl Bridges {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn of(&self, mote: u32) -> &[u32] {
        self.0.get(&mote).map_or(&[], Vec::as_slice)
    }

    /// A link may be given twice, either way round.
    pub(super) fn add(&mut self, links: &[(u32, u32)]) {
        for (mote, other) in links.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
            let others = self.0.entry(mote).or_default();
            if !others.contains(&other) {
                others.push(other);
            }
        }
    }

    /// Removes all of a mote's.
    pub(super) fn remove(&mut self, mote: u32) {
        for other in self.0.remove(&mote).unwrap_or_default() {
            let theirs = self.0.entry(other).or_default();
            theirs.retain(|&it| it != mote);
            if theirs.is_empty() {
                self.0.remove(&other);
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}
