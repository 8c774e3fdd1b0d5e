//! nesC's semantics: fan-in, fan-out, defaults, tasks, timers and the shared send queue.

use motenet_components::prelude::*;

/// Stands at the far end of every port, and writes down what it sees.
#[derive(Default)]
struct Host {
    lines: Vec<String>,
    now: Micros,
    alarm: Option<Micros>,
}

impl LogProvider for Host {
    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        self.lines.push(text.to_string());
    }
}

impl AlarmProvider for Host {
    fn now(&mut self) -> Micros {
        self.now
    }

    fn wake_by(&mut self, deadline: Micros) {
        self.alarm =
            Some(deadline.min(self.alarm.unwrap_or(NEVER))).filter(|&deadline| deadline != NEVER);
    }
}

impl TimerUser for Host {
    fn fired(&mut self) {
        self.lines.push(format!("{} ms", self.now / 1000));
    }
}

impl PacketsProvider for Host {
    fn send(&mut self, _: Address, packet: Packet) -> Result<(), Error> {
        self.lines.push(format!("sent {}", packet[0]));
        Ok(())
    }
}

impl PacketsUser for Host {
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        self.lines.push(format!("done {kind} {result:?}"));
    }
}

#[state]
pub struct Device<const NAME: char, const WORKS: bool>;

#[component(provides(control: StdControl), uses(log: Log))]
impl<const NAME: char, const WORKS: bool> Device<NAME, WORKS> {
    #[command(control)]
    fn start(&mut self) -> Result<(), Error> {
        let posts = [self.post(Task::Second), self.post(Task::First), self.post(Task::Second)];
        self.log().line(format_args!("{NAME} starts {posts:?}"));
        if WORKS { Ok(()) } else { Err(Error::Busy) }
    }

    #[command(control)]
    fn stop(&mut self) -> Result<(), Error> {
        Err(Error::Already)
    }

    #[task]
    fn first(&mut self) {
        self.log().line(format_args!("{NAME}1"));
    }

    #[task]
    fn second(&mut self) {
        self.log().line(format_args!("{NAME}2"));
    }
}

configuration! {
    pub struct Pair<const WORKS: bool> provides(control: StdControl) uses(log: Log) {
        a: Device<'a', true>,
        b: Device<'b', WORKS>,
    }
    self.control -> a.control, b.control;
    a.log, b.log -> self.log;
}

configuration! {
    pub struct Nested provides(control: StdControl) uses(log: Log) { c: Device<'c', true>, pair: Pair<false> }
    self.control -> pair.control, c.control;
    pair.log, c.log -> self.log;
}

#[test]
fn a_call_fans_out_in_wiring_order_and_its_results_combine() {
    let host = &mut Host::default();
    assert_eq!(Mote::<Pair<true>>::default().enter(host).control().start(), Ok(()));
    let mut mote = Mote::<Nested>::default();
    assert_eq!(mote.enter(host).control().init(), Ok(()));
    assert_eq!(mote.enter(host).control().stop(), Err(Error::Already));
    assert_eq!(mote.enter(host).control().start(), Err(Error::Fail));
    assert_eq!(host.lines.iter().map(|line| &line[..1]).collect::<String>(), "ababc");
}

#[test]
fn tasks_run_later_in_the_order_posted_and_wait_at_most_once() {
    let (mut mote, host) = (Mote::<Nested>::default(), &mut Host::default());
    mote.enter(host).control().start().unwrap_err();
    assert_eq!(std::mem::take(&mut host.lines)[0], "a starts [true, true, false]");
    mote.run_tasks(host);
    assert_eq!(host.lines, ["a2", "a1", "b2", "b1", "c2", "c1"]);
    assert_eq!(mote, Mote::default());
}

#[state]
pub struct Gambler;

#[component(uses(boot: Boot, random: Random, log: Log))]
impl Gambler {
    #[event(boot)]
    fn booted(&mut self) {
        let drawn = self.random().below(6);
        self.log().line(format_args!("{drawn}"));
    }

    #[default(random)]
    fn below(&mut self, bound: u32) -> u32 {
        bound - 1
    }
}

configuration! {
    pub struct Unwired uses(boot: Boot, log: Log) { gambler: Gambler }
    gambler.boot -> self.boot;
    gambler.log -> self.log;
}

impl RandomProvider for Host {
    fn below(&mut self, _: u32) -> u32 {
        2
    }
}

#[test]
fn a_default_handler_serves_only_a_port_that_is_not_wired() {
    let host = &mut Host::default();
    Mote::<Unwired>::default().enter(host).boot().booted();
    Mote::<Gambler>::default().enter(host).boot().booted();
    assert_eq!(host.lines, ["5", "2"]);
}

