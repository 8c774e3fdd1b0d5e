//! The parameters that components declare, as people write their values.

use std::fmt;
use std::str::FromStr;

use motenet_components::model::{Description, ParameterDescription, ParameterKind, Parameters};

use super::{Number, Probability, Time, spelled};
use crate::Error;
use crate::error::refuse;

/// `NAME=VALUE`. The value is read once the parameter's type is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// In lower case, with hyphens.
    pub name: String,
    /// As it was typed.
    pub value: String,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text
            .split_once('=')
            .ok_or_else(|| format!("`{text}` is not a name and a value, such as period=2s"))?;
        Ok(Self { name: spelled(name), value: value.trim().into() })
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

/// A parameter that a component declares.
#[derive(Clone, Copy, Debug)]
pub struct Parameter(&'static ParameterDescription);

impl Parameter {
    /// Those of these programs and all their parts, each name and type once.
    pub(crate) fn all_of(programs: &[&Description]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for program in programs {
            let parts: Vec<_> = program.parts.iter().map(|&(_, part)| part).collect();
            for new in program.parameters.iter().map(Self).chain(Self::all_of(&parts)) {
                if !all.iter().any(|old| (old.0.key, old.0.kind) == (new.0.key, new.0.kind)) {
                    all.push(new);
                }
            }
        }
        all
    }

    /// As `--param` takes it.
    pub fn name(&self) -> String {
        spelled(self.0.name)
    }

    /// What it means, from its doc comment.
    pub fn about(&self) -> &'static str {
        self.0.about.trim()
    }

    /// Its value unless one is given, as `--param` takes it.
    pub fn default(&self) -> String {
        match (self.0.kind, (self.0.default)()) {
            (ParameterKind::Unsigned, u32::MAX) => "no limit".into(),
            (_, raw) => self.show(raw),
        }
    }

    /// A value as a number, for sorting and charts. A time is in seconds.
    pub fn number(&self, text: &str) -> Result<f64, Error> {
        Ok(self.number_of(self.read(text)?))
    }

    fn number_of(&self, raw: u32) -> f64 {
        match self.0.kind {
            ParameterKind::Unsigned | ParameterKind::Flag => raw.into(),
            ParameterKind::Signed => raw.cast_signed().into(),
            ParameterKind::Time => f64::from(raw) / 1000.0,
            ParameterKind::Real | ParameterKind::Share => f32::from_bits(raw).into(),
        }
    }

    fn show(&self, raw: u32) -> String {
        match self.0.kind {
            ParameterKind::Flag => (raw != 0).to_string(),
            ParameterKind::Time => Time::millis(raw.into()).to_string(),
            ParameterKind::Real | ParameterKind::Share => f32::from_bits(raw).to_string(),
            ParameterKind::Unsigned | ParameterKind::Signed => self.number_of(raw).to_string(),
        }
    }

    fn read(&self, text: &str) -> Result<u32, Error> {
        let (raw, expected) = match self.0.kind {
            ParameterKind::Unsigned => (text.parse().ok(), "a whole number"),
            ParameterKind::Signed => (text.parse().ok().map(i32::cast_unsigned), "a whole number"),
            ParameterKind::Flag => {
                (text.to_lowercase().parse::<bool>().ok().map(u32::from), "a flag")
            }
            ParameterKind::Time => {
                let time = text.parse().ok().filter(|Time(time)| time % 1000 == 0);
                (
                    time.and_then(|Time(time)| (time / 1000).try_into().ok()),
                    "whole milliseconds with a unit,",
                )
            }
            ParameterKind::Real => {
                (text.parse().ok().map(|Number(x)| (x as f32).to_bits()), "a number")
            }
            ParameterKind::Share => {
                (text.parse().ok().map(|Probability(x)| (x as f32).to_bits()), "a share")
            }
        };
        let [least, most] = (self.0.range)();
        let range = self.number_of(least)..=self.number_of(most);
        raw.filter(|&raw| range.contains(&self.number_of(raw))).ok_or_else(|| {
            let (name, least, most) = (self.name(), self.show(least), self.show(most));
            Error::Setting(format!(
                "--param {name}={text}: expected {expected} from {least} to {most}"
            ))
        })
    }
}

/// The given values, in the form in which motes hold them.
pub(super) fn resolve(
    given: &[Assignment],
    programs: &[&Description],
) -> Result<Parameters, Error> {
    let mut parameters = Parameters::default();
    if given.is_empty() {
        return Ok(parameters);
    }
    let declared = Parameter::all_of(programs);
    for Assignment { name, value } in given {
        let parameter = match declared.iter().filter(|own| own.name() == *name).collect::<Vec<_>>()
            [..]
        {
            [parameter] => parameter,
            [] if declared.is_empty() => {
                let hint =
                    "this app has none with these settings; `motenet list` shows them all".into();
                return Err(Error::Unknown { kind: "parameter", name: name.clone(), hint });
            }
            [] => {
                let names: Vec<_> = declared.iter().map(Parameter::name).collect();
                return Err(Error::unknown("parameter", name, names.iter().map(String::as_str)));
            }
            _ => refuse!(
                Setting,
                "two components declare `{name}`, with different types; rename one"
            ),
        };
        if parameters.get(parameter.0.key).is_some() {
            refuse!(Setting, "--param {name} is given twice");
        } else if parameters.insert(parameter.0.key, parameter.read(value)?).is_err() {
            refuse!(Setting, "a mote has room for {} given parameters", Parameters::CAPACITY);
        }
    }
    Ok(parameters)
}
