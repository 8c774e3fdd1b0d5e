use super::*;
use crate::NoiseTrace;

const FRAME: u64 = 1184;
const QUIET: Noise = Noise::Constant(-98.0);

fn listening(mut air: Air) -> Air {
    (0..air.receivers.len() as u32)
        .for_each(|mote| air.set_state(0, mote, RadioState::Listening, |_, _| ()));
    air
}

/// Motes 1, 2, ... reach mote 0 with these gains, and not each other.
fn hidden(gains: &[f64], chip: Chip, noise: &Noise) -> Air {
    let paths: Vec<_> = (1..).zip(gains).map(|(from, &gain)| Path::new(from, 0, gain)).collect();
    listening(Air::sinr(gains.len() + 1, &paths, chip, noise, 1))
}

fn end(air: &mut Air, now: u64, sender: u32) -> Result<i8, Loss> {
    let mut fates = Vec::new();
    air.end(now, sender, |_, fate| fates.push(fate));
    fates[0].map(|signal| signal.dbm)
}

/// The fates of frames from motes 1 and 2, the second starting `lag` after the first.
fn overlap(air: &mut Air, start: u64, lag: u64) -> [Result<i8, Loss>; 2] {
    air.begin(start, 1);
    air.begin(start + lag, 2);
    [end(air, start + FRAME, 1), end(air, start + lag + FRAME, 2)]
}

fn share(mut arrives: impl FnMut(u64) -> bool) -> f64 {
    (0..20_000).filter(|trial| arrives(trial * 25_013)).count() as f64 / 20_000.0
}

fn delivery(air: &mut Air, length: u64) -> f64 {
    share(|start| {
        air.begin(start, 1);
        end(air, start + length, 1).is_ok()
    })
}

fn trace(text: &str) -> Noise {
    Noise::Trace(NoiseTrace::parse(text, "trace".as_ref()).unwrap())
}

#[test]
fn an_ideal_radio_delivers_what_ns3_does() {
    for (gain, ns3) in [
        (-111.0, 0.0),
        (-110.0, 0.006),
        (-109.0, 0.1994),
        (-108.0, 0.6986),
        (-107.0, 0.9506),
        (-105.0, 1.0),
    ] {
        let mut air = hidden(&[gain], Chip::Ideal, &Noise::Constant(-106.987));
        assert!((air.through_noise(0, gain + 106.987, 31) - ns3).abs() < 0.02, "{gain}");
        assert!((delivery(&mut air, FRAME) - ns3).abs() < 0.02, "{gain}");
    }
}

#[test]
fn a_cc2420_delivers_what_tossim_does() {
    for (gain, tossim) in
        [(-96.0, 0.0), (-94.0, 0.00455), (-93.0, 0.613), (-92.0, 0.98225), (-90.0, 1.0)]
    {
        let ours = delivery(&mut hidden(&[gain], Chip::Cc2420, &QUIET), FRAME);
        assert!((ours - tossim).abs() < 0.015, "{gain}: {ours}");
    }
}

#[test]
fn a_frame_twice_as_long_has_the_square_of_the_chance() {
    let ours = delivery(&mut hidden(&[-93.0], Chip::Cc2420, &QUIET), 2 * FRAME);
    assert!((ours - 0.7861f64.powi(4)).abs() < 0.01, "{ours}");
}

#[test]
fn interference_counts_for_the_stretch_that_it_covers() {
    let mut air = hidden(&[-60.0, -64.5], Chip::Cc2420, &QUIET);
    let ours = share(|start| overlap(&mut air, start, FRAME / 2)[0].is_ok());
    assert!((ours - 0.4106).abs() < 0.015, "{ours}");
}

#[test]
fn a_stronger_frame_survives_only_if_it_comes_first() {
    let fates = |gains: &[f64]| overlap(&mut hidden(gains, Chip::Cc2420, &QUIET), 0, 100);
    assert_eq!(fates(&[-60.0, -70.0]), [Ok(-60), Err(Loss::ReceiverBusy)]);
    assert_eq!(fates(&[-70.0, -60.0]), [Err(Loss::Collision), Err(Loss::ReceiverBusy)]);
    assert_eq!(fates(&[-99.0, -60.0]), [Err(Loss::WeakSignal), Ok(-60)]);
}

#[test]
fn interference_adds_up() {
    for (interferers, expected) in [(1, Ok(-60)), (6, Err(Loss::Collision))] {
        let mut air =
            hidden(&[-60.0, -70.0, -70.0, -70.0, -70.0, -70.0, -70.0], Chip::Cc2420, &QUIET);
        (1..=1 + interferers).for_each(|sender| air.begin(0, sender));
        assert_eq!(end(&mut air, FRAME, 1), expected);
    }
}

#[test]
fn a_radio_cannot_hear_while_it_sends_or_turns_around() {
    let mut air = hidden(&[-60.0], Chip::Cc2420, &QUIET);
    air.begin(0, 1);
    air.begin(500, 0);
    assert_eq!(end(&mut air, FRAME, 1), Err(Loss::ReceiverBusy));
    air.end(2000, 0, |_, _| ());
    air.begin(2191, 1);
    assert_eq!(end(&mut air, 3000, 1), Err(Loss::ReceiverBusy));
    air.begin(4000, 1);
    assert_eq!(end(&mut air, 5000, 1), Ok(-60));
}

#[test]
fn a_crash_cuts_the_frame_and_frees_the_channel() {
    let mut air = hidden(&[-60.0], Chip::Cc2420, &QUIET);
    air.begin(0, 1);
    let mut lost = Vec::new();
    air.set_state(300, 1, RadioState::Down, |mote, reason| lost.push((mote, reason)));
    assert_eq!(lost, [(0, Loss::SenderOff)]);
    assert!(!air.is_clear(427, 0) && air.is_clear(428, 0));
    air.end(FRAME, 1, |_, _| panic!("the frame ended twice"));
}

