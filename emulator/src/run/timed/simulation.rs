//! One run, from its first event to its outcome.

use std::path::Path;
use std::sync::Arc;

use motenet_components::interfaces::Profile;
use motenet_components::model::{Component, Id, Micros, NEVER};

use super::batteries::Drain;
use super::ending::Ending;
use super::faults::Faults;
use super::invariants::Invariants;
use super::monitor::Monitor;
use crate::engine::{Input, MoteContext, Motes, Platform, Program, World};
use crate::error::refuse;
use crate::observe::outcome::Outcome;
use crate::observe::trace::{Charges, Chronicle, Record};
use crate::run::stabilize::{Deployment, Legitimacy};
use crate::scenario::Time;
use crate::{Error, Layout};

/// Motes are given by number; [`Layout`] turns ids into numbers.
pub struct Simulation {
    pub(super) platform: Platform,
    pub(crate) motes: Box<dyn Motes>,
    pub(super) faults: Faults,
    pub(super) drain: Drain,
    pub(super) app: &'static str,
    pub(super) invariants: Invariants,
    /// Where the motes run a rule set: what installs and corrupts it, and its observer.
    pub(super) deployment: Option<Box<Deployment>>,
    pub(super) legitimacy: Option<Box<Legitimacy>>,
    pub(super) seed: u64,
    pub(super) monitor: Monitor,
    pub(super) duration: Option<Micros>,
    pub(super) ending: Ending,
    pub(super) budget: u64,
    /// The time of the last boot or fault that the scenario plans.
    pub(crate) last_planned: Micros,
    pub(super) has_started: bool,
    /// The stacks only retry messages that will never get through, and nothing else is to come.
    pub(super) has_stalled: bool,
}

impl Simulation {
    /// Runs to the end. It fails if a fault cannot happen, or a file cannot be written.
    pub fn run(mut self) -> Result<Outcome, Error> {
        // From here on nothing can interfere but what is planned.
        self.platform.world.ideal_links.plain = self.is_plain();
        while self.proceed(u64::MAX)? {}
        self.finish()
    }

    /// Whether it is on ideal links, and nothing that is planned or watched needs more of a message than its bytes.
    pub(super) fn is_plain(&self) -> bool {
        let Platform { world, medium } = &self.platform;
        !self.has_started
            && medium.is_none()
            && self.faults.waiting.is_empty()
            && world.batteries.is_empty()
            && world.profiles.last_boot() == 0
            && world.ideal_links.are_alike()
            && world.ideal_links.delay_bound() <= world.deadline
            && !world.is_tracing()
            && !self.invariants.watch_every_event()
    }

