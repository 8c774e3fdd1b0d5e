//! Seeded random networks against slow, obvious answers, and random damage to files.

use motenet_topologies::{
    Builder, Delay, Direction, Format, Graph, LinkProperties, LoadOptions, Topology,
};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::{parse, sketch};

const FORMATS: [(Format, &str); 4] = [
    (Format::Toml, "a.toml"),
    (Format::GraphMl, "a.graphml"),
    (Format::Dot, "a.dot"),
    (Format::Tossim, "a.txt"),
];

/// Each mote's eccentricity and the size of its component, by Floyd and Warshall.
fn eccentricities(n: usize, edges: &[(u32, u32)]) -> Vec<(u32, usize)> {
    const FAR: u32 = 1 << 20;
    let mut hops = vec![vec![FAR; n]; n];
    for &(a, b) in edges {
        (hops[a as usize][b as usize], hops[b as usize][a as usize]) = (1, 1);
    }
    (0..n).for_each(|mote| hops[mote][mote] = 0);
    for via in 0..n {
        let onward = hops[via].clone();
        for row in &mut hops {
            let first = row[via];
            row.iter_mut()
                .zip(&onward)
                .for_each(|(hops, onward)| *hops = (first + onward).min(*hops));
        }
    }
    let near = |row: &Vec<u32>| row.iter().copied().filter(|&hops| hops < FAR).collect::<Vec<_>>();
    hops.iter().map(near).map(|near| (*near.iter().max().unwrap(), near.len())).collect()
}

#[test]
fn the_diameter_is_exact() {
    let mut random = Random::seed_from_u64(1);
    for round in 0..1500 {
        // The large ones are rings with chords, which need the searches in batches.
        let n = if round % 100 == 0 { 330 } else { random.random_range(1..40) };
        let mut edges: Vec<_> =
            (0..n).map(|mote| (mote, (mote + 1) % n)).filter(|_| round % 2 == 0).collect();
        for _ in 0..random.random_range(0..=2 * n) {
            edges.push((random.random_range(0..n), random.random_range(0..n)));
        }
        let (graph, expected) =
            (Graph::from_edges(n as usize, edges.clone()), eccentricities(n as usize, &edges));
        let longest = |motes: &Vec<u32>| motes.iter().map(|&mote| expected[mote as usize].0).max();
        let by_component: Vec<_> = graph.components().members().iter().flat_map(longest).collect();
        assert_eq!(graph.diameters(), by_component, "{edges:?}");
        let first_largest = (0..expected.len()).rev().max_by_key(|&mote| expected[mote].1).unwrap();
        let reached = graph.distances(first_largest as u32);
        let in_largest = expected.iter().zip(reached).filter(|&(_, hops)| hops != u32::MAX);
        assert_eq!(
            graph.diameter(),
            in_largest.map(|(&(hops, _), _)| hops).max().unwrap(),
            "{edges:?}"
        );
    }
}

#[test]
fn the_diameter_is_exact_where_no_mote_is_central() {
    let mut random = Random::seed_from_u64(5);
    for _ in 0..60 {
        // Each mote is linked a few strides ahead, which makes thick rings and tori. Chords and gaps spoil the symmetry.
        let n = random.random_range(200..900);
        let strides = [1, random.random_range(1..40)];
        let mut edges: Vec<_> =
            (0..n).flat_map(|mote| strides.map(|stride| (mote, (mote + stride) % n))).collect();
        for _ in 0..random.random_range(0..4) {
            let (mote, gap) = (random.random_range(0..n), random.random_range(0..edges.len()));
            edges[gap] = (mote, (mote + random.random_range(2..60)) % n);
        }
        let graph = Graph::from_edges(n as usize, edges);
        let hops =
            graph.motes().flat_map(|mote| graph.distances(mote)).filter(|&hops| hops != u32::MAX);
        assert_eq!(Some(graph.max_diameter()), hops.max(), "{}", graph.spec());
    }
}

