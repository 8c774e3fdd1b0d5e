//! Stand-ins for the library's interfaces, which write down what they are asked.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use motenet_components::net::RadioControlProvider;
use motenet_components::prelude::*;

/// The far end of the ports of a component that is tested [`Alone`](super::Alone).
///
/// They signal no event by themselves: the test does. Ports of one interface share one fake. For an
/// interface of your own, implement its `XProvider` or `XUser` for this type.
#[derive(Clone, Debug, Default)]
pub struct Fakes {
    /// What `Provision` tells.
    pub id: Id,
    /// The mote's radio address.
    pub address: Address,
    /// How many neighbours `Network` tells of. Each one's address is its port number.
    pub ports: Port,
    /// What `LeaderElection::get` returns.
    pub leader: Option<Id>,
    /// The next results of `Random::below`; after them it returns 0.
    pub draws: VecDeque<u32>,
    /// If set, every command that can fail fails so.
    pub failure: Option<Error>,
    /// The time on its clock.
    pub now: Micros,
    /// The earliest deadline that the `Alarm` has been given.
    pub alarm: Option<Micros>,
    /// How a `Timer` was last started, unless it has been stopped since.
    pub timer: Option<FakeTimer>,
    /// The lines that it has logged.
    pub log: Vec<String>,
    /// The bytes that it has written to the serial line.
    pub serial: Vec<u8>,
    /// What it has saved, by slot.
    pub store: BTreeMap<u8, u32>,
    /// What it has counted, by name.
    pub tallies: BTreeMap<&'static str, u64>,
    /// The calls that no other field shows, as in `Read.read()`.
    pub calls: Vec<String>,
    lit: [bool; 3],
    /// Each with its address, or its port if it went over a link.
    sent: Vec<(u16, Packet)>,
}

/// In milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FakeTimer {
    /// It fires once, after this many milliseconds.
    OneShot(u32),
    /// It fires again and again.
    Periodic {
        /// The milliseconds until the first time.
        delay: u32,
        /// The milliseconds between times.
        period: u32,
    },
}

impl Fakes {
    /// Those that are lit, in the order red, green, yellow.
    pub fn leds(&self) -> Vec<Led> {
        Led::ALL.into_iter().filter(|&led| self.lit[led as usize]).collect()
    }

    /// Takes the messages of one type that have been sent, each with its address or port.
    pub fn take_sent<M: Message>(&mut self) -> Vec<(u16, M)> {
        let sent = self.sent.extract_if(.., |(_, packet)| packet.first() == Some(&M::KIND));
        sent.filter_map(|(to, packet)| Some((to, M::from_bytes(&packet)?))).collect()
    }

    /// Adds to [`Self::calls`].
    pub fn note(&mut self, call: impl fmt::Display) {
        self.calls.push(call.to_string());
    }

    fn result(&self) -> Result<(), Error> {
        self.failure.map_or(Ok(()), Err)
    }

    fn attempt(&mut self, call: &str) -> Result<(), Error> {
        self.note(call);
        self.result()
    }
}

impl AlarmProvider for Fakes {
    fn now(&mut self) -> Micros {
        self.now
    }

    fn wake_by(&mut self, deadline: Micros) {
        self.alarm = Some(self.alarm.unwrap_or(NEVER).min(deadline)).filter(|&due| due != NEVER);
    }
}

impl TimerProvider for Fakes {
    fn start_one_shot(&mut self, delay: u32) {
        self.timer = Some(FakeTimer::OneShot(delay));
    }

    fn start_periodic(&mut self, period: u32) {
        self.start_periodic_after(period, period);
    }

    fn start_periodic_after(&mut self, delay: u32, period: u32) {
        self.timer = Some(FakeTimer::Periodic { delay, period });
    }

    fn stop(&mut self) {
        self.timer = None;
    }

    fn is_running(&mut self) -> bool {
        self.timer.is_some()
    }
}

impl TimerUser for Fakes {
    fn fired(&mut self) {
        self.note(format_args!("Timer.fired() at {}", super::Time(self.now)));
    }
}

impl LedsProvider for Fakes {
    fn set(&mut self, led: Led, lit: bool) {
        self.lit[led as usize] = lit;
    }

    fn toggle(&mut self, led: Led) {
        self.lit[led as usize] ^= true;
    }
}

impl RandomProvider for Fakes {
    fn below(&mut self, bound: u32) -> u32 {
        let draw = self.draws.pop_front().unwrap_or(0);
        assert!(draw < bound.max(1), "the draw {draw} is not below {bound}");
        draw
    }
}

impl LogProvider for Fakes {
    fn line(&mut self, text: fmt::Arguments<'_>) {
        self.log.push(text.to_string());
    }
}

impl ProbeProvider for Fakes {
    fn tally(&mut self, name: &'static str) {
        self.count(name, 1);
    }

    fn count(&mut self, name: &'static str, amount: u32) {
        *self.tallies.entry(name).or_default() += u64::from(amount);
    }

    fn gauge(&mut self, name: &'static str, value: i64) {
        self.note(format_args!("Probe.gauge({name}, {value})"));
    }

