//! Turns the execution that a search has found into one that a person can read.

use rustc_hash::FxHashMap;

use super::store::Store;
use super::tables::{Event, Model};
use super::world::{Step, World};
use super::{Stop, violation};

/// How far to look for the shortest of all.
const MOST_WORLDS: u32 = 500_000;
/// Leaving out steps costs the square of their number.
const MOST_STEPS_TO_THIN: usize = 400;

/// Judges an execution as it is taken.
pub(super) struct Walk {
    pub(crate) world: World,
    /// The step after which the world came back, if it has.
    pub(crate) loop_begins: Option<usize>,
    /// The step after which each world was met.
    met: FxHashMap<World, usize>,
    steps: usize,
    messages: u64,
}

impl Walk {
    pub(crate) fn new(model: &Model) -> Self {
        let met = [(model.beginning(), 0)].into_iter().collect();
        Self { world: model.beginning(), loop_begins: None, met, steps: 0, messages: 0 }
    }

    /// Takes a step, and stops if that violates something.
    pub(crate) fn take(&mut self, model: &mut Model, step: Step) -> Result<(), Stop> {
        self.steps += 1;
        self.messages += u64::from(model.take(&mut self.world, step)?);
        model.judge_end(&self.world)?;
        if let Some(bound) = model.subject.message_bound().filter(|&bound| self.messages > bound) {
            let text = format!("{} election messages are more than {bound}", self.messages);
            return Err(violation("the message bound", text).into());
        }
        let earlier = self.met.insert(self.world.clone(), self.steps);
        self.loop_begins = earlier.filter(|_| model.subject.forbids_cycles());
        self.loop_begins.map_or(Ok(()), |earlier| {
            let text = format!("the steps from {} on can repeat for ever", earlier + 1);
            Err(violation("termination", text).into())
        })
    }
}

/// An execution that also violates something and is no longer, and whether no other is shorter.
/// The passing of time counts as no step.
pub(super) fn shorten(model: &mut Model, mut path: Vec<Step>) -> (Vec<Step>, bool) {
    let mut index = if path.len() <= MOST_STEPS_TO_THIN { path.len() } else { 0 };
    while index > 0 {
        index -= 1;
        if let Ok(Some(shorter)) = without(model, &path, index) {
            index = index.min(shorter.len());
            path = shorter;
        }
    }
    let length = path.iter().filter(|step| !is_wait(step)).count();
    match shortest(model, length) {
        Ok(shorter) => (shorter.unwrap_or(path), true),
        Err(_) => (path, false),
    }
}

fn is_wait(step: &Step) -> bool {
    matches!(step, Step::Wait { .. })
}

/// What is left of `path` without one step and those that needed it, if that still violates.
fn without(model: &mut Model, path: &[Step], index: usize) -> Result<Option<Vec<Step>>, Stop> {
    let (mut walk, mut taken, mut steps) = (Walk::new(model), Vec::new(), Vec::new());
    for &wanted in path[..index].iter().chain(&path[index + 1..]) {
        steps.clear();
        model.all_steps(&walk.world, &mut steps)?;
        // What a step is, whatever the mote's state and the time.
        let gist = |step: Step| {
            let arrival = |message| {
                let message = model.message(message);
                Some((message.to, Event::Arrival { content: message.content }))
            };
            let what = match step {
                Step::Act { event, reaction } => Some((model.reaction(reaction).mote, event)),
                Step::Deliver { message, .. } | Step::Lose { message } => arrival(message),
                Step::Wait { .. } => None,
            };
            let draws = step.reaction().map(|reaction| &model.reaction(reaction).draws);
            (what, draws, matches!(step, Step::Deliver { duplicated: true, .. }))
        };
        let Some(&step) = steps.iter().find(|&&step| gist(step) == gist(wanted)) else { continue };
        taken.push(step);
        match walk.take(model, step) {
            Err(Stop::Violated(_)) => return Ok(Some(taken)),
            result => result?,
        }
    }
    Ok(None)
}

/// Searches breadth first for a violation in fewer than `limit` steps. It sees no cycles, and counts
/// no messages.
fn shortest(model: &mut Model, limit: usize) -> Result<Option<Vec<Step>>, Stop> {
    let (mut store, mut bytes, mut steps) = (Store::default(), Vec::new(), Vec::new());
    let (mut world, mut next) = (model.beginning(), World::default());
    world.pack(&mut bytes);
    store.insert(&bytes, Store::hash(&bytes));
    // For each world but the first: the world before it, and the step between them.
    let (mut origins, mut first) = (Vec::new(), 0);
    // A level first takes in all that waiting leads to. Its other steps then make the next.
    for waits in [true, false].into_iter().cycle().take((2 * limit).saturating_sub(1)) {
        let (mut number, end) = (first, store.len());
        while number < if waits { store.len() } else { end } {
            if store.len() > MOST_WORLDS {
                return Err(Stop::OutOfMemory);
            }
            world.unpack(store.get(number));
            steps.clear();
            model.all_steps(&world, &mut steps)?;
            for &step in steps.iter().filter(|step| is_wait(step) == waits) {
                next.copy(&world);
                match model.take(&mut next, step).and_then(|_| model.judge_end(&next)) {
                    Err(Stop::Violated(_)) => {
                        let before = |&(number, _): &(u32, _)| {
                            Some(origins[number.checked_sub(1)? as usize])
                        };
                        let back = std::iter::successors(Some((number, step)), before);
                        let mut path: Vec<_> = back.map(|(_, step)| step).collect();
                        path.reverse();
                        return Ok(Some(path));
                    }
                    result => result?,
                };
                bytes.clear();
                next.pack(&mut bytes);
                let hash = Store::hash(&bytes);
                if store.find(&bytes, hash).is_none() {
                    store.insert(&bytes, hash);
                    origins.push((number, step));
                }
            }
            number += 1;
        }
        first = if waits { first } else { end };
    }
    Ok(None)
}
