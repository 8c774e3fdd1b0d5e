//! Runs commands and closures, and holds their times against targets.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use wait4::Wait4;

/// The best of up to this many runs counts.
const MOST_RUNS: usize = 5;
/// No further run starts once they have taken this long together.
const PATIENCE_SECONDS: f64 = 6.0;

pub struct Bench {
    folder: TempDir,
    missed: Vec<String>,
}

pub struct Timing {
    /// By the wall clock.
    pub seconds: f64,
    /// Of all threads together. Peers are compared by it, so that a second core is no advantage.
    pub cpu_seconds: f64,
    /// The peak of resident memory; 0 for a closure.
    pub mebibytes: f64,
    pub stdout: String,
}

impl Timing {
    /// How many times as fast as `peer` it is.
    pub fn times(&self, peer: &Self) -> f64 {
        peer.cpu_seconds / self.cpu_seconds
    }

    pub fn nanos_per_frame(&self) -> f64 {
        self.cpu_seconds * 1e9 / self.count("/frames/sent")
    }

    /// A number from `--json` output, as in `count("/messages/election")`.
    pub fn count(&self, pointer: &str) -> f64 {
        let json: serde_json::Value =
            serde_json::from_str(&self.stdout).expect("the output is JSON");
        json.pointer(pointer)
            .and_then(serde_json::Value::as_f64)
            .expect("the output has that number")
    }
}

impl Bench {
    pub fn new() -> Self {
        Self { folder: TempDir::new().expect("a temporary folder"), missed: Vec::new() }
    }

    /// Where commands run, and inputs belong.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Times `motenet` with these arguments, which are split at spaces.
    pub fn motenet(&mut self, arguments: &str) -> Timing {
        self.command(
            &format!("motenet {arguments}"),
            Command::new(env!("CARGO_BIN_EXE_motenet")).args(arguments.split(' ')),
        )
    }

    /// Times a program in `$PEERS`. Without it, that is said, and counts as a missed target.
    pub fn peer(&mut self, line: &str) -> Option<Timing> {
        let mut words = line.split(' ');
        let program =
            PathBuf::from(std::env::var_os("PEERS").unwrap_or_default()).join(words.next()?);
        let Ok(program) = program.canonicalize() else {
            self.missed.push(format!("`{line}` is not in $PEERS"));
            return None;
        };
        Some(self.command(line, Command::new(program).args(words)))
    }

    /// Copies a public file from `../shared` to `name` in the folder. Its lack counts as a missed target.
    pub fn copy_shared(&mut self, file: &str, name: &str) -> bool {
        let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
        fs::copy(shared.join(file), self.folder().join(name))
            .inspect_err(|error| self.missed.push(format!("../shared/{file}: {error}")))
            .is_ok()
    }

    /// Times any command, which must succeed. A folder `results` is removed before each run.
    pub fn command(&mut self, label: &str, command: &mut Command) -> Timing {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.folder().join(name));
        best_of(label, || {
            fs::remove_dir_all(self.folder().join("results")).ok();
            let create = |path| File::create(path).expect("an output file");
            command
                .current_dir(self.folder())
                .stdin(Stdio::null())
                .stdout(create(&stdout))
                .stderr(create(&stderr));
            let start = Instant::now();
            let usage =
                command.spawn().and_then(|mut child| child.wait4()).expect("the command starts");
            let seconds = start.elapsed().as_secs_f64();
            let read = |path| fs::read_to_string(path).unwrap_or_default();
            assert!(usage.status.success(), "`{label}` failed: {}{}", read(&stdout), read(&stderr));
            Timing {
                seconds,
                cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
                mebibytes: usage.rusage.maxrss as f64 / f64::from(1 << 20),
                stdout: read(&stdout),
            }
        })
    }

    /// Times a call of the library.
    pub fn library<T>(&mut self, label: &str, mut call: impl FnMut() -> T) -> Timing {
        best_of(label, || {
            let start = Instant::now();
            std::hint::black_box(call());
            let seconds = start.elapsed().as_secs_f64();
            Timing { seconds, cpu_seconds: seconds, mebibytes: 0.0, stdout: String::new() }
        })
    }

    /// Prints a figure that has no target.
    pub fn figure(&mut self, what: &str, value: f64) {
        println!("{value:>10.2}    {what}");
    }

    pub fn at_least(&mut self, what: &str, value: f64, target: f64) {
        self.target(&format!("{what} (at least {target})"), value, value >= target);
    }

    pub fn at_most(&mut self, what: &str, value: f64, target: f64) {
        self.target(&format!("{what} (at most {target})"), value, value <= target);
    }

    fn target(&mut self, what: &str, value: f64, is_met: bool) {
        self.figure(&format!("{what}: {}", if is_met { "met" } else { "MISSED" }), value);
        if !is_met {
            self.missed.push(format!("{what}: {value:.2}"));
        }
    }

    pub fn conclude(self) -> ExitCode {
        self.missed.iter().for_each(|missed| println!("missed: {missed}"));
        if self.missed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn best_of(label: &str, mut run: impl FnMut() -> Timing) -> Timing {
    let start = Instant::now();
    let mut best = run();
    for _ in (1..MOST_RUNS).take_while(|_| start.elapsed().as_secs_f64() < PATIENCE_SECONDS) {
        best = std::cmp::min_by(best, run(), |a, b| a.seconds.total_cmp(&b.seconds));
    }
    let memory =
        if best.mebibytes > 0.0 { format!(", {:.0} MiB", best.mebibytes) } else { String::new() };
    println!("{:>10.3} s  {label}{memory}", best.seconds);
    best
}
