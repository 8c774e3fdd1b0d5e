//! The part of the mote that conducts a survey, and writes its table.

use core::fmt::{self, Write};

use arrayvec::ArrayString;

use super::messages::*;
use super::table::{Entry, Row, next_pair};
use crate::prelude::*;
use crate::services::{Collection, Dissemination};

/// The line on the serial port that starts a survey.
const COMMAND: &[u8] = b"survey";
/// The milliseconds for which the first mote listens for another's survey before it starts its own.
const FIRST_WAIT: u32 = 3000;
/// The milliseconds in which an order should go out and its answer come back.
const ROUND_TRIP: u32 = 10_000;
/// How often an order is given before its mote is left out.
const TRIES: u8 = 12;
/// The milliseconds between rows, in which one passes a serial port at 115,200 baud.
const ROW_GAP: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Phase {
    /// It conducts no survey.
    #[default]
    Idle,
    Calling,
    /// The mote at this place has its turn.
    Sending(usize),
    Reporting(usize),
    /// The row of these places is next.
    Writing([usize; 2]),
}

#[state]
pub struct Writer {
    phase: Phase,
    survey: u32,
    /// How often the present order has been given.
    tries: u8,
    roster: Bounded<Entry, MOST_MOTES>,
    typed: Bounded<u8, 16>,
}

#[component(
    uses(
        boot: Boot,
        orders: Dissemination<Order>,
        answers: Collection<Answer>,
        timer: Timer,
        serial: Serial,
        provision: Provision,
        random: Random,
        probe: Probe,
    ),
    parameters(
        /// The roll call ends when no mote has joined for this long
        roll_call: Millis = 180_000,
        /// How many frames each mote sends
        probes: u8 = 100 in 1..=250,
    ),
)]
impl Writer {
    #[event(boot)]
    fn booted(&mut self) {
        if self.provision().address() == 0 {
            self.timer().start_one_shot(FIRST_WAIT);
        }
    }

