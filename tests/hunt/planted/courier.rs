//! Every mote sends readings to its first neighbour, each until it is acknowledged.

use motenet::components::prelude::*;
use motenet::{App, Simulation};

pub const SOUND: u8 = 0;
/// Takes a reading again if its acknowledgment was lost.
pub const NO_FILTER: u8 = 1;
/// Takes the numbers of a sender that has rebooted for old ones.
pub const TRUSTS_NUMBERS: u8 = 2;

pub fn app<const BUG: u8>() -> App {
    fn latest<const BUG: u8>(network: &Simulation) -> &Courier<BUG> {
        &network.state::<CourierC<BUG>>(network.last_to_run()).unwrap().app
    }
    App::new::<CourierC<BUG>>("courier", "")
        .always("each reading counts once", |network| match &latest::<BUG>(network).taken[..] {
            [earlier @ .., last] if earlier.contains(last) => Err(format!("{last:?} came twice")),
            _ => Ok(()),
        })
        .always("what is acknowledged was taken", |network| {
            let courier = latest::<BUG>(network);
            let lost = courier.acknowledged.filter(|reading| !courier.taken.contains(reading));
            lost.map_or(Ok(()), |reading| Err(format!("{reading:?} is lost")))
        })
}

#[message]
#[derive(PartialOrd, Ord)]
pub struct Reading {
    boots: u32,
    number: u32,
}

#[message(kind = 1)]
pub struct Data(Reading);

#[message(kind = 2)]
pub struct Ack(Reading);

#[state]
pub struct Courier<const BUG: u8> {
    own: Reading,
    taken: Vec<(Address, Reading)>,
    acknowledged: Option<(Address, Reading)>,
}

#[component(uses(boot: Boot, timer: Timer, network: Network, packets: Packets, store: Store))]
impl<const BUG: u8> Courier<BUG> {
    #[event(boot)]
    fn booted(&mut self) {
        let boots = self.store().load(0).unwrap_or(0) + 1;
        self.store().save(0, boots).unwrap();
        self.own.boots = boots;
        if self.network().ports() > 0 {
            self.timer().start_periodic(1000);
        }
    }

    #[event(timer)]
    fn fired(&mut self) {
        let to = self.network().address(0);
        self.packets().send(to, Data(self.own).to_packet()).ok();
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if Ack::from_bytes(bytes) == Some(Ack(self.own)) {
            self.own.number += 1;
        }
        let Some(Data(reading)) = Data::from_bytes(bytes) else { return };
        let last = self.taken.iter().rfind(|(sender, _)| *sender == from.address);
        let is_new = last.is_none_or(|&(_, last)| match BUG {
            NO_FILTER => true,
            TRUSTS_NUMBERS => reading.number > last.number,
            _ => reading > last,
        });
        if is_new {
            self.taken.push((from.address, reading));
        }
        // A copy that is overtaken by a later reading needs no answer.
        let is_overtaken =
            self.taken.iter().any(|&(sender, taken)| sender == from.address && taken > reading);
        if !is_overtaken {
            self.acknowledged = Some((from.address, reading));
            self.packets().send(from.address, Ack(reading).to_packet()).ok();
        }
    }
}

configuration! {
    pub struct CourierC<const BUG: u8> is Board { app: Courier<BUG>, timer: MilliTimer }
    app.boot -> self.boot;
    app.timer -> timer.timer;
    app.network -> self.network;
    app.packets -> self.packets;
    app.store -> self.store;
    timer.alarm -> self.alarm;
}
