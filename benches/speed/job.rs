//! A command or a call of the library, and what one run of it takes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Job<'a> {
    pub label: String,
    work: Work<'a>,
}

enum Work<'a> {
    Command(Command),
    Call(Box<dyn FnMut() + 'a>),
}

impl<'a> Job<'a> {
    /// The arguments are split at spaces.
    pub fn motenet(arguments: &str) -> Self {
        let label = format!("motenet {arguments}");
        Self::command(&label, env!("CARGO_BIN_EXE_motenet"), arguments.split(' '))
    }

    /// Any command, which must succeed.
    pub fn command<'b>(
        label: &str,
        program: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = &'b str>,
    ) -> Self {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::null());
        Self { label: label.into(), work: Work::Command(command) }
    }

    pub fn library<T>(label: &str, mut call: impl FnMut() -> T + 'a) -> Self {
        let call = move || drop(std::hint::black_box(call()));
        Self { label: label.into(), work: Work::Call(Box::new(call)) }
    }

    /// A command runs in `folder`, from which a folder `results` is removed first.
    pub fn run(&mut self, folder: &Path) -> Timing {
        let command = match &mut self.work {
            Work::Command(command) => command,
            Work::Call(call) => {
                let start = Instant::now();
                call();
                let seconds = start.elapsed().as_secs_f64();
                let stdout = String::new();
                return Timing { seconds, cpu_seconds: seconds, mebibytes: 0.0, stdout };
            }
        };
        fs::remove_dir_all(folder.join("results")).ok();
        let create = |name| File::create(folder.join(name)).expect("an output file");
        command.current_dir(folder).stdout(create("stdout")).stderr(create("stderr"));
        let start = Instant::now();
        let usage =
            command.spawn().and_then(|mut child| child.wait4()).expect("the command starts");
        let seconds = start.elapsed().as_secs_f64();
        let [stdout, stderr] = ["stdout", "stderr"]
            .map(|name| fs::read_to_string(folder.join(name)).unwrap_or_default());
        assert!(usage.status.success(), "`{}` failed: {stdout}{stderr}", self.label);
        Timing {
            seconds,
            cpu_seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
            mebibytes: usage.rusage.maxrss as f64 / f64::from(1 << 20),
            stdout,
        }
    }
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

    pub fn print(&self, label: &str) {
        let memory = (self.mebibytes > 0.0).then(|| format!(", {:.0} MiB", self.mebibytes));
        println!("{:>10.3} s  {label}{}", self.seconds, memory.unwrap_or_default());
    }
}
