//! Every medium but the ideal links, behind one trait.
//!
//! Each mote runs the same network stack as on a board. Under the stacks lies a channel: wires
//! that lose frames, or radios on shared air.

mod changes;
mod channel;
mod coverage;
mod currents;
mod direct;
mod dynamics;
mod frame_counters;
mod host;
mod radio;
mod retry_limits;
mod security;
mod sleeping_radio;
mod stacks;
mod wires;

use std::sync::Arc;

use motenet_components::net::{MacLayer, MacVisitor};
use motenet_radio_models::Air;
use motenet_topologies::Topology;

use coverage::Coverage;
use direct::Direct;
use radio::Radios;
use retry_limits::LinkTiming;
use security::Vaults;
pub use security::key_of;
use sleeping_radio::SleepingRadios;
use stacks::Stacks;
use wires::Wires;

use crate::engine::{Medium, density};
use crate::error::refuse;
use crate::network::{Dynamics, LinkSource, SiteSurvey, Survey};
use crate::{Error, Layout, Scenario};

/// What a run asks of its medium.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demands {
    /// The ideal links will not do: the app uses packets.
    pub(crate) stack: bool,
    /// The app uses `Link`, or a program that is installed later may.
    pub(crate) link: bool,
    /// The app opens its own ports. Otherwise the medium opens those of the layout, at each boot.
    pub(crate) own_connections: bool,
    /// The app has only a few messages under way at a time.
    pub(crate) sparse: bool,
    /// The app is an election that can do without poor links.
    pub(crate) good_links: bool,
}

/// A medium, with what a textbook algorithm is told of it.
pub(crate) struct Installed {
    pub(crate) medium: Box<dyn Medium>,
    pub(crate) survey: Survey,
}

/// Ideal links need no medium.
type Prepared = (Arc<Layout>, Option<Installed>, Option<Dynamics>);

/// Lays out the network that the medium makes of a topology.
pub(crate) fn prepare(
    scenario: &Scenario,
    topology: Arc<Topology>,
    demands: Demands,
) -> Result<Prepared, Error> {
    let settings = &scenario.medium;
    settings.check(scenario)?;
    let survey = SiteSurvey::of(scenario, &topology)?;
    let (topology, changing) = dynamics::start(scenario, topology)?;
    let is_ideal = changing.is_none()
        && !demands.stack
        && !demands.own_connections
        && settings.loses_nothing(&topology);
    if !is_ideal {
        coverage::check_addresses(&topology)?;
        density::check_links(&topology)?;
    }
    let guess = scenario.guesses_links(&topology).then_some(LinkSource::Guess);
    let Coverage { topology, air } = Coverage::new(scenario, topology, survey.as_ref())?;
    let mut layout =
        Layout::with_links(topology, scenario.ids.as_ref(), scenario.seed(), demands.good_links)?;
    layout.channel = changing.as_ref().map(|dynamics| dynamics.channel);
    layout.link_source = survey.map(|survey| LinkSource::Survey(survey.fit.into())).or(guess);
    let dynamics =
        changing.or_else(|| dynamics::fading(scenario, layout.motes().len(), air.as_ref()));
    let layout = Arc::new(layout);
    if is_ideal {
        return Ok((layout, None, None));
    } else if layout.is_one_way() && demands.link && !demands.own_connections {
        refuse!(
            Unsuitable,
            "this ring's links are one-way, so no ack can come back; give --undirected, or use ideal links"
        );
    } else if demands.link && !demands.own_connections {
        density::check_ports(&layout)?;
    }
    let medium = match air {
        Some(air) => {
            let timing = LinkTiming::on_radio(scenario, &layout, &air, demands.sparse);
            let vaults =
                settings.is_secured().then(|| Vaults::new(scenario.seed(), layout.motes().len()));
            settings.mac().with(OnAir { air, timing, layout: &layout, demands, vaults })
        }
        None => {
            let wires = Wires::new(scenario, layout.topology());
            Stacks::<Direct, _>::install(
                wires,
                LinkTiming::on_wires(scenario, &layout),
                &layout,
                demands,
                None,
            )
        }
    };
    Ok((layout, Some(medium), dynamics))
}

/// Installs the stack with some MAC on radios.
struct OnAir<'a> {
    air: Air,
    timing: LinkTiming,
    layout: &'a Layout,
    demands: Demands,
    vaults: Option<Vaults>,
}

impl MacVisitor for OnAir<'_> {
    type Output = Installed;

    fn visit<M: MacLayer>(self) -> Installed {
        let Self { air, timing, layout, demands, vaults } = self;
        let motes = layout.motes().len();
        if M::SLEEPS {
            Stacks::<M, _>::install(
                SleepingRadios::new(air, motes),
                timing,
                layout,
                demands,
                vaults,
            )
        } else {
            Stacks::<M, _>::install(Radios::new(air, motes), timing, layout, demands, vaults)
        }
    }
}
