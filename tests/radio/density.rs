//! Networks with more links than a medium can hold.

use motenet::{Catalogue, Scenario, Simulation};

#[test]
fn too_many_links_are_refused_with_their_number_and_the_limit() {
    // A complete graph has n (n - 1) / 2 links.
    for (app, spec, (key, value), words) in [
        ("lease", "complete:4500", ("medium", "sinr"), "10122750 links, and the limit is 10000000"),
        // 6 GB hold 250 million messages, and each link has 2 (1 + ln 5200) of them.
        ("echo", "complete:5200", ("seed", "1"), "13517400 links, and the limit is 13080"),
        ("echo", "complete:2600", ("crash", "1@2s"), "3378700 links, and the limit is"),
        ("echo", "complete:2001", ("loss", "0.1"), "2001000 links, and the limit is 2000000"),
    ] {
        let scenario = Scenario::new(app, spec).with(key, value).unwrap();
        let topology = scenario.load_topology().unwrap();
        let error =
            Simulation::of(Catalogue::builtin().get(app).unwrap(), &scenario, topology).err();
        assert!(error.expect("a refusal").to_string().contains(words), "{app} on {spec}");
    }
}
