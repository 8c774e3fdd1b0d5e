//! The samples that build on an election, and one that builds wrongly.

use motenet::{Catalogue, Scenario, Verdict};
use motenet_components::elections::Neighbours;
use motenet_components::prelude::*;
use motenet_components::services::samples::{AfterElection, Growth};
use motenet_emulator::catalogue::{Around, Structure, after_echo};
use motenet_emulator::check::apps::{Options, check};

/// Takes the first offer for the best, which is right unless messages overtake each other.
#[state]
struct Flood {
    depth: Option<u32>,
}

#[component(is AfterElection<Growth>, uses(election: LeaderElection, neighbours: Neighbours<Growth>))]
impl Flood {
    #[event(election)]
    fn elect_done(&mut self, _: Id, is_leader: bool) {
        if is_leader {
            self.attach(0);
        }
    }

    #[event(neighbours)]
    fn receive(&mut self, _: Port, growth: Growth) {
        if let (Growth::Offer { depth }, None) = (growth, self.depth) {
            self.attach(depth);
        }
    }

    fn attach(&mut self, depth: u32) {
        self.depth = Some(depth);
        self.neighbours().send_to_all(Growth::Offer { depth: depth + 1 });
    }
}

impl Structure for Flood {
    const NAME: &'static str = "depths";

    fn is_decided(&self) -> bool {
        self.depth.is_some()
    }

    fn is_complete(&self) -> bool {
        self.depth == Some(0)
    }

    fn fault(&self, around: &Around<'_, Self>) -> Option<String> {
        (self.depth != Some(around.distance)).then(|| "is too deep".into())
    }
}

#[test]
fn the_checker_proves_the_samples_and_refutes_a_flood() {
    let mut catalogue = Catalogue::builtin();
    catalogue.add(after_echo::<Flood, Growth>("flood", ""));
    let check = |app, topology| {
        let scenario = Scenario::new(app, topology);
        check(catalogue.get(app).unwrap(), &scenario, &Options::default(), &mut |_| {}).unwrap()
    };
    for (app, topology) in [("bfs-tree", "ring:3"), ("mis", "ring:3"), ("flood", "line:3")] {
        assert_eq!(check(app, topology).verdict, Verdict::Ok, "{app}");
    }
    let violation = check("flood", "ring:3").failure.unwrap().violation.text;
    assert!(violation.contains("is too deep"), "{violation}");
}
