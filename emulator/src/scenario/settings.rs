//! Makes each field of a struct a flag, a key of scenario files and a column of sweeps at once.

use std::fmt::Display;
use std::str::FromStr;

/// Separates the values of a repeatable setting within one text.
pub const SEPARATOR: char = ';';

/// A setting, as flags, files and sweeps know it.
#[derive(Clone, Debug)]
pub struct Key {
    /// In lower case, with hyphens.
    pub name: String,
    /// What its values look like; empty for a setting that has no flag.
    pub value: &'static str,
    /// What it does, and its default.
    pub help: &'static str,
    /// The group that it is listed in; empty for the first.
    pub heading: &'static str,
    /// Whether it may be given several times.
    pub repeats: bool,
}

pub(crate) trait Setting {
    const REPEATS: bool;
    fn set(&mut self, text: &str) -> Result<(), String>;
    fn texts(&self) -> Vec<String>;
}

fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|error: T::Err| quoting(text, &error))
}

fn quoting(text: &str, error: &dyn Display) -> String {
    let message = error.to_string();
    if message.contains('`') { message } else { format!("`{text}`: {message}") }
}

impl<T: FromStr<Err: Display> + Display> Setting for Option<T> {
    const REPEATS: bool = false;

    fn set(&mut self, text: &str) -> Result<(), String> {
        *self = if text.trim().is_empty() { None } else { Some(parse(text)?) };
        Ok(())
    }

    fn texts(&self) -> Vec<String> {
        texts(&mut self.iter().map(|value| value as _))
    }
}

impl<T: FromStr<Err: Display> + Display> Setting for Vec<T> {
    const REPEATS: bool = true;

    fn set(&mut self, text: &str) -> Result<(), String> {
        let mut values = Vec::new();
        for item in text.split(SEPARATOR).filter(|item| !item.trim().is_empty()) {
            values.push(parse(item)?);
        }
        *self = values;
        Ok(())
    }

    fn texts(&self) -> Vec<String> {
        texts(&mut self.iter().map(|value| value as _))
    }
}

fn texts(values: &mut dyn Iterator<Item = &dyn Display>) -> Vec<String> {
    values.map(ToString::to_string).collect()
}

/// A key in its one spelling: lower case, with hyphens.
pub(crate) fn spelled(key: &str) -> String {
    key.trim().to_lowercase().replace('_', "-")
}

/// A struct of settings, made by `settings!`.
pub(crate) trait Settings {
    fn list_keys(keys: &mut Vec<Key>);
    /// Sets the field of this name, if there is one.
    fn set_field(&mut self, field: &str, text: &str) -> Option<Result<(), String>>;
    fn list_entries(&self, entries: &mut Vec<(String, Vec<String>)>);
}

/// Fields are `Option`s or `Vec`s, each under a heading and with the look of its values. Structs of
/// further settings follow after `;`.
macro_rules! settings {
    ($(#[$($about:tt)*])* pub struct $name:ident {
        $($heading:literal: $(
            #[doc = $help:literal] pub $field:ident: $holder:ident<$value:ty> as $look:literal,
        )*)*
        $(; $(pub $group:ident: $group_type:ty,)*)?
    }) => {
        $(#[$($about)*])*
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $($(#[doc = $help] pub $field: $holder<$value>,)*)*
            $($(
                /// Further settings.
                pub $group: $group_type,
            )*)?
        }

        const _: () = {
            use $crate::scenario::settings::{Key, Setting, Settings, spelled};

            impl Settings for $name {
                fn list_keys(keys: &mut Vec<Key>) {
                    $($(keys.push(Key {
                        name: spelled(stringify!($field)),
                        value: $look,
                        help: $help.trim_ascii(),
                        heading: $heading,
                        repeats: <$holder<$value>>::REPEATS,
                    });)*)*
                    $($(<$group_type>::list_keys(keys);)*)?
                }

                fn set_field(&mut self, field: &str, text: &str) -> Option<Result<(), String>> {
                    match field {
                        $($(stringify!($field) => Some(self.$field.set(text)),)*)*
                        _ => None$($(.or_else(|| self.$group.set_field(field, text)))*)?,
                    }
                }

                fn list_entries(&self, entries: &mut Vec<(String, Vec<String>)>) {
                    $($(if self.$field.iter().next().is_some() {
                        entries.push((spelled(stringify!($field)), self.$field.texts()));
                    })*)*
                    $($(self.$group.list_entries(entries);)*)?
                }
            }
        };
    };
}
pub(crate) use settings;

/// An enum whose variants are written as words. The first is its default.
macro_rules! choices {
    ($(#[$about:meta])* pub enum $name:ident as $kind:literal {
        $(#[$first_about:meta])* $first:ident = $first_word:literal,
        $($(#[$doc:meta])* $variant:ident = $word:literal,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(#[$first_about])* #[default] #[serde(rename = $first_word)] $first,
            $($(#[$doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Each of them.
            pub const ALL: &[Self] = &[Self::$first, $(Self::$variant),*];

            /// As it is written.
            pub const fn name(self) -> &'static str {
                [$first_word, $($word),*][self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let word = $crate::scenario::settings::spelled(text);
                Self::ALL.iter().copied().find(|choice| choice.name() == word).ok_or_else(|| {
                    let hint = $crate::suggestion(&word, Self::ALL.iter().map(|choice| choice.name()));
                    format!("`{text}` is no {}; {hint}", $kind)
                })
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use choices;
