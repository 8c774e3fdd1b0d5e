//! The roles of a mote, and the rules that take it from one to another.
//!
//! Every mote:
//! - It answers a lesser claim with its own. A claim of a later term is the better, and within a term merit decides.
//! - It takes a better claim only from a neighbour that hears it, and asks any other to show that.
//! - It stands itself if it has more merit than that claim's candidate.
//!
//! | Role | Rules |
//! |---|---|
//! | Idle | It stands when the app asks, or when it hears a claim. |
//! | Candidate | It leads once it has met no better claim for a while. |
//! | Supporter | It follows once its candidate has won. It doubts if that takes a period. |
//! | Leader | It sends a heartbeat in each period. |
//! | Follower | It passes each heartbeat on to its children. It doubts if they stop. |
//! | Doubter | It follows again at the next heartbeat. It stands for the next term once no nearer mote answers. |
//!
//! A leader or follower knows its leader to be alive. If it hears of a later term whose candidate has less merit, it
//! raises the term of its own claim above that. So one mote's doubt unseats nobody.

use core::cmp::Ordering::{Equal, Greater, Less};

use super::note::Heard;
use super::schedule::Schedule;
use super::speech::Speech;
use super::suitor::Courtship;
use super::timing::Times;
use super::waker::Waking;
use super::watchdog::Parent;
use super::{Claim, Mandate, Rank, Score, Stage, Tenure, compare_serial};
use crate::prelude::*;

/// The slots that a candidate waits for rivals, if its claim does not travel far.
const WAIT_FOR_RIVALS: Micros = 28;
/// The slots that a candidate waits at least after it has heard a rival.
const CALM: Micros = 12;
/// Supporters report back when a claim has travelled 4 hops, then 8, and so on. A shorter way needs no report, since
/// [`WAIT_FOR_RIVALS`] covers it.
const FIRST_REACH: u8 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Role {
    #[default]
    Idle,
    Candidate,
    Supporter,
    Leader,
    Follower,
    Doubter,
}

#[state]
pub struct Lease {
    role: Role,
    /// This mote as a candidate, with its score when it entered the term. None until `init`.
    own: Option<Rank>,
    claim: Claim,
    /// Whether it has seen its leader win or send a heartbeat, and not only been told of it.
    has_seen_life: bool,
    /// The last election's result, which is kept until the next election is over.
    result: Option<Belief>,
    /// When a candidate wins, or a leader sends its heartbeat.
    due: Deadline,
    stood_at: Micros,
}

#[component(
    provides(election: LeaderElection),
    uses(
        speech: Speech,
        parent: Parent,
        courtship: Courtship,
        schedule: Schedule,
        waking: Waking,
        score: Score,
        tenure: Tenure,
        alarm: Alarm,
        provision: Provision,
        probe: Probe,
    ),
)]
impl Lease {
    #[command(election)]
    fn init(&mut self, id: Id) {
        let may_lead = self.provision().profile().may_lead;
        *self = Self { own: Some(Rank { may_lead, score: 0, id }), ..Self::default() };
        self.parent().release();
        self.courtship().stop();
        self.schedule().stop();
        self.waking().stop();
        self.speech().reset();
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
        match self.role {
            Role::Idle if self.own.is_none() => Err(Error::Fail),
            Role::Idle => {
                self.start();
                Ok(())
            }
            _ => Err(if self.claim.has_won() { Error::Already } else { Error::Busy }),
        }
    }

    #[event(speech)]
    fn heard(&mut self, heard: Heard) {
        if self.role == Role::Idle {
            self.start();
        }
        if self.claim.is_about_same(&heard.note.claim) {
            self.hear_own_side(heard);
        } else {
            self.hear_rival(heard);
        }
    }

    /// The sender has another candidate, or another term.
    fn hear_rival(&mut self, heard: Heard) {
        let (theirs, sticky) = (heard.note.claim, self.tenure().is_sticky());
        let (is_followed, mandate) = (self.speech().is_followed(), self.tenure().mandate());
        let own_merit = self.claim.merit(mandate, sticky, is_followed);
        let by_merit = theirs.merit(heard.mandate, sticky, heard.note.children > 0).cmp(&own_merit);
        if compare_serial(theirs.term, self.claim.term).then(by_merit) != Greater {
            self.correct(heard);
        } else if by_merit == Less && self.knows_leader_alive() && !heard.is_from_parent {
            self.hold(Claim { term: theirs.term.wrapping_add(1), ..self.claim });
            self.correct(heard);
        } else if self.is_about_self(theirs) {
            self.resume(theirs);
        } else if heard.doubts() || heard.is_to_us {
            // Do not follow the sender: its candidate may be dead, or reached only through this mote.
        } else {
            self.consider(heard);
        }
    }

