//! Why a network is in pieces, in words.

use motenet_components::model::Id;
use motenet_emulator::outcome::{Gap, Split};
use motenet_emulator::scenario::Who;
use motenet_emulator::{Layout, Outcome};

use crate::text::{joined, shorten};

const MOTES_NAMED: usize = 10;
const FAULTS_NAMED: usize = 3;

/// What keeps the pieces apart, a row for each kind of cause.
pub fn causes(outcome: &Outcome, layout: &Layout) -> Vec<String> {
    let Some(Split { motes, faults, gap }) = &outcome.split_by else { return Vec::new() };
    let name = |id: &Id| name(*id, layout);
    let more = |count: usize, named| (count > named).then(|| format!("and {} more", count - named));
    let names = motes.iter().take(MOTES_NAMED).map(name).chain(more(motes.len(), MOTES_NAMED));
    let mut rows = match motes.len() {
        0 => Vec::new(),
        1 => vec![format!("mote {}, which is down", joined(names, ", "))],
        _ => vec![format!("motes {}, which are down", joined(names, ", "))],
    };
    rows.extend(
        faults.iter().take(FAULTS_NAMED).map(|fault| format!("a fault: {}", shorten(fault, 80))),
    );
    rows.extend(more(faults.len(), FAULTS_NAMED));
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

/// A mote's id, with its name where that says more.
pub fn name(id: Id, layout: &Layout) -> String {
    layout.find(&Who::Id(id)).map_or(id.to_string(), |mote| layout.name(mote))
}
