//! An election's claims, held against one scenario: what it may assume there, and what it must keep to.

use motenet_components::elections::RoundTimer;
use motenet_components::model::{Id, Micros, NEVER};
use motenet_components::reelection::REPEATS;

use super::Executable;
use super::given::given;
use super::holding::{Holding, NO_FAULTS};
use crate::engine::World;
use crate::error::refuse;
use crate::network::{FaintLinks, Profiles};
use crate::observe::outcome::Healing;
use crate::observe::{Claims, Finding, Leadership, Majority, Participation, Shape, Size, Winner};
use crate::scenario::{SECOND, Time};
use crate::{Error, Layout, Outcome, Scenario};

/// The longest that an election that heals is given for the rounds of one epoch: a day.
const LONGEST_WAIT: Micros = 86_400 * SECOND;
/// A program that has no period is watched as if it had this one.
const USUAL_PERIOD: Micros = 30 * SECOND;
/// Sleeping radios slow everything down, so a run waits for this many more wake intervals.
const WAKE_INTERVALS: Micros = 2000;

pub(crate) struct Monitor {
    /// None for an app that is no election.
    pub(crate) claims: Option<Claims>,
    /// If the election was found in the app, and not named by its author.
    pub(super) holding: Option<Holding>,
    pub(crate) heals: bool,
    /// Those that can be told before the run.
    pub(crate) broken_assumptions: Vec<String>,
    pub(crate) message_bound: Option<u64>,
    /// The length of a round in the largest component.
    round: Option<Micros>,
    /// The longest that a message truly takes over a link, unless `--round` says otherwise.
    link_delay: Micros,
    /// The time between heartbeats or elections, if they repeat.
    pub(crate) period: Option<Micros>,
}

