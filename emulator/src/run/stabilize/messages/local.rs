//! A local algorithm as an app, and the sequential computation that it is held to.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use motenet_components::prelude::*;
use motenet_components::stabilizing::{
    Ball, Choose, Fields, Goal, Local, MAX_DEGREE, Member, Move, Needs, Piece, Place, Pointer,
    Rules, RunLocal, Setting, Shape, State as _, TransformerC, View, decode, encode,
};

use super::{INSTALLED, Launch, OnMotes, ShowSilence};
use crate::engine::{Code, Program};
use crate::run::stabilize::model::{Bound, bind_with};
use crate::stabilize;

pub(crate) const LOCAL_NEEDS: Needs = Needs::new(Shape::Graph, Goal::Silence).ids();

/// Starts the transformer, with the mote's number for its input.
#[state]
struct Launcher<L: Local> {
    launch: Launch,
    local: PhantomData<L>,
}

#[component(uses(boot: Boot, transformer: RunLocal<L>))]
impl<L: Local> Launcher<L> {
    #[event(boot)]
    fn booted(&mut self) {
        let launch = std::mem::take(&mut self.launch);
        self.transformer().set_input(launch.address.into());
        self.transformer().start(launch.installation()).expect("too many neighbours are refused");
    }
}

configuration! {
    struct LocalC<L: Local> is Board { launcher: Launcher<L>, local: TransformerC<L> }
    launcher.boot -> self.boot;
    launcher.transformer -> local.local;
    local.packets -> self.packets;
    local.alarm -> self.alarm;
    local.random -> self.random;
    local.probe -> self.probe;
}

pub(crate) fn local_app<L: Local>() -> Code {
    Code::unchecked::<LocalC<L>>()
}

pub(crate) fn bind_local<L: Local>(
    setting: &Setting,
    network: &Arc<stabilize::Network>,
) -> Result<Bound, &'static str> {
    const { assert!(MAX_DEGREE == 32) };
    if network.motes().any(|mote| network.ends(mote).len() > MAX_DEGREE) {
        return Err("a mote may have at most 32 neighbours");
    }
    let outputs =
        network.motes().map(|mote| (network.place(mote).id, sequential::<L>(network, mote)));
    let expected = Expected::<L> { outputs: Arc::new(outputs.collect()) };
    Ok(bind_with(expected, setting, network, Box::new(LocalOnMotes::<L>(PhantomData))))
}

/// A mote's output, from the true network.
fn sequential<L: Local>(network: &stabilize::Network, centre: u32) -> L::Output {
    let neighbours = |mote| network.ends(mote).iter().map(|end| end.mote);
    let mut near = indexmap::IndexSet::from([centre]);
    for _ in 0..L::RADIUS {
        near.extend(near.iter().copied().flat_map(neighbours).collect::<Vec<_>>());
    }
    let id = |mote| network.place(mote).id;
    let record =
        |mote| Member::new(id(mote), network.origins()[mote as usize], neighbours(mote).map(id));
    let mut table: Vec<_> = near.into_iter().map(record).collect();
    L::output(&Ball::search(&mut table, L::RADIUS).1.expect("true records are whole and mutual"))
}

/// For the observer alone: a rule that is enabled wherever an output is wrong.
#[state]
struct Expected<L: Local> {
    outputs: Arc<BTreeMap<Id, L::Output>>,
}

impl<L: Local> Rules for Expected<L> {
    type State = L::Output;
    type Link = ();
    const NEEDS: Needs = LOCAL_NEEDS;

    fn new(_: &Setting) -> Result<Self, &'static str> {
        Err("its outputs come from a network")
    }

    fn any_state(&self, _: Place, choose: &mut dyn Choose) -> L::Output {
        let mut output = L::Output::default();
        output.visit(&mut Scrambler(choose));
        output
    }

    fn moves(&self, view: &impl View<L::Output>, offer: &mut impl FnMut(Move<L::Output>)) {
        let right = self.outputs[&view.place().id];
        if view.state() != right {
            offer(Move::repair("wrong", right));
        }
    }
}

struct Scrambler<'a>(&'a mut dyn Choose);

impl Fields for Scrambler<'_> {
    fn flag(&mut self, value: &mut bool) {
        *value = self.0.below(2) == 1;
    }

    fn number(&mut self, value: &mut u32) {
        *value = self.0.below(100);
    }

    fn pointer(&mut self, value: &mut Pointer) {
        *value = Pointer::Nowhere;
    }
}

struct LocalOnMotes<L>(PhantomData<L>);

impl<L: Local> OnMotes for LocalOnMotes<L> {
    /// Its own pieces, and each copy of another's that has not yet gone as far as the radius.
    fn broadcasts(&self, network: &stabilize::Network) -> Vec<u32> {
        let own = |mote| Piece::count(network.ends(mote).len()) as u32;
        (1..L::RADIUS).fold(network.motes().map(own).collect(), |sent: Vec<_>, _| {
            let heard = |mote| network.ends(mote).iter().map(|end| sent[end.mote as usize]);
            network.motes().map(|mote| heard(mote).fold(own(mote), u32::saturating_add)).collect()
        })
    }

    fn silences(&self, program: &dyn Program, show: &mut ShowSilence) {
        let app = program.state::<LocalC<L>>().expect(INSTALLED);
        app.local.transformer.silences().for_each(show);
    }

    fn install(&self, program: &mut dyn Program, launch: Launch) {
        program.state_mut::<LocalC<L>>().expect(INSTALLED).launcher.launch = launch;
    }

    fn read(&self, program: &dyn Program, _: Option<&[u32]>, state: &mut Vec<u8>) -> u64 {
        let app = program.state::<LocalC<L>>().expect(INSTALLED);
        encode(app.local.transformer.output, |field| state.extend_from_slice(field));
        0
    }

    fn corrupt(&self, program: &mut dyn Program, mut state: &[u8], junk: &mut dyn Choose) {
        let app = program.state_mut::<LocalC<L>>().expect(INSTALLED);
        app.local.transformer.output = decode(&mut state).unwrap_or_default();
        app.local.transformer.corrupt(junk);
    }

    fn junk_message(&self, _: &dyn Program, junk: &mut dyn Choose) -> Packet {
        Piece::junk(junk).to_packet()
    }
}