    fn knows_leader_alive(&mut self) -> bool {
        match self.role {
            Role::Leader => true,
            Role::Follower => self.has_seen_life && self.parent().is_sure(),
            _ => false,
        }
    }

    fn correct(&mut self, heard: Heard) {
        self.speech().answer(heard);
        if self.knows_leader_alive() && heard.note.claim.has_won() {
            self.waking().insist(heard);
        }
        // While neighbours still have lesser claims, a better one may not have got through either.
        if self.role == Role::Candidate && !heard.note.claim.has_won() {
            let calm = self.alarm().now() + CALM * self.times().slot;
            self.due.0 = self.due.0.max(calm);
        }
    }

    fn consider(&mut self, heard: Heard) {
        let (theirs, is_believed) = (heard.note.claim, self.parent().believes(heard));
        // A doubter needs no link to the sender to stand in an election that has begun.
        let may_stand = is_believed || self.role == Role::Doubter && !theirs.has_won();
        if may_stand && self.would_beat(theirs, heard.mandate) {
            self.stand(theirs.term);
        } else if is_believed {
            self.follow(heard);
        } else if heard.is_awake() {
            self.courtship().court(heard.from.address);
        }
    }

    /// The sender has the same candidate or leader.
    fn hear_own_side(&mut self, heard: Heard) {
        let theirs = heard.note.claim;
        if compare_serial(theirs.term, self.claim.term) == Greater {
            self.hold(Claim { term: theirs.term, ..self.claim });
        }
        let progress = theirs.stage.compare(self.claim.stage);
        match (self.role, progress.then(self.claim.hops.cmp(&theirs.hops))) {
            (_, Equal) => {}
            (_, Less) => {
                // Answer only a sender that would stay behind: one that has not heard of the win, or a leader that has
                // rebooted. A follower catches up at the next heartbeat.
                let is_stuck = progress == Less && (!theirs.has_won() || theirs.hops == 0);
                if is_stuck || heard.asks_us() {
                    self.speech().answer(heard);
                }
                if heard.is_desperate() {
                    self.waking().insist(heard);
                }
            }
            (Role::Candidate | Role::Leader, Greater) => self.resume(theirs),
            (Role::Follower, Greater) if heard.doubts() && !heard.is_from_parent => {}
            (_, Greater) if progress == Greater && !self.claim.has_won() => self.advance(heard),
            (_, Greater) => {
                let is_wanted = progress == Greater || self.parent().prefers(heard);
                if is_wanted && self.parent().believes(heard) {
                    self.follow(heard);
                } else if self.role == Role::Doubter && !heard.doubts() && heard.is_awake() {
                    self.courtship().court(heard.from.address);
                }
            }
        }
    }

