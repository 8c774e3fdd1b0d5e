//! Why a scenario cannot run.

/// A message for the user that names the cause and says what to do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl From<motenet_topologies::Error> for Error {
    fn from(error: motenet_topologies::Error) -> Self {
        Self(error.to_string())
    }
}

/// Returns an [`Error`] with this text.
macro_rules! refuse {
    ($($text:tt)*) => { return Err($crate::Error(format!($($text)*))) };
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
