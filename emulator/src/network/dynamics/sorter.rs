//! Puts one sender's receivers in order through a bitmap, which is far faster than comparing them.

use motenet_radio_models::Nearby;

pub(super) struct Sorter {
    /// By receiver: its place among the unsorted.
    places: Vec<u32>,
    /// A bit for each receiver, and a bit for each word of those.
    bits: Vec<u64>,
    words: Vec<u64>,
}

impl Sorter {
    pub(super) fn new(motes: usize) -> Self {
        Self {
            places: vec![0; motes],
            bits: vec![0; motes.div_ceil(64)],
            words: vec![0; motes.div_ceil(64 * 64)],
        }
    }

    #[inline(always)]
    pub(super) fn in_order(&mut self, near: &[Nearby], mut visit: impl FnMut(&Nearby)) {
        /// Clears a word, and gives the numbers of the bits that were set.
        fn take(words: &mut [u64], index: usize) -> impl Iterator<Item = usize> + use<> {
            let mut word = std::mem::take(&mut words[index]);
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
                word &= word - 1;
                Some(64 * index + bit)
            })
        }
        let (places, bits, words) = (&mut self.places[..], &mut self.bits[..], &mut self.words[..]);
        for (place, other) in (0..).zip(near) {
            let to = other.mote as usize;
            places[to] = place;
            bits[to / 64] |= 1 << (to % 64);
            words[to / 64 / 64] |= 1 << (to / 64 % 64);
        }
        for index in 0..words.len() {
            for word in take(words, index) {
                for to in take(bits, word) {
                    visit(&near[places[to] as usize]);
                }
            }
        }
    }
}
