//! All that is outside the motes and the medium: time, counts, the trace and the observers.

use std::borrow::Cow;
use std::sync::Arc;

use motenet_components::interfaces::{Belief, Profile, Traffic};
use motenet_components::model::{Description, Micros, NEVER};
use motenet_topologies::Graph;

use super::Batteries;
use super::clocks::Clocks;
use super::event::{Event, Kind};
use super::hearers::Hearers;
use super::ideal_links::IdealLinks;
use super::queue::Queue;
use crate::engine::devices::Devices;
use crate::network::{DeliveryRule, Dynamics, FaintLinks, Links, Profiles};
use crate::observe::outcome::{Frames, Messages, Violation};
use crate::observe::trace::{Record, What};
use crate::observe::{
    Change, Deliveries, Knowledge, Leadership, Metrics, Participation, Spent, Timekeeping,
};
use crate::scenario::Time;
use crate::{Error, Layout, Scenario, stream};
use rand::RngCore;
use rustc_hash::{FxHashMap, FxHashSet};

/// Everything outside the motes: the clock, the event queue, the network and the observers.
pub(crate) struct World {
    pub(crate) queue: Queue,
    /// How many more events may happen.
    pub(crate) fuel: u64,
    /// The mote whose program ran last.
    pub(crate) running: u32,
    pub(crate) ideal_links: IdealLinks,
    pub(crate) hash: u64,
    /// By [`Traffic`].
    pub(crate) sent: [u64; 4],
    pub(crate) hopped: [u64; 4],
    pub(crate) late: u64,
    pub(crate) frames: Frames,
    pub(crate) hearers: Hearers,
    pub(crate) layout: Arc<Layout>,
    pub(crate) profiles: Profiles,
    pub(crate) devices: Devices,
    pub(crate) batteries: Batteries,
    pub(crate) links: Links,
    /// What follows a trace, movement or fading.
    pub(crate) dynamics: Option<Box<Dynamics>>,
    faint_links: Option<FaintLinks>,
    delivery_rule: DeliveryRule,
    pub(crate) clocks: Clocks,
    /// By mote: when the alarm that is in the queue rings.
    pub(crate) alarms: Vec<Micros>,
    /// By mote: its boots and crashes together, so odd while it is up.
    pub(crate) lives: Vec<u32>,
    /// By mote: how many random numbers it has drawn.
    pub(crate) draws: Vec<u32>,
    /// By mote, last first: what its next draws are to be.
    pub(crate) scripted_draws: FxHashMap<u32, Vec<u32>>,
    /// Set while the checker takes a step.
    pub(crate) chosen_draws: Option<Draws>,
    pub(crate) random_family: u64,
    /// Alarms, boots, faults and readings that are still to come.
    pub(crate) awaited: usize,
    pub(crate) last_activity: Micros,
    /// The longest that a message may take over a link without missing a round. It is `NEVER` without rounds.
    pub(crate) deadline: Micros,
    pub(crate) leadership: Option<Leadership>,
    /// Where the election is one that was found in the app.
    pub(crate) participation: Option<Participation>,
    /// The motes whose apps report their beliefs themselves.
    pub(super) speak_for_themselves: FxHashSet<u32>,
    pub(crate) deliveries: Deliveries,
    pub(crate) timekeeping: Timekeeping,
    /// When each mote that has a parent chose it. It is kept only where motes have batteries.
    pub(crate) routes: FxHashMap<u32, Micros>,
    pub(crate) metrics: Metrics,
    pub(crate) has_read: Knowledge,
    pub(crate) broken_assumptions: Vec<String>,
    pub(crate) violation: Option<Violation>,
    /// Nothing more is to happen.
    pub(crate) halted: bool,
    pub(crate) trace: Option<Vec<Record>>,
    /// Of the programs that run, for the names of their messages.
    pub(crate) descriptions: Vec<&'static Description>,
}

/// The draws of one step.
pub(crate) struct Draws {
    /// The results that the first ones are to have.
    pub(crate) script: Vec<u32>,
    /// The bound and result of each so far.
    pub(crate) made: Vec<(u32, u32)>,
}

impl Draws {
    #[cold]
    fn replace(&mut self, bound: u32, result: u32) -> u32 {
        let result = self.script.get(self.made.len()).copied().unwrap_or(result);
        self.made.push((bound, result));
        result
    }
}

