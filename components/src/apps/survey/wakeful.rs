//! Keeps radios from sleeping. A MAC that repeats a probe for sleepers would hide the link's losses.

use crate::prelude::*;

const TEN_YEARS: Micros = 10 * 365 * 24 * 3600 * 1_000_000;

/// Listens all the time, and sends each packet as to motes that do the same. The profile that it
/// passes on says so, or services would wait for neighbours to wake.
#[state]
pub struct Wakeful;

#[component(provides(packets: Packets, provision: Provision), uses(boot: Boot, radio: Packets, told: Provision))]
impl Wakeful {
    #[event(boot)]
    fn booted(&mut self) {
        self.radio().keep_on_until(TEN_YEARS);
    }

    #[command(packets)]
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        self.radio().send(to, packet.with(Attributes::AWAKE))
    }

    #[event(radio)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        self.packets().send_done(kind, result);
    }

    #[event(radio)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        self.packets().receive(from, bytes);
    }

    #[command(provision)]
    fn profile(&mut self) -> Profile {
        Profile { wake: 0, ..self.told().profile() }
    }

    #[command(provision)]
    fn id(&mut self) -> Id {
        self.told().id()
    }

    #[command(provision)]
    fn address(&mut self) -> Address {
        self.told().address()
    }

    #[command(provision)]
    fn initiates(&mut self) -> bool {
        self.told().initiates()
    }

    #[command(provision)]
    fn reelection_period(&mut self) -> Option<u32> {
        self.told().reelection_period()
    }

    #[command(provision)]
    fn size_bound(&mut self) -> u32 {
        self.told().size_bound()
    }

    #[command(provision)]
    fn link_delay(&mut self) -> Micros {
        self.told().link_delay()
    }

    #[command(provision)]
    fn first_id(&mut self) -> Id {
        self.told().first_id()
    }
}
