//! What the user sees of frames: counts, reasons, energy and captures.

use std::fs;
use std::process::Command;

use motenet::{Catalogue, Error};
use motenet_emulator::trace::What;
use motenet_radio_models::Loss;

use crate::common::{motenet, run, run_ok, simulation};

#[test]
fn every_broadcast_is_received_or_lost_for_a_reason() {
    for medium in ["loss=0.25", "medium=disk", "medium=sinr"] {
        let frames =
            run_ok(&format!("radio-count-to-leds complete:5 duration=20.2s {medium}")).frames;
        assert!((380..=400).contains(&frames.sent), "{medium}: {frames:?}");
        assert!(frames.lost.total() > 0, "{medium}");
        assert_eq!(frames.received + frames.lost.total(), 4 * frames.sent, "{medium}");
    }
}

#[test]
fn links_lose_the_share_that_was_asked_for() {
    for (setting, share) in
        [("loss=0.3", 0.3), ("bursts=100ms/400ms", 0.2), ("bursts=50%@1s/1s", 0.25)]
    {
        let frames = run_ok(&format!("beacon complete:15 {setting}")).frames;
        let lost = frames.lost.count(Loss::LinkLoss) as f64 / (14 * frames.sent) as f64;
        assert!((lost - share).abs() < 0.02, "{setting}: {lost}");
    }
}

#[test]
fn the_trace_shows_each_loss_with_its_reason() {
    let reasons = |line: &str| {
        let mut reasons = Vec::new();
        let outcome = simulation(&Catalogue::builtin(), line).run_traced(|record| {
            if let What::Lost { reason, .. } = record.what {
                reasons.push(reason);
            }
            Ok::<_, Error>(())
        });
        assert_eq!(outcome, Ok(run(line)), "tracing changes the run");
        assert_eq!(reasons.len() as u64, outcome.unwrap().frames.lost.total());
        reasons
    };
    for (setting, reason) in [
        ("noise=-80 power=-20", Loss::WeakSignal),
        ("set-gain=-97@1s", Loss::WeakSignal),
        ("seed=1", Loss::Collision),
        ("seed=1", Loss::ReceiverBusy),
        ("crash=2@1s", Loss::ReceiverOff),
        ("link-down=1-2@1s", Loss::LinkDown),
    ] {
        let line =
            format!("radio-count-to-leds line:3 ids=ascending medium=sinr duration=5s {setting}");
        assert!(reasons(&line).contains(&reason), "{line}");
    }
}

#[test]
fn a_crash_cuts_the_frame_in_flight() {
    let line = "beacon line:2 ids=ascending medium=sinr duration=1.1s";
    let mut first = None;
    let watched = simulation(&Catalogue::builtin(), line).run_traced(|record| {
        if let (What::Sent { .. }, Some(0)) = (record.what, record.mote) {
            first.get_or_insert(record.time);
        }
        Ok::<_, Error>(())
    });
    assert_eq!(watched.unwrap().frames.lost.total(), 0);
    let cut = run(&format!("{line} crash=1@{}us+1ms", first.unwrap() + 500));
    assert_eq!(cut.frames.lost.count(Loss::SenderOff), 1);
}

#[test]
fn energy_is_the_data_sheets_current_for_the_time_in_each_state() {
    // Each frame is 192 us of turning around and 37 bytes of 32 us.
    for (radio, listening, sending) in [("cc2420", 0.0188, 0.0192), ("nrf52840", 0.00626, 0.0064)] {
        let outcome = run_ok(&format!("beacon line:1 medium=sinr radio={radio}"));
        let on_air = outcome.frames.sent as f64 * 0.001376;
        let expected = 3.0 * (listening * (60.0 - on_air) + sending * on_air);
        assert!((outcome.joules_by_mote[0] - expected).abs() < 1e-6, "{radio}: {outcome:?}");
    }
}