#[test]
fn the_diameter_of_a_band_is_exact() {
    let band = |n: u32, width: u32| {
        (0..n).flat_map(move |mote| (1..=width).map(move |stride| (mote, (mote + stride) % n)))
    };
    // The mote opposite is n / 2 places away, and a hop covers up to `width` of them.
    for (n, width) in [(5000, 25), (5001, 25), (5002, 25), (7200, 18), (7777, 30)] {
        let graph = Graph::from_edges(n as usize, band(n, width));
        assert_eq!(graph.diameter(), (n / 2).div_ceil(width), "{n} motes, {width} wide");
    }
    // A stretch without its longest links makes some pairs one hop farther apart than most.
    let mut random = Random::seed_from_u64(6);
    for width in [3, 6, 9, 10] {
        let (n, start) = (200 * width, random.random_range(0..100 * width));
        let gaps = start..start + random.random_range(1..2 * width);
        let is_kept = |&(a, b): &(u32, u32)| !gaps.contains(&a) || b != a + width;
        let graph = Graph::from_edges(n as usize, band(n, width).filter(is_kept));
        let hops = graph.motes().flat_map(|mote| graph.distances(mote));
        assert_eq!(Some(graph.diameter()), hops.max(), "{width} wide, gaps at {gaps:?}");
    }
}

#[test]
fn a_long_toml_list_keeps_its_links_and_lines() {
    let topology = crate::load("random:2000");
    let text = written(&topology, Format::Toml);
    assert_eq!(crate::read("a.toml", &text).two_way(), topology.two_way());
    let (start, end) = text.rsplit_once("to = ").unwrap();
    for wrong in ["too = ", "loss = 2, to = ", "to == "] {
        let error = parse("a.toml", &format!("{start}{wrong}{end}"), None).unwrap_err();
        assert_eq!(error.line(), Some(start.lines().count()), "{error}");
    }
}

#[test]
fn a_range_links_exactly_the_pairs_within_it() {
    let mut random = Random::seed_from_u64(2);
    for round in 0..200 {
        let mut coordinate =
            |axis| if axis == 2 && round % 2 == 0 { 0 } else { random.random_range(-12..12_i32) };
        let points: Vec<_> = (0..60).map(|_| [0, 1, 2].map(&mut coordinate)).collect();
        let range = random.random_range(1..12);
        let text: String =
            points.iter().zip(0..).map(|([x, y, z], id)| format!("{id} {x} {y} {z}\n")).collect();
        let is_near = |a: u32, b: u32| {
            (0..3)
                .map(|axis| (points[a as usize][axis] - points[b as usize][axis]).pow(2))
                .sum::<i32>()
                <= range * range
        };
        let expected: Vec<_> = (0..60)
            .flat_map(|a| (a + 1..60).map(move |b| (a, b)))
            .filter(|&(a, b)| is_near(a, b))
            .collect();
        assert_eq!(
            parse("a", &text, Some(range.into())).unwrap().two_way().edges().collect::<Vec<_>>(),
            expected
        );
    }
}

