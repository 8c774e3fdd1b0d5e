//! When faults strike in a sweep, and what it says of recoveries.

use super::*;

const LEASE: &str = "compare line:4 --algorithms lease --medium disk --reelect 120s";

#[test]
fn another_moment_of_the_crash_leaves_the_recovery_alone() {
    let desk = Desk::new();
    let recovery = |when: &str| {
        desk.run(&format!("{LEASE} --ids ascending --runs 13 --crash leader@{when}"));
        let summary = &desk.rows("results/summary.csv")[0];
        ["recovery_time_mean", "worst_recovery_max"].map(|name| number(summary, name))
    };
    let pinned = ["10min..10min", "11min..11min"].map(recovery);
    assert!((pinned[0][0] - pinned[1][0]).abs() > 50.0, "{pinned:?}");
    let [mean, worst] = recovery("10min");
    assert!(worst > pinned[0][1].max(pinned[1][1]) - 12.0 && worst > mean + 45.0);
    for when in ["11min", "637s", "3h"] {
        let other = recovery(when);
        assert!(
            (other[0] - mean).abs() < 12.0 && (other[1] - worst).abs() < 15.0,
            "{when}: {other:?}"
        );
    }
}

#[test]
fn a_run_ten_times_as_long_has_the_same_rates() {
    let desk = Desk::new();
    let rates = |duration: &str| -> Vec<f64> {
        let line = "compare grid:3x2 --algorithms lease,echo --medium disk --mac lpl --reelect 60s";
        desk.run(&format!("{line} --crash leader@5min --runs 6 --duration {duration}"));
        let rows = desk.rows("results/summary.csv");
        let names = ["frames_per_hour_mean", "duty_cycle_mean"];
        rows.iter().flat_map(|row| names.map(|name| number(row, name))).collect()
    };
    for (short, long) in rates("10min").into_iter().zip(rates("100min")) {
        assert!((short / long - 1.0).abs() < 0.05, "{short} and {long}");
    }
}

#[test]
fn an_answer_that_favours_lease_says_what_a_split_does() {
    let desk = Desk::new();
    let line = "compare grid:3x2 --medium disk --reelect 60s --duration 10min --runs 3";
    let warning = "each part gets its own leader. The same holds for the others.";
    let text = desk.run(&format!("{line} --algorithms lease,lcr"));
    assert_says(line_of(&text, "Use lease."), warning);
    assert_eq!(text.matches("split").count(), 1, "{text}");
    let text = desk.run(&format!("{line} --algorithms lease,lcr,quorum --out other"));
    assert!(!text.contains(warning), "{text}");
    assert_says(&text, "Under quorum, no two motes ever lead");
}

#[test]
fn a_rows_command_has_its_own_times_and_repeats_its_run() {
    let desk = Desk::new();
    let faults = "--crash leader@5min --crash 1@9min+30s --link-down 1-2@20min..20min+1s";
    let line = format!("{LEASE} --ids ascending {faults} --duration 30min --runs 4");
    let text = desk.run(&line);
    assert_says(&text, "Each seed moves the timed faults");
    let mut times = std::collections::BTreeSet::new();
    for row in desk.rows("results/runs.csv") {
        assert_says(&row["command"], "1-2@1200s..1200s+1s");
        let outcome = desk.json(row["command"].strip_prefix("motenet ").unwrap());
        assert_eq!(outcome["trace_hash"], row["trace_hash"]);
        let recoveries = outcome["healing"]["recoveries"].as_array().unwrap();
        let took = recoveries.iter().filter_map(|it| it["took_us"].as_u64()).max().unwrap();
        assert_eq!(took as f64 / 1e6, number(&row, "worst_recovery"));
        times.insert(recoveries[0]["began_us"].as_u64().unwrap() / 1_000_000);
    }
    assert!(times.len() == 4 && times.iter().all(|time| (300..420).contains(time)), "{times:?}");

    for shard in 1..=2 {
        desk.run(&format!("{line} --shard {shard}/2 --out {shard}"));
    }
    desk.run("merge 1 2 --out merged");
    assert!(desk.files("merged") == desk.files("results"));
}

#[test]
fn faults_stay_where_there_is_no_period_and_a_run_with_no_room_says_so() {
    let desk = Desk::new();
    desk.run(
        "compare line:3 --algorithms beacon --medium disk --crash 1@5s --duration 10s --runs 3",
    );
    assert!(column(&desk, "command").iter().all(|command| command.contains("--crash=1@5s ")));
    let text = desk.run(&format!("{LEASE} --crash leader@30s --duration 60s --runs 3"));
    assert_says(&text, "only part of a period");
}

#[test]
fn the_worst_recovery_stands_beside_the_mean() {
    let desk = Desk::new();
    let line = "compare complete:4 --algorithms lease,lcr --medium disk --reelect 60s";
    let text = desk.run(&format!("{line} --crash leader@5min --runs 5"));
    let rows = desk.rows("results/runs.csv");
    let worst = rows.iter().step_by(2).map(|row| number(row, "recovery_time")).fold(0.0, f64::max);
    let worst = motenet_reports::text::number(worst);
    assert_says(line_of(&text, "Use lease."), &format!("to recover and {worst} s at worst."));
    let words = desk.words("results/trade-off.svg");
    for text in [text, desk.read("results/summary.md"), desk.read("results/report.html"), words] {
        assert_says(&text, &format!(", worst {worst}"));
    }
}

#[test]
fn a_deadline_is_judged_by_the_worst_recovery() {
    let desk = Desk::new();
    let line = "compare complete:4 --algorithms lease,lcr --medium disk --reelect 60s";
    assert_says(&desk.run(&format!("{line} --crash leader@5min --runs 5")), "Use lease.");
    // One recovery of 200 s leaves the mean within three periods.
    let mut rows = desk.rows("results/runs.csv");
    for name in ["recovery_time", "worst_recovery"] {
        rows[0].insert(name.into(), "200".into());
    }
    let saved = desk.read("results/runs.csv");
    let header = Vec::from_iter(saved.lines().next().unwrap().split(','));
    let mut file = csv::Writer::from_path(desk.path("results/runs.csv")).unwrap();
    file.write_record(&header).unwrap();
    rows.iter().for_each(|row| file.write_record(header.iter().map(|&it| &row[it])).unwrap());
    drop(file);
    let text = desk.run("merge results --out merged");
    assert!(number(&desk.rows("merged/summary.csv")[0], "recovery_time_mean") < 120.0);
    assert_says(line_of(&text, "Use lcr."), "for taking more than 3 min at worst: lease.");
}

#[test]
fn an_hours_split_is_an_hour_with_several_leaders() {
    let desk = Desk::new();
    let line = "compare line:4 --algorithms lease --medium disk --ids ascending --reelect 10s";
    let text = desk.run(&format!("{line} --partition 1,2@5min+1h --runs 2"));
    assert_says(&text, "several leaders");
    for row in desk.rows("results/runs.csv") {
        assert!((number(&row, "several_leaders") - 3600.0).abs() < 60.0, "{row:?}");
        assert!(number(&row, "contested") < 60.0);
    }
}
