//! Draws a scenario's faults. They stop early enough to settle, and leave each link usable or absent.

use std::sync::Arc;

use motenet_components::model::{Micros, NEVER};
use motenet_radio_models::Path;
use motenet_topologies::Topology;
use rand::Rng;
use rand_xoshiro::SplitMix64;

use super::case::Fault;
use super::conditions::{Draw, LOSSES};
use super::deadline::Deadline;
use super::scope::ONE_WAY;
use super::trial::Mishap;
use super::{FaultKind, pick};
use crate::observe::Winner;
use crate::scenario::{Capacity, MediumKind};
use crate::scenario::{Churn, For, Group, Number, Pair, Probability, SECOND, Time, Timed, Who};
use crate::{Entry, Layout, Scenario, Simulation};

/// Faults begin within this time, unless the scenario has a period or a duration.
const WINDOW: Micros = 15 * SECOND;
/// In dB.
const USABLE_GAIN: f64 = Path::STRONG_GAIN;
const ABSENT_GAIN: f64 = -150.0;
/// About the share of the time for which a radio that sleeps is on.
const SLEEPING_DUTY: f64 = 0.02;
/// The most events that are run ahead in search of a good moment for a fault.
const MOST_SCOUTED: u32 = 200_000;

impl Draw<'_> {
    pub(super) fn faults(&mut self, topology: &Arc<Topology>) -> Result<(), Mishap> {
        let mut kinds = self.fault_kinds(topology);
        let Self { hunt, ref mut scenario, ref mut random, is_rich } = *self;
        let most = hunt.options.max_faults;
        let count = if random.random() { most.min(3) } else { most };
        let limits = Limits {
            spares_links: hunt.options.faults.is_empty() && !hunt.bears_faults(scenario),
            must_end: !hunt.bears_absences(),
            directions: match hunt.entry {
                _ if !is_rich || hunt.leaves_out(ONE_WAY) => Directions::Both,
                Entry::Rules(rules) if !rules.bears_one_way_links() => Directions::OneForAWhile,
                _ => Directions::One,
            },
        };
        let spared = if limits.spares_links { 7 } else { 1 };
        if kinds.is_empty() || count == 0 || random.random_ratio(spared, 8) {
            return Ok(());
        }
        let layout = hunt.entry.check(scenario, topology.clone())?;
        let winner = hunt.claims.map_or(Winner::Smallest, |claims| claims.winner);
        let mut saboteur = Saboteur::new(scenario, &layout, winner, limits, random);
        // A majority's vote holds for several periods, and some faults must last longer than that.
        let is_patient = hunt.claims.is_some_and(|claims| claims.majority.is_some());
        if is_patient && scenario.duration.is_none() && saboteur.random.random() {
            saboteur.window = 4 * hunt.entry.period(scenario).map_or(WINDOW, |period| period.0);
        }

        let has_churn = kinds.contains(&FaultKind::Churn) && scenario.churn.is_none();
        kinds.retain(|&kind| kind != FaultKind::Churn);
        if has_churn && (kinds.is_empty() || saboteur.random.random_ratio(1, 16)) {
            saboteur.churn(scenario);
            return Ok(());
        } else if kinds.is_empty() {
            return Ok(());
        }
        let mut times = saboteur.times(count);
        if kinds.contains(&FaultKind::LinkDown)
            && let Some(link) = saboteur.one_way_link()
        {
            times.pop();
            link.add_to(scenario);
        }
        for (place, &time) in times.iter().enumerate() {
            let kind = pick(&kinds, saboteur.random);
            let mut target = (time, saboteur.victim());
            if kind == FaultKind::Battery {
                saboteur.drain(scenario, target);
                continue;
            } else if let Entry::App(app) = hunt.entry
                && place + 1 == times.len()
                && saboteur.random.random_ratio(1, 3)
            {
                let after = place.checked_sub(1).map_or(saboteur.first, |last| times[last]);
                let mut simulation = Simulation::of(app, scenario, topology.clone())?;
                hunt.deadline.run_until(&mut simulation, after)?;
                target = saboteur.scout(simulation, hunt.deadline)?.unwrap_or(target);
            }
            saboteur.strike(kind, target).into_iter().for_each(|fault| fault.add_to(scenario));
        }
        Ok(())
    }

    /// A kind that is listed twice is twice as likely.
    fn fault_kinds(&self, topology: &Topology) -> Vec<FaultKind> {
        use FaultKind::*;
        let Self { hunt, ref scenario, is_rich, .. } = *self;
        let mut kinds = hunt.options.faults.clone();
        if kinds.is_empty() {
            kinds.extend([
                Crash, Reboot, Reboot, Reboot, Join, LinkDown, LinkDown, Partition, Partition,
                SetLoss, SetGain, Churn, Battery,
            ]);
            kinds.retain(|&kind| match kind {
                Crash => hunt.bears_absences(),
                Battery => is_rich && hunt.bears_absences() && hunt.bears_faults(scenario),
                _ => true,
            });
            kinds.retain(|kind| hunt.withheld(scenario, kind.key()).is_none());
        }
        let is_changing = topology.trace().is_some() || topology.movement().is_some();
        kinds.retain(|kind| match kind {
            Crash | Reboot | Join | Churn | Battery => true,
            LinkDown | Partition | SetLoss => !topology.is_one_way_ring(),
            SetGain => scenario.medium.kind() == MediumKind::Sinr && !is_changing,
            None => false,
        });
        kinds
    }
}

