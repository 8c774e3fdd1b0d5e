//! What the catalogue says of an algorithm.

use motenet_emulator::catalogue::{self, Claims, Shape, Size};
use motenet_emulator::{Catalogue, Entry};

use crate::statistics::Growth;
use crate::sweep::Sweep;

/// Blank for a program that the catalogue lacks, as when a user's shards are merged.
#[derive(Clone, Copy, Default)]
pub(super) struct Theory {
    pub(crate) about: &'static str,
    pub(crate) claims: Option<Claims>,
    pub(crate) is_rules: bool,
    /// Whether it is a program with another job than electing, even if it elects on the way.
    pub(crate) is_app: bool,
}

impl Theory {
    /// That of each of a sweep's algorithms.
    pub(crate) fn of_each(sweep: &Sweep, catalogue: &Catalogue) -> Vec<Self> {
        let are_rules = matches!(sweep.entries(catalogue).as_deref(), Ok([Entry::Rules(_), ..]));
        let of = |name: &String| match (catalogue.entry(name, are_rules), catalogue.get(name)) {
            (Ok(Entry::Rules(rules)), _) => {
                Self { about: rules.about, is_rules: true, ..Self::default() }
            }
            (_, Ok(app)) => Self {
                about: app.about,
                claims: app.claims,
                is_rules: false,
                is_app: !app.is_election,
            },
            _ => Self::default(),
        };
        sweep.algorithms.iter().map(of).collect()
    }

    pub(crate) fn assumptions(self) -> String {
        self.claims.map(|claims| claims.assumptions().join(", ")).unwrap_or_default()
    }

    /// Its messages, in words.
    pub(crate) fn messages(self) -> String {
        let Some(claims) = self.claims else { return String::new() };
        let growth = |growth| match growth {
            catalogue::Growth::Linear => Growth::Linear,
            catalogue::Growth::NLogN => Growth::Linearithmic,
            catalogue::Growth::Quadratic => Growth::Quadratic,
        };
        match claims.growth.map(|[usual, worst]| (growth(usual), growth(worst))) {
            Some((usual, worst)) if usual != worst => {
                format!("{}; O({usual}) on random rings", claims.cost)
            }
            _ => claims.cost.to_owned(),
        }
    }

    /// The most messages that it may need on a ring.
    pub(crate) fn bound_on_ring(self, motes: u64) -> Option<f64> {
        Some(self.claims?.bound?(ring(motes)) as f64)
    }

    /// Whether its time grows with the smallest id.
    pub(crate) fn waits_by_ids(self) -> bool {
        let last_round = self.claims.and_then(|claims| claims.last_round);
        last_round.is_some_and(|last| last(Size { smallest_id: 2, ..ring(8) }) > last(ring(8)))
    }
}

/// Whether an algorithm has a need.
pub(super) type Need = fn(Claims) -> bool;

/// What a run hands to motes for nothing, unless it starts cold, and which algorithms take it.
pub(super) const GIVEN: [(&str, Need); 5] = [
    ("their neighbours", |claims| !claims.heals),
    ("a ring through all motes", |claims| matches!(claims.shape, Shape::Ring | Shape::OneWayRing)),
    ("the number of motes", |claims| claims.size),
    ("the diameter", |claims| claims.diameter),
    ("synchronized rounds", |claims| claims.rounds),
];

fn ring(motes: u64) -> Size {
    Size {
        motes,
        links: motes,
        diameter: motes / 2,
        smallest_id: 1,
        first_id: 1,
        starts_together: true,
    }
}
