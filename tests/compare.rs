//! `compare`, `merge` and the pages, through the command line.
#![cfg(unix)]

#[path = "compare/answers.rs"]
mod answers;
#[path = "compare/apps.rs"]
mod apps;
mod browser;
mod common;
#[path = "compare/comparisons.rs"]
mod comparisons;
#[path = "compare/folders.rs"]
mod folders;
#[path = "compare/pages.rs"]
mod pages;
#[path = "compare/plans.rs"]
mod plans;
#[path = "compare/recovery.rs"]
mod recovery;
#[path = "compare/rules.rs"]
mod rules;
#[path = "compare/sweeps.rs"]
mod sweeps;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const PROGRAM: &str = env!("CARGO_BIN_EXE_motenet");

type Row = BTreeMap<String, String>;

/// An empty folder to work in.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// All the words of a picture, in one line.
    fn words(&self, name: &str) -> String {
        let svg = self.read(name);
        let texts =
            svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.rsplit_once('>')?.1));
        texts.collect::<Vec<_>>().join(" ")
    }

    fn rows(&self, name: &str) -> Vec<Row> {
        let mut table = csv::Reader::from_path(self.path(name)).unwrap();
        table.deserialize().map(Result::unwrap).collect()
    }

    /// The contents of a folder's files, by name.
    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let file = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().ok()?, fs::read(entry.path()).ok()?))
        };
        entries.filter_map(file).collect()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// Runs a command line that must end with `status`. It returns standard output, then standard error.
    fn expect(&self, status: i32, line: &str) -> String {
        let output = common::motenet(self.0.path(), line);
        assert_eq!(output.status, status, "{output:?}");
        output.stdout + &output.stderr
    }

    fn run(&self, line: &str) -> String {
        self.expect(0, line)
    }

    fn json(&self, line: &str) -> serde_json::Value {
        common::motenet(self.0.path(), &format!("{line} --json")).json()
    }
}

fn printed(status: i32, output: Output) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

fn in_repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} of {row:?}"))
}

fn column(desk: &Desk, name: &str) -> Vec<String> {
    desk.rows("results/runs.csv").iter().map(|row| row[name].clone()).collect()
}

/// The first line that has `part`.
#[track_caller]
fn line_of<'a>(text: &'a str, part: &str) -> &'a str {
    assert_says(text, part);
    text.lines().find(|line| line.contains(part)).unwrap()
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text:.3000}");
}
