//! Whether motes follow their rightful leader, where links change so often that all may never agree at once.

use motenet_components::model::Micros;

/// The least share of their time for which motes must follow it.
const LEAST_SHARE: f64 = 0.5;

/// Samples of who follows the rightful leader.
#[derive(Default)]
pub(super) struct Following {
    sampled_until: Micros,
    /// The time that was sampled, and the same weighted by the share of the motes that followed.
    time: f64,
    followed: f64,
    /// The time before that, until most motes first followed.
    first_election: f64,
    /// Since when the run waits for its verdict, the motes that have not followed in any sample.
    astray: Option<Vec<u32>>,
}

impl Following {
    pub(super) fn starting_at(time: Micros) -> Self {
        Self { sampled_until: time, ..Self::default() }
    }

    pub(super) fn sampled_until(&self) -> Micros {
        self.sampled_until
    }

    /// Of so many live motes, these have not followed since the last sample. They are in ascending order.
    pub(super) fn sample(&mut self, now: Micros, live: u32, astray: &[u32]) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.sampled_until, now)) as f64;
        let share = 1.0 - astray.len() as f64 / f64::from(live.max(1));
        // The first election is no part of it.
        if self.time > 0.0 || share >= LEAST_SHARE {
            self.time += elapsed;
            self.followed += elapsed * share;
        } else {
            self.first_election += elapsed;
        }
        self.astray.iter_mut().for_each(|all| all.retain(|it| astray.binary_search(it).is_ok()));
    }

    /// From the first call on, it waits for each of these motes to follow.
    pub(super) fn await_each(&mut self, astray: Vec<u32>) {
        self.astray.get_or_insert(astray);
    }

    /// A mote that it still waits for.
    pub(super) fn straggler(&self) -> Option<u32> {
        self.astray.as_ref()?.first().copied()
    }

    /// The share of the time for which motes have followed since most first did, if that is too little.
    pub(super) fn shortfall(&self) -> Option<f64> {
        // One lucky moment after a long failure proves nothing.
        let time = self.time.max(self.first_election).max(1.0);
        Some(self.followed / time).filter(|&share| share < LEAST_SHARE)
    }
}
