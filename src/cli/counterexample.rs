//! `run` of a file that `check` wrote.

use std::io::Write;
use std::path::Path;

use motenet_emulator::Catalogue;

use super::{Status, pictures};

pub fn is_one(_path: &Path) -> bool {
    false
}

pub fn replay(
    _: &Path,
    _json: bool,
    _: &pictures::Args,
    _: &Catalogue,
    _: &mut dyn Write,
) -> anyhow::Result<Status> {
    anyhow::bail!("not built yet")
}
