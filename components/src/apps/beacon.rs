use crate::prelude::*;

/// With its kind and the byte that marks our frames, it makes a payload of 20 bytes.
#[message(kind = 151)]
pub struct Hello {
    id: Id,
    /// How many hellos the sender has sent before.
    count: u32,
    padding: [u8; 10],
}

/// Broadcasts once in each period, at a random phase.
#[state]
pub struct Beacon {
    count: u32,
}

#[component(
    uses(boot: Boot, provision: Provision, random: Random, timer: Timer, hello: SendMessage<Hello>),
    parameters(
        /// The time between a mote's broadcasts
        period: Millis = 1000,
    ),
)]
impl Beacon {
    #[event(boot)]
    fn booted(&mut self) {
        let phase = self.random().below(self.period());
        self.timer().start_periodic_after(phase, self.period());
    }

    #[event(timer)]
    fn fired(&mut self) {
        let hello = Hello { id: self.provision().id(), count: self.count, padding: [0; 10] };
        if self.hello().send(BROADCAST, hello).is_ok() {
            self.count = self.count.wrapping_add(1);
        }
    }
}

configuration! {
    /// Broadcasts 20 bytes once in each period, at a random phase.
    pub struct BeaconC is Board { app: Beacon, timer: MilliTimer, sender: Sender<Hello> }
    app.boot -> self.boot;
    app.provision -> self.provision;
    app.random -> self.random;
    app.timer -> timer.timer;
    app.hello -> sender.send;
    timer.alarm -> self.alarm;
    sender.packets -> self.packets;
}
