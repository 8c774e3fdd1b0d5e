//! Filtering, grouping and sorting. Keys are `&dyn`, so that the work is compiled once for all uses.

use rustc_hash::FxHashMap;

/// Numbers texts from 0, in the order in which they first come.
#[derive(Default)]
pub(crate) struct Interner(FxHashMap<String, usize>);

impl Interner {
    pub(crate) fn intern(&mut self, text: &str) -> usize {
        let next = self.len();
        self.get(text).unwrap_or_else(|| *self.0.entry(text.to_owned()).or_insert(next))
    }

    pub(crate) fn get(&self, text: &str) -> Option<usize> {
        self.0.get(text).copied()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// By their numbers.
    pub(crate) fn texts(&self) -> Vec<&str> {
        let mut texts = vec![""; self.len()];
        self.0.iter().for_each(|(text, &number)| texts[number] = text);
        texts
    }
}

pub(crate) fn filtered<T: Copy>(items: &[T], keep: &dyn Fn(T) -> bool) -> Vec<T> {
    items.iter().copied().filter(|&item| keep(item)).collect()
}

/// Groups `items` by `key`, in the order in which the keys first come.
pub(crate) fn group_by<T: Copy>(items: &[T], key: &dyn Fn(T) -> String) -> Vec<Vec<T>> {
    let (mut groups, mut keys) = (Vec::new(), Interner::default());
    for &item in items {
        match groups.get_mut(keys.intern(&key(item))) {
            Some(group) => Vec::push(group, item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// `items` from the least `key` up. Equal ones keep their order.
pub(crate) fn sorted_by<T: Copy>(items: &[T], key: &dyn Fn(T) -> f64) -> Vec<T> {
    let mut sorted = items.to_vec();
    for (place, index) in order(items.len(), &|index| key(items[index])).into_iter().enumerate() {
        sorted[place] = items[index];
    }
    sorted
}

/// The indices below `count`, from the least `key` up. Equal ones keep their order.
pub(crate) fn order(count: usize, key: &dyn Fn(usize) -> f64) -> Vec<usize> {
    let (keys, mut indices) = (Vec::from_iter((0..count).map(key)), Vec::from_iter(0..count));
    indices.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    indices
}

/// Each of `texts` once, in alphabetical order.
pub(crate) fn sorted_set(mut texts: Vec<&str>) -> Vec<&str> {
    texts.sort_unstable();
    texts.dedup();
    texts
}

/// The least and the greatest.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let mut found = None;
    for value in values {
        let (least, most) = found.unwrap_or((value, value));
        found = Some((value.min(least), value.max(most)));
    }
    found
}
