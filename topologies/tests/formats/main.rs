//! The readers, writers and generators, through the public interface.

mod bad_input;
mod fragility;
mod generators;
mod graph_formats;
mod misreadings;
mod movement;
mod other_tools;
mod properties;
mod quality;
mod tables;
mod traces;

use motenet_topologies::{Error, LoadOptions, Topology};

fn parse(name: &str, text: &str, range: Option<f64>) -> Result<Topology, Error> {
    Topology::parse(text.as_bytes(), name, &LoadOptions { range, ..LoadOptions::default() })
}

/// Reads a table with `--columns`.
fn with_columns(text: &str, columns: &str, range: Option<f64>) -> Result<Topology, Error> {
    let options = LoadOptions { columns: Some(columns.into()), range, ..LoadOptions::default() };
    Topology::parse(text.as_bytes(), "a.txt", &options)
}

/// A Cooja simulation with this medium, motes 1, 2 and so on at these places along x, and these plugins.
fn simulation(medium: &str, places: &[f64], plugins: &str) -> String {
    let mote = |(x, id)| {
        format!(
            "<mote><interface_config><pos x='{x}' y='0' z='2'/><id>{id}</id></interface_config></mote>"
        )
    };
    let motes: String = places.iter().zip(1..).map(mote).collect();
    format!(
        "<simconf><simulation><radiomedium>org.contikios.cooja.radiomediums.{medium}</radiomedium>{motes}</simulation>{plugins}</simconf>"
    )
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
