//! The self-stabilizing algorithms that come with motenet.

use motenet_components::apps::LeaderAppC;
use motenet_components::stabilizing::{
    AfekBremler, AfekBremlerC, AroraGouda, AroraGoudaC, BurnsPachl, BurnsPachlOwnLabel,
    BurnsPachlPair, DolevIsraeliMoran, DominatingSet, FourState, KState, Mutex, RingMutex,
    ThreeState, TwoHopCount,
};

use super::{App, Catalogue, Claims, Shape};
use crate::run::stabilize::RuleSet;

const ARORA_GOUDA: Claims = Claims {
    heals: true,
    fixed_neighbours: true,
    size: true,
    diameter: true,
    cost: "one broadcast by each mote in each period, for ever",
    ..Claims::on(Shape::Graph)
};

const AFEK_BREMLER: Claims = Claims { size: false, diameter: false, ..ARORA_GOUDA };

pub(super) fn add_to(catalogue: &mut Catalogue) {
    let about = "Arora and Gouda's tree, which heals by itself";
    catalogue.add(
        App::new::<LeaderAppC<AroraGoudaC>>("arora-gouda", about).electing(ARORA_GOUDA).reading(&[
            "round",
            "diameter",
            "bound",
            "initiators",
        ]),
    );
    let about = "Afek and Bremler's tree, which heals by itself and needs no bound on n";
    catalogue.add(
        App::new::<LeaderAppC<AfekBremlerC>>("afek-bremler", about)
            .electing(AFEK_BREMLER)
            .reading(&["round", "initiators"]),
    );
    let about = "Burns and Pachl's token ring for a prime number of identical motes";
    catalogue
        .rules
        .add::<KState>("k-state", "Dijkstra's token ring with K states (--states)")
        .add::<FourState>("four-state", "Dijkstra's token chain with four states")
        .add::<ThreeState>("three-state", "Dijkstra's token ring with three states")
        .insert(RuleSet::new::<BurnsPachl>("burns-pachl", about).or_on_two::<BurnsPachlPair>())
        .add::<BurnsPachlOwnLabel>(
            "burns-pachl-own-label",
            "burns-pachl with a mistake that sample runs miss and `check` finds",
        )
        .add::<AroraGouda>("arora-gouda", "Arora and Gouda's leader and tree (--bound)")
        .add::<AfekBremler>(
            "afek-bremler",
            "Afek and Bremler's leader and tree, with no bound on n",
        )
        .add::<DolevIsraeliMoran>(
            "dolev-israeli-moran",
            "Dolev, Israeli and Moran's breadth-first tree from mote 0",
        )
        .add::<RingMutex>("ring-mutex", "arora-gouda elects the leader of a k-state ring")
        .add::<Mutex>("mutex", "k-state along a tour of arora-gouda's tree")
        .add_local::<DominatingSet>("dominating-set", "a dominating set by local maxima of ids")
        .add_local::<TwoHopCount>("two-hop-count", "the number of motes within two hops");
}