/// What faults may do.
#[derive(Clone, Copy)]
struct Limits {
    /// Links stay usable.
    spares_links: bool,
    /// Every mote and link comes back.
    must_end: bool,
    directions: Directions,
}

/// In how many directions a link may fail.
#[derive(Clone, Copy, PartialEq)]
enum Directions {
    Both,
    One,
    /// For rules which assume that neighbours read each other, and heal once they do again.
    OneForAWhile,
}

struct Saboteur<'a> {
    layout: &'a Layout,
    random: &'a mut SplitMix64,
    /// Faults begin between `first`, when every mote has booted, and `window` later. None lasts
    /// longer than `window`.
    first: Micros,
    window: Micros,
    /// The mote that is likeliest to lead.
    favourite: u32,
    limits: Limits,
    /// By mote: when its last crash or join is over, if it has one.
    busy_until: Vec<Option<Micros>>,
}

impl<'a> Saboteur<'a> {
    fn new(
        scenario: &Scenario,
        layout: &'a Layout,
        winner: Winner,
        limits: Limits,
        random: &'a mut SplitMix64,
    ) -> Self {
        let window = match (scenario.duration, scenario.reelect) {
            (Some(Time(duration)), _) => duration / 6,
            (None, Some(Time(period))) => (period + 2 * SECOND).max(WINDOW / 3),
            (None, None) if limits.spares_links => 2 * SECOND,
            (None, None) => WINDOW,
        };
        let mut busy_until = vec![None; layout.motes().len()];
        for given in scenario.crash.iter().chain(&scenario.join) {
            if let Ok(mote) = layout.find(&given.what) {
                busy_until[mote as usize] = Some(NEVER);
            }
        }
        let favourite = winner.among(layout.ids().iter().copied());
        Self {
            layout,
            random,
            first: scenario.boot.map_or(0, |boot| boot.max) + 1,
            window: window.max(2),
            favourite: favourite.and_then(|id| layout.with_id(id)).unwrap_or(0),
            limits,
            busy_until,
        }
    }

    /// A random length of time. It is as likely to be milliseconds as seconds, since the time scale
    /// of the app's races is unknown.
    fn span(&mut self) -> Micros {
        let longest = self.window as f64;
        let span = self.random.random_range(500f64.min(longest).ln()..=longest.ln()).exp();
        if self.random.random_ratio(1, 3) { self.anywhen() } else { span as Micros }
    }

    fn anywhen(&mut self) -> Micros {
        self.random.random_range(1..=self.window)
    }

    /// The faults' times, ascending. About half come soon after another fault, while the app may
    /// still be recovering.
    fn times(&mut self, most: u16) -> Vec<Micros> {
        let mut offsets = vec![self.anywhen()];
        for _ in 1..self.random.random_range(1..=most) {
            let close = pick(&offsets, self.random) + self.span();
            let is_close = close <= self.window && self.random.random();
            offsets.push(if is_close { close } else { self.anywhen() });
        }
        offsets.sort_unstable();
        offsets.into_iter().map(|offset| self.first + offset).collect()
    }

    fn victim(&mut self) -> u32 {
        let anyone = self.random.random_range(self.layout.motes());
        if self.random.random_ratio(1, 4) { self.favourite } else { anyone }
    }

    /// Runs ahead, and picks a moment just after a mote has sent. A time drawn at random seldom
    /// falls within an election.
    fn scout(
        &mut self,
        mut simulation: Simulation,
        deadline: Deadline,
    ) -> Result<Option<(Micros, u32)>, Mishap> {
        let sent = |simulation: &Simulation| match simulation.world().messages() {
            messages if simulation.elects() => messages.election + messages.announcement,
            _ => simulation.world().frames.sent,
        };
        let (mut before, mut moments, mut left) = (sent(&simulation), Vec::new(), MOST_SCOUTED);
        while left > 0 && simulation.step(self.first + self.window)? {
            deadline.check()?;
            left -= 1;
            if std::mem::replace(&mut before, sent(&simulation)) < before {
                moments.push((simulation.now(), simulation.last_to_run()));
            }
        }
        Ok((!moments.is_empty()).then(|| {
            let (time, sender) = pick(&moments, self.random);
            let mote = if self.random.random() { sender } else { self.victim() };
            (time + self.random.random_range(1..5000), mote)
        }))
    }

