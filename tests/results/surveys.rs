//! `--survey` on made-up sites, whose true model is known.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use motenet::{Catalogue, Scenario, Simulation};
use motenet_emulator::outcome::{LinkSource, SurveyFit};
use motenet_topologies::Topology;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tempfile::TempDir;

use crate::common::{Output, motenet};

/// Path loss, exponent, shadowing and variation.
type Model = [f64; 4];
const OFFICE: Model = [45.0, 4.0, 6.0, 0.0];

/// Motes with the ids 1 to n at random in a square, in `site.csv`.
struct Site {
    folder: TempDir,
    /// By the ids of sender and receiver.
    gains: BTreeMap<(usize, usize), f64>,
    /// The same without chance.
    means: BTreeMap<(usize, usize), f64>,
}

impl Site {
    fn new(
        motes: usize,
        side: f64,
        [loss, exponent, shadowing, variation]: Model,
        seed: u64,
    ) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let places =
            Vec::from_iter((0..motes).map(|_| [(); 2].map(|()| random.random_range(0.0..side))));
        let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let powers = Vec::from_iter((0..motes).map(|_| variation * normal()));
        let (mut text, mut gains) = (String::from("id,x,y\n"), BTreeMap::new());
        let mut means = BTreeMap::new();
        for (a, [x, y]) in places.iter().enumerate() {
            writeln!(text, "{},{x},{y}", a + 1).unwrap();
            for (b, other) in places[..a].iter().enumerate() {
                let metres = (x - other[0]).hypot(y - other[1]).max(1.0);
                let mean = -loss - 10.0 * exponent * metres.log10();
                means.extend([((a + 1, b + 1), mean), ((b + 1, a + 1), mean)]);
                let gain = mean + shadowing * normal();
                gains.extend([
                    ((a + 1, b + 1), gain + powers[a]),
                    ((b + 1, a + 1), gain + powers[b]),
                ]);
            }
        }
        let site = Self { folder: tempfile::tempdir().unwrap(), gains, means };
        site.write("site.csv", &text);
        site
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// A table of the directions among the first motes, each as `row` writes it.
    fn table(&self, motes: usize, row: impl Fn(usize, usize, f64) -> Option<String>) -> String {
        let among = self.gains.iter().filter(|((from, to), _)| *from.max(to) <= motes);
        among.filter_map(|(&(from, to), &gain)| Some(row(from, to, gain)? + "\n")).collect()
    }

    /// What radios that hear down to `limit` report, in whole decibels.
    fn survey(&self, motes: usize, limit: f64) -> String {
        let row = |from, to, gain: f64| match gain >= limit {
            true => Some(format!("{from},{to},1,{}", gain.round().min(0.0))),
            false => Some(format!("{from},{to},0,")),
        };
        format!("from,to,prr,gain\n{}", self.table(motes, row))
    }

    /// The pairs that the first motes' survey heard both ways, and the others with 6 dB over a noise of -98 dBm.
    fn links(&self, surveyed: usize, limit: f64) -> f64 {
        let least = |a: usize, b| if a.max(b) <= surveyed { limit } else { -92.0 };
        let is_link = |&&(a, b): &&_| self.gains[&(a, b)].min(self.gains[&(b, a)]) >= least(a, b);
        self.gains.keys().filter(is_link).count() as f64 / 2.0
    }

    /// The error of the true model, if it is told which directions of that survey were heard.
    fn least_error(&self, surveyed: usize, limit: f64, spread: f64) -> f64 {
        let square = |(ends, gain): (_, &f64)| {
            let levels = (0..900).map(|step| limit + 0.05 + f64::from(step) / 10.0);
            let density = |level: f64| (-((level - self.means[ends]) / spread).powi(2) / 2.0).exp();
            let sum: f64 = levels.clone().map(|level| level * density(level)).sum();
            (gain - sum / levels.map(density).sum::<f64>()).powi(2)
        };
        let heard =
            self.gains.iter().filter(|&(&(a, b), &gain)| a.max(b) <= surveyed && gain >= limit);
        (heard.clone().map(square).sum::<f64>() / heard.count() as f64).sqrt()
    }

    fn fit(&self, survey: &str, settings: &[(&str, &str)]) -> (SurveyFit, Topology) {
        let site = self.folder.path().join("site.csv");
        let mut scenario = Scenario::new("beacon", site.to_str().unwrap());
        scenario.set("survey", self.write("survey.csv", survey).to_str().unwrap()).unwrap();
        settings.iter().for_each(|(key, value)| scenario.set(key, value).unwrap());
        let topology = scenario.load_topology().unwrap();
        let simulation = Simulation::new(&Catalogue::builtin(), &scenario, topology).unwrap();
        let Some(LinkSource::Survey(fit)) = simulation.layout().link_source() else { panic!() };
        (*fit.clone(), Topology::clone(simulation.layout().topology()))
    }

