//! The sampled air against a plain run, in which every sample and every copy takes place on an [`Air`].

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};

use super::*;
use crate::{Chip, Currents, Curve, Noise, NoiseTrace, Path, Random};

const TIMING: Timing = Timing { gap: 544, sample: 672, wake: 6_912, margin: 6.0 };
const MOTES: u32 = 6;
const INTERVAL: u64 = 20_000;
const END: u64 = 1_000_000;
const LINGER: u64 = 3_000;

/// When, at whom, and what.
type Log = Vec<(u64, u32, String)>;

/// Motes with drifting clocks, that broadcast and unicast at random and acknowledge what is for them.
struct Script {
    seed: u64,
    noise: Noise,
    paths: Vec<Path>,
    /// By mote: its first sample, and the time between them.
    samples: Vec<(u64, f64)>,
    sends: BTreeMap<u64, (u32, Request)>,
}

impl Script {
    fn new(seed: u64, is_noisy: bool) -> Self {
        let random = &mut Random::seed_from_u64(seed);
        let reading = |_| if random.random_bool(0.1) { "-85\n" } else { "-98\n" };
        let trace = NoiseTrace::parse(&(0..997).map(reading).collect::<String>(), "trace".as_ref());
        let path = |pair| Path {
            carries: random.random_bool(0.8),
            ..Path::new(pair / MOTES, pair % MOTES, random.random_range(-104.0..-72.0))
        };
        let paths = (0..MOTES * MOTES).map(path).collect();
        let clock = |_| {
            (random.random_range(0..INTERVAL), INTERVAL as f64 + random.random_range(-9.0..9.0))
        };
        let samples = (0..MOTES).map(clock).collect();
        let send = |_| {
            let (mote, airtime) = (random.random_range(0..MOTES), 32 * random.random_range(19..56));
            let to = Some(random.random_range(0..2 * MOTES)).filter(|&to| to < MOTES && to != mote);
            let request =
                Request { airtime, lasting: INTERVAL + 2_304, to, wants_ack: to.is_some() };
            (random.random_range(0..END - 3 * INTERVAL), (mote, request))
        };
        let sends = (0..10 + seed % 4 * 25).map(send).collect();
        let noise = if is_noisy { Noise::Trace(trace.unwrap()) } else { Noise::Constant(-98.0) };
        Self { seed, noise, paths, samples, sends }
    }

    /// Its frames arrive or not by their SINR alone, so that the order of random draws plays no part.
    fn air(&self) -> Air {
        let mut air = Air::sinr(MOTES as usize, &self.paths, Chip::Cc2420, &self.noise, self.seed);
        air.physics.table = Curve::Step.table();
        air.with_currents(Currents { start_up: 0, ..Chip::Cc2420.currents() })
    }
}

fn ack(to: u32) -> Request {
    Request { airtime: 352, lasting: 0, to: Some(to), wants_ack: false }
}

/// The log, and each mote's time with the radio on.
fn lazily(script: &Script) -> (Log, Vec<u64>) {
    let (mut air, mut log) = (SampledAir::new(script.air(), TIMING), Log::new());
    for (mote, &(first, interval)) in (0..).zip(&script.samples) {
        air.set_on(0, mote, true);
        air.sample_every(0, mote, first, interval);
    }
    // An alarm is filed by its time and its turn. A send has none, and comes last.
    let mut queue: BTreeMap<_, _> =
        script.sends.keys().map(|&time| ((time, u64::MAX), None::<Alarm>)).collect();
    let mut turns = 0..;
    while let Some(((now, _), alarm)) = queue.pop_first() {
        let (mote, request) =
            alarm.map_or_else(|| script.sends[&now], |alarm| (alarm.mote, Request::default()));
        if alarm.is_none() && air.nodes[mote as usize].activity == Activity::Idle {
            air.repeat_if_clear(now, mote, request);
        }
        match alarm.and_then(|alarm| air.ring(now, mote, alarm.ticket)) {
            Some(Happening::Heard { from, .. }) => {
                log.push((now, mote, format!("hears {from}")));
                let heard = air.nodes[from as usize].request;
                if heard.wants_ack && heard.to == Some(mote) {
                    air.transmit(now, mote, ack(from));
                }
            }
            Some(Happening::Ended { copies }) => {
                log.push((now, mote, format!("has sent {copies}")));
                air.listen_until(now, mote, now + LINGER);
            }
            Some(Happening::Busy) => log.push((now, mote, "is busy".into())),
            Some(Happening::Began) | None => {}
        }
        queue.extend(
            air.take_alarms().map(|alarm| ((alarm.time, turns.next().unwrap()), Some(alarm))),
        );
    }
    log.sort();
    (log, (0..MOTES).map(|mote| air.usage(END, mote).radio_on).collect())
}

