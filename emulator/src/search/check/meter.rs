//! The memory that a check may use, and how far it has come.

/// The default limit, in bytes.
pub(crate) const DEFAULT_MEMORY: usize = 2 << 30;

/// How far a check has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being counted.
    pub stage: &'static str,
    /// How many of them so far.
    pub done: u64,
    /// How many there are, if that is known.
    pub total: Option<u64>,
}

/// The check cannot go on within its limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct OutOfMemory;

/// Every table of a check grows through its meter.
pub(super) struct Meter<'a> {
    limit: usize,
    pub(crate) used: usize,
    report: &'a mut dyn FnMut(Progress),
    progress: Progress,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(limit: usize, report: &'a mut dyn FnMut(Progress)) -> Self {
        Self { limit, used: 0, report, progress: Progress { stage: "", done: 0, total: None } }
    }

    pub(crate) fn left(&self) -> usize {
        self.limit - self.used
    }

    pub(crate) fn charge(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        if bytes > self.left() {
            return Err(OutOfMemory);
        }
        self.used += bytes;
        Ok(())
    }

    /// Makes room for `more` items.
    #[inline]
    pub(crate) fn reserve<T>(
        &mut self,
        items: &mut Vec<T>,
        more: usize,
    ) -> Result<(), OutOfMemory> {
        if items.capacity() - items.len() >= more { Ok(()) } else { self.grow(items, more) }
    }

    #[cold]
    fn grow<T>(&mut self, items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
        let capacity = items.len().saturating_add(more.max(items.len() / 2));
        self.charge((capacity - items.capacity()).saturating_mul(size_of::<T>()))?;
        items.try_reserve_exact(capacity - items.len()).map_err(|_| OutOfMemory)
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// So many zeros, on pages that the system maps only as they are touched.
    pub(crate) fn zeros<T: Clone + From<u8>>(
        &mut self,
        count: usize,
    ) -> Result<Vec<T>, OutOfMemory> {
        // `vec!` aborts if the system refuses, so it is asked in another way first.
        self.reserve(&mut Vec::<T>::new(), count)?;
        Ok(vec![T::from(0); count])
    }

    pub(crate) fn release<T>(&mut self, items: Vec<T>) {
        self.used -= items.capacity() * size_of::<T>();
    }

    pub(crate) fn begin(&mut self, stage: &'static str, total: Option<u64>) {
        self.progress = Progress { stage, done: 0, total };
    }

    /// Tells that so many items of the stage are done.
    pub(crate) fn reach(&mut self, done: u64) {
        self.progress.done = done;
        (self.report)(self.progress);
    }

    /// Counts one item of the stage.
    #[inline]
    pub(crate) fn tick(&mut self) {
        self.progress.done += 1;
        if self.progress.done.is_multiple_of(1 << 14) {
            (self.report)(self.progress);
        }
    }
}

/// Why a check that needs more than `limit` bytes ended.
pub(super) fn beyond(limit: usize) -> String {
    format!("the memory limit of {:.0} MiB", limit as f64 / f64::from(1 << 20))
}
