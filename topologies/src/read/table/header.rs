//! What the words above a table's columns mean.

use std::mem::discriminant;

use crate::Builder;
use crate::error::{Error, Result};
use crate::read::attributes::{Field, with_plain_name, without_prefix, without_suffix};
use crate::read::clock::Clock;
use crate::read::values;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Source,
    Target,
    Id,
    Address,
    /// The target of a link from the mote in the id column.
    Neighbour,
    /// Gephi's `Type`: `Directed` or `Undirected`.
    Direction,
    /// With the microseconds in its unit, where the name gives one.
    Time(Option<u32>),
    /// A day, whose time may be in another column.
    Date,
    Channel,
    Attribute(Field),
    /// One that `--columns` leaves out.
    Skipped,
    Other,
}

impl Column {
    fn named(name: &str) -> Self {
        let column =
            with_plain_name(name, |name| match name {
                "node1" | "nodea" | "mote1" | "motea" | "vertex1" | "v1" | "id1" | "u"
                | "parent" => Some(Self::Source),
                "node2" | "nodeb" | "mote2" | "moteb" | "vertex2" | "v2" | "id2" | "v"
                | "child" => Some(Self::Target),
                "type" | "directed" => Some(Self::Direction),
                "mac" | "macaddress" | "address" | "eui64" => Some(Self::Address),
                "t" | "ts" | "time" | "timestamp" | "datetime" | "epoch" => Some(Self::Time(None)),
                "seconds" | "secs" => Some(Self::Time(Some(1_000_000))),
                "date" => Some(Self::Date),
                "channel" | "chan" | "ch" => Some(Self::Channel),
                "" => None,
                _ if let Some(unit) = time_unit(name) => Some(Self::Time(Some(unit))),
                _ => {
                    // `FromNodeId`, `source_id` and `src` are all the same.
                    let stem = ["id", "node", "mote", "vertex"]
                        .iter()
                        .fold(name, |name, end| name.strip_suffix(end).unwrap_or(name));
                    let end = without_suffix(stem, &["mac", "addr", "address", "ip", "name"])
                        .filter(|rest| !rest.is_empty());
                    match end.unwrap_or(stem) {
                        "source" | "src" | "from" | "sender" | "tx" | "origin" | "start" => {
                            Some(Self::Source)
                        }
                        "target" | "dst" | "dest" | "destination" | "to" | "receiver" | "rx"
                        | "end" => Some(Self::Target),
                        "neighbor" | "neighbour" => Some(Self::Neighbour),
                        "" | "sensor" if end.is_none() => Some(Self::Id),
                        _ => None,
                    }
                }
            });
        column.or_else(|| Field::named(name).map(Self::Attribute)).unwrap_or(Self::Other)
    }
}

/// The unit of a name such as `time_ms`.
fn time_unit(name: &str) -> Option<u32> {
    values::time_unit(without_prefix(name, &["timestamp", "time", "t"])?).filter(|_| name != "th")
}

/// Where a row's time is.
pub(crate) struct Times {
    date: Option<usize>,
    time: Option<usize>,
    unit: Option<u32>,
}

