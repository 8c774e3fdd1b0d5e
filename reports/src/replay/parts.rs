//! What the run's observer says of the connected parts, in words.

use std::cmp::Reverse;

use motenet_emulator::trace::{Accord, Parts};

use super::key_moments::Tone;
use crate::text::{joined, number};

/// The leaders and sizes of more parts than this are not listed.
const MOST_NAMED: usize = 4;

fn motes(parts: &Parts) -> u32 {
    parts.each.iter().map(|part| part.0).sum()
}

pub(super) fn is_settled(parts: &Parts) -> bool {
    parts.each.iter().all(|part| part.1 != Accord::Unsettled)
}

/// Whether there are more parts because motes have lost touch, and not because one has booted alone.
pub(super) fn is_split(before: &Parts, after: &Parts) -> bool {
    after.each.len() > before.each.len().max(1) && motes(after) <= motes(before)
}

/// A change in the number of parts.
pub(super) fn reshaping(before: &Parts, after: &Parts) -> Option<(Tone, String)> {
    let (was, is) = (before.each.len(), after.each.len());
    let (count, has_lost_motes) = (number(is as f64), motes(after) < motes(before));
    let mut sizes: Vec<_> = after.each.iter().map(|part| part.0).collect();
    sizes.sort_unstable_by_key(|&size| Reverse(size));
    let sizes = match is {
        ..=MOST_NAMED => {
            format!(" ({} motes)", joined(sizes.iter().map(|&it| number(it.into())), " + "))
        }
        _ => String::new(),
    };
    Some(match is {
        _ if is == was || is.max(was) == 1 || is == 0 => return None,
        _ if is_split(before, after) => {
            (Tone::Bad, format!("the network splits into {count} parts{sizes}"))
        }
        _ if is > was => (Tone::Bad, format!("the network is in {count} parts{sizes}")),
        1 if has_lost_motes => (Tone::Plain, "one part is left".to_owned()),
        _ if has_lost_motes => (Tone::Plain, format!("{count} parts are left{sizes}")),
        1 => (Tone::Plain, "the parts merge into one".to_owned()),
        _ => (Tone::Plain, format!("parts merge, which leaves {count}{sizes}")),
    })
}

/// How the parts stand. Only a network that is whole and has its leader is good.
pub(super) fn summary(parts: &Parts) -> (Tone, String) {
    let text = match parts.each[..] {
        [] => "no mote is up".to_owned(),
        [(1, Accord::Led(id))] => {
            return (Tone::Good, format!("the only mote that is up agrees on {id}"));
        }
        [(size, Accord::Led(id))] => {
            return (Tone::Good, format!("all {} motes agree on {id}", number(size.into())));
        }
        [(_, Accord::NoCandidate)] => "no candidate is up, so no mote may lead".to_owned(),
        [(_, Accord::NoMajority)] => "too few voters are up, so no mote may lead".to_owned(),
        [_] => "the motes do not agree".to_owned(),
        _ => of_several(parts),
    };
    (Tone::Plain, text)
}

fn of_several(parts: &Parts) -> String {
    let leader = |part: &(u32, Accord)| if let Accord::Led(id) = part.1 { Some(id) } else { None };
    let mut leaders: Vec<_> = parts.each.iter().filter_map(leader).collect();
    leaders.sort_unstable();
    let ids =
        (leaders.len() <= MOST_NAMED).then(|| joined(leaders.iter().map(u32::to_string), ", "));
    let all = number(parts.each.len() as f64);
    if leaders.len() == parts.each.len() {
        let ids = ids.map_or(String::new(), |ids| format!(": {ids}"));
        return format!("{all} parts have a leader each{ids}");
    }
    let led = format!("with a leader{}", ids.map_or(String::new(), |ids| format!(" ({ids})")));
    let count = |accord| parts.each.iter().filter(|part| part.1 == accord).count();
    let kinds = [
        (leaders.len(), led.as_str()),
        (count(Accord::Guest), "led over a faint link"),
        (count(Accord::NoMajority), "with no majority"),
        (count(Accord::NoCandidate), "with no candidate"),
        (count(Accord::Unsettled), "unsettled"),
    ];
    let kinds = kinds.iter().filter(|kind| kind.0 > 0);
    let kinds = kinds.map(|&(count, words)| format!("{} {words}", number(count as f64)));
    format!("{all} parts: {}", joined(kinds, ", "))
}
