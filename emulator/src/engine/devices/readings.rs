//! A table of what the motes' sensors read, and from when.

use std::collections::BTreeMap;
use std::path::Path;

use motenet_components::model::Id;
use motenet_topologies::{each_row, number};
use rustc_hash::FxHashMap;

use crate::scenario::{Time, Who, read_text};
use crate::{Error, Layout};

const HEADER: &str = "a header such as `time,mote,value` or `time,value`";

/// By mote, with none for all that have no rows of their own, and then by time. No value is a failed read.
#[derive(Default)]
pub(crate) struct Readings(FxHashMap<Option<Id>, BTreeMap<Time, Option<i32>>>);

/// Where a row has what.
struct Columns {
    time: usize,
    /// Of times that have none of their own.
    unit: String,
    mote: Option<usize>,
    /// Each with the app's own port that it serves, if not the board's sensor.
    values: Vec<(Option<&'static str>, usize)>,
    header: Vec<String>,
}

impl Readings {
    /// The readings of each of `ports` that has a column, and under none those of the board's sensor.
    pub(crate) fn load(
        path: &Path,
        layout: &Layout,
        ports: &[&'static str],
    ) -> Result<BTreeMap<Option<&'static str>, Self>, Error> {
        let mut readings: BTreeMap<_, Self> = BTreeMap::new();
        let (mut columns, mut ids) = (None, FxHashMap::default());
        let read = each_row(&read_text(path)?, |cells| {
            let Some(columns @ Columns { .. }) = &columns else {
                columns = Columns::of(cells, ports)?;
                return Ok(());
            };
            if cells == columns.header {
                return Ok(());
            } else if cells.iter().skip(columns.header.len()).any(|cell| !cell.is_empty()) {
                return Err("the row has more cells than the header".into());
            }
            let cell =
                |column: usize| cells.get(column).copied().ok_or("the row has too few cells");
            let time = columns.time(cell(columns.time)?)?;
            let id = match columns.mote.map(cell).transpose()?.filter(|name| !name.is_empty()) {
                Some(name) if ids.contains_key(name) => Some(ids[name]),
                Some(name) => Some(*ids.entry(name.to_owned()).or_insert(id_of(name, layout)?)),
                None => None,
            };
            for &(port, column) in &columns.values {
                let table = readings.entry(port).or_default();
                let value = match cell(column)? {
                    // The row is there for another port's sake.
                    "" if port.is_some() => continue,
                    "" => None,
                    text if text.eq_ignore_ascii_case("fail") => None,
                    text => Some(value(text)?),
                };
                let earlier = table.0.entry(id).or_default().insert(time, value);
                if earlier.is_some_and(|earlier| earlier != value) {
                    return Err(format!("an earlier row has another value for {time}"));
                }
            }
            Ok(())
        });
        match read {
            Err(error) => Err(Error::reading(path, error.line(), error.reason())),
            Ok(()) if readings.is_empty() => {
                Err(Error::reading(path, 1, format!("expected {HEADER}, and rows below it")))
            }
            Ok(()) => Ok(readings),
        }
    }

    /// A value holds until the next.
    pub(crate) fn at(&self, id: Id, time: Time) -> Option<i32> {
        *self.of(id)?.range(..=time).next_back()?.1
    }

    /// When the value next may change.
    pub(crate) fn next_row(&self, id: Id, Time(after): Time) -> Option<Time> {
        Some(*self.of(id)?.range(Time(after + 1)..).next()?.0)
    }

