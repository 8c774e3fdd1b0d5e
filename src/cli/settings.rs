//! The flags that fill a scenario or a sweep. Each setting is one, and keeps what is typed as text.

use anyhow::anyhow;
use clap::{Arg, ArgAction, ArgMatches, Command};
use motenet_emulator::Scenario;
use motenet_emulator::scenario::{Key, SEPARATOR};

/// The keys that were given, each with the texts typed after it. A sweep takes any of them several times.
pub(super) struct Settings<const IS_SWEEP: bool>(pub Vec<(String, Vec<String>)>);

impl Settings<false> {
    /// They take the place of a scenario's own.
    pub(super) fn fill(&self, scenario: &mut Scenario) -> anyhow::Result<()> {
        for (key, texts) in &self.0 {
            let text = texts.join(&SEPARATOR.to_string());
            scenario.set(key, &text).map_err(|error| anyhow!("--{error}"))?;
        }
        Ok(())
    }
}

/// The flags that only a sweep has: name, value and help.
const SWEEP_KEYS: [(&str, &str, &str); 4] = [
    (
        "algorithms",
        "NAMES",
        "What to compare [default: five ring elections, off a ring four more, and on a radio lease and quorum]",
    ),
    (
        "sizes",
        "SIZES",
        "A bare family's sizes: a list such as 10,50, or a range that doubles [default: 8..1024]",
    ),
    ("runs", "N", "Runs of each combination, with seeds from --seed up [default: 30]"),
    ("chart", "METRIC:SETTING", "Draw one more chart, such as bytes:loss"),
];

fn keys(is_sweep: bool) -> Vec<Key> {
    let own = |&(name, value, help): &(&str, _, _)| Key {
        name: name.into(),
        value,
        help,
        heading: "",
        repeats: true,
    };
    let mut keys: Vec<_> = SWEEP_KEYS.iter().filter(|_| is_sweep).map(own).collect();
    keys.extend(Scenario::keys().into_iter().filter(|key| !key.value.is_empty()));
    keys
}

fn flag(Key { name, value, help, heading, repeats }: Key, is_sweep: bool) -> Arg {
    let flag = Arg::new(&name)
        .long(&name)
        .value_name(value)
        .help(help)
        .help_heading(Some(heading).filter(|heading| !heading.is_empty()))
        .action(if repeats || is_sweep { ArgAction::Append } else { ArgAction::Set });
    if value == "BOOL" {
        let flag = flag.num_args(0..=1).require_equals(true).default_missing_value("true");
        let flag = flag.hide_possible_values(true);
        return if is_sweep { flag } else { flag.value_parser(["true", "false"]) };
    }
    // Levels and gains begin with a minus. An empty text is most likely a shell variable that is unset.
    let flag = flag.allow_hyphen_values(true).value_parser(move |text: &str| {
        let is_missing = text.starts_with("--") || text.trim().is_empty() && !is_sweep;
        if is_missing { Err("its value is missing") } else { Ok(text.to_owned()) }
    });
    if name == "script" { flag.conflicts_with("choice") } else { flag }
}

impl<const IS_SWEEP: bool> clap::Args for Settings<IS_SWEEP> {
    fn augment_args(command: Command) -> Command {
        command.args(keys(IS_SWEEP).into_iter().map(|key| flag(key, IS_SWEEP)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const IS_SWEEP: bool> clap::FromArgMatches for Settings<IS_SWEEP> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let typed = |Key { name, .. }| {
            let texts = matches.get_many::<String>(&name)?.cloned().collect();
            Some((name, texts))
        };
        Ok(Self(keys(IS_SWEEP).into_iter().filter_map(typed).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|settings| *self = settings)
    }
}