impl Monitor {
    pub(crate) fn new(
        app: &Executable,
        scenario: &Scenario,
        layout: &Layout,
        profiles: &Profiles,
        has_medium: bool,
        delay_bound: Micros,
    ) -> Result<Self, Error> {
        let is_one_way = app.claims.is_some_and(|claims| claims.shape == Shape::OneWayRing);
        if layout.is_one_way() && (has_medium || app.claims.is_some() && !is_one_way) {
            let user = if is_one_way { "acknowledging a frame" } else { app.name };
            refuse!(
                Unsuitable,
                "this is a one-way ring, and {user} needs two-way links; --undirected makes them so"
            );
        }
        let mut monitor = Self {
            claims: app.claims_in(scenario),
            holding: app.holding,
            heals: false,
            broken_assumptions: Vec::new(),
            message_bound: None,
            round: None,
            link_delay: scenario.round.map_or(delay_bound, |Time(round)| round),
            period: app.period(&profiles.common),
        };
        let Some(claims) = monitor.claims else { return Ok(monitor) };
        monitor.heals = claims.heals || app.repeats_its_election(scenario);
        let shortest = app.heartbeat.map(|heartbeat| (heartbeat.shortest)(&profiles.common));
        if let Some(shortest) = shortest.filter(|&shortest| Some(shortest) > monitor.period) {
            let cure = if profiles.common.wake > 0 { ", or a shorter --wake" } else { "" };
            refuse!(
                Unsuitable,
                "{} cannot pass a heartbeat on in so short a period here; give --reelect {} or more{cure}",
                app.name,
                Time(shortest.next_multiple_of(1000))
            );
        }
        let (members, sizes) = sizes(claims, layout, profiles);
        let lacks_links = |size: &Size| 2 * size.links < size.motes * (size.motes - 1);
        if claims.shape == Shape::Complete && sizes.iter().any(lacks_links) {
            refuse!(
                Unsuitable,
                "{} needs a link between every two motes, as in complete:8",
                app.name
            );
        }
        if !monitor.heals {
            let with_faint_links = with_faint_links(scenario, layout, &sizes);
            let each = |bound: fn(Size) -> u64| {
                with_faint_links
                    .as_ref()
                    .map_or(&sizes[..], std::slice::from_ref)
                    .iter()
                    .map(|&size| bound(size))
                    .fold(0, u64::saturating_add)
            };
            monitor.message_bound = claims.bound.map(each);
        }
        if let Some(last_round) = claims.last_round {
            let length = |mote| {
                let hops = if !claims.shape.is_ring() { 1 } else { layout.longest_hop(mote) };
                let link_delay = profiles.of(layout, mote).link_delay;
                RoundTimer::length(link_delay, hops, profiles.starts_together)
            };
            let parts = || sizes.iter().zip(members.iter().map(|&mote| length(mote)));
            let largest = parts().max_by_key(|&(size, length)| (size.motes, length));
            // An election that waits for no round here has no round length to report, and can miss none.
            monitor.round = largest.filter(|(size, _)| last_round(**size) > 0).map(|it| it.1);
            let is_endless = |&(&size, length): &(&Size, Micros)| {
                last_round(size).saturating_mul(length) > NEVER / 4
            };
            if let Some((size, _)) = parts().find(is_endless) {
                refuse!(
                    Unsuitable,
                    "{} would outlast the clock with a smallest id of {}; give smaller ones, as with --ids random",
                    app.name,
                    size.smallest_id
                );
            }
        }

        let mut has_initiator = vec![false; sizes.len()];
        for mote in layout.motes().filter(|&mote| profiles.initiates(mote)) {
            has_initiator[layout.component(mote)] = true;
        }
        let largest = sizes.iter().map(|size| size.motes).max().unwrap_or(0);
        let assumptions = [
            // The reliable link restores the order.
            (
                claims.fifo && scenario.reorders() && !has_medium,
                "links are first in, first out (FIFO)",
            ),
            (
                counts_on_rounds(claims, profiles)
                    && scenario.drift.is_some_and(|drift| drift.0 > 0.0),
                "clocks do not drift",
            ),
            (
                claims.diameter
                    && !monitor.heals
                    && scenario.diameter.is_some_and(|bound| {
                        members.iter().any(|&mote| bound < layout.diameter(mote))
                    }),
                "D is at least the diameter",
            ),
            (
                (monitor.heals || scenario.discovers())
                    && scenario.bound.is_some_and(|bound| u64::from(bound) < largest),
                "B is at least the number of motes",
            ),
            (
                !monitor.heals && has_initiator.contains(&false),
                "some mote of each component starts",
            ),
        ];
        let drift = scenario.drift.map_or(0.0, |drift| drift.0);
        if let Some(most) = claims.most_drift.filter(|&most| drift > most.into()) {
            monitor.broken_assumptions.push(format!("no clock drifts by more than {most} ppm"));
        }
        monitor.broken_assumptions.extend(
            assumptions
                .iter()
                .filter(|(is_broken, _)| *is_broken)
                .map(|(_, what)| what.to_string()),
        );
        Ok(monitor)
    }

    /// Has the world's observers watch for what is claimed.
    pub(crate) fn attach(&self, world: &mut World) {
        let is_held = self.holding.is_some_and(|holding| holding != Holding::Several);
        let unknown = Claims { winner: Winner::Any, ..Claims::on(Shape::Graph) };
        let Some(claims) = self.claims.or(is_held.then_some(unknown)) else { return };
        let has_rounds = claims.rounds && (claims.last_round.is_none() || self.round.is_some());
        let delays = world.layout.motes().map(|mote| world.profile(mote).link_delay);
        world.deadline = if has_rounds { delays.min().unwrap_or(NEVER) } else { NEVER };
        let candidates = world.profiles.candidates.clone();
        let voters = match claims.majority {
            Some(Majority::OfAll) => world.layout.motes().collect(),
            _ => world.profiles.voters.motes().to_vec(),
        };
        let mut leadership =
            Leadership::new(world.layout.clone(), claims, (candidates, voters), self.heals);
        leadership.time_to_settle = self.time_to_settle().max(60 * SECOND);
        // Parts that find each other late have each elected by then.
        leadership.may_be_contested |= world.profiles.common.cold.is_some();
        // A held election is judged only in the end, when it is known how the app has used it.
        leadership.may_be_contested |= is_held;
        world.participation = is_held.then(|| Participation::new(&world.layout));
        // `Reelecting` first looks for neighbours, which is no part of the time to elect.
        leadership.starts_when_asked = !world.descriptions[0].uses("Connections");
        leadership.first_boot = world.profiles.first_boot();
        world.leadership = Some(leadership);
        world.review_faint_links(0);
        world.broken_assumptions.clone_from(&self.broken_assumptions);
    }

