//! Node-link JSON, as networkx, d3 and vis.js write it.
//!
//! Values stay slices of the file until they are needed, which gives errors their line and keeps 64-bit ids exact.

use std::borrow::Cow;
use std::fmt;

use hashbrown::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::attributes::{Attributes, LinkAttributes, MoteAttributes};
use super::{UNLISTED_MOTES, too_deep, unsupported, values};
use crate::error::{Error, Result};
use crate::limits::MAX_DEPTH;
use crate::{Builder, Direction};

/// Members whose own members are read as if they were their parent's.
const WRAPPERS: [&str; 6] =
    ["data", "attributes", "properties", "metadata", "position", "location"];
const ID: [&str; 3] = ["id", "key", "node_id"];
const SOURCE: [&str; 3] = ["source", "from", "src"];
const TARGET: [&str; 3] = ["target", "to", "dst"];

/// Other formats in JSON: a member that only they have, their name, and what to do.
const OTHERS: [(&str, &str, &str); 5] = [
    ("\"FeatureCollection\"", "GeoJSON", "export its points as a table of name,longitude,latitude"),
    ("\"ieeeAddr\"", "a Zigbee2MQTT map", "ask Zigbee2MQTT for the graphviz map"),
    (
        "\"NODE_TYPES\"",
        "a TSCH-Sim configuration",
        "give its k7 trace, or its links as a table of from,to,rssi,prr",
    ),
    ("\"nodeinfo\"", "an old meshviewer list of nodes", "give the map's meshviewer.json"),
    ("\"batadv\"", "an old meshviewer graph", "give the map's meshviewer.json"),
];

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<()> {
    let outcome = read_node_link(text, builder);
    if outcome.is_ok() && !builder.links.ends.is_empty() {
        return outcome;
    }
    match OTHERS.iter().find(|(mark, ..)| text.contains(mark)) {
        Some((_, format, advice)) => Err(unsupported(format, advice).on_line(1)),
        None => outcome,
    }
}

fn read_node_link(text: &str, builder: &mut Builder) -> Result<()> {
    refuse_deep_nesting(text)?;
    let parsed = match is_list_of_objects(text) {
        true => serde_json::from_str(text).map(Object::around_list),
        false => serde_json::from_str(text),
    };
    let mut graph: Object = parsed.map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let found = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
        Error::expected(&format!("node-link JSON ({cause})"), found).on_line(error.line().max(1))
    })?;
    if graph.get(&["nodes", "links", "edges"]).is_none() {
        graph.flatten(&["graph", "elements", "data"]);
    }
    let (nodes, links) = (graph.get(&["nodes", "vertices"]), graph.get(&["links", "edges"]));
    if links.is_none() && (nodes.is_none() || graph.get(&["adjacency"]).is_some()) {
        return Err(
            Error::new("expected an object with \"nodes\", and \"links\" or \"edges\"").on_line(1)
        );
    }
    if links.is_none() {
        builder.note("the file has no \"links\" or \"edges\"");
    }
    // graphology says so in its options.
    graph.flatten(&["options"]);
    let directed =
        graph.get(&["directed", "type"]).is_some_and(|flag| values::is_true(&scalar(flag)));
    let mut reader =
        Reader { text, builder, by_name: HashMap::new(), by_place: Vec::new(), directed };
    let (nodes, links) = (reader.items(nodes)?, reader.items(links)?);
    let has_ids = reader.nodes(&nodes)?;
    reader.links(&links, has_ids)?;
    // meshnet-lab's copies of Freifunk maps, which have `source_tq`, put the latitude in x and the longitude in y.
    if links.first().is_some_and(|link| link.1.get().contains("\"source_tq\"")) {
        builder.take_positions_as_degrees();
    }
    Ok(())
}

/// A list of lists could be links or a matrix, and is refused.
fn is_list_of_objects(text: &str) -> bool {
    text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// serde_json has no limit for the values that it leaves unparsed.
fn refuse_deep_nesting(text: &str) -> Result<()> {
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    let too_far = text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
        depth > MAX_DEPTH as i64
    });
    too_far.map_or(Ok(()), |offset| Err(too_deep().at(text, offset)))
}

/// An element of a list, or a member of an object with its name.
type Item<'a> = (Option<Cow<'a, str>>, &'a RawValue);

struct Reader<'a, 'b> {
    text: &'a str,
    builder: &'b mut Builder,
    /// Motes by their names, for files whose links use those.
    by_name: HashMap<Cow<'a, str>, u32>,
    /// The mote of each entry in the list of nodes.
    by_place: Vec<u32>,
    directed: bool,
}

