//! A decision in words, and as JSON.

use std::sync::Arc;

use motenet_components::model::Micros;
use motenet_emulator::scenario::seconds;
use motenet_emulator::{Layout, Scenario};
use motenet_topologies::{Bridge, Fragility};
use serde_json::{Value, json};

use super::decision::{Confirmed, DRAWS, Decision, MARGIN, Shortfall, lasts_for};
use super::folder::Folder;
use super::run::{WEAKER, leader_can_move};
use super::space::{Settings, Space};
use super::trials::Trial;
use crate::Result;
use crate::sweep::shell_word;
use crate::text::{
    board_sizes, counted, joined, listed, listed_with, number, printable, strings, time,
};

const YEAR: f64 = 365.0 * 86_400.0;
/// A link that the site needs is named if it delivers less.
const POOR: f64 = 0.5;
/// How many cut motes are named.
const NAMED: usize = 5;
/// The settings that a plan chooses.
const CHOSEN: [&str; 7] = ["mac", "wake", "reelect", "power", "channel", "voters", "param"];

pub(super) struct Answer<'a> {
    pub(super) space: &'a Space<'a>,
    pub(super) decision: &'a Decision,
    /// That of the choice.
    pub(super) scenario: Scenario,
    layout: Arc<Layout>,
    folder: &'a Folder,
    program: &'a str,
}

impl<'a> Answer<'a> {
    pub(super) fn new(
        space: &'a Space<'a>,
        decision: &'a Decision,
        folder: &'a Folder,
        program: &'a str,
    ) -> Result<Self> {
        let (scenario, layout) = space.scenario(decision.choice.trial.settings)?;
        Ok(Self { space, decision, scenario, layout, folder, program })
    }

    pub(super) fn meets(&self) -> bool {
        self.decision.choice.shortfall.is_none()
    }

    pub(super) fn text(&self) -> String {
        let rows = self
            .rows()
            .into_iter()
            .map(|(name, text)| format!("  {name:<9} {}\n", printable(&text)));
        let commands = self
            .commands()
            .into_iter()
            .map(|(what, command)| format!("{what}\n  {}\n", printable(&command)));
        format!("{}\n{}{}", printable(&self.headline()), joined(rows, ""), joined(commands, ""))
    }

    pub(super) fn headline(&self) -> String {
        let required = self.space.requirements;
        let mut wishes = Vec::new();
        if let Some(within) = required.recover_within.filter(|_| self.elects()) {
            wishes.push(format!("replaces a leader within {}", recovery(within.0)));
        }
        wishes.extend(required.exclusive.then(|| "never has two leaders".to_owned()));
        wishes.push(format!("lasts {}", lifetime(seconds(required.last.0))));
        let subject = if self.meets() {
            self.name(&self.decision.choice.trial)
        } else {
            "nothing that was tried"
        };
        let motes = counted(self.layout.motes().len() as u64, "mote");
        format!("On these {motes}, {subject} {}.", listed(wishes))
    }

