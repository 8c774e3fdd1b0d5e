//! What is compared with what, and how sure the answer is.

use super::*;

fn numbers(desk: &Desk, name: &str) -> Vec<f64> {
    desk.rows("results/runs.csv").iter().map(|row| number(row, name)).collect()
}

#[test]
fn a_rise_in_every_seed_is_a_change_though_the_intervals_overlap() {
    let desk = Desk::new();
    let text = desk.run("compare random:30 --algorithms optfloodmax --loss 0.1,0.15 --cold=false");
    let frames = numbers(&desk, "frames");
    assert!((0..30).filter(|&seed| frames[30 + seed] > frames[seed]).count() >= 27);
    let summary = desk.rows("results/summary.csv");
    assert!(number(&summary[0], "frames_ci_high") > number(&summary[1], "frames_ci_low"));
    assert_says(&text, "From loss 0.1 to loss 0.15: frames from ");
}

#[test]
fn magnitudes_are_told_apart_and_no_interval_reaches_below_zero() {
    let desk = Desk::new();
    let line = "compare ring:2 --algorithms timeslice,lcr --ids random:1..65535 --seed 1..4";
    let text = desk.run(line);
    let summary = desk.rows("results/summary.csv");
    // Student's t for 3 degrees of freedom is 3.18, so a symmetric interval would reach below zero.
    assert!(3.18 * number(&summary[0], "time_sd") / 2.0 > number(&summary[0], "time_mean"));
    assert_says(&text, "Quickest: lcr, with ");
    for (name, field) in summary.iter().flatten().filter(|(name, _)| name.ends_with("_ci_low")) {
        assert!(!field.starts_with('-'), "{name}");
    }
    for text in [text, desk.read("results/summary.md")] {
        assert_says(&text, " (0–");
        let words = Vec::from_iter(text.split_whitespace());
        for around in words.windows(3).filter(|words| words[1] == "±") {
            let [mean, margin] = [around[0], around[2]]
                .map(|it| it.replace([',', '(', '%'], "").parse::<f64>().unwrap());
            assert!(margin < mean, "{around:?}");
        }
    }
}

#[test]
fn too_few_runs_are_not_taken_for_a_tie_and_more_runs_decide() {
    let desk = Desk::new();
    let line = "compare ring:16 --algorithms lcr,itai-rodeh";
    let text = desk.run(&format!("{line} --runs 2"));
    assert_says(&text, "Fewest messages: too few runs to tell between ");
    assert!(!text.contains("level"), "{text}");
    assert_says(&desk.run(&format!("{line} --runs 300")), ": lcr, with ");
}

#[test]
fn totals_of_runs_of_different_lengths_are_compared_as_rates() {
    let desk = Desk::new();
    let line = "compare line:3 --algorithms lcr --medium disk --runs 3";
    // A radio that always listens draws the same at any period, and for any duration.
    for flags in ["--reelect 10s,60s", "--duration 10s,60s", "--reelect 10s --duration 1min,5min"] {
        let text = desk.run(&format!("{line} {flags}"));
        let energy = numbers(&desk, "energy");
        assert!(energy[3] > 1.9 * energy[0], "{flags}");
        let (changed, level) = line_of(&text, "From ").split_once("no change in").unwrap();
        assert!(!changed.contains("energy") && level.contains("energy per hour"), "{text}");
        assert!(desk.path("results/energy_per_hour.svg").exists());
        assert!(!desk.path("results/energy.svg").exists());
        // Three motes draw 18.8 mA at 3 V.
        let hourly = number(&desk.rows("results/summary.csv")[1], "energy_per_hour_mean");
        assert!((hourly / (3.0 * 0.0564 * 3600.0) - 1.0).abs() < 0.05, "{hourly}");
    }
}

#[test]
fn an_apps_counts_become_rates_and_what_it_spends_once_does_not() {
    let desk = Desk::new();
    let line = "compare grid:3x3 --algorithms leach,collect --medium disk --duration 1min,5min";
    let text = desk.run(&format!("{line} --runs 3"));
    let step = line_of(&text, "From duration");
    assert!(
        step.contains("cluster heads per hour") && !step.contains("messages per hour"),
        "{step}"
    );
    let rows = desk.rows("results/runs.csv");
    let heads: f64 = [6, 8, 10].iter().map(|&row| number(&rows[row], "cluster_heads")).sum();
    let hourly = number(&desk.rows("results/summary.csv")[2], "cluster_heads_per_hour_mean");
    assert!((hourly - heads / 3.0 * 12.0).abs() < 1e-6);
}

