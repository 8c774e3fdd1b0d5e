//! Fills the tables by running the real code, and revises the guesses that a reaction refutes.

use std::ops::Range;
use std::sync::Arc;

use motenet_components::model::Message as _;
use motenet_components::net::frame::{CHECKSUM_BYTES, HEADER_BYTES};
use motenet_components::net::{LINK_KIND, Segment};
use motenet_components::prelude::*;
use motenet_radio_models::phy::airtime;
use rustc_hash::FxHashMap;

use super::host::{Cause, Effects, Host, Local};
use super::limits::Limits;
use super::medium::{Sent, StackInput};
use super::options::Timing;
use super::order::Order;
use super::state::GlobalState;
use super::stop::Stop;
use super::subject::{Goal, Subject};
use super::tables::{Content, Event, Guesses, Message, Occasion, Reaction, Tables};
use crate::engine::devices::CONVERSION;
use crate::observe::outcome::Violation;
use crate::scenario::TimeRange;
use crate::search::check::violation;
use crate::{Error, Layout};

/// Of a draw with more results than this, only the least, the greatest and the seed's are tried.
pub(super) const MOST_RESULTS: u32 = 16;
/// A draw with at least this many results is meant never to come twice, and is not varied.
const UNIQUE: u32 = 1 << 31;
/// The longest delay is divided into at most this many steps of time.
const MOST_TICKS: Micros = 20;

pub(super) struct Learner {
    pub(crate) tables: Tables,
    /// Whether a guess has been revised since the search began.
    pub(crate) has_revised: bool,
    /// By mote, as last tested: its first state, and the motes that its start is sure to wake.
    pub(crate) spreading: Vec<(u32, Vec<u32>)>,
    order: Order,
    host: Host,
    /// By mote and id: the local state before its first step.
    first: FxHashMap<(u32, Id), u32>,
    /// The most bytes that it may take.
    pub(crate) memory: usize,
    /// The bytes that reactions hold on the heap.
    heap: usize,
}

impl Learner {
    pub(crate) fn new(subject: &Arc<Subject>, order: &Order, memory: usize) -> Result<Self, Stop> {
        let ends = subject.link_delays().flat_map(|delay| [delay.min, delay.max]);
        let common = Some(ends.fold(0, gcd)).filter(|&tick| tick > 0).unwrap_or(1000);
        let is_too_fine = subject.delays.max / common > MOST_TICKS;
        let tick = if is_too_fine { subject.delays.max / (MOST_TICKS / 2) } else { common };
        let guesses = Guesses {
            reduces: false,
            starts_first: false,
            is_used: vec![false; subject.layout.wires().len()],
            inputs: vec![0; subject.layout.motes().len()],
            tick: subject.needs_ticks().then_some(tick),
            are_final: false,
        };
        let tables = Tables {
            subject: subject.clone(),
            guesses,
            limits: Limits::default(),
            first: Vec::new(),
            locals: Default::default(),
            contents: Default::default(),
            messages: Default::default(),
            reactions: Vec::new(),
            known: Default::default(),
            sound_views: Default::default(),
        };
        let host = Host::new(subject, order.listed())?;
        let (order, first) = (order.clone(), Default::default());
        let mut learner = Self {
            tables,
            has_revised: false,
            spreading: Vec::new(),
            order,
            host,
            first,
            memory,
            heap: 0,
        };
        learner.seat_motes()?;
        Ok(learner)
    }

    /// Goes on to another order of ids.
    pub(crate) fn relabel(&mut self, order: &Order) -> Result<(), Stop> {
        // A link's weight includes the neighbour's id. Once a mote has read one, its reactions are
        // valid for that order alone.
        if self.has_read_weights() {
            let mut fresh = Self::new(&self.tables.subject, order, self.memory)?;
            fresh.tables.limits |= self.tables.limits;
            std::mem::swap(&mut fresh.tables.guesses, &mut self.tables.guesses);
            fresh.host.simulation.world_mut().has_read = self.host.simulation.world().has_read;
            *self = fresh;
            return Ok(());
        }
        let kept = self.order.ids.iter().zip(&order.ids).take_while(|(old, new)| old == new);
        self.tables.first.truncate(kept.count());
        self.order.ids.clone_from(&order.ids);
        self.seat_motes()
    }

    fn has_read_weights(&self) -> bool {
        self.host.simulation.world().has_read.weights
    }