    /// Each with its name.
    pub(super) fn rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = if self.meets() { self.achievements() } else { self.nearest() };
        rows.push(("fragile", self.fragility()));
        rows.push(("assumed", self.assumptions()));
        rows.extend(self.layout.link_source().map(|source| ("site", source.to_string())));
        let outcome = self.decision.choice.trial.life.as_ref().map(|life| &life.outcome);
        rows.extend(outcome.map(|outcome| ("boards", board_sizes(outcome))));
        rows.retain(|row| !row.1.is_empty());
        rows
    }

    /// Each after what it is for.
    pub(super) fn commands(&self) -> Vec<(String, String)> {
        let word = |path: &std::path::Path| shell_word(&path.to_string_lossy());
        let Folder { plan, nearest, boards, .. } = self.folder;
        if self.meets() {
            let command =
                format!("{} provision {} --out {}", self.program, word(plan), word(boards));
            return vec![("To write each board's settings:".to_owned(), command)];
        }
        let stays = if plan.exists() {
            format!("{} is from an earlier plan. ", plan.display())
        } else {
            String::new()
        };
        vec![(
            format!("{stays}To run the nearest:"),
            format!("{} run {}", self.program, word(nearest)),
        )]
    }

    /// What repeats the slowest recovery, if a scenario can.
    pub(super) fn slowest(&self) -> Option<&Scenario> {
        let slowest = self.decision.choice.trial.slowest.as_ref();
        slowest.filter(|_| self.space.is_seed_free()).map(|slowest| &slowest.scenario)
    }

    pub(super) fn slowest_command(&self) -> Option<String> {
        let file = shell_word(&self.folder.slowest.to_string_lossy());
        self.slowest().map(|_| format!("{} run {file}", self.program))
    }

    fn achievements(&self) -> Vec<(&'static str, String)> {
        let Confirmed { trial, weaker, .. } = &self.decision.choice;
        let leaders =
            if leader_can_move(&self.scenario) { "leaders and moments" } else { "moments" };
        let recovery = match trial.recoveries.get(trial.recoveries.len() / 2) {
            Some(&median) => format!(
                "{} at worst and {} as a rule, over {} crashes at different {leaders}",
                recovery(trial.recovery()),
                recovery(median),
                trial.recoveries.len()
            ),
            None if self.space.requirements.recover_within.is_some() => {
                format!("does not apply, since {} elects no leader", self.name(trial))
            }
            None => String::new(),
        };
        let delivery = trial.life.as_ref().and_then(|life| life.outcome.delivery_ratio);
        let weaker = weaker.as_ref().map(|(trial, shortfall)| match shortfall {
            None => {
                format!("it still holds with links {WEAKER} dB weaker")
            }
            Some(shortfall) => format!(
                "it BREAKS with links {WEAKER} dB weaker: {}",
                self.trouble(trial, *shortfall)
            ),
        });
        vec![
            ("settings", self.flags(trial.settings)),
            ("recovery", recovery),
            ("meanwhile", trial.slowest.as_ref().and_then(|it| it.strain.clone()).unwrap_or_default()),
            ("lifetime", self.first_death(trial)),
            (
                "delivery",
                delivery
                    .map(|share| format!("{}% of readings", number(100.0 * share)))
                    .unwrap_or_default(),
            ),
            ("margin", weaker.unwrap_or("the site's file has no signal strengths, so weaker links and other powers were not tried".to_owned())),
        ]
    }

    fn nearest(&self) -> Vec<(&'static str, String)> {
        let Decision { choice: Confirmed { trial, shortfall, .. }, slower, .. } = self.decision;
        let shortfall = shortfall.unwrap_or(Shortfall::Flawed);
        let described = |trial: &Trial| {
            format!("{} {}: {}", self.name(trial), self.flags(trial.settings), self.figures(trial))
        };
        let name = match shortfall {
            Shortfall::ShortLived if self.elects() => "in time",
            Shortfall::ShortLived => "longest",
            Shortfall::Slow => "quickest",
            Shortfall::Flawed => "nearest",
        };
        let mut rows = vec![(name, described(trial))];
        let lasts = |trial: &Trial| lasts_for(trial, self.space.requirements.last.0, MARGIN);
        if let Some(slower) = slower.as_ref().filter(|it| it.settings != trial.settings) {
            rows.push((if lasts(slower) { "lasting" } else { "longest" }, described(slower)));
        }
        let mut obstacle = self.trouble(trial, shortfall);
        if shortfall == Shortfall::ShortLived && slower.as_ref().is_some_and(|it| !lasts(it)) {
            obstacle += ". No slower recovery makes up for that, so it takes larger cells or a thriftier mote";
        }
        rows.push(("obstacle", obstacle));
        rows
    }

    /// What is wrong with a trial.
    fn trouble(&self, trial: &Trial, shortfall: Shortfall) -> String {
        let in_hand = format!("which leaves less than {}% in hand", 100.0 * MARGIN);
        let required = self.space.requirements;
        match (shortfall, &trial.flaw, &trial.slowest) {
            (Shortfall::Flawed, Some((flaw, runs)), _) => {
                format!("{runs} of {} runs go wrong; in the first, {flaw}", trial.runs)
            }
            (Shortfall::Slow, _, Some(slowest)) => match slowest.took {
                None => {
                    format!(
                        "when mote {} leads and crashes, a recovery takes over three times as long as it may",
                        self.layout.name(slowest.mote)
                    )
                }
                Some(took) if required.recover_within.is_some_and(|it| took <= it.0) => {
                    format!(
                        "a recovery takes up to {}, and the slowest vary too much to promise that",
                        recovery(took)
                    )
                }
                Some(took) => format!(
                    "when mote {} leads and crashes, a recovery takes {}: {} to notice the crash and {} to agree",
                    self.layout.name(slowest.mote),
                    recovery(took),
                    recovery(took.saturating_sub(slowest.electing)),
                    recovery(slowest.electing.min(took))
                ),
            },
            _ if lasts_for(trial, required.last.0, 0.0) => {
                format!("{}, {in_hand}", self.first_death(trial))
            }
            _ => self.first_death(trial),
        }
    }

    fn first_death(&self, trial: &Trial) -> String {
        let Some(life) = &trial.life else { return "no lifetime could be measured".to_owned() };
        let (mote, energy) = (life.first_to_die, life.outcome.energy.as_ref());
        let duty_cycle = energy.and_then(|it| it.duty_cycle_by_mote.get(mote as usize));
        let (name, time) = (self.layout.name(mote), lifetime(life.seconds));
        match duty_cycle.filter(|_| energy.is_some_and(|it| !it.lifetime_is_shelf_life)) {
            Some(share) => format!(
                "mote {name} dies first, after {time}, with its radio on {}% of the time",
                number(100.0 * share)
            ),
            None => {
                format!("the cells fail of age after {time}; mote {name} uses the most of its own")
            }
        }
    }

    fn fragility(&self) -> String {
        let means = self.space.traced_links(self.decision.choice.trial.settings);
        let Fragility { cut_motes, weakest_bridge } =
            means.as_ref().unwrap_or(self.layout.topology()).fragility();
        let bridge = weakest_bridge.and_then(|Bridge { ends, delivery, hanging, .. }| {
            let share = delivery.map(|[there, back]| there.min(back)).filter(|&it| it < POOR)?;
            let [a, b] = ends.map(|mote| self.layout.name(mote));
            let motes = counted(hanging.len() as u64, "mote");
            Some(format!(
                "the link {a}-{b} delivers {:.0}%, and is the best for {motes}",
                100.0 * share
            ))
        });
        let names = cut_motes.iter().take(NAMED).map(|&mote| self.layout.name(mote));
        let more = (cut_motes.len() > NAMED).then(|| format!("{} others", cut_motes.len() - NAMED));
        let names = listed_with(&strings(names.chain(more)), "or");
        let cut = (!names.is_empty()).then(|| format!("the loss of mote {names} splits the site"));
        let draws = Some(self.decision.draws_in_pieces).filter(|draws| (1..DRAWS).contains(draws));
        let draws =
            draws.map(|draws| format!("it is in pieces in {draws} of {DRAWS} draws of its links"));
        joined(cut.into_iter().chain(bridge).chain(draws), "; ")
    }

    fn assumptions(&self) -> String {
        let (scenario, medium) = (&self.scenario, &self.scenario.medium);
        let security = if medium.is_secured() { "secured frames" } else { "no security" };
        let noise =
            medium.noise.as_ref().map_or("no interference".to_owned(), |it| format!("noise {it}"));
        let drift = scenario.drift.map_or(0.0, |drift| drift.0);
        format!(
            "{}, {security}, clocks within {drift} ppm, {noise}",
            scenario.lifetime_conditions()
        )
    }

    fn elects(&self) -> bool {
        self.space.entry(self.decision.choice.trial.settings).claims().is_some()
    }

    pub(super) fn name(&self, trial: &Trial) -> &'static str {
        self.space.entry(trial.settings).name()
    }

    fn figures(&self, trial: &Trial) -> String {
        let recovers = trial.slowest.as_ref().map(|slowest| match slowest.took {
            Some(took) => format!("recovers within {}", recovery(took)),
            None => "recovers far too slowly".to_owned(),
        });
        let lasts = trial.life.as_ref().map(|life| format!("lasts {}", lifetime(life.seconds)));
        listed(recovers.into_iter().chain(lasts))
    }

    /// The chosen settings, each with its texts.
    fn chosen(&self, settings: Settings) -> Vec<(String, Vec<String>)> {
        let is_choice = settings == self.decision.choice.trial.settings;
        let entries =
            if is_choice { self.scenario.entries() } else { self.space.plain(settings).entries() };
        CHOSEN
            .iter()
            .filter_map(|key| entries.iter().find(|entry| entry.0 == *key).cloned())
            .collect()
    }

    fn flags(&self, settings: Settings) -> String {
        let chosen = self.chosen(settings);
        let flags = chosen.iter().flat_map(|(key, texts)| {
            texts.iter().map(move |text| format!("--{key} {}", shell_word(text)))
        });
        joined(flags, " ")
    }

    pub(super) fn json(&self) -> Value {
        let Decision { choice, slower, best, runs, .. } = self.decision;
        let mut json = self.as_json(&choice.trial);
        let weaker = choice.weaker.as_ref().map(|(trial, shortfall)| {
            let mut json = self.as_json(trial);
            json["holds"] = shortfall.is_none().into();
            json["obstacle"] = shortfall.map(|it| self.trouble(trial, it)).into();
            json
        });
        json["meets"] = self.meets().into();
        json["obstacle"] = choice.shortfall.map(|it| self.trouble(&choice.trial, it)).into();
        json["weaker"] = weaker.into();
        json["slower"] = slower.as_ref().map(|trial| self.as_json(trial)).into();
        json["best_of_each"] = best.iter().map(|trial| self.as_json(trial)).collect();
        json["runs"] = (*runs).into();
        json["plan"] = self.meets().then(|| self.folder.plan.to_string_lossy()).into();
        json
    }

    fn as_json(&self, trial: &Trial) -> Value {
        let chosen = self
            .chosen(trial.settings)
            .into_iter()
            .map(|(key, texts)| (key, texts.join(";").into()));
        json!({
            "app": self.name(trial),
            "settings": Value::Object(chosen.collect()),
            "lifetime_s": trial.life.as_ref().map(|life| life.seconds),
            "first_to_die": trial.life.as_ref().map(|life| self.layout.id(life.first_to_die)),
            "worst_recovery_s": trial.slowest.as_ref().and_then(|it| it.took).map(seconds),
            "flaw": trial.flaw.as_ref().map(|flaw| &flaw.0),
        })
    }
}

fn recovery(took: Micros) -> String {
    time(seconds(took))
}

fn lifetime(seconds: f64) -> String {
    match seconds / YEAR {
        years if years > 1.0 => format!("{} years", number(years)),
        _ => time(seconds),
    }
}