fn random_topology(random: &mut Random) -> Topology {
    const PIECES: [&str; 18] = [
        "<b>&\"", "=1+1", "'", "\\", "\\N", "\\n", "&amp;", " ", "\n", "\t", "é🙂", "node", "->",
        "#", "0", "7", "]]>", "'''",
    ];
    let name = |random: &mut Random| {
        (0..random.random_range(1..4)).map(|_| *PIECES.choose(random).unwrap()).collect::<String>()
    };
    let [named, placed, on_earth, directed, measured] = [(); 5].map(|()| random.random_bool(0.5));
    let mut builder = Builder::default();
    for _ in 0..random.random_range(1..12) {
        let key = if named { name(random) } else { random.random_range(0..99).to_string() };
        let mote = builder.mote(&key).unwrap();
        if random.random_bool(0.3) {
            builder.label(mote, &name(random));
            builder.noise_floor(mote, random.random_range(-110.0..-40.0)).unwrap();
        }
        let point = [(); 3]
            .map(|()| random.random_range(-80.0..80.0) * [0.0, 1e-9, 1.0].choose(random).unwrap());
        match (placed, on_earth) {
            (true, true) => builder.geographic_position(mote, point).unwrap(),
            (true, false) => builder.position(mote, point).unwrap(),
            _ => {}
        }
    }
    let n = builder.mote_count() as u32;
    for _ in 0..random.random_range(0..3 * n) {
        let [gain, loss, delay, weight] = [(); 4].map(|()| measured && random.random_bool(0.5));
        let properties = LinkProperties {
            gain: gain.then(|| random.random_range(-110.0..0.0)),
            loss: loss.then(|| f64::from(random.random_range(0..=5)) / 5.0),
            delay: delay.then(|| Delay {
                min: random.random_range(0..=2) * 500,
                max: random.random_range(2..9) * 500,
            }),
            weight: weight.then(|| random.random_range(-1e20..1e20)),
        };
        let direction =
            if directed && random.random() { Direction::OneWay } else { Direction::TwoWay };
        builder
            .link(random.random_range(0..n), random.random_range(0..n), direction, properties)
            .unwrap();
    }
    let range = (placed && random.random_bool(0.2)).then_some(60.0);
    builder
        .finish(&LoadOptions {
            range,
            undirected: random.random_bool(0.2),
            ..LoadOptions::default()
        })
        .unwrap()
}

