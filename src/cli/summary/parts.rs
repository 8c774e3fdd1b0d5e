//! What a summary says of a network's parts: what split them, which have no leader or their own, and voters.

use motenet_components::model::Id;
use motenet_emulator::outcome::{Gap, PoorLink, Split};
use motenet_emulator::scenario::{Time, Who};
use motenet_emulator::{Layout, Outcome};
use motenet_reports::text::shorten;

use super::{counted, listed};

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

/// What keeps the pieces apart, a row for each kind of cause.
pub(super) fn causes(outcome: &Outcome, layout: &Layout) -> Vec<String> {
    let Some(Split { motes, faults, gap }) = &outcome.split_by else { return Vec::new() };
    let name = |id: &Id| name(*id, layout);
    let more = |count: usize, named| (count > named).then(|| format!("and {} more", count - named));
    let names = motes.iter().take(super::NAMED).map(name).chain(more(motes.len(), super::NAMED));
    let mut rows = match motes.len() {
        0 => Vec::new(),
        1 => vec![format!("mote {}, which is down", listed(names))],
        _ => vec![format!("motes {}, which are down", listed(names))],
    };
    rows.extend(faults.iter().take(NAMED).map(|fault| format!("a fault: {}", shorten(fault, 80))));
    rows.extend(more(faults.len(), NAMED));
    rows.extend(gap.as_ref().map(|gap| match gap {
        Gap::WeakLink { motes: [a, b], short_by } => {
            let flaw = short_by
                .map_or("does not work both ways".into(), |it| format!("is {it:.1} dB too weak"));
            format!("link {}-{}, the best between the pieces, which {flaw}", name(a), name(b))
        }
        Gap::LostLink([a, b]) => format!("link {}-{}, which has gone", name(a), name(b)),
        Gap::OutOfReach(mote) => {
            format!("a gap: no link leads from the piece of mote {} to another", name(mote))
        }
    }));
    rows
}

fn name(id: Id, layout: &Layout) -> String {
    layout.find(&Who::Id(id)).map_or(id.to_string(), |mote| layout.name(mote))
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