impl World {
    /// At time 0, with no mote up, no fuel and nobody watching.
    pub(crate) fn new(
        scenario: &Scenario,
        layout: Arc<Layout>,
        ideal_links: IdealLinks,
        profiles: Profiles,
        app: &Description,
    ) -> Result<Self, Error> {
        let motes = layout.motes().len();
        Ok(Self {
            queue: Queue::new(),
            fuel: 0,
            running: 0,
            hash: 0,
            sent: [0; 4],
            hopped: [0; 4],
            late: 0,
            frames: Default::default(),
            hearers: Default::default(),
            devices: Devices::new(scenario, &layout, app)?,
            batteries: Default::default(),
            links: Default::default(),
            dynamics: None,
            faint_links: FaintLinks::of(scenario),
            delivery_rule: DeliveryRule::of(scenario),
            clocks: Default::default(),
            alarms: vec![NEVER; motes],
            lives: vec![0; motes],
            draws: vec![0; motes],
            scripted_draws: Default::default(),
            chosen_draws: None,
            random_family: stream(scenario.seed(), "motes").next_u64(),
            awaited: 0,
            last_activity: 0,
            deadline: NEVER,
            leadership: None,
            participation: None,
            speak_for_themselves: Default::default(),
            deliveries: Default::default(),
            timekeeping: Default::default(),
            routes: Default::default(),
            metrics: Default::default(),
            has_read: Default::default(),
            broken_assumptions: Vec::new(),
            violation: None,
            halted: false,
            trace: None,
            descriptions: Vec::new(),
            ideal_links,
            profiles,
            layout,
        })
    }

    /// The emulated time.
    #[inline(always)]
    pub(crate) fn now(&self) -> Micros {
        self.queue.now()
    }

    /// The time on a mote's own clock.
    #[inline]
    pub(crate) fn local_time(&self, mote: u32) -> Micros {
        self.clocks.local(mote, self.now())
    }

    /// When a mote's own clock reaches a deadline: now at the earliest, or [`NEVER`].
    #[inline]
    pub(crate) fn true_time(&self, mote: u32, deadline: Micros) -> Micros {
        // Half the range is left for what happens after the last alarm.
        let time = self.clocks.global(mote, deadline);
        if time > NEVER / 2 { NEVER } else { time.max(self.now()) }
    }

    /// Whether the mote has booted and has not crashed since.
    #[inline]
    pub(crate) fn is_up(&self, mote: u32) -> bool {
        self.lives[mote as usize] % 2 == 1
    }

    /// Whether both ends of a link are up, and faults have left it working both ways.
    pub(crate) fn are_linked(&self, a: u32, b: u32) -> bool {
        self.is_up(a) && self.is_up(b) && self.links.spares(self.layout.topology(), a, b)
    }

    /// The links that work both ways between motes that are up.
    pub(crate) fn working_links(&self) -> Graph {
        let works = |&(a, b): &(u32, u32)| self.are_linked(a, b);
        Graph::from_edges(self.layout.motes().len(), self.links.pairs(&self.layout).filter(works))
    }

    /// Whether those join every mote to all others of its component.
    pub(crate) fn has_only_cliques(&self) -> bool {
        let links = self.working_links();
        let pairs = |members: &Vec<u32>| members.len() * (members.len() - 1) / 2;
        links.components().members().iter().map(pairs).sum::<usize>() == links.edge_count()
    }

    pub(crate) fn has_booted(&self, mote: u32) -> bool {
        self.lives[mote as usize] > 0
    }

    /// How often a mote has crashed.
    #[inline]
    pub(crate) fn crashes(&self, mote: u32) -> u32 {
        self.lives[mote as usize] / 2
    }

    /// Asks for a `Medium::event`, now or later. Events of one time keep their order.
    #[inline]
    pub(crate) fn schedule(&mut self, time: Micros, mote: u32, tag: u64) {
        self.queue.push(time, Event::new(Kind::Medium, mote, tag));
    }

    /// Asks for a `devices::complete`, unless the mote crashes first.
    pub(crate) fn schedule_device(&mut self, time: Micros, mote: u32) {
        self.expect(time, Kind::Reading, mote, self.crashes(mote).into());
    }

    /// Queues an event that keeps the run going.
    pub(crate) fn expect(&mut self, time: Micros, kind: Kind, mote: u32, number: u64) {
        self.awaited += 1;
        self.queue.push(time, Event::new(kind, mote, number));
    }

