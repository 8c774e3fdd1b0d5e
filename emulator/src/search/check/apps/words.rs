//! Steps in words, as a counterexample's file has them.

use std::fmt::Write;

use indexmap::IndexMap;
use motenet_components::prelude::{NEVER, Packet};

use super::model::Model;
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use super::tables::{Content, Event};
use crate::Error;
use crate::scenario::Time;

const WAIT: &str = "time passes";
const WAIT_UNTIL: &str = "time passes until ";

/// Each step of a path in words. Waits in a row become one.
pub(super) fn write_out(model: &mut Model, path: &[Step]) -> Result<Vec<String>, Stop> {
    let (mut state, mut names) = (model.beginning(), Vec::new());
    for (place, &step) in path.iter().enumerate() {
        if !matches!(path[place..], [Step::Wait { .. }, Step::Wait { .. }, ..]) {
            let choices = choices(model, &state)?;
            names
                .extend(choices.into_iter().find(|choice| choice.1 == step).map(|choice| choice.0));
        }
        // Only the last step violates something.
        model.take(&mut state, step).ok();
    }
    Ok(names)
}

pub(super) fn find_step(
    model: &mut Model,
    state: &GlobalState,
    text: &str,
    number: u64,
) -> Result<Step, Stop> {
    let choices = choices(model, state)?;
    let next_wait = choices.values().copied().find(|step| matches!(step, Step::Wait { .. }));
    let latest = model.deadline(state).min(model.horizon(state));
    let step = match text.strip_prefix(WAIT_UNTIL).map(str::parse) {
        Some(Ok(Time(until))) if until > state.now && until <= latest && latest != NEVER => {
            next_wait.map(|_| Step::Wait { until })
        }
        _ if text == WAIT => next_wait,
        _ => choices.get(text).copied(),
    };
    step.ok_or_else(|| {
        let possible: Vec<_> = choices.keys().take(8).map(|name| format!("`{name}`")).collect();
        let possible = if possible.is_empty() { "nothing".into() } else { possible.join(", ") };
        let text = format!(
            "step {number}, `{text}`, cannot happen; was the code changed? There can be: {possible}"
        );
        Error::Setting(text).into()
    })
}

/// The steps that can come next, each under a name of its own.
fn choices(model: &mut Model, state: &GlobalState) -> Result<IndexMap<String, Step>, Stop> {
    let mut steps = Vec::new();
    model.all_steps(state, &mut steps)?;
    // Equal names are told apart by this order. It uses bytes and times, since messages' numbers
    // differ between searches.
    steps.sort_by_cached_key(|step| match *step {
        Step::Deliver { message, .. } | Step::Lose { message } => {
            let bytes = packet(model, message).map(|packet| packet.to_vec());
            (bytes, model.message(message).latest)
        }
        _ => Default::default(),
    });
    let mut named = IndexMap::new();
    for step in steps {
        let mut name = name(model, step)?;
        while named.contains_key(&name) {
            name.push('\'');
        }
        named.insert(name, step);
    }
    Ok(named)
}

pub(super) fn packet(model: &Model, message: u32) -> Option<Packet> {
    match model.contents[model.message(message).content as usize] {
        Content::Link(_, packet) | Content::Packet(_, packet) => Some(packet),
        Content::SendDone(_) | Content::Reading => None,
    }
}

/// A message in words, if it is from another mote.
pub(super) fn describe(model: &mut Model, message: u32) -> Result<Option<String>, Stop> {
    let (packet, learner) = (packet(model, message), model.learner()?);
    Ok(packet.map(|packet| learner.describe(&packet)))
}

fn name(model: &mut Model, step: Step) -> Result<String, Stop> {
    let id = |model: &Model, mote: u32| model.local(model.first[mote as usize]).id;
    let mut name = match step {
        Step::Wait { until } => format!("{WAIT_UNTIL}{}", Time(until)),
        Step::Act { event, reaction } => {
            let after = model.local(model.reaction(reaction).local);
            let has_new_clock = after.lives == 1 && model.subject.drift > 0.0;
            let deed = match event {
                Event::Boot if has_new_clock && after.is_fast => "boots with a fast clock",
                Event::Boot if has_new_clock => "boots with a slow clock",
                Event::Boot => "boots",
                Event::Crash => "crashes",
                Event::CutOff => "is cut off",
                Event::Start => "starts",
                Event::LinkAlarm => "hears its link's alarm",
                Event::Alarm | Event::Arrival { .. } => "hears its alarm",
            };
            format!("{} {deed}", id(model, model.reaction(reaction).mote))
        }
        Step::Deliver { message, .. } | Step::Lose { message } => {
            let (text, message) = (describe(model, message)?, *model.message(message));
            let (to, from) = (id(model, message.to), id(model, message.from));
            let is_down =
                step.reaction().is_some_and(|it| !model.local(model.reaction(it).local).is_up());
            match (text, step) {
                (Some(text), _) if is_down => format!("{to} is down and misses {text} from {from}"),
                (Some(text), Step::Lose { .. }) => format!("{to} loses {text} from {from}"),
                (Some(text), Step::Deliver { duplicated: true, .. }) => {
                    format!("{to} gets a copy of {text} from {from}")
                }
                (Some(text), _) => format!("{to} gets {text} from {from}"),
                _ if model.contents[message.content as usize] == Content::Reading => {
                    format!("{to} gets its sensor's reading")
                }
                _ => format!("{to} finishes sending"),
            }
        }
    };
    for draw in step.reaction().iter().flat_map(|&reaction| &model.reaction(reaction).draws) {
        write!(name, ", draws {draw}").expect("a string grows");
    }
    Ok(name)
}