#[test]
fn a_receiver_or_link_that_goes_down_and_up_loses_the_frame() {
    let mut air = hidden(&[-60.0], Chip::Cc2420, &QUIET);
    air.begin(0, 1);
    air.set_state(100, 0, RadioState::Down, |_, _| ());
    air.set_state(200, 0, RadioState::Listening, |_, _| ());
    assert_eq!(end(&mut air, FRAME, 1), Err(Loss::ReceiverOff));
    air.begin(2000, 1);
    air.alter(2100, 1, 0, Alteration { is_cut: true, ..Alteration::default() });
    air.alter(2200, 1, 0, Alteration::default());
    assert_eq!(end(&mut air, 3000, 1), Err(Loss::LinkDown));
    air.alter(3000, 1, 0, Alteration { gain: Some(-70.0), ..Alteration::default() });
    air.set_power(1, -5);
    air.begin(4000, 1);
    assert_eq!(end(&mut air, 5000, 1), Ok(-75));
    air.alter(6000, 1, 0, Alteration::default());
    air.begin(6000, 1);
    assert_eq!(end(&mut air, 7000, 1), Ok(-65));
}

#[test]
fn channels_are_apart() {
    let mut air = hidden(&[-60.0, -60.0], Chip::Cc2420, &QUIET);
    air.set_channel(0, 2, 11);
    assert_eq!(overlap(&mut air, 0, 100), [Ok(-60), Err(Loss::OtherChannel)]);
    air.begin(5000, 2);
    assert!(air.is_clear(5100, 0));
    air.set_channel(5200, 0, 11);
    assert_eq!(air.rssi(5300, 0).round(), -60.0);
    assert_eq!(end(&mut air, 6000, 2), Err(Loss::OtherChannel));
}

#[test]
fn the_channel_is_busy_with_energy_or_with_a_frame_being_received() {
    for (gain, noise, is_clear) in
        [(-90.0, -98.0, false), (-99.0, -98.0, true), (-99.0, -70.0, false)]
    {
        let mut air = hidden(&[gain], Chip::Cc2420, &Noise::Constant(noise));
        air.begin(0, 1);
        assert_eq!(air.is_clear(500, 0), is_clear, "{gain} over {noise}");
    }
}

#[test]
fn a_burst_of_noise_destroys_the_frames_that_it_touches() {
    let noise = trace(&("-98\n".repeat(9) + "-40\n"));
    let mut air = hidden(&[-60.0], Chip::Cc2420, &noise);
    let untouched = 1.0 - (1000 + FRAME) as f64 / 10_000.0;
    assert!((air.through_noise(0, 18.0, 31) - untouched).abs() < 0.01);
    assert!((air.clear_share(0) - 0.9).abs() < 0.01);
    assert!((delivery(&mut air, FRAME) - untouched).abs() < 0.01);
}

#[test]
fn motes_are_not_in_step_in_a_trace() {
    let levels: String =
        (0..1000).map(|step| format!("{}\n", -100.0 + f64::from(step) / 100.0)).collect();
    let air = hidden(&[-60.0], Chip::Cc2420, &trace(&levels));
    assert_ne!(air.rssi(0, 0), air.rssi(0, 1));
}

#[test]
fn on_a_disk_any_overlap_destroys_even_from_beyond_the_range() {
    let paths = [Path::strong(1, 0), Path { carries: false, ..Path::strong(2, 0) }];
    let mut air = listening(Air::disk(3, &paths, Chip::Cc2420, 1.0, 1));
    assert_eq!(overlap(&mut air, 0, FRAME - 1)[0], Err(Loss::Collision));
    assert_eq!(overlap(&mut air, 10_000, FRAME)[0], Ok(-60));
}

#[test]
fn on_a_disk_both_success_ratios_apply() {
    let paths = [Path { loss: 0.5, ..Path::strong(1, 0) }];
    let mut air = listening(Air::disk(2, &paths, Chip::Cc2420, 0.8, 1));
    assert!((delivery(&mut air, FRAME) - 0.4).abs() < 0.01);
}

#[test]
fn any_sequence_of_events_leaves_only_noise_behind() {
    for seed in 0..50 {
        let mut random = Random::seed_from_u64(seed);
        let paths: Vec<_> =
            (0..30).map(|i| Path::new(i / 6, i % 6, random.random_range(-110.0..0.0))).collect();
        let mut air = listening(Air::sinr(6, &paths, Chip::Ideal, &QUIET, seed));
        let mut now = 0;
        for _ in 0..2000 {
            now += random.random_range(0..200);
            let (mote, other) = (random.random_range(0..6), random.random_range(1..6));
            let other = (mote + other) % 6;
            match random.random_range(0..10) {
                0 => air.set_channel(now, mote, random.random_range(11..13)),
                1 | 2 => {
                    let gain = Some(random.random_range(-110.0..0.0));
                    air.alter(
                        now,
                        mote,
                        other,
                        Alteration { is_cut: random.random(), loss: None, gain },
                    );
                }
                3 => air.set_state(now, mote, RadioState::Down, |_, _| ()),
                4 => air.set_state(now, mote, RadioState::Listening, |_, _| ()),
                _ if air.meter(mote).state() == RadioState::Listening => air.begin(now, mote),
                _ => _ = air.end(now, mote, |_, _| ()),
            }
        }
        (0..6).for_each(|mote| air.set_state(now, mote, RadioState::Listening, |_, _| ()));
        for mote in 0..6 {
            assert!((air.rssi(now, mote) + 98.0).abs() < 1e-4 && air.is_clear(now + 200, mote));
        }
    }
}
