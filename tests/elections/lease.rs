//! The lease election.

use motenet::components::apps::LeaderApp;
use motenet::components::elections::lease::{Claim, Note, Rank, Score, ScoredLeaseC, Stage};
use motenet::components::prelude::*;
use motenet::testing::Testbed;
use motenet::{Catalogue, Outcome};

use crate::common::{run_ok, scenario};

pub const LAB: &str = "../shared/real-files/positions/intel-mote_locs.txt range=10 medium=sinr";

fn start(topology: &str, seed: u64) -> Testbed {
    let app = Catalogue::builtin().get("lease").unwrap().clone();
    Testbed::of_app(&app, topology).with("reelect", "10s").with("seed", seed).start()
}

/// The leader that each `elect_done` has named.
fn results(net: &Testbed, id: Id) -> Vec<Id> {
    let leader = |line: &String| match line.strip_prefix("the leader is ") {
        Some(leader) => leader.parse().ok(),
        None => (line == "I am the leader").then_some(id),
    };
    net.log(id).iter().filter_map(leader).collect()
}

pub fn never_wavered(outcome: &Outcome) -> bool {
    outcome.elections == 1 && !outcome.tallies.contains_key("terms begun")
}

#[test]
fn each_mote_hears_one_result_for_each_election_however_far_it_is() {
    for (topology, motes) in [("grid:6x6", 36), ("complete:12", 12), ("line:120", 120)] {
        let mut net = start(topology, 1);
        net.run_to("90s");
        net.crash(motes);
        net.run_to("200s");
        for id in 1..motes {
            assert_eq!(results(&net, id), [motes, motes - 1], "{topology}, mote {id}");
        }
    }
}

#[test]
fn a_leader_that_is_the_only_neighbour_is_replaced_in_time_however_early_it_crashes() {
    let asleep = "medium=sinr radio=nrf52840 mac=lpl wake=1s drift=40";
    for (radio, most) in [("", 48), ("medium=sinr", 50), (asleep, 75)] {
        for network in ["line:2 ids=ascending", "star:6 ids=descending"] {
            for crash in [10, 35, 65, 95, 305] {
                let line = format!("lease {network} {radio} crash=leader@{crash}s duration=10min");
                let took = run_ok(&line).healing.unwrap().recoveries[0].took;
                assert!(took <= most * 1_000_000, "{line}: {took} µs");
            }
        }
    }
}

#[test]
fn a_hub_whose_children_cannot_hear_each_other_replaces_its_leader_in_time() {
    for seed in 1..=20 {
        let line = "lease star:6 ids=ascending medium=sinr crash=leader@95s duration=5min";
        let took = run_ok(&format!("{line} seed={seed}")).healing.unwrap().recoveries[0].took;
        assert!(took <= 45_000_000, "seed {seed}: {took} µs");
    }
}

#[test]
fn a_reboot_disturbs_nobody_else() {
    for rebooted in [9, 4] {
        let mut net = start("grid:3x3", 1);
        net.run_to("45s");
        net.reboot(rebooted);
        net.run_to("120s");
        for id in 1..=9 {
            assert_eq!(results(&net, id), vec![9; 1 + usize::from(id == rebooted)]);
        }
    }
}

#[test]
fn networks_that_merge_never_follow_the_lesser_leader() {
    for seed in 1..=5 {
        let mut net = start("line:8", seed);
        net.run_to("15s");
        net.cut(4, 5);
        net.run_to("60s");
        assert_eq!([1, 5].map(|id| results(&net, id)), [vec![8, 4], vec![8]]);
        net.repair();
        net.run_to("120s");
        assert_eq!([1, 5].map(|id| results(&net, id)), [vec![8, 4, 8], vec![8]]);
    }
}

#[test]
fn terms_and_heartbeats_wrap_around() {
    let mut net = start("line:4", 1);
    let rank = Rank { may_lead: true, score: 0, id: 4 };
    // No term or heartbeat is more than half the range ahead of the last.
    let steps =
        [(1 << 30, 1 << 14), (2 << 30, 2 << 14), (3 << 30, 3 << 14), (u32::MAX, u16::MAX - 3)];
    for (term, beat) in steps {
        net.run_for("3s");
        let stage = Stage::Leading(beat);
        let claim = Claim { term, rank, stage, hops: 1 };
        net.inject(3, 4, Note { claim, to: BROADCAST, ..Note::default() });
    }
    net.run_for("2min");
    assert_eq!(results(&net, 1), [4]);
    // The twelve heartbeats of those two minutes follow the one that is four short of 0.
    let events = net.last_events(1);
    assert!(
        events.contains(&format!("term: {}", u32::MAX)) && events.contains("Leading(8)"),
        "{events}"
    );
    net.crash(4);
    net.run_until("20s", |net| results(net, 1).last() == Some(&3));
    assert_eq!(net.finish().tallies["terms begun"], 1);
}

