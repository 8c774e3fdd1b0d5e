//! Notes the git URL from which Cargo got this package, if any, so that `motenet new` can name it
//! long after Cargo has cleared its cache.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    if let Some((url, revision)) = git_source(&folder) {
        println!("cargo::rustc-env=MOTENET_GIT_URL={url}");
        println!("cargo::rustc-env=MOTENET_GIT_REVISION={revision}");
    }
}

/// Cargo keeps a repository in git/db/NAME, and checks it out to git/checkouts/NAME/REVISION.
fn git_source(folder: &Path) -> Option<(String, String)> {
    let checkouts = folder.ancestors().nth(2).filter(|path| path.ends_with("git/checkouts"))?;
    let repository = checkouts.with_file_name("db").join(folder.parent()?.file_name()?);
    // Each line ends with the URL, after a tab or after "branch 'NAME' of ".
    let fetched = fs::read_to_string(repository.join("FETCH_HEAD")).ok()?;
    let url =
        fetched.lines().next()?.rsplit(['\t', ' ']).next().filter(|url| url.contains("://"))?;
    Some((url.into(), folder.file_name()?.to_str()?.into()))
}
