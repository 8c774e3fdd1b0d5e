//! Gives the linker the memory map of the MPS2 board. The nRF52840's comes with its HAL.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=mps2.x");
    if let (Some(_), Some(out)) = (env::var_os("CARGO_FEATURE_MPS2"), env::var_os("OUT_DIR")) {
        let out = PathBuf::from(out);
        fs::copy("mps2.x", out.join("memory.x"))?;
        println!("cargo::rustc-link-search={}", out.display());
    }
    Ok(())
}
