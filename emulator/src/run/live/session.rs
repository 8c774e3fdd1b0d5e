//! A live run: the engine in slices of time, and the sockets between the slices.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use motenet_components::prelude::{Micros, NEVER};
use motenet_firmware::hil::fingerprint;

use super::board::{Connection, SharedPlace, StandIn};
use super::gateway::Gateway;
use super::provision::check_boards;
use super::recording::{Entry, Header, Intrusion, Outside, Recorder};
use super::replay::run_until;
use super::socket::Door;
use crate::error::refuse;
use crate::observe::trace::{Record, What};
use crate::scenario::{SECOND, Time, Who};
use crate::{Error, Outcome, Scenario, Simulation};

/// How often the sockets are looked at, by the wall clock.
const SLICE: Duration = Duration::from_millis(2);
/// How much of a recording an interruption may cost.
const SAVE_EVERY: Duration = Duration::from_millis(200);
/// How long a run without a duration goes on after the loss of a board, if links keep trying.
const AFTER_LOSS: Micros = 60 * SECOND;

/// How to run live.
#[derive(Clone, Debug)]
pub struct Live {
    /// Emulated seconds to each second on the wall.
    pub speed: f64,
    /// The motes whose places boards take, and where each is awaited.
    pub boards: Vec<(Who, SocketAddr)>,
    /// The motes whose serial ports are sockets.
    pub gateways: Vec<(Who, SocketAddr)>,
    /// How long a board may take over its events of one moment, by the wall clock.
    pub timeout: Duration,
    /// Where to save what came from outside, so that the run can be replayed.
    pub record: Option<PathBuf>,
}

impl Default for Live {
    fn default() -> Self {
        let timeout = Duration::from_secs(5);
        Self { speed: 1.0, boards: Vec::new(), gateways: Vec::new(), timeout, record: None }
    }
}

struct Seat {
    mote: u32,
    door: Door,
    place: SharedPlace,
    /// A peer that has yet to answer the greeting.
    applicant: Option<Connection>,
    /// Whether the mote is down for want of a board.
    is_lost: bool,
}

/// A live run whose sockets are open.
pub struct Session<'a> {
    simulation: Simulation,
    /// The fingerprint of the emulated motes' app.
    program: u32,
    live: Live,
    seats: Vec<Seat>,
    gateways: Vec<Gateway>,
    recorder: Option<Recorder>,
    /// When a board was last lost.
    last_loss: Option<Micros>,
    notify: Box<dyn FnMut(&str) + 'a>,
}

impl<'a> Session<'a> {
    /// Starts listening. `notify` is told where, and who comes and goes.
    pub fn open(
        live: Live,
        mut simulation: Simulation,
        scenario: &Scenario,
        mut notify: impl FnMut(&str) + 'a,
    ) -> Result<Self, Error> {
        if !(1e-3..=1e6).contains(&live.speed) {
            refuse!(Setting, "--speed takes a factor from 0.001 to 1000000");
        } else if live.timeout.is_zero() {
            refuse!(Setting, "--patience takes a time above 0, such as 5s");
        }
        let layout = simulation.layout().clone();
        let program = simulation.world().descriptions.first().map_or(0, |app| fingerprint(app));
        let doors = |flag: &str, wishes: &[(Who, SocketAddr)]| {
            let mut doors: Vec<(u32, Door)> = Vec::new();
            for (who, address) in wishes {
                let mote = layout
                    .find(who)
                    .map_err(|error| Error::Setting(format!("--{flag} {who}: {error}")))?;
                if doors.iter().any(|&(other, _)| other == mote) {
                    refuse!(Setting, "--{flag} names mote {} twice", layout.name(mote));
                }
                doors.push((mote, Door::open(*address)?));
            }
            Ok(doors)
        };
        let (boards, gateways) = (doors("board", &live.boards)?, doors("serial", &live.gateways)?);
        check_boards(&simulation, scenario, boards.iter().map(|&(mote, _)| mote))?;
        let header = Header::new(scenario, boards.iter().map(|&(mote, _)| mote).collect());
        let recorder =
            live.record.as_ref().map(|path| Recorder::create(path, &header)).transpose()?;

        let gateways = gateways.into_iter().map(|(mote, door)| {
            notify(&format!("mote {} has its serial port at {}", layout.name(mote), door.address));
            Gateway::new(mote, door)
        });
        let gateways = gateways.collect();
        let seats = boards.into_iter().map(|(mote, door)| {
            notify(&format!("mote {} awaits its board at {}", layout.name(mote), door.address));
            let place = SharedPlace::vacant();
            simulation.install(mote, Box::new(StandIn::new(place.clone())));
            Seat { mote, door, place, applicant: None, is_lost: false }
        });
        let seats = seats.collect();
        Ok(Self {
            simulation,
            program,
            live,
            seats,
            gateways,
            recorder,
            last_loss: None,
            notify: Box::new(notify),
        })
    }