/// A radio that is driven as a board's is. Times that are not set are 0.
#[derive(Clone, Copy, Default)]
struct Plain {
    samples: u64,
    sample_end: u64,
    sample_has_energy: bool,
    woken_until: u64,
    held_until: u64,
    assessment_end: u64,
    assessment_has_energy: bool,
    request: Request,
    is_sending: bool,
    copies: u64,
    first_copy: u64,
    next_copy: u64,
    copy_end: u64,
    radio_on: u64,
}

impl Plain {
    fn transmit(&mut self, air: &mut Air, now: u64, mote: u32, request: Request) {
        air.turn_around(now, mote);
        (self.request, self.is_sending, self.copies) = (request, true, 0);
        (self.first_copy, self.next_copy) = (now + TURNAROUND, now + TURNAROUND);
        (self.assessment_end, self.sample_end, self.woken_until) = (0, 0, 0);
    }

    fn end_train(&mut self, now: u64, mote: u32, log: &mut Log) {
        log.push((now, mote, format!("has sent {}", self.copies)));
        (self.is_sending, self.next_copy, self.held_until) = (false, 0, now + LINGER);
    }

    /// Ends and begins samples and assessments, and switches the receiver.
    fn tick(
        &mut self,
        air: &mut Air,
        now: u64,
        mote: u32,
        (first, interval): (u64, f64),
        log: &mut Log,
    ) {
        let is_locked = air.receivers[mote as usize].is_locked();
        if now == self.sample_end && self.sample_has_energy {
            self.woken_until = now - TIMING.sample + TIMING.wake;
        }
        if now == self.assessment_end && (is_locked || self.assessment_has_energy) {
            log.push((now, mote, "is busy".into()));
        } else if now == self.assessment_end {
            self.transmit(air, now, mote, self.request);
        }
        if now == first + (self.samples as f64 * interval) as u64 {
            self.samples += 1;
            if !is_locked
                && !self.is_sending
                && (self.copies == 0 || now >= self.copy_end + TURNAROUND)
            {
                (self.sample_end, self.sample_has_energy) = (now + TIMING.sample, false);
            }
        }
        let awake_until =
            self.sample_end.max(self.woken_until).max(self.held_until).max(self.assessment_end);
        let is_on = self.is_sending || is_locked || now < awake_until;
        self.radio_on += u64::from(is_on);
        if !self.is_sending {
            air.set_state(
                now,
                mote,
                if is_on { RadioState::Listening } else { RadioState::Asleep },
                |_, _| (),
            );
        }
    }
}