impl<'a> Reader<'a, '_> {
    fn items(&self, collection: Option<&'a RawValue>) -> Result<Vec<Item<'a>>> {
        let Some(collection) = collection else { return Ok(Vec::new()) };
        match (list(collection), Object::of(collection)) {
            (Some(list), _) => Ok(list.iter().map(|&value| (None, value)).collect()),
            (_, Some(Object(members))) => {
                Ok(members.into_iter().map(|(name, value)| (Some(name), value)).collect())
            }
            _ => Err(self.blame(Error::expected("a list", collection.get()), collection)),
        }
    }

    /// Adds the motes, and returns whether they have ids.
    fn nodes(&mut self, nodes: &[Item<'a>]) -> Result<bool> {
        let mut has_ids = None;
        for node in nodes {
            self.node(node, &mut has_ids).map_err(|error| self.blame(error, node.1))?;
        }
        Ok(has_ids.unwrap_or(true))
    }

    fn node(&mut self, (name, value): &Item<'a>, has_ids: &mut Option<bool>) -> Result<()> {
        let mut attributes = MoteAttributes::default();
        let mut object = Object::of(value);
        let id = match &mut object {
            Some(object) => {
                object.flatten(&WRAPPERS);
                object.offer_to(&mut attributes, &[&ID], self.builder);
                object.get(&ID).map(scalar).or(name.clone())
            }
            None => Some(scalar(value)),
        };
        let mote = match (*has_ids.get_or_insert(id.is_some()), id) {
            (true, Some(id)) => {
                if self.builder.find(&id).is_some() {
                    self.builder.note("some nodes share an id, and were read as one mote");
                }
                self.builder.mote(&id)?
            }
            (true, None) => {
                return Err(Error::new("expected an \"id\" in this node, as in the first"));
            }
            (false, _) => self.builder.unnamed_mote()?,
        };
        if let Some(name) =
            object.as_ref().and_then(|object| object.get(&["name"]).or(object.get(&["label"])))
        {
            let name = scalar(name);
            if !self.by_name.contains_key(&*name) {
                self.by_name.insert(name, mote);
            }
        }
        self.by_place.push(mote);
        attributes.apply(mote, self.builder)
    }

    fn links(&mut self, items: &[Item<'a>], has_ids: bool) -> Result<()> {
        let mut links = Vec::with_capacity(items.len());
        for (_, value) in items {
            links.push(self.link(value).map_err(|error| self.blame(error, value))?);
        }
        // d3 and early networkx refer to a node by its place in the list.
        let listed = self.builder.mote_count();
        let by_place = std::mem::take(&mut self.by_place);
        let index = |end: &RawValue| by_place.get(end.get().parse::<usize>().ok()?).copied();
        let all_ends = |test: &dyn Fn(&RawValue) -> bool| {
            links.iter().all(|([source, target], ..)| test(source) && test(target))
        };
        let by_id = has_ids && all_ends(&|end| self.builder.find(&scalar(end)).is_some());
        let by_index = !by_id && all_ends(&|end| index(end).is_some());
        for ((_, value), (ends, direction, properties)) in items.iter().zip(&links) {
            let mut add = || {
                let [source, target] = ends.map(|end| match index(end).filter(|_| by_index) {
                    Some(mote) => Ok(mote),
                    None => self.named(&scalar(end), has_ids),
                });
                properties.add(source?, target?, *direction, self.builder)
            };
            add().map_err(|error| self.blame(error, value))?;
        }
        if listed > 0 && self.builder.mote_count() > listed {
            self.builder.note(UNLISTED_MOTES);
        }
        Ok(())
    }

    fn named(&mut self, name: &str, has_ids: bool) -> Result<u32> {
        let by_id = self.builder.find(name).filter(|_| has_ids);
        match by_id.or_else(|| self.by_name.get(name).copied()) {
            Some(mote) => Ok(mote),
            None if has_ids => self.builder.mote(name),
            None => Err(Error::expected("the name of a node, or its place in \"nodes\"", name)),
        }
    }

    fn link(
        &mut self,
        value: &'a RawValue,
    ) -> Result<([&'a RawValue; 2], Direction, LinkAttributes)> {
        let (mut properties, mut directed) = (LinkAttributes::default(), self.directed);
        let ends = match (Object::of(value), list(value).as_deref()) {
            (Some(mut object), _) => {
                object.flatten(&WRAPPERS);
                object.rename_olsr_qualities();
                object.offer_to(&mut properties, &[&SOURCE, &TARGET, &["directed"]], self.builder);
                directed = object.get(&["directed"]).map_or(directed, |flag| flag.get() == "true");
                object.get(&SOURCE).zip(object.get(&TARGET))
            }
            (_, Some(&[source, target])) => Some((source, target)),
            (_, Some(&[source, target, weight])) => {
                properties.offer("weight", &scalar(weight), self.builder);
                Some((source, target))
            }
            _ => None,
        };
        let ends = ends.ok_or_else(|| {
            Error::new("expected \"source\" and \"target\", or \"from\" and \"to\", in this link")
        })?;
        // A running d3 simulation replaces each end by its node.
        let reference = |end| {
            Object::of(end).and_then(|node| node.get(&["id", "index", "name"])).unwrap_or(end)
        };
        let direction = Direction::one_way_if(directed);
        Ok(([ends.0, ends.1].map(reference), direction, properties))
    }

    fn blame(&self, error: Error, value: &RawValue) -> Error {
        error.at_part(self.text, value.get())
    }
}

/// A string's contents, or any other value as it is written but for spaces: networkx allows a list as an id.
fn scalar(value: &RawValue) -> Cow<'_, str> {
    let text = value.get();
    match text.as_bytes().first() {
        Some(b'"') => serde_json::from_str(text).map_or(text.into(), |Text(text)| text),
        Some(b'[' | b'{') => text.split_whitespace().collect::<String>().into(),
        _ => values::id(text),
    }
}

fn list(value: &RawValue) -> Option<Vec<&RawValue>> {
    value.get().starts_with('[').then(|| serde_json::from_str(value.get()).ok())?
}

#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members, in order.
struct Object<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Object<'a> {
    fn of(value: &'a RawValue) -> Option<Self> {
        value.get().starts_with('{').then(|| serde_json::from_str(value.get()).ok())?
    }

    /// A file that is a bare list holds links, or else nodes.
    fn around_list(value: &'a RawValue) -> Self {
        let is_link = |item: &RawValue| {
            Object::of(item).is_some_and(|mut item| {
                item.flatten(&WRAPPERS);
                item.get(&SOURCE).is_some()
            })
        };
        let has_links = list(value).unwrap_or_default().into_iter().any(is_link);
        Self(vec![(if has_links { "links" } else { "nodes" }.into(), value)])
    }

    /// The member with the first of these names that is present and not null, in any letter case.
    fn get(&self, names: &[&str]) -> Option<&'a RawValue> {
        let find = |name: &&str| {
            self.0
                .iter()
                .find(|(key, value)| key.eq_ignore_ascii_case(name) && value.get() != "null")
        };
        names.iter().find_map(find).map(|&(_, value)| value)
    }

    /// Adds the members of the members with these names.
    fn flatten(&mut self, names: &[&str]) {
        for name in names {
            if let Some(inner) = self.get(&[name]).and_then(Self::of) {
                self.0.extend(inner.0);
            }
        }
    }

    /// OLSR's pair of qualities are the deliveries from the neighbour and to it.
    fn rename_olsr_qualities(&mut self) {
        let place = |names: [&str; 2]| self.0.iter().position(|(key, _)| names.contains(&&**key));
        if let Some(there) = place(["neighbor_link_quality", "nlq"])
            && let Some(back) = place(["link_quality", "lq"])
        {
            (self.0[there].0, self.0[back].0) = ("source_tq".into(), "target_tq".into());
        }
    }

    /// Offers every member but those named in `structure`, which the caller reads.
    fn offer_to(
        &self,
        attributes: &mut dyn Attributes,
        structure: &[&[&str]],
        builder: &mut Builder,
    ) {
        for (name, value) in self.0.iter().filter(|(_, value)| value.get() != "null") {
            let is_in = |names: &[&str]| values::is_any(name, names);
            match value.get().starts_with('{') {
                _ if structure.iter().any(|names| is_in(names)) => {}
                true if is_in(&WRAPPERS) => {}
                true => builder.unused(name),
                false => attributes.offer(name, &scalar(value), builder),
            }
        }
    }
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with \"nodes\" and \"links\"")
    }

    fn visit_map<A: MapAccess<'a>>(
        mut self,
        mut members: A,
    ) -> std::result::Result<Self, A::Error> {
        while let Some((Text(name), value)) = members.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}
