//! A rule set's run as a page that plays it back.

use motenet_emulator::stabilize::{Model, Moment};
use motenet_emulator::trace::{Record, What};
use motenet_topologies::Topology;

use crate::replay::{Clock, Replay, TooLarge};
use crate::text::joined;

/// A corruption of more motes is told by their number.
const MOST_VICTIMS_NAMED: usize = 6;

/// Turns the moments of a run into the records of a [`Replay`].
pub struct Playback<'a> {
    /// The run so far.
    pub replay: Replay<'a>,
    /// Each mote's number in the topology.
    origins: &'a [u32],
    has_token: bool,
    /// The latest record of each mote's state, role, belief and parent.
    shown: Vec<[What; 4]>,
    is_legitimate: Option<bool>,
    was_corrupted: bool,
}

impl<'a> Playback<'a> {
    /// An empty replay, whose motes are named as in the trace.
    pub fn new(
        title: &str,
        topology: &'a Topology,
        model: &'a Model,
        clock: Clock,
    ) -> Result<Self, TooLarge> {
        let origins = model.network().origins();
        let mut names = vec![String::new(); origins.len()];
        origins.iter().enumerate().for_each(|(mote, &at)| names[at as usize] = format!("m{mote}"));
        let blank = [
            What::State(String::new()),
            What::Role(None),
            What::Believes(None),
            What::Parent(None),
        ];
        Ok(Self {
            replay: Replay::new(title, topology, names, clock)?,
            origins,
            has_token: model.has_token(),
            shown: vec![blank; origins.len()],
            is_legitimate: None,
            was_corrupted: true,
        })
    }

    /// Records what has changed since the last moment, and what happens next.
    pub fn observe(&mut self, moment: &Moment) {
        let (now, origins) = (moment.time.unwrap_or(moment.step), self.origins);
        let (at, is_full) = (|mote: u32| origins[mote as usize], self.replay.is_full());
        moment.records.iter().for_each(|record| self.replay.push(record));
        let mut push = |time, mote: Option<u32>, what| {
            self.replay.push(&Record { time, mote: mote.map(at), what });
        };
        if self.is_legitimate.replace(moment.is_legitimate()) != self.is_legitimate {
            push(now, None, What::Legitimate(moment.is_legitimate()));
        }
        if !is_full {
            let all = 0..if self.was_corrupted { origins.len() as u32 } else { 0 };
            for mote in all.chain(moment.touched().iter().copied()) {
                let latest = [
                    What::State(moment.state(mote)),
                    What::Role((self.has_token && moment.is_privileged(mote)).then_some("token")),
                    What::Believes(moment.belief(mote)),
                    What::Parent(moment.parent(mote).map(at)),
                ];
                for (shown, latest) in self.shown[mote as usize].iter_mut().zip(latest) {
                    if *shown != latest {
                        shown.clone_from(&latest);
                        push(now, Some(mote), latest);
                    }
                }
            }
            for action in moment.fired() {
                push(now + 1, Some(action.mote), What::Fired(action.rule));
            }
        }
        self.was_corrupted = !moment.corrupted.is_empty();
        if self.was_corrupted {
            push(now, None, What::Fault(format!("a fault corrupts {}", victims(moment.corrupted))));
        }
    }
}

fn victims(motes: &[u32]) -> String {
    match motes.len() {
        ..=MOST_VICTIMS_NAMED => joined(motes.iter().map(|mote| format!("m{mote}")), ", "),
        count => format!("{count} motes"),
    }
}