    /// A fault of this kind at this time and mote. None if it cannot happen, as when the mote is
    /// down already.
    fn strike(&mut self, kind: FaultKind, (at, mote): (Micros, u32)) -> Option<Timed<Fault>> {
        let link = self.link(mote);
        let is_one_way = link.as_ref().is_some_and(|link| link.is_one_way);
        let must_end = self.limits.must_end
            || is_one_way && self.limits.directions == Directions::OneForAWhile;
        let lasting = match kind {
            FaultKind::Crash | FaultKind::Join => None,
            FaultKind::Reboot => Some(self.span()),
            _ => (must_end || self.random.random_ratio(3, 4)).then(|| self.span()),
        };
        let busy_until = &mut self.busy_until[mote as usize];
        let is_cut = !self.limits.spares_links && self.random.random();
        let what = match kind {
            FaultKind::Crash | FaultKind::Reboot if busy_until.is_none_or(|until| until < at) => {
                *busy_until = Some(lasting.map_or(NEVER, |lasting| at + lasting));
                Fault::Crash(self.who(mote))
            }
            FaultKind::Join if busy_until.is_none() => {
                *busy_until = Some(at);
                Fault::Join(self.who(mote))
            }
            FaultKind::LinkDown => Fault::LinkDown(link?),
            FaultKind::Partition => Fault::Partition(self.side(mote)?),
            FaultKind::SetLoss => {
                let value = Probability(if is_cut { 1.0 } else { pick(&LOSSES, self.random) });
                Fault::Loss(For { target: self.link_or_all(link), value })
            }
            FaultKind::SetGain => {
                let value = Number(if is_cut { ABSENT_GAIN } else { USABLE_GAIN });
                Fault::Gain(For { target: self.link_or_all(link), value })
            }
            _ => return None,
        };
        Some(Timed { what, at: Time(at), latest: None, lasting: lasting.map(Time) })
    }

    /// Now and then, a link that works one way from the start.
    fn one_way_link(&mut self) -> Option<Timed<Fault>> {
        if self.limits.directions != Directions::One || self.random.random() {
            return None;
        }
        let mote = self.victim();
        let what = Fault::LinkDown(self.link(mote).filter(|link| link.is_one_way)?);
        Some(Timed { what, at: Time(0), latest: None, lasting: None })
    }

    /// Gives a mote a battery that is empty at about this time.
    fn drain(&mut self, scenario: &mut Scenario, (at, mote): (Micros, u32)) {
        if self.busy_until[mote as usize].is_some()
            || scenario.battery.iter().any(|battery| battery.target == Some(self.who(mote)))
        {
            return;
        }
        self.busy_until[mote as usize] = Some(NEVER);
        let duty = if scenario.medium.mac().sleeps() { SLEEPING_DUTY } else { 1.0 };
        let microjoules = scenario.medium.chip().currents().most_watts() * duty * at as f64;
        let value = Capacity::Joules((microjoules / 100.0).ceil() / 10_000.0);
        scenario.battery.push(For { target: Some(self.who(mote)), value });
    }

    /// Each mote crashes about once or twice, so churn takes the place of other faults.
    fn churn(&mut self, scenario: &mut Scenario) {
        let up = Time(self.window / pick(&[1, 2], self.random));
        scenario.churn = Some(Churn { up, down: Time(self.span().max(1)) });
        scenario.churn_until.get_or_insert(Time(self.first + self.window));
    }

    fn who(&self, mote: u32) -> Who {
        Who::Id(self.layout.id(mote))
    }

    fn link(&mut self, mote: u32) -> Option<Pair> {
        let peers = Some(self.layout.peers(mote)).filter(|peers| !peers.is_empty())?;
        let other = pick(peers, self.random).mote;
        let is_one_way = self.limits.directions != Directions::Both && self.random.random();
        let (from, to) = if self.random.random() { (mote, other) } else { (other, mote) };
        Some(Pair { from: self.who(from), to: self.who(to), is_one_way })
    }

    fn link_or_all(&mut self, link: Option<Pair>) -> Option<Pair> {
        link.filter(|_| self.random.random_ratio(3, 4))
    }

    /// One side of a partition: this mote and those nearest to it, up to half of all.
    fn side(&mut self, mote: u32) -> Option<Group> {
        let half = Some(self.layout.motes().len() / 2).filter(|&half| half > 0)?;
        let distances = self.layout.graph().distances(mote);
        let mut nearest: Vec<_> = self.layout.motes().collect();
        nearest.sort_by_key(|&other| distances[other as usize]);
        nearest.truncate(self.random.random_range(1..=half));
        Some(Group(nearest.into_iter().map(|mote| self.who(mote)).collect()))
    }
}