    /// Whether a mote has asked if all start together.
    pub(crate) fn has_read_start(&self) -> bool {
        self.host.simulation.world().has_read.start
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        let Tables { locals, contents, messages, reactions, known, sound_views, .. } = &self.tables;
        let in_set = |count: usize, size: usize| count * (size + 32);
        in_set(locals.len(), size_of::<Local>())
            + in_set(contents.len(), size_of::<Content>())
            + in_set(messages.len(), size_of::<Message>())
            + size_of_val(&reactions[..])
            + known.capacity() * 48
            + sound_views.bytes()
            + self.host.bytes
            + self.heap
    }

    /// The network, with the ids in use.
    pub(crate) fn layout(&mut self) -> Result<Arc<Layout>, Stop> {
        self.update_host()?;
        Ok(self.host.simulation.layout().clone())
    }

    /// A packet in words.
    pub(crate) fn describe(&self, packet: &Packet) -> String {
        match Segment::split_first(packet) {
            Some((_, [])) => "link ack".into(),
            split => self.host.simulation.world().describe(split.map_or(packet, |(_, rest)| rest)),
        }
    }

    /// Gives each mote that lacks one its first state. In an election it has booted by then, and in
    /// other apps it has not.
    fn seat_motes(&mut self) -> Result<(), Stop> {
        for mote in self.tables.subject.layout.motes().skip(self.tables.first.len()) {
            let id = self.order.ids[mote as usize];
            let number = match self.first.get(&(mote, id)) {
                Some(&number) => number,
                None => {
                    let mut local = Local::new(mote, id);
                    if self.tables.subject.goal == Goal::Election {
                        self.initialize(&mut local)?;
                    }
                    let number = self.tables.locals.insert_full(local).0 as u32;
                    *self.first.entry((mote, id)).or_insert(number)
                }
            };
            self.tables.first.push(number);
        }
        Ok(())
    }

    fn initialize(&mut self, local: &mut Local) -> Result<(), Stop> {
        let effects = self.run(local, (Cause::Boot, 0), &[])?;
        let draws = effects.draws.iter().any(|&(bound, _)| (1..UNIQUE).contains(&bound));
        let reason = match effects.violation {
            Some(violation) => format!("it fails in `init` ({})", violation.text),
            None if draws || !effects.sent.is_empty() => "it sends or draws in `init`".into(),
            None => return Ok(()),
        };
        let name = self.tables.subject.app.name;
        Err(Error::Unsuitable(format!("{name} cannot be checked: {reason}")).into())
    }

    /// Sets the simulation up again, if it has other ids than the order.
    fn update_host(&mut self) -> Result<(), Stop> {
        if self.host.simulation.layout().ids() != self.order.ids {
            self.host.relabel(&self.tables.subject, self.order.listed())?;
        }
        Ok(())
    }

    fn run(
        &mut self,
        local: &mut Local,
        cause: (Cause, Micros),
        script: &[u32],
    ) -> Result<Effects, Stop> {
        // Setting up costs far more than a step, and only a weight tells a mote of others' ids.
        if self.host.simulation.layout().id(local.mote) == local.id && !self.has_read_weights() {
            let mut after = *local;
            let effects = self.host.run(&self.tables.subject, &mut after, cause, script);
            if !self.has_read_weights() {
                *local = after;
                return Ok(effects);
            }
        }
        self.update_host()?;
        Ok(self.host.run(&self.tables.subject, local, cause, script))
    }

    pub(crate) fn test_invariants(
        &mut self,
        state: &GlobalState,
        last: Option<u32>,
    ) -> Result<(), Stop> {
        self.update_host()?;
        let locals: Vec<_> = self.tables.locals_of(state).copied().collect();
        let mote = last.or(locals.iter().find(|local| local.is_up()).map(|local| local.mote));
        let moment = (mote.unwrap_or(0), state.now);
        let found = self.host.test_invariants(&locals, moment, last.is_none());
        found.map_or(Ok(()), |violation| Err(violation.into()))
    }

    /// The numbers of the reactions of a mote in `local`, which are learned if they are new.
    #[inline]
    pub(crate) fn reactions(
        &mut self,
        local: u32,
        event: Event,
        now: Micros,
    ) -> Result<Range<u32>, Stop> {
        self.tables.known(local, event, now).map_or_else(|| self.learn(local, event, now), Ok)
    }

