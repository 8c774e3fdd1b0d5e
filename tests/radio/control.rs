//! An app that steers its radio, and one that sends as fast as it can.

use motenet::components::net::RadioControl;
use motenet::components::prelude::*;
use motenet::{Catalogue, Outcome};
use motenet_emulator::trace::What;
use motenet_radio_models::Loss;

use crate::common::simulation;

/// Mote 1 sends without pause. The others do to their radios what their ids say.
#[state]
struct Steering;

#[component(is Board, uses(boot: Boot, provision: Provision, radio: RadioControl, packets: Packets))]
impl Steering {
    #[event(boot)]
    fn booted(&mut self) {
        match self.provision().id() {
            1 => self.send(),
            2 => self.radio().set_channel(11),
            3 => self.radio().set_on(false),
            4 => {
                self.radio().set_power(-25);
                self.send();
            }
            _ => {}
        }
    }

    #[event(packets)]
    fn send_done(&mut self, _: u8, _: Result<(), Error>) {
        self.send();
    }

    fn send(&mut self) {
        self.packets().send(BROADCAST, Packet::new(&[1]).unwrap()).unwrap();
    }
}

fn steer(settings: &str) -> Outcome {
    let mut catalogue = Catalogue::builtin();
    catalogue.add_app::<Steering>("steering", "");
    simulation(&catalogue, &format!("steering line:2 duration=1s {settings}")).run().unwrap()
}

#[test]
fn channel_power_and_sleep_decide_who_hears() {
    assert!(steer("medium=sinr noise=-85 ids=1,9").frames.received > 300);
    for (ids, reason) in
        [("1,2", Loss::OtherChannel), ("1,3", Loss::ReceiverOff), ("4,9", Loss::WeakSignal)]
    {
        let frames = steer(&format!("medium=sinr noise=-85 ids={ids}")).frames;
        assert!(frames.received == 0 && frames.lost.count(reason) > 300, "{ids}: {frames:?}");
    }
}

#[test]
fn a_sleeping_radio_draws_the_motes_sleep_current() {
    assert!((steer("medium=disk ids=1,3").joules_by_mote[1] - 3.0 * 22.6e-6).abs() < 1e-12);
}

#[test]
fn an_eager_sender_on_links_is_held_to_the_radios_bit_rate() {
    // 19 bytes of 32 us each.
    assert_eq!(steer("ids=1,9").frames.sent, 1_000_000 / 608 + 1);
}

/// Mote 1 sends to mote 2 at boot, which sleeps as soon as it has that. Mote 3 sends with its radio off.
#[state]
struct Sleepy;

#[component(is Board, uses(boot: Boot, provision: Provision, radio: RadioControl, packets: Packets, log: Log))]
impl Sleepy {
    #[event(boot)]
    fn booted(&mut self) {
        let id = self.provision().id();
        self.radio().set_on(id != 3);
        if id != 2 {
            self.packets().send(1, Packet::new(&[1]).unwrap()).unwrap();
        }
    }

    #[event(packets)]
    fn send_done(&mut self, _: u8, result: Result<(), Error>) {
        self.log().line(format_args!("{result:?}"));
    }

    #[event(packets)]
    fn receive(&mut self, _: Origin, _: &[u8]) {
        self.radio().set_on(false);
    }
}

const MEDIA: [&str; 4] = ["medium=links", "medium=disk", "medium=sinr", "medium=sinr mac=lpl"];

/// The motes' switching and their results, and the frames sent.
fn sleepy(settings: &str) -> (Vec<What>, u64) {
    let (mut catalogue, mut seen) = (Catalogue::builtin(), Vec::new());
    catalogue.add_app::<Sleepy>("sleepy", "");
    let run = simulation(&catalogue, &format!("sleepy line:2 duration=1s {settings}"));
    let outcome = run.run_traced(|record| {
        seen.extend(Some(record.what).filter(|what| matches!(what, What::Radio(_) | What::Log(_))));
        Ok::<_, motenet::Error>(())
    });
    (seen, outcome.unwrap().frames.sent)
}

#[test]
fn the_ack_goes_out_before_the_radio_goes_off() {
    for medium in &MEDIA[1..] {
        let expected = vec![What::Radio(false), What::Log("Ok(())".into())];
        assert_eq!(sleepy(&format!("ids=1,2 {medium}")), (expected, 2), "{medium}");
    }
}