    /// Runs to the end, and shows `watcher` all that happens.
    pub fn run_traced<E: From<Error>>(
        self,
        watcher: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<Outcome, E> {
        self.run_metered(watcher, None)
    }

    /// The same, and reads the batteries into `charges` from time to time and at the end.
    #[doc(hidden)]
    pub fn run_metered<E: From<Error>>(
        mut self,
        mut watcher: impl FnMut(Record) -> Result<(), E>,
        mut charges: Option<&mut Charges>,
    ) -> Result<Outcome, E> {
        self.keep_trace();
        charges = charges.filter(|_| !self.world().batteries.is_empty());
        // A few events can span most of a battery's life.
        let events = if charges.is_some() { 1 } else { 64 };
        loop {
            let goes_on = self.proceed(events);
            self.take_trace().try_for_each(&mut watcher)?;
            let goes_on = goes_on?;
            if let Some(charges) = &mut charges {
                self.read_batteries(charges, !goes_on);
            }
            if !goes_on {
                return Ok(self.finish()?);
            }
        }
    }

    fn read_batteries(&self, charges: &mut Charges, is_over: bool) {
        let (now, end) = (self.now(), self.end_of_trace());
        let is_due = is_over || now == end || charges.is_due(now);
        if is_due && now <= end {
            let level = |mote| self.platform.charge(mote).map(|left| left as f32);
            charges.add(now, self.layout().motes().map(level).collect());
        }
    }

    /// What a run does past its duration, only to be judged, is not shown.
    fn end_of_trace(&self) -> Micros {
        self.ending.figures.as_ref().map_or(NEVER, |figures| figures.end)
    }

    /// Has the observer of the election, if there is one, tell how the connected parts stand from now on.
    #[doc(hidden)]
    pub fn keep_chronicle(&mut self) -> Option<Chronicle> {
        let now = self.now();
        Some(self.platform.world.leadership.as_mut()?.keep_chronicle(now))
    }

    /// Lets the next event happen, unless it comes after `limit`. Says whether there was one.
    pub fn step(&mut self, limit: Micros) -> Result<bool, Error> {
        self.advance(limit, 1)
    }

    /// Lets all happen that is due up to `time`, and moves the clock there.
    pub fn run_until(&mut self, time: Micros) -> Result<(), Error> {
        self.advance(time, u64::MAX).map(drop)
    }

    /// How many events have happened.
    pub(crate) fn events(&self) -> u64 {
        self.budget - self.world().fuel
    }

    /// The emulated time.
    pub fn now(&self) -> Micros {
        self.world().now()
    }

    /// When the scenario ends; none if that is when nothing is left to do.
    /// [`Self::proceed`] puts it off until the run can be judged.
    pub(crate) fn duration(&self) -> Option<Micros> {
        self.duration
    }

    /// How long after the last fault the motes are taken never to settle.
    pub(crate) fn patience(&self) -> Micros {
        self.monitor.patience(self.world())
    }

    /// A time before which nothing will happen; none if nothing ever will.
    pub(crate) fn quiet_until(&self) -> Option<Micros> {
        let next_event = if self.has_started { self.world().queue.quiet_until() } else { Some(0) };
        let next_look = Some(self.drain.next_look()).filter(|&time| time != NEVER);
        next_event
            .into_iter()
            .chain(next_look.filter(|_| self.duration.is_some() || next_event.is_some()))
            .min()
    }

    /// Everything outside the motes.
    pub(crate) fn world(&self) -> &World {
        &self.platform.world
    }

    /// The same, to change.
    pub(crate) fn world_mut(&mut self) -> &mut World {
        &mut self.platform.world
    }

    /// Writes every frame from now on to a pcap file, which is complete when the run finishes.
    pub fn capture(&mut self, path: &Path) -> Result<(), Error> {
        let Some(medium) = &mut self.platform.medium else {
            refuse!(
                Unsuitable,
                "ideal links carry no frames to capture; give --loss, or --medium disk or sinr"
            )
        };
        medium.capture(path)
    }

    /// Decides what a port of the mote with an id reads at a time. `None` is a failed read.
    /// A button is pressed while it reads other than 0.
    pub fn feed_port(
        &mut self,
        port: &str,
        feed: impl FnMut(Id, Time) -> Option<i32> + Send + 'static,
    ) {
        self.world_mut().devices.feed(port, Box::new(feed));
    }

    /// Whether its motes run the network stack, as they do everywhere but on ideal links.
    pub(crate) fn has_stack(&self) -> bool {
        self.platform.medium.is_some()
    }

    /// Whether its app elects a leader.
    pub(crate) fn elects(&self) -> bool {
        self.monitor.claims.is_some()
    }

    /// The network as it was at the start.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.world().layout
    }

    /// Whether a mote has booted, and has not crashed since.
    pub fn is_up(&self, mote: u32) -> bool {
        self.world().is_up(mote)
    }

    /// What a mote is told at boot.
    pub fn profile(&self, mote: u32) -> Profile {
        self.world().profile(mote)
    }

    /// Red, green and yellow.
    pub fn leds(&self, mote: u32) -> [bool; 3] {
        self.motes.get(mote).0.lit()
    }