    fn of(&self, id: Id) -> Option<&BTreeMap<Time, Option<i32>>> {
        self.0.get(&Some(id)).or_else(|| self.0.get(&None))
    }
}

impl Columns {
    /// None for a title above the header.
    fn of(cells: &[&str], ports: &[&'static str]) -> Result<Option<Self>, String> {
        let (mut times, mut motes, mut values, mut others) = (vec![], vec![], vec![], vec![]);
        let mut own = Vec::new();
        for (column, cell) in cells.iter().enumerate() {
            let cell = cell.to_lowercase();
            // A unit may follow the name, as in `light (lx)`.
            let name =
                cell.split(['(', '[']).next().unwrap_or_default().trim().replace([' ', '-'], "_");
            if let Some(&port) = ports.iter().find(|port| port.eq_ignore_ascii_case(&name)) {
                own.push((Some(port), column));
                continue;
            }
            let words: Vec<_> = cell
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect();
            match words[..] {
                [] => {}
                ["time" | "t" | "seconds"] => times.push((column, "s".to_owned())),
                ["time" | "t", unit] => times.push((column, unit.to_owned())),
                ["mote" | "node" | "id" | "moteid" | "nodeid"] | ["mote" | "node", "id"] => {
                    motes.push(column)
                }
                ["value" | "reading", ..] => values.push(column),
                _ => others.push(column),
            }
        }
        // Without a column of motes, another might be that under a name not known here.
        let is_clear = others.is_empty() || !motes.is_empty();
        let header = cells.iter().map(|&cell| cell.to_owned()).collect();
        let columns = |(time, unit): &(usize, String), value: &[usize]| {
            Ok(Some(Self {
                time: *time,
                unit: unit.clone(),
                mote: motes.first().copied(),
                values: value.iter().map(|&column| (None, column)).chain(own.clone()).collect(),
                header,
            }))
        };
        let filled = || cells.iter().filter(|cell| !cell.is_empty());
        match (&times[..], motes.len(), &values[..], &others[..]) {
            ([time], 0 | 1, [], value @ [_]) if own.is_empty() => columns(time, value),
            ([time], 0 | 1, value @ [_], _) if is_clear => columns(time, value),
            ([time], 0 | 1, [], _) if is_clear && !own.is_empty() => columns(time, &[]),
            ([_], 0, _, &[other, ..]) if !own.is_empty() => {
                Err(format!("the app has no input `{}`; it has {}", cells[other], ports.join(", ")))
            }
            ([_, ..], ..) if filled().count() > 1 => {
                Err(format!("cannot tell which column holds what; expected {HEADER}"))
            }
            _ if filled().all(|cell| number(cell).is_some()) => {
                Err(format!("expected {HEADER} above this row"))
            }
            _ => Ok(None),
        }
    }

    fn time(&self, text: &str) -> Result<Time, String> {
        let (amount, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        refuse_grouping(amount.trim(), &[','])?;
        match number(amount) {
            Some(amount) => {
                format!("{amount}{}", if unit.is_empty() { &self.unit } else { unit }).parse()
            }
            None => Err(format!(
                "expected the time since the start, such as 90 or 1.5min, found {text:?}"
            )),
        }
    }
}

fn id_of(text: &str, layout: &Layout) -> Result<Id, String> {
    let who = match whole(text) {
        Some(id) if layout.with_id(id).is_some() => return Ok(id),
        Some(id) => Who::Id(id),
        None => Who::Name(text.into()),
    };
    layout.find(&who).map(|mote| layout.id(mote)).map_err(|error| error.to_string())
}

/// What a sensor can read.
pub(crate) fn value(text: &str) -> Result<i32, String> {
    refuse_grouping(text, &['.', ','])?;
    let is_fraction = number(text).is_some_and(|number| number.fract().abs() > 0.0);
    let advice = if is_fraction { "; write 21.5 as 215 tenths" } else { "" };
    whole(text).ok_or_else(|| format!("expected a whole number of 32 bits, found {text:?}{advice}"))
}

fn whole<T: TryFrom<i64>>(text: &str) -> Option<T> {
    number(text)
        .filter(|number| number.fract() == 0.0)
        .and_then(|number| (number as i64).try_into().ok())
}

/// `1,000` is one in some countries and a thousand in others.
fn refuse_grouping(text: &str, marks: &[char]) -> Result<(), String> {
    match text.trim_start_matches(|c: char| !c.is_ascii_digit()).split_once(marks) {
        Some((front, back))
            if front.len() <= 3
                && front != "0"
                && back.len() == 3
                && back.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            Err(format!("{text:?} may have decimals or thousands; write it without that doubt"))
        }
        _ => Ok(()),
    }
}
