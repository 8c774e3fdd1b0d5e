//! Self-stabilizing algorithms as apps, over messages.

use motenet_components::apps::LeaderAppC;
use motenet_components::stabilizing::AroraGoudaC;

use super::{App, Catalogue, Claims, Shape};

const ARORA_GOUDA: Claims = Claims {
    heals: true,
    size: true,
    diameter: true,
    cost: "one broadcast by each mote in each period, for ever",
    ..Claims::on(Shape::Graph)
};

pub(super) fn add_to(catalogue: &mut Catalogue) {
    let about = "Arora and Gouda's tree, which heals by itself";
    catalogue.add(App::new::<LeaderAppC<AroraGoudaC>>("arora-gouda", about).electing(ARORA_GOUDA));
}
