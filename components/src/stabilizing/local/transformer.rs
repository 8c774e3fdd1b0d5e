//! The transformer (compare Awerbuch and Varghese, 1991). Every mote keeps sending its record, and
//! each record is passed on until it has gone as far as the radius.
//!
//! Nothing stored is trusted for longer than a period: no record is suppressed as already seen,
//! and distances are searched for afresh.

use super::{Ball, Local, MAX_DEGREE, Member};
use crate::prelude::*;
use crate::stabilizing::messages::Peers;
use crate::stabilizing::{Cadence, Choose, Installation, Silence};

const IDS_IN_A_PIECE: usize = 4;
const QUEUE: usize = 32;

/// A mote's record with some of its neighbours, as all may not fit in a message.
#[message(kind = 171)]
pub struct Piece {
    id: Id,
    input: u32,
    /// How many motes have passed it on.
    relays: u8,
    degree: u8,
    index: u8,
    neighbours: [Id; IDS_IN_A_PIECE],
}

impl Piece {
    /// How many make the record of a mote with so many neighbours.
    pub fn count(degree: usize) -> usize {
        degree.div_ceil(IDS_IN_A_PIECE).max(1)
    }

    /// One that a fault could have left in a queue.
    pub fn junk(choose: &mut dyn Choose) -> Self {
        Self {
            id: choose.id(),
            input: choose.below(u32::MAX),
            relays: [0, 0, 1, 2, u8::MAX][choose.below(5) as usize],
            degree: choose.below(2 * IDS_IN_A_PIECE as u32) as u8,
            index: choose.below(2) as u8,
            neighbours: core::array::from_fn(|_| choose.id()),
        }
    }
}

/// Runs a local algorithm on this mote.
#[interface]
pub trait RunLocal<L: Local> {
    /// Begins anew. Fails with [`Error::Size`] if there are more than [`MAX_DEGREE`] neighbours.
    #[command]
    fn start(installation: Installation<'_>) -> Result<(), Error>;
    #[command]
    fn set_input(input: u32);
    /// The latest output. No mote can tell whether it is right yet.
    #[command]
    fn output() -> L::Output;
    #[event]
    fn changed(output: L::Output) {}
}

/// Makes the local algorithm `L` self-stabilizing.
#[state]
pub struct Transformer<L: Local> {
    id: Id,
    input: u32,
    cadence: Cadence,
    /// Each neighbour's id, from its own record.
    peers: Peers<Id>,
    /// The mote's own record, then the others. Empty until it starts.
    table: Queue<Member, 32>,
    outbox: Bounded<Piece, QUEUE>,
    sending: bool,
    /// Public for observers and faults.
    pub output: L::Output,
}

impl<L: Local> Transformer<L> {
    /// A fault: fills the table and the queue with junk.
    pub fn corrupt(&mut self, choose: &mut dyn Choose) {
        self.peers.corrupt(choose, |choose| choose.id());
        self.table.truncate(1);
        self.outbox.truncate(0);
        for _ in 0..QUEUE {
            self.record(&Piece::junk(choose));
            self.enqueue(Piece::junk(choose), 0);
        }
    }

    /// For observers: how near the mote is to giving up each neighbour.
    pub fn silences(&self) -> impl Iterator<Item = (Address, Silence)> {
        self.peers.silences()
    }

    fn record(&mut self, piece: &Piece) {
        let known = self.table.iter().position(|member| member.id == piece.id);
        // A full table is emptied of its junk within a period, and the record will come again.
        let added = |table: &mut Queue<_, _>| {
            table.push(Member::new(piece.id, 0, [])).ok().map(|()| table.len() - 1)
        };
        let Some(place) = known.or_else(|| added(&mut self.table)) else { return };
        let member = &mut self.table[place];
        (member.input, member.degree) = (piece.input, piece.degree);
        if let Some(ids) = member.neighbours.as_chunks_mut().0.get_mut(usize::from(piece.index)) {
            *ids = piece.neighbours;
        }
    }

