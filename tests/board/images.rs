//! The firmware images, built once for all tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use tempfile::TempDir;

use super::support::*;

/// Builds files, and copies them out of the way of the next build.
fn build(arguments: &str, files: &[&str], settings: &[(&str, &str)]) -> TempDir {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release"]).args(arguments.split(' ')).envs(settings.iter().copied());
    cargo.current_dir(Path::new(CHECKOUT).join("firmware/images"));
    succeed(for_cortex_m(&mut cargo).env("CARGO_TARGET_DIR", build_folder()));
    let copies = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for file in files {
        let built = build_folder().join(TARGET).join("release").join(file);
        fs::copy(&built, copies.path().join(built.file_name().unwrap())).unwrap();
    }
    copies
}

const APPS: &[&str] = &["blink", "leader", "reelect", "lease", "quorum", "station", "survey"];

pub fn image(board: &str, app: &str) -> PathBuf {
    static MPS2: LazyLock<TempDir> = LazyLock::new(|| {
        build("--features mps2 --bins --example valve", &[APPS, &["examples/valve"]].concat(), &[])
    });
    static NRF52840: LazyLock<TempDir> = LazyLock::new(|| build("--features nrf52840", APPS, &[]));
    /// With long messages, and tables of other sizes.
    static EXERCISE: LazyLock<TempDir> = LazyLock::new(|| {
        let sizes = [("MOTENET_NEIGHBOURS", "2"), ("MOTENET_QUEUE", "3")];
        build(
            "--features nrf52840,long-messages --examples",
            &["examples/exercise", "examples/stamps", "examples/valve"],
            &sizes,
        )
    });
    let folder = match (board, app) {
        ("mps2", _) => &MPS2,
        (_, "exercise" | "stamps" | "valve") => &EXERCISE,
        _ => &NRF52840,
    };
    folder.path().join(app)
}

/// The leader image, built without security.
pub fn small_leader(board: &str) -> PathBuf {
    fn small(board: &str) -> TempDir {
        build(&format!("--features {board} --bin leader"), &["leader"], &[("MOTENET_SENDERS", "0")])
    }
    static MPS2: LazyLock<TempDir> = LazyLock::new(|| small("mps2"));
    static NRF52840: LazyLock<TempDir> = LazyLock::new(|| small("nrf52840"));
    if board == "mps2" { &MPS2 } else { &NRF52840 }.path().join("leader")
}

/// Bytes of flash and of static RAM.
pub fn sizes(image: &Path) -> (usize, usize) {
    let table = succeed(Command::new("size").arg(image));
    let row: Vec<usize> = table.split_whitespace().filter_map(|cell| cell.parse().ok()).collect();
    (row[0] + row[1], row[1] + row[2])
}

pub fn assert_fits_a_telosb(board: &str, leaders_stack: usize) {
    for app in APPS {
        println!("{app} on {board}: flash and static RAM {:?}", sizes(&image(board, app)));
    }
    let (flash, ram) = sizes(&small_leader(board));
    println!("leader without security on {board}: {:?}, stack {leaders_stack}", (flash, ram));
    assert!(flash <= 48 << 10 && ram + leaders_stack <= 10 << 10 && leaders_stack > 0);
}