    /// Waits for every board, and then runs to the end.
    pub fn run<E: From<Error>>(
        mut self,
        mut watch: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<Outcome, E> {
        while self.seats.iter().any(|seat| seat.place.trouble().is_some()) {
            (0..self.seats.len()).for_each(|seat| self.admit(seat));
            thread::sleep(SLICE);
        }
        self.simulation.end_on_time();
        self.simulation.keep_trace();
        let start = Instant::now();
        let slice = ((SLICE.as_micros() as f64 * self.live.speed) as Micros).max(1);
        let mut saved = start;
        loop {
            let time = self.simulation.now().saturating_add(slice).min(self.end());
            let due = Duration::from_secs_f64(time as f64 / SECOND as f64 / self.live.speed);
            thread::sleep(due.saturating_sub(start.elapsed()));
            let goes_on = self.run_slice(time, &mut watch)?;
            if !goes_on || saved.elapsed() > SAVE_EVERY {
                self.record(&Entry::Reached(time))?;
                self.recorder.as_mut().map_or(Ok(()), Recorder::flush)?;
                saved = Instant::now();
            }
            if !goes_on {
                return Ok(self.finish(start.elapsed().saturating_sub(due), due)?);
            }
        }
    }

    fn end(&self) -> Micros {
        let after_loss = self.last_loss.map(|time| time.saturating_add(AFTER_LOSS));
        self.simulation.duration().or(after_loss).unwrap_or(NEVER)
    }

    /// Runs up to `time`, and lets the outside have its say. Says whether there is more to come.
    fn run_slice<E: From<Error>>(
        &mut self,
        time: Micros,
        mut watch: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.advance(time, &mut watch)?;
        // A run that has halted stays where it is.
        let has_halted = self.simulation.now() < time;
        for event in if has_halted { Vec::new() } else { self.intrusions(time) } {
            event.apply(&mut self.simulation);
            self.record(&Entry::Event(event))?;
            self.advance(time, &mut watch)?;
        }
        self.record_turns()?;
        Ok(match self.simulation.duration() {
            _ if has_halted => false,
            // An election that heals may be given more time.
            Some(duration) => time < duration || self.simulation.proceed(1)?,
            None => time < self.end() && self.simulation.quiet_until().is_some(),
        })
    }

    fn advance<E: From<Error>>(
        &mut self,
        time: Micros,
        mut watch: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        run_until(&mut self.simulation, time, |record| {
            if let What::Serial(bytes) = &record.what
                && let Some(gateway) =
                    self.gateways.iter_mut().find(|gateway| Some(gateway.mote) == record.mote)
                && let Some(warning) = gateway.write(bytes)
            {
                (self.notify)(&warning);
            }
            watch(record)
        })
    }

    fn finish(mut self, lag: Duration, due: Duration) -> Result<Outcome, Error> {
        if lag > Duration::from_secs(1).max(due / 10) {
            (self.notify)(&format!("the run could not keep up, and ended {lag:.1?} late"));
        }
        self.gateways.into_iter().for_each(Gateway::close);
        let outcome = self.simulation.finish()?;
        if let Some(recorder) = &mut self.recorder {
            recorder.write(&Entry::End { trace_hash: outcome.trace_hash.clone() })?;
            recorder.flush()?;
        }
        Ok(outcome)
    }

    fn record(&mut self, entry: &Entry) -> Result<(), Error> {
        self.recorder.as_mut().map_or(Ok(()), |recorder| recorder.write(entry))
    }

    fn record_turns(&mut self) -> Result<(), Error> {
        let turns = self.seats.iter().flat_map(|seat| std::mem::take(&mut seat.place.lock().turns));
        turns.collect::<Vec<_>>().into_iter().try_for_each(|turn| self.record(&Entry::Turn(turn)))
    }

    fn tell(&mut self, mote: u32, news: &str) {
        let (now, name) = (Time(self.simulation.now()), self.simulation.layout().name(mote));
        (self.notify)(&format!("at {now}: mote {name} {news}"));
    }

    /// What the sockets have brought since the last slice.
    fn intrusions(&mut self, time: Micros) -> Vec<Intrusion> {
        let mut events = Vec::new();
        for index in 0..self.seats.len() {
            let Seat { mote, place, is_lost, .. } = &mut self.seats[index];
            let (mote, is_up) = (*mote, self.simulation.is_up(*mote));
            match place.trouble() {
                Some(reason) if is_up => {
                    (*is_lost, self.last_loss) = (true, Some(time));
                    self.tell(mote, &format!("has lost its board: {reason}"));
                    events.push(Intrusion { time, mote, what: Outside::Lost(reason) });
                }
                None if std::mem::take(is_lost) => {
                    events.push(Intrusion { time, mote, what: Outside::Rejoined(()) });
                }
                _ => self.admit(index),
            }
        }
        for gateway in &mut self.gateways {
            let is_up = self.simulation.is_up(gateway.mote);
            let input = gateway.exchange(time, is_up).map(Outside::Serial);
            events.extend(input.map(|what| Intrusion { time, mote: gateway.mote, what }));
        }
        events
    }

    /// Lets a peer take a vacant seat, once it has answered as a board does.
    fn admit(&mut self, seat: usize) {
        let Seat { mote, door, place, applicant, .. } = &mut self.seats[seat];
        let mote = *mote;
        let Some(peer) = applicant else {
            let Some(socket) = door.admit() else { return };
            if place.trouble().is_none() {
                return self.tell(mote, "turns a peer away: it has a board already");
            }
            *applicant = Connection::greet(socket, self.live.timeout);
            return;
        };
        let news = match peer.hello() {
            Ok(None) => return,
            Ok(Some(hello)) => {
                place.lock().connection = applicant.take().ok_or_else(String::new);

                match hello.program == self.program {
                    true => "has its board".into(),
                    false => {
                        "has its board, which runs another program than the other motes".into()
                    }
                }
            }
            Err(reason) => {
                *applicant = None;
                format!("turns a peer away: {reason}")
            }
        };
        self.tell(mote, &news);
    }
}
