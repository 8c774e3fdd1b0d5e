//! What the words above a table's columns mean.

use crate::read::attributes::{Field, with_plain_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Source,
    Target,
    Id,
    Address,
    /// The target of a link from the mote in the id column.
    Neighbour,
    /// Gephi's `Type`: `Directed` or `Undirected`.
    Direction,
    Attribute(Field),
    Other,
}

impl Column {
    fn named(name: &str) -> Self {
        let column = with_plain_name(name, |name| match name {
            b"node1" | b"nodea" | b"mote1" | b"motea" | b"vertex1" | b"v1" | b"id1" | b"u"
            | b"parent" => Some(Self::Source),
            b"node2" | b"nodeb" | b"mote2" | b"moteb" | b"vertex2" | b"v2" | b"id2" | b"v"
            | b"child" => Some(Self::Target),
            b"type" | b"directed" => Some(Self::Direction),
            b"mac" | b"macaddress" | b"address" | b"eui64" => Some(Self::Address),
            b"" => None,
            _ => {
                // `FromNodeId`, `source_id` and `src` are all the same.
                let stem = [&b"id"[..], b"node", b"mote", b"vertex"]
                    .iter()
                    .fold(name, |name, end| name.strip_suffix(*end).unwrap_or(name));
                let end = [&b"mac"[..], b"addr", b"address", b"ip", b"name"]
                    .iter()
                    .find_map(|end| stem.strip_suffix(*end).filter(|rest| !rest.is_empty()));
                match end.unwrap_or(stem) {
                    b"source" | b"src" | b"from" | b"sender" | b"tx" | b"origin" | b"start" => {
                        Some(Self::Source)
                    }
                    b"target" | b"dst" | b"dest" | b"destination" | b"to" | b"receiver" | b"rx"
                    | b"end" => Some(Self::Target),
                    b"neighbor" | b"neighbour" => Some(Self::Neighbour),
                    b"" | b"sensor" if end.is_none() => Some(Self::Id),
                    _ => None,
                }
            }
        });
        column.or_else(|| Field::named(name).map(Self::Attribute)).unwrap_or(Self::Other)
    }
}

#[derive(Clone, Debug)]
pub struct Header {
    pub words: Vec<String>,
    pub columns: Vec<Column>,
}

impl Header {
    /// The header that these cells make, if they name both ends of a link or two coordinates.
    pub fn of(cells: &[String]) -> Option<Self> {
        // Split at spaces, `x (m)` is two cells.
        let mut words: Vec<String> = Vec::new();
        for cell in cells {
            match words.last_mut() {
                Some(word) if cell.starts_with(['(', '[']) => *word = format!("{word} {cell}"),
                _ => words.push(cell.clone()),
            }
        }
        let header =
            Self { columns: words.iter().map(|word| Column::named(word)).collect(), words };
        (header.ends().is_some() || header.has_positions()).then_some(header)
    }

    pub fn find(&self, column: Column) -> Option<usize> {
        self.columns.iter().position(|&other| other == column)
    }

    /// The columns of a link's source and target.
    pub fn ends(&self) -> Option<(usize, usize)> {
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
    pub fn fields(&self) -> impl Iterator<Item = (usize, Field)> {
        self.columns.iter().enumerate().filter_map(|(index, column)| match column {
            Column::Attribute(field) => Some((index, *field)),
            _ => None,
        })
    }

    pub fn is_all_known(&self) -> bool {
        !self.columns.contains(&Column::Other)
    }

    /// Whether a row repeats the header, as where two files were joined.
    pub fn is_repeated_by(&self, cells: &[&str]) -> bool {
        cells.len() == self.words.len()
            && cells.iter().zip(&self.words).all(|(cell, word)| cell.eq_ignore_ascii_case(word))
    }
}
