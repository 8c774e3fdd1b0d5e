//! What the emulated boards did, from the lines that their models print: `@ TIME BOARD KIND ..`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use motenet_components::net::SAMPLE_TIME;
use motenet_components::net::frame::{CHECKSUM_BYTES, Frame, HEADER_BYTES};
use motenet_components::prelude::{BROADCAST, Id, Micros};
use motenet_emulator::Layout;
use motenet_radio_models::phy::airtime;
use serde::Serialize;
use tabwriter::TabWriter;

#[derive(Serialize)]
pub(super) struct Report {
    /// A fault cuts it short.
    pub(super) duration_us: Micros,
    frames: Counts,
    boards: Vec<Board>,
    events: Vec<Event>,
    air: Vec<Transmission>,
    #[serde(skip)]
    layout: Arc<Layout>,
}

/// As in a run: a frame is received or lost once for each mote that it is meant for.
#[derive(Default, Serialize)]
struct Counts {
    sent: usize,
    received: usize,
    lost: usize,
}

#[derive(Default, Serialize)]
struct Board {
    id: Id,
    frames_sent: usize,
    radio_on_us: Micros,
    /// `awake`, or `asleep` followed by all that is powered meanwhile.
    time_us: BTreeMap<String, Micros>,
    stack_bytes: usize,
    serial: Vec<u8>,
}

#[derive(Serialize)]
pub(super) struct Event {
    time_us: Micros,
    /// None for what Renode itself says.
    id: Option<Id>,
    kind: String,
    text: String,
}

#[derive(Serialize)]
struct Transmission {
    time_us: Micros,
    #[serde(skip)]
    sender: usize,
    from: Id,
    dbm: i8,
    channel: u8,
    /// Low-power listening repeats a frame. All copies count as one, as they do in a run.
    copies: usize,
    #[serde(skip)]
    last_copy: Micros,
    bytes: Vec<u8>,
    heard_by: BTreeSet<Id>,
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id.map(|id| id.to_string()).unwrap_or_default();
        write!(f, "{:11.6}  {id:>5}  {}: {}", self.time_us as f64 / 1e6, self.kind, self.text)
    }
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    let byte = |at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok();
    (0..text.len()).step_by(2).map(byte).collect()
}

impl Report {
    pub(super) fn new(layout: Arc<Layout>) -> Self {
        let boards = layout.ids().iter().map(|&id| Board { id, ..Board::default() }).collect();
        let (events, air) = Default::default();
        Self { duration_us: 0, frames: Counts::default(), boards, events, air, layout }
    }

    /// Says whether this line of Renode's output ends the run, and notes when.
    pub(super) fn ends_with(&mut self, line: &str) -> bool {
        let end = line.strip_prefix("@ end ").and_then(|time| time.parse().ok());
        end.inspect(|&end| self.duration_us = end).is_some()
    }

    /// Takes a line of Renode's output, and returns it if it is worth showing.
    pub(super) fn add(&mut self, line: &str) -> Option<&Event> {
        let event = match line.split_once("[WARNING] ").or(line.split_once("[ERROR] ")) {
            Some((_, text)) => {
                let time_us = self.events.last().map_or(0, |event| event.time_us);
                let is_new = self.events.iter().all(|event| event.text != text);
                is_new.then(|| Event {
                    time_us,
                    id: None,
                    kind: "warning".into(),
                    text: text.into(),
                })
            }
            None => self.record(line.strip_prefix("@ ")?),
        };
        self.events.push(event?);
        self.events.last()
    }

