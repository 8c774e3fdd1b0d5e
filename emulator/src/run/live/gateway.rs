//! A mote's serial port as a socket, for one peer at a time.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};
use motenet_components::prelude::Micros;

use super::socket::{Door, Socket};

/// The most input in one event, as on a board.
const CHUNK: usize = 32;
/// A byte at 115,200 baud. Faster input waits in the peer's socket.
const BYTE_TIME: Micros = 87;
/// How much output waits for a peer that is absent or slow.
const BACKLOG: usize = 1 << 16;
/// How long the end of a run waits for a peer to take the last of it.
const LINGER: Duration = Duration::from_secs(1);

pub(super) struct Gateway {
    pub(crate) mote: u32,
    pub(crate) door: Door,
    peer: Option<Peer>,
    output: VecDeque<u8>,
    has_overflowed: bool,
    /// When the last input is through.
    free_at: Micros,
}

struct Peer {
    _socket: Socket,
    input: Receiver<Vec<u8>>,
    output: Sender<Vec<u8>>,
    /// Closes when all output is written.
    writing: Receiver<()>,
}

impl Peer {
    fn new(socket: Socket) -> Option<Self> {
        let ((received, input), (output, to_write)) = (bounded(4), bounded::<Vec<u8>>(1));
        let (writer, writing) = bounded(0);
        socket.serve(move |mut stream| {
            let mut bytes = [0; CHUNK];
            while let Ok(length @ 1..) = stream.read(&mut bytes)
                && received.send(bytes[..length].to_vec()).is_ok()
            {}
        })?;
        socket.serve(move |mut stream| {
            let _until_done = writer;
            to_write.iter().try_for_each(|bytes| stream.write_all(&bytes)).ok();
        })?;
        Some(Self { _socket: socket, input, output, writing })
    }
}

impl Gateway {
    pub(crate) fn new(mote: u32, door: Door) -> Self {
        Self { mote, door, peer: None, output: VecDeque::new(), has_overflowed: false, free_at: 0 }
    }

    /// Queues the mote's output. The first time that older output must make room, there is a warning.
    pub(crate) fn write(&mut self, bytes: &[u8]) -> Option<String> {
        self.output.extend(bytes);
        let lost = self.output.drain(..self.output.len().saturating_sub(BACKLOG)).len();
        (lost > 0 && !std::mem::replace(&mut self.has_overflowed, true)).then(|| {
            format!("nobody reads {}: only its last {BACKLOG} bytes are kept", self.door.address)
        })
    }

    /// Passes output on, and returns any input that is due: it waits while the mote is down.
    pub(crate) fn exchange(&mut self, now: Micros, is_up: bool) -> Option<Vec<u8>> {
        // A new peer replaces the last, once that has been heard out.
        let is_heard_out = self.peer.as_ref().is_none_or(|peer| peer.input.is_empty());
        if is_heard_out && let Some(socket) = self.door.admit() {
            self.peer = Peer::new(socket);
        }
        let peer = self.peer.as_ref()?;
        let is_writable = peer.writing.try_recv() == Err(TryRecvError::Empty);
        if is_writable && !self.output.is_empty() && !peer.output.is_full() {
            peer.output.try_send(self.output.drain(..).collect()).ok();
        }
        let input = (is_up && now >= self.free_at).then(|| peer.input.try_recv().ok())??;
        self.free_at = now + input.len() as Micros * BYTE_TIME;
        Some(input)
    }

    /// Hands over the last output.
    pub(crate) fn close(mut self) {
        let Some(Peer { _socket, output, writing, .. }) = self.peer.take() else { return };
        output.send_timeout(self.output.into(), LINGER).ok();
        drop(output);
        writing.recv_timeout(LINGER).ok();
    }
}
