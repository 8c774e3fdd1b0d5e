//! Predictions for the two sites that the Mercator project measured, as `docs/fidelity` has them.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use motenet::{Catalogue, Scenario, Simulation};
use motenet_emulator::outcome::LinkSource;
use motenet_radio_models::Chip;
use motenet_topologies::{Graph, Topology};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::common::in_checkout;

/// The seeds of each row. Each draws its own motes to survey, too.
const SEEDS: u64 = 200;

/// Sender, receiver, delivery and signal strength.
type Row = (u32, u32, f64, f64);

struct Site {
    positions: PathBuf,
    places: HashMap<u32, [f64; 3]>,
    rows: Vec<Row>,
}

/// The links of a network, and the diameter of its largest component.
fn shape(motes: usize, delivering_half: HashSet<(u32, u32)>) -> [usize; 2] {
    let both_ways = delivering_half.iter().filter(|&&(a, b)| delivering_half.contains(&(b, a)));
    let graph = Graph::from_edges(motes, both_ways.copied());
    [graph.edge_count(), graph.diameter() as usize]
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Vec<T> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

impl Site {
    fn new(name: &str) -> Self {
        let folder = in_checkout("../shared/sites/real");
        let file = |kind| folder.join(format!("{}-{kind}.csv", name.to_lowercase()));
        let places = read(&file("positions")).into_iter().map(|(id, x, y, z)| (id, [x, y, z]));
        Self { positions: file("positions"), places: places.collect(), rows: read(&file("links")) }
    }

    fn measured(&self) -> [usize; 2] {
        let good = self.rows.iter().filter(|row| row.2 >= 0.5).map(|row| (row.0, row.1));
        shape(*self.places.keys().max().unwrap() as usize + 1, good.collect())
    }

    /// The table that so many motes, drawn at random, would have measured.
    fn survey(&self, motes: usize, has_gains: bool, seed: u64) -> String {
        let mut ids = Vec::from_iter(self.places.keys().copied());
        ids.sort_unstable();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let chosen: HashSet<_> = ids.choose_multiple(&mut random, motes).collect();
        let mut text = format!("src,dst,pdr,{}\n", if has_gains { "rssi" } else { "unused" });
        for (from, to, pdr, rssi) in &self.rows {
            if chosen.contains(from) && chosen.contains(to) {
                writeln!(text, "{from},{to},{pdr},{rssi}").unwrap();
            }
        }
        text
    }

    fn predicted(&self, survey: Option<String>, chip: Chip, seed: u64) -> [usize; 2] {
        let mut scenario = Scenario::new("beacon", self.positions.to_str().unwrap());
        (scenario.seed, scenario.medium.radio) = (Some(seed), Some(chip));
        scenario.set("medium", "sinr").unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        if let Some(survey) = survey {
            fs::write(&file, survey).unwrap();
            scenario.set("survey", file.path().to_str().unwrap()).unwrap();
        }
        let topology = scenario.load_topology().unwrap();
        let simulation = Simulation::new(&Catalogue::builtin(), &scenario, topology).unwrap();
        let topology: &Topology = simulation.layout().topology();
        let good = topology.links().filter(|link| {
            let margin = link.properties.gain.unwrap() - topology.noise_floor(link.to).unwrap();
            // A measured loss includes what the noise did.
            link.properties.loss.map_or_else(|| chip.delivery(margin), |loss| 1.0 - loss) >= 0.5
        });
        shape(topology.len(), good.map(|link| (link.from, link.to)).collect())
    }
}

#[test]
#[ignore = "needs the measured sites in ../shared"]
fn predictions_for_the_measured_sites_are_as_the_docs_say() {
    let mut table = String::from(
        "site,source,fewest_links,median_links,most_links,percent_near,least_diameter,most_diameter\n",
    );
    let (mut ratios, mut shares_near) = (HashMap::new(), HashMap::new());
    for (name, motes) in [("Grenoble", 40), ("Strasbourg", 20)] {
        let site = Site::new(name);
        let each = |has_gains: Option<bool>, chip| {
            let survey = |seed| has_gains.map(|has_gains| site.survey(motes, has_gains, seed));
            Vec::from_iter((1..=SEEDS).map(|seed| site.predicted(survey(seed), chip, seed)))
        };
        let mut rows = vec![
            ("measurement".to_owned(), vec![site.measured()]),
            ("the defaults".to_owned(), each(None, Chip::Cc2420)),
            (format!("a survey of {motes}"), each(Some(true), Chip::Cc2420)),
        ];
        if name == "Grenoble" {
            rows.push(("its delivery alone".into(), each(Some(false), Chip::Cc2420)));
            rows.push(("that survey on an nRF52840".into(), each(Some(true), Chip::Nrf52840)));
        }
        let measured = site.measured()[0];
        for (source, mut shapes) in rows {
            shapes.sort_unstable();
            let links = [0, shapes.len() / 2, shapes.len() - 1].map(|index| shapes[index][0]);
            let near = shapes.iter().filter(|shape| 4 * shape[0].abs_diff(measured) <= measured);
            let near = 100.0 * near.count() as f64 / shapes.len() as f64;
            shares_near.entry(source.clone()).or_insert(near);
            let diameters = || shapes.iter().map(|shape| shape[1]);
            let (least, most) = (diameters().min().unwrap(), diameters().max().unwrap());
            writeln!(
                table,
                "{name},{source},{},{},{},{near},{least},{most}",
                links[0], links[1], links[2]
            )
            .unwrap();
            ratios.entry(source).or_insert(links.map(|links| links as f64 / 8420.0));
        }
    }
    println!("{table}");
    assert_eq!(ratios["measurement"], [1.0; 3]);
    // Some motes hear better than others, so any 40 are a sample with an error of about a tenth.
    assert!(shares_near["a survey of 40"] >= 95.0);
    let kept = in_checkout("reports/src/fidelity/data/sites.csv");
    assert_eq!(table, fs::read_to_string(kept).unwrap());

    // What a result from positions alone says of both sites.
    let Site { places, rows, .. } = Site::new("Strasbourg");
    let excess = |(from, to, _, rssi): &Row| {
        let square: f64 = (0..3).map(|axis| (places[from][axis] - places[to][axis]).powi(2)).sum();
        rssi + 55.0 + 15.0 * square.max(1.0).log10()
    };
    let too_weak = rows.iter().map(excess).sum::<f64>() / rows.len() as f64;
    let sentence = LinkSource::Guess.to_string();
    assert!(sentence.contains(&format!("{too_weak:.0} dB too weak")), "{too_weak}");
    assert!(sentence.contains("twice") && ratios["the defaults"][1].round() == 2.0);
}