    /// The candidate that this mote supports has reached a later stage. The mote has a parent already, so it accepts
    /// that news from any neighbour. Only where radios sleep must it also learn when its parent sends.
    fn advance(&mut self, heard: Heard) {
        let claim = Claim { stage: heard.note.claim.stage, ..self.claim };
        let sleeps = self.times().sleeps();
        // A mote further from the candidate may be this one's descendant, and taking it as parent would make a loop.
        let may_be_parent = sleeps || heard.is_from_parent || heard.note.claim.hops <= claim.hops;
        if !claim.has_won() {
            self.hold(claim);
            self.speech().relay();
        } else if may_be_parent && self.parent().believes(heard) {
            self.follow(heard);
        } else if !sleeps {
            self.parent().expect_heartbeats();
            self.enter(Role::Follower, claim);
        } else if heard.is_awake() {
            self.courtship().court(heard.from.address);
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.due.0 {
            self.alarm().wake_by(self.due.0);
        } else if self.role == Role::Candidate
            && (self.courtship().is_under_way() || !self.waking().has_reached_sleepers())
        {
            let slot = self.times().slot;
            self.wait_until(now + 2 * slot);
        } else {
            self.lead(Claim { stage: self.claim.stage.next(), ..self.claim });
        }
    }

    #[event(parent)]
    fn overdue(&mut self) {
        self.role = Role::Doubter;
        self.waking().set_busy(true);
    }

    #[event(parent)]
    fn silent(&mut self) {
        self.probe().noticed();
        self.probe().tally("terms begun");
        self.read_score();
        self.stand(self.claim.term.wrapping_add(1));
    }

    fn start(&mut self) {
        self.post(Task::ReportStart);
        self.waking().start();
        self.read_score();
        self.stand(0);
    }

    fn would_beat(&mut self, theirs: Claim, mandate: Option<Mandate>) -> bool {
        if theirs.term != self.claim.term {
            self.read_score();
        }
        let (sticky, unelected) = (self.tenure().is_sticky(), mandate.map(|_| Mandate::default()));
        self.candidacy(theirs.term).merit(unelected, sticky, false)
            > theirs.merit(mandate, sticky, false)
    }

    fn follow(&mut self, heard: Heard) {
        let theirs = heard.note.claim;
        let is_same = self.claim.is_about_same(&theirs);
        let hops = theirs.hops.saturating_add(1);
        let stage = match theirs.stage {
            Stage::Standing(reach) => Stage::Standing(reach.max(hops.ilog2() as u8)),
            won => won,
        };
        let is_news = !is_same || theirs.stage != self.claim.stage;
        let role = match self.parent().follow(heard, is_news) {
            health if health.doubts() => Role::Doubter,
            _ if theirs.has_won() => Role::Follower,
            _ => Role::Supporter,
        };
        let term = if is_same { self.claim.term } else { theirs.term };
        self.enter(role, Claim { term, stage, hops, ..theirs });
    }

    fn stand(&mut self, term: u32) {
        self.stood_at = self.alarm().now();
        let claim = self.candidacy(term);
        self.resume(claim);
    }

    /// Takes up a claim about itself: one that has travelled further, or that is from before a reboot.
    fn resume(&mut self, claim: Claim) {
        let claim = Claim { hops: 0, ..claim };
        if claim.has_won() {
            return self.lead(Claim { stage: claim.stage.next(), ..claim });
        }
        // If its claim is still spreading, the next report comes after as long again as this one took.
        let (now, slot) = (self.alarm().now(), self.times().slot);
        if self.role != Role::Candidate {
            self.stood_at = now;
        }
        self.parent().release();
        self.enter(Role::Candidate, claim);
        self.wait_until(now + WAIT_FOR_RIVALS * slot + 3 * (now - self.stood_at) / 2);
    }

    fn lead(&mut self, claim: Claim) {
        let next = self.alarm().now().saturating_add(self.times().period);
        self.parent().release();
        self.schedule().lead(next);
        self.enter(Role::Leader, claim);
        self.wait_until(next);
    }

    fn enter(&mut self, role: Role, claim: Claim) {
        let (earlier, was) = (self.claim, core::mem::replace(&mut self.role, role));
        let is_same = was != Role::Idle && earlier.is_about_same(&claim);
        let is_news = !is_same || earlier.stage != claim.stage;
        self.has_seen_life = is_same && (is_news || self.has_seen_life);
        self.due = Deadline::default();
        self.hold(claim);
        self.waking().set_busy(!matches!(role, Role::Leader | Role::Follower));
        if !is_same || earlier.has_won() != claim.has_won() {
            self.courtship().stop();
            self.waking().spread_news(claim.has_won());
            self.speech().relay();
        } else if is_news && !claim.has_won() {
            self.speech().relay();
        } else if role == Role::Follower && (is_news || was == Role::Doubter) {
            if was == Role::Doubter {
                self.courtship().stop();
            }
            self.schedule().pass_on(was == Role::Doubter);
        }
        let belief = Belief { leader: claim.rank.id, is_leader: claim.hops == 0 };
        let result = claim.rank.may_lead.then_some(belief);
        if claim.has_won() && core::mem::replace(&mut self.result, result) != result {
            self.post(Task::ReportResult);
        }
    }

    fn hold(&mut self, claim: Claim) {
        self.claim = claim;
        self.speech().hold(claim);
        self.tenure().hold(claim);
    }

    #[task]
    fn report_start(&mut self) {
        self.election().started();
    }

    #[task]
    fn report_result(&mut self) {
        match self.result {
            Some(Belief { leader, is_leader }) => self.election().elect_done(leader, is_leader),
            None => self.election().leader_lost(),
        }
    }

    fn candidacy(&self, term: u32) -> Claim {
        let (rank, stage) = (self.own.unwrap_or_default(), Stage::Standing(FIRST_REACH));
        Claim { term, rank, stage, ..Claim::default() }
    }

    fn is_about_self(&self, claim: Claim) -> bool {
        self.own.is_some_and(|own| (own.id, own.may_lead) == (claim.rank.id, claim.rank.may_lead))
    }

    fn read_score(&mut self) {
        let score = self.score().get();
        self.own = self.own.map(|own| Rank { score, ..own });
    }

    fn wait_until(&mut self, time: Micros) {
        self.due = Deadline(time);
        self.alarm().wake_by(time);
    }

    fn times(&mut self) -> Times {
        Times::of(&self.provision().profile())
    }
}
