//! `motenet new`: a crate for the user's own app.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use toml::Value;

use super::Status;

macro_rules! template {
    ($($path:literal from $file:literal,)*) => {
        [$(($path, include_str!(concat!("../../template/", $file)))),*]
    };
}

/// Cargo would take a manifest here for a package, and leave hidden files out of ours.
const TEMPLATE: [(&str, &str); 11] = template![
    "Cargo.toml" from "Cargo.toml.in",
    ".gitignore" from "gitignore",
    "README.md" from "README.md",
    "scenario.toml" from "scenario.toml",
    "src/app.rs" from "src/app.rs",
    "src/lib.rs" from "src/lib.rs",
    "src/main.rs" from "src/main.rs",
    "tests/network.rs" from "tests/network.rs",
    "firmware/Cargo.toml" from "firmware/Cargo.toml.in",
    "firmware/.cargo/config.toml" from "firmware/config.toml",
    "firmware/src/main.rs" from "firmware/main.rs",
];

/// Each package, with its folder in a checkout.
const PACKAGES: [(&str, &str); 8] = [
    ("motenet", ""),
    ("motenet-components", "components"),
    ("motenet-emulator", "emulator"),
    ("motenet-firmware", "firmware"),
    ("motenet-macros", "components/macros"),
    ("motenet-radio-models", "radio-models"),
    ("motenet-reports", "reports"),
    ("motenet-topologies", "topologies"),
];

/// Rust's keywords, and names that the crate's code or Cargo's folders use for something else.
const RESERVED: &str = "abstract alloc as async await become box break build const continue core \
    crate deps do dyn else enum examples extern false final fn for gen if impl in incremental let \
    loop macro match mod move mut network override priv proc_macro pub ref return self static std \
    struct super test trait true try type typeof unsafe unsized use virtual where while yield";

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Write a crate for your own app, with a test, a scenario and firmware
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  motenet new sensor && cd sensor && cargo test --no-default-features")]
pub(super) struct Args {
    /// The folder to make, which names the crate and its app
    #[arg(value_name = "NAME")]
    folder: PathBuf,
    /// Take motenet from this checkout or git URL [default: where this program came from]
    #[arg(long, value_name = "FOLDER|URL")]
    from: Option<String>,
}

/// Where the new crate gets motenet.
enum Source {
    Checkout(PathBuf),
    Git {
        url: String,
        revision: Option<&'static str>,
    },
    /// A folder with each package unpacked in it, as `cargo package` leaves them.
    Packages(PathBuf),
    Registry,
}

impl Source {
    fn given(text: &str) -> anyhow::Result<Self> {
        if text.contains("://") {
            return Ok(Self::Git { url: text.into(), revision: None });
        }
        let folder = fs::canonicalize(text).ok().filter(|folder| is_checkout(folder));
        folder.map(Self::Checkout).with_context(|| {
            format!("--from {text}: expected a checkout of motenet, or a URL such as https://..")
        })
    }

    /// Where this program came from.
    fn own() -> anyhow::Result<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let beside = folder.parent().unwrap_or(folder);
        let is_beside =
            |(name, _): &(&str, &str)| beside.join(format!("{name}-{VERSION}")).is_dir();
        // A target folder that is shared may hold what build.rs noted for another source.
        let revision = option_env!("MOTENET_GIT_REVISION").filter(|name| folder.ends_with(name));
        Ok(match revision.and(option_env!("MOTENET_GIT_URL")) {
            Some(url) => Self::Git { url: url.into(), revision },
            None if beside.parent().is_some_and(|cache| cache.ends_with("registry/src")) => {
                Self::Registry
            }
            None if is_checkout(folder) => Self::Checkout(folder.into()),
            None if PACKAGES.iter().all(is_beside) => Self::Packages(beside.into()),
            None => bail!(
                "motenet's source is no longer at {}; name a checkout or git URL with --from",
                folder.display()
            ),
        })
    }

    /// The keys of a dependency on a package.
    fn keys(&self, folder: &str) -> String {
        match self {
            Self::Checkout(root) => {
                format!("path = {}", quoted(root.join(folder).components().as_path()))
            }
            Self::Git { url, revision } => {
                let revision =
                    revision.map(|revision| format!(", rev = {}", Value::from(revision)));
                format!("git = {}{}", Value::from(url.as_str()), revision.unwrap_or_default())
            }
            Self::Packages(_) | Self::Registry => format!("version = \"{VERSION}\""),
        }
    }

    /// Packages name each other by version alone, so Cargo must be told where they all are.
    fn patch(&self, wanted: impl Fn(&str) -> bool) -> String {
        let Self::Packages(root) = self else { return String::new() };
        let line = |name| {
            format!("{name} = {{ path = {} }}\n", quoted(&root.join(format!("{name}-{VERSION}"))))
        };
        let names = PACKAGES.into_iter().map(|(name, _)| name).filter(|name| wanted(name));
        format!("\n[patch.crates-io]\n{}", names.map(line).collect::<String>())
    }
}

fn is_checkout(folder: &Path) -> bool {
    PACKAGES.iter().all(|(_, package)| folder.join(package).join("Cargo.toml").is_file())
}

fn quoted(path: &Path) -> Value {
    path.to_string_lossy().as_ref().into()
}

/// The crate's name, as Rust code spells it.
fn identifier(name: &str) -> anyhow::Result<String> {
    let identifier = name.to_lowercase().replace('-', "_");
    ensure!(
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && identifier.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
        "`{name}` cannot name a crate: begin with a letter, and go on with letters, digits, - and _"
    );
    ensure!(
        !RESERVED.split_whitespace().any(|word| word == identifier)
            && !identifier.starts_with("motenet"),
        "`{name}` means something else to Rust or motenet; choose another name"
    );
    Ok(identifier)
}

pub(super) fn execute(args: Args, out: &mut dyn Write) -> anyhow::Result<Status> {
    let folder = &args.folder;
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    let identifier = identifier(&name)?;
    let source = args.from.as_deref().map_or_else(Source::own, Source::given)?;
    let on_board =
        |name: &str| ["components", "firmware", "macros"].iter().any(|end| name.ends_with(end));
    let blanks = [
        ("APP_NAME", name.to_lowercase()),
        ("CRATE_NAME", identifier),
        ("FROM_MOTENET", source.keys("")),
        ("FROM_COMPONENTS", source.keys("components")),
        ("FROM_FIRMWARE", source.keys("firmware")),
        ("HOST_PATCH\n", source.patch(|_| true)),
        ("BOARD_PATCH\n", source.patch(on_board)),
    ];

    let parent = folder.parent().unwrap_or(folder);
    match fs::create_dir_all(parent).and_then(|()| fs::create_dir(folder)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.exists() => {
            bail!("{} exists already; choose another name", folder.display())
        }
        made => made.with_context(|| folder.display().to_string())?,
    }
    let written = TEMPLATE.iter().try_for_each(|(path, text)| {
        let text =
            blanks.iter().fold(text.to_string(), |text, (blank, value)| text.replace(blank, value));
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(path, text))
    });
    if let Err(error) = written {
        // All in it is ours, and half a crate would only be in the way of the next try.
        fs::remove_dir_all(folder).ok();
        return Err(error).context(folder.display().to_string());
    }
    writeln!(out, "Wrote {}. Its app is in src/app.rs. In that folder, try:", folder.display())?;
    writeln!(out, "  cargo test --no-default-features\n  cargo run -- run scenario.toml --trace")?;
    Ok(Status::Ok)
}
