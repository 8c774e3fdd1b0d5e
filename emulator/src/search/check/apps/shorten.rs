//! Turns the execution that a search has found into one that a person can read.

use super::model::Model;
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use super::store::Store;
use super::tables::Event;
use super::walk::Walk;

/// The most states that the search for a shortest counterexample goes through.
const MOST_STATES: u32 = 500_000;
/// A longer path is not thinned, since leaving out steps takes time by the square of their number.
const MOST_STEPS_TO_THIN: usize = 400;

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
        model.all_steps(&walk.state, &mut steps)?;
        // What identifies a step once the mote's state and the time have changed.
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

/// Searches breadth first for a violation in fewer than `limit` steps. It sees no cycles, and
/// counts no messages.
fn shortest(model: &mut Model, limit: usize) -> Result<Option<Vec<Step>>, Stop> {
    let (mut store, mut bytes, mut steps) = (Store::default(), Vec::new(), Vec::new());
    let (mut state, mut next) = (model.beginning(), GlobalState::default());
    state.pack(&mut bytes);
    store.insert(&bytes, Store::hash(&bytes));
    // For each state but the first: the state before it, and the step between them.
    let (mut origins, mut first) = (Vec::new(), 0);
    // Waiting counts as no step, so each level first grows by all states that waiting leads to. Its
    // other steps then make the next level.
    for waits in [true, false].into_iter().cycle().take((2 * limit).saturating_sub(1)) {
        let (mut number, end) = (first, store.len());
        while number < if waits { store.len() } else { end } {
            if store.len() > MOST_STATES {
                return Err(Stop::OutOfMemory);
            }
            state.unpack(store.get(number));
            steps.clear();
            model.all_steps(&state, &mut steps)?;
            for &step in steps.iter().filter(|step| is_wait(step) == waits) {
                next.copy(&state);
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
