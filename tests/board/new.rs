//! What `motenet new` writes. The tutorial's test builds it.

use std::fs;
use std::path::Path;

use super::support::*;

fn manifest(path: &Path) -> toml::Table {
    fs::read_to_string(path.join("Cargo.toml")).unwrap().parse().unwrap()
}

#[test]
fn a_crate_depends_on_the_checkout_or_on_what_is_named() {
    let folder = tempfile::tempdir().unwrap();
    succeed(motenet("new apps/Soil-Probe").current_dir(&folder));
    let made = folder.path().join("apps/Soil-Probe");
    assert_eq!(manifest(&made)["package"]["name"].as_str(), Some("soil-probe"));
    assert_eq!(manifest(&made)["dependencies"]["motenet"]["path"].as_str(), Some(CHECKOUT));
    assert!(fs::read_to_string(made.join("src/main.rs")).unwrap().contains("soil_probe::"));

    let url = "file:///a\"b/motenet";
    succeed(motenet(&format!("new other --from {url}")).current_dir(&folder));
    let firmware = manifest(&folder.path().join("other/firmware"));
    assert_eq!(firmware["dependencies"]["motenet-firmware"]["git"].as_str(), Some(url));
}

#[test]
fn nothing_is_overwritten_and_bad_names_make_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes"), "mine").unwrap();
    for (arguments, message) in [
        ("notes", "exists already"),
        ("notes/app", "notes/app"),
        (".", "cannot name a crate"),
        ("2fast", "cannot name a crate"),
        ("capteur-é", "cannot name a crate"),
        ("loop", "means something else"),
        ("motenet", "means something else"),
        ("app --from notes", "expected a checkout"),
    ] {
        let refusal = refusal(motenet(&format!("new {arguments}")).current_dir(&folder));
        assert!(refusal.contains(message), "{arguments}: {refusal}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(folder.path().join("notes")).unwrap(), "mine");
}
