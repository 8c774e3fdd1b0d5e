//! GraphML, with the labels and geometry that yEd adds. Nested graphs are flattened.

use std::borrow::Cow;

use super::attributes::{
    Attributes, Declarations, LinkAttributes, MoteAttributes, graph_attribute,
};
use super::xml::{Document, Element};
use super::{LATER_GRAPHS, UNLISTED_MOTES, values};
use crate::error::{Error, Result};
use crate::{Builder, Direction};

pub(crate) fn read(document: &mut Document, builder: &mut Builder) -> Result<()> {
    let mut reader = Reader {
        document,
        builder,
        keys: Declarations::default(),
        mote_defaults: MoteAttributes::default(),
        link_defaults: LinkAttributes::default(),
        listed: Vec::new(),
    };
    let mut found = false;
    while let Some(element) = reader.document.child()? {
        match element.name() {
            "key" => reader.key(&element)?,
            "graph" if found => {
                reader.builder.note(LATER_GRAPHS);
                reader.document.skip()?;
            }
            "graph" => {
                found = true;
                reader.graph(&element, Direction::TwoWay)?;
            }
            _ => reader.document.skip()?,
        }
    }
    if reader.listed.iter().filter(|&&listed| listed).count() < reader.builder.mote_count() {
        reader.builder.note(UNLISTED_MOTES);
    }
    if found {
        Ok(())
    } else {
        Err(Error::new("expected a <graph> element, and the file has none"))
    }
}

struct Reader<'a, 'b> {
    document: &'b mut Document<'a>,
    builder: &'b mut Builder,
    keys: Declarations,
    mote_defaults: MoteAttributes,
    link_defaults: LinkAttributes,
    /// Which motes have had a `<node>`. An edge may come first.
    listed: Vec<bool>,
}

impl Reader<'_, '_> {
    fn key(&mut self, element: &Element) -> Result<()> {
        let [id, name, domain] = element.attributes(["id", "attr.name", "for"])?;
        let id = id.ok_or_else(|| Error::new("expected an id on this <key>"))?;
        let name = name.as_deref().unwrap_or(&id);
        self.keys.add(&id, name);
        while let Some(child) = self.document.child()? {
            let text = self.document.content()?;
            let applies_to = |kind| {
                child.name() == "default"
                    && domain.as_deref().is_none_or(|to| to == kind || to == "all")
            };
            if applies_to("node") {
                self.mote_defaults.offer(name, &text, self.builder);
            }
            if applies_to("edge") {
                self.link_defaults.offer(name, &text, self.builder);
            }
        }
        Ok(())
    }

    fn graph(&mut self, element: &Element, inherited: Direction) -> Result<()> {
        let [default] = element.attributes(["edgedefault"])?;
        let direction = direction(default, inherited);
        while let Some(child) = self.document.child()? {
            match child.name() {
                "edge" => self.edge(&child, direction)?,
                "node" => self.node(&child, direction)?,
                "data" => {
                    graph_attribute(&key_of(&child)?, &self.document.content()?, self.builder)?;
                }
                "hyperedge" => {
                    return Err(Error::new(
                        "expected <edge>: a link joins two motes, so <hyperedge> is not read",
                    ));
                }
                _ => self.document.skip()?,
            }
        }
        Ok(())
    }

    fn node(&mut self, element: &Element, direction: Direction) -> Result<()> {
        let offset = self.document.offset;
        let [Some(id)] = element.attributes(["id"])? else {
            return Err(Error::new("expected an id on this <node>"));
        };
        let mote = self.builder.mote(&id)?;
        self.listed.resize(self.builder.mote_count(), false);
        if std::mem::replace(&mut self.listed[mote as usize], true) {
            self.builder.note("some nodes share an id, and were read as one mote");
        }
        let mut attributes = self.mote_defaults.clone();
        let mut drawn = Drawn::default();
        while let Some(child) = self.document.child()? {
            match child.name() {
                "data" => {
                    let mut text = Cow::default();
                    while let Some(graphics) = self.document.child_after_text(Some(&mut text))? {
                        drawn.read(graphics, self.document)?;
                    }
                    self.keys.offer(&key_of(&child)?, &text, &mut attributes, self.builder);
                }
                "graph" => self.graph(&child, direction)?,
                _ => self.document.skip()?,
            }
        }
        if let Some([x, y]) = drawn.centre.filter(|_| !attributes.is_placed()) {
            attributes.position = [Some(x), Some(y), None];
            self.builder.y_points_down();
        }
        attributes.label = drawn.label.or(attributes.label);
        attributes.apply(mote, self.builder).map_err(|error| error.at(self.document.text, offset))
    }

    fn edge(&mut self, element: &Element, default: Direction) -> Result<()> {
        let offset = self.document.offset;
        let [Some(source), Some(target), directed] =
            element.attributes(["source", "target", "directed"])?
        else {
            return Err(Error::new("expected a source and a target on this <edge>"));
        };
        let (source, target) = (self.builder.mote(&source)?, self.builder.mote(&target)?);
        let mut link = self.link_defaults;
        while let Some(child) = self.document.child()? {
            match child.name() {
                "data" => {
                    let text = self.document.content()?;
                    self.keys.offer(&key_of(&child)?, &text, &mut link, self.builder);
                }
                "graph" => self.graph(&child, default)?,
                _ => self.document.skip()?,
            }
        }
        let added = link.add(source, target, direction(directed, default), self.builder);
        added.map_err(|error| error.at(self.document.text, offset))
    }
}

fn key_of<'a>(data: &'a Element) -> Result<Cow<'a, str>> {
    let [key] = data.attributes(["key"])?;
    Ok(key.unwrap_or_default())
}

fn direction(attribute: Option<Cow<str>>, default: Direction) -> Direction {
    attribute.map_or(default, |flag| Direction::one_way_if(values::is_true(&flag)))
}

/// What yEd shows of a node. Where it has several labels or shapes, the first stands.
#[derive(Default)]
struct Drawn {
    label: Option<String>,
    centre: Option<[f64; 2]>,
}

impl Drawn {
    /// Reads an element and everything in it.
    fn read<'a>(&mut self, graphics: Element<'a>, document: &mut Document<'a>) -> Result<()> {
        let depth = document.depth;
        let mut next = Some(graphics);
        while let Some(element) = next {
            match element.name() {
                "Geometry" => self.place(element.attributes(["x", "y", "width", "height"])?),
                "RectD" => self.place(element.attributes(["X", "Y", "Width", "Height"])?),
                "NodeLabel" | "Label.Text" => self.name(&document.content()?),
                "Label" => {
                    element.attributes(["Text"])?.iter().flatten().for_each(|text| self.name(text))
                }
                _ => {}
            }
            next = document.descendant(depth)?;
        }
        Ok(())
    }

    fn place(&mut self, bounds: [Option<Cow<str>>; 4]) {
        if let [Some(x), Some(y), width, height] = bounds.map(|text| values::number(&text?)) {
            self.centre
                .get_or_insert([x + width.unwrap_or(0.0) / 2.0, y + height.unwrap_or(0.0) / 2.0]);
        }
    }

    fn name(&mut self, text: &str) {
        if self.label.is_none() && !text.trim().is_empty() {
            self.label = Some(text.to_owned());
        }
    }
}