    fn motenet(&self, arguments: &str) -> Output {
        motenet(self.folder.path(), arguments)
    }
}

#[test]
fn a_survey_finds_the_model_that_made_its_site() {
    for seed in 0..30 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1000 + seed);
        let ranges = [40.0..55.0, 2.5..4.5, 3.0..9.0, 0.0..2.5];
        let model @ [loss, exponent, shadowing, variation] =
            ranges.map(|it| random.random_range(it));
        // A survey at a low power, or in noise, hears less than the chip could.
        let limit = random.random_range(-97.0..-84.0);
        let reach = 10f64.powf((-limit - loss) / (10.0 * exponent));
        let site = Site::new(150, 4.0 * reach, model, seed);
        let (fit, topology) = site.fit(&site.survey(70, limit), &[]);
        let links = topology.two_way().edge_count() as f64 / site.links(70, limit);
        for (found, truth, tolerance) in [
            (fit.path_loss, loss, 4.0),
            (fit.path_exponent, exponent, 0.35),
            (fit.shadowing, shadowing, 0.8),
            (fit.variation, variation, 0.6),
            (fit.unheard_below, limit, 1.0),
            (links, 1.0, 0.15),
        ] {
            assert!((found - truth).abs() <= tolerance, "seed {seed}: {found}, not {truth}");
        }
        let error =
            fit.held_out_error.unwrap() / site.least_error(70, limit, shadowing.hypot(variation));
        assert!((0.95..1.05).contains(&error), "seed {seed}: {error}");
        let among = || site.gains.iter().filter(|((a, b), _)| *a.max(b) <= 70);
        let wrong = among().filter(|&(ends, &gain)| (gain < limit) != (site.means[ends] < limit));
        let misjudged = wrong.count() as f64 / among().count() as f64;
        assert!((fit.held_out_misjudged - misjudged).abs() < 0.015, "seed {seed}: {fit:?}");
    }
}

#[test]
fn signals_too_weak_for_a_board_to_measure_are_only_a_bound() {
    for seed in 0..5 {
        let site = Site::new(70, 60.0, OFFICE, seed);
        let reading = |gain: f64| if gain > -92.0 { gain.round() } else { -98.0 };
        let row = |a, b, gain| (gain >= -101.0).then(|| format!("{a},{b},1,{}", reading(gain)));
        let (fit, _) = site.fit(&format!("from,to,prr,gain\n{}", site.table(70, row)), &[]);
        assert!((fit.path_exponent - OFFICE[1]).abs() < 0.2, "seed {seed}: {fit:?}");
        assert!((fit.shadowing - OFFICE[2]).abs() < 0.5, "seed {seed}: {fit:?}");
    }
}

#[test]
fn delivery_alone_tells_the_links_but_not_the_exponent() {
    for seed in 0..5 {
        let site = Site::new(150, 60.0, OFFICE, seed);
        let row = |a, b, gain| (gain >= -92.0).then(|| format!("{a},{b},0.9"));
        let (fit, topology) = site.fit(&format!("src,dst,pdr\n{}", site.table(60, row)), &[]);
        assert_eq!(
            (fit.not_fitted, fit.held_out_error),
            (vec!["path-exponent", "variation"], None)
        );
        let links = topology.two_way().edge_count() as f64 / site.links(60, -92.0);
        assert!((0.85..1.15).contains(&links), "{links}");
    }
}

#[test]
fn measured_pairs_stay_as_measured_at_any_seed() {
    let site = Site::new(40, 40.0, OFFICE, 1);
    let row = |a, b, gain: f64| (gain >= -88.0).then(|| format!("{a},{b},0.75,{}", gain.round()));
    let survey = format!("from,to,prr,gain\n{}", site.table(25, row));
    for seed in ["1", "2"] {
        let (_, topology) = site.fit(&survey, &[("seed", seed), ("loss", "0.1")]);
        for (&(a, b), gain) in site.gains.iter().filter(|((a, b), _)| *a.max(b) <= 25) {
            let link = topology.link(a as u32 - 1, b as u32 - 1);
            let measured = (*gain >= -88.0).then(|| (gain.round(), 0.25));
            assert_eq!(link.gain.zip(link.loss), measured);
            assert_eq!(topology.reaches(a as u32 - 1, b as u32 - 1), measured.is_some());
        }
    }
}

