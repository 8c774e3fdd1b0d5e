//! Which settings a hunt may draw, and why it leaves the others out.

use std::collections::BTreeMap;

use motenet_topologies::{Generator, Topology};

use super::networks::{Networks, PLACED};
use super::{FaultKind, Hunt};
use crate::observe::Shape;
use crate::scenario::{MediumKind, Runner};
use crate::{Entry, Scenario};

/// A name for links that work one way, from the start or after a fault, so that they can be listed
/// and left out like a setting.
pub(super) const ONE_WAY: &str = "one-way";

/// The settings that no hunt draws, and why. A test holds that every other is drawn.
pub const NEVER_DRAWN: [(&[&str], &str); 4] = [
    (&["columns", "undirected", "currents", "survey"], "they go with files of your own"),
    (&["attenuation"], "less power does the same"),
    (&["duration", "budget", "steps"], "a run lasts until it can be judged"),
    (&["start", "script"], "the seed draws the first states and the daemon's moves"),
];

/// The reason given for a setting that more runs might draw.
const NOT_MET: &str = "not drawn in these runs";
const NOT_MET_OR_ASSUMED: &str = "not drawn in these runs, or against its assumptions";

/// The terms of the model that makes gains from positions.
pub(super) const PATH_LOSS: [&str; 4] = ["path-loss", "path-exponent", "shadowing", "variation"];

pub(super) fn needs_positions(key: &str) -> bool {
    matches!(key, "range" | "mobility" | "interference-range") || PATH_LOSS.contains(&key)
}

pub(super) fn has_positions(topology: &Topology) -> bool {
    topology.two_way().motes().all(|mote| topology.position(mote).is_some())
}

