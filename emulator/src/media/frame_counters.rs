//! The record of frames: counts, the trace and the packet capture.

use std::fs::File;
use std::io;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use motenet_components::net::Segment;
use motenet_components::net::frame::{self, CHECKSUM_BYTES, Frame, MAX_FRAME};
use motenet_components::net::security::Cipher;
use motenet_components::prelude::*;
use motenet_radio_models::{Loss, PcapWriter, is_pcap, phy};

use super::channel::Reports;
use crate::engine::World;
use crate::observe::trace::{FrameClassifier, What};
use crate::output::Output;
use crate::{Error, Outcome};

/// A pcap file that frames are written to. The first failure ends it, and is kept for the end of the run.
pub(super) struct Capture {
    path: PathBuf,
    writer: io::Result<PcapWriter<Output>>,
}

impl Capture {
    pub(crate) fn create(path: &Path) -> Result<Self, Error> {
        // A slip of the hand must not destroy the run's topology, noise or scenario.
        let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_contents && !File::open(path).is_ok_and(is_pcap) {
            return Err(Error::writing(
                path,
                "it exists and is no capture; choose another name to write to",
            ));
        }
        Ok(Self { path: path.into(), writer: PcapWriter::new(Output::create(path)?) })
    }

    #[cold]
    fn write(&mut self, now: Micros, frame: &[u8]) {
        let whole = [frame, &frame::checksum(frame)].concat();
        if let Ok(Err(error)) = self.writer.as_mut().map(|writer| writer.write(now, &whole)) {
            self.writer = Err(error);
        }
    }
}

/// A frame on its way.
#[derive(Clone, Copy)]
pub(super) struct Passage<'a> {
    pub(crate) from: u32,
    pub(crate) sent_at: Micros,
    /// None for the MAC's ack.
    pub(crate) packet: Option<&'a [u8]>,
}

/// A frame's bytes. An `ArrayVec` would be cloned byte by byte.
#[derive(Clone, Copy)]
pub(super) struct FrameBuffer {
    bytes: [u8; MAX_FRAME],
    length: u8,
}

impl Default for FrameBuffer {
    #[inline]
    fn default() -> Self {
        Self { bytes: [0; MAX_FRAME], length: 0 }
    }
}

impl FrameBuffer {
    pub(crate) fn of(frame: &[u8]) -> Self {
        let mut buffer = Self::default();
        buffer.load(frame);
        buffer
    }

    #[inline]
    fn load(&mut self, frame: &[u8]) {
        self.length = frame.len() as u8;
        self.copy_from_slice(frame);
    }
}

impl Deref for FrameBuffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl DerefMut for FrameBuffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.length.into()]
    }
}

/// What a radio has been given to send.
#[derive(Clone, Copy, Default)]
pub(super) struct Outgoing {
    pub(crate) frame: FrameBuffer,
    pub(crate) sent_at: Micros,
    /// Whom the frame is for. An ack does not say, so it is the sender of the frame just heard.
    pub(crate) addressee: Address,
    /// Where its packet lies. That is nowhere in the MAC's ack.
    packet: [u8; 2],
    /// A test has given these very bytes, so they are neither stamped nor sealed.
    pub(crate) is_verbatim: bool,
}

impl Outgoing {
    #[inline]
    pub(crate) fn load(&mut self, frame: &[u8], reports: &Reports) {
        self.frame.load(frame);
        self.is_verbatim = reports.is_verbatim;
        (self.addressee, self.packet) = match Frame::parse(frame) {
            Some(Frame::Data(header, packet)) => {
                let start = packet.as_ptr().addr() - frame.as_ptr().addr();
                (header.to, [start as u8, (start + packet.len()) as u8])
            }
            _ if self.is_verbatim => (BROADCAST, [0; 2]),
            _ => (reports.sender, [0; 2]),
        };
    }

    #[inline]
    pub(crate) fn passage(&self, from: u32) -> Passage<'_> {
        let [start, end] = self.packet.map(usize::from);
        Passage {
            from,
            sent_at: self.sent_at,
            packet: self.frame.get(start..end).filter(|_| end > 0),
        }
    }

    /// Gives the hearers of a copy its frame.
    #[inline]
    pub(crate) fn report(&self, from: u32, reports: &mut Reports) {
        (reports.frame, reports.sender) = (self.frame, from as Address);
        reports.is_sealed = self.is_verbatim;
    }

    #[inline]
    pub(crate) fn airtime(&self) -> Micros {
        phy::airtime(self.frame.len() + CHECKSUM_BYTES)
    }

    /// Counts the frame, which begins now.
    #[inline]
    pub(crate) fn begin(&mut self, world: &mut World, from: u32, counters: &mut FrameCounters) {
        self.sent_at = world.now();
        let ends_at = world.local_time(from) + self.airtime();
        if !self.is_verbatim {
            frame::stamp(&mut self.frame, ends_at);
        }
        counters.sent(world, self.passage(from), self.addressee, &self.frame);
        if counters.capture.is_some() || counters.recording.is_some() {
            counters.tap(self);
        }
    }
}