#[test]
fn a_keen_chip_gets_no_faint_links_where_the_survey_heard_none() {
    let site = Site::new(60, 50.0, OFFICE, 7);
    let weakest = |limit| {
        let (_, topology) = site.fit(&site.survey(40, limit), &[("radio", "nrf52840")]);
        topology.links().filter_map(|link| link.properties.gain).fold(0.0, f64::min)
    };
    assert!((-99.5..-98.0).contains(&weakest(-99.0)));
    // One at a low power hears little, and takes none of the links that are loud enough.
    assert!((-92.0..-91.0).contains(&weakest(-80.0)));
}

#[test]
fn settings_beside_a_survey_are_obeyed() {
    let site = Site::new(80, 50.0, OFFICE, 2);
    let survey = site.survey(50, -92.0);
    let (free, usual) = site.fit(&survey, &[]);
    let (fit, _) = site.fit(&survey, &[("path-exponent", "4"), ("variation", "0")]);
    assert_eq!((fit.path_exponent, fit.variation, fit.not_fitted.len()), (4.0, 0.0, 2));
    assert!((fit.path_loss - 45.0).abs() < 1.0 && (fit.shadowing - 6.0).abs() < 0.6, "{fit:?}");
    let (fit, _) = site.fit(&survey, &[("path-loss", "45"), ("shadowing", "6")]);
    assert_eq!((fit.path_loss, fit.shadowing), (45.0, 6.0));
    assert!((fit.path_exponent - 4.0).abs() < 0.1, "{fit:?}");
    // At an exponent of 4, 10 dB are 56% of the reach, and 32% of the area but for the edges.
    let (same, quiet) = site.fit(&survey, &[("power", "-10")]);
    let share = quiet.two_way().edge_count() as f64 / usual.two_way().edge_count() as f64;
    assert!(same == free && (0.3..0.45).contains(&share), "{share}");
}

#[test]
fn a_serial_log_and_a_trace_are_the_same_survey() {
    let site = Site::new(40, 30.0, OFFICE, 3);
    let table = site.survey(20, -92.0);
    let fit = |text: &str, channel| site.fit(text, &[("channel", channel)]).0;
    let expected = fit(&table, "");
    let log = format!("# survey of 20 motes\n{table}# done\n\n").repeat(3).replace('\n', "\r\n");
    assert_eq!(fit(&log, ""), expected);
    let heard = table.lines().filter(|row| !row.ends_with(','));
    assert_eq!(fit(&Vec::from_iter(heard).join("\n"), ""), expected);

    let gains = table.replace(",prr", "").replace(",0,\n", ",\n").replace(",1,-", ",-");
    assert_eq!(SurveyFit { notes: Vec::new(), ..fit(&gains, "") }, expected);

    let on = |channel: u8, less: f64| {
        let row = |a, b, gain: f64| Some(format!("0,{a},{b},{channel},{},1", gain.round() - less));
        site.table(20, |a, b, gain| row(a, b, gain).filter(|_| gain >= -92.0))
    };
    let trace = format!("time,src,dst,channel,rssi,pdr\n{}{}", on(26, 0.0), on(15, 7.0));
    assert_eq!(fit(&trace, ""), expected);
    assert!((fit(&trace, "15").path_loss - expected.path_loss - 7.0).abs() < 0.01);
    let refusal = site.motenet("run beacon site.csv --survey survey.csv --channel 11").stderr;
    assert!(refusal.contains("on channel 11; give --channel, as one of 15, 26"), "{refusal}");
}

#[test]
fn one_room_needs_no_unheard_pair_but_some_spread_of_distances() {
    let room = Site::new(30, 10.0, [40.0, 2.0, 4.0, 0.0], 4);
    let (fit, topology) = room.fit(&room.survey(20, -92.0), &[]);
    assert_eq!((fit.unheard_pairs, topology.two_way().edge_count()), (0, 30 * 29 / 2));
    assert!((fit.path_exponent - 2.0).abs() < 0.4, "{fit:?}");

    // Within a metre, the loss is that of a metre.
    let desk = Site::new(12, 0.5, [40.0, 2.0, 4.0, 0.0], 4);
    let (fit, _) = desk.fit(&desk.survey(10, -92.0), &[("path-exponent", "2")]);
    assert!((fit.path_loss - 40.0).abs() < 2.0, "{fit:?}");
    let refusal = desk.motenet("run beacon site.csv --survey survey.csv").stderr;
    assert!(refusal.contains("distances too alike") && refusal.contains("--path-exponent"));
}