    /// A draw from `0..bound`, from the mote's own stream.
    #[inline]
    pub(crate) fn draw(&mut self, mote: u32, bound: u32) -> u32 {
        let drawn = &mut self.draws[mote as usize];
        *drawn = drawn.wrapping_add(1);
        let bits =
            crate::streams::mix(self.random_family, u64::from(mote) << 32 | u64::from(*drawn));
        let result = crate::streams::below(bits, bound.into()) as u32;
        self.chosen_draws.as_mut().map_or(result, |draws| draws.replace(bound, result))
    }

    /// Sets the clock to any time, and forgets the events to come and what has gone wrong.
    pub(crate) fn rewind(&mut self, now: Micros) {
        self.queue = Queue::new();
        self.queue.set_limit(now);
        self.queue.idle();
        (self.clocks, self.violation, self.halted) = Default::default();
        self.broken_assumptions.clear();
    }

    /// Adds a word to the trace hash.
    #[inline(always)]
    pub(crate) fn digest(&mut self, word: u64) {
        self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    /// Whether records are being kept.
    #[inline(always)]
    pub(crate) fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// Adds to the trace, if one is kept.
    #[inline(always)]
    pub(crate) fn record(
        &mut self,
        mote: impl Into<Option<u32>>,
        what: impl FnOnce(&Self) -> What,
    ) {
        if self.is_tracing() {
            let record = Record { time: self.now(), mote: mote.into(), what: what(self) };
            self.trace.get_or_insert_default().push(record);
        }
    }

    /// An app's packet in words.
    pub(crate) fn describe(&self, bytes: &[u8]) -> String {
        let kind = bytes
            .first()
            .and_then(|&kind| self.descriptions.iter().find_map(|app| app.message(kind)));
        let mut text = String::new();
        match kind.map(|kind| (kind.describe)(bytes, &mut text)) {
            Some(Ok(())) => text,
            _ => format!("{bytes:02x?}"),
        }
    }

    /// Whether anybody asks for [`Self::handed_over`].
    pub(crate) fn counts_late_messages(&self) -> bool {
        self.deadline != NEVER
    }

    /// A message that an app gave to a link at `sent_at` has reached the app of `mote`.
    #[inline]
    pub(crate) fn handed_over(&mut self, mote: u32, sent_at: Micros) {
        let now = self.now();
        if now - sent_at > self.deadline && now - sent_at > self.profile(mote).link_delay {
            self.late += 1;
            self.leadership.iter_mut().for_each(|leadership| leadership.last_missed_round = now);
        }
    }

    /// What a mote is told.
    #[inline(always)]
    pub(crate) fn profile(&self, mote: u32) -> Profile {
        self.profiles.of(&self.layout, mote)
    }

    /// Notes that what the app counts on, such as "links are first in, first out", did not hold.
    pub(crate) fn assumption_broken(&mut self, what: &str) {
        if !self.broken_assumptions.iter().any(|known| known == what) {
            self.broken_assumptions.push(what.into());
        }
    }

    /// Notes a violation, unless there has been one. The run goes on.
    pub(crate) fn violate(&mut self, property: &'static str, mote: Option<u32>, text: &str) {
        self.violate_at(self.now(), property, mote, text);
    }

    pub(crate) fn violate_at(
        &mut self,
        time: Micros,
        property: &'static str,
        mote: Option<u32>,
        text: &str,
    ) {
        self.violation.get_or_insert_with(|| Violation {
            property,
            time,
            mote,
            text: format!("at {}: {text}", Time(time)),
        });
    }

    /// Lets no further event happen.
    pub(crate) fn halt(&mut self) {
        self.halted = true;
        self.queue.clear();
    }

    /// What the algorithms have sent so far.
    pub(crate) fn messages(&self) -> Messages {
        let [election, announcement, wakeup, upkeep] = self.sent;
        let hops =
            self.hopped[Traffic::Election as usize] + self.hopped[Traffic::Announcement as usize];
        Messages { election, announcement, wakeup, upkeep, hops, late: self.late }
    }

    pub(crate) fn spent(&self) -> Spent {
        Spent { time: self.now(), messages: self.messages(), frames: self.frames.sent }
    }

    pub(crate) fn choose_parent(&mut self, mote: u32, parent: Option<u32>) {
        self.record(mote, |_| What::Parent(parent));
        if parent.is_some() && !self.batteries.is_empty() {
            self.routes.insert(mote, self.now());
        } else {
            self.routes.remove(&mote);
        }
    }

    /// What a mote last said about the leader.
    pub(crate) fn belief(&self, mote: u32) -> Option<Belief> {
        self.leadership.as_ref()?.belief(mote)
    }

    /// Every link with whether it works, if a trace is kept.
    pub(crate) fn traced_links(&self) -> Vec<(u32, u32, bool)> {
        let links = self.is_tracing().then(|| self.links.pairs(&self.layout)).into_iter().flatten();
        links.map(|(a, b)| (a, b, self.links.spares(self.layout.topology(), a, b))).collect()
    }

    /// Tells the observers that any motes and links may have come or gone.
    pub(crate) fn reshape(&mut self) {
        self.reshape_at(Change::Any, self.spent());
    }

    /// Tells them what has come or gone, at a moment since the last event.
    pub(crate) fn reshape_at(&mut self, change: Change, spent: Spent) {
        self.review_lasting_rivals(spent.time);
        self.participation.iter_mut().for_each(|it| it.is_disturbed = true);
        let Some(mut leadership) = self.leadership.take() else { return };
        let is_joined = |a, b| self.links.spares(self.layout.topology(), a, b);
        let is_there =
            |mote| self.is_up(mote) || !self.has_booted(mote) && !self.profiles.joins_late(mote);
        let relabelled = leadership.relabel(change, &self.links, is_there, is_joined, spent.time);
        let topology = self.layout.topology();
        // Where motes stand still, only those that have been relabelled can have other bridges than before.
        let is_still = topology.movement().is_none() && topology.trace().is_none();
        if let (Change::Mote(mote), Some(relabelled), true) = (change, relabelled, is_still) {
            let bridges = self.find_bridges(&leadership, Some(&relabelled.motes), spent.time);
            let is_joined = |a, b| self.links.spares(self.layout.topology(), a, b);
            leadership.reshape_around(mote, (relabelled, &bridges), &self.links, is_joined, spent);
        } else {
            let bridges = self.find_bridges(&leadership, None, spent.time);
            leadership.reshape(&bridges, spent);
        }
        let finding = self.violation.is_none().then(|| leadership.contest()).flatten();
        self.leadership = Some(leadership);
        if let Some(finding) = finding {
            self.violate(finding.property, finding.mote, &finding.text);
        }
    }

    /// Tells the observers which faint links join components at `time`, where the others are as they were.
    pub(crate) fn review_faint_links(&mut self, time: Micros) {
        let Some(mut leadership) = self.leadership.take() else { return };
        let bridges = self.find_bridges(&leadership, None, time);
        leadership.bridge(&bridges, Spent { time, ..self.spent() });
        self.leadership = Some(leadership);
    }

    /// Shows the observers the links between several leaders, unless they have seen them lately.
    /// It must come before whatever changes the leaders or the links.
    #[inline]
    pub(crate) fn review_lasting_rivals(&mut self, time: Micros) {
        if self.leadership.as_ref().is_some_and(|it| it.has_rivals_to_review(time)) {
            self.review_rivals(time);
        }
    }

    /// Shows them those links, even if they have seen them lately.
    pub(crate) fn review_rivals(&mut self, time: Micros) {
        let Some(leadership) = self.leadership.as_mut().filter(|it| it.has_rivals()) else {
            return;
        };
        let network = (&*self.layout, &self.links, self.dynamics.as_deref_mut());
        let links = self.delivery_rule.links(|mote| leadership.is_live(mote), network, time);
        leadership.review_rivals(links, time);
    }

    /// The faint links of a network that stands still.
    #[cfg(feature = "builtins")]
    pub(crate) fn faint_links(&self) -> Vec<(u32, u32)> {
        let (layout, links) = (&*self.layout, &self.links);
        let is_unlinked = |a, b| {
            !(links.neighbours(layout, a).contains(&b) && links.spares(layout.topology(), a, b))
        };
        let motes: Vec<_> = layout.motes().collect();
        let find = |it: FaintLinks| it.find(&motes, is_unlinked, (layout, links, None), self.now());
        self.faint_links.map(find).unwrap_or_default()
    }

    /// The faint links between components that these motes have. With no list of motes, it finds them all.
    fn find_bridges(
        &mut self,
        leadership: &Leadership,
        motes: Option<&[u32]>,
        time: Micros,
    ) -> Vec<(u32, u32)> {
        let Some(faint_links) = self.faint_links else { return Vec::new() };
        let components = leadership.true_components();
        let motes = motes.map_or_else(|| components.outside_the_largest().into(), Cow::Borrowed);
        let network = (&*self.layout, &self.links, self.dynamics.as_deref_mut());
        faint_links.find(&motes, |a, b| components.are_apart(a, b), network, time)
    }
}
