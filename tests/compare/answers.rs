//! What a comparison concludes, and what it warns of.

use super::*;

const PATH: &str = "10 20\n20 30\n30 40\n40 50\n50 60\n";

#[test]
fn a_files_ids_are_shuffled_unless_they_are_asked_for_or_a_setting_names_a_mote() {
    let desk = Desk::new();
    desk.write("ring.txt", format!("{PATH}60 10\n"));
    let line = "compare ring.txt --algorithms lcr --runs 40";
    assert_says(&desk.run(line), "shuffled afresh for each seed");
    let summary = &desk.rows("results/summary.csv")[0];
    // Over random orders LCR takes n·H(n), and over this file's rising one 2n - 1.
    assert!(
        (number(summary, "messages_ci_low")..number(summary, "messages_ci_high")).contains(&14.7)
    );
    assert_eq!(
        (summary["ids"].as_str(), column(&desk, "ids")[0].as_str()),
        ("shuffled", "shuffled")
    );
    for flags in ["--ids file", "--initiators 10,20,30,40,50,60"] {
        desk.run(&format!("{line} {flags}"));
        assert!(column(&desk, "ids").iter().all(|ids| ids == "file"), "{flags}");
        assert!(column(&desk, "messages").iter().all(|count| count == "11"), "{flags}");
    }
}

#[test]
fn the_cheapest_in_messages_is_named_with_its_price_and_not_recommended_if_slow() {
    let desk = Desk::new();
    let text = desk.run("compare grid:4x4 --algorithms timeslice,echo,hs --runs 6 --round 10s");
    assert_says(&text, "timeslice, with 16 messages");
    assert_says(&text, "It pays with");
    assert_says(&text, "Quickest: echo");
    assert_says(&text, "Rounds decide the time of timeslice (");
    assert_says(&text, "Use echo.");
    assert_says(&text, "a time that grows with the ids: timeslice.");
    let text =
        desk.run("compare grid:4x4 --algorithms optfloodmax,hs --runs 3 --round 10s --cold=false");
    assert_says(&text, "Use hs.");
    assert_says(&text, "Cheaper, but passed over for taking more than ");
}

#[test]
fn off_a_ring_a_cold_start_is_measured_too_and_decides() {
    let desk = Desk::new();
    let text = desk.run("compare grid:3x3 ring:4 --algorithms lcr,ghs --runs 3");
    assert_says(&text, "fewest frames from a cold start");
    assert_says(&text, "motes are given their neighbours and a ring through all motes (lcr).");
    let rows = desk.rows("results/runs.csv");
    let cold =
        desk.json(&format!("{} --cold", rows[0]["command"].strip_prefix("motenet ").unwrap()));
    assert_eq!(cold["frames"]["sent"].as_f64(), Some(number(&rows[0], "cold_frames")));
    assert_eq!(cold["time_to_elect_us"].as_f64().unwrap() / 1e6, number(&rows[0], "cold_time"));
    assert_eq!(rows[6]["cold_frames"], "");
}

#[test]
fn lease_joins_the_default_algorithms_on_a_radio() {
    let desk = Desk::new();
    for (medium, has_lease) in [("links", false), ("disk", true)] {
        desk.run(&format!("compare ring:3 --medium {medium} --runs 1"));
        assert_eq!(column(&desk, "algorithm").contains(&"lease".into()), has_lease);
    }
}

#[test]
fn no_winner_is_named_where_means_differ_by_under_one_percent() {
    let desk = Desk::new();
    let line = "compare ring:4 --algorithms lcr,lelann --medium disk --reelect 30s --duration 50s --runs 3";
    let text = desk.run(line);
    let summary = desk.rows("results/summary.csv");
    assert!(
        (number(&summary[0], "energy_mean") / number(&summary[1], "energy_mean") - 1.0).abs()
            < 0.01
    );
    assert!(line_of(&text, "Least energy: ").ends_with("are level."), "{text}");
    assert_says(&text, "Fewest messages per election");
    // Le Lann's election takes n² messages, however often it is repeated.
    assert!(number(&summary[1], "elections_min") >= 2.0);
    assert_eq!(number(&summary[1], "messages_per_election_min"), 16.0);
}

#[test]
fn a_network_in_pieces_is_named_first_and_is_not_the_cheapest() {
    let desk = Desk::new();
    desk.write("row.csv", "id,x,y\n1,0,0\n2,5,0\n3,10,0\n4,15,0\n");
    let text = desk.run("compare row.csv --algorithms lcr,echo --range 1,6 --runs 2");
    let warning = "The network is in pieces in all 4 runs on row.csv, range 1: at worst 4 components, 0 links and 4 leaders.";
    assert!(text.starts_with(warning), "{text}");
    assert_says(&text, "At range 1 the network is in pieces, so nothing is compared there.");
    assert_says(&text, "On row.csv, range 6:");
    let page = desk.read("results/report.html");
    assert!(page.find(warning).unwrap() < page.find("id=\"answer\"").unwrap());
    let last = &desk.rows("results/runs.csv")[7];
    assert_eq!(["components", "links", "leaders"].map(|it| number(last, it)), [1.0, 3.0, 1.0]);
}

