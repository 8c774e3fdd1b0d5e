//! Faults at times that the seed draws, and in one direction of a link.

use std::collections::BTreeSet;
use std::path::Path;

use motenet::emulator::trace::What;
use motenet::{Catalogue, Error};

use crate::common::{motenet, run, scenario, simulation};

#[test]
fn the_seed_draws_a_time_from_the_range() {
    let began = |seed| {
        let outcome = run(&format!("lease line:3 crash=leader@20..50s seed={seed}"));
        outcome.healing.unwrap().recoveries[0].began / 1_000_000
    };
    let thirds: BTreeSet<_> = (1..=30).map(|seed| began(seed) / 10).collect();
    assert_eq!(thirds, BTreeSet::from([2, 3, 4]));
    assert_eq!(began(7), began(7));
    for typed in ["3@20s..20s+1s", "leader@1s..120s"] {
        assert_eq!(scenario(&format!("lease line:3 crash={typed}")).crash[0].to_string(), typed);
    }
    let late = motenet(Path::new("."), "run lease line:3 --crash 1@20..50s --duration 40s");
    assert!(late.status == 2 && late.stderr.contains("the run ends before"), "{late:?}");
}

/// Who received from whom after two seconds, by the motes' numbers.
fn directions(line: &str) -> BTreeSet<(u32, u32)> {
    let mut heard = BTreeSet::new();
    let outcome = simulation(&Catalogue::builtin(), line).run_traced(|record| {
        if let (What::Received { from, .. }, 2_000_000..) = (record.what, record.time) {
            heard.insert((from, record.mote.unwrap()));
        }
        Ok::<(), Error>(())
    });
    outcome.unwrap();
    heard
}

#[test]
fn a_fault_of_one_direction_leaves_the_other() {
    for medium in ["links", "disk", "sinr", "sinr mac=lpl"] {
        let mut faults = vec!["link-down=1-to-2@1s", "set-loss=1-TO-2=1@1s"];
        faults.extend(medium.starts_with("sinr").then_some("set-gain=1-to-2=-120@1s"));
        for fault in faults {
            let line = format!("beacon line:2 ids=ascending duration=20s medium={medium} {fault}");
            assert_eq!(directions(&line), BTreeSet::from([(1, 0)]), "{line}");
            assert_eq!(run(&line).components, 2, "{line}");
        }
    }
}

#[test]
fn names_may_have_hyphens_and_the_word_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.csv");
    std::fs::write(&path, "from,to\nroad-to-town,gate-1\n").unwrap();
    let line = |link| format!("beacon {} duration=9s link-down={link}@1s", path.display());
    assert_eq!(directions(&line("road-to-town-gate-1")).len(), 0);
    assert_eq!(directions(&line("road-to-town-to-gate-1")).len(), 1);
}