/// As [`lazily`], microsecond by microsecond.
fn plainly(script: &Script) -> (Log, Vec<u64>) {
    let (mut air, mut log) = (script.air(), Log::new());
    let (mut radios, mut sends) =
        ([Plain::default(); MOTES as usize], script.sends.iter().peekable());
    for now in 1..END {
        for from in 0..MOTES {
            let sender = &mut radios[from as usize];
            if sender.copy_end != now {
                continue;
            }
            let (request, mut hearers) = (sender.request, Vec::new());
            air.end(now, from, |mote, fate| hearers.extend(fate.ok().map(|_| mote)));
            sender.next_copy = now + TIMING.gap;
            if sender.next_copy > sender.first_copy + request.lasting {
                sender.end_train(now, from, &mut log);
            } else if !request.wants_ack {
                air.turn_around(now, from);
            }
            for mote in hearers {
                log.push((now, mote, format!("hears {from}")));
                let hearer = &mut radios[mote as usize];
                (hearer.sample_end, hearer.woken_until) = (0, 0);
                if request.wants_ack && request.to == Some(mote) {
                    hearer.transmit(&mut air, now, mote, ack(from));
                }
            }
        }
        if let Some((_, &(mote, request))) = sends.next_if(|send| *send.0 == now) {
            let radio = &mut radios[mote as usize];
            if !radio.is_sending && radio.assessment_end <= now {
                (radio.request, radio.assessment_has_energy) = (request, false);
                radio.assessment_end = now + TIMING.sample;
                radio.held_until = radio.held_until.max(radio.assessment_end);
            }
        }
        for (mote, radio) in (0..).zip(&mut radios) {
            radio.tick(&mut air, now, mote, script.samples[mote as usize], &mut log);
        }
        let mut starting: Vec<_> =
            (0..).zip(&mut radios).filter(|(_, radio)| radio.next_copy == now).collect();
        starting.sort_by_key(|(_, radio)| radio.first_copy);
        for (mote, radio) in starting {
            air.begin(now, mote);
            (radio.copies, radio.copy_end) = (radio.copies + 1, now + radio.request.airtime);
        }
        for (mote, radio) in (0..).zip(&mut radios) {
            let receiver = &air.receivers[mote as usize];
            if now < radio.sample_end.max(radio.assessment_end) {
                let has_energy = air.rssi(now, mote) >= -98.0 + TIMING.margin;
                radio.sample_has_energy |= has_energy;
                radio.assessment_has_energy |= has_energy;
            }
            if radio.is_sending && radio.copies > 0 && now == radio.copy_end + TURNAROUND {
                if receiver.is_locked() {
                    radio.end_train(now, mote, &mut log)
                } else {
                    air.turn_around(now, mote)
                }
            }
        }
    }
    log.sort();
    (log, radios.iter().map(|radio| radio.radio_on).collect())
}

#[test]
fn it_gives_the_run_and_the_energy_of_a_plain_run() {
    let mut seen = Log::new();
    for seed in 0..4 {
        let script = Script::new(seed, false);
        let (lazy, plain) = (lazily(&script), plainly(&script));
        assert_eq!(lazy, plain, "seed {seed}");
        seen.extend(lazy.0);
    }
    for what in ["is busy", "hears 0", "has sent 1", "has sent 12"] {
        assert!(seen.iter().any(|entry| entry.2 == what), "no mote {what}");
    }
}

#[test]
fn it_gives_the_same_run_under_noise() {
    for script in (4..8).map(|seed| Script::new(seed, true)) {
        assert_eq!(lazily(&script).0, plainly(&script).0, "seed {}", script.seed);
    }
}

#[test]
fn false_wake_ups_cost_an_idle_mote_their_mean() {
    // Each mote's samples go round this trace evenly, and a loud reading is met by 1,671 µs of its 7,000.
    let trace = NoiseTrace::parse(&("-98\n".repeat(6) + "-85"), "trace".as_ref()).unwrap();
    let samples = (0..MOTES.into()).map(|mote| (1 + mote * 97, 20_140.0)).collect();
    let script = Script {
        noise: Noise::Trace(trace),
        sends: BTreeMap::new(),
        samples,
        ..Script::new(0, false)
    };
    let [lazy, plain] = [lazily, plainly].map(|run| run(&script).1.iter().sum::<u64>() as f64);
    let expected = 6.0 * 50.0 * (672.0 + 1671.0 / 7000.0 * (6912.0 - 672.0));
    assert!(
        (lazy / expected - 1.0).abs() < 0.01 && (plain / lazy - 1.0).abs() < 0.05,
        "{lazy} {plain}"
    );
}
