//! Times each feature as users call it, beside its peer. `docs/performance.md` has the method.
//!
//! `cargo bench --bench speed -- [SUBJECT..]`, with the built peers in the folder `$PEERS`.

mod apps;
mod check;
mod elections;
mod harness;
mod hunt;
mod own_app;
mod radio;
mod stabilize;
mod sweep;
mod topology;

use std::process::ExitCode;

use harness::Bench;

type Subject = (&'static str, fn(&mut Bench));

const SUBJECTS: &[Subject] = &[
    ("elections", elections::time),
    ("topology", topology::time),
    ("radio", radio::time),
    ("stabilize", stabilize::time),
    ("check", check::time),
    ("hunt", hunt::time),
    ("sweep", sweep::time),
    ("apps", apps::time),
    ("own-app", own_app::time),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut bench = Bench::new();
    for (name, time) in SUBJECTS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n## {name}");
        time(&mut bench);
    }
    bench.conclude()
}
