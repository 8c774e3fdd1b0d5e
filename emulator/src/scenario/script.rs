//! A daemon's choices, written out.

use std::fmt;
use std::str::FromStr;

/// Steps separated by spaces or commas. A step is `MOTE` or `MOTE:RULE`, or several joined by `+`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script(pub Vec<Vec<ScriptedMove>>);

/// One mote's part in a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptedMove {
    /// Its number, from 0.
    pub(crate) mote: u32,
    /// It may be left out where the mote has one enabled rule.
    pub(crate) rule: Option<String>,
}

impl FromStr for Script {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = |text: &str| {
            let (mote, rule) = text.split_once(':').map_or((text, None), |(m, r)| (m, Some(r)));
            let wrong =
                |_| format!("`{text}` is not a move: write MOTE or MOTE:RULE, as in 3:copy");
            Ok(ScriptedMove { mote: mote.parse().map_err(wrong)?, rule: rule.map(Into::into) })
        };
        let steps = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|s| !s.is_empty());
        steps.map(|step| step.split('+').map(read).collect()).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, step) in self.0.iter().enumerate() {
            let mut before = if index == 0 { "" } else { " " };
            for ScriptedMove { mote, rule } in step {
                write!(f, "{before}{mote}")?;
                rule.iter().try_for_each(|rule| write!(f, ":{rule}"))?;
                before = "+";
            }
        }
        Ok(())
    }
}
