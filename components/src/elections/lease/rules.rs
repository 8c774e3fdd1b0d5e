//! What a mote does with the claims that it hears, and when it hears none.

use core::cmp::Ordering;

use super::links::Links;
use super::watchdog::Watchdog;
use super::{Claim, Rank, Score, Stage, timing};
use crate::elections::Carries;
use crate::prelude::*;
use crate::services::{Pace, Trickle};

/// The slots that a candidate waits for rivals, if its claim does not travel far.
const WAIT_FOR_RIVALS: Micros = 32;
/// Claims report that they have travelled 4 hops, then 8, and so on. Less is not worth a broadcast.
const FIRST_REACH: u8 = 1;
/// A mote that has heard so many neighbours say the same keeps silent.
const REDUNDANCY: u8 = 2;
/// Between elections a mote speaks every few periods, so that two networks that meet notice it.
/// Only in a crowd does it hear so many others in that time that it keeps silent.
const CROWD: u8 = 48;
/// At this rate, the least number of questions before a new term takes under half a period.
const QUESTIONS_PER_PERIOD: Micros = 56;

#[state]
pub struct Lease {
    /// This mote as a candidate, with its score when it entered the term. None until `init`.
    own: Option<Rank>,
    /// The best claim that it knows, with its own distance from the candidate.
    best: Option<Claim>,
    result: Option<Belief>,
    /// Whether a heartbeat has followed the result, which then needs no more repeating.
    is_settled: bool,
    /// When a candidate wins, a leader sends its heartbeat, or a follower asks for one.
    due: Deadline,
    stood_at: Micros,
    /// When to pass the claim on.
    relay: Deadline,
    /// How often others have said the same since that was planned.
    copies: u8,
    /// How often others have asked what it would, since its last question.
    others_asking: u8,
    watchdog: Watchdog,
    links: Links,
    /// Only this mote can answer a challenge, whatever others have said.
    is_challenged: bool,
    /// Whether the packet with the radio is a question.
    is_sending_question: bool,
}

#[component(
    provides(election: LeaderElection),
    uses(
        score: Score,
        trickle: Trickle,
        packets: Packets,
        alarm: Alarm,
        random: Random,
        provision: Provision,
        probe: Probe,
        claims: Carries<Claim>,
    ),
)]
impl Lease {
    #[command(election)]
    fn init(&mut self, id: Id) {
        *self = Self { own: Some(Rank { score: 0, id }), ..Self::default() };
        self.trickle().stop();
    }

    #[command(election)]
    fn get(&mut self) -> Option<Id> {
        Some(self.result?.leader)
    }

    #[command(election)]
    fn get_status(&mut self) -> Status {
        Status::of(self.result)
    }

    #[command(election)]
    fn elect(&mut self) -> Result<(), Error> {
        match (self.own, self.best) {
            (None, _) => Err(Error::Fail),
            (_, Some(best)) => Err(if best.has_won() { Error::Already } else { Error::Busy }),
            (_, None) => {
                self.begin(0);
                Ok(())
            }
        }
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        let Some(heard) = Claim::from_bytes(bytes) else { return };
        if self.own.is_none() || !crate::net::LinkEstimate::is_promising(from) {
            return;
        }
        let own = self.provision().address();
        let is_two_way = self.links.note(from, &heard.senders, own);
        match self.best.map(|best| (heard.compare(&best), best)) {
            Some((Ordering::Less, _)) => {
                self.is_challenged |= heard.senders.challenged == own;
                self.relay_soon();
            }
            Some((Ordering::Equal, best)) => self.hear_same(heard, best, is_two_way),
            _ if !is_two_way => self.challenge(from.address),
            // Two networks have met, and the one with the newer term has the lesser leader.
            Some((_, best)) if heard.has_won() && self.would_beat(best, heard) => {
                self.begin(heard.term.wrapping_add(1))
            }
            _ => self.hear_better(heard),
        }
    }

