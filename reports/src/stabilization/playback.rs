//! A run as a page that plays it back.

use motenet_emulator::stabilize::{Model, Moment};
use motenet_topologies::Topology;

use crate::replay::{Clock, Happening, MOST_EVENTS, Replay, TooLarge};

/// Fills a [`Replay`] from the moments of a run.
pub struct Playback<'a> {
    pub replay: Replay,
    /// Each mote's number in the topology.
    origins: &'a [u32],
    /// What the page shows of each mote so far.
    shown: Vec<(String, bool, Option<u32>)>,
    legitimate: bool,
    corrupted: bool,
    /// The page's clock counts corruptions too, so that the moments before and after one differ.
    ticks: u64,
}

impl<'a> Playback<'a> {
    pub fn new(
        title: &str,
        topology: &Topology,
        model: &'a Model,
        clock: Clock,
    ) -> Result<Self, TooLarge> {
        let mut replay = Replay::new(title, topology, clock)?;
        let origins = model.network().origins();
        let mut names = vec![String::new(); origins.len()];
        origins.iter().enumerate().for_each(|(mote, &at)| names[at as usize] = format!("m{mote}"));
        replay.name_motes(names);
        replay.name_mark(if model.has_token() { "token" } else { "leader" });
        let shown = vec![Default::default(); origins.len()];
        Ok(Self { replay, origins, shown, legitimate: false, corrupted: true, ticks: 0 })
    }

    pub fn observe(&mut self, moment: &Moment) {
        let (now, at) =
            (moment.time.unwrap_or(self.ticks), |mote: u32| self.origins[mote as usize] as usize);
        self.ticks += 1;
        if self.ticks > MOST_EVENTS as u64 {
            return;
        }
        let all = 0..if self.corrupted { self.origins.len() as u32 } else { 0 };
        for mote in all.chain(moment.touched().iter().copied()) {
            let (text, marked, parent) = &mut self.shown[mote as usize];
            let state = (moment.state(mote), moment.is_privileged(mote));
            if (&state.0, state.1) != (text, *marked) {
                (*text, *marked) = state;
                self.replay.push(now, at(mote), Happening::State { text, marked: *marked });
            }
            if std::mem::replace(parent, moment.parent(mote)) != *parent {
                self.replay.push(now, at(mote), Happening::Parent(parent.map(at)));
            }
        }
        if !std::mem::replace(&mut self.legitimate, moment.is_legitimate()) && self.legitimate {
            self.replay.announce(now, "legitimate");
        }
        for action in moment.fired() {
            self.replay.push(
                now + 1,
                at(action.mote),
                Happening::Log(&format!("fires {}", action.rule)),
            );
        }
        self.corrupted = !moment.corrupted.is_empty();
        if self.corrupted {
            self.replay.announce(now + 1, "a fault corrupts some motes");
            for &mote in moment.corrupted {
                self.replay.push(now + 1, at(mote), Happening::Log("is corrupted"));
            }
        }
    }
}