    /// A full queue loses the piece at `victim`.
    fn enqueue(&mut self, piece: Piece, victim: usize) {
        if self.outbox.push(piece).is_err() {
            self.outbox[victim] = piece;
        }
    }
}

#[component(
    provides(local: RunLocal<L>),
    uses(pieces: Messaging<Piece>, timer: Timer, random: Random, probe: Probe),
)]
impl<L: Local> Transformer<L> {
    #[command(local)]
    fn start(&mut self, installation: Installation<'_>) -> Result<(), Error> {
        const { assert!(L::RADIUS >= 1, "a local algorithm has a radius of at least 1") };
        if installation.neighbours.len() > MAX_DEGREE {
            return Err(Error::Size);
        }
        let (id, cadence, peers) =
            (installation.place.id, installation.cadence, Peers::new(installation.neighbours));
        *self = Self {
            id,
            cadence,
            peers,
            input: self.input,
            sending: self.sending,
            ..Self::default()
        };
        // A board holds fewer records than the largest ball has, and `fired` tells if it needs more.
        let _ = self.table.set_capacity((MAX_DEGREE as u32 + 1).saturating_pow(L::RADIUS.into()));
        self.table.push(Member::new(id, 0, []))?;
        self.pause();
        Ok(())
    }

    #[command(local)]
    fn set_input(&mut self, input: u32) {
        self.input = input;
    }

    #[command(local)]
    fn output(&mut self) -> L::Output {
        self.output
    }

    #[event(timer)]
    fn fired(&mut self) {
        self.pause();
        self.peers.age();
        let present = self.peers.ports().filter(|&port| self.peers.is_present(port));
        let own = Member::new(self.id, self.input, present.map(|port| self.peers.heard(port)));
        let pieces = Piece::count(own.degree.into());
        for (&neighbours, index) in own.neighbours.as_chunks().0.iter().take(pieces).zip(0..) {
            let Member { id, input, degree, .. } = own;
            self.broadcast(Piece { id, input, relays: 0, degree, index, neighbours });
        }

        self.table[0] = own;
        let (reached, ball) = Ball::search(&mut self.table, L::RADIUS);
        let output = ball.as_ref().map(L::output);
        self.table.truncate(reached);
        match output {
            Some(output) if output != self.output => {
                self.output = output;
                self.local().changed(output);
            }
            None if self.table.room() == 0 => {
                self.probe().assumption_broken("the table holds every mote within the radius");
            }
            _ => {}
        }
    }

    #[event(pieces)]
    fn receive(&mut self, from: Origin, piece: Piece) {
        let senders_id = (piece.relays == 0).then_some(piece.id);
        if self.peers.hear(from.address, senders_id) && piece.id != self.id {
            self.record(&piece);
            if piece.relays < L::RADIUS - 1 {
                self.broadcast(Piece { relays: piece.relays + 1, ..piece });
            }
        }
    }

    #[event(pieces)]
    fn send_done(&mut self, _: Result<(), Error>) {
        self.sending = false;
        self.send_next();
    }

    fn broadcast(&mut self, piece: Piece) {
        // The victim is random, so that a queue that stays full does not always lose the same record.
        let victim = if self.outbox.len() == QUEUE { self.random().below(QUEUE as u32) } else { 0 };
        self.enqueue(piece, victim as usize);
        self.send_next();
    }

    fn send_next(&mut self) {
        if !self.sending
            && let Some(piece) = self.outbox.pop()
            && self.pieces().send(BROADCAST, piece).is_ok()
        {
            self.sending = true;
            self.probe().sent(Traffic::Upkeep);
        }
    }

    fn pause(&mut self) {
        let draw = self.random().below(self.cadence.period);
        self.timer().start_one_shot(self.cadence.pause(draw));
    }
}

configuration! {
    /// Any local algorithm over best-effort packets.
    pub struct TransformerC<L: Local>
        provides(local: RunLocal<L>)
        uses(packets: Packets, alarm: Alarm, random: Random, probe: Probe)
    {
        transformer: Transformer<L>,
        timer: MilliTimer,
    }
    self.local -> transformer.local;
    transformer.pieces -> self.packets as Piece;
    transformer.timer -> timer.timer;
    transformer.random -> self.random;
    transformer.probe -> self.probe;
    timer.alarm -> self.alarm;
}
