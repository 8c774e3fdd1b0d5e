//! A rule set as an app.

use motenet_components::prelude::*;
use motenet_components::stabilizing::{
    AdapterC, Beacon, Caches, Choose, Rules, RunRules, decode, encode, renumber,
};

use super::{INSTALLED, Launch, OnMotes, ShowSilence};
use crate::engine::{Code, Program};

/// Starts the rules, and counts its critical sections.
#[state]
struct Launcher<R: Rules> {
    rules: R,
    launch: Launch,
    entries: u64,
}

#[component(uses(boot: Boot, adapter: RunRules<R>))]
impl<R: Rules> Launcher<R> {
    #[event(boot)]
    fn booted(&mut self) {
        let (rules, launch) = (self.rules.clone(), std::mem::take(&mut self.launch));
        self.adapter()
            .start(rules, launch.installation())
            .expect("rules that do not fit are refused");
    }

    #[event(adapter)]
    fn privileged(&mut self) {
        self.entries += 1;
    }
}

configuration! {
    struct RulesC<R: Rules> is Board { launcher: Launcher<R>, adapter: AdapterC<R> }
    launcher.boot -> self.boot;
    launcher.adapter -> adapter.rules;
    adapter.packets -> self.packets;
    adapter.alarm -> self.alarm;
    adapter.random -> self.random;
    adapter.probe -> self.probe;
}

pub(crate) fn rules_app<R: Rules>() -> Code {
    Code::unchecked::<RulesC<R>>()
}

pub(crate) struct RulesOnMotes<R>(pub R);

fn parts<R: Rules>(program: &dyn Program) -> (&Launcher<R>, &Caches<R>) {
    let app = program.state::<RulesC<R>>().expect(INSTALLED);
    (&app.launcher, app.adapter.adapter.caches.as_ref().expect(INSTALLED))
}

impl<R: Rules> OnMotes for RulesOnMotes<R> {
    fn refusal(&self) -> Option<&'static str> {
        (!Beacon::<R::State, R::Link>::fits()).then_some("its variables do not fit in one message")
    }

    fn silences(&self, program: &dyn Program, show: &mut ShowSilence) {
        parts::<R>(program).1.silences().for_each(show);
    }

    fn install(&self, program: &mut dyn Program, launch: Launch) {
        let app = program.state_mut::<RulesC<R>>().expect(INSTALLED);
        app.launcher = Launcher { rules: self.0.clone(), launch, entries: 0 };
    }

    fn read(&self, program: &dyn Program, ports: Option<&[u32]>, state: &mut Vec<u8>) -> u64 {
        let (launcher, caches) = parts::<R>(program);
        let mut write = |field: &[u8]| state.extend_from_slice(field);
        let left =
            |port| ports.map_or(Some(port), |ports| Some(ports.binary_search(&port).ok()? as u32));
        encode(renumber(caches.state, left), &mut write);
        let links = (0..).zip(caches.links.iter()).filter(|&(port, _)| left(port).is_some());
        links.for_each(|(_, &link)| encode(renumber(link, left), &mut write));
        launcher.entries
    }

    fn corrupt(&self, program: &mut dyn Program, mut state: &[u8], junk: &mut dyn Choose) {
        let app = program.state_mut::<RulesC<R>>().expect(INSTALLED);
        let caches = app.adapter.adapter.caches.as_mut().expect(INSTALLED);
        caches.state = decode(&mut state).unwrap_or_default();
        caches.links.fill_with(|| decode(&mut state).unwrap_or_default());
        caches.corrupt(junk);
    }

    fn junk_message(&self, program: &dyn Program, junk: &mut dyn Choose) -> Packet {
        parts::<R>(program).1.junk(junk).to_packet()
    }
}
