//! The readers, writers and generators, through the public interface.

mod bad_input;
mod generators;
mod graph_formats;
mod properties;
mod tables;

use motenet_topologies::{Error, LoadOptions, Topology};

fn parse(name: &str, text: &str, range: Option<f64>) -> Result<Topology, Error> {
    Topology::parse(text.as_bytes(), name, &LoadOptions { range, ..LoadOptions::default() })
}

#[track_caller]
fn read(name: &str, text: &str) -> Topology {
    parse(name, text, None).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn load(spec: &str) -> Topology {
    Topology::load(spec, &LoadOptions::default()).unwrap()
}

/// The network by its names: `a-b` is a two-way link, `a>b` a one-way link, and `a` a mote with neither.
fn sketch(topology: &Topology) -> String {
    let graph = topology.joined();
    let links =
        graph.edges().map(|(a, b)| match (topology.reaches(a, b), topology.reaches(b, a)) {
            (true, true) => format!("{}-{}", topology.name(a), topology.name(b)),
            (true, false) => format!("{}>{}", topology.name(a), topology.name(b)),
            _ => format!("{}>{}", topology.name(b), topology.name(a)),
        });
    let alone = graph
        .motes()
        .filter(|&mote| graph.degree(mote) == 0)
        .map(|mote| topology.name(mote).into_owned());
    links.chain(alone).collect::<Vec<_>>().join(" ")
}

/// Checks each text against its sketch, and reports all that differ.
#[track_caller]
fn assert_sketches(name: &str, range: Option<f64>, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(text, expected)| {
        let found = parse(name, text, range)
            .map_or_else(|error| error.to_string(), |topology| sketch(&topology));
        (found != *expected)
            .then(|| format!("{text:?}\n  expected {expected}\n  found    {found}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
