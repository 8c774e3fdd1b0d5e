//! Every mote's part: it joins, sends probes in its turn, counts those of others, and reports.

use super::messages::*;
use crate::prelude::*;
use crate::services::{Collection, Dissemination};

/// The dBm from which a board measures a signal's margin, as the emulator does by default.
const NOISE_FLOOR: i32 = -98;

/// The probes that have come from one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Tally {
    heard: u8,
    /// A lower number is a copy.
    next: u8,
    /// The sum, in decibels.
    path_loss: i32,
}

impl Tally {
    fn add(&mut self, probe: Sounding, margin: i8) {
        if probe.number < self.next || probe.number == u8::MAX {
            return;
        }
        (self.heard, self.next) = (self.heard + 1, probe.number + 1);
        if margin != i8::MAX {
            self.path_loss += i32::from(probe.power) - (NOISE_FLOOR + i32::from(margin));
        }
    }

    fn cell(self) -> Cell {
        let count = i32::from(self.heard.max(1));
        let mean = (10 * self.path_loss + count / 2) / count;
        Cell { heard: self.heard, path_loss: mean.max(0) as u16 }
    }
}

#[state]
pub struct Member {
    order: Option<Order>,
    ticket: Ticket,
    has_joined: bool,
    /// How many of its probes have been on the air.
    sent: u8,
    /// By the sender's place.
    tallies: Bounded<Tally, MOST_MOTES>,
}

#[component(uses(
    orders: Dissemination<Order>,
    answers: Collection<Answer>,
    probes: Messaging<Sounding>,
    timer: Timer,
    provision: Provision,
    random: Random,
))]
impl Member {
    /// The writer repeats an order until it has the answer, so one that is lost here is made up for.
    #[event(orders)]
    fn changed(&mut self, order: Order) {
        if self.order.replace(order).is_none_or(|last| last.survey != order.survey) {
            self.begin(order.writer);
        }
        let ticket = self.ticket;
        if !self.has_joined {
            let join = Answer::Join { survey: order.survey, id: self.provision().id(), ticket };
            self.has_joined = self.answers().send(join).is_ok();
        }
        match order.step {
            Step::Send { ticket: called, .. } if called == ticket => {
                self.timer().start_one_shot(LULL);
            }
            Step::Report { ticket: called, parts } if called == ticket => self.report(parts),
            _ => {}
        }
    }

    fn begin(&mut self, writer: Id) {
        self.ticket = self.random().below(u32::MAX);
        (self.has_joined, self.sent) = (false, 0);
        self.tallies.truncate(0);
        while self.tallies.push(Tally::default()).is_ok() {}
        self.answers().set_sink(writer);
    }

    #[event(timer)]
    fn fired(&mut self) {
        let Some(Order { survey, step: Step::Send { ticket, place, probes }, .. }) = self.order
        else {
            return;
        };
        if ticket != self.ticket {
            return;
        }
        if self.sent >= probes {
            self.answers().send(Answer::Sent { ticket }).ok();
            return;
        }
        let power = self.provision().profile().radio.power;
        let probe = Sounding { survey, place, number: self.sent, power, padding: [0; 11] };
        if self.probes().send(BROADCAST, probe).is_err() {
            self.timer().start_one_shot(PROBE_GAP);
        }
    }

    /// A probe that found the channel busy says nothing of the link, and is sent again.
    #[event(probes)]
    fn send_done(&mut self, result: Result<(), Error>) {
        self.sent = self.sent.saturating_add(result.is_ok().into());
        self.timer().start_one_shot(PROBE_GAP);
    }

    #[event(probes)]
    fn receive(&mut self, from: Origin, probe: Sounding) {
        if self.order.is_some_and(|order| order.survey == probe.survey)
            && let Some(tally) = self.tallies.get_mut(usize::from(probe.place))
        {
            tally.add(probe, from.margin);
        }
    }

    fn report(&mut self, parts: u16) {
        for part in (0..u16::BITS as u8).filter(|part| parts >> part & 1 == 1) {
            let first = usize::from(part) * CELLS_PER_PART;
            let tally = |offset| self.tallies.get(first + offset).copied().unwrap_or_default();
            let cells = core::array::from_fn(|offset| tally(offset).cell());
            let ticket = self.ticket;
            self.answers().send(Answer::Heard { ticket, part, cells }).ok();
        }
    }

    #[event(answers)]
    fn receive(&mut self, _: Answer) {}
}