#[test]
fn beside_single_elections_one_that_goes_on_is_ranked_by_its_election_at_any_duration() {
    let desk = Desk::new();
    let line = "compare grid:3x3 --algorithms lease,ghs --medium disk --runs 3";
    let [short, long] = ["1min", "2h"].map(|it| desk.run(&format!("{line} --duration {it}")));
    let frames = numbers(&desk, "frames");
    assert!(frames[0] > frames[1], "in two hours, heartbeats outweigh any election");
    assert_says(&long, "Use lease.");
    for part in ["Use ", "ewest frames"] {
        assert_eq!(line_of(&short, part), line_of(&long, part));
    }
}

#[test]
fn an_election_that_does_not_hold_one_leader_is_named_and_not_recommended() {
    let desk = Desk::new();
    let line = "compare complete:5 --algorithms lease,lcr --medium disk --reelect 30s --runs 3";
    let text = desk.run(&format!("{line} --churn 1min/40s --duration 30min"));
    let summary = desk.rows("results/summary.csv");
    assert!(number(&summary[0], "share_with_one_leader_mean") < 0.9);
    assert!(number(&summary[0], "frames_mean") < number(&summary[1], "frames_mean"));
    assert_eq!(summary[0]["flaw"], "no-steady-leader");
    assert_says(&text, "lease did not hold one leader on complete:5");
    assert!(
        !text.contains("Use lease") && !text.contains("Fewest frames per hour: lease"),
        "{text}"
    );
    assert_says(&desk.words("results/frames_per_hour.svg"), "did not hold one leader");

    // One crash takes up much of a short run, and is no lapse.
    let text = desk.run(&format!("{line} --crash leader@40s"));
    assert!(number(&desk.rows("results/summary.csv")[0], "share_with_one_leader_mean") < 0.9);
    assert_says(
        line_of(&text, "Use lease."),
        "If the network splits, each part gets its own leader.",
    );
}

#[test]
#[ignore = "needs ../shared"]
fn on_a_real_trace_nothing_is_recommended_that_had_rival_leaders_for_long() {
    let desk = Desk::new();
    desk.write(
        "a.k7.gz",
        fs::read(in_checkout("../shared/field-files/real/grenoble.k7.gz")).unwrap(),
    );
    let line =
        "compare a.k7.gz --algorithms lease,lcr --medium sinr --reelect 60s --duration 1h --runs 2";
    let text = desk.motenet(line).stdout;
    for row in desk.rows("results/summary.csv").iter().filter(|row| row["failed"] == "0") {
        let name = &row["algorithm"];
        let had_rivals = number(row, "contested_max") > 900.0;
        assert_eq!(text.contains(&format!("{name} did not hold one leader")), had_rivals, "{text}");
        assert!(!had_rivals || !text.contains(&format!("Use {name}")), "{text}");
    }
    assert_says(&text, "Use ");
}

#[test]
fn a_network_that_died_is_compared_by_its_life_alone() {
    let desk = Desk::new();
    let line =
        "compare line:3 --algorithms lease,lcr --medium disk --mac lpl --reelect 30s --runs 3";
    let text = desk.motenet(&format!("{line} --battery 1J --duration 1h")).stdout;
    assert_eq!(column(&desk, "deaths"), ["3"; 6]);
    assert_says(&text, "Longest life: lease");
    assert_says(&text, "None is recommended. Passed over because of batteries that ran out");
    assert!(!text.contains("Fewest"), "{text}");
}

#[test]
fn a_lifetime_comes_with_its_conditions_and_the_mote_that_ends_it() {
    let desk = Desk::new();
    desk.write("site.txt", "hub north\nhub south\nhub east\nhub west\nhub roof\n");
    let line = "compare site.txt --algorithms lcr,echo --medium disk --mac lpl --wake 250ms";
    let text = desk.run(&format!("{line} --reelect 60s --battery CR2032 --runs 3"));
    let (rows, page) = (desk.rows("results/runs.csv"), desk.read("results/report.html"));
    let outcome = desk.json(rows[0]["command"].strip_prefix("motenet ").unwrap());
    assert_eq!(outcome["first_to_die"].as_f64(), Some(number(&rows[0], "first_to_die")));
    assert_says(&text, ": hub in 3 of 3 runs.");
    assert_says(&page, "<td>hub</td><td class=\"number\" data-value=\"3\">3</td>");
    assert!(!desk.read("results/summary.csv").contains("first_to_die"));
    let pictures =
        ["lifetime", "trade-off", "drain-lcr"].map(|it| desk.words(&format!("results/{it}.svg")));
    let files = ["md", "tex", "csv"].map(|it| desk.read(&format!("results/summary.{it}")));
    for text in [text, page].iter().chain(&pictures).chain(&files) {
        assert_says(text, outcome["lifetime_conditions"].as_str().unwrap());
    }
}

#[test]
fn a_cold_start_that_is_quicker_is_explained() {
    let desk = Desk::new();
    let text = desk.run("compare grid:3x3 --algorithms lcr,timeslice --medium disk --runs 3");
    assert_says(&text, "A cold start is quicker for timeslice: ");
}
