//! GML, as in Himsolt's "GML: A portable Graph File Format": nested lists of keys and values.

use std::borrow::Cow;

use super::attributes::{Attributes, Field, LinkAttributes, METRE, MoteAttributes};
use super::{LATER_GRAPHS, first_line, too_deep, values};
use crate::error::{Error, Result};
use crate::limits::MAX_DEPTH;
use crate::{Builder, Direction};

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<()> {
    let mut parser = Parser { text, rest: text, depth: 0, builder };
    parser.file().map_err(|error| error.at_part(text, parser.rest))
}

enum Value<'a> {
    Scalar(Cow<'a, str>),
    /// The opening bracket was read, and the list's pairs come next.
    List,
}

struct Edge<'a> {
    /// The word `edge` in the file, to blame its line.
    place: &'a str,
    ends: [Cow<'a, str>; 2],
    properties: LinkAttributes,
}

struct Parser<'a, 'b> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
    builder: &'b mut Builder,
}

impl<'a> Parser<'a, '_> {
    fn file(&mut self) -> Result<()> {
        let mut found = false;
        while let Some((key, value)) = self.pair()? {
            match value {
                Value::List if is(key, "graph") && !found => {
                    found = true;
                    self.graph()?;
                }
                Value::List => {
                    if is(key, "graph") {
                        self.builder.note(LATER_GRAPHS);
                    }
                    self.skip_list()?;
                }
                Value::Scalar(_) => {}
            }
        }
        if found { Ok(()) } else { Err(Error::new("expected `graph [`, and the file has none")) }
    }

    fn graph(&mut self) -> Result<()> {
        let mut direction = Direction::TwoWay;
        // Edges wait, because their nodes and `directed` may come after them.
        let mut edges = Vec::new();
        while let Some((key, value)) = self.pair()? {
            match value {
                Value::List if is(key, "node") => self.node(key)?,
                Value::List if is(key, "edge") => edges.push(self.edge(key)?),
                Value::List => self.skip_list()?,
                Value::Scalar(flag) if is(key, "directed") && values::is_true(&flag) => {
                    direction = Direction::OneWay
                }
                Value::Scalar(_) => {}
            }
        }
        for Edge { place, ends, properties } in edges {
            let mut add = || {
                let find = |id| self.builder.listed_mote(id, "the id of a node");
                let (source, target) = (find(&ends[0])?, find(&ends[1])?);
                properties.add(source, target, direction, self.builder)
            };
            add().map_err(|error| error.at_part(self.text, place))?;
        }
        Ok(())
    }

    fn node(&mut self, place: &str) -> Result<()> {
        let (mut id, mut attributes) = (None, MoteAttributes::default());
        let outside = self.depth - 1;
        // networkx writes a list as one key over and over.
        let mut axes = (0..3).map(|axis| Field::Axis(axis, METRE));
        while self.depth > outside {
            let Some((key, value)) = self.pair()? else { continue };
            let nested = self.depth > outside + 1;
            match (value, Field::named(key)) {
                (Value::List, _) if is(key, "graphics") => self.builder.y_points_down(),
                (Value::List, field) if field == Some(Field::Position) || is(key, "center") => {}
                (Value::List, _) if nested => self.skip_list()?,
                (Value::List, _) => self.skip_attribute(key)?,
                (Value::Scalar(text), _) if is(key, "id") && !nested => id = Some(text),
                (Value::Scalar(text), Some(Field::Position)) if text.parse::<f64>().is_ok() => {
                    attributes.offer_as(key, axes.next(), &text, self.builder);
                }
                // The rest of `graphics` is shapes and colours.
                (Value::Scalar(_), None) if nested => {}
                (Value::Scalar(text), field) => {
                    attributes.offer_as(key, field, &text, self.builder)
                }
            }
        }
        let mut add = || {
            let id = id.as_deref().or(attributes.shown_name());
            let id = id.ok_or_else(|| Error::new("expected an id in this node"))?;
            attributes.apply(self.builder.new_mote(id)?, self.builder)
        };
        add().map_err(|error| error.at_part(self.text, place))
    }

    fn edge(&mut self, place: &'a str) -> Result<Edge<'a>> {
        let (mut source, mut target, mut properties) = (None, None, LinkAttributes::default());
        while let Some((key, value)) = self.pair()? {
            match value {
                Value::List => self.skip_attribute(key)?,
                Value::Scalar(id) if is(key, "source") => source = Some(id),
                Value::Scalar(id) if is(key, "target") => target = Some(id),
                Value::Scalar(text) => properties.offer(key, &text, self.builder),
            }
        }
        let missing = || Error::new("expected a source and a target in this edge");
        let ends = source.zip(target).ok_or_else(|| missing().at_part(self.text, place))?;
        Ok(Edge { place, ends: ends.into(), properties })
    }

    fn skip_attribute(&mut self, name: &str) -> Result<()> {
        self.builder.unused(name);
        self.skip_list()
    }

    fn skip_list(&mut self) -> Result<()> {
        let inside = self.depth;
        while self.depth >= inside {
            self.pair()?;
        }
        Ok(())
    }

    /// The next key and value, or `None` at the end of the current list.
    fn pair(&mut self) -> Result<Option<(&'a str, Value<'a>)>> {
        match (self.peek(), self.depth) {
            (None, 0) => return Ok(None),
            (None, _) => return Err(Error::new("expected `]` before the end of the file")),
            (Some(b']'), 1..) => {
                self.take(1);
                self.depth -= 1;
                return Ok(None);
            }
            _ => {}
        }
        if !self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(Error::expected("a key such as `node`", first_line(self.rest)));
        }
        let key = self.word();
        let value = match self.peek() {
            Some(b'[') if self.depth == MAX_DEPTH => return Err(too_deep()),
            Some(b'[') => {
                self.take(1);
                self.depth += 1;
                Value::List
            }
            Some(b'"') => Value::Scalar(self.string()?),
            Some(b']') | None => {
                return Err(Error::expected("a key and its value", key).at_part(self.text, key));
            }
            Some(_) => Value::Scalar(without_padding(self.word()).into()),
        };
        Ok(Some((key, value)))
    }

    /// Skips space and comments.
    fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            self.rest = self.rest.trim_start();
        }
        self.rest.bytes().next()
    }

    fn word(&mut self) -> &'a str {
        let ends_word = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | b']' | b'"');
        self.take(self.rest.bytes().position(ends_word).unwrap_or(self.rest.len()))
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        let mut end = 0;
        loop {
            end += 1 + self.rest[end + 1..]
                .find('"')
                .ok_or_else(|| Error::new("expected a closing quote"))?;
            // GML has no backslash escapes, yet some programs write \". One is taken so if its line has a later quote.
            let later = || self.rest[end + 1..].bytes().find(|byte| matches!(byte, b'"' | b'\n'));
            if !self.rest[..end].ends_with('\\') || later() != Some(b'"') {
                break;
            }
        }
        let text = html_escape::decode_html_entities(&self.take(end + 1)[1..end]);
        Ok(if text.contains("\\\"") { text.replace("\\\"", "\"").into() } else { text })
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }
}

fn is(key: &str, word: &str) -> bool {
    key.eq_ignore_ascii_case(word)
}

/// `07` and `+7` are both the integer 7.
fn without_padding(word: &str) -> &str {
    let digits = word.trim_start_matches(['+', '0']);
    match digits.bytes().all(|byte| byte.is_ascii_digit()) {
        true if digits.is_empty() => &word[word.len().saturating_sub(1)..],
        true => digits,
        false => word,
    }
}
