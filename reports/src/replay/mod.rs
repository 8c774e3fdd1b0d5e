//! One run, kept from its trace: as a page that plays it back, and as a space-time diagram.

mod key_moments;
mod page;
mod parts;
mod recording;
mod space_time;

use std::path::Path;

use motenet_emulator::trace::{Charges, Chronicle, Record, What};
use motenet_topologies::Topology;

use crate::canvas::Picture;
use crate::text::joined;
use key_moments::{KeyMoments, Tone};
use recording::Recording;

const MOST_MOTES: usize = 20_000;
const MOST_LINKS: usize = 500_000;

/// A network that a replay cannot hold.
#[derive(Debug, thiserror::Error)]
#[error(
    "a replay shows at most {MOST_MOTES} motes and {MOST_LINKS} links, and this network has {motes} and {links}: \
     try a smaller one"
)]
pub struct TooLarge {
    motes: usize,
    links: usize,
}

/// What a replay's times count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// Simulated time.
    Microseconds,
    /// The steps of a daemon or of the checker.
    Steps,
}

impl Clock {
    fn read(self, time: u64) -> String {
        match self {
            Self::Microseconds => format!("{} s", time as f64 / 1e6),
            Self::Steps => format!("step {time}"),
        }
    }
}

/// A run, as far as its records have been pushed.
pub struct Replay<'a> {
    title: String,
    topology: &'a Topology,
    names: Vec<String>,
    recording: Recording,
    keys: KeyMoments,
    /// The moment from which the steps repeat for ever.
    loop_start: Option<u32>,
    verdict: Option<(bool, String)>,
    /// Whether the MAC lets radios sleep between its checks of the channel, which no trace records.
    pub is_duty_cycled: bool,
    /// Where the run's observer tells of its election. Without one, the replay says nothing of parts or agreement.
    pub chronicle: Option<Chronicle>,
    charges: Charges,
}

impl<'a> Replay<'a> {
    /// An empty replay of motes with these names, in the topology's order.
    pub fn new(
        title: impl Into<String>,
        topology: &'a Topology,
        names: impl IntoIterator<Item = String>,
        clock: Clock,
    ) -> Result<Self, TooLarge> {
        let graph = topology.joined();
        if topology.len() > MOST_MOTES || graph.edge_count() > MOST_LINKS {
            return Err(TooLarge { motes: topology.len(), links: graph.edge_count() });
        }
        Ok(Self {
            title: title.into(),
            topology,
            names: names.into_iter().collect(),
            recording: Recording::new(clock),
            keys: KeyMoments::new(topology.len()),
            loop_start: None,
            verdict: None,
            is_duty_cycled: false,
            chronicle: None,
            charges: Charges::default(),
        })
    }

    /// Adds the next record. Only [`What::LoopBegins`] may be earlier than those before it.
    pub fn push(&mut self, record: &Record) {
        if record.what == What::LoopBegins {
            self.loop_start = self.recording.last_moment_at(record.time);
            if let Some(moment) = self.loop_start {
                self.keys.insert(moment, Tone::Bad, "a loop begins that can repeat for ever");
            }
            return;
        }
        self.read_chronicle(record.time);
        self.recording.push(record, &self.names);
        self.keys.push(record, &self.names, || self.recording.moment(record.time));
    }

    /// Takes in the rest of a timed run, which has ended at `time`.
    pub fn end(&mut self, time: u64, charges: Charges) {
        // Each log closes with a level of the same instant, so that logs can be compared.
        if let Some(&(time, ref levels)) = charges.readings.last() {
            for (level, mote) in levels.iter().zip(0..) {
                let Some(what) = level.map(|left| What::Battery(left.into())) else { continue };
                self.push(&Record { time, mote: Some(mote), what });
            }
        }
        self.charges = charges;
        self.read_chronicle(self.recording.times.last().map_or(time, |&last| last.max(time)) + 1);
    }

    /// The observer's word on an instant follows all records of that instant.
    fn read_chronicle(&mut self, before: u64) {
        while let Some(parts) = self.chronicle.as_ref().and_then(|it| it.take_before(before)) {
            let time = parts.time;
            self.recording.observe(&parts);
            self.keys.observe(parts, || self.recording.moment(time));
        }
    }

    /// Sets the line that the page opens with. If all is not well, the run's end is a key moment.
    pub fn conclude(&mut self, ok: bool, verdict: impl Into<String>) {
        let verdict = verdict.into();
        if !ok && self.omissions().is_none() {
            self.keys.insert(self.recording.moment(0), Tone::Bad, &verdict);
        }
        self.verdict = Some((ok, verdict));
    }

    /// What a long run has that the replay had no room for, in words.
    pub fn omissions(&self) -> Option<String> {
        let cuts = self.recording.cuts().chain(self.keys.cut_at.map(|time| ("key moments", time)));
        let clock = self.recording.clock;
        let cuts =
            joined(cuts.map(|(what, time)| format!("{what} after {}", clock.read(time))), "; ");
        (!cuts.is_empty()).then_some(cuts)
    }

    /// Whether it has stopped keeping the motes' states.
    pub(crate) fn is_full(&self) -> bool {
        self.recording.is_full()
    }

    /// Writes the page, which is one file and loads nothing else.
    pub fn save(&self, path: &Path) -> Result<(), motenet_emulator::Error> {
        motenet_emulator::output::save(path, page::html(self))
    }

    /// A line for each mote, with time running right, and an arrow for each message.
    pub fn space_time(&self) -> Picture {
        space_time::draw(self)
    }
}
