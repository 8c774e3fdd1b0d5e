//! The checker, against tables from an independent search and against planted faults.

#[path = "check/rules.rs"]
mod rules;

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use motenet_topologies::{LoadOptions, Topology};

fn table(name: &str) -> Vec<HashMap<String, String>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check_data").join(name);
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

fn topology(spec: &str) -> Topology {
    Topology::load(spec, &LoadOptions::default()).unwrap()
}

/// The exit status, standard output and standard error of a command, run in `folder`.
fn motenet(folder: &Path, command: &str) -> (i32, String, String) {
    let mut process = Command::new(env!("CARGO_BIN_EXE_motenet"));
    let output = process.current_dir(folder).args(command.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
