use motenet_topologies::{GENERATORS, LoadOptions, Topology};

use crate::load;

#[test]
fn generators_have_their_textbook_shapes() {
    let cases = [
        ("ring:1", 1, 0, 0),
        ("ring:2", 2, 1, 1),
        ("ring:9", 9, 9, 4),
        ("line:9", 9, 8, 8),
        ("grid:4x3", 12, 17, 5),
        ("grid:31x31", 961, 1860, 60),
        ("grid:7", 7, 8, 4),
        ("star:7", 7, 6, 2),
        ("tree:15", 15, 14, 6),
        ("complete:5", 5, 10, 1),
        ("edges:5:0-1,1-2", 5, 2, 2),
        ("edges:3: 0 - 1, 1-0, 2-2,", 3, 1, 1),
        ("edges:1", 1, 0, 0),
    ];
    for (spec, nodes, links, diameter) in cases {
        let summary = load(spec).summary();
        assert_eq!(
            (summary.nodes, summary.links, summary.diameter),
            (nodes, links, diameter),
            "{spec}"
        );
    }
    assert_eq!(
        ["ring:1", "ring:2", "ring:3"].map(|spec| load(spec).ring().unwrap()),
        [&[0][..], &[0, 1], &[0, 1, 2]]
    );
}

#[test]
fn every_family_is_connected_at_every_size() {
    for generator in &GENERATORS {
        for motes in (1..40).chain([500]) {
            let topology = load(&generator.spec(motes));
            assert_eq!(
                (topology.len(), topology.two_way().components().count),
                (motes, 1),
                "{}",
                generator.name
            );
        }
    }
}

#[test]
fn a_random_network_follows_its_seed() {
    let random = |seed| {
        Topology::load("random:50", &LoadOptions { seed, ..LoadOptions::default() }).unwrap()
    };
    assert_eq!(random(3).two_way(), random(3).two_way());
    assert_ne!(random(3).two_way(), random(4).two_way());
}

#[test]
fn a_graph_fits_on_one_line() {
    assert_eq!(load("line:3").two_way().spec(), "edges:3:0-1,1-2");
    for spec in ["ring:1", "ring:7", "random:60", "edges:6:4-2,0-4,2-0,1-4"] {
        let topology = load(spec);
        assert_eq!(load(&topology.two_way().spec()).two_way(), topology.two_way());
    }
}

#[test]
fn a_bad_spec_says_what_to_do() {
    let cases = [
        ("ring:0", "try ring:64"),
        ("grid:3x", "grid:31x31"),
        ("line:-1", "whole number"),
        ("complete:5000000", "limit"),
        ("grid:99999999999x99999999999999999999999", "limit"),
        ("edges:3:0-3", "motes 0 to 2"),
        ("edges:3:0>1", "such as 0-1"),
        ("edges:0-1,1-2", "edges:4:0-1"),
        ("rnig:8", "ring:64"),
        ("ring", "ring:64"),
        ("missing.gml", "no such file"),
    ];
    for (spec, advice) in cases {
        let message = Topology::load(spec, &LoadOptions::default()).unwrap_err().to_string();
        assert!(message.starts_with(spec) && message.contains(advice), "{message}");
    }
}