fn written(topology: &Topology, format: Format) -> String {
    let mut bytes = Vec::new();
    topology.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_written_network_reads_back_the_same() {
    let mut random = Random::seed_from_u64(3);
    for _ in 0..500 {
        let topology = random_topology(&mut random);
        for (format, name) in FORMATS {
            let text = written(&topology, format);
            let back = crate::read(name, &text);
            assert_eq!(
                (back.two_way(), back.joined()),
                (topology.two_way(), topology.joined()),
                "{text}"
            );
            assert_eq!(back.ring(), topology.ring(), "{text}");
            if format == Format::Tossim {
                continue;
            }
            assert_eq!(
                (sketch(&back), back.disk()),
                (sketch(&topology), topology.disk()),
                "{text}"
            );
            for mote in topology.two_way().motes() {
                let facts = |of: &Topology| {
                    let mut links: Vec<_> = of.links_from(mote).collect();
                    links.sort_by_key(|link| link.to);
                    (of.key(mote).into_owned(), of.position(mote), of.noise_floor(mote), links)
                };
                assert_eq!(facts(&back), facts(&topology), "{text}");
            }
        }
    }
}

/// `MOTENET_FUZZ_ROUNDS` makes it a longer fuzzing run.
#[test]
fn a_damaged_file_is_read_or_refused_without_a_panic() {
    const SPLINTERS: [&str; 30] = [
        "\"",
        "\\",
        "[",
        "]",
        "{",
        "}",
        "<",
        ">",
        "(",
        "&",
        "#",
        "/*",
        "\n",
        "\r",
        "\t",
        ",",
        ";",
        " ",
        ":",
        "-",
        "->",
        "é",
        "\u{a0}",
        "NaN",
        "1e999",
        "0",
        "1",
        "x",
        "..",
        "subgraph ",
    ];
    let mut random = Random::seed_from_u64(4);
    let mut samples = vec![
        ("a.gml", include_str!("../../backbone.gml").to_owned()),
        ("a.csv", include_str!("../../office.csv").to_owned()),
        ("a.txt", include_str!("../../two-islands.edgelist").to_owned()),
    ];
    let small = [
        ("a.txt", "3\n7 8 9\n0 1 0\n1 0 1\n0 1 0\n"),
        ("a.txt", "5 6\n0 1\n1-2\n(2, 3)\n3->4\n4 0\n0 2\n"),
        ("a.csv", ",0,1\n0,5,6\n1,6,7\n"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 1\n1 2 0.5\n"),
        ("a.csv", ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n"),
        ("a.csv", "Title\n# src;dst\nfrom;to;loss;delay\n\"a\";b;0,5;1..2ms\n"),
        ("a.txt", "(0, 0) \"a b\" {'weight': 1}\n1\t2\t3\n"),
        (
            "a.dot",
            "digraph { node [label=<<b>x</b>>] a:n -> subgraph s { b, \"c\" + \"d\" } -> e [pos=\"1,2\"] /* c */ }",
        ),
        (
            "a.json",
            r#"{"nodes": [{"id": "a", "pos": [1, 2]}, {"id": 2}], "links": [{"source": "a", "target": 2}, [0, 1]]}"#,
        ),
        (
            "a.csc",
            "<simconf><radiomedium>DGRM<edge><source>1</source><dest>1</dest></edge></radiomedium><mote><id>1</id><x>1</x></mote></simconf>",
        ),
    ];
    let changing = [
        (
            "a.k7",
            "{\"node_count\": 3}\ndatetime,src,dst,channel,mean_rssi,pdr\n2024-05-01 10:00:00,0,1,11,-70,1\n2024-05-01T10:00:05.0,0,2,,,0.5\n",
        ),
        ("a.csv", "time,from,to,prr\n0,a,b,0.5\n1.5,b,a,1\n2,a,b,0\n"),
        ("a.csv", "id,time,x,y\na,0,1,1\nb,0,2,2\na,5,9,9\n"),
        ("a.dat", "0 0 1 1\n1 0 2 2\n0 1.5 9 9\n"),
        ("a.movements", "0 1 1 5 9 9\n2 3 3\n"),
        (
            "a.tcl",
            "$node_(0) set X_ 1\n$node_(1) set Y_ 2\n$ns_ at 1 \"$node_(0) setdest 9 9 2\"\n",
        ),
    ];
    let other_tools = crate::other_tools::files(3, &[(0, 1), (1, 2)]);
    samples.extend(changing.map(|(name, text)| (name, text.to_owned())));
    samples.extend(other_tools);
    samples.extend([
        ("a.pos", "#####----- start of node posiitons\n1.0, 2.0, 0.0\n3, 4, 0\n".to_owned()),
        ("a.csc", crate::simulation("LogisticLoss<awgn_sigma>1</awgn_sigma>", &[0.0, 9.0], "")),
    ]);
    samples.extend(small.map(|(name, text)| (name, text.to_owned())));
    samples.extend(
        FORMATS.map(|(format, name)| (name, written(&random_topology(&mut random), format))),
    );
    let rounds =
        std::env::var("MOTENET_FUZZ_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for _ in 0..rounds {
        let (name, mut text) = samples.choose(&mut random).unwrap().clone();
        for _ in 0..random.random_range(1..6) {
            let start = text.floor_char_boundary(random.random_range(0..=text.len()));
            let end = text
                .floor_char_boundary(start + [0, 0, 1, 2, 8, 1000].choose(&mut random).unwrap());
            text.replace_range(
                start..end,
                if random.random_bool(0.7) { SPLINTERS.choose(&mut random).unwrap() } else { "" },
            );
        }
        let range = random.random_bool(0.3).then_some(7.0);
        match std::panic::catch_unwind(|| parse(name, &text, range))
            .unwrap_or_else(|_| panic!("{name}: {text:?}"))
        {
            Ok(topology) => {
                accepted += 1;
                assert_eq!(topology.at(3_000_000, 1).unwrap().len(), topology.len(), "{text:?}");
                let back = crate::read("b.toml", &written(&topology, Format::Toml));
                assert_eq!(back.summary(), topology.summary(), "{text:?}");
            }
            Err(error) => assert!(
                error.line().is_none_or(|line| line <= text.split(['\n', '\r']).count()),
                "{error}"
            ),
        }
    }
    assert!(accepted > rounds / 20);
}
