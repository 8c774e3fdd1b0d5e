//! The trace in a compact form and bounded memory, with each arrival joined to its send.

use motenet_emulator::trace::{Accord, Parts, Purpose, Record, What};
use rustc_hash::FxHashMap;

use super::{Clock, parts};
use crate::groups::Interner;

/// The kinds of event, numbered as in `web/replay/recording.js`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Boot,
    Crash,
    Send,
    Receive,
    Lose,
    Leds,
    Log,
    State,
    Parent,
    /// It concerns the whole network.
    News,
    Undecided,
    Follows,
    Leads,
    Role,
    Radio,
    Battery,
    Move,
    LinkDown,
    LinkUp,
    /// How the parts stand, in words, or no text while the network is whole.
    Parts,
    /// Why a mote's part rightly has no leader, or no text once that is over.
    Excuse,
}

pub(super) const UPKEEP: u32 = 1;
pub(super) const ACK: u32 = 2;
pub(super) const RETRY: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(crate) moment: u32,
    pub(crate) kind: Kind,
    pub(crate) mote: u32,
    /// By kind: the other mote (itself for none), the leader, the lit LEDs, billionths of a battery, or the number of a place.
    pub(crate) detail: u32,
    /// The numbers of two texts. The note is a signal's strength, or the reason for a loss.
    pub(crate) text: u32,
    pub(crate) note: u32,
    /// Of a send, its flags. Of an arrival, how many events earlier its send is, or 0 if that is unknown.
    pub(crate) extra: u32,
}

/// Each part of the trace has a quota of its own, so that a flood of hellos cannot push out a late crash.
#[derive(Clone, Copy)]
enum Part {
    Upkeep,
    Messages,
    Devices,
    Movement,
    States,
}

/// Each [`Part`]'s name, and how many events it keeps. 100,000 take about 2.5 MB of the page.
const PARTS: [(&str, usize); 5] = [
    ("upkeep", 100_000),
    ("messages", 200_000),
    ("LEDs, logs, radios and batteries", 100_000),
    ("movement and links", 100_000),
    ("the motes' states", 200_000),
];

pub(super) struct Recording {
    pub(crate) clock: Clock,
    /// Of each moment.
    pub(crate) times: Vec<u64>,
    pub(crate) events: Vec<Event>,
    /// Where motes have moved to, in the topology's coordinates.
    pub(crate) places: Vec<[f64; 3]>,
    pub(crate) texts: Interner,
    /// By sender, addressee, text and time: the sends. Each arrival removes the oldest, but the last stays,
    /// since a broadcast arrives many times.
    sends: FxHashMap<(u32, u32, u32, u64), Vec<u32>>,
    /// By sender and addressee: [`UPKEEP`] if the last frame was, since its ack then is too.
    upkeep: FxHashMap<(u32, u32), u32>,
    /// By part: how many events it has, and when it first had no room.
    parts: [(usize, Option<u64>); PARTS.len()],
    /// What was last kept of the observer's word.
    standing: String,
    excused: Vec<(u32, Accord)>,
}

