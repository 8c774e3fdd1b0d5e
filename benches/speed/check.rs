//! The checker, beside SPIN and the `stateright` crate.

use std::num::NonZeroUsize;

use motenet::components::prelude::*;
use motenet::{App, Scenario};
use motenet_emulator::check::apps::{Faults, Options, check};

use crate::harness::Bench;
use crate::job::Job;

pub fn time(bench: &mut Bench) {
    let seven = Job::motenet("check k-state ring:7 --threads 1 --json");
    if let Some(pairs) = bench.beside(seven, "spin_kstate7 -a -N conv -w22") {
        bench.at_least("times SPIN, k-state on 7", pairs.times(), 50.0);
    }
    let eight = |threads| Job::motenet(&format!("check k-state ring:8 --threads {threads} --json"));
    let pairs = bench.pairs([2, 1].map(eight));
    let times = pairs.figure(|two, one| one.seconds / two.seconds);
    bench.at_least("times one thread, k-state on 8", times, 1.7);
    bench.at_most("MiB for k-state on 8", pairs.figure(|two, _| two.mebibytes), 128.0);
    let orders = Job::motenet("check lcr ring:8 --ids all --json");
    if let Some(pairs) = bench.beside(orders, "spin_lcr8 -w20") {
        bench.at_least("times SPIN, lcr on 8 in every order", pairs.times(), 20.0);
    }
    let bounded = bench.motenet("check lease line:3 --json");
    bench.at_most("seconds to a bounded result", bounded.seconds, 60.0);

    assert!(lossy_flood(bench, "ring"));
    lossy_flood(bench, "complete");

    for workload in
        ["three-state ring:12", "k-state ring:6 --daemon distributed", "arora-gouda ring:3"]
    {
        let timing = bench.motenet(&format!("check {workload} --json"));
        bench
            .figure("ns per configuration", timing.seconds * 1e9 / timing.count("/configurations"));
    }
    let elections = [
        "peterson ring:9 --ids all",
        "lcr ring:6 --ids all --reorder",
        "hs ring:6",
        "itai-rodeh ring:5",
        "timeslice ring:6",
        "echo ring:6",
        "ghs grid:2x3",
        "lease line:2 --crashes 1 --reboot never --delay 1ms",
    ];
    for workload in elections {
        let timing = bench.motenet(&format!("check {workload} --json"));
        bench.figure("ns per state", timing.seconds * 1e9 / timing.count("/states"));
    }
}

/// `benches/peers/stateright` has the same protocol. Both search on one thread. Says whether it was proved.
fn lossy_flood(bench: &mut Bench, family: &str) -> bool {
    let app =
        App::new::<FloodC>("flood", "").always("no mote knows less than its own id", |network| {
            let mote = network.last_to_run();
            let best = network.state::<FloodC>(mote).map(|mote| mote.app.best);
            if best >= Some(network.layout().id(mote)) { Ok(()) } else { Err(format!("{best:?}")) }
        });
    let spec = format!("{family}:4");
    let scenario = Scenario::new("flood", &spec).with("ids", "ascending").expect("an order");
    let faults = Faults { losses: Faults::ANY, ..Faults::default() };
    let options = Options { faults, threads: NonZeroUsize::new(1), ..Options::default() };
    let search = || check(&app, &scenario, &options, &mut |_| {}).expect("a check");
    let report = search();
    assert!(report.failure.is_none());
    let (states, is_proof) = (report.states, report.is_proof);
    let own = Job::library(&format!("a lossy flood on {spec}, through the library"), search);
    if !is_proof {
        bench.figure("states when the memory ran out, with no proof", states as f64);
        if let Some(pairs) = bench.beside(own, &format!("flood_stateright 4 {family} {states}")) {
            bench.figure("times stateright, to as many states", pairs.times());
        }
    } else if let Some(pairs) = bench.beside(own, &format!("flood_stateright 4 {family}")) {
        let share = pairs.figure(|_, peer| states as f64 / peer.count("/states"));
        bench.figure("its states over stateright's", share);
        bench.at_least(
            &format!("times stateright, on a lossy flood on {spec}"),
            pairs.times(),
            2.0,
        );
    }
    is_proof
}

#[message(kind = 1)]
pub struct Best(Id);

/// Broadcasts the largest id that it has heard of, whenever that grows.
#[state]
pub struct Flood {
    best: Id,
    sending: Option<Id>,
}

#[component(uses(boot: Boot, provision: Provision, packets: Packets))]
impl Flood {
    #[event(boot)]
    fn booted(&mut self) {
        self.best = self.provision().id();
        self.broadcast();
    }

    #[event(packets)]
    fn receive(&mut self, _: Origin, bytes: &[u8]) {
        if let Some(Best(heard)) = Best::from_bytes(bytes).filter(|heard| heard.0 > self.best) {
            self.best = heard;
            if self.sending.is_none() {
                self.broadcast();
            }
        }
    }

    #[event(packets)]
    fn send_done(&mut self, _: u8, _: Result<(), Error>) {
        if self.sending.take() != Some(self.best) {
            self.broadcast();
        }
    }

    fn broadcast(&mut self) {
        let best = self.best;
        self.sending = Some(best);
        self.packets().send(BROADCAST, Best(best).to_packet()).expect("nothing else is being sent");
    }
}

configuration! {
    pub struct FloodC is Board { app: Flood }
    app.boot -> self.boot;
    app.provision -> self.provision;
    app.packets -> self.packets;
}