    fn would_beat(&self, best: Claim, heard: Claim) -> bool {
        best.rank > heard.rank && best.rank.id != heard.rank.id && !self.watchdog.is_asking()
    }

    fn challenge(&mut self, sender: Address) {
        if self.best.is_none() {
            self.begin(0);
        }
        self.links.challenged = Some(sender);
        self.relay_soon();
    }

    fn hear_same(&mut self, heard: Claim, best: Claim, is_two_way: bool) {
        self.trickle().consistent();
        if !heard.is_asking {
            self.copies = self.copies.saturating_add(1);
        } else if heard.hops > best.hops {
            self.relay_soon();
        } else if heard.hops == best.hops {
            self.others_asking = self.others_asking.saturating_add(1);
        }
        if !is_two_way {
            return;
        }
        self.best = Some(Claim { hops: best.hops.min(heard.hops.saturating_add(1)), ..best });
        // The heartbeat may be delayed nearer to the leader, so the motes there decide when to give up.
        if heard.hops < best.hops && self.watchdog.is_asking() {
            self.watchdog.answered();
            self.wait(8 * self.question_pause());
        }
    }

    fn hear_better(&mut self, heard: Claim) {
        if self.best.is_none_or(|best| best.term != heard.term) {
            self.read_score();
        }
        let own = self.own.unwrap_or_default();
        let same = self.best.filter(|best| best.is_about_same(&heard));
        let mut hops = heard.hops.saturating_add(1);
        match heard.stage {
            _ if own > heard.rank => self.stand(heard.term),
            // It has rebooted, and its followers have not missed it yet.
            Stage::Leading(beat) if heard.rank.id == own.id => {
                self.adopt(Claim { stage: Stage::Leading(beat.wrapping_add(1)), hops: 0, ..heard })
            }
            Stage::Standing(_) if heard.rank.id == own.id => self.adopt(Claim { hops: 0, ..heard }),
            Stage::Standing(reach) => {
                hops = same.map_or(hops, |same| same.hops.min(hops));
                let stage = Stage::Standing(reach.max(hops.ilog2() as u8));
                self.adopt(Claim { stage, hops, ..heard });
            }
            Stage::Leading(_) => self.adopt(Claim { hops, ..heard }),
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now >= self.relay.0 {
            self.relay = Deadline::default();
            if self.copies < REDUNDANCY || self.is_challenged || self.links.challenged.is_some() {
                self.broadcast(false);
                self.repeat_rarely_if_settled();
            }
        }
        match self.best.filter(|_| now >= self.due.0) {
            Some(best) if best.hops == 0 => {
                let beat = match best.stage {
                    Stage::Standing(_) => 0,
                    Stage::Leading(beat) => beat.wrapping_add(1),
                };
                self.adopt(Claim { stage: Stage::Leading(beat), ..best });
            }
            Some(_) if self.watchdog.may_ask() => self.ask(),
            Some(best) => self.begin(best.term.wrapping_add(1)),
            None => {}
        }
        self.alarm().wake_by(self.due.0.min(self.relay.0));
    }

    #[event(trickle)]
    fn transmit(&mut self) {
        self.broadcast(false);
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        if kind == Claim::KIND && core::mem::take(&mut self.is_sending_question) && result.is_err()
        {
            self.watchdog.take_back();
        }
    }

    #[task]
    fn report_start(&mut self) {
        self.election().started();
    }

    #[task]
    fn report_result(&mut self) {
        if let Some(Belief { leader, is_leader }) = self.result {
            self.election().elect_done(leader, is_leader);
        }
    }

    fn begin(&mut self, term: u32) {
        if self.best.is_some() {
            self.probe().noticed();
            self.probe().tally("terms begun");
        }
        self.read_score();
        self.stand(term);
    }

    fn read_score(&mut self) {
        let score = self.score().get();
        self.own = self.own.map(|own| Rank { score, ..own });
    }

    fn stand(&mut self, term: u32) {
        let (rank, stage) = (self.own.unwrap_or_default(), Stage::Standing(FIRST_REACH));
        self.adopt(Claim { term, rank, stage, ..Claim::default() });
    }

    /// Makes a claim its own. The last result stands until the claim has won.
    fn adopt(&mut self, claim: Claim) {
        let earlier = self.best.replace(Claim { is_asking: false, ..claim });
        let same = earlier.filter(|earlier| earlier.is_about_same(&claim));
        let (now, slot, period) = (self.alarm().now(), self.slot(), self.period());
        if earlier.is_none() {
            self.post(Task::ReportStart);
        }
        if same.is_some() {
            self.watchdog.answered();
        } else {
            self.watchdog.restart();
            self.stood_at = now;
        }

        self.wait(match claim.stage {
            // If its claim is still spreading, the next report takes twice as long as this one did.
            Stage::Standing(_) if claim.hops == 0 => {
                WAIT_FOR_RIVALS * slot + 2 * (now - self.stood_at)
            }
            Stage::Leading(_) if claim.hops == 0 => period,
            // Nearer motes ask first, and what they get then reaches the others in time.
            _ => period + (4 + 2 * Micros::from(claim.hops)) * slot,
        });
        (self.copies, self.links.challenged) = (0, None);
        self.relay_soon();

        if same.is_none_or(|same| same.has_won() != claim.has_won()) {
            // A claim that is still open is repeated often, so that no rival wins for lack of it.
            let (slots, doublings) = if claim.has_won() { (4, 16) } else { (2, 2) };
            let shortest = millis(slots * slot);
            self.is_settled = false;
            self.trickle().start(Pace { shortest, doublings, redundancy: REDUNDANCY });
            if claim.has_won() {
                self.result = Some(Belief { leader: claim.rank.id, is_leader: claim.hops == 0 });
                self.post(Task::ReportResult);
            }
        } else if !core::mem::replace(&mut self.is_settled, claim.has_won()) {
            self.repeat_rarely_if_settled();
        }
    }

    fn repeat_rarely_if_settled(&mut self) {
        if self.is_settled {
            let quiet = timing::quiet_period(&self.provision().profile());
            let shortest = millis(3 * self.period().max(quiet));
            self.trickle().start(Pace { shortest, doublings: 0, redundancy: CROWD });
        }
    }

    fn ask(&mut self) {
        // The answer to a neighbour's question is a broadcast too.
        if core::mem::take(&mut self.others_asking) < REDUNDANCY {
            self.broadcast(true);
        }
        let pause = self.question_pause();
        self.wait(pause / 2 + self.below(pause));
    }

    fn broadcast(&mut self, is_asking: bool) {
        let Some(best) = self.best else { return };
        let claim = Claim { is_asking, senders: self.links.take_heard(), ..best };
        self.is_challenged = false;
        if self.packets().send(BROADCAST, claim.to_packet()).is_ok() {
            self.is_sending_question = is_asking;
            self.probe().sent(claim.traffic());
            self.probe().hopped(claim.traffic());
        } else if is_asking {
            self.watchdog.take_back();
        }
    }

    fn relay_soon(&mut self) {
        if self.relay.0 == NEVER {
            let slot = self.slot();
            self.relay.0 = self.alarm().now() + self.below(slot);
            self.copies = 0;
            self.alarm().wake_by(self.relay.0);
        }
    }

    fn wait(&mut self, time: Micros) {
        self.due.0 = self.alarm().now().saturating_add(time);
        self.alarm().wake_by(self.due.0);
    }

    fn below(&mut self, bound: Micros) -> Micros {
        self.random().below(bound.try_into().unwrap_or(u32::MAX)).into()
    }

    fn slot(&mut self) -> Micros {
        timing::slot(&self.provision().profile())
    }

    fn period(&mut self) -> Micros {
        timing::period(&self.provision().profile())
    }

    fn question_pause(&mut self) -> Micros {
        (self.period() / QUESTIONS_PER_PERIOD).max(2 * self.slot())
    }
}

fn millis(time: Micros) -> u32 {
    (time / 1000).try_into().unwrap_or(u32::MAX)
}
