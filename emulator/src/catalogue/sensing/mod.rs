//! The sample apps that build on elections and sensors.

mod structures;

use motenet_components::apps::LeaderAppC;
use motenet_components::elections::{EchoC, LeaseC, Protocol};
use motenet_components::prelude::Is;
use motenet_components::reelection::Reelecting;
use motenet_components::services::samples::{AfterElection, CollectC, Then};
use motenet_components::services::samples::{Growth, IndependentSet, Search, Tree};
use motenet_topologies::Graph;
use structures::judge;
pub use structures::{Around, Structure};

use super::elections::{LEASE, textbook};
use super::{App, Catalogue, Claims, Shape};
use crate::Simulation;

type Collect = CollectC<LeaseC>;

pub(super) fn add_to(catalogue: &mut Catalogue) {
    let about = "the leader collects every mote's sensor readings";
    let claims = Claims { cost: "", ..LEASE };
    let collect = App::new::<Collect>("collect", about).electing(claims).reading(&["bound"]);
    catalogue
        .add(collect)
        .add(after_echo::<Tree, Growth>(
            "bfs-tree",
            "echo, then a breadth-first tree from the leader",
        ))
        .add(after_echo::<IndependentSet, Search>("mis", "echo, then a maximal independent set"));
}

/// The app that runs `echo` and then `A`, and is judged by what `A` builds.
pub fn after_echo<A: Is<AfterElection<M>> + Structure, M: Protocol>(
    name: &'static str,
    about: &'static str,
) -> App {
    let app = textbook::<Then<EchoC, A, M>>(name, about, Claims::on(Shape::Graph));
    App { is_election: false, ..app }.in_the_end(A::NAME, judge_run::<A, M>)
}

fn judge_run<A: Is<AfterElection<M>> + Structure, M: Protocol>(
    run: &Simulation,
) -> Result<(), String> {
    let (layout, world) = (run.layout(), run.world());
    let once = |mote| run.state::<LeaderAppC<Then<EchoC, A, M>>>(mote).map(|app| &app.election);
    let repeated = |mote| {
        run.state::<LeaderAppC<Reelecting<Then<EchoC, A, M>>>>(mote).map(|app| &app.election.inner)
    };
    // Where the election itself has failed, the observers say so better.
    if layout.motes().any(|mote| world.is_up(mote) && world.belief(mote).is_none()) {
        return Ok(());
    }
    // What moving motes have built is about the links of some earlier moment.
    let has_moved = |mote| world.links.neighbours(layout, mote) != layout.graph().neighbours(mote);
    if layout.motes().any(has_moved) {
        return Ok(());
    }
    let part = |mote| once(mote).or_else(|| repeated(mote)).filter(|_| world.is_up(mote));
    let parts: Vec<_> = layout.motes().map(|mote| Some(&part(mote)?.algorithm)).collect();
    let is_spared = |one, other| world.links.spares(layout.topology(), one, other);
    let finds_neighbours = repeated(0).is_some();
    let faint_links = if finds_neighbours { world.faint_links() } else { Vec::new() };
    let faint_links = Graph::from_edges(parts.len(), faint_links);
    judge(layout, layout.ids(), &parts, is_spared, &faint_links, finds_neighbours)
}