#[test]
fn deaths_are_named_first_and_lifetimes_are_charted_and_mapped() {
    let desk = Desk::new();
    let line =
        "compare line:3 --algorithms lcr,echo --medium disk --reelect 30s --runs 2 --ids ascending";
    let output = desk.motenet(&format!("{line} --battery 1=1 --duration 100s"));
    assert!(
        output
            .stdout
            .starts_with("Batteries ran out in all 4 runs on line:3: at worst those of 1 of its 3"),
        "{output:?}"
    );
    assert_eq!(column(&desk, "lifetime_projected"), ["0"; 4]);

    let text = desk.run(&format!("{line} --battery 2500mAh --duration 40s"));
    assert_says(&text, "projected from its steady state");
    assert!(line_of(&text, "Longest life: ").ends_with("are level."), "{text}");
    // A radio that always listens takes 18.8 mA, and so 133 hours.
    for row in desk.rows("results/runs.csv") {
        assert!((number(&row, "lifetime") / 3600.0 / 133.0 - 1.0).abs() < 0.05, "{row:?}");
    }
    assert_says(&desk.words("results/lifetime.svg"), "days");
    assert_says(&desk.words("results/trade-off.svg"), "echo, 5.");
    assert_says(&desk.words("results/drain-lcr.svg"), "drains first");
}

#[test]
fn failed_runs_are_listed_by_kind_with_their_seeds_and_no_mean_counts_them() {
    let desk = Desk::new();
    let text = desk.expect(1, "compare ring:8 --algorithms peterson,lcr --reorder --runs 40");
    let rows = desk.rows("results/runs.csv");
    let failed: Vec<_> = rows.iter().filter(|row| row["verdict"] != "ok").collect();
    let (failures, good) = (failed.len(), 40 - failed.len());
    assert!((2..39).contains(&failures));
    assert_says(
        &text,
        &format!("Not ranked, because of failed runs: peterson ({failures} of 40)."),
    );
    assert_says(&text, &format!("Mean of {good} to 40 runs"));
    assert_says(&text, &format!("({good} runs)"));
    assert_eq!(number(&desk.rows("results/summary.csv")[0], "messages_count"), good as f64);
    assert_says(&desk.words("results/messages.svg"), &format!("{failures} of 40 runs failed"));

    let page = desk.read("results/report.html");
    let kinds: std::collections::BTreeSet<_> = failed.iter().map(|row| &row["property"]).collect();
    assert_eq!(page.matches("<p>peterson on ring:8 (seed").count(), kinds.len());
    for kind in kinds {
        let first = failed.iter().find(|row| row["property"] == *kind).unwrap();
        assert_says(&page, &format!("<pre>{}</pre>", first["command"]));
    }
}

#[test]
fn a_list_of_failures_that_is_cut_says_so() {
    let desk = Desk::new();
    let sizes: Vec<_> = (3..106).map(|size: u32| size.to_string()).collect();
    let line =
        format!("compare ring --sizes {} --algorithms lcr --runs 1 --budget 2", sizes.join(","));
    assert_says(&desk.expect(1, &line), "... and 100 more failed runs in runs.csv");
    assert_says(&desk.read("results/report.html"), "... and 3 more failed runs in runs.csv");
}

#[test]
fn each_broken_assumption_is_counted_in_the_runs_that_broke_it() {
    let desk = Desk::new();
    desk.write("sweep.toml", "round = ['none', '2ms']\ncrash = [[], ['2@100s']]");
    let line = "compare sweep.toml --sizes 4 --algorithms timeslice --runs 3";
    let text = desk.motenet(line).stdout;
    let all = column(&desk, "broken_assumptions").join("; ");
    let assumptions: Vec<_> = all.split("; ").filter(|text| !text.is_empty()).collect();
    assert!(assumptions.iter().any(|it| *it != assumptions[0]), "{all}");
    for assumption in &assumptions {
        let runs = assumptions.iter().filter(|other| *other == assumption).count();
        assert!(runs < 12);
        assert_says(&text, &format!("in {runs} runs of timeslice: {assumption}."));
    }
}