#[test]
fn a_live_leader_is_kept_at_the_end_of_a_lossy_line() {
    let outcome = run_ok("lease line:30 ids=ascending loss=0.3 reelect=10s duration=1h");
    assert!(never_wavered(&outcome), "{outcome:?}");
}

#[test]
fn a_crowd_agrees_and_then_says_little() {
    let frames = |time| run_ok(&format!("lease complete:100 medium=sinr duration={time}")).frames;
    assert!(frames("330s").sent - frames("30s").sent < 10 * 100 / 2);
}

#[test]
fn a_faint_one_way_link_joins_no_networks() {
    // The noise floor is -98 dBm, so a gain of -90 dB is heard well and one of -95 dB is not.
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("links.csv");
    let rows = "1,2,-90\n2,1,-90\n3,4,-90\n4,3,-90\n3,2,-90\n2,3,-95\n1,3,-90\n3,1,-95";
    std::fs::write(&file, format!("from,to,gain\n{rows}\n")).unwrap();
    let outcome = run_ok(&format!("lease {} medium=sinr noise=-98 reelect=10s", file.display()));
    assert!(never_wavered(&outcome) && outcome.leaders == [2, 4], "{outcome:?}");
}

/// The smaller the id, the higher the score.
#[state]
pub struct Modesty;

#[component(provides(score: Score), uses(provision: Provision))]
impl Modesty {
    #[command(score)]
    fn get(&mut self) -> u32 {
        100 - self.provision().id()
    }
}

configuration! {
    pub struct ModestC is Board {
        startup: Startup,
        app: LeaderApp,
        timer: MilliTimer,
        lease: ScoredLeaseC,
        modesty: Modesty,
    }
    startup.boot -> self.boot;
    startup.control -> app.control;
    app.timer -> timer.timer;
    app.election -> lease.election;
    app.leds -> self.leds;
    lease.score -> modesty.score;
    lease.packets -> self.packets;
    lease.random -> self.random;
    lease.probe -> self.probe;
    app.log, startup.log -> self.log;
    app.provision, lease.provision, modesty.provision -> self.provision;
    timer.alarm, lease.alarm -> self.alarm;
}

#[test]
fn an_apps_own_score_ranks_before_the_id() {
    let mut net = Testbed::of::<ModestC>("ring:7").start();
    net.run_to("10s");
    net.crash(1);
    net.run_to("70s");
    assert!((2..=7).all(|id| results(&net, id) == [1, 2]));
}

#[test]
fn the_fullest_battery_can_rank_before_the_id() {
    let line = "lease line:5 ids=ascending medium=disk battery=50;2=5000 duration=100s crash=5@20s";
    assert_eq!(run_ok(line).leaders, [4]);
    assert_eq!(run_ok(&format!("{line} param=by-energy=true")).leaders, [2]);
}

#[test]
#[ignore = "reads ../shared"]
fn it_is_frugal_and_steady_in_the_intel_lab() {
    for seed in 1..=3 {
        let run = |rest| run_ok(&format!("lease {LAB} ids=random seed={seed} {rest}"));
        assert!(run("duration=10s").frames.sent <= 540);
        let hour = run("reelect=10s duration=1h crash=leader@1804s");
        assert!(hour.frames.sent <= 40_000);
        assert!(hour.healing.unwrap().recoveries[0].took <= 20_000_000);
        let noise =
            "noise=../shared/real-files/tossim-noise/meyer-heavy.txt reelect=10s duration=1h";
        let noisy = run(noise);
        assert!(never_wavered(&noisy), "{noisy:?}");
        let healing = noisy.healing.unwrap();
        assert!(healing.contested == 0 && Some(healing.leaderless) <= noisy.time_to_elect);
        let asleep = run("mac=lpl reelect=60s battery=2500mAh duration=3h crash=leader@10min");
        assert!(asleep.healing.unwrap().recoveries[0].took <= 180_000_000);
    }
}

