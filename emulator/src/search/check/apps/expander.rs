//! Works out the successors of stored states.

use std::ops::Range;

use super::end::End;
use super::model::Model;
use super::reduction::Reduction;
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use super::store::Store;

/// A chain is a row of states that have only one step each. Only one state in this many of a chain
/// is stored.
const CHAIN: usize = 64;

#[derive(Default)]
pub(super) struct Expander {
    pub(crate) state: GlobalState,
    next: GlobalState,
    reduction: Reduction,
    /// The steps from the state last expanded, or the single steps in a row that were taken from
    /// it.
    pub(crate) steps: Vec<Step>,
    pub(crate) chain: Vec<Step>,
    /// The successors of all states since it was cleared, packed one after another.
    pub(crate) bytes: Vec<u8>,
    pub(crate) successors: Vec<Successor>,
}

pub(super) struct Successor {
    pub(crate) bytes: Range<usize>,
    pub(crate) hash: u32,
    /// Its number, if it was looked for and found.
    pub(crate) known: Option<u32>,
    pub(crate) messages: u32,
}

#[derive(Clone)]
pub(super) struct Expansion {
    pub(crate) successors: Range<usize>,
    pub(crate) end: End,
    /// How many states were gone through, the stored one included.
    pub(crate) states: u64,
}

impl Expander {
    pub(crate) fn new(beginning: GlobalState) -> Self {
        Self { state: beginning, ..Self::default() }
    }

    /// On a violation, `chain` holds the steps that lead to it.
    #[inline]
    pub(crate) fn expand(
        &mut self,
        model: &mut Model,
        packed: &[u8],
        chains: bool,
    ) -> Result<Expansion, Stop> {
        self.state.unpack(packed);
        self.chain.clear();
        let (first, end, mut messages) = (self.successors.len(), model.judge_end(&self.state)?, 0);
        let chains = chains && end == End::No;
        loop {
            let goes_on = if chains && let Some(step) = model.forced_step(&self.state) {
                self.extend_chain(model, step, &mut messages)?
            } else {
                self.steps.clear();
                self.reduction.steps(model, &self.state, &mut self.steps)?;
                let (&[step], true) = (&self.steps[..], chains) else { break };
                self.extend_chain(model, step, &mut messages)?
            };
            if !goes_on {
                break;
            }
        }
        if self.chain.is_empty() {
            for place in 0..self.steps.len() {
                let step = self.steps[place];
                self.next.copy(&self.state);
                let taken = model.take(&mut self.next, step);
                let messages = taken.inspect_err(|_| self.chain.push(step))?;
                self.emit(messages);
            }
        } else {
            self.next.copy(&self.state);
            self.emit(messages);
        }
        let states = self.chain.len().max(1) as u64;
        Ok(Expansion { successors: first..self.successors.len(), end, states })
    }

    /// Takes a state's only step, and says whether the chain may go on after it.
    #[inline(always)]
    fn extend_chain(
        &mut self,
        model: &mut Model,
        step: Step,
        messages: &mut u32,
    ) -> Result<bool, Stop> {
        self.chain.push(step);
        *messages += model.take(&mut self.state, step)?;
        Ok(self.chain.len() < CHAIN && model.judge_end(&self.state)? == End::No)
    }

    #[inline]
    fn emit(&mut self, messages: u32) {
        let start = self.bytes.len();
        self.next.pack(&mut self.bytes);
        let (bytes, hash) = (start..self.bytes.len(), Store::hash(&self.bytes[start..]));
        self.successors.push(Successor { bytes, hash, known: None, messages });
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.successors.clear();
    }
}