    fn sample(&mut self, name: &'static str, value: i64) {
        self.note(format_args!("Probe.sample({name}, {value})"));
    }

    fn assumption_broken(&mut self, what: &'static str) {
        self.note(format_args!("Probe.assumption_broken({what})"));
    }
}

impl Provisioned for Fakes {
    fn profile(&self) -> Profile {
        let Self { id, address, ports, .. } = *self;
        let (size_bound, first_id) = (u32::from(ports) + 1, id.min(1));
        Profile {
            id,
            address,
            ports,
            size_bound,
            first_id,
            initiates: true,
            link_delay: 10_000,
            ..Profile::default()
        }
    }
}

/// The mote and its neighbours make a complete graph.
impl NetworkProvider for Fakes {
    fn ports(&mut self) -> Port {
        self.ports
    }

    fn address(&mut self, port: Port) -> Address {
        port
    }

    fn size(&mut self) -> u32 {
        u32::from(self.ports) + 1
    }

    fn queue_bound(&mut self) -> u32 {
        self.size()
    }

    fn diameter(&mut self) -> u32 {
        self.ports.min(1).into()
    }

    fn weight(&mut self, port: Port) -> Weight {
        Weight::new(port.into(), self.id, self.id)
    }

    fn ring(&mut self) -> Option<RingPorts> {
        Some(RingPorts { forward: 0, backward: self.ports.checked_sub(1)? })
    }

    fn turn(&mut self, port: Port) -> Option<RingPorts> {
        self.ring().filter(|ring| port == ring.forward || port == ring.backward)
    }

    fn longest_hop(&mut self) -> u32 {
        1
    }

    fn starts_together(&mut self) -> bool {
        true
    }
}

impl PacketsProvider for Fakes {
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        self.result().map(|()| self.sent.push((to, packet)))
    }
}

impl<M: Message> SendMessageProvider<M> for Fakes {
    fn send(&mut self, to: Address, message: M) -> Result<(), Error> {
        PacketsProvider::send(self, to, message.to_packet())
    }
}

impl<M: Message> MessagingProvider<M> for Fakes {
    fn send(&mut self, to: Address, message: M) -> Result<(), Error> {
        PacketsProvider::send(self, to, message.to_packet())
    }
}

impl LinkProvider for Fakes {
    fn send(&mut self, port: Port, packet: Packet) {
        self.sent.push((port, packet));
    }
}

impl ConnectionsProvider for Fakes {
    fn capacity(&mut self) -> Port {
        self.ports
    }

    fn connect(&mut self, neighbour: Address) -> Option<Port> {
        self.note(format_args!("Connections.connect({neighbour})"));
        (neighbour < self.ports).then_some(neighbour)
    }

    fn disconnect(&mut self, port: Port) {
        self.note(format_args!("Connections.disconnect({port})"));
    }

    fn flush(&mut self) {
        self.note("Connections.flush()");
    }
}

impl RadioControlProvider for Fakes {
    fn set_channel(&mut self, channel: u8) {
        self.note(format_args!("RadioControl.set_channel({channel})"));
    }

    fn set_power(&mut self, dbm: i8) {
        self.note(format_args!("RadioControl.set_power({dbm})"));
    }

    fn set_on(&mut self, on: bool) {
        self.note(format_args!("RadioControl.set_on({on})"));
    }
}

impl ReadProvider for Fakes {
    fn read(&mut self) -> Result<(), Error> {
        self.attempt("Read.read()")
    }
}

impl SerialProvider for Fakes {
    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.result().map(|()| self.serial.extend(bytes))
    }
}

impl BatteryProvider for Fakes {}

impl PeripheralsProvider for Fakes {}

impl StoreProvider for Fakes {
    fn load(&mut self, slot: u8) -> Option<u32> {
        self.store.get(&slot).copied()
    }

    fn save(&mut self, slot: u8, value: u32) -> Result<(), Error> {
        if slot >= STORE_SLOTS {
            return Err(Error::Size);
        }
        self.result()?;
        self.store.insert(slot, value);
        Ok(())
    }
}

impl StdControlProvider for Fakes {
    fn init(&mut self) -> Result<(), Error> {
        self.attempt("StdControl.init()")
    }

    fn start(&mut self) -> Result<(), Error> {
        self.attempt("StdControl.start()")
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.attempt("StdControl.stop()")
    }
}

impl LeaderElectionProvider for Fakes {
    fn init(&mut self, id: Id) {
        self.note(format_args!("LeaderElection.init({id})"));
    }

    fn get(&mut self) -> Option<Id> {
        self.leader
    }

    fn get_status(&mut self) -> Status {
        if self.leader == Some(self.id) { Status::Leader } else { Status::NotLeader }
    }

    fn elect(&mut self) -> Result<(), Error> {
        self.attempt("LeaderElection.elect()")
    }
}

impl LeaderElectionUser for Fakes {
    fn started(&mut self) {
        self.note("LeaderElection.started()");
    }

    fn elect_done(&mut self, leader: Id, is_leader: bool) {
        self.note(format_args!("LeaderElection.elect_done({leader}, {is_leader})"));
    }

    fn leader_lost(&mut self) {
        self.note("LeaderElection.leader_lost()");
    }
}