impl Hunt<'_> {
    pub(super) fn is_given(&self, key: &str) -> bool {
        self.given_keys.iter().any(|given| given == key)
    }

    pub(super) fn leaves_out(&self, key: &str) -> bool {
        self.options.leave_out.iter().any(|left| left == key)
    }

    /// Whether the setting was not given, has an effect in this scenario, and is within the
    /// program's claims.
    pub(super) fn may_draw(&self, scenario: &Scenario, key: &str) -> bool {
        // Giving one parameter leaves the others open.
        (key == "param" || !self.is_given(key))
            && self.withheld(scenario, key).is_none()
            && self.takes(scenario, key)
    }

    /// Whether the program and the medium would obey the setting.
    fn takes(&self, scenario: &Scenario, key: &str) -> bool {
        let is_there = match (key, self.entry) {
            ("reelect" | "cold", Entry::App(app)) => app.reelecting_code().is_some(),
            ("channel", _) => scenario.medium.kind() != MediumKind::Links,
            ("param", _) => self.entry.parameters(scenario).is_ok_and(|all| !all.is_empty()),
            _ => true,
        };
        is_there && scenario.medium.kind().takes(key) && self.entry.takes(scenario, key)
    }

    /// Whether a mote or link that fails is within what the app claims to bear.
    pub(super) fn bears_faults(&self, scenario: &Scenario) -> bool {
        matches!(self.entry, Entry::App(app) if app.repeats_its_election(scenario))
            || self.claims.is_none_or(|claims| claims.heals)
    }

    /// Whether the program can do without a mote or link for good, if it bears faults at all.
    pub(super) fn bears_absences(&self) -> bool {
        !matches!(self.entry, Entry::Rules(rules) if !rules.bears_absences())
    }

    /// Whether the election needs all motes to be in step.
    pub(super) fn needs_common_start(&self) -> bool {
        self.claims.is_some_and(|claims| claims.rounds && !claims.any_start)
    }

    /// Whether the election needs every message in time. Some do only if all motes start together.
    fn counts_on_rounds(&self, scenario: &Scenario) -> bool {
        let is_staggered = scenario.drift.is_some_and(|drift| drift.0 > 0.0);
        self.claims.is_some_and(|claims| claims.rounds && !(claims.any_start && is_staggered))
    }

    /// `Link` promises order, which only the reliable link of a network stack can restore.
    fn bears_reordering(&self, scenario: &Scenario) -> bool {
        let Entry::App(app) = self.entry else { return false };
        let code = app.code_in(scenario);
        code.is_ok_and(|code| code.description.uses("Packets"))
            || self.claims.is_some_and(|claims| !claims.fifo || scenario.medium.loss() > 0.0)
    }

    /// Whether the given settings only make sense for a single election.
    fn is_about_one_election(&self) -> bool {
        let keys = ["cold", "initiators", "diameter", "round", "duration", "budget", "mobility"];
        let asks_for_faults = !matches!(self.options.faults[..], [] | [FaultKind::None]);
        !self.bears_faults(&self.given)
            && (self.given.has_faults()
                || asks_for_faults
                || keys.iter().any(|key| self.is_given(key)))
    }

    /// Why a setting that the program takes is not drawn for this scenario.
    pub(super) fn withheld(&self, scenario: &Scenario, key: &str) -> Option<&'static str> {
        let (fixed, is_single) = (self.networks.fixed(), !self.bears_faults(scenario));
        let is_changing =
            |topology: &Topology| topology.trace().is_some() || topology.movement().is_some();
        Some(match key {
            _ if self.leaves_out(key) => "you gave --leave-out",
            "reelect" | "cold" if self.is_about_one_election() => {
                "your settings are for one election"
            }
            "reelect" if self.given.duration.is_some() => {
                "your duration may not suit another period"
            }
            "cold" if !is_single => "motes find their neighbours anyway",
            "mobility" | "crash" | "join" | "link-down" | "partition" | "churn" | "churn-until"
                if is_single =>
            {
                "a single election does not claim to bear faults"
            }
            "mobility" | "link-down" | "set-loss" | "set-gain"
                if self.claims.is_some_and(|claims| claims.shape == Shape::Complete) =>
            {
                "it needs a link between every two motes"
            }
            "set-loss" | "set-gain" if is_single && self.counts_on_rounds(scenario) => {
                "its rounds are sized for the links as they start"
            }
            "set-loss" | "duplicate" | "bursts"
                if self.given.medium.loss.is_some_and(|loss| loss.0 == 0.0)
                    && (is_single || key != "set-loss") =>
            {
                "you asked for no loss"
            }
            "candidates" if matches!(self.entry, Entry::App(app) if app.holding.is_some() && !app.invariants.is_empty()) => {
                "your invariants may count on a leader"
            }
            "battery" if !self.bears_absences() => "it needs all its motes",
            "mobility" if self.claims.is_some_and(|claims| claims.rounds && claims.sparse) => {
                "its rounds can outlast any link"
            }
            "set-gain"
                if scenario.mobility.is_some() || fixed.is_some_and(|it| is_changing(it)) =>
            {
                "the gains follow the movement or trace"
            }
            "drift" if self.needs_common_start() => "it needs all motes to be in step",
            "reorder" if !self.bears_reordering(scenario) => "it does not claim to bear that",
            "initiators" | "diameter" if !is_single => "an election that heals finds that out",
            "bound" if is_single && scenario.cold.is_none() => {
                "a single election is told the exact size"
            }
            "ids" if fixed.is_some_and(|topology| topology.own_ids().is_some()) => {
                "your topology decides that"
            }
            "channel" if fixed.is_some_and(|topology| topology.trace().is_some()) => {
                "your topology decides that"
            }
            "range" if self.networks.is_named() => "your topology decides that",
            _ if !needs_positions(key) => return None,
            _ if fixed.is_some_and(|topology| topology.has_gains() || is_changing(topology)) => {
                "your topology decides that"
            }
            _ if !self.may_have_positions() => "the motes have no positions",
            _ => return None,
        })
    }

    fn may_have_positions(&self) -> bool {
        let is_placed = |family: &Generator| PLACED.contains(&family.name);
        match &self.networks {
            Networks::Fixed(topology) => has_positions(topology),
            Networks::Seeded => true,
            Networks::Sized(Some(family), _) => is_placed(family),
            Networks::Sized(None, _) => self.suits().family.is_none(),
        }
    }

    /// The media that take all that is given.
    pub(super) fn media(&self) -> impl Iterator<Item = MediumKind> {
        // Only radios have the parameters of a stack.
        let has_parameters = |medium| {
            let mut scenario = self.given.clone();
            scenario.medium.medium = Some(medium);
            !matches!(self.entry, Entry::App(app) if app.profile(&scenario).is_err())
        };
        MediumKind::ALL.iter().copied().filter(move |&medium| {
            self.given.medium.medium.is_none_or(|given| given == medium)
                && self.given_keys.iter().all(|key| medium.takes(key))
                && (self.given.param.is_empty() || has_parameters(medium))
        })
    }

    /// Whether the program takes the setting in any scenario that could be drawn.
    fn could_take(&self, key: &str) -> bool {
        let on_medium = |medium: MediumKind| {
            let mut scenario = self.given.clone();
            scenario.medium.medium = Some(medium);
            self.takes(&scenario, key)
        };
        let may_have_a_medium = self.given_keys.iter().all(|key| Runner::Messages.takes(key));
        match self.entry.runner(&self.given) {
            Runner::Daemon => {
                self.takes(&self.given, key) || may_have_a_medium && self.media().any(on_medium)
            }
            Runner::App | Runner::Messages => self.media().any(on_medium),
        }
    }

    /// The settings that the program takes, and that were neither given nor `drawn`, with the reason.
    pub(super) fn left_out(&self, drawn: &BTreeMap<String, u64>) -> BTreeMap<String, &'static str> {
        let keys =
            Scenario::keys().into_iter().map(|key| key.name).filter(|key| self.could_take(key));
        let keys = keys.chain(self.could_take("link-down").then(|| ONE_WAY.into()));
        let is_app = matches!(self.entry, Entry::App(_));
        let reason = |key: &str| {
            let never = NEVER_DRAWN.iter().find(|(keys, _)| keys.contains(&key));
            let is_fault = key == ONE_WAY || FaultKind::is_set_by(key);
            let is_steered = !self.options.faults.is_empty() || self.options.max_faults == 0;
            (never.map(|&(_, reason)| reason))
                .or_else(|| self.withheld(&self.given, key))
                .or((is_fault && is_steered).then_some("you chose the faults"))
                .unwrap_or(if is_app { NOT_MET } else { NOT_MET_OR_ASSUMED })
        };
        keys.filter(|key| !self.is_given(key) && !drawn.contains_key(key))
            .map(|key| (key.clone(), reason(&key)))
            .collect()
    }
}
