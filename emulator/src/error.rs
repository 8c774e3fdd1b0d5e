//! Why a scenario cannot run.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// What is wrong. Its text names the cause, and says what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing of this kind has that name.
    #[error("there is no {kind} `{name}`; {hint}")]
    Unknown {
        /// Such as `setting` or `mote`.
        kind: &'static str,
        /// As it was given.
        name: String,
        /// The nearest name that exists, or all of them.
        hint: String,
    },
    /// A setting has a value that cannot be, or contradicts another.
    #[error("{0}")]
    Setting(String),
    /// The algorithm cannot run on this network or medium, though another might.
    #[error("{0}")]
    Unsuitable(String),
    /// A fault cannot happen, as when it strikes a mote that is down.
    #[error("{0}")]
    Fault(String),
    /// The topology cannot be read or made.
    #[error(transparent)]
    Topology(#[from] motenet_topologies::Error),
    /// Another file cannot be read, or holds a mistake.
    #[error("{}{}: {reason}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
    Read {
        /// The file.
        path: PathBuf,
        /// From 1, where one is to blame.
        line: Option<usize>,
        /// What is wrong there.
        reason: String,
    },
    /// A file cannot be written. Whatever had its name is untouched.
    #[error("cannot write {}: {reason}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        reason: String,
    },
    /// A socket of a live run cannot be opened.
    #[error("{0}")]
    Socket(String),
}

impl Error {
    /// An unknown name, with the nearest known one or else all of them.
    #[doc(hidden)]
    pub fn unknown<'a>(
        kind: &'static str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Unknown { kind, name: name.into(), hint: suggestion(name, known) }
    }

    /// A file that cannot be read, or a mistake in it.
    #[doc(hidden)]
    pub fn reading(path: &Path, line: impl Into<Option<usize>>, reason: impl Display) -> Self {
        Self::Read { path: path.into(), line: line.into(), reason: reason.to_string() }
    }

    /// A file that cannot be written.
    #[doc(hidden)]
    pub fn writing(path: &Path, reason: impl Display) -> Self {
        Self::Write { path: path.into(), reason: reason.to_string() }
    }
}

/// Returns an [`Error`] of this variant, with this text.
macro_rules! refuse {
    ($variant:ident, $($text:tt)*) => { return Err($crate::Error::$variant(format!($($text)*))) };
}
pub(crate) use refuse;

/// What to say after an unknown word: the known one nearest to it, or else all of them.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |other: &&&str| strsim::damerau_levenshtein(other, &word.to_lowercase());
    match known.iter().min_by_key(distance).filter(|nearest| distance(nearest) <= 2) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("there are {}", known.join(", ")),
    }
}
