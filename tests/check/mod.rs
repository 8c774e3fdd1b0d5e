//! The checker, against tables from an independent search and against planted faults.

mod elections;
mod faults;
mod quorum;
mod rules;
mod structures;
mod timers;

use std::collections::HashMap;
use std::path::Path;

use crate::common;

fn table(name: &str) -> Vec<HashMap<String, String>> {
    common::table(&format!("check/data/{name}"))
}

/// The exit status, standard output and standard error of a command, run in `folder`.
fn motenet(folder: &Path, command: &str) -> (i32, String, String) {
    let common::Output { status, stdout, stderr } = common::motenet(folder, command);
    (status, stdout, stderr)
}