#[test]
fn off_is_off_on_every_medium() {
    for medium in MEDIA {
        let expected = vec![What::Radio(false), What::Log("Err(Off)".into())];
        assert_eq!(sleepy(&format!("ids=3,2 {medium}")), (expected, 0), "{medium}");
        let frames = steer(&format!("ids=1,3 {medium}")).frames;
        assert!(
            frames.received == 0 && frames.lost.count(Loss::ReceiverOff) > 5,
            "{medium}: {frames:?}"
        );
    }
}

#[test]
fn the_mac_tries_again_as_often_as_it_is_told() {
    for (setting, frames) in [("seed=1", 4), ("param=mac-retries=0", 1), ("param=mac-retries=7", 8)]
    {
        for mac in ["csma", "lpl wake=10ms"] {
            let (seen, sent) = sleepy(&format!("ids=1,2 medium=disk mac={mac} loss=1 {setting}"));
            assert_eq!(
                (seen, sent),
                (vec![What::Log("Err(NoAck)".into())], frames),
                "{mac} {setting}"
            );
        }
    }
}

/// Mote 1 sends one packet, with the attributes that its parameter has. Mote 2 listens for a second, and mote 3 for good.
#[state]
struct Rendezvous;

#[component(
    is Board,
    uses(boot: Boot, provision: Provision, packets: Packets, probe: Probe),
    parameters(
        /// Their bits
        attributes: u8 = 0,
    ),
)]
impl Rendezvous {
    #[event(boot)]
    fn booted(&mut self) {
        let attributes = Attributes::from_bits(self.attributes()).unwrap();
        match self.provision().id() {
            1 => self.packets().send(1, Packet::new(&[1]).unwrap().with(attributes)).unwrap(),
            2 => self.packets().keep_on_until(1_000_000),
            3 => self.packets().keep_on_until(NEVER),
            _ => {}
        }
    }

    #[event(packets)]
    fn send_done(&mut self, _: u8, result: Result<(), Error>) {
        self.probe().tally(if result.is_ok() { "sent" } else { "failed" });
    }

    #[event(packets)]
    fn receive(&mut self, _: Origin, _: &[u8]) {
        self.probe().tally("heard");
    }
}

fn meet(attributes: Attributes, settings: &str) -> Outcome {
    let mut catalogue = Catalogue::builtin();
    catalogue.add_app::<Rendezvous>("rendezvous", "");
    let line =
        format!("rendezvous line:2 medium=disk param=attributes={} {settings}", attributes.bits());
    simulation(&catalogue, &line).run().unwrap()
}

#[test]
fn a_packet_says_whether_it_wants_an_ack() {
    for (attributes, frames) in [(Attributes::empty(), 2), (Attributes::NO_ACK, 1)] {
        let outcome = meet(attributes, "ids=1,9 duration=1s");
        assert_eq!((outcome.frames.sent, outcome.tallies["heard"]), (frames, 1));
    }
}

#[test]
fn a_packet_for_a_radio_that_is_kept_on_goes_out_once() {
    let lpl = "mac=lpl wake=10s duration=30s";
    let met = meet(Attributes::AWAKE, &format!("ids=1,2 {lpl}"));
    assert_eq!((met.tallies["heard"], met.tallies["sent"], met.frames.sent), (1, 1, 2));

    // To a mote that sleeps after all, each of the four tries is one copy. Otherwise they last until it wakes.
    let missed = meet(Attributes::AWAKE, &format!("ids=1,9 {lpl}"));
    assert_eq!((missed.tallies["failed"], missed.tallies["copies of frames sent"]), (1, 4));
    let woken = meet(Attributes::empty(), &format!("ids=1,9 {lpl}"));
    assert!(woken.tallies["heard"] == 1 && woken.tallies["copies of frames sent"] > 100);

    // One second of listening at 18.8 mA and 3 V, and then it sleeps again.
    let listening = met.joules_by_mote[1] - missed.joules_by_mote[1];
    assert!((listening - 0.0564).abs() < 0.001, "{listening}");
    let sleepless = meet(Attributes::AWAKE, &format!("ids=1,3 drift=40 {lpl}"));
    assert!((sleepless.joules_by_mote[1] - 30.0 * 0.0564).abs() < 0.01, "{sleepless:?}");
}