    /// The value that one of a mote's `Actuator` ports has taken last, unless the mote has crashed since.
    ///
    /// It panics if the app has no such port.
    #[track_caller]
    pub fn actuator(&self, mote: u32, port: &str) -> Option<i32> {
        self.world().devices.output(mote, self.actuator_port(port))
    }

    /// Breaks or mends such an actuator. While it is broken, `set` fails and the value stays.
    #[track_caller]
    pub fn set_actuator_broken(&mut self, mote: u32, port: &str, is_broken: bool) {
        let port = self.actuator_port(port);
        self.world_mut().devices.actuators.set_broken(mote, port, is_broken);
    }

    #[track_caller]
    fn actuator_port(&self, port: &str) -> &'static str {
        match self.world().devices.actuators.find(port) {
            Ok(port) => port,
            Err(reason) => panic!("{reason}"),
        }
    }

    /// What a slot of a mote's store holds.
    pub fn stored(&self, mote: u32, slot: u8) -> Option<u32> {
        self.world().devices.stored(mote, slot)
    }

    /// A mote's state, if it runs the app `C`.
    pub fn state<C: Component>(&self, mote: u32) -> Option<&C> {
        self.motes.get(mote).1.state()
    }

    /// A mote's state, to be changed behind its back.
    pub fn state_mut<C: Component>(&mut self, mote: u32) -> Option<&mut C> {
        self.motes.get_mut(mote).1.state_mut()
    }

    /// The mote whose program ran last.
    pub fn last_to_run(&self) -> u32 {
        self.world().running
    }

    /// Has a mote run another program, such as `Box::new(Mote::<SinkC>::default())`. Call it before the mote boots.
    #[doc(hidden)]
    pub fn install(&mut self, mote: u32, program: Box<dyn Program>) {
        if let Some(description) = program.description() {
            self.platform.world.descriptions.push(description);
            self.platform.world.devices.actuators.add(description);
        }
        self.place(mote, program);
    }

    pub(crate) fn place(&mut self, mote: u32, program: Box<dyn Program>) {
        <dyn Motes>::replace(&mut self.motes, mote, program);
    }

    /// Makes these the results of a mote's next calls of `Random::below`.
    #[doc(hidden)]
    pub fn script_draws(&mut self, mote: u32, draws: &[u32]) {
        self.platform.world.scripted_draws.insert(mote, draws.iter().rev().copied().collect());
    }

    /// Keeps a record of all that happens from now on, until it is taken.
    pub fn keep_trace(&mut self) {
        self.platform.world.trace.get_or_insert_default();
    }

    /// The records made since the last call.
    pub fn take_trace(&mut self) -> impl Iterator<Item = Record> {
        let end = self.end_of_trace();
        let records = self.platform.world.trace.iter_mut().flat_map(|records| records.drain(..));
        records.filter(move |record| record.time <= end)
    }

    /// Gives a mote an event from outside, now. A mote that is down misses it.
    #[doc(hidden)]
    pub fn inject(&mut self, mote: u32, input: Input<'_>) {
        self.visit(mote, |program, context| program.handle(context, input));
    }

    /// None unless the motes have radios.
    pub(crate) fn tap(&mut self) -> Option<(&mut dyn crate::engine::Tap, &mut World)> {
        Some((self.platform.medium.as_mut()?.tap()?, &mut self.platform.world))
    }

    /// Tests the invariants after something that was no event of the run, such as an [`Self::inject`].
    pub(crate) fn recheck_invariants(&mut self) {
        self.guarded(|simulation| simulation.check_invariants(false));
    }

    /// Lets `action` work on a mote's program and platform, now, if the mote is up.
    pub(crate) fn visit(
        &mut self,
        mote: u32,
        action: impl FnOnce(&mut dyn Program, &mut MoteContext<'_>),
    ) {
        self.guarded(|simulation| {
            simulation.start();
            if simulation.is_up(mote) {
                let (state, program) = simulation.motes.get_mut(mote);
                MoteContext::visit(&mut simulation.platform, state, mote, |context| {
                    action(program, context)
                });
                simulation.serve_upcalls();
            }
        });
    }
}
