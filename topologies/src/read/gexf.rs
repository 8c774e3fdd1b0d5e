//! Gephi's GEXF, in any version. Nested nodes are flattened.

use super::UNLISTED_MOTES;
use super::attributes::{Attributes, Declarations, LinkAttributes, MoteAttributes};
use super::xml::{Document, Element};
use crate::error::{Error, Result};
use crate::{Builder, Direction};

const DYNAMIC_GRAPH: &str =
    "the graph changes over time, and every node and edge that it ever has was read";

pub(crate) fn read(document: &mut Document, builder: &mut Builder) -> Result<()> {
    let (mut motes, mut links) =
        (Class::<MoteAttributes>::default(), Class::<LinkAttributes>::default());
    let (mut direction, mut listed) = (Direction::TwoWay, 0);
    while let Some(element) = document.descendant(1)? {
        match element.name() {
            "graph" => {
                let [kind, mode] = element.attributes(["defaultedgetype", "mode"])?;
                direction = direction_of(kind.as_deref(), direction);
                if mode.as_deref() == Some("dynamic") {
                    builder.note(DYNAMIC_GRAPH);
                }
            }
            "attributes" => match element.attributes(["class"])?[0].as_deref() {
                Some("edge") => links.declare(document, builder)?,
                _ => motes.declare(document, builder)?,
            },
            "nodes" | "edges" => {}
            "node" => listed += node(&element, &motes, document, builder)?,
            "edge" => {
                let offset = document.offset;
                let [Some(source), Some(target), kind, weight] =
                    element.attributes(["source", "target", "type", "weight"])?
                else {
                    return Err(Error::new("expected a source and a target on this <edge>"));
                };
                let (source, target) = (builder.mote(&source)?, builder.mote(&target)?);
                let (mut link, depth) = (links.defaults, document.depth);
                link.offer("weight", &weight.unwrap_or_default(), builder);
                while let Some(child) = document.descendant(depth)? {
                    links.offer(&child, &mut link, builder)?;
                }
                link.add(source, target, direction_of(kind.as_deref(), direction), builder)
                    .map_err(|error| error.at(document.text, offset))?;
            }
            _ => document.skip()?,
        }
    }
    if listed < builder.mote_count() {
        builder.note(UNLISTED_MOTES);
    }
    Ok(())
}

/// Reads a node, and returns how many it is with those inside it.
fn node(
    element: &Element,
    class: &Class<MoteAttributes>,
    document: &mut Document,
    builder: &mut Builder,
) -> Result<usize> {
    let (offset, depth) = (document.offset, document.depth);
    let [Some(id), label] = element.attributes(["id", "label"])? else {
        return Err(Error::new("expected an id on this <node>"));
    };
    let (mote, mut attributes, mut count) = (builder.mote(&id)?, class.defaults.clone(), 1);
    attributes.offer("label", &label.unwrap_or_default(), builder);
    while let Some(child) = document.descendant(depth)? {
        match child.name() {
            "node" => count += node(&child, class, document, builder)?,
            "edge" => return Err(Error::new("expected this <edge> in the graph's own <edges>")),
            "position" if !attributes.is_placed() => {
                for (axis, value) in ["x", "y", "z"].iter().zip(child.attributes(["x", "y", "z"])?)
                {
                    attributes.offer(axis, &value.unwrap_or_default(), builder);
                }
            }
            _ => class.offer(&child, &mut attributes, builder)?,
        }
    }
    attributes.apply(mote, builder).map_err(|error| error.at(document.text, offset))?;
    Ok(count)
}

fn direction_of(kind: Option<&str>, default: Direction) -> Direction {
    kind.map_or(default, |kind| Direction::one_way_if(kind.eq_ignore_ascii_case("directed")))
}

/// The attributes that are declared for nodes, or for edges.
#[derive(Default)]
struct Class<T> {
    titles: Declarations,
    defaults: T,
}

impl<T: Attributes> Class<T> {
    fn declare(&mut self, document: &mut Document, builder: &mut Builder) -> Result<()> {
        let (depth, mut title) = (document.depth, String::new());
        while let Some(element) = document.descendant(depth)? {
            if element.name() == "default" {
                self.defaults.offer(&title, &document.content()?, builder);
            } else if let [Some(id), own] = element.attributes(["id", "title"])? {
                title = own.as_deref().unwrap_or(&id).into();
                self.titles.add(&id, &title);
            }
        }
        Ok(())
    }

    /// Takes the element's value, if it is an `<attvalue>`.
    fn offer(&self, element: &Element, attributes: &mut T, builder: &mut Builder) -> Result<()> {
        if element.name() == "attvalue" {
            let [key, old_key, value] = element.attributes(["for", "id", "value"])?;
            let key = key.or(old_key).unwrap_or_default();
            self.titles.offer(&key, &value.unwrap_or_default(), attributes, builder);
        }
        Ok(())
    }
}