impl Times {
    pub(crate) fn read(&self, cells: &[&str], clock: &mut Clock) -> Result<u64> {
        let cell = |column: Option<usize>| column.map_or("", |column| super::cell(cells, column));
        match (cell(self.date), cell(self.time)) {
            (date, time) if !date.is_empty() && time.find(':').is_some_and(|at| at <= 2) => {
                clock.read(&format!("{date} {time}"), None)
            }
            (date, "") => clock.read(date, None),
            (_, time) => clock.read(time, self.unit),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub(crate) words: Vec<String>,
    pub(crate) columns: Vec<Column>,
}

impl Header {
    /// The header that these cells make, if they name both ends of a link or two coordinates.
    pub(crate) fn of(cells: &[String]) -> Option<Self> {
        // Split at spaces, `x (m)` is two cells.
        let mut words: Vec<String> = Vec::new();
        for cell in cells {
            match words.last_mut() {
                Some(word) if cell.starts_with(['(', '[']) => *word = format!("{word} {cell}"),
                _ => words.push(cell.clone()),
            }
        }
        let mut header =
            Self { columns: words.iter().map(|word| Column::named(word)).collect(), words };
        // Beside a source and a target, these are times.
        for index in 0..header.words.len() {
            let column = header.columns[index];
            if values::is_any(&header.words[index], &["start", "end"])
                && header.columns.iter().filter(|&&other| other == column).count() > 1
            {
                header.columns[index] = Column::Other;
            }
        }
        (header.ends().is_some() || header.has_positions()).then_some(header)
    }

    /// The header that `--columns` gives.
    pub(crate) fn given(names: &str) -> Result<Self> {
        const ADVICE: &str = "name them as in from,to,prr or id,x,y, with - for a column to skip";
        let refuse = |cause: String| Err(Error::options(cause).advise(ADVICE));
        let words: Vec<_> = names.split(',').map(|word| word.trim().to_owned()).collect();
        let column = |word: &String| match word.as_str() {
            "" | "-" | "_" => Column::Skipped,
            _ => Column::named(word),
        };
        let header = Self { columns: words.iter().map(column).collect(), words };
        match header.find(Column::Other) {
            Some(unknown) => {
                refuse(format!("--columns has the unknown name {:?}", header.words[unknown]))
            }
            None if header.ends().is_some() || header.has_positions() => Ok(header),
            None => refuse("--columns names neither the ends of a link nor two coordinates".into()),
        }
    }

    /// Adds nameless columns, up to the width of the table.
    pub(crate) fn widen(&mut self, width: usize) {
        for column in self.words.len()..width {
            self.words.push(format!("column {}", column + 1));
            self.columns.push(Column::Other);
        }
    }

    pub(crate) fn times(&self) -> Option<Times> {
        let time = self.columns.iter().position(|column| matches!(column, Column::Time(_)));
        let unit = match time.map(|time| self.columns[time]) {
            Some(Column::Time(unit)) => unit,
            _ => None,
        };
        let date = self.find(Column::Date);
        date.or(time).map(|_| Times { date, time, unit })
    }

    /// The attributes that are `wanted`. Where two columns give the same one, the first stands.
    pub(crate) fn distinct_fields(&self, wanted: fn(Field) -> bool) -> Vec<(usize, Field)> {
        let meaning = |field| match field {
            Field::PathLoss => (discriminant(&Field::Gain), 0),
            Field::Delivery { percent } => (discriminant(&Field::Loss { percent }), 0),
            Field::Axis(axis, _) => (discriminant(&field), axis),
            _ => (discriminant(&field), 0),
        };
        let mut fields = Vec::new();
        for (column, field) in self.fields() {
            if wanted(field) && !fields.iter().any(|&(_, other)| meaning(other) == meaning(field)) {
                fields.push((column, field));
            }
        }
        fields
    }

    /// Names the columns that hold none of the `fields`, no part of the time, and are not among the `others` in use.
    pub(crate) fn note_unused(
        &self,
        fields: &[(usize, Field)],
        times: Option<&Times>,
        others: &[Option<usize>],
        builder: &mut Builder,
    ) {
        for (index, word) in self.words.iter().enumerate() {
            let is_used = fields.iter().any(|field| field.0 == index)
                || times.is_some_and(|times| [times.date, times.time].contains(&Some(index)))
                || others.contains(&Some(index));
            // pandas leaves the column of row numbers without a name.
            if !is_used && self.columns[index] != Column::Skipped && !word.is_empty() {
                builder.unused(word);
            }
        }
    }

    pub(crate) fn find(&self, column: Column) -> Option<usize> {
        self.columns.iter().position(|&other| other == column)
    }

    /// The columns of a link's source and target.
    pub(crate) fn ends(&self) -> Option<(usize, usize)> {
        let pair = |source, target| self.find(source).zip(self.find(target));
        let neighbours = || pair(Column::Id, Column::Neighbour).filter(|_| !self.has_positions());
        pair(Column::Source, Column::Target).or_else(neighbours)
    }

    fn has_positions(&self) -> bool {
        let has = |field| self.find(Column::Attribute(field)).is_some();
        let has_axis = |wanted| {
            self.fields().any(|(_, field)| matches!(field, Field::Axis(axis, _) if axis == wanted))
        };
        (has_axis(0) && has_axis(1)) || (has(Field::Longitude) && has(Field::Latitude))
    }

    /// The attributes and their columns.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (usize, Field)> {
        self.columns.iter().enumerate().filter_map(|(index, column)| match column {
            Column::Attribute(field) => Some((index, *field)),
            _ => None,
        })
    }

    pub(crate) fn is_all_known(&self) -> bool {
        !self.columns.contains(&Column::Other)
    }

    /// Whether a row repeats the header, as where two files were joined.
    pub(crate) fn is_repeated_by(&self, cells: &[&str]) -> bool {
        cells.len() == self.words.len()
            && cells.iter().zip(&self.words).all(|(cell, word)| cell.eq_ignore_ascii_case(word))
    }
}
