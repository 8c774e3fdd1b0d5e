//! What happened in a run, event by event.

use std::fmt;
use std::ops::RangeInclusive;

use motenet_components::interfaces::{Belief, Led};
use motenet_components::model::{Message, Micros};
use motenet_components::net::Segment;
use motenet_components::prelude::Address;
use motenet_radio_models::Loss;
use rustc_hash::FxHashMap;

#[doc(hidden)]
pub use super::charges::Charges;
#[doc(hidden)]
pub use super::leadership::{Accord, Chronicle, Parts};
use crate::Layout;
use crate::scenario::{SECOND, joined};

/// One event of a run. Motes are given by number, not by id.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// When it happened. Under a daemon or the checker, the number of the step.
    pub time: Micros,
    /// None for what concerns the whole network.
    pub mote: Option<u32>,
    /// What happened.
    pub what: What,
}

/// What happens at a mote.
#[derive(Clone, Debug, PartialEq)]
pub enum What {
    /// It starts, for the first time or after a crash.
    Booted,
    /// It stops, and loses its state.
    Crashed,
    /// Any other fault, or its end, in words.
    Fault(String),
    /// It sends a frame.
    Sent {
        /// None for all in earshot.
        to: Option<u32>,
        /// The frame's contents, in words.
        message: String,
        /// What it is for.
        purpose: Purpose,
        /// Whether it has been sent before.
        is_retry: bool,
    },
    /// A frame reaches it.
    Received {
        /// The sender.
        from: u32,
        /// The time of its [`What::Sent`].
        sent_at: Micros,
        /// The same words as there.
        message: String,
        /// Its strength, on a radio.
        dbm: Option<i8>,
    },
    /// A frame for it does not arrive.
    Lost {
        /// The sender.
        from: u32,
        /// The time of its [`What::Sent`].
        sent_at: Micros,
        /// The same words as there.
        message: String,
        /// Why.
        reason: Loss,
    },
    /// Which are lit now, in the order of [`Led::ALL`].
    Leds([bool; 3]),
    /// A line of its log.
    Log(String),
    /// Its result of the election, if it has one.
    Believes(Option<Belief>),
    /// What it writes to its serial port.
    Serial(Vec<u8>),
    /// The app switches its radio on or off.
    Radio(bool),
    /// The share of its battery that is left.
    Battery(f64),
    /// It is at this place now, in metres.
    Moved([f64; 3]),
    /// The link to another mote is cut or vanishes, or is there again.
    Link {
        /// The mote at its other end.
        other: u32,
        /// Whether it works now.
        is_up: bool,
    },
    /// Its parent in a tree.
    Parent(Option<u32>),
    /// The part that it plays, such as `cluster head`.
    Role(Option<&'static str>),
    /// Its variables, under a rule set.
    State(String),
    /// It fires the rule of this name.
    Fired(String),
    /// Whether the network is legitimate now.
    Legitimate(bool),
    /// The steps from here on can repeat for ever.
    LoopBegins,
    /// Any other step, in words.
    Note(String),
}

/// What a frame is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It carries a message of the app or the election.
    Message,
    /// It keeps up neighbours, epochs or routes.
    Upkeep,
    /// It only acknowledges another.
    Ack,
}

/// The kinds of message that keep up neighbours, epochs and routes.
const UPKEEP_KINDS: RangeInclusive<u8> = 210..=230;
/// How far behind its link's latest number a message can be when it is sent again.
const FURTHEST_BEHIND: u32 = 256;

/// Tells from the frames on the air what each is for, and whether it is a retry.
#[derive(Default)]
pub(crate) struct FrameClassifier {
    /// By sender and addressee: the latest number that the reliable link gave a message.
    numbers: FxHashMap<(u32, Address), u32>,
    /// By sender: its last frame that was no ack of the MAC.
    frames: FxHashMap<u32, Vec<u8>>,
}

