//! The comparison with ns-3 and TOSSIM in `docs/fidelity`.

use std::fs;
use std::path::Path;

use motenet_reports::fidelity;

#[test]
#[ignore = "needs the noise traces in ../shared"]
fn the_radio_agrees_with_its_peers_as_the_docs_say() {
    let (project, fresh) = (Path::new(crate::common::CHECKOUT), tempfile::tempdir().unwrap());
    let comparisons =
        fidelity::compare(&project.join("../shared/real-files/tossim-noise")).unwrap();
    for check in comparisons.iter().flat_map(|comparison| &comparison.checks) {
        assert!(check.holds(), "{}: {} is over {}", check.what, check.value, check.limit);
    }
    fidelity::write(&comparisons, fresh.path()).unwrap();
    let [fresh, kept] = [fresh.path(), &project.join("docs/fidelity")]
        .map(|folder| fs::read_to_string(folder.join("README.md")).unwrap());
    assert_eq!(fresh, kept, "regenerate docs/fidelity");
}

#[test]
fn low_power_listening_agrees_with_its_model() {
    for check in fidelity::low_power().unwrap().iter().flat_map(|comparison| &comparison.checks) {
        assert!(check.holds(), "{}: {} is over {}", check.what, check.value, check.limit);
    }
}
