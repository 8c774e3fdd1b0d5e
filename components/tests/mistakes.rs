//! Mistakes in wiring are compile errors at the user's line, in the user's words.
//!
//! Each file in `mistakes/` marks its wrong line with `// error: WORDS`.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn each_mistake_is_reported_at_its_line() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let cases: Vec<_> = fs::read_dir(package.join("tests/mistakes"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let mut manifest = format!(
        "[workspace]\n[package]\nname = 'mistakes'\nedition = '2024'\n[dependencies]\nmotenet-components.path = {package:?}\n"
    );
    for case in &cases {
        manifest += &format!("[[bin]]\nname = {:?}\npath = {case:?}\n", case.file_stem().unwrap());
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mistakes");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(package.join("../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let arguments = [
        "check",
        "--offline",
        "--keep-going",
        "--target-dir=target",
        "--message-format=short",
        "--color=never",
    ];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(&folder).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();

    assert!(cases.len() >= 4);
    for case in cases {
        let source = fs::read_to_string(&case).unwrap();
        let (line, words) = source
            .lines()
            .zip(1..)
            .find_map(|(text, line)| Some((line, text.split_once("// error: ")?.1)))
            .unwrap();
        let file = format!("{}:", case.file_name().unwrap().display());
        let first = errors.lines().find(|error| error.contains(&file) && error.contains("error"));
        let is_right =
            |error: &str| error.contains(&format!("{file}{line}:")) && error.contains(words);
        assert!(first.is_some_and(is_right), "expected {file}{line}: {words}\n{errors}");
    }
}