    #[event(serial)]
    fn received(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if byte != b'\n' && byte != b'\r' {
                self.typed.push(byte).unwrap_or_else(|_| self.typed.fill(b'?'));
            } else if core::mem::take(&mut self.typed).trim_ascii().eq_ignore_ascii_case(COMMAND)
                && !matches!(self.phase, Phase::Writing(_))
            {
                self.begin();
            }
        }
    }

    fn begin(&mut self) {
        self.survey = self.random().below(u32::MAX);
        self.roster.truncate(0);
        let RadioSettings { channel, power, .. } = self.provision().profile().radio;
        let probes = self.probes();
        self.print(format_args!("{}", Row::HEADER));
        self.print(format_args!("# {probes} probes each, on channel {channel} at {power} dBm"));
        let seconds = self.roll_call().div_ceil(1000);
        self.print(format_args!("# waiting until no mote has joined for {seconds} s"));
        self.phase = Phase::Calling;
        self.order(Step::Listen);
        self.timer().start_one_shot(self.roll_call());
    }

    fn order(&mut self, step: Step) {
        let order = Order { survey: self.survey, writer: self.provision().id(), step };
        self.orders().change(order);
    }

    #[event(orders)]
    fn changed(&mut self, order: Order) {
        let is_own = order.writer == self.provision().id();
        match self.phase {
            Phase::Writing(_) => {}
            Phase::Idle if is_own => {}
            Phase::Idle => self.timer().stop(),
            _ if order.survey == self.survey => {}
            // It is from before a reboot, and the next order outranks it.
            _ if is_own => self.order(Step::Listen),
            _ => {
                self.print(format_args!("# stopped: mote {} conducts a survey", order.writer));
                self.phase = Phase::Idle;
                self.timer().stop();
            }
        }
    }

    #[event(answers)]
    fn receive(&mut self, answer: Answer) {
        let places = self.roster.len();
        match (answer, self.phase) {
            (Answer::Join { survey, id, ticket }, _) if survey == self.survey => {
                self.enrol(id, ticket);
            }
            (Answer::Sent { ticket }, Phase::Sending(place))
                if self.roster[place].ticket == ticket =>
            {
                self.next_turn();
            }
            (Answer::Heard { ticket, part, cells }, Phase::Reporting(place)) => {
                let entry = &mut self.roster[place];
                if entry.ticket != ticket || !entry.note(part, &cells) {
                    return;
                }
                match entry.missing_parts(places) {
                    0 => self.next_turn(),
                    // The rest is likely on its way, and asking again would only add to the load.
                    _ => self.timer().start_one_shot(ROUND_TRIP),
                }
            }
            _ => {}
        }
    }

    /// A mote that joins again has rebooted. After the roll call its new ticket is not taken.
    fn enrol(&mut self, id: Id, ticket: Ticket) {
        let known = self.roster.iter().position(|entry| entry.id == id);
        match (known, self.phase) {
            (Some(place), Phase::Calling) => self.roster[place].ticket = ticket,
            (Some(_), _) => {}
            (None, Phase::Calling) => match self.roster.push(Entry::new(id, ticket)) {
                Ok(()) => {
                    let count = self.roster.len();
                    self.print(format_args!("# mote {id} has joined, which makes {count}"));
                    self.timer().start_one_shot(self.roll_call());
                }
                Err(_) => self.leave_out(id, "the table is full"),
            },
            (None, _) => self.leave_out(id, "it missed the roll call"),
        }
    }

    fn leave_out(&mut self, id: Id, reason: &str) {
        self.probe().tally("motes left out");
        self.print(format_args!("# mote {id} is left out: {reason}"));
    }

    #[event(timer)]
    fn fired(&mut self) {
        match self.phase {
            Phase::Idle => self.begin(),
            Phase::Calling => {
                self.roster.sort_unstable_by_key(|entry| entry.id);
                self.print(format_args!("# measuring"));
                self.next_turn();
            }
            Phase::Sending(_) | Phase::Reporting(_) if self.tries < TRIES => self.ask(),
            Phase::Sending(place) | Phase::Reporting(place) => {
                self.roster[place].is_left_out = true;
                self.leave_out(self.roster[place].id, "it did not answer in its turn");
                self.next_turn();
            }
            Phase::Writing(pair) => self.write(pair),
        }
    }

    fn next_turn(&mut self) {
        let first_from =
            |start| (start..self.roster.len()).find(|&it| !self.roster[it].is_left_out);
        let reporting = |start| first_from(start).map(Phase::Reporting);
        let sending = |start| first_from(start).map(Phase::Sending).or_else(|| reporting(0));
        let next = match self.phase {
            Phase::Sending(place) => sending(place + 1),
            Phase::Reporting(place) => reporting(place + 1),
            _ => sending(0),
        };
        (self.phase, self.tries) = (next.unwrap_or(Phase::Writing([0, 1])), 0);
        self.ask();
    }

    /// Gives the order of the present phase.
    fn ask(&mut self) {
        let (places, probes) = (self.roster.len(), self.probes());
        let (step, wait) = match self.phase {
            Phase::Sending(place) => (
                Step::Send { ticket: self.roster[place].ticket, place: place as u8, probes },
                ROUND_TRIP + LULL + u32::from(probes) * PROBE_GAP,
            ),
            Phase::Reporting(place) => {
                let entry = &self.roster[place];
                (
                    Step::Report { ticket: entry.ticket, parts: entry.missing_parts(places) },
                    ROUND_TRIP,
                )
            }
            _ => (Step::Listen, ROW_GAP),
        };
        self.tries += 1;
        self.order(step);
        self.timer().start_one_shot(wait);
    }

    /// A row that the port refuses is written again, since its lack would mean silence.
    fn write(&mut self, pair: [usize; 2]) {
        if pair[1] >= self.roster.len() {
            let motes = self.roster.iter().filter(|entry| !entry.is_left_out).count();
            self.probe().count("motes surveyed", motes as u32);
            self.print(format_args!("# done; motes in the table: {motes}"));
            self.phase = Phase::Idle;
            return;
        }
        let probes = self.probes();
        if Row::of(&self.roster, pair, probes).is_none_or(|row| self.print(format_args!("{row}"))) {
            self.phase = Phase::Writing(next_pair(pair));
        }
        self.timer().start_one_shot(ROW_GAP);
    }

    /// Says whether the line was written.
    fn print(&mut self, text: fmt::Arguments<'_>) -> bool {
        let mut line = ArrayString::<80>::new();
        writeln!(line, "{text}").is_ok() && self.serial().write(line.as_bytes()).is_ok()
    }
}
