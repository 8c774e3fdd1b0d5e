//! Judges one execution while its steps are taken.

use rustc_hash::FxHashMap;

use super::model::Model;
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use crate::search::check::violation;

pub(super) struct Walk {
    pub(crate) state: GlobalState,
    /// The step after which the state came back, if it has.
    pub(crate) loop_begins: Option<usize>,
    /// The step after which each state was met.
    met: FxHashMap<GlobalState, usize>,
    steps: usize,
    messages: u64,
}

impl Walk {
    pub(crate) fn new(model: &Model) -> Self {
        let met = [(model.beginning(), 0)].into_iter().collect();
        Self { state: model.beginning(), loop_begins: None, met, steps: 0, messages: 0 }
    }

    /// Takes a step, and stops if that violates something.
    pub(crate) fn take(&mut self, model: &mut Model, step: Step) -> Result<(), Stop> {
        self.steps += 1;
        self.messages += u64::from(model.take(&mut self.state, step)?);
        model.judge_end(&self.state)?;
        if let Some(bound) = model.subject.message_bound().filter(|&bound| self.messages > bound) {
            let text = format!("{} election messages are more than {bound}", self.messages);
            return Err(violation("the message bound", text).into());
        }
        let earlier = self.met.insert(self.state.clone(), self.steps);
        self.loop_begins = earlier.filter(|_| model.subject.forbids_cycles());
        self.loop_begins.map_or(Ok(()), |earlier| {
            let text = format!("the steps from {} on can repeat for ever", earlier + 1);
            Err(violation("termination", text).into())
        })
    }
}
