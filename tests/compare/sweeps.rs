//! What a sweep runs, and what it reports.

use super::*;

#[test]
fn the_default_compares_five_elections_on_rings_of_8_to_1024() {
    let desk = Desk::new();
    let text = desk.run("compare --runs 3");
    assert_says(&text, "timeslice, with 1,024 messages (next: lcr");
    assert_says(&text, "as n log₂ n for ");
    assert_says(&text, "With descending ids, its worst known order, lcr grows as n²: 524,800");
    assert_says(&text, "All 120 runs have the verdict ok");
    let summary = desk.rows("results/summary.csv");
    let first: Vec<_> = summary[..5].iter().map(|row| row["algorithm"].as_str()).collect();
    assert_eq!(first, ["lcr", "peterson", "hs", "itai-rodeh", "timeslice"]);
    assert_eq!((summary.len(), number(&summary[0], "motes")), (40, 8.0));
    for part in ["n·H(n)", "n(n + 1)/2", "peterson, bit-reversal", "messages per mote"] {
        assert_says(&desk.words("results/messages.svg"), part);
    }
    for row in desk.rows("results/worst.csv").iter().filter(|row| row["algorithm"] == "lcr") {
        let n = number(row, "motes");
        assert_eq!(number(row, "messages"), n * (n + 1.0) / 2.0);
    }
    assert!(desk.files("results")["messages.png"].starts_with(b"\x89PNG"));
    assert_says(&desk.read("results/summary.tex"), "\\begin{tabular}");
    assert_says(&desk.read("results/summary.md"), "| timeslice ");
}

#[test]
fn lcr_has_the_textbook_counts_and_growths_on_each_order_of_ids() {
    let desk = Desk::new();
    desk.run(
        "compare ring --sizes 16..128 --algorithms LCR --ids ascending,random,descending --runs 60",
    );
    for row in desk.rows("results/summary.csv") {
        let n = number(&row, "motes");
        let expected = match row["ids"].as_str() {
            "ascending" => 2.0 * n - 1.0,
            "descending" => n * (n + 1.0) / 2.0,
            _ => (1..=n as u32).map(|k| n / f64::from(k)).sum(),
        };
        let interval = number(&row, "messages_ci_high") - number(&row, "messages_ci_low");
        assert!((number(&row, "messages_mean") - expected).abs() <= interval, "{row:?}");
        assert!(interval < expected * 0.1, "{row:?}");
    }
    let growths: Vec<_> =
        desk.rows("results/growth.csv").iter().map(|row| row["growth"].clone()).collect();
    assert_eq!(growths, ["n", "n log₂ n", "n²"]);
    assert_says(&desk.read("results/messages-by-motes-lcr.svg"), "ids descending");
}

