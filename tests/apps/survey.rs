//! `survey`: the table that it writes is the site that it ran on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use motenet::components::apps::SurveyC;
use motenet::testing::Testbed;
use motenet_topologies::{LoadOptions, Topology};

use crate::common::motenet;

/// The delivery and the gain of each direction, by the ids of its motes.
type Links = BTreeMap<(u32, u32), (f64, Option<f64>)>;

/// Reads a table as a topology, which must need no note.
fn links_in(table: &str) -> Links {
    let network = Topology::parse(table.as_bytes(), "links.csv", &LoadOptions::default()).unwrap();
    assert_eq!(network.notes(), [""; 0]);
    let ids = network.own_ids().unwrap();
    let entry = |link: motenet_topologies::Link| {
        let ends = (ids[link.from as usize], ids[link.to as usize]);
        (ends, (1.0 - link.properties.loss.unwrap_or(0.0), link.properties.gain))
    };
    network.links().map(entry).collect()
}

fn motes_in(links: &Links) -> BTreeSet<u32> {
    links.keys().flat_map(|&(from, to)| [from, to]).collect()
}

/// Twelve motes, each of which hears three on either side, the farthest with losses. No two directions are alike.
fn corridor() -> Links {
    let id = |place: u32| 900 - 70 * place;
    let pairs = (0..12u32).flat_map(|a| (0..12).map(move |b| (a, b)));
    let link = |(a, b): (u32, u32)| {
        let delivery = *[1.0, 0.8, 0.3].get((a.abs_diff(b) as usize).checked_sub(1)?)?;
        let gain = -50.0 - 7.0 * f64::from(a.abs_diff(b)) - 0.7 * f64::from(a);
        Some(((id(a), id(b)), (delivery, Some(gain))))
    };
    pairs.filter_map(link).collect()
}

/// The table that `motenet run` writes for the corridor.
fn survey(settings: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let row = |((from, to), (prr, gain)): (_, (_, Option<f64>))| {
        format!("{from},{to},{prr},{}\n", gain.unwrap())
    };
    let rows: String = corridor().into_iter().map(row).collect();
    fs::write(folder.path().join("site.csv"), format!("from,to,prr,gain\n{rows}")).unwrap();
    let line = format!("run survey site.csv --duration 20min --serial-out links.csv {settings}");
    let output = motenet(folder.path(), &line);
    assert!(output.status == 0 && !output.stdout.contains("assumption"), "{output:?}");
    fs::read_to_string(folder.path().join("links.csv")).unwrap()
}

/// Among the motes that it names, the table has just the true links.
#[track_caller]
fn assert_true(table: &str, motes: usize) {
    let (found, mut truth) = (links_in(table), corridor());
    let named = motes_in(&found);
    assert!(table.contains(&format!("# done; motes in the table: {motes}\n")), "{table}");
    truth.retain(|(from, to), _| named.contains(from) && named.contains(to));
    assert!(named.len() == motes && found.keys().eq(truth.keys()), "{table}");
    for ((ends, (prr, gain)), (true_prr, true_gain)) in found.iter().zip(truth.values()) {
        // Four standard deviations of 100 probes, and three that collide with orders.
        let error = 4.0 * (true_prr * (1.0 - true_prr) / 100.0).sqrt() + 0.03 + 1e-9;
        assert!((prr - true_prr).abs() <= error, "{ends:?}: {prr}");
        // A radio gives whole decibels.
        assert!((gain.unwrap() - true_gain.unwrap()).abs() <= 1.0, "{ends:?}: {gain:?}");
    }
}

#[test]
fn the_table_has_the_sites_gains_and_deliveries() {
    let by_hand = "--medium sinr --radio nrf52840 --boot 0..2min --drift 40";
    for settings in ["", "--secure --power 8", "--mac lpl --wake 1s --power=-8 --secure"] {
        for seed in 1..=3 {
            assert_true(&survey(&format!("{by_hand} {settings} --seed {seed}")), 12);
        }
    }
}

#[test]
fn a_fault_at_any_time_never_looks_like_silence() {
    let mut left_out = 0;
    // From the roll call, through the turns to send, and into the reports.
    for time in (5..90).step_by(6) {
        for fault in ["", "+1s", "+40s"] {
            let table =
                survey(&format!("--medium sinr --param roll-call=10s --crash 550@{time}s{fault}"));
            let is_left_out = table.contains("# mote 550 is left out");
            let joined = table.matches("has joined, which").count();
            assert_true(&table, if is_left_out { 11 } else { joined });
            left_out += usize::from(is_left_out);
        }
    }
    assert!((20..45).contains(&left_out), "{left_out}");
}

#[test]
fn a_mote_that_misses_the_roll_call_is_named() {
    let table = survey("--medium sinr --param roll-call=10s --join 900@30s");
    assert!(table.contains("# mote 900 is left out: it missed the roll call"), "{table}");
    assert_true(&table, 11);
}

fn table_of(network: &Testbed, id: u32) -> String {
    String::from_utf8(network.serial(id).to_vec()).unwrap()
}

#[test]
fn a_full_table_names_those_that_it_leaves_out() {
    let plan = Testbed::of::<SurveyC>("complete:66").with("ids", "ascending");
    let mut network = plan.with("medium", "disk").with("param", "probes=10").start();
    network.run_for("15min");
    let table = table_of(&network, 1);
    let links = links_in(&table);
    let named = motes_in(&links);
    assert_eq!((named.len(), links.len()), (64, 64 * 63));
    for id in (1..=66).filter(|id| !named.contains(id)) {
        assert!(table.contains(&format!("# mote {id} is left out: the table is full")));
    }
    // A capture that is cut short lacks rows of only one of its motes.
    let cut = links_in(&table[..=table[..table.len() / 2].rfind('\n').unwrap()]);
    let whole = motes_in(&cut).len() - 1;
    assert!(cut.len() >= whole * (whole - 1));
}

#[test]
fn a_line_on_any_serial_port_starts_a_survey_there_and_so_does_a_reboot_of_the_writer() {
    let plan = Testbed::of::<SurveyC>("line:3").with("ids", "5,6,7").with("duplicate", 0.3);
    let mut network = plan.with("param", "roll-call=10s").start();
    let line: Links = [(5, 6), (6, 5), (6, 7), (7, 6)].map(|ends| (ends, (1.0, None))).into();
    network.run_for("16s");
    network.reboot(5);
    network.run_for("1min");
    assert_eq!(links_in(&table_of(&network, 5)), line);

    network.reboot(5);
    network.write_serial(7, b"# survey\nsurveys\na long line that ends in survey\n\xff\n");
    network.run_for("16s");
    assert_eq!(table_of(&network, 7), "");
    network.write_serial(7, "Survey\r\n");
    network.run_for("1min");
    assert!(table_of(&network, 5).ends_with("# stopped: mote 7 conducts a survey\n"));
    assert_eq!(links_in(&table_of(&network, 7)), line);
}
