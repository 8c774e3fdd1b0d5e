//! The quorum election.

use motenet::components::prelude::*;
use motenet::testing::Testbed;
use motenet::{Catalogue, Outcome};
use motenet_emulator::scenario::SECOND;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use super::lease::LAB;
use crate::common::{motenet, run, run_ok};

const ASLEEP: &str = "medium=sinr radio=nrf52840 mac=lpl wake=1s reelect=30s drift=40";

/// Logs each change of its leader, and the term in which it leads.
#[state]
pub struct Chronicle;

#[component(uses(boot: Boot, provision: Provision, election: LeaderElection, log: Log))]
impl Chronicle {
    #[event(boot)]
    fn booted(&mut self) {
        let id = self.provision().id();
        self.election().init(id);
        self.election().elect().ok();
    }

    #[event(election)]
    fn elect_done(&mut self, leader: Id, is_leader: bool) {
        let term = self.election().term();
        assert_eq!(term.is_some(), is_leader);
        match term {
            Some(term) => self.log().line(format_args!("term {term}")),
            None => self.log().line(format_args!("follows {leader}")),
        }
    }

    #[event(election)]
    fn leader_lost(&mut self) {
        assert_eq!((self.election().term(), self.election().get()), (None, None));
        self.log().line(format_args!("lost"));
    }
}

configuration! {
    pub struct ChronicleC is Board { app: Chronicle, quorum: motenet::components::elections::QuorumC }
    app.boot -> self.boot;
    app.election -> quorum.election;
    app.log -> self.log;
    app.provision, quorum.provision -> self.provision;
    quorum.alarm -> self.alarm;
    quorum.packets -> self.packets;
    quorum.random -> self.random;
    quorum.store -> self.store;
}

fn start(topology: &str, voters: &str, seed: u64) -> Testbed {
    let plan = Testbed::of::<ChronicleC>(topology).with("reelect", "10s").with("drift", 500);
    plan.with("voters", voters).with("seed", seed).with("duration", "10h").start()
}

/// The live motes that lead, each with its term.
fn leaders(net: &Testbed) -> Vec<(Id, u32)> {
    let term = |id| net.log(id).last()?.strip_prefix("term ")?.parse().ok();
    let live = net.ids().into_iter().filter(|&id| net.is_up(id));
    live.filter_map(|id| Some((id, term(id)?))).collect()
}

fn last_lines(net: &Testbed) -> Vec<&str> {
    net.ids().into_iter().map(|id| net.log(id).last().map_or("", String::as_str)).collect()
}

fn longest_recovery(outcome: &Outcome) -> u64 {
    outcome.healing.as_ref().unwrap().recoveries.iter().map(|it| it.took).max().unwrap()
}

#[test]
fn a_leader_that_is_cut_off_steps_down_before_the_majority_has_another() {
    for seed in 1..=5 {
        let mut net = start("line:6", "1,2,3,4,5", seed);
        net.run_to("1min");
        assert_eq!(leaders(&net), [(5, 1)]);
        net.cut(3, 4);
        net.run_until("40s", |net| leaders(net).iter().any(|&(id, _)| id != 5));
        assert_eq!(leaders(&net), [(3, 2)]);
        net.run_for("10min");
        assert_eq!(last_lines(&net), ["follows 3", "follows 3", "term 2", "lost", "lost", "lost"]);

        net.repair();
        net.run_for("2min");
        assert_eq!(net.log(3), ["follows 5", "lost", "term 2"]);
        assert_eq!(last_lines(&net)[3..], ["follows 3"; 3]);
        assert_eq!(net.finish().healing.unwrap().several_leaders, 0);
    }
}

#[test]
fn a_mote_that_returns_unseats_nobody() {
    for (seed, absence) in [(1, "1min"), (2, "5min"), (3, "1h")] {
        let mut net = start("grid:3x3", "5,6,7,8,9", seed);
        net.run_to("1min");
        net.crash(9);
        net.run_for(absence);
        net.reboot(9);
        net.run_for("5min");
        assert_eq!(net.log(8), ["follows 9", "lost", "term 2"]);
        assert_eq!(net.log(9).last().unwrap(), "follows 8");
    }
}