    /// Finds each reaction of a mote in `local`, by trying the results of its draws in turn.
    #[cold]
    fn learn(&mut self, local: u32, event: Event, now: Micros) -> Result<Range<u32>, Stop> {
        let (before, first) = (*self.tables.local(local), self.tables.reactions.len() as u32);
        let mut scripts = vec![(before.is_fast, Vec::new())];
        if before.lives == 0 && self.tables.subject.drift > 0.0 {
            scripts.push((true, Vec::new()));
        }
        while let Some((is_fast, script)) = scripts.pop() {
            let mut after = before;
            after.is_fast = is_fast;
            let mut effects = match self.cause(event) {
                None => {
                    after = match event {
                        Event::CutOff => before.cut_off(),
                        _ => self.host.crash(&before),
                    };
                    Effects::default()
                }
                Some(_) if before.halted || !before.is_up() && event != Event::Boot => {
                    Effects::default()
                }
                Some(cause) => self.run(&mut after, (cause, now), &script)?,
            };
            let draws = self.vary(&mut after, &effects.draws, script.len(), &mut scripts);
            after.started |= event == Event::Start;
            if after.halted {
                after = before.halted();
                effects = Effects::default();
            }
            let reaction = self.reaction(&before, after, effects, draws, now)?;
            self.heap += 4 * (reaction.sends.capacity() + reaction.draws.capacity()) + 16;
            self.tables.reactions.push(reaction);
            if self.bytes() > self.memory {
                return Err(Stop::OutOfMemory);
            }
        }
        let reactions = first..self.tables.reactions.len() as u32;
        self.tables.known.insert(Occasion::new(local, event, now), reactions.clone());
        Ok(reactions)
    }

    /// What the real code is run with. None for a fault, which runs no code.
    fn cause(&self, event: Event) -> Option<Cause> {
        Some(match event {
            Event::Crash | Event::CutOff => return None,
            Event::Boot => Cause::Boot,
            Event::Start => Cause::Start,
            Event::Alarm => Cause::Alarm,
            Event::LinkAlarm => Cause::Stack(StackInput::Alarm),
            Event::Arrival { content } => match self.tables.contents[content as usize] {
                Content::Link(port, packet) => Cause::Link(port, packet),
                Content::Packet(from, packet) => {
                    Cause::Stack(StackInput::Receive(from as Address, packet))
                }
                Content::SendDone(kind) => Cause::Stack(StackInput::SendDone(kind)),
                Content::Reading => Cause::Reading,
            },
        })
    }

    /// Adds a script for each other result of the draws after the first `scripted`.
    /// Returns the results of all that are varied.
    fn vary(
        &mut self,
        local: &mut Local,
        draws: &[(u32, u32)],
        scripted: usize,
        scripts: &mut Vec<(bool, Vec<u32>)>,
    ) -> Vec<u32> {
        let (Tables { subject, limits, .. }, mut varied) = (&mut self.tables, Vec::new());
        for (place, &(bound, result)) in draws.iter().enumerate().filter(|(_, draw)| draw.0 > 0) {
            if bound >= UNIQUE {
                limits.unique_draws = true;
                continue;
            } else if local.varied == subject.rounds {
                limits.draws = true;
                // An election that is sure to end only by chance would go on for ever.
                local.halted = subject.goal == Goal::Election && !subject.has_stack;
                continue;
            }
            local.varied += 1;
            varied.push(result);
            limits.wide_draws |= bound > MOST_RESULTS;
            let step = if bound > MOST_RESULTS { bound as usize - 1 } else { 1 };
            for other in
                (0..bound).step_by(step).filter(|&other| place >= scripted && other != result)
            {
                let script = draws[..place].iter().map(|draw| draw.1).chain([other]).collect();
                scripts.push((local.is_fast, script));
            }
        }
        varied
    }

    fn reaction(
        &mut self,
        before: &Local,
        mut after: Local,
        effects: Effects,
        draws: Vec<u32>,
        now: Micros,
    ) -> Result<Reaction, Stop> {
        let is_election = self.tables.subject.goal == Goal::Election;
        let (id, mut found) = (after.id, effects.violation);
        let misuse = |deed| Some(violation("interface", format!("mote {id} {deed}")));
        for belief in effects.beliefs {
            after.started = is_election;
            found = match (std::mem::replace(&mut after.belief, belief), belief) {
                _ if !is_election || found.is_some() => found,
                (Some(_), None) => misuse("starts again after its result"),
                (Some(_), Some(_)) => misuse("signals `elect_done` a second time"),
                (None, _) => None,
            };
        }
        let mut sends = Vec::new();
        effects.sent.iter().for_each(|&sent| self.send(after.mote, sent, now, &mut sends));
        if effects.reads {
            sends.push(self.post_to_self(after.mote, Content::Reading, now, CONVERSION));
        }
        sends.sort_by_key(|&sent| self.tables.message(sent).queue());
        [after.alarm.0, after.link_alarm.0].into_iter().for_each(|due| self.fit_ticks(due));
        if found.is_none() && after.started && !self.tables.locals.contains(&after) {
            found = self.test_restart(&after, now)?;
        }
        Ok(Reaction {
            mote: after.mote,
            changes_belief: after.belief != before.belief,
            // A state that fails a test is not stored, since a stored state is never tested again.
            local: self.tables.locals.insert_full(if found.is_some() { *before } else { after }).0
                as u32,
            sends,
            draws,
            election_messages: effects.election_messages,
            violation: found.map(Box::new),
        })
    }

