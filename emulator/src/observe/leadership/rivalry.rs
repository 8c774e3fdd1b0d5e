//! The poor links across which parts of a network keep leaders of their own.

use std::collections::BTreeMap;

use motenet_components::model::{Id, Micros};
use motenet_topologies::{LinkDelivery, poor_links_between};
use serde::Serialize;

use super::Leadership;

/// The best link between two parts that each had a leader. A frame and its answer both cross it less than half the time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PoorLink {
    /// The ids of its ends.
    pub motes: [Id; 2],
    /// The share of frames that it delivered meanwhile, from the first mote to the second, and back.
    pub delivery: [f64; 2],
    /// For how long the parts had their own leaders.
    #[serde(rename = "apart_us")]
    pub apart: Micros,
}

/// What has been seen of rival leaders.
#[derive(Default)]
pub(super) struct Rivalry {
    /// Up to this time, there was at most one leader or the links have been looked at.
    pub(super) reviewed_until: Micros,
    /// By the motes at its ends.
    links: BTreeMap<[u32; 2], Record>,
}

#[derive(Default)]
struct Record {
    apart: Micros,
    /// Each direction's delivery, summed over that time.
    delivered: [f64; 2],
    last_seen: Micros,
}

impl Leadership {
    /// Whether several motes lead, and have led unreviewed for as long as an election may take to notice anything.
    #[inline]
    pub(crate) fn has_rivals_to_review(&self, now: Micros) -> bool {
        self.has_rivals() && now >= self.rivalry.reviewed_until + self.time_to_settle / 2
    }

    #[inline]
    pub(crate) fn has_rivals(&self) -> bool {
        self.heals && self.leading.len() > 1
    }

    pub(crate) fn is_live(&self, mote: u32) -> bool {
        self.label(mote) < self.polls.len()
    }

    /// Takes the links as they have been since the last review.
    pub(crate) fn review_rivals(&mut self, links: Vec<LinkDelivery>, now: Micros) {
        let since = std::mem::replace(&mut self.rivalry.reviewed_until, now);
        let span = now.saturating_sub(since).max(1);
        for link in poor_links_between(self.leading.values().copied(), links, self.beliefs.len()) {
            let record = self.rivalry.links.entry(link.ends).or_default();
            (record.apart, record.last_seen) = (record.apart + span, now);
            for (sum, share) in record.delivered.iter_mut().zip(link.delivery) {
                *sum += share * span as f64;
            }
        }
    }

    /// Those that keep parts apart at the end, or did for longer than a merger takes. The longest come first.
    pub(super) fn poor_links(&self, end: Micros) -> Vec<PoorLink> {
        let matters = |(_, record): &(_, &Record)| {
            record.last_seen == end || record.apart >= 2 * self.time_to_settle
        };
        let link = |(ends, record): (&[u32; 2], &Record)| PoorLink {
            motes: ends.map(|mote| self.layout.id(mote)),
            delivery: record.delivered.map(|sum| sum / record.apart as f64),
            apart: record.apart,
        };
        let mut links: Vec<_> = self.rivalry.links.iter().filter(matters).map(link).collect();
        links.sort_by_key(|link| std::cmp::Reverse(link.apart));
        links
    }
}
