//! Takes a counterexample's steps again.

use std::sync::Arc;

use motenet_components::prelude::Id;
use motenet_topologies::{LoadOptions, Topology};
use serde::Serialize;

use super::end::End;
use super::host::Local;
use super::learner::Learner;
use super::model::Model;
use super::options::Options;
use super::order::Order;
use super::recorder::Recorder;
use super::stop::Stop;
use super::subject::Subject;
use super::walk::Walk;
use super::words::find_step;
use crate::error::refuse;
use crate::observe::outcome::Violation;
use crate::observe::trace::{Record, What};
use crate::search::Schedule;
use crate::{Error, Executable, Layout, Scenario, Verdict};

/// What a schedule does on today's code.
#[derive(Serialize)]
pub struct Replayed {
    /// Undecided if the steps end while something must still happen.
    pub verdict: Verdict,
    /// What goes wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<Violation>,
    /// What the app counts on, and the settings deny it.
    pub broken_assumptions: Vec<String>,
    /// The ids of the motes that lead at the end, ascending.
    pub(crate) leaders: Vec<Id>,
    /// The steps that were taken, in words.
    #[serde(skip)]
    pub steps: Vec<String>,
    /// What happened. A record's time is the number of its step, from 1.
    #[serde(skip)]
    pub records: Vec<Record>,
    /// The network.
    #[serde(skip)]
    pub layout: Arc<Layout>,
}

/// Takes a schedule's steps on the app's code. It fails if one of them cannot happen.
pub fn replay(
    app: &Executable,
    scenario: &Scenario,
    schedule: &Schedule,
) -> Result<Replayed, Error> {
    let topology = match &schedule.topology {
        Some(text) => {
            Arc::new(Topology::parse(text.as_bytes(), "topology.toml", &LoadOptions::default())?)
        }
        None => scenario.load_topology()?,
    };
    let options =
        Options { faults: schedule.faults, rounds: Some(schedule.rounds), ..Options::default() };
    let subject = Subject::new(app, scenario, topology, &options)?;
    let subject =
        Arc::new(Subject { timing: schedule.timing, together: schedule.together, ..subject });
    let order = Order::first(&subject.layout, false)?;
    let replayed = Learner::new(&subject, &order, usize::MAX).and_then(|mut learner| {
        learner.stop_guessing();
        follow(&mut Model::learning(&mut learner), &schedule.steps)
    });
    match replayed {
        Ok(replayed) => Ok(replayed),
        Err(Stop::Refused(error)) => Err(*error),
        Err(_) => refuse!(Setting, "the steps cannot be followed"),
    }
}

pub(super) fn follow(model: &mut Model, steps: &[String]) -> Result<Replayed, Stop> {
    let (mut walk, mut recorder) = (Walk::new(model), Recorder::default());
    let (mut taken, mut violation) = (Vec::new(), None);
    for (text, number) in steps.iter().zip(1..) {
        let step = find_step(model, &walk.state, text.trim(), number)?;
        recorder.record(model, &walk.state, step, (text, number))?;
        taken.push(text.clone());
        match walk.take(model, step) {
            Err(Stop::Violated(found)) => {
                let text = format!("{}, at step {number}", found.text);
                violation = Some(Violation { text, time: walk.state.now, ..*found });
                break;
            }
            result => result?,
        }
    }
    let looping = walk.loop_begins.map(|step| Record {
        time: step as u64,
        mote: None,
        what: What::LoopBegins,
    });
    recorder.records.extend(looping);
    let leads = |local: &&Local| local.belief.is_some_and(|belief| belief.is_leader);
    let mut leaders: Vec<_> =
        model.locals_of(&walk.state).filter(leads).map(|local| local.id).collect();
    leaders.sort_unstable();
    let verdict = match violation {
        Some(_) => Verdict::Violated,
        None if matches!(model.judge_end(&walk.state), Ok(End::Finished | End::CutOff)) => {
            Verdict::Ok
        }
        None => Verdict::Undecided,
    };
    Ok(Replayed {
        verdict,
        violation,
        broken_assumptions: model.subject.broken_assumptions.clone(),
        leaders,
        steps: taken,
        records: recorder.records,
        layout: model.learner()?.layout()?,
    })
}