#[test]
fn terms_grow_over_power_cuts_of_any_motes_for_any_time() {
    let mut random = SplitMix64::seed_from_u64(1);
    let (mut net, mut latest) = (start("ring:5", "1,2,3,4,5", 1), (0, 0));
    for _ in 0..60 {
        let cuts_all = random.random();
        let down: Vec<_> =
            (1..=5).filter(|&id| cuts_all || id == latest.0 || random.random()).collect();
        down.iter().for_each(|&id| net.crash(id));
        net.run_for(format!("{}ms", 1 << random.random_range(0..17)));
        let before: Vec<_> = (1..=5).map(|id| net.log(id).len()).collect();
        down.iter().for_each(|&id| net.reboot(id));
        net.run_for("2min");
        let is_in_this_life = |&(id, _): &(Id, u32)| {
            !down.contains(&id) || net.log(id).len() > before[id as usize - 1]
        };
        let now: Vec<_> = leaders(&net).into_iter().filter(is_in_this_life).collect();
        assert!(matches!(now[..], [(_, term)] if term > latest.1), "{now:?} after {latest:?}");
        latest = now[0];
    }
    assert_eq!(net.finish().healing.unwrap().several_leaders, 0);
}

#[test]
fn a_crashed_leader_is_replaced_within_four_periods() {
    for medium in ["reelect=30s", "reelect=30s loss=0.2", "medium=sinr reelect=30s", ASLEEP] {
        for network in ["complete:3", "ring:7", "grid:5x5"] {
            for crash in (300..330).step_by(5) {
                let line = format!("quorum {network} {medium} crash=leader@{crash}s seed={crash}");
                let outcome = run_ok(&line);
                assert!(longest_recovery(&outcome) <= 120 * SECOND, "{line}");
                assert_eq!(outcome.leaders.len(), 1, "{line}");
            }
        }
    }
}

#[test]
fn votes_cross_many_hops() {
    for medium in ["reelect=30s loss=0.2", "medium=sinr reelect=30s", ASLEEP] {
        let settings = "ids=ascending voters=1,10,20 candidates=20 duration=3h";
        let outcome = run_ok(&format!("quorum line:20 {settings} {medium}"));
        assert_eq!((&outcome.leaders[..], outcome.elections), (&[20][..], 1), "{medium}");
    }
}

fn keeps_radios_on_for_at_most_three_times_as_long_as_lease(network: &str) {
    let duty =
        |app| run_ok(&format!("{app} {network} {ASLEEP} duration=6h")).energy.unwrap().duty_cycle;
    assert!(duty("quorum") <= 3.0 * duty("lease"), "{network}");
}

#[test]
fn it_takes_little_more_radio_time_than_lease() {
    ["complete:3", "line:9", "complete:40"]
        .into_iter()
        .for_each(keeps_radios_on_for_at_most_three_times_as_long_as_lease);
}

#[test]
#[ignore = "needs ../shared"]
fn in_the_intel_lab_it_keeps_to_its_time_and_energy() {
    keeps_radios_on_for_at_most_three_times_as_long_as_lease(LAB);
    for crash in (600..630).step_by(3) {
        let outcome = run_ok(&format!("quorum {LAB} {ASLEEP} crash=leader@{crash}s seed={crash}"));
        assert!(longest_recovery(&outcome) <= 120 * SECOND, "{crash}");
    }
}

#[test]
fn the_usual_voters_are_five_in_the_thick_of_the_network() {
    for (network, voters) in [
        ("line:9", &[3, 4, 5, 6, 7][..]),
        ("line:3", &[1, 2, 3]),
        // A clique of five with a tail, beside a pair.
        ("edges:10:0-1,2-3,3-4,4-5,5-6,5-7,5-8,5-9,6-7,6-8,6-9,7-8,7-9,8-9", &[6, 7, 8, 9, 10]),
    ] {
        assert_eq!(run_ok(&format!("quorum {network} ids=ascending")).voters, voters);
    }
}

#[test]
fn a_minority_is_rightly_without_a_leader() {
    let line = "quorum line:7 ids=ascending voters=1,2,7";
    let outcome = run_ok(&format!("{line} link-down=3-4@40s"));
    assert_eq!((&outcome.leaders[..], outcome.without_majority), (&[2][..], 4));
    let outcome = run_ok(&format!("{line} crash=2@40s"));
    assert_eq!((&outcome.leaders[..], outcome.without_majority), (&[][..], 6));
}

