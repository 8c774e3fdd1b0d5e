//! Scenarios that hunts have shrunk. Each once failed, for the reason in its first line.

use std::fs;

use motenet::{Catalogue, Scenario};

use crate::common::in_checkout;

#[test]
fn what_hunts_have_found_stays_fixed() {
    let folder = in_checkout("tests/hunt/kept");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let outcome = motenet::run(&Catalogue::builtin(), &Scenario::load(&path).unwrap()).unwrap();
        assert_eq!(outcome.violation, None, "{}", path.display());
    }
}