    /// The app may call `elect` at any time, but the search leaves that out once a mote has
    /// started. This tests that such a call would do nothing.
    fn test_restart(&mut self, local: &Local, now: Micros) -> Result<Option<Violation>, Stop> {
        if local.halted || local.alarm.0 <= now {
            return Ok(None);
        }
        let mut again = *local;
        let Effects { sent, beliefs, violation: found, .. } =
            self.run(&mut again, (Cause::Start, now), &[])?;
        let acts = again != *local || !sent.is_empty() || !beliefs.is_empty() || found.is_some();
        let deed = "has started, yet would act on `elect`, or on an alarm that is not its own";
        Ok(acts.then(|| violation("interface", format!("mote {} {deed}", local.id))))
    }

    fn send(&mut self, from: u32, sent: Sent, now: Micros, sends: &mut Vec<u32>) {
        let subject = self.tables.subject.clone();
        match sent {
            Sent::Link(port, packet) => {
                let peer = subject.layout.peers(from)[usize::from(port)];
                let wire = subject.layout.wire(peer.mote, peer.port);
                let was_used = std::mem::replace(&mut self.tables.guesses.is_used[wire], true);
                self.tables.guesses.inputs[peer.mote as usize] += u32::from(!was_used);
                self.has_revised |= !was_used && self.tables.reduces_by_wires();
                let (content, delay) =
                    (Content::Link(peer.port, packet), subject.delay(from, peer.mote));
                sends.push(self.post([from, peer.mote, peer.port.into()], content, now, delay));
            }
            Sent::Packet(address, packet) => {
                for link in subject.layout.topology().links_from(from).filter(|link| link.usable) {
                    if address == BROADCAST || u32::from(address) == link.to {
                        let (content, to) = (Content::Packet(from, packet), link.to);
                        sends.push(self.post(
                            [from, to, from],
                            content,
                            now,
                            subject.delay(from, to),
                        ));
                    }
                }
                if packet[0] != LINK_KIND {
                    let time = airtime(HEADER_BYTES + packet.len() + CHECKSUM_BYTES);
                    sends.push(self.post_to_self(from, Content::SendDone(packet[0]), now, time));
                }
            }
        }
    }

    fn post_to_self(&mut self, mote: u32, content: Content, now: Micros, time: Micros) -> u32 {
        let lane = u32::MAX - u32::from(content == Content::Reading);
        self.post([mote, mote, lane], content, now, TimeRange { min: time, max: time })
    }

    fn post(
        &mut self,
        [from, to, lane]: [u32; 3],
        content: Content,
        now: Micros,
        delay: TimeRange,
    ) -> u32 {
        let [earliest, latest] = match self.tables.subject.timing {
            Timing::Asynchronous => [0; 2],
            Timing::LockStep => [now + delay.max; 2],
            Timing::Timed => [now + delay.min, now + delay.max],
        };
        [earliest, latest].into_iter().for_each(|time| self.fit_ticks(time));
        let content = self.tables.contents.insert_full(content).0 as u32;
        let message = Message { from, to, lane, content, earliest, latest };
        self.tables.messages.insert_full(message).0 as u32
    }

    /// Where every deadline lies on a tick, ticks give every order of events that any times can
    /// (Henzinger, Manna and Pnueli, 1992). So ticks are made finer, as far as that can be
    /// afforded.
    fn fit_ticks(&mut self, due: Micros) {
        let Tables { subject, guesses, limits, .. } = &mut self.tables;
        let Some(tick) = guesses.tick.filter(|&tick| due != NEVER && !due.is_multiple_of(tick))
        else {
            return;
        };
        let finer = gcd(tick, due);
        let is_affordable =
            subject.goal == Goal::Election && subject.delays.max / finer <= MOST_TICKS;
        if is_affordable && !guesses.are_final && !limits.between_ticks {
            (guesses.tick, self.has_revised) = (Some(finer), true);
        } else {
            limits.between_ticks = true;
        }
    }
}

fn gcd(a: Micros, b: Micros) -> Micros {
    if b == 0 { a } else { gcd(b, a % b) }
}
