use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

pub use crate::common::CHECKOUT;
use crate::common::PROGRAM;

pub const TARGET: &str = "thumbv7em-none-eabihf";

/// The command line, with arguments that hold no spaces.
pub fn motenet(arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(arguments.split_whitespace());
    command
}

pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

pub fn json(command: &mut Command) -> Value {
    let output = command.arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The message with which a command refuses its input.
pub fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// One folder for all that the tests build, so that they share dependencies.
pub fn build_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("builds")
}

/// What `.ci/setup/boards` installs.
pub fn tools() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("tools")
}

/// How the command ended, and the runs of an image on emulated nRF52840 boards.
pub fn try_on_renode(image: &Path, arguments: &str, folder: &Path) -> (Output, Vec<Value>) {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([tools()].into_iter().chain(std::env::split_paths(&path)));
    let mut command = motenet(&format!("renode {arguments} --json --image"));
    let output =
        command.arg(image).env("PATH", path.unwrap()).current_dir(folder).output().unwrap();
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    let runs = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    (output, runs)
}

/// Those runs, in which the models must find no fault with the image.
pub fn on_renode(image: &Path, arguments: &str, folder: &Path) -> Vec<Value> {
    let (output, runs) = try_on_renode(image, arguments, folder);
    let events = runs.iter().flat_map(|run| run["events"].as_array().unwrap());
    let warnings: Vec<_> = events.filter(|event| event["kind"] == "warning").collect();
    assert!(output.status.success(), "{warnings:#?} {}", String::from_utf8_lossy(&output.stderr));
    runs
}

/// The time in seconds, the mote's id and the text of each event of a kind. Renode's own have the id 0.
pub fn events_of<'a>(run: &'a Value, kind: &str) -> Vec<(f64, u64, &'a str)> {
    let events = run["events"].as_array().unwrap().iter().filter(|event| event["kind"] == kind);
    let seconds = |event: &Value| event["time_us"].as_f64().unwrap() / 1e6;
    let id = |event: &Value| event["id"].as_u64().unwrap_or(0);
    events.map(|event| (seconds(event), id(event), event["text"].as_str().unwrap())).collect()
}

/// The lines that the boards of a run have logged.
pub fn log_of(run: &Value) -> Vec<(f64, u64, &str)> {
    events_of(run, "log")
}

pub fn bytes_of(list: &Value) -> Vec<u8> {
    serde_json::from_value(list.clone()).unwrap()
}

/// Where rustup could not add the target, Cargo builds `core` from source.
pub fn for_cortex_m(command: &mut Command) -> &mut Command {
    let library =
        succeed(Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]));
    if !Path::new(library.trim()).exists() {
        command.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_STD", "core");
    }
    command
}

/// A child that ends with the test, and the lines that it writes.
pub struct Process {
    pub child: Child,
    lines: Receiver<String>,
    pub seen: Vec<String>,
}

impl Process {
    pub fn watching_errors(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let errors = child.stderr.take().unwrap();
        Self::new(child, errors)
    }

    pub fn watching_output(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = child.stdout.take().unwrap();
        Self::new(child, output)
    }

    fn new(child: Child, stream: impl Read + Send + 'static) -> Self {
        let (sender, lines) = channel();
        let mut read = BufReader::new(stream).lines().map_while(Result::ok);
        thread::spawn(move || read.try_for_each(|line| sender.send(line)));
        Self { child, lines, seen: Vec::new() }
    }

    /// Waits for the next line that contains `text`.
    pub fn expect(&mut self, text: &str) -> String {
        self.expect_within(text, 60)
    }

    pub fn expect_within(&mut self, text: &str, seconds: u64) -> String {
        let deadline = Instant::now() + Duration::from_secs(seconds);
        loop {
            let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let line = line.unwrap_or_else(|_| panic!("no `{text}` after {:#?}", self.seen));
            self.seen.push(line.clone());
            if line.contains(text) {
                return line;
            }
        }
    }

    /// Where a live run awaits its next board.
    pub fn address(&mut self) -> SocketAddr {
        self.expect("awaits its board").rsplit(' ').next().unwrap().parse().unwrap()
    }

    /// Waits for a run with `--json` to end.
    pub fn outcome(&mut self) -> Value {
        let outcome = serde_json::from_reader(self.child.stdout.take().unwrap());
        self.seen.extend(self.lines.iter());
        outcome.unwrap_or_else(|_| panic!("no outcome after {:#?}", self.seen))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
