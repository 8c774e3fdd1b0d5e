//! Times each feature as users call it, beside its peer. `docs/performance.md` has the method.
//!
//! `cargo bench --bench speed -- [SUBJECT..]`, after `benches/peers/build "$PEERS"`.

mod apps;
mod check;
mod elections;
mod faults;
mod harness;
mod hunt;
mod job;
mod mobility;
mod own_app;
mod radio;
mod site;
mod stabilize;
mod sweep;
mod topology;
mod unicast;

use std::env;
use std::process::{Command, ExitCode};

use harness::Bench;

type Subject = (&'static str, fn(&mut Bench));

const SUBJECTS: &[Subject] = &[
    ("elections", elections::time),
    ("topology", topology::time),
    ("radio", radio::time),
    ("mobility", mobility::time),
    ("faults", faults::time),
    ("site", site::time),
    ("unicast", unicast::time),
    ("stabilize", stabilize::time),
    ("check", check::time),
    ("hunt", hunt::time),
    ("sweep", sweep::time),
    ("apps", apps::time),
    ("own-app", own_app::time),
];

fn main() -> ExitCode {
    let mut wanted: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if wanted.is_empty() {
        wanted.extend(SUBJECTS.iter().map(|(name, _)| name.to_string()));
    }
    let failures = match wanted.as_slice() {
        [name] => return time(name),
        names => names.iter().filter(|name| !time_in_a_new_process(name)).count(),
    };
    ExitCode::from(u8::from(failures > 0))
}

fn time(name: &str) -> ExitCode {
    let (_, time) = SUBJECTS.iter().find(|subject| subject.0 == name).expect("a known subject");
    println!("\n## {name}");
    let mut bench = Bench::new();
    time(&mut bench);
    bench.conclude()
}

/// A child's peak memory starts at its parent's, so one subject's would hide that of the next.
fn time_in_a_new_process(name: &str) -> bool {
    let status = env::current_exe().and_then(|program| Command::new(program).arg(name).status());
    status.expect("the benchmark starts").success()
}
