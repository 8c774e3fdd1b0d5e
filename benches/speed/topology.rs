//! Reading, measuring, converting and drawing networks. The peer is networkx, which `python3` must have.

use std::fs;

use motenet_topologies::{LoadOptions, Topology};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::harness::Bench;
use crate::job::Job;

const LINKS: usize = 1_000_000;

pub fn time(bench: &mut Bench) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    reading(bench, &mut random);
    diameters(bench, &mut random);
    drawing(bench);
    refusing(bench);
}

fn save(bench: &Bench, name: &str, pieces: impl IntoIterator<Item = String>) {
    fs::write(bench.folder().join(name), pieces.into_iter().collect::<String>())
        .expect("an input file");
}

fn save_links(bench: &Bench, name: &str, links: impl IntoIterator<Item = (usize, usize)>) {
    save(bench, name, links.into_iter().map(|(a, b)| format!("{a} {b}\n")));
}

fn reading(bench: &mut Bench, random: &mut impl Rng) {
    for (name, links) in [("tenth.txt", LINKS / 10), ("links.txt", LINKS)] {
        let mut mote = || random.random_range(0..links / 5);
        save_links(bench, name, (0..links).map(|_| (mote(), mote())));
    }
    for name in ["links.graphml", "links.dot", "links.toml", "gains.txt"] {
        bench.motenet(&format!("topology links.txt --no-diameter --to {name}"));
    }
    let reading = |name| format!("topology {name} --no-diameter --json");
    let read = |bench: &mut Bench, name| bench.motenet(&reading(name));
    for (name, reader) in [("links.txt", "read_edgelist"), ("links.graphml", "read_graphml")] {
        let script = format!("import networkx; print(len(networkx.{reader}('{name}')))");
        let peer = Job::command(&format!("networkx.{reader}"), "python3", ["-c", &script]);
        let times = bench.pairs([Job::motenet(&reading(name)), peer]).figure(|ours, peer| {
            let motes = ours.count("/nodes");
            assert_eq!(peer.stdout.trim().parse(), Ok(motes), "both read the same motes");
            ours.times(peer)
        });
        bench.at_least(&format!("times networkx on {name}"), times, 10.0);
    }
    for name in ["links.dot", "links.toml", "gains.txt"] {
        read(bench, name);
    }
    let [tenth, whole] = ["tenth.txt", "links.txt"].map(|name| {
        let path = bench.folder().join(name).display().to_string();
        let load = || Topology::load(&path, &LoadOptions::default()).expect("an edge list");
        bench.library(&format!("{name} through the library"), load).seconds
    });
    bench.figure("times as long for ten times the links", whole / tenth);

    let mut coordinate = || random.random_range(0.0..1000.0);
    save(
        bench,
        "places.txt",
        (0..1_000_000).map(|_| format!("{:.3} {:.3}\n", coordinate(), coordinate())),
    );
    read(bench, "places.txt --range 1.5");
}

fn diameters(bench: &mut Bench, random: &mut impl Rng) {
    // The peers of a router are mostly the old, well linked ones. This is ten times the Internet of 2000.
    let mut older = |mote: usize| (mote, (mote as f64 * random.random::<f64>().powi(3)) as usize);
    save_links(bench, "internet.txt", (1..65_000).flat_map(|mote| [older(mote), older(mote)]));
    let mut mote = || random.random_range(0..65_000);
    save_links(bench, "uniform.txt", (0..130_000).map(|_| (mote(), mote())));
    let around = |mote: usize| {
        [(mote, mote / 1000 * 1000 + (mote + 1) % 1000), (mote, (mote + 1000) % 1_000_000)]
    };
    save_links(bench, "torus.txt", (0..1_000_000).flat_map(around));

    for (spec, diameter) in
        [("ring:1000000", 500_000.0), ("grid:1000x1000", 1998.0), ("torus.txt", 1000.0)]
    {
        let timing = bench.motenet(&format!("topology {spec} --json"));
        assert_eq!(timing.count("/diameter"), diameter);
        bench.at_most("seconds for a million motes and their diameter", timing.seconds, 10.0);
    }
    for spec in ["random:1000000", "internet.txt", "uniform.txt"] {
        bench.motenet(&format!("topology {spec}"));
    }
}

fn drawing(bench: &mut Bench) {
    for spec in ["tree:200", "internet.txt", "grid:1000x1000"] {
        for format in ["svg", "png"] {
            bench.motenet(&format!("topology {spec} --no-diameter --draw network.{format}"));
        }
    }
}

fn refusing(bench: &mut Bench) {
    let options = LoadOptions::default();
    let nested = [
        ("a.json", "", "["),
        ("a.gml", "graph [", " a ["),
        ("a.dot", "graph ", "{"),
        ("a.graphml", "<graphml>", "<a>"),
        ("a.toml", "topology_format = 1\nlinks = ", "["),
    ];
    let files =
        nested.map(|(name, start, open)| (name, format!("{start}{}", open.repeat(200_000))));
    let timing = bench.library("200,000 brackets in five formats, and complete:5000000", || {
        assert!(
            files
                .iter()
                .all(|(name, text)| Topology::parse(text.as_bytes(), name, &options).is_err())
        );
        assert!(Topology::load("complete:5000000", &options).is_err());
    });
    bench.at_most("seconds to refuse them all", timing.seconds, 1.0);
}
