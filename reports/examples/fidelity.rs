//! Compares the radio with ns-3 and TOSSIM, and writes the page and charts of `docs/fidelity`.

use std::path::PathBuf;
use std::process::ExitCode;

use motenet_reports::fidelity;

fn main() -> ExitCode {
    let folders: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [noise, out] = &folders[..] else {
        eprintln!("usage: fidelity NOISE_FOLDER OUTPUT_FOLDER");
        return ExitCode::from(2);
    };
    let written = fidelity::compare(noise).and_then(|all| fidelity::write(&all, out).map(|()| all));
    match written {
        Ok(all) if all.iter().flat_map(|one| &one.checks).all(|check| check.holds()) => {
            ExitCode::SUCCESS
        }
        Ok(_) => {
            eprintln!("a check does not hold; see {}", out.join("README.md").display());
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
