//! The survey image, on emulated chips.

use std::fs;

use motenet_topologies::{LoadOptions, Topology};

use super::images::*;
use super::support::*;

#[test]
#[ignore = "needs Renode and a Cortex-M toolchain"]
fn boards_write_the_links_of_their_site() {
    // The first mote writes the table, and is two hops from the last.
    let site = [(7, 3, 1.0, -60.0), (3, 7, 1.0, -66.0), (3, 9, 0.7, -81.0), (9, 3, 1.0, -75.0)];
    let rows = site.map(|(from, to, prr, gain)| format!("{from},{to},{prr},{gain}\n")).concat();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("site.csv"), format!("from,to,prr,gain\n{rows}")).unwrap();
    let arguments = "survey site.csv --medium sinr --secure --power 4 --boot 0..1s --duration 25s \
        --param roll-call=3s --param probes=40 --serial-out links.csv";
    let run = on_renode(&image("nrf52840", "survey"), arguments, folder.path()).remove(0);

    let table = fs::read_to_string(folder.path().join("links.csv")).unwrap();
    println!("{table}stack: {}", run["boards"][0]["stack_bytes"]);
    assert!(table.ends_with("# done; motes in the table: 3\n"));
    let found = Topology::parse(table.as_bytes(), "links.csv", &LoadOptions::default()).unwrap();
    let ids = found.own_ids().unwrap();
    let mote = |id| ids.iter().position(|&it| it == id).unwrap() as u32;
    assert_eq!(found.links().count(), site.len());
    for (from, to, prr, gain) in site {
        let (from, to) = (mote(from), mote(to));
        // Three standard deviations of 40 probes, and two that collide with orders.
        let error = 3.0 * f64::sqrt(prr * (1.0 - prr) / 40.0) + 0.051;
        assert!((found.delivery(from, to) - prr).abs() <= error);
        assert!((found.link(from, to).gain.unwrap() - gain).abs() <= 1.0);
    }
}