impl Recording {
    pub(crate) fn new(clock: Clock) -> Self {
        let mut texts = Interner::default();
        texts.intern("");
        Self {
            clock,
            times: vec![0],
            events: Vec::new(),
            places: Vec::new(),
            texts,
            sends: FxHashMap::default(),
            upkeep: FxHashMap::default(),
            parts: Default::default(),
            standing: String::new(),
            excused: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, record: &Record, names: &[String]) {
        let (time, mote) = (record.time, record.mote.unwrap_or_default());
        let mut keep = |part, kind, detail, text: &str| {
            if self.has_room(part, time) {
                self.add(time, kind, mote, detail, text);
            }
        };
        match &record.what {
            What::Sent { to, message, purpose, is_retry } => {
                self.send(time, (mote, to.unwrap_or(mote)), message, *purpose, *is_retry);
            }
            &What::Received { from, sent_at, ref message, dbm } => {
                let note = dbm.map(|dbm| format!(" at {dbm} dBm")).unwrap_or_default();
                self.arrive(record, Kind::Receive, (from, sent_at, message), &note);
            }
            &What::Lost { from, sent_at, ref message, reason } => {
                let note = reason.to_string();
                self.arrive(record, Kind::Lose, (from, sent_at, message), &note);
            }
            What::Fault(text) => self.fault(time, &about(record, text, names)),
            What::Note(text) if record.mote.is_none() => keep(Part::States, Kind::News, 0, text),
            What::Note(text) => keep(Part::States, Kind::Log, 0, text),
            What::Fired(rule) => keep(Part::States, Kind::Log, 0, &format!("fires {rule}")),
            What::Booted => keep(Part::States, Kind::Boot, 0, ""),
            What::Crashed => keep(Part::States, Kind::Crash, 0, ""),
            What::State(text) => keep(Part::States, Kind::State, 0, text),
            What::Role(role) => keep(Part::States, Kind::Role, 0, role.unwrap_or_default()),
            What::Parent(parent) => {
                let parent = parent.filter(|&parent| (parent as usize) < names.len());
                keep(Part::States, Kind::Parent, parent.unwrap_or(mote), "")
            }
            What::Believes(None) => keep(Part::States, Kind::Undecided, 0, ""),
            What::Believes(Some(belief)) => {
                let kind = if belief.is_leader { Kind::Leads } else { Kind::Follows };
                keep(Part::States, kind, belief.leader, "")
            }
            What::Leds(lit) => {
                let bits = lit.iter().rfold(0, |bits, &lit| bits << 1 | u32::from(lit));
                keep(Part::Devices, Kind::Leds, bits, "")
            }
            What::Log(text) => keep(Part::Devices, Kind::Log, 0, &format!("log: {text}")),
            What::Serial(bytes) => {
                keep(Part::Devices, Kind::Log, 0, &format!("serial: {}", bytes.escape_ascii()))
            }
            &What::Radio(is_on) => keep(Part::Devices, Kind::Radio, is_on.into(), ""),
            What::Battery(left) => {
                keep(Part::Devices, Kind::Battery, (left * 1e9).round() as u32, "")
            }
            &What::Link { other, is_up } => {
                keep(Part::Movement, if is_up { Kind::LinkUp } else { Kind::LinkDown }, other, "")
            }
            &What::Moved(place) => self.move_to(time, mote, place),
            What::Legitimate(_) | What::LoopBegins => {}
        }
    }

    /// Keeps what is new in the observer's word.
    pub(crate) fn observe(&mut self, now: &Parts) {
        let standing = if now.each.len() > 1 { parts::summary(now).1 } else { String::new() };
        if standing != self.standing && self.has_room(Part::States, now.time) {
            self.add(now.time, Kind::Parts, 0, 0, &standing);
            self.standing = standing;
        }
        let before = std::mem::replace(&mut self.excused, now.excused.clone());
        let ended = before.iter().filter(|it| now.excused.binary_search(it).is_err());
        let begun = now.excused.iter().filter(|it| before.binary_search(it).is_err());
        let excuse = |accord| match accord {
            Accord::NoCandidate => "no candidate",
            _ => "no majority",
        };
        for (mote, text) in ended.map(|it| (it.0, "")).chain(begun.map(|it| (it.0, excuse(it.1)))) {
            if self.has_room(Part::States, now.time) {
                self.add(now.time, Kind::Excuse, mote, 0, text);
            }
        }
    }

    /// The number of the latest moment, which is a new one if `time` is later than all so far.
    pub(crate) fn moment(&mut self, time: u64) -> u32 {
        if self.times.last() < Some(&time) {
            self.times.push(time);
        }
        self.times.len() as u32 - 1
    }

    pub(crate) fn last_moment_at(&self, time: u64) -> Option<u32> {
        self.times.iter().rposition(|&other| other == time).map(|moment| moment as u32)
    }

    /// The parts that ran out of room, and when.
    pub(crate) fn cuts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        PARTS.iter().zip(self.parts).filter_map(|((name, _), (_, cut))| Some((*name, cut?)))
    }