    /// How long an election that heals is watched after the last fault, at the least.
    pub(crate) fn time_to_settle(&self) -> Micros {
        2 * self.pace()
    }

    fn pace(&self) -> Micros {
        self.period.unwrap_or(USUAL_PERIOD)
    }

    /// How long the motes are given to settle, after which they are taken never to.
    pub(crate) fn patience(&self, world: &World) -> Micros {
        let common = &world.profiles.common;
        let (mut hops, mut in_rounds) = (50 * world.layout.motes().len() as Micros, 0);
        if let (Some(claims), Some(leadership)) = (self.claims, &world.leadership) {
            let longest = if self.heals { LONGEST_WAIT } else { NEVER / 16 };
            in_rounds = time_in_rounds(claims, world, leadership).min(longest);
            // Where links keep changing, an election that takes longer is of no use.
            hops = if leadership.is_in_flux() { hops.min(500) } else { hops };
        }
        // What an app must reach in the end does not come sooner with a short heartbeat.
        let pace = if self.holding.is_some() { self.pace().max(USUAL_PERIOD) } else { self.pace() };
        let waits = 10 * pace + WAKE_INTERVALS * Micros::from(common.wake) + 3 * in_rounds;
        waits.saturating_add(hops.saturating_mul(self.link_delay))
    }

    /// How long to run before the next look, unless patience is at its end. A verdict is wanted `since` then.
    pub(crate) fn time_to_wait(&self, world: &mut World, since: Micros) -> Option<Micros> {
        let (now, mut start) = (world.now(), since);
        if let Some(leadership) = &mut world.leadership {
            leadership.take_stock(now);
            if !leadership.is_in_flux() {
                let earliest = if self.holding.is_some() { since } else { 0 };
                start = leadership.last_fault.max(world.profiles.last_boot()).max(earliest);
            }
        }
        let waited = now.saturating_sub(start);
        (waited < self.patience(world)).then_some(self.pace().max(waited / 8))
    }

    /// What is wrong with the election, if the run were to end now.
    pub(crate) fn finding(&self, world: &World) -> Option<Finding> {
        world.leadership.as_ref()?.finding(world.now(), self.patience(world))
    }

    /// Whether an election may yet come to another verdict. One with a duration need not have lasted.
    pub(crate) fn is_unsettled(&self, world: &World, has_duration: bool) -> bool {
        let leadership = world.leadership.as_ref().filter(|_| self.excuse(world).is_none());
        leadership.is_some_and(|leadership| {
            self.finding(world).is_some()
                || leadership.is_recovering()
                || !has_duration && !leadership.has_lasted(world.now(), self.pace())
        })
    }

    /// Far more events than the run should need.
    pub(crate) fn budget(
        &self,
        layout: &Layout,
        duration: Option<Micros>,
        has_medium: bool,
    ) -> u64 {
        let (motes, wires) = (layout.motes().len() as u64, layout.wires().len() as u64);
        let by_time =
            duration.map_or(0, |duration| (duration / 100 + 1).saturating_mul(motes + wires));
        let messages = self.message_bound.unwrap_or(0).max(motes.saturating_mul(motes + wires));
        let by_messages = messages.saturating_mul(if has_medium { 2000 } else { 50 });
        by_time.saturating_add(by_messages).saturating_add(5_000_000)
    }