#[test]
fn a_capture_replaces_only_captures() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.txt"), "1 2\n").unwrap();
    fs::write(folder.path().join("notes.txt"), "keep").unwrap();
    let run = |arguments| motenet(folder.path(), &format!("run lcr net.txt {arguments}"));
    assert_eq!(
        [run("--loss 0.1 --pcap a.pcap").status, run("--medium disk --pcap a.pcap").status],
        [0, 0]
    );
    for (arguments, cause) in [
        ("--loss 0.1 --pcap net.txt", "a file being read"),
        ("--loss 0.1 --pcap notes.txt", "is no capture"),
        ("--loss 0.1 --pcap no/a.pcap", "cannot write"),
        ("--pcap b.pcap", "ideal links"),
    ] {
        let output = run(arguments);
        assert!(output.status == 2 && output.stderr.contains(cause), "{output:?}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("net.txt")).unwrap(), "1 2\n");
}

#[test]
#[ignore = "needs tshark"]
fn tshark_finds_every_captured_frame_valid() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, has_acks) in [
        ("collect ring:5 --medium sinr", true),
        ("lcr ring:5 --medium sinr", false),
        ("beacon ring:5 --loss 0.2", false),
    ] {
        let outcome =
            motenet(folder.path(), &format!("run {arguments} --json --pcap a.pcap")).json();
        let fields = "-r a.pcap -T fields -e wpan.fcs_ok -e wpan.frame_type -e _ws.malformed";
        let output = Command::new("tshark")
            .current_dir(folder.path())
            .args(fields.split(' '))
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap().replace("True", "1");
        let count =
            |wanted: &str| text.lines().filter(|line| line.trim_end() == wanted).count() as u64;
        let (data, acks) = (count("1\t0x0001"), count("1\t0x0002"));
        assert_eq!(
            (Some(data + acks), acks > 0),
            (outcome["frames"]["sent"].as_u64(), has_acks),
            "{text}"
        );
    }
}

#[test]
fn frames_carry_the_pan_id() {
    let folder = tempfile::tempdir().unwrap();
    for (arguments, pan) in
        [("", [0x22, 0]), ("--pan 0x1a2b", [0x2b, 0x1a]), ("--pan 258 --mac lpl", [2, 1])]
    {
        let line = format!("run lcr ring:3 --medium disk --pcap a.pcap {arguments}");
        assert_eq!(motenet(folder.path(), &line).status, 0);
        let capture = fs::read(folder.path().join("a.pcap")).unwrap();
        // After the file's header, each frame has 16 bytes of its own, with its length from the ninth.
        let (mut rest, mut data_frames) = (&capture[24..], 0);
        while let Some((header, after)) = rest.split_first_chunk::<16>() {
            let frame;
            (frame, rest) = after.split_at(header[8].into());
            if frame[0] & 7 == 1 {
                assert_eq!(frame[3..5], pan, "{line}");
                data_frames += 1;
            }
        }
        assert!(data_frames >= 8, "{line}");
    }
}

#[test]
fn the_channel_chooses_the_links_of_a_trace() {
    let folder = tempfile::tempdir().unwrap();
    let rows = "from,to,channel,prr\n1,2,15,1\n2,1,15,1\n2,3,20,1\n3,2,20,1\n";
    fs::write(folder.path().join("trace.csv"), rows).unwrap();
    for medium in ["links", "disk", "sinr", "sinr --mac lpl"] {
        let run = |more| {
            motenet(folder.path(), &format!("run echo trace.csv --medium {medium} --json {more}"))
        };
        for (channel, leaders) in [("", [2, 3]), ("--channel 15", [2, 3]), ("--channel 20", [1, 3])]
        {
            let outcome = run(channel).json();
            assert_eq!((&outcome["verdict"], &outcome["leaders"]), (&"ok".into(), &leaders.into()));
        }
        assert!(run("--channel 26").stderr.contains("only on channel 15, 20"));
    }
}

/// A traced run seals every frame, and takes it through the whole stack of every mote that hears it.
#[test]
fn the_shortcuts_past_the_stack_change_nothing() {
    let secured = ["medium=sinr secure=true", "medium=sinr secure=true mac=lpl wake=20ms"];
    for medium in ["loss=0.2", "medium=disk", "medium=sinr drift=40"].into_iter().chain(secured) {
        for app in ["beacon", "collect", "leach", "echo"] {
            let line = format!("{app} grid:3x3 duration=25s {medium}");
            let traced =
                simulation(&Catalogue::builtin(), &line).run_traced(|_| Ok::<_, Error>(()));
            assert_eq!(traced, Ok(run(&line)), "{line}");
        }
    }
}