    pub(crate) fn is_full(&self) -> bool {
        self.parts[Part::States as usize].1.is_some()
    }

    fn send(&mut self, time: u64, link: (u32, u32), text: &str, purpose: Purpose, is_retry: bool) {
        let (from, to) = link;
        let flags = match purpose {
            Purpose::Message => 0,
            Purpose::Upkeep => UPKEEP,
            Purpose::Ack => ACK | self.upkeep.get(&(to, from)).unwrap_or(&0),
        };
        self.upkeep.insert(link, flags & UPKEEP);
        if self.has_room(part_of(flags), time) {
            let index = self.events.len() as u32;
            let event = self.add(time, Kind::Send, from, to, text);
            event.extra = flags | if is_retry { RETRY } else { 0 };
            let key = (from, to, event.text, time);
            self.sends.entry(key).or_default().push(index);
        }
    }

    /// Keeps an arrival if its send was kept, so that no message is left hanging where the trace is cut.
    fn arrive(&mut self, record: &Record, kind: Kind, sent: (u32, u64, &str), note: &str) {
        let ((from, sent_at, text), Some(mote)) = (sent, record.mote) else { return };
        let send = self.texts.get(text).and_then(|text| {
            let key = [(from, mote, text as u32, sent_at), (from, from, text as u32, sent_at)];
            let key = key.iter().find(|key| self.sends.contains_key(key))?;
            let sends = self.sends.get_mut(key)?;
            Some(if sends.len() > 1 { sends.remove(0) } else { sends[0] })
        });
        let is_cut = |part| self.parts[part as usize].1.is_some();
        match send {
            Some(send) => self.parts[part_of(self.events[send as usize].extra) as usize].0 += 1,
            None if is_cut(Part::Upkeep) || !self.has_room(Part::Messages, record.time) => return,
            None => {}
        }
        let (extra, note) =
            (send.map_or(0, |send| self.events.len() as u32 - send), self.text(note));
        let event = self.add(record.time, kind, mote, from, text);
        (event.extra, event.note) = (extra, note);
    }

    fn fault(&mut self, time: u64, text: &str) {
        if !self.has_room(Part::States, time) {
            return;
        }
        // A corruption comes between two steps and has the number of the first, but both must be seen.
        if self.clock == Clock::Steps && self.times.last() == Some(&time) {
            self.times.push(time);
        }
        self.add(time, Kind::News, 0, 0, text);
    }

    fn move_to(&mut self, time: u64, mote: u32, place: [f64; 3]) {
        if self.has_room(Part::Movement, time) {
            let text = format!("{:.1}, {:.1}", place[0], place[1]);
            self.add(time, Kind::Move, mote, self.places.len() as u32, &text);
            self.places.push(place);
        }
    }

    /// Takes room for one event, if there is any.
    fn has_room(&mut self, part: Part, time: u64) -> bool {
        let (count, cut) = &mut self.parts[part as usize];
        *count += 1;
        if *count > PARTS[part as usize].1 {
            cut.get_or_insert(time);
        }
        cut.is_none()
    }

    fn add(&mut self, time: u64, kind: Kind, mote: u32, detail: u32, text: &str) -> &mut Event {
        let (moment, text) = (self.moment(time), self.text(text));
        self.events.push_mut(Event { moment, kind, mote, detail, text, note: 0, extra: 0 })
    }

    fn text(&mut self, text: &str) -> u32 {
        self.texts.intern(text) as u32
    }
}

fn part_of(flags: u32) -> Part {
    if flags & UPKEEP == 0 { Part::Messages } else { Part::Upkeep }
}

/// `text`, after the name of the mote that it is about.
pub(super) fn about(record: &Record, text: &str, names: &[String]) -> String {
    record.mote.map_or_else(|| text.to_owned(), |mote| format!("{} {text}", names[mote as usize]))
}