    /// Fills in the outcome's figures about leaders.
    pub(crate) fn report(&self, world: &mut World, faults: u64, outcome: &mut Outcome) {
        world.review_rivals(outcome.end);
        outcome.given = given(world, self.claims);
        let Some(leadership) = &mut world.leadership else { return };
        outcome.components -= leadership.guests().min(outcome.components.saturating_sub(1));
        outcome.elections = leadership.elections();
        (outcome.round, outcome.period) = (self.round, self.period);
        outcome.leaders = leadership.leaders();
        outcome.without_candidate = leadership.without_candidate();
        outcome.without_majority = leadership.without_majority();
        outcome.voters = world.profiles.voters.ids(&world.layout);
        let healing = Healing { faults, ..leadership.healing(outcome.end) };
        outcome.healing = (self.heals || faults > 0).then_some(healing);
    }

    /// Looks for what can only be seen at the end, and completes what was under way at the duration.
    pub(crate) fn judge(&self, world: &mut World, faults: u64, outcome: &mut Outcome) {
        let (now, patience) = (outcome.judged.unwrap_or(outcome.end), self.patience(world));
        let (Some(claims), Some(mut leadership)) = (self.claims, world.leadership.take()) else {
            return;
        };
        leadership.take_stock(now);
        let messages = world.messages();
        let is_timed = counts_on_rounds(claims, &world.profiles);
        if is_timed && messages.late > 0 && leadership.minds_missed_rounds(now) {
            world.assumption_broken("every message arrives within its round");
        }
        if claims.shape == Shape::Complete && !world.has_only_cliques() {
            world.assumption_broken("every two connected motes have a link");
        }
        let is_helpless = faults > 0 && !self.heals;
        if is_helpless {
            world.assumption_broken(NO_FAULTS);
        }
        let quiet_since = if leadership.is_in_flux() { 0 } else { leadership.last_fault };
        let mut finding = leadership.finding(now, patience);
        if let Some(excuse) = self.excuse(world).filter(|_| finding.take().is_some()) {
            world.assumption_broken(excuse);
        }
        let is_owed = self.holding.is_none() || now.saturating_sub(quiet_since) >= patience;
        if let Some(finding) = finding.filter(|_| is_owed) {
            let quiet = now.saturating_sub(leadership.last_fault);
            if self.heals && time_in_rounds(claims, world, &leadership) > quiet / 2 {
                world.assumption_broken("its rounds fit in the time after the last fault");
            }
            world.violate_at(now, finding.property, finding.mote, &finding.text);
        }
        // An election with no last round may begin again after a late message.
        let is_bounded = is_timed && claims.last_round.is_some() || messages.late == 0;
        let bound = self.message_bound.filter(|_| is_bounded);
        let bound = bound.map(|bound| bound.saturating_mul(elections_begun(world, outcome)));
        if let Some(bound) = bound.filter(|&bound| faults == 0 && messages.election > bound) {
            let text =
                format!("{} election messages, above the bound of {bound}", messages.election);
            world.violate_at(now, "the message bound", None, &text);
        }
        if let Some(violation) = world
            .violation
            .as_mut()
            .filter(|it| is_helpless && self.holding.is_none() && it.property != "panic")
        {
            violation.text += &format!(
                "; an election recovers from faults only with --reelect {}",
                Time::seconds(30)
            );
        }
        let unclaimed = [
            (world.has_read.size && !claims.size && world.profiles.are_informed(), "n"),
            (world.has_read.diameter && !claims.diameter, "D"),
        ];
        let unclaimed = unclaimed.iter().filter(|(holds, _)| *holds && self.holding.is_none());
        outcome.unclaimed.extend(unclaimed.map(|(_, what)| what));
        outcome.message_bound = bound;
        outcome.time_to_elect = leadership
            .first_settled
            .zip(leadership.first_start)
            .map(|(settled, start)| settled - start);
        outcome.timed_from_boot = leadership.is_timed_from_boot;
        if let Some(healing) = &mut outcome.healing {
            let recoveries = leadership.recoveries().iter().filter(|it| it.began <= outcome.end);
            healing.recoveries = recoveries.copied().collect();
        }
        outcome.explanation = match leadership.first_settled {
            _ if self.holding.is_some() => None,
            None if !leadership.has_live_motes() => {
                Some("no mote was left before all had agreed".into())
            }
            Some(time)
                if outcome.judged.is_some() && time > outcome.end && !leadership.is_in_flux() =>
            {
                Some(format!(
                    "the run ended before its first election, which took until {}; give a longer --duration",
                    Time(time)
                ))
            }
            _ => None,
        };
    }
}