#[test]
fn speed_is_an_axis_for_the_share_of_time_with_one_leader() {
    let desk = Desk::new();
    let line =
        "compare grid:2x2 --algorithms lease --medium disk --reelect 10s --duration 60s --runs 2";
    let speeds = "--mobility waypoint:1..2,waypoint:0,waypoint:0.1..0.2";
    let text = desk.motenet(&format!("{line} {speeds}")).stdout;
    assert_says(&text, "From mobility waypoint:0 to mobility waypoint:");
    assert_says(&desk.words("results/share_with_one_leader.svg"), "waypoint:0 ");
}

#[test]
fn a_sweep_of_loss_says_what_loss_changes() {
    let desk = Desk::new();
    let text = desk.run("compare ring:8 --algorithms lcr,hs --loss 0.3,0,0.1 --runs 8");
    assert_says(&text, "From loss 0 to loss 0.3: frames up ");
    assert_says(&text, "little or no change in messages");
    assert_says(&text, "Fewest frames: lcr throughout.");
}

#[test]
fn a_sites_answer_leads_with_the_choice_and_gives_its_conditions_and_each_figure_once() {
    let desk = Desk::new();
    let line = "compare grid:3x2 --algorithms lease,lcr,echo --medium sinr --mac lpl --reelect 60s";
    let text = desk
        .run(&format!("{line} --battery 2500mAh --crash leader@5min --duration 12min --runs 7"));
    let answer = text.split_once("On grid:3x2:\n").unwrap().1;
    assert!(answer.starts_with("  Use lease."), "{answer}");
    for part in ["cc2420", "every 125ms", "2500 mAh", "Each run lasts 12 min."] {
        assert_says(answer, part);
    }
    for term in ["sinr", "lpl", "reelect"] {
        assert_says(&text, &format!("\n{term}: "));
        assert_says(&desk.read("results/report.html"), &format!("<dfn>{term}</dfn>: "));
    }
    assert!(!text.contains("csma"), "{text}");

    let words =
        Vec::from_iter(answer.split_whitespace().map(|it| it.trim_matches(['(', ')', ',', '.'])));
    for row in desk.rows("results/summary.csv") {
        for (name, unit) in [("lifetime_mean", 86_400.0), ("frames_per_hour_mean", 1.0)] {
            let figure = motenet_reports::text::number(number(&row, name) / unit);
            let times = words.iter().filter(|word| **word == figure).count();
            assert!(times == 1 || times == 0 && row["algorithm"] != "lease", "{figure}: {answer}");
        }
    }

    // However many motes take turns, the line accounts for every run.
    let deaths = line_of(answer, "First to die with lease: ");
    let runs = deaths.split(" in ").skip(1).map(|it| it[..1].parse::<usize>().unwrap());
    let (names, runs) = (column(&desk, "first_to_die_name"), Vec::from_iter(runs));
    let of_lease = Vec::from_iter(names.iter().step_by(3));
    let most = of_lease.iter().map(|name| of_lease.iter().filter(|it| *it == name).count()).max();
    assert_eq!((runs.iter().sum::<usize>(), Some(runs[0])), (7, most), "{deaths}");
}

#[test]
fn a_time_to_elect_says_which_start_it_is_from() {
    let desk = Desk::new();
    let text = desk.run("compare grid:3x3 --algorithms lcr,ghs --runs 5");
    assert_says(line_of(&text, "Use "), "to elect from a cold start");
    assert_says(line_of(&text, "uickest"), "to elect from a warm start");
    assert_eq!(
        text.matches("to elect").count(),
        text.matches("to elect from a ").count(),
        "{text}"
    );
    assert_says(&text, "\ncold start: ");
    let text = desk.run("compare grid:3x3 --algorithms lcr,ghs --runs 5 --cold=false");
    assert!(text.contains("to elect") && !text.contains(" start"), "{text}");
}

#[test]
fn a_map_crosses_out_a_mote_that_crashed_or_has_no_battery() {
    let desk = Desk::new();
    desk.write("site.txt", "hub north\nhub south\nnorth south\nhub roof\n");
    let line = "compare site.txt --algorithms lease --medium disk --mac lpl --reelect 30s --runs 1";
    let shaded = |map: &str| {
        desk.read(map)
            .lines()
            .filter(|it| it.starts_with("<circle") && it.contains("fill="))
            .count()
    };
    desk.run(&format!("{line} --battery 2xAA --crash roof@1min"));
    for map in ["results/drain-lease.svg", "results/load-lease.svg"] {
        assert_says(&desk.words(map), "Crashed, and crossed out: roof.");
        assert_eq!(shaded(map), 3);
    }
    desk.run(&format!("{line} --battery north=2xAA --battery south=2xAA --out mains"));
    assert_says(
        &desk.words("mains/drain-lease.svg"),
        "Without a battery, and crossed out: hub and roof.",
    );
    assert_eq!((shaded("mains/drain-lease.svg"), shaded("mains/load-lease.svg")), (2, 4));
}
