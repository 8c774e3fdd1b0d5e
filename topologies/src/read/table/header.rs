//! What the words above a table's columns mean.

use crate::read::attributes::{Field, with_plain_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Source,
    Target,
    Id,
    Address,
    /// Gephi's `Type`: `Directed` or `Undirected`.
    Direction,
    Attribute(Field),
    Other,
}

impl Column {
    fn named(name: &str) -> Self {
        let column = with_plain_name(name, |name| match name {
            b"node1" | b"nodea" | b"mote1" | b"motea" | b"id1" | b"u" => Some(Self::Source),
            b"node2" | b"nodeb" | b"mote2" | b"moteb" | b"id2" | b"v" => Some(Self::Target),
            b"type" | b"directed" => Some(Self::Direction),
            b"mac" | b"macaddress" | b"address" | b"eui64" => Some(Self::Address),
            b"" => None,
            _ => {
                // `FromNodeId`, `source_id` and `src` are all the same.
                let stem = [&b"id"[..], b"node", b"mote"]
                    .iter()
                    .fold(name, |name, end| name.strip_suffix(*end).unwrap_or(name));
                match stem {
                    b"source" | b"src" | b"from" | b"sender" | b"tx" | b"origin" | b"start" => {
                        Some(Self::Source)
                    }
                    b"target" | b"dst" | b"dest" | b"destination" | b"to" | b"receiver" | b"rx"
                    | b"end" => Some(Self::Target),
                    b"" | b"sensor" => Some(Self::Id),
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
        let has = |field| header.find(Column::Attribute(field)).is_some();
        let has_positions =
            (has(Field::X) && has(Field::Y)) || (has(Field::Longitude) && has(Field::Latitude));
        (header.ends().is_some() || has_positions).then_some(header)
    }

    pub fn find(&self, column: Column) -> Option<usize> {
        self.columns.iter().position(|&other| other == column)
    }

    /// The columns of a link's source and target.
    pub fn ends(&self) -> Option<(usize, usize)> {
        self.find(Column::Source).zip(self.find(Column::Target))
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