/// The most elections that one mote has taken part in. Only a cold start can have several.
fn elections_begun(world: &mut World, outcome: &Outcome) -> u64 {
    // The outcome has the tallies up to the run's duration, and the world any later ones.
    let mut later = Outcome::default();
    std::mem::take(&mut world.metrics).report(outcome.motes, &mut later);
    let most = |outcome: &Outcome| {
        let repeats = outcome.metrics_by_mote.get(REPEATS).into_iter().flatten().flatten();
        repeats.map(|&count| count as u64).max().unwrap_or(0)
    };
    1 + most(outcome) + most(&later)
}

/// Whether a late message or a drifting clock can make its result wrong.
fn counts_on_rounds(claims: Claims, profiles: &Profiles) -> bool {
    claims.rounds && (profiles.starts_together || !claims.any_start)
}

/// The longest that one epoch's rounds can take in the components as they are now.
fn time_in_rounds(claims: Claims, world: &World, leadership: &Leadership) -> Micros {
    let Some(last_round) = claims.last_round else { return 0 };
    let time = |(motes, winner): (u32, Option<Id>)| {
        let smallest_id = winner.unwrap_or(1);
        let size = Size {
            motes: motes.into(),
            links: 0,
            diameter: motes.into(),
            smallest_id,
            first_id: smallest_id.min(1),
            starts_together: false,
        };
        let hops = if !claims.shape.is_ring() { 1 } else { motes };
        last_round(size).saturating_mul(RoundTimer::length(
            world.profiles.common.link_delay,
            hops,
            false,
        ))
    };
    leadership.components().map(time).max().unwrap_or(0)
}

/// All components as one, where motes that start cold may find links that the layout lacks.
fn with_faint_links(scenario: &Scenario, layout: &Layout, sizes: &[Size]) -> Option<Size> {
    if !scenario.discovers() || FaintLinks::of(scenario).is_none() {
        return None;
    }
    let (topology, motes) = (layout.topology(), layout.motes().len() as u64);
    let links = match topology.movement() {
        Some(_) => motes * (motes - 1) / 2,
        None => topology.links().count() as u64 / 2,
    };
    Some(Size { motes, links, ..*sizes.iter().min_by_key(|size| size.smallest_id)? })
}

/// A mote of each connected component, and that component's size.
fn sizes(claims: Claims, layout: &Layout, profiles: &Profiles) -> (Vec<u32>, Vec<Size>) {
    let empty = Size {
        motes: 0,
        links: 0,
        diameter: 0,
        smallest_id: u32::MAX,
        first_id: 0,
        starts_together: profiles.starts_together,
    };
    let count = layout.components().count;
    let (mut members, mut sizes) = (vec![0; count], vec![empty; count]);
    for mote in layout.motes() {
        members[layout.component(mote)] = mote;
        let size = &mut sizes[layout.component(mote)];
        size.motes += 1;
        size.links += layout.peers(mote).iter().filter(|peer| peer.mote > mote).count() as u64;
        size.smallest_id = size.smallest_id.min(layout.id(mote));
        size.first_id = size.first_id.max(profiles.of(layout, mote).first_id);
        size.diameter = match profiles.common.cold {
            _ if !claims.diameter => 0,
            // Motes that start cold take twice the height of their tree, which may be as tall as they are many.
            Some(_) => layout.motes().end.into(),
            None => profiles.diameter(layout, mote).into(),
        };
    }
    (members, sizes)
}