#[test]
fn a_survey_that_cannot_serve_is_refused_with_the_reason() {
    let site = Site::new(40, 30.0, OFFICE, 5);
    let good = site.survey(20, -92.0);
    let once =
        site.table(20, |a, b, gain| (a < b && gain > -92.0).then(|| format!("{a},{b},{gain}")));
    let all_heard = site.table(20, |a, b, _| Some(format!("{a},{b},1")));
    let backwards = site.table(20, |a, b, gain| Some(format!("{a},{b},{}", -170.0 - gain)));
    let k7 = "{\"node_count\": 9}\ndatetime,src,dst,channel,mean_rssi,pdr\n\
        2020-01-01 10:00:00,1,2,26,-90,0\n2020-01-01 10:00:01,0,2,26,-70,1\n";
    for (survey, settings, reason) in [
        (site.survey(5, -92.0), "", "bad.csv: the survey is too small"),
        (site.survey(20, -30.0), "", "has 20 motes and 0 pairs"),
        // Earlier rows have 0 as their delivery.
        (format!("{good}# 0\n3,0,1,-70\n"), "", "bad.csv:383: the mote \"0\" is not among"),
        (k7.into(), "", "bad.csv:4: the mote \"0\" is not among"),
        (format!("{good}1,2,1,loud\n"), "", "bad.csv:382: expected a gain"),
        (format!("from,to,gain\n{once}"), "", "needs --undirected"),
        (format!("from,to,prr\n{all_heard}"), "", "has no gains"),
        (format!("from,to,gain\n{backwards}"), "", "do not fade with distance"),
        ("id,x,y\n1,0,0\n2,5,5\n".into(), "", "a survey is a table of links"),
        (good.clone(), "--medium disk", "--survey means nothing on the medium `disk`"),
        (good.clone(), "--mobility waypoint:1..2", "--survey holds for links that stay"),
    ] {
        site.write("bad.csv", &survey);
        let output = site.motenet(&format!("run beacon site.csv --survey bad.csv {settings}"));
        assert!(output.status == 2 && output.stderr.contains(reason), "{reason}: {output:?}");
    }
    let refusal = site.motenet("run beacon ring:40 --survey bad.csv").stderr;
    assert!(refusal.contains("not every mote has one"), "{refusal}");
    assert_eq!(site.fit(&format!("from,to,gain\n{once}"), &[("undirected", "true")]).0.motes, 20);
}

#[test]
fn a_result_says_whether_its_links_are_guessed_or_surveyed() {
    const GUESSED: &str = "are guessed from positions";
    let site = Site::new(16, 20.0, OFFICE, 6);
    site.write("survey.csv", &site.survey(12, -92.0));
    let scenario = "app = 'beacon'\ntopology = 'site.csv'\nsurvey = 'survey.csv'\nduration = '1s'";
    let file = site.write("run.toml", scenario);
    let run = |flags| motenet(&std::env::temp_dir(), &format!("run {} {flags}", file.display()));
    let (printed, json) = (run("").stdout, run("--json").json());
    assert!(printed.contains("survey of 12 motes") && printed.contains("held-out"), "{printed}");
    assert!(!printed.contains(GUESSED) && json.get("links_guessed").is_none());
    for key in ["path_loss", "path_exponent", "shadowing"] {
        assert!(json["survey"][key].as_f64().unwrap() > 1.0, "{key}");
    }
    assert_eq!(site.motenet("run run.toml --per-mote survey.csv").status, 2);

    let guess = "run beacon site.csv --medium sinr --duration 1s";
    assert_eq!(site.motenet(guess).stdout.matches(GUESSED).count(), 1);
    let json = site.motenet(&format!("{guess} --json")).json();
    assert!(json["links_guessed"].as_str().unwrap().contains("--survey"));
    assert!(!site.motenet("run beacon grid:2x2 --medium sinr").stdout.contains(GUESSED));

    let compare = |flags: &str| {
        let sweep = "compare site.csv --algorithms beacon --duration 1s --runs 1 --out results";
        let output = site.motenet(&format!("{sweep} {flags}"));
        assert_eq!(output.status, 0, "{output:?}");
        let read =
            |name| fs::read_to_string(site.folder.path().join("results").join(name)).unwrap();
        let text = Vec::from_iter(output.stdout.split_whitespace()).join(" ");
        assert_eq!(text.contains(GUESSED), read("report.html").contains(GUESSED));
        (text, read("manifest.json"))
    };
    assert!(compare("--medium sinr").0.contains("Links are guessed"));
    assert!(compare("--medium disk,sinr --range 30").0.contains("In some runs, links are guessed"));
    let (text, manifest) = compare("--survey survey.csv");
    assert!(!text.contains(GUESSED) && !text.contains("no radio"), "{text}");
    assert!(manifest.parse::<serde_json::Value>().unwrap()["inputs"]["survey.csv"].is_string());
}
