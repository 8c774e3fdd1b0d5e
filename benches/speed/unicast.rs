//! Acknowledged unicasts beside ns-3: 1 to 16 senders saturate one receiver for a minute each.

use motenet::components::prelude::*;
use motenet::{Catalogue, Error as Failure, Scenario};

use crate::harness::Bench;
use crate::job::{Job, Timing};

const SINK: Address = 0;

#[state]
struct Saturator;

#[component(is Board, uses(boot: Boot, provision: Provision, packets: Packets, probe: Probe))]
impl Saturator {
    #[event(boot)]
    fn booted(&mut self) {
        if self.provision().address() != SINK {
            self.send();
        }
    }

    #[event(packets)]
    fn send_done(&mut self, _kind: u8, _result: Result<(), Error>) {
        self.send();
    }

    #[event(packets)]
    fn receive(&mut self, _from: Origin, _bytes: &[u8]) {
        self.probe().tally("delivered");
    }

    fn send(&mut self) {
        let packet = Packet::new(&[1; 19]).expect("room for 20 bytes");
        self.packets().send(SINK, packet).expect("no other packet waits");
    }
}

fn delivered(catalogue: &Catalogue, senders: u32) -> Result<u64, Failure> {
    let scenario = Scenario::new("saturator", &format!("complete:{}", senders + 1));
    let scenario =
        scenario.with("medium", "sinr")?.with("radio", "ideal")?.with("boot", "0..5ms")?;
    Ok(motenet::run(catalogue, &scenario)?.tallies["delivered"])
}

pub fn time(bench: &mut Bench) {
    let (mut catalogue, mut ours) = (Catalogue::default(), 0);
    catalogue.add_app::<Saturator>("saturator", "sends to mote 0 as fast as it can");
    let job = Job::library("acknowledged unicasts", || {
        ours = [1, 2, 4, 8, 16].map(|n| delivered(&catalogue, n).expect("a run")).iter().sum();
    });
    if let Some(pairs) = bench.beside(job, "wpan_ns3 goodput 60") {
        let share = |peer: &Timing| {
            let of_row = |row: &str| row.split(',').nth(3)?.parse::<u64>().ok();
            ours as f64 / peer.stdout.lines().filter_map(of_row).sum::<u64>() as f64
        };
        bench.figure("packets delivered, over those of ns-3", pairs.figure(|_, peer| share(peer)));
        let times = pairs.figure(|ours, peer| ours.times(peer) * share(peer));
        bench.at_least("times ns-3, for each packet delivered", times, 2.0);
    }
}