    fn record(&mut self, line: &str) -> Option<Event> {
        let mut words = line.splitn(4, ' ');
        let (time_us, number) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let (kind, rest) = (words.next()?, words.next().unwrap_or_default());
        let (first, second) = rest.split_once(' ').unwrap_or((rest, ""));
        let board: &mut Board = self.boards.get_mut::<usize>(number)?;
        let id = board.id;
        let event = |text| Some(Event { time_us, id: Some(id), kind: kind.into(), text });
        match kind {
            "log" => {
                let text = String::from_utf8_lossy(&from_hex(rest)?).replace(char::is_control, " ");
                return event(text);
            }
            "serial" => {
                let bytes = from_hex(rest)?;
                board.serial.extend(&bytes);
                return event(bytes.escape_ascii().to_string());
            }
            "sent" => {
                let (channel, bytes) = second.split_once(' ')?;
                let (dbm, channel) = (first.parse().ok()?, channel.parse().ok()?);
                let bytes = from_hex(bytes)?;
                // A new try would take at least a sample before it.
                let period = airtime(bytes.len() + CHECKSUM_BYTES) + SAMPLE_TIME;
                let last = self.air.iter_mut().rfind(|frame| frame.sender == number);
                // A copy has its frame's header, up to its sender. A later time changes what follows.
                if let Some(last) = last
                    && time_us <= last.last_copy + period
                    && bytes
                        .get(..HEADER_BYTES - 1)
                        .is_some_and(|header| last.bytes.starts_with(header))
                {
                    (last.copies, last.last_copy) = (last.copies + 1, time_us);
                    return None;
                }
                board.frames_sent += 1;
                let (sender, from, last_copy, heard_by) = (number, id, time_us, BTreeSet::new());
                let copies = 1;
                self.air.push(Transmission {
                    time_us,
                    sender,
                    from,
                    dbm,
                    channel,
                    copies,
                    last_copy,
                    bytes,
                    heard_by,
                });
            }
            "heard" => {
                let (sender, start): (usize, Micros) = (first.parse().ok()?, second.parse().ok()?);
                let is_it =
                    |frame: &&mut Transmission| frame.sender == sender && frame.time_us <= start;
                self.air.iter_mut().rfind(is_it)?.heard_by.insert(id);
            }
            "stack" => board.stack_bytes = rest.parse().ok()?,
            "radio" => board.radio_on_us = rest.parse().ok()?,
            "state" => drop(board.time_us.insert(second.into(), first.parse().ok()?)),
            _ => return event(rest.into()),
        }
        None
    }

    pub(super) fn count_frames(&mut self) {
        let layout = &self.layout;
        // By board: who sent the last data frame that it heard, and so awaits its next ack.
        let mut last_heard = BTreeMap::new();
        for frame in &self.air {
            let parsed = Frame::parse(&frame.bytes);
            let meant_for: Vec<Id> = match parsed {
                Some(Frame::Data(header, _)) if header.to == BROADCAST => layout
                    .peers(frame.sender as u32)
                    .iter()
                    .map(|peer| layout.id(peer.mote))
                    .collect(),
                Some(Frame::Data(header, _)) => {
                    layout.ids().get(usize::from(header.to)).copied().into_iter().collect()
                }
                _ => last_heard.get(&frame.from).copied().into_iter().collect(),
            };
            if matches!(parsed, Some(Frame::Data(..))) {
                last_heard.extend(frame.heard_by.iter().map(|&id| (id, frame.from)));
            }
            let received = meant_for.iter().filter(|id| frame.heard_by.contains(id)).count();
            self.frames.sent += 1;
            self.frames.received += received;
            self.frames.lost += meant_for.len() - received;
        }
    }

    /// What the boards have written to their serial ports, one after the other.
    pub(super) fn serial(&self) -> Vec<u8> {
        self.boards.iter().flat_map(|board| &board.serial).copied().collect()
    }

    pub(super) fn has_warnings(&self) -> bool {
        self.events.iter().any(|event| event.kind == "warning")
    }

    pub(super) fn summarize(&self, out: &mut dyn Write) -> io::Result<()> {
        let Counts { sent, received, lost } = self.frames;
        writeln!(out, "\n{sent} frames sent, {received} received, {lost} lost\n")?;
        let share = |time: Micros| format!("{:.2}%", 100.0 * time as f64 / self.duration_us as f64);
        let mut table = TabWriter::new(out);
        writeln!(table, "mote\tframes\tradio on\tprocessor awake\tall off\tstack bytes")?;
        for board in &self.boards {
            let [awake, asleep] = ["awake", "asleep"]
                .map(|state| share(board.time_us.get(state).copied().unwrap_or_default()));
            let Board { id, frames_sent, radio_on_us, stack_bytes, .. } = board;
            writeln!(
                table,
                "{id}\t{frames_sent}\t{}\t{awake}\t{asleep}\t{stack_bytes}",
                share(*radio_on_us)
            )?;
        }
        table.flush()
    }
}
