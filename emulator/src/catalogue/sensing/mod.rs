//! The sample apps that build on elections and sensors.

use motenet_components::elections::EchoC;
use motenet_components::reelection::Reelecting;
use motenet_components::services::samples::CollectC;

use super::{App, Catalogue, Claims, Shape};

type Collect = CollectC<Reelecting<EchoC>>;

pub(super) fn add_to(catalogue: &mut Catalogue) {
    let collect =
        App::new::<Collect>("collect", "the leader collects every mote's sensor readings")
            .reelecting::<Collect>()
            .electing(Claims { heals: true, ..Claims::on(Shape::Graph) });
    catalogue.add(collect);
}
