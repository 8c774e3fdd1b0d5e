//! A board at the end of a socket, and the program that stands in for it.

use std::io::{BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use motenet_components::prelude::{AlarmProvider, Micros};
use motenet_firmware::hil::{self, Hello, Order};

use super::calls::{self, Served, Server};
use super::recording::Turn;
use super::socket::Socket;
use crate::engine::{Input, MoteContext, Program};

/// How many frames a board may be ahead of the engine.
const FRAMES_AHEAD: usize = 256;
/// A board that makes more calls than this, with no time passing, has run away.
const MOST_CALLS: usize = 10_000;

/// A frame, or why no more will come.
type Incoming = Result<Vec<u8>, &'static str>;

pub(super) struct Connection {
    socket: Socket,
    frames: Receiver<Incoming>,
    timeout: Duration,
    opened: Instant,
}

impl Connection {
    /// Greets a peer. Its answer comes by [`Self::hello`].
    pub(crate) fn greet(socket: Socket, timeout: Duration) -> Option<Self> {
        let (sender, frames) = bounded(FRAMES_AHEAD);
        socket.0.set_write_timeout(Some(timeout)).ok()?;
        socket.serve(move |stream| read_frames(&stream, &sender))?;
        let connection = Self { socket, frames, timeout, opened: Instant::now() };
        // A UART may lose a byte as it starts, or hold half a frame from an earlier run.
        connection.send(&[&[0, 0][..], &calls::frame(&Order::Greet)].concat()).ok()?;
        Some(connection)
    }

    /// The answer to the greeting, once it has come.
    pub(crate) fn hello(&self) -> Result<Option<Hello>, String> {
        let Some(mut frame) = self.frames.try_recv().ok().transpose()? else {
            let is_late = self.opened.elapsed() > self.timeout;
            return if is_late { Err(self.stalled()) } else { Ok(None) };
        };
        match hil::decode::<Hello>(&mut frame).filter(|hello| hello.is_motenet()) {
            Some(hello) if hello.is_compatible() => Ok(Some(hello)),
            Some(_) => Err("its firmware is of another release of motenet; build it again".into()),
            None => Err("it is no motenet board, or has to be reset".into()),
        }
    }

    /// Fails if the board has gone, or has spoken out of turn.
    fn check(&self) -> Result<(), String> {
        match self.frames.try_recv().ok().transpose()? {
            Some(_) => Err("it sent junk".into()),
            None => Ok(()),
        }
    }

    fn send(&self, bytes: &[u8]) -> Result<(), String> {
        (&self.socket.0).write_all(bytes).map_err(|_| "it disconnected".into())
    }

    fn receive(&self, since: Instant) -> Result<Vec<u8>, String> {
        match self.frames.recv_timeout(self.timeout.saturating_sub(since.elapsed())) {
            Ok(frame) => Ok(frame?),
            Err(RecvTimeoutError::Timeout) => Err(self.stalled()),
            Err(RecvTimeoutError::Disconnected) => Err("it disconnected".into()),
        }
    }

    fn stalled(&self) -> String {
        format!("it did not answer within {:?} (--patience)", self.timeout)
    }
}

fn read_frames(stream: &TcpStream, frames: &Sender<Incoming>) {
    let mut bytes = BufReader::new(stream).bytes();
    loop {
        let mut why_not = "it sent junk";
        let frame = hil::read_frame(&mut [0; _], || {
            let byte = bytes.next().and_then(Result::ok);
            if byte.is_none() {
                why_not = "it disconnected";
            }
            byte
        })
        .map(|frame| frame.to_vec());
        let is_last = frame.is_none();
        if frames.send(frame.ok_or(why_not)).is_err() || is_last {
            return;
        }
    }
}

/// A mote's place, as the session and the stand-in share it.
pub(super) struct Place {
    /// Or else why there is none.
    pub(crate) connection: Result<Connection, String>,
    /// What the board has done since the session last looked.
    pub(crate) turns: Vec<Turn>,
}

#[derive(Clone)]
pub(super) struct SharedPlace(Arc<Mutex<Place>>);

impl SharedPlace {
    pub(crate) fn vacant() -> Self {
        let connection = Err("no board has joined".into());
        Self(Arc::new(Mutex::new(Place { connection, turns: Vec::new() })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Place> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Why there is no board that works, if there is none.
    pub(crate) fn trouble(&self) -> Option<String> {
        let connection = &mut self.lock().connection;
        if let Ok(Err(reason)) = connection.as_ref().map(Connection::check) {
            *connection = Err(reason);
        }
        connection.as_ref().err().cloned()
    }
}

/// Passes each event to the board, and serves its calls until it is done.
pub(super) struct StandIn {
    place: SharedPlace,
    server: Server,
    /// The limits hold for all turns at one time together, so that the clock is sure to move on.
    moment: Option<Micros>,
    waited: Duration,
    calls: usize,
}

impl StandIn {
    pub(crate) fn new(place: SharedPlace) -> Self {
        Self { place, server: Server::default(), moment: None, waited: Duration::ZERO, calls: 0 }
    }

    fn converse(
        &mut self,
        board: &Connection,
        context: &mut MoteContext<'_>,
        input: Input<'_>,
        turn: &mut Turn,
    ) -> Result<(), String> {
        if self.moment.replace(turn.time) != Some(turn.time) {
            (self.waited, self.calls) = (Duration::ZERO, 0);
        }
        let since = Instant::now() - self.waited;
        board.send(&calls::frame(&Order::Handle(context.now(), calls::event(input))))?;
        while self.calls < MOST_CALLS {
            self.calls += 1;
            let call = board.receive(since)?;
            let Served::Call(answer) = self.server.serve(context, &call)? else {
                self.waited = since.elapsed();
                return Ok(());
            };
            turn.calls.push(call);
            board.send(&answer)?;
        }
        Err(format!("it made {MOST_CALLS} calls with no time passing"))
    }
}

impl Program for StandIn {
    fn handle(&mut self, context: &mut MoteContext<'_>, input: Input<'_>) {
        let place = self.place.clone();
        let place = &mut *place.lock();
        let mut turn =
            Turn { time: context.world().now(), mote: context.mote(), calls: Vec::new() };
        if let Ok(board) = &place.connection
            && let Err(reason) = self.converse(board, context, input, &mut turn)
        {
            place.connection = Err(reason);
        }
        place.turns.push(turn);
    }

    /// The board starts afresh at its next boot.
    fn reset(&mut self) {}
}