#[test]
fn a_leader_need_not_be_a_voter() {
    let outcome = run_ok("quorum line:6 ids=ascending voters=1,2,3 candidates=5,6 crash=6@1min");
    assert_eq!(outcome.leaders, [5]);
}

#[test]
fn clocks_beyond_its_bound_break_an_assumption() {
    run_ok("quorum line:3 drift=500");
    let broken = run("quorum line:3 drift=501").broken_assumptions;
    assert_eq!(broken, ["no clock drifts by more than 500 ppm"]);
}

#[test]
fn an_election_that_promises_one_leader_anywhere_is_held_to_that() {
    let lease = Catalogue::builtin().get("lease").unwrap().clone();
    let claims = lease.claims.unwrap();
    let broken = |claims| {
        let mut catalogue = Catalogue::default();
        catalogue.add(lease.clone().electing(claims));
        let line = "lease line:5 ids=ascending link-down=3-4@40s";
        let outcome = crate::common::simulation(&catalogue, line).run().unwrap();
        outcome.violation.map(|it| it.property)
    };
    assert_eq!(broken(claims), None);
    assert_eq!(broken(motenet::Claims { exclusive: true, ..claims }), Some("never two leaders"));
    let majority = Some(motenet::Majority::OfAll);
    assert_eq!(
        broken(motenet::Claims { majority, ..claims }),
        Some("no leader without a majority")
    );
}

#[test]
fn commands_name_the_voters_and_refuse_wrong_ones() {
    let folder = tempfile::tempdir().unwrap();
    let all = (1..=33).map(|id| id.to_string()).collect::<Vec<_>>().join(",");
    for (command, status, words) in [
        ("run quorum line:9 --ids ascending", 0, "voters    3, 4, 5, 6, 7; a leader needs 3"),
        (
            "run quorum line:3 --ids ascending --crash 2@9s",
            0,
            "for 2 motes, rightly, since no majority",
        ),
        ("run quorum ring:4 --voters 9", 2, "ids here lie from 1 to 4"),
        ("run quorum ring:4 --voters 1,2,1", 2, "names mote 1"),
        (&format!("run quorum ring:40 --voters {all}"), 2, "at most 32"),
        ("run lease ring:4 --voters 1", 2, "lease has no voters; leave out --voters"),
        ("run beacon ring:4 --voters 1", 2, "leave out --voters"),
        ("check quorum line:3 --voters 1 --ids all", 2, "every mote to be a voter"),
        ("provision quorum line:9 --ids ascending", 0, "Voters: 3,4,5,6,7."),
        ("provision quorum line:15 --ids ascending", 0, "Voters (as before): 3,4,5,6,7."),
        ("provision quorum line:5 --ids ascending", 2, "choose others with --voters"),
        ("provision quorum line:5 --ids ascending --voters 1,2,3", 0, "switch all boards off"),
        ("provision quorum line:5 --ids ascending --reelect 5s", 0, "switch all boards off"),
        (
            "compare grid:3x3 --medium sinr --reelect 30s --algorithms echo,lease,quorum --runs 2 --out out",
            0,
            "Under quorum, no two motes ever lead",
        ),
    ] {
        let output = motenet(folder.path(), command);
        let text = output.stdout + &output.stderr;
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(squeezed(&text).contains(&squeezed(words)), "{command}: {text}");
        assert_eq!(output.status, status, "{command}");
    }
}

#[test]
fn voters_that_cannot_hear_each_other_take_turns() {
    let joules = |topology: &str, seed: u64| {
        let settings = "medium=disk mac=lpl wake=2s reelect=40s drift=40 secure=true duration=3h";
        let outcome = run_ok(&format!("quorum {topology} ids=1,3,2 {settings} seed={seed}"));
        outcome.joules_by_mote.into_iter().fold(0.0, f64::max)
    };
    for seed in 1..=4 {
        let [hidden, heard] = ["line:3", "complete:3"].map(|topology| joules(topology, seed));
        assert!(hidden < 1.3 * heard, "seed {seed}: {hidden} J, and {heard} J");
    }
}