impl Passage<'_> {
    #[cold]
    fn describe(&self, world: &World) -> String {
        let Some(payload) = self.packet else { return "MAC ack".into() };
        match Segment::split_first(payload) {
            None => world.describe(payload),
            Some((Segment::Data(_), message)) => world.describe(message),
            Some((Segment::DataAndAck(..), message)) => world.describe(message) + " and link ack",
            Some((Segment::Ack(_), _)) => "link ack".into(),
            Some((Segment::Held(_), _)) => "link hold".into(),
        }
    }

    #[inline(always)]
    pub(crate) fn arrived(self, world: &mut World, mote: u32, dbm: Option<i8>) {
        world.frames.received += 1;
        world.digest(mote.into());
        world.record(mote, |world| What::Received {
            from: self.from,
            sent_at: self.sent_at,
            message: self.describe(world),
            dbm,
        });
    }

    #[inline]
    pub(crate) fn lost(self, world: &mut World, mote: u32, reason: Loss) {
        world.frames.lost.add(reason);
        // An app may send to an address that no mote has.
        let mote = world.layout.motes().contains(&mote).then_some(mote);
        world.record(mote, |world| What::Lost {
            from: self.from,
            sent_at: self.sent_at,
            message: self.describe(world),
            reason,
        });
    }
}

pub(super) struct FrameCounters {
    /// By mote: the frames that it sent.
    load: Vec<u32>,
    pub(crate) capture: Option<Capture>,
    /// The frames that have been sent, if a test wants them.
    pub(crate) recording: Option<Vec<Vec<u8>>>,
    /// What seals the frames for those two.
    pub(crate) cipher: Option<Arc<Cipher>>,
    classifier: FrameClassifier,
}

impl FrameCounters {
    pub(crate) fn new(motes: usize) -> Self {
        let classifier = FrameClassifier::default();
        Self { load: vec![0; motes], capture: None, recording: None, cipher: None, classifier }
    }

    /// A number for a mote's next frame, where no MAC gives it one.
    pub(crate) fn next_number(&self, mote: u32) -> u8 {
        self.load[mote as usize] as u8
    }

    /// The bytes run from the MAC header to the end of the payload.
    #[inline]
    fn sent(&mut self, world: &mut World, frame: Passage<'_>, to: Address, bytes: &[u8]) {
        let load = &mut self.load[frame.from as usize];
        *load = load.saturating_add(1);
        world.frames.sent += 1;
        world.frames.bytes += (bytes.len() + CHECKSUM_BYTES) as u64;
        world.digest(frame.sent_at ^ u64::from(frame.from) << 48);
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|&word| world.digest(u64::from_le_bytes(word)));
        world.digest(rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        world.record(frame.from, |world| {
            let (purpose, is_retry) =
                self.classifier.classify((frame.from, to), bytes, frame.packet);
            let to = Some(to.into()).filter(|to| world.layout.motes().contains(to));
            What::Sent { to, message: frame.describe(world), purpose, is_retry }
        });
    }

    /// Keeps a frame as it is on the air.
    #[cold]
    fn tap(&mut self, outgoing: &Outgoing) {
        let mut frame = outgoing.frame;
        if let Some(cipher) = self.cipher.as_ref().filter(|_| !outgoing.is_verbatim) {
            cipher.seal(&mut frame);
        }
        self.capture.iter_mut().for_each(|capture| capture.write(outgoing.sent_at, &frame));
        self.recording.iter_mut().for_each(|frames| frames.push(frame.to_vec()));
    }

    pub(crate) fn finish(&mut self, outcome: &mut Outcome) -> Result<(), Error> {
        outcome.load.clone_from(&self.load);
        let Some(Capture { path, writer }) = self.capture.take() else { return Ok(()) };
        let output =
            writer.and_then(PcapWriter::finish).map_err(|error| Error::writing(&path, error))?;
        output.commit().map(drop)
    }
}
