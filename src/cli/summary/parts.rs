//! What a summary says of a network's parts: which have no leader or their own, and voters.

use motenet_emulator::outcome::PoorLink;
use motenet_emulator::scenario::Time;
use motenet_emulator::{Layout, Outcome};
use motenet_reports::pieces::name;

use super::counted;

/// How many poor links are named.
const NAMED: usize = 3;

/// Rows, each with its name.
pub(super) fn rows(outcome: &Outcome, layout: &Layout) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    if outcome.without_candidate > 0 {
        let motes = counted(outcome.without_candidate, "mote");
        rows.push((
            "no leader",
            format!("for {motes}, rightly, since no candidate is within reach"),
        ));
    }
    if outcome.without_majority > 0 {
        let motes = counted(outcome.without_majority, "mote");
        let reason = "since no majority of the voters is within reach";
        rows.push(("no leader", format!("for {motes}, rightly, {reason}")));
    }
    if !outcome.voters.is_empty() {
        let names: Vec<_> = outcome.voters.iter().map(|&id| name(id, layout)).collect();
        rows.push((
            "voters",
            format!("{}; a leader needs {}", names.join(", "), names.len() / 2 + 1),
        ));
    }
    let links = outcome.healing.as_ref().map_or(&[][..], |healing| &healing.poor_links);
    rows.extend(links.iter().take(NAMED).map(|link| ("poor link", poor_link(link, layout))));
    if links.len() > NAMED {
        rows.push(("", format!("and {} more", links.len() - NAMED)));
    }
    rows
}

fn poor_link(link: &PoorLink, layout: &Layout) -> String {
    let name = |id| name(id, layout);
    let ([a, b], [there, back]) = (link.motes.map(name), link.delivery.map(|share| 100.0 * share));
    format!(
        "{a}-{b} delivers {there:.0}% from {a} to {b} and {back:.0}% back; \
         no better link joins its two sides, which had a leader each for {}",
        Time(link.apart)
    )
}