/// Each mote broadcasts once, with the attributes that its parameter has.
#[state]
struct Greeting;

#[component(
    is Board,
    uses(boot: Boot, provision: Provision, alarm: Alarm, packets: Packets, probe: Probe),
    parameters(
        /// Their bits
        attributes: u8 = 0,
        /// The seconds from one mote's turn to that of the next
        apart: u32 = 0,
    ),
)]
impl Greeting {
    #[event(boot)]
    fn booted(&mut self) {
        let turn = self.provision().id() * self.apart();
        self.alarm().wake_by(Micros::from(1 + turn) * 1_000_000);
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let attributes = Attributes::from_bits(self.attributes()).unwrap();
        self.packets().send(BROADCAST, Packet::new(&[1]).unwrap().with(attributes)).unwrap();
    }

    #[event(packets)]
    fn receive(&mut self, _: Origin, _: &[u8]) {
        self.probe().tally("heard");
    }
}

#[test]
fn of_two_mutual_broadcasts_one_is_heard_at_little_over_half_the_airtime() {
    let mut catalogue = Catalogue::builtin();
    catalogue.add_app::<Greeting>("greeting", "");
    // In a minute, two clocks of 40 ppm drift apart by up to 4.8 ms.
    for (wake, apart) in [("125ms", 0), ("125ms", 2), ("250ms", 60), ("1s", 60)] {
        // How many were heard, and the copies that were sent. The seed draws the phases.
        let greet = |attributes: Attributes, seed| {
            let line = format!(
                "greeting line:2 medium=disk mac=lpl wake={wake} drift=40 duration=3min seed={seed} \
                 param=attributes={};apart={apart}",
                attributes.bits()
            );
            let tallies = simulation(&catalogue, &line).run().unwrap().tallies;
            (tallies.get("heard").copied().unwrap_or(0), tallies["copies of frames sent"] as f64)
        };
        let (heard, whole) = greet(Attributes::empty(), 1);
        assert_eq!(heard, 2);
        for seed in 0..500 {
            let (heard, copies) = greet(Attributes::MUTUAL, seed);
            assert!(heard >= 1, "{wake} {apart} {seed}");
            assert!((0.5..0.6).contains(&(copies / whole)), "{wake} {seed}: {copies} of {whole}");
        }
    }
}

#[test]
fn a_punctual_packet_does_not_wait_for_noise_to_end() {
    let mut catalogue = Catalogue::builtin();
    catalogue.add_app::<Greeting>("greeting", "");
    let folder = tempfile::tempdir().unwrap();
    let noise = folder.path().join("noise.txt");
    std::fs::write(&noise, "-98\n".repeat(3000) + &"-70\n".repeat(7000)).unwrap();
    // Of 100 packets, how many go out within 100 ms. Each mote begins at a random point of the trace.
    let prompt = |attributes: Attributes| -> u64 {
        let sent = |seed| {
            let line = format!(
                "greeting line:2 medium=sinr mac=lpl noise={} duration=1100ms seed={seed} param=attributes={}",
                noise.display(),
                attributes.bits()
            );
            simulation(&catalogue, &line).run().unwrap().frames.sent
        };
        (0..50).map(sent).sum()
    };
    assert_eq!(prompt(Attributes::AWAKE | Attributes::PUNCTUAL), 100);
    assert!((15..=45).contains(&prompt(Attributes::AWAKE)));
}

#[test]
fn a_packet_that_yields_is_given_up_while_another_takes_the_channel() {
    let mut catalogue = Catalogue::builtin();
    catalogue.add_app::<Greeting>("greeting", "");
    // The second mote sends a second after the first, whose broadcast lasts four.
    let frames = |attributes: Attributes| {
        let line = format!(
            "greeting line:2 medium=disk mac=lpl wake=4s duration=2min param=attributes={};apart=1",
            attributes.bits()
        );
        simulation(&catalogue, &line).run().unwrap().frames.sent
    };
    assert_eq!([frames(Attributes::empty()), frames(Attributes::YIELDS)], [2, 1]);
}
