//! A folder in which a test runs commands and reads what they wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::{Output, motenet};

pub type Row = BTreeMap<String, String>;

/// An empty folder to work in.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// All the words of a picture, in one line.
    pub fn words(&self, name: &str) -> String {
        let svg = self.read(name);
        let texts =
            svg.lines().filter_map(|line| Some(line.strip_suffix("</text>")?.rsplit_once('>')?.1));
        texts.collect::<Vec<_>>().join(" ")
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        let mut table = csv::Reader::from_path(self.path(name)).unwrap();
        table.deserialize().map(Result::unwrap).collect()
    }

    /// The contents of a folder's files, by name.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        let file = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().ok()?, fs::read(entry.path()).ok()?))
        };
        entries.filter_map(file).collect()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    pub fn motenet(&self, line: &str) -> Output {
        motenet(self.0.path(), line)
    }

    /// Runs a command line that must end with `status`. It returns standard output, then standard error.
    pub fn expect(&self, status: i32, line: &str) -> String {
        let output = self.motenet(line);
        assert_eq!(output.status, status, "{output:?}");
        output.stdout + &output.stderr
    }

    pub fn run(&self, line: &str) -> String {
        self.expect(0, line)
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        self.motenet(&format!("{line} --json")).json()
    }
}
