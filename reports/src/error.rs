//! Why a sweep could not be read, run or merged.

use std::io;
use std::path::{Path, PathBuf};

use motenet_emulator::suggestion;

use crate::canvas::PictureError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input, with what to do about it.
    #[error("{0}")]
    Input(String),
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {} (the same command resumes once that is put right)", path.display())]
    Write { path: PathBuf, source: io::Error },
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

    /// An unknown name, with the nearest known one or else all of them.
    pub(crate) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::Input(format!("unknown {what} `{name}`: {}", suggestion(name, known)))
    }
}

impl From<motenet_emulator::Error> for Error {
    fn from(error: motenet_emulator::Error) -> Self {
        Self::input(error)
    }
}
