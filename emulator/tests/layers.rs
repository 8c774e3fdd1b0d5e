//! Each module of the emulator uses only those below it, as the architecture page draws them.

use std::fs;
use std::path::Path;

/// From the bottom up, each with the names that the crate's root takes from it.
const LAYERS: [&[&str]; 9] = [
    &["scenario", "Scenario"],
    &["network", "Layout"],
    &["observe", "outcome", "trace", "Outcome", "Verdict"],
    &["engine"],
    &["media"],
    &["run", "live", "stabilize", "Entry", "Executable", "Simulation"],
    &["search", "check", "hunt"],
    &["catalogue", "App", "Catalogue"],
    &["testing"],
];

/// The first word of each path that follows `root`, in all code but tests and comments.
fn imports(path: &Path, root: &str, found: &mut Vec<(String, String)>) {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .for_each(|entry| imports(&entry.unwrap().path(), root, found));
    } else if path.ends_with("tests.rs") {
        return;
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| !line.contains("#[cfg(test)]"));
    let code: String = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    for rest in code.split(root).skip(1) {
        let paths = rest
            .strip_prefix('{')
            .map_or(vec![rest], |list| list.split(';').next().unwrap().split(',').collect());
        let first = |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric()).collect();
        found.extend(paths.into_iter().map(|used| (first(used), path.display().to_string())));
    }
}

#[test]
fn no_module_uses_one_above_it() {
    for (level, layer) in LAYERS.iter().enumerate() {
        let mut found = Vec::new();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer[0]);
        imports(&folder, "crate::", &mut found);
        assert!(!found.is_empty());
        found.retain(|(name, _)| LAYERS[level + 1..].iter().any(|above| above.contains(&&**name)));
        assert_eq!(found, []);
    }
}

/// The files of the apps' checker, from the bottom up.
#[rustfmt::skip]
const CHECKER: [&str; 28] = [
    "options", "stop", "limits", "subject", "sample", "order", "store", "graph", "medium", "host",
    "state", "tables", "judge", "due", "learner", "starts", "model", "end", "steps", "reduction",
    "expander", "search", "sweep", "walk", "shorten", "words", "recorder", "replay",
];

#[test]
fn no_file_of_the_checker_uses_one_above_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/search/check/apps");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), CHECKER.len() + 1, "one is not listed");
    for (level, file) in CHECKER.iter().enumerate() {
        let mut found = Vec::new();
        imports(&folder.join(format!("{file}.rs")), "super::", &mut found);
        found.retain(|(name, _)| !CHECKER[..level].contains(&&**name));
        assert_eq!(found, []);
    }
}
