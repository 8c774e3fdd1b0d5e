//! Follows docs/tutorial.md in an empty folder, as a reader would.
//!
//! It runs each line of an `sh` block, writes each block marked `file=PATH`, and applies each
//! `diff` block to its file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::support::*;

struct Reader {
    folder: PathBuf,
    /// Of the last command, for a block marked `output`.
    output: String,
}

impl Reader {
    fn follow(&mut self, info: &str, lines: &[&str]) {
        let file = info.split_once("file=").map(|(_, path)| self.folder.join(path));
        match (info.split(' ').next(), file) {
            (Some("sh"), _) => lines.iter().for_each(|line| self.run(line)),
            (Some("diff"), Some(file)) => edit(&file, lines),
            (_, Some(file)) => fs::write(file, lines.join("\n") + "\n").unwrap(),
            _ if info.ends_with(" output") => {
                for line in lines.iter().filter(|line| line.trim() != "...") {
                    assert!(self.output.contains(line), "no `{line}` in\n{}", self.output);
                }
            }
            _ => {}
        }
    }

    fn run(&mut self, line: &str) {
        let (words, comment) = line.split_once(" #").unwrap_or((line, ""));
        let words: Vec<_> = words.split_whitespace().collect();
        let mut command = match words[..] {
            ["cd", folder] => {
                return self.folder = self.folder.join(folder).canonicalize().unwrap();
            }
            ["motenet", ..] => motenet(""),
            _ => Command::new(words[0]),
        };
        command.args(&words[1..]).current_dir(&self.folder).env("CARGO_TARGET_DIR", build_folder());
        if self.folder.ends_with("firmware") {
            for_cortex_m(&mut command);
        }
        if words == ["cargo", "qemu"] {
            let mut board = Process::watching_output(&mut command);
            return self.output = board.expect_within("I am the leader", 600);
        }
        let output = command.output().unwrap();
        self.output = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into();
        let status = i32::from(comment.trim() == "exits 1");
        assert_eq!(output.status.code(), Some(status), "{line}\n{}", self.output);
        assert!(!self.output.contains("warning: `"), "{line}\n{}", self.output);
    }
}

fn edit(file: &Path, diff: &[&str]) {
    let side = |other: char| {
        let kept = diff.iter().filter(|line| !line.starts_with(other));
        kept.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect::<String>()
    };
    let (text, before) = (fs::read_to_string(file).unwrap(), side('+'));
    assert_eq!(text.matches(&before).count(), 1, "{before} in {text}");
    fs::write(file, text.replace(&before, &side('-'))).unwrap();
}

#[test]
#[ignore = "builds a crate of its own, and needs qemu-system-arm and a Cortex-M toolchain"]
fn the_tutorial_works_as_written() {
    let folder = tempfile::tempdir().unwrap();
    let mut reader = Reader { folder: folder.path().into(), output: String::new() };
    let mut lines = include_str!("../../docs/tutorial.md").lines();
    while let Some(info) = lines.find_map(|line| line.strip_prefix("```")) {
        let block: Vec<_> = lines.by_ref().take_while(|&line| line != "```").collect();
        reader.follow(info, &block);
    }
    assert!(reader.folder.ends_with("sensor/firmware"));
}
