use crate::prelude::*;

/// Lines for people to read. Nothing is formatted unless somebody listens.
#[interface]
pub trait Log {
    /// Takes `format_args!(..)`.
    #[command]
    fn line(text: core::fmt::Arguments<'_>);
}
