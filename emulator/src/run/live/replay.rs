//! A live run again, from its recording.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use motenet_components::prelude::Micros;
use motenet_firmware::hil::MAX_DATA;
use rustc_hash::FxHashMap;

use super::calls::Server;
use super::recording::{self, Entry, Header, Outside, Turn};
use crate::engine::{Input, MoteContext, Program};
use crate::observe::trace::Record;
use crate::scenario::Time;
use crate::{Error, Outcome, Scenario, Simulation};

/// Does what a board did.
struct Double {
    turns: VecDeque<Turn>,
    server: Server,
    /// Of all boards together.
    turns_taken: Arc<AtomicUsize>,
}

impl Program for Double {
    fn handle(&mut self, context: &mut MoteContext<'_>, _: Input<'_>) {
        let now = context.world().now();
        if let Some(turn) = self.turns.pop_front_if(|turn| turn.time == now)
            && turn.calls.iter().all(|call| self.server.serve(context, call).is_ok())
        {
            self.turns_taken.fetch_add(1, Relaxed);
        }
    }

    fn reset(&mut self) {}
}

/// Repeats the run that `path` records, at full speed. It fails unless all happens as it did then.
/// `notify` is told if the recording was cut short.
pub fn replay<E: From<Error>>(
    path: &Path,
    mut simulation: Simulation,
    scenario: &Scenario,
    notify: impl FnOnce(&str),
    mut watch: impl FnMut(Record) -> Result<(), E>,
) -> Result<Outcome, E> {
    let fail = |text: &str| Err(Error::reading(path, None, text).into());
    let (header, mut entries) = recording::read(path)?;
    if header.settings != Header::settings(scenario) {
        return fail(&format!(
            "it was recorded with other settings: {}",
            header.settings.join(" ")
        ));
    }
    let trace_hash = match entries.pop_if(|last| matches!(last, Entry::End { .. })) {
        Some(Entry::End { trace_hash }) => Some(trace_hash),
        _ => None,
    };
    let whole = entries.iter().rposition(|entry| matches!(entry, Entry::Reached(_)));
    entries.truncate(whole.map_or(0, |last| last + 1));

    let motes = simulation.layout().motes();
    let mut boards: FxHashMap<_, _> =
        header.boards.iter().map(|&mote| (mote, VecDeque::new())).collect();
    let (mut events, mut end, mut turns) = (Vec::new(), 0, 0);
    let mut fits = header.boards.iter().all(|mote| motes.contains(mote));
    for entry in entries {
        match entry {
            Entry::Turn(turn) => {
                turns += 1;
                boards.entry(turn.mote).and_modify(|board| board.push_back(turn));
            }
            Entry::Event(event) => {
                fits &= motes.contains(&event.mote) && event.time >= end;
                fits &= !matches!(&event.what, Outside::Serial(bytes) if bytes.len() > MAX_DATA);
                end = event.time;
                events.push(event);
            }
            Entry::Reached(time) => end = time.max(end),
            Entry::End { .. } => fits = false,
        }
    }
    if !fits {
        return fail("the recording is damaged, or is of another network");
    }
    let turns_taken = Arc::new(AtomicUsize::new(0));
    for (mote, turns) in boards {
        let turns_taken = turns_taken.clone();
        simulation
            .install(mote, Box::new(Double { turns, server: Server::default(), turns_taken }));
    }

    if trace_hash.is_none() {
        notify(&format!(
            "the recorded run was interrupted, and is judged as it stood at {}",
            Time(end)
        ));
    }
    simulation.end_on_time();
    simulation.keep_trace();
    for event in events {
        run_until(&mut simulation, event.time, &mut watch)?;
        event.apply(&mut simulation);
    }
    run_until(&mut simulation, end, &mut watch)?;
    let outcome = simulation.finish()?;
    if turns_taken.load(Relaxed) != turns
        || trace_hash.is_some_and(|hash| hash != outcome.trace_hash)
    {
        return fail("the run went another way: the app, a file or motenet has changed since");
    }
    Ok(outcome)
}

/// Event by event, so that the trace never piles up.
pub(super) fn run_until<E: From<Error>>(
    simulation: &mut Simulation,
    time: Micros,
    mut watch: impl FnMut(Record) -> Result<(), E>,
) -> Result<(), E> {
    loop {
        let goes_on = match simulation.duration() {
            Some(duration) if duration < time => simulation.proceed(1),
            _ => simulation.step(time),
        };
        simulation.take_trace().try_for_each(&mut watch)?;
        if !goes_on? {
            return Ok(());
        }
    }
}