configuration! {
    pub struct Timers provides(one: Timer, two: Timer) uses(alarm: Alarm) { one: MilliTimer, two: MilliTimer }
    self.one -> one.timer;
    self.two -> two.timer;
    one.alarm, two.alarm -> self.alarm;
}

#[test]
fn timers_share_one_alarm_and_do_not_drift() {
    let (mut mote, host) = (Mote::<Timers>::default(), &mut Host::default());
    mote.enter(host).one().start_periodic(30);
    mote.enter(host).two().start_one_shot(10);
    mote.enter(host).two().start_one_shot(50);
    while let Some(deadline) = host.alarm.take() {
        // The alarm is always late.
        host.now = deadline + 2000;
        mote.enter(host).alarm().woke();
        if host.now > 100_000 {
            mote.enter(host).one().stop();
        }
        mote.run_tasks(host);
    }
    assert_eq!(host.lines, ["32 ms", "52 ms", "62 ms", "92 ms"]);
}

#[test]
fn an_eager_sender_takes_turns_with_the_others() {
    let (mut mote, host) = (Mote::<SendQueue>::default(), &mut Host::default());
    let packet = |kind| Packet::new(&[kind]).unwrap();
    let results = [1, 1, 2, 3].map(|kind| mote.enter(host).packets().send(BROADCAST, packet(kind)));
    assert_eq!((results, host.lines.len()), ([Ok(()), Err(Error::Busy), Ok(()), Ok(())], 0));
    for _ in 0..4 {
        mote.run_tasks(host);
        mote.enter(host).radio().send_done(0, Ok(()));
        mote.enter(host).packets().send(BROADCAST, packet(1)).ok();
    }
    let each = [1, 2, 3, 1].map(|kind| [format!("sent {kind}"), format!("done {kind} Ok(())")]);
    assert_eq!(host.lines, each.concat());
}

#[message(kind = 9)]
pub enum Report {
    Nothing,
    Reading { value: i16, history: [u8; 2], from: Option<u32> },
}

#[test]
fn a_message_is_its_kind_and_then_its_fields_little_endian() {
    let report = Report::Reading { value: -2, history: [7, 8], from: Some(0x0102_0304) };
    let bytes = [9, 1, 0xfe, 0xff, 7, 8, 1, 4, 3, 2, 1];
    assert_eq!((&report.to_packet()[..], Report::from_bytes(&bytes)), (&bytes[..], Some(report)));
    assert!((0..bytes.len()).all(|length| Report::from_bytes(&bytes[..length]).is_none()));
    assert_eq!(
        [[8, 0], [9, 2], [9, 0]].map(|bytes| Report::from_bytes(&bytes)),
        [None, None, Some(Report::Nothing)]
    );
}

#[message(kind = 10)]
pub struct Question(u8);

/// Answers a question with a report.
#[state]
pub struct Responder;

#[component(uses(questions: Messaging<Question>, reports: Messaging<Report>, log: Log))]
impl Responder {
    #[event(questions)]
    fn receive(&mut self, from: Origin, Question(number): Question) {
        self.log().line(format_args!("question {number} at {} dB", from.margin));
        self.reports().send(from.address, Report::Nothing).unwrap();
    }

    #[event(reports)]
    fn send_done(&mut self, result: Result<(), Error>) {
        self.log().line(format_args!("reported: {result:?}"));
    }
}

configuration! {
    pub struct ResponderC uses(packets: Packets, log: Log) { app: Responder }
    app.questions -> self.packets as Question;
    app.reports -> self.packets as Report;
    app.log -> self.log;
}

#[test]
fn one_wire_carries_one_type_of_message_both_ways() {
    let (mut mote, host) = (Mote::<ResponderC>::default(), &mut Host::default());
    let from = Origin { address: 3, margin: 20 };
    mote.enter(host).packets().send_done(9, Ok(()));
    for bytes in [[9, 0], [10, 7]] {
        mote.enter(host).packets().receive(from, &bytes);
    }
    for (kind, result) in [(10, Ok(())), (9, Err(Error::NoAck))] {
        mote.enter(host).packets().send_done(kind, result);
    }
    assert_eq!(host.lines, ["question 7 at 20 dB", "sent 9", "reported: Err(NoAck)"]);
}

#[test]
fn blink_is_shorter_than_in_nesc() {
    assert!(include_str!("../../src/apps/blink.rs").lines().count() < 48);
}
