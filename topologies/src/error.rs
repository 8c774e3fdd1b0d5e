//! Why a topology could not be read, made or written.

use std::fmt;

/// A message for the user, with the file and line it concerns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    origin: Option<String>,
    line: Option<usize>,
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { origin: None, line: None, message: message.into() }))
    }

    /// Names the file or generator.
    pub(crate) fn in_origin(mut self, origin: impl fmt::Display) -> Self {
        self.0.origin = Some(origin.to_string());
        self
    }

    /// The line of the file, counted from 1, where there is one to blame.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { origin, line, message } = &*self.0;
        match (origin, line) {
            (Some(origin), Some(line)) => write!(f, "{origin}:{line}: {message}"),
            (Some(origin), None) => write!(f, "{origin}: {message}"),
            (None, Some(line)) => write!(f, "line {line}: {message}"),
            (None, None) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