#[test]
fn a_rows_command_repeats_its_run() {
    let desk = Desk::new();
    desk.write("lab/it's, here.txt", "a b\nb c\nc a\nc d\n");
    let sweep = "algorithms = ['itai-rodeh', 'echo']\ntopologies = ['*.txt', 'random:12']\nseeds = [9, 4]\n\
                 delay = ['none', '2ms..3ms']\ninitiators = 'one'";
    desk.write("lab/sweep.toml", sweep);
    desk.run("compare lab/sweep.toml");
    let rows = desk.rows("results/runs.csv");
    assert_eq!(rows.len(), 16);
    for row in &rows {
        let outcome = desk.json(row["command"].strip_prefix("motenet ").unwrap());
        assert_eq!(outcome["trace_hash"], row["trace_hash"], "{row:?}");
        assert_eq!(outcome["messages"]["election"].as_f64(), Some(number(row, "messages")));
    }
    let manifest: serde_json::Value =
        serde_json::from_str(&desk.read("results/manifest.json")).unwrap();
    assert_eq!(
        manifest["inputs"]["lab/it's, here.txt"],
        "3c8a1d9937f276eba3b11d0919feee0dea04a25215381735106434c17a8bd6e9"
    );
    assert_eq!(manifest["release"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_reports_command_repeats_the_sweep_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.run("compare random --sizes 6,20 --algorithms hs,ghs --reorder=false --ids descending,random --runs 40 --seed 5 --threads 5");
    let page = desk.read("results/report.html");
    let command = page.split("<pre>motenet ").nth(1).unwrap().split('<').next().unwrap();
    desk.run(&format!("{command} --threads 1 --memory 1KiB --out again"));
    assert!(desk.files("again") == desk.files("results"));
}

#[test]
fn a_failing_run_is_a_row_with_its_reason() {
    let desk = Desk::new();
    let text = desk
        .expect(1, "compare ring:3 ring:8 --algorithms lcr --ids ascending --runs 2 --crash 8@1s");
    assert_says(&text, "motenet run lcr ring:8 --crash=8@1s --ids=ascending --seed=1");
    let rows = desk.rows("results/runs.csv");
    let verdicts: Vec<_> = rows.iter().map(|row| row["verdict"].as_str()).collect();
    assert_eq!(verdicts, ["error", "error", "violated", "violated"]);
    assert!(rows.iter().all(|row| !row["violation"].is_empty()));
    assert_says(&desk.read("results/report.html"), "4 of 4 runs failed");
}

#[test]
fn the_guard_against_formulas_stays_out_of_commands_and_messages() {
    let desk = Desk::new();
    desk.write("@lab.txt", "1 2\n2 3\n");
    let text = desk.expect(1, "compare @lab.txt --algorithms lcr --runs 1 --crash leader@1ms");
    assert_says(&text, "runs): --crash leader@1ms");
    assert_says(&text, "motenet run lcr @lab.txt ");
    assert_eq!(desk.rows("results/runs.csv")[0]["topology"], "'@lab.txt");
}

#[test]
fn a_chart_names_its_settings_in_full_and_files_without_their_folders() {
    let desk = Desk::new();
    desk.write("traces/quiet.txt", "-98\n-97\n".repeat(100));
    desk.run("compare ring:3 --algorithms lcr --medium sinr --noise traces/quiet.txt --runs 1 --radio nrf52840 --reelect 30s --duration 50s");
    assert_says(
        &desk.words("results/energy.svg"),
        "duration 50s, medium sinr, noise quiet.txt, radio nrf52840, reelect 30s",
    );
}

#[test]
fn bad_input_says_what_to_do_and_writes_nothing() {
    let desk = Desk::new();
    let cases = [
        ("--algorithms lrc", "did you mean `lcr`?"),
        ("ring:0", "at least one mote"),
        ("missing.gml", "no such file"),
        ("missing.toml", "missing.toml"),
        ("ring:3 --ids 1,1,2", "1"),
        ("ring:8 --sizes 4,8", "sizes need a family"),
        ("rign --sizes 4,8", "`rign` is none"),
        ("--runs 0", "from 1 up"),
        ("--runs 999999999999", "at most 1000000000 runs"),
        ("--seed 1,2 --runs 3", "either several seeds"),
        ("--chart mesages:motes", "did you mean `messages`?"),
        ("--chart hops:drift", "unknown swept setting `drift`"),
        ("--algorithms lcr,k-state", "cannot include `lcr`"),
        ("--algorithms k-state --reelect 30s", "is for apps"),
        ("--algorithms beacon --param perod=1s", "did you mean `period`?"),
        ("--algorithms beacon --param period=1s,soon", "period=soon"),
        ("--shard 0/2", "K from 1"),
    ];
    for (arguments, advice) in cases {
        assert_says(&desk.expect(2, &format!("compare {arguments}")), advice);
        assert!(!desk.path("results").exists(), "{arguments}");
    }
}

#[test]
fn loss_costs_frames_and_no_messages() {
    let desk = Desk::new();
    desk.run("compare ring:8 --algorithms lcr --ids descending --loss 0.1,40% --runs 10");
    let rows = desk.rows("results/summary.csv");
    assert!(rows.iter().all(|row| number(row, "messages_max") == 36.0));
    assert!(number(&rows[0], "frames_ci_high") < number(&rows[1], "frames_ci_low"));
    assert_says(&desk.read("results/frames.svg"), ">0.4<");
}

#[test]
fn each_medium_gets_the_settings_that_it_takes() {
    let desk = Desk::new();
    desk.run(
        "compare grid:2x2 --algorithms echo --medium links,disk --delay 2ms --radio ideal --runs 1",
    );
    let rows = desk.rows("results/runs.csv");
    assert_eq!(rows[0]["command"], "motenet run echo grid:2x2 --delay=2ms --medium=links --seed=1");
    assert_eq!(
        rows[1]["command"],
        "motenet run echo grid:2x2 --medium=disk --radio=ideal --seed=1"
    );
    assert!(number(&rows[1], "energy") > 0.0);
    assert_says(&desk.expect(2, "compare grid:2x2 --medium links,disk --noise=-90"), "sinr");
    desk.run("compare line:2 --algorithms lcr --medium disk --mac csma,lpl --wake 50ms --runs 1");
    let wakes: Vec<_> =
        desk.rows("results/runs.csv").iter().map(|row| row["command"].contains("wake")).collect();
    assert_eq!(wakes, [false, true]);
}

#[test]
fn each_algorithm_gets_the_settings_that_it_takes_and_one_that_none_takes_is_refused() {
    let desk = Desk::new();
    desk.run("compare ring:4 --algorithms lcr,timeslice --round 1s --runs 1");
    let commands = ["lcr ring:4 --seed=1", "timeslice ring:4 --round=1s --seed=1"];
    assert_eq!(column(&desk, "command"), commands.map(|it| format!("motenet run {it}")));
    for flags in ["lcr,hs --round 1s", "lcr --round none,1s", "beacon --cold"] {
        assert_says(
            &desk.expect(2, &format!("compare ring:4 --algorithms {flags}")),
            "leave out --",
        );
    }
}

#[test]
fn an_election_is_skipped_where_its_period_is_too_short_and_compared_where_it_is_not() {
    let desk = Desk::new();
    let line =
        "compare line:2 --algorithms lease,lcr --medium disk --mac lpl --reelect 30s --runs 2";
    let text = desk.run(&format!("{line} --wake 50ms,250ms,2s"));
    assert_says(&text, "Skipped on line:2, wake 2s: lease");
    assert_says(&text, "From wake 50ms to wake 250ms, for lease: ");
    assert_says(&text, "From wake 50ms to wake 2s, for lcr: ");
}

#[test]
fn the_names_of_a_tables_columns_are_one_value() {
    let desk = Desk::new();
    desk.write("links.csv", "1,2,0.9\n2,1,0.9\n");
    desk.run("compare links.csv --algorithms lcr --columns from,to,prr --runs 1");
    assert_eq!(desk.rows("results/runs.csv").len(), 1);
}

#[test]
fn recovery_is_charted_against_churn() {
    let desk = Desk::new();
    desk.run(
        "compare complete:4 --algorithms lcr --reelect 30s --churn 2min/20s,1min/20s --runs 2",
    );
    for chart in ["recovery_time", "recovery_messages"] {
        assert_says(&desk.read(&format!("results/{chart}.svg")), ">60s/20s<");
    }
}

#[test]
fn times_are_plotted_by_their_size_and_two_shapes_of_one_size_apart() {
    let desk = Desk::new();
    desk.run("compare grid:4x4 grid:2x8 --algorithms lcr,echo --delay 8ms,500us,2ms --runs 2 --cold=false");
    let words = desk.words("results/time.svg");
    assert_eq!(words.matches("500us 2ms 8ms").count(), 2, "{words}");
    assert!(words.contains("grid:4x4") && words.contains("grid:2x8"), "{words}");
}

#[test]
fn a_thousand_values_of_a_setting_get_a_report_with_small_charts() {
    let desk = Desk::new();
    let values: Vec<_> = (0..1000).map(|step| (f64::from(step) / 1e4).to_string()).collect();
    desk.run(&format!("compare ring:3 --algorithms lcr --runs 1 --loss {}", values.join(",")));
    assert!(desk.files("results").values().all(|bytes| bytes.len() < 1 << 20));
    assert_says(&desk.words("results/frames.svg"), "frames jump as soon as there is any loss");
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_network_gets_a_bar_chart_and_its_load() {
    let desk = Desk::new();
    desk.write(
        "Geant2012.gml",
        fs::read(in_checkout("../shared/real-files/gml/Geant2012.gml")).unwrap(),
    );
    let found = desk.json("compare Geant2012.gml --runs 3");
    let timeslice = &found["summary"][4];
    assert_eq!((&timeslice["motes"], &timeslice["messages_mean"]), (&40.into(), &40.into()));
    // A tour of a spanning tree crosses each of its links twice.
    assert!((40.0..=78.0).contains(&timeslice["hops_mean"].as_f64().unwrap()));
    assert_says(&desk.read("results/messages.svg"), "whiskers");
    assert_says(&desk.read("results/load-echo.svg"), "frames sent");
    let scale =
        |name| desk.words(&format!("results/load-{name}.svg")).rsplit(' ').next().map(String::from);
    assert_eq!(scale("timeslice"), scale("hs"));
    assert_says(&desk.words("results/network.svg"), "40 motes");
}

#[test]
#[ignore = "needs pandas and LaTeX"]
fn the_tables_load_in_pandas_and_latex_and_no_name_is_a_formula() {
    let desk = Desk::new();
    desk.write("=1+1,\"50%\"_$.txt", "1 2\n2 3\n");
    desk.run("compare '=1+1,\"50%\"_$.txt' ring --sizes 4..16 --algorithms lcr,echo --runs 2");
    let script = "import pandas\nruns, summary = (pandas.read_csv(f'results/{name}.csv') for name in ('runs', 'summary'))\n\
                  print(runs.topology[0], runs.messages.dtype, runs.time.dtype, summary.messages_mean.dtype, len(runs))";
    let text = printed(0, desk.command("/usr/bin/python3").args(["-c", script]).output().unwrap());
    assert_eq!(text, "'=1+1,\"50%\"_$.txt int64 float64 float64 16\n");
    desk.write(
        "paper.tex",
        "\\documentclass{article}\\begin{document}\\input{results/summary}\\end{document}",
    );
    printed(
        0,
        desk.command("pdflatex")
            .args(["-halt-on-error", "-draftmode", "paper.tex"])
            .output()
            .unwrap(),
    );
}
