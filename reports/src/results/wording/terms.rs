//! What the words of an answer mean, for a reader who did not type the command.

use crate::results::analysis::Analysis;

/// A word and its meaning.
type Term = (&'static str, &'static str);

/// Each with the setting that it is the name or a value of.
const OF_SETTINGS: [(&str, Term); 6] = [
    ("medium", ("disk", "a radio that reaches every mote within a fixed range.")),
    (
        "medium",
        (
            "sinr",
            "a radio whose frames arrive if their signal stands out from noise and interference.",
        ),
    ),
    ("mac", ("csma", "radios always listen, and send when the channel is clear.")),
    (
        "mac",
        (
            "lpl",
            "low-power listening. Radios sleep, and sample the channel once in each wake interval.",
        ),
    ),
    (
        "reelect",
        (
            "reelect",
            "motes replace a lost leader. This is the time between heartbeats, or else between elections.",
        ),
    ),
    ("churn", ("churn", "motes crash and come back at random, with these mean times up and down.")),
];
const COLD_START: Term = (
    "cold start",
    "motes must first find out all that their algorithm assumes. In a warm start they are given it.",
);

/// Those that this sweep uses.
pub(in crate::results) fn terms(analysis: &Analysis) -> Vec<Term> {
    let summary = analysis.summary;
    let is_used = |(key, (word, _)): &(&str, Term)| {
        let values = summary.sweep.settings.get(*key);
        values.is_some_and(|values| key == word || values.iter().any(|value| value == word))
    };
    let of_settings = OF_SETTINGS.into_iter().filter(is_used).map(|(_, term)| term);
    of_settings.chain(summary.metric("cold_frames").map(|_| COLD_START)).collect()
}
