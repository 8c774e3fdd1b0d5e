//! One thread's access to the tables: it only reads them, or learns what they lack.

use std::ops::{Deref, Range};

use motenet_components::prelude::Micros;

use super::learner::Learner;
use super::state::GlobalState;
use super::stop::Stop;
use super::store::{Store, pack};
use super::tables::{Event, Tables};

pub(super) struct Model<'a> {
    source: Source<'a>,
    view: Vec<u8>,
}

enum Source<'a> {
    /// Many threads read them, and give up on what is not there yet.
    Shared(&'a Tables),
    /// One thread adds what it needs.
    Learning(&'a mut Learner),
}

impl<'a> Model<'a> {
    pub(crate) fn shared(tables: &'a Tables) -> Self {
        Self { source: Source::Shared(tables), view: Vec::new() }
    }

    pub(crate) fn learning(learner: &'a mut Learner) -> Self {
        Self { source: Source::Learning(learner), view: Vec::new() }
    }

    pub(crate) fn learner(&mut self) -> Result<&mut Learner, Stop> {
        match &mut self.source {
            Source::Shared(_) => Err(Stop::NotLearned),
            Source::Learning(learner) => Ok(learner),
        }
    }

    /// The numbers of the reactions of a mote in `local`.
    #[inline(always)]
    pub(crate) fn react(
        &mut self,
        local: u32,
        event: Event,
        now: Micros,
    ) -> Result<Range<u32>, Stop> {
        match self.known(local, event, now) {
            Some(known) => Ok(known),
            None => self.learner()?.learn_and_test(local, event, now),
        }
    }

    /// Tests the app's invariants after a step of the mote `last`, or at the end if there is none.
    pub(crate) fn test_invariants(
        &mut self,
        state: &GlobalState,
        last: Option<u32>,
    ) -> Result<(), Stop> {
        let mut view = std::mem::take(&mut self.view);
        view.clear();
        pack(state.now, &mut view);
        pack(last.map_or(0, |mote| u64::from(mote) + 1), &mut view);
        state.locals.iter().for_each(|&local| pack(local.into(), &mut view));
        let hash = Store::hash(&view);
        if self.sound_views.find(&view, hash).is_none() {
            let learner = self.learner()?;
            learner.test_invariants(state, last)?;
            learner.tables.sound_views.insert(&view, hash);
        }
        self.view = view;
        Ok(())
    }
}

impl Deref for Model<'_> {
    type Target = Tables;

    #[inline]
    fn deref(&self) -> &Tables {
        match &self.source {
            Source::Shared(tables) => tables,
            Source::Learning(learner) => &learner.tables,
        }
    }
}
