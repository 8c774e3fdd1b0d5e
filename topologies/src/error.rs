//! Why a topology could not be read, made or written.

use std::fmt;

/// A message for the user, with the file and line it concerns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    origin: Option<String>,
    line: Option<usize>,
    message: String,
}

/// What went wrong, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such file.
    NotFound,
    /// The file is there, and cannot be read or decompressed.
    Unreadable,
    /// The contents break the rules of their format.
    Malformed,
    /// The format is recognized, and is not one that motenet reads or writes.
    Unsupported,
    /// The contents can be read in two ways.
    Ambiguous,
    /// There are positions, and no range to link them by.
    NeedsRange,
    /// The network or its file is too large.
    Limit,
    /// An option has a bad value, or does not suit this network.
    Options,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Malformed, message)
    }

    #[cold]
    pub(crate) fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, origin: None, line: None, message: message.into() }))
    }

    #[cold]
    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Limit, message)
    }

    #[cold]
    pub(crate) fn options(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Options, message)
    }

    #[cold]
    pub(crate) fn ambiguous(cause: &str, advice: &str) -> Self {
        Self::of_kind(ErrorKind::Ambiguous, cause).advise(advice)
    }

    /// Says what should have been there, quoting the start of what was.
    #[cold]
    pub(crate) fn expected(what: &str, found: &str) -> Self {
        match found.char_indices().nth(40) {
            _ if found.is_empty() => Self::new(format!("expected {what}, found nothing")),
            Some((cut, _)) => Self::new(format!("expected {what}, found {:?}...", &found[..cut])),
            None => Self::new(format!("expected {what}, found {found:?}")),
        }
    }

    /// Blames the line that holds this byte of `text`, unless a line is blamed already.
    #[cold]
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        // The end of the file counts as its last line with anything on it.
        let before = &text.as_bytes()[..offset.min(text.trim_end().len())];
        self.on_line(before.iter().filter(|&&byte| byte == b'\n').count() + 1)
    }

    /// Blames the line on which `part`, a slice of `text`, starts.
    #[cold]
    pub(crate) fn at_part(self, text: &str, part: &str) -> Self {
        self.at(text, offset_in(text, part))
    }

    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Adds what to do about it.
    pub(crate) fn advise(mut self, advice: &str) -> Self {
        self.0.message = format!("{}; {advice}", self.0.message);
        self
    }

    /// Names the file or generator, unless one is named already.
    pub(crate) fn in_origin(mut self, origin: impl fmt::Display) -> Self {
        self.0.origin.get_or_insert_with(|| origin.to_string());
        self
    }

    /// What is wrong, without the file and the line.
    pub fn reason(&self) -> &str {
        &self.0.message
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file, or the generator's spec, as it was given.
    pub fn file(&self) -> Option<&str> {
        self.0.origin.as_deref()
    }

    /// The line of the file, counted from 1, where there is one to blame.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }
}

/// The byte of `text` at which `part`, a slice of it, starts.
pub(crate) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(text.as_ptr().addr())
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { origin, line, message, .. } = &*self.0;
        match (origin, line) {
            (Some(origin), Some(line)) => write!(f, "{origin}:{line}: {message}"),
            (Some(origin), None) => write!(f, "{origin}: {message}"),
            (None, Some(line)) => write!(f, "line {line}: {message}"),
            (None, None) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