impl FrameClassifier {
    /// `frame` has the MAC's header, and `payload` is none for the MAC's ack.
    #[cold]
    pub(crate) fn classify(
        &mut self,
        (from, to): (u32, Address),
        frame: &[u8],
        payload: Option<&[u8]>,
    ) -> (Purpose, bool) {
        let Some(payload) = payload else { return (Purpose::Ack, false) };
        let mut is_retry =
            self.frames.insert(from, frame.to_vec()).is_some_and(|last| last == frame);
        let message = match Segment::split_first(payload) {
            None => payload,
            Some((Segment::Data(number) | Segment::DataAndAck(number, _), message)) => {
                let latest = self.numbers.entry((from, to)).or_insert(number.wrapping_sub(1));
                is_retry = latest.wrapping_sub(number) < FURTHEST_BEHIND;
                *latest = if is_retry { *latest } else { number };
                message
            }
            Some(_) => return (Purpose::Ack, is_retry),
        };
        let is_upkeep = message.first().is_some_and(|kind| UPKEEP_KINDS.contains(kind));
        (if is_upkeep { Purpose::Upkeep } else { Purpose::Message }, is_retry)
    }
}

impl Record {
    /// One line for people to read.
    pub fn line(&self, layout: &Layout) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mote = self.mote.map_or_else(|| "-".into(), |mote| layout.name(mote));
            write!(f, "{:>5}.{:06}  {mote:>5}  ", self.time / SECOND, self.time % SECOND)?;
            match &self.what {
                What::Booted => write!(f, "boots"),
                What::Crashed => write!(f, "crashes"),
                What::Fault(text) | What::Note(text) => write!(f, "{text}"),
                What::Sent { to: Some(to), message, .. } => {
                    write!(f, "sends {message} to {}", layout.name(*to))
                }
                What::Sent { to: None, message, .. } => write!(f, "broadcasts {message}"),
                What::Received { from, message, dbm, .. } => {
                    let strength = dbm.map(|dbm| format!(" at {dbm} dBm")).unwrap_or_default();
                    write!(f, "receives {message}{strength} from {}", layout.name(*from))
                }
                What::Lost { from, message, reason, .. } => {
                    write!(f, "loses {message} from {}: {reason}", layout.name(*from))
                }
                What::Leds([false, false, false]) => write!(f, "leds: dark"),
                What::Leds(lit) => {
                    let lit = Led::ALL.iter().zip(lit).filter(|(_, lit)| **lit);
                    write!(
                        f,
                        "leds: {}",
                        joined(lit.map(|(led, _)| format!("{led:?}").to_lowercase()), " ")
                    )
                }
                What::Log(text) => write!(f, "log: {text}"),
                What::Believes(None) => write!(f, "knows no leader"),
                What::Believes(Some(belief)) if belief.is_leader => {
                    write!(f, "believes that it leads")
                }
                What::Believes(Some(belief)) => write!(f, "believes in {}", belief.leader),
                What::Serial(bytes) => write!(f, "serial: {}", bytes.escape_ascii()),
                What::Parent(Some(parent)) => write!(f, "has the parent {}", layout.name(*parent)),
                What::Parent(None) => write!(f, "has no parent"),
                What::Role(role) => write!(f, "role: {}", role.unwrap_or("none")),
                What::State(state) => write!(f, "state: {state}"),
                What::Fired(rule) => write!(f, "fires {rule}"),
                What::Legitimate(is) => write!(f, "{}legitimate", if *is { "" } else { "not " }),
                What::LoopBegins => write!(f, "from here on, the steps can repeat for ever"),
                What::Radio(on) => write!(f, "radio: {}", if *on { "on" } else { "off" }),
                What::Battery(left) => write!(f, "battery: {:.0}% left", 100.0 * left),
                What::Moved([x, y, _]) => write!(f, "is at {x:.1}, {y:.1}"),
                What::Link { other, is_up } => {
                    write!(
                        f,
                        "{} link to {}",
                        if *is_up { "has a" } else { "has no" },
                        layout.name(*other)
                    )
                }
            }
        })
    }
}
