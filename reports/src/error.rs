//! Why a sweep could not be read, run or merged.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use motenet_emulator::suggestion;

use crate::canvas::PictureError;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Returns an [`Error::Input`] with a formatted message.
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::Input(format!($($message)+)))
    };
}
pub(crate) use bail;

/// What went wrong. Its text says what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input, with what to do about it.
    #[error("{0}")]
    Input(String),
    /// A file cannot be read.
    #[error("cannot read {}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// A file of the results cannot be written.
    #[error("cannot write {} (the same command resumes once that is put right)", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        source: io::Error,
    },
    /// A run cannot be set up, or a file cannot be replaced.
    #[error(transparent)]
    Emulator(#[from] motenet_emulator::Error),
    /// A chart cannot be drawn.
    #[error(transparent)]
    Picture(#[from] PictureError),
}

impl Error {
    pub(crate) fn input(message: impl ToString) -> Self {
        Self::Input(message.to_string())
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Read { path: path.to_owned(), source }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }

    /// Bad input in a file.
    pub(crate) fn in_file(path: &Path, problem: &dyn Display) -> Self {
        Self::Input(format!("{}: {problem}", path.display()))
    }

    /// An unknown name, with the nearest known one or else all of them.
    pub(crate) fn unknown(what: &str, name: &str, known: &[String]) -> Self {
        let known = known.iter().map(String::as_str);
        Self::Input(format!("unknown {what} `{name}`: {}", suggestion(name, known)))
    }
}