/// Runs `lease` on a file with this content.
fn run_on(name: &str, content: &str, settings: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    std::fs::write(&file, content).unwrap();
    run_ok(&format!("lease {} {settings}", file.display()))
}

#[test]
fn a_loud_mote_that_cannot_hear_is_never_followed() {
    for mac in ["csma", "lpl"] {
        let gains = "gain 1 2 -60\ngain 2 1 -60\ngain 3 2 -60\n";
        let outcome = run_on("gains.txt", gains, &format!("medium=sinr mac={mac} duration=1h"));
        assert!(never_wavered(&outcome) && outcome.leaders == [2, 3], "{outcome:?}");
    }
}

#[test]
fn a_leader_that_goes_deaf_is_replaced() {
    let deaf = (1..=4).map(|id| format!("{id}-to-5@61s")).collect::<Vec<_>>().join(";");
    for (mac, seed) in ["csma", "lpl"].into_iter().flat_map(|mac| (1..=5).map(move |it| (mac, it)))
    {
        let outcome = run_ok(&format!(
            "lease complete:5 ids=ascending medium=sinr mac={mac} reelect=10s seed={seed} link-down={deaf}"
        ));
        let most = if mac == "lpl" { 10 } else { 8 } * 10_000_000;
        assert_eq!(outcome.leaders, [4, 5]);
        assert!(outcome.healing.unwrap().recoveries[0].took < most, "{mac}, seed {seed}");
    }
}

#[test]
fn a_direction_that_fails_unseats_nobody_while_there_is_another_way() {
    for link in ["5-to-6", "6-to-5", "2-to-1", "1-to-2"] {
        let line = "lease ring:6 ids=ascending reelect=10s duration=10min";
        let outcome = run_ok(&format!("{line} link-down={link}@35s"));
        assert_eq!((outcome.elections, outcome.leaders), (1, vec![6]), "{link}");
    }
}

#[test]
fn parts_stay_joined_over_a_link_that_delivers_a_tenth() {
    let rows = "from,to,pdr\n1,2,1\n2,1,1\n3,4,1\n4,3,1\n2,3,0.1\n3,2,0.1\n";
    for seed in 1..=10 {
        let outcome = run_on("links.csv", rows, &format!("seed={seed} duration=12h"));
        let apart = outcome.healing.as_ref().unwrap().contested;
        assert!(outcome.leaders == [4] && apart < 30 * 60_000_000, "seed {seed}: {outcome:?}");
    }
}

#[test]
fn a_sticky_leader_stays_when_a_better_mote_returns() {
    let times = [60, 180, 300, 420, 540];
    let flaps = times.map(|time| format!("16@{time}s+60s")).join(";");
    let line = "lease grid:4x4 ids=ascending medium=sinr reelect=10s duration=12min";
    for mac in ["csma", "lpl"] {
        let line = format!("{line} mac={mac} crash={flaps}");
        assert_eq!(run_ok(&line).leaders, [16]);
        let outcome = run_ok(&format!("{line} param=sticky=true"));
        assert_eq!((outcome.elections, outcome.leaders), (2, vec![15]), "{mac}");
    }
    // A mote that is cut off leads itself meanwhile, which the others never hear of.
    let app = Catalogue::builtin().get("lease").unwrap().clone();
    let cut_off = scenario(&format!("{line} partition={flaps} param=sticky=true"));
    let mut net = Testbed::of_scenario(&app, cut_off).start();
    net.run_to("12min");
    (1..=15).for_each(|id| assert_eq!(results(&net, id), [16, 15], "mote {id}"));
    assert_eq!(results(&net, 16).last(), Some(&15));
}

#[test]
fn only_candidates_lead_and_a_part_without_one_waits_for_it() {
    for mac in ["csma", "lpl"] {
        let app = Catalogue::builtin().get("lease").unwrap().clone();
        let plan = Testbed::of_app(&app, "line:6").with("reelect", "10s").with("candidates", "1,2");
        let mut net = plan.with("medium", "disk").with("mac", mac).start();
        net.run_to("30s");
        net.cut(3, 4);
        net.run_to("2min");
        assert_eq!(net.log(6).last().unwrap(), "the leader is lost");
        assert_eq!([1, 6].map(|id| net.leds(id)), [[Led::Yellow], [Led::Red]]);
        net.repair();
        net.run_to("5min");
        assert_eq!([1, 6].map(|id| results(&net, id)), [vec![2], vec![2, 2]], "{mac}");
    }
}
