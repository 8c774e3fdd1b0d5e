//! Results folders: resuming, keeping what is there, and shards.

use std::process::Stdio;

use rand::{Rng, SeedableRng};

use super::*;

const SMALL: &str =
    "compare ring:5 random:9 --algorithms lcr,echo --ids random,descending --runs 7";

#[test]
fn a_file_cut_at_any_byte_resumes_to_the_same_results() {
    let desk = Desk::new();
    let line = "compare ring:5 --algorithms lcr,hs --runs 9";
    desk.run(line);
    let whole = desk.files("results");
    let rows = &whole["runs.csv"];
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    for length in [0, 10, rows.len() - 1, rows.len(), random.random_range(200..rows.len())] {
        desk.write("results/runs.csv", &rows[..length]);
        desk.run(line);
        assert!(desk.files("results") == whole, "cut at {length}");
    }
    assert!(!desk.path("results/earlier-1").exists());
}

#[test]
fn a_killed_sweep_resumes() {
    let desk = Desk::new();
    let line = "compare ring:32 --algorithms lcr --runs 5000";
    let mut child =
        desk.command(PROGRAM).args(line.split(' ')).stdout(Stdio::null()).spawn().unwrap();
    let begun = || fs::metadata(desk.path("results/runs.csv")).is_ok_and(|file| file.len() > 1000);
    while !begun() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_says(&desk.run(line), "already has");
    desk.run(&format!("{line} --out whole"));
    assert!(desk.files("results") == desk.files("whole"));
}

#[test]
fn a_sweep_that_runs_out_of_room_fails_cleanly_and_resumes() {
    let desk = Desk::new();
    let line = "compare ring:4 --algorithms lcr --runs 6000";
    let limited = format!("trap '' XFSZ; ulimit -f 400; exec \"$0\" {line}");
    let text = printed(2, desk.command("sh").args(["-c", &limited, PROGRAM]).output().unwrap());
    assert_says(&text, "cannot write results/runs.csv");
    desk.run(line);
    let seeds: Vec<_> =
        desk.rows("results/runs.csv").iter().map(|row| number(row, "seed") as u32).collect();
    assert_eq!(seeds, Vec::from_iter(1..=6000));
}

#[test]
fn files_that_motenet_did_not_write_are_left_alone() {
    for name in ["runs.csv", "messages.png", "manifest.json", "report.html"] {
        let desk = Desk::new();
        desk.write(&format!("results/{name}"), "mine");
        assert_says(&desk.expect(2, "compare ring:4"), "motenet did not write it");
        assert_eq!(desk.read(&format!("results/{name}")), "mine");
    }
}

#[test]
fn different_results_are_kept_beside_the_new_ones() {
    let desk = Desk::new();
    let line = "compare net.txt --algorithms echo --runs 2";
    desk.write("net.txt", "1 2\n2 3\n");
    desk.write("results/notes.txt", "mine");
    desk.run(line);
    let first = desk.read("results/runs.csv");

    desk.write("net.txt", "1 2\n2 3\n3 4\n");
    assert_says(&desk.run(line), "a different version of net.txt");
    assert_eq!(desk.read("results/earlier-1/runs.csv"), first);
    assert_eq!(desk.rows("results/runs.csv")[0]["motes"], "4");

    desk.write("results/summary.md", "edited");
    assert_says(&desk.run(line), "summary.md has changed");
    assert_eq!(desk.read("results/earlier-2/summary.md"), "edited");

    assert_says(&desk.run(&format!("{line} --seed 2")), "a different sweep");
    assert_eq!(desk.read("results/notes.txt"), "mine");
}

#[test]
fn merged_shards_equal_a_single_run_byte_for_byte() {
    let desk = Desk::new();
    let single = desk.run(&format!("{SMALL} --out single"));
    for shard in 1..=3 {
        desk.run(&format!("{SMALL} --shard {shard}/3 --out {shard}"));
        assert!((18..=19).contains(&desk.rows(&format!("{shard}/runs.csv")).len()));
    }
    assert_eq!(desk.run("merge 3 1 2 --out merged").replace("merged", "single"), single);
    assert!(desk.files("merged") == desk.files("single"));
}

#[test]
fn merge_refuses_parts_that_do_not_make_one_sweep() {
    let desk = Desk::new();
    for (flags, folder) in
        [("1/2", "a"), ("2/2", "b"), ("2/2 --seed 2", "other"), ("2/3", "third"), ("2/2", "cut")]
    {
        desk.run(&format!("compare ring:4 --algorithms lcr --shard {flags} --out {folder}"));
    }
    let rows = desk.read("cut/runs.csv");
    desk.write("cut/runs.csv", &rows[..rows.len() - 1]);
    let cases = [
        ("a", "missing 1 of the 2 shards (2)"),
        ("a b b", "shard 2/2 is repeated"),
        ("a other", "a different sweep"),
        ("a third", "third is shard 2/3"),
        ("a cut", "cut is unfinished"),
        ("a b nowhere", "nowhere holds no results"),
        ("a b --out b", "b is one of the parts"),
    ];
    for (folders, reason) in cases {
        assert_says(&desk.expect(2, &format!("merge {folders}")), reason);
        assert!(!desk.path("results").exists());
    }
}

#[test]
fn a_sweep_file_and_results_of_format_1_still_open() {
    let desk = Desk::new();
    for name in ["sweep.toml", "results/manifest.json", "results/runs.csv"] {
        desk.write(
            &format!("saved/{name}"),
            fs::read(in_checkout("tests/compare/format-1").join(name)).unwrap(),
        );
    }
    for line in ["merge saved/results --out merged", "compare saved/sweep.toml"] {
        let summary = &desk.json(line)["summary"];
        assert_eq!(
            (&summary[0]["messages_mean"], &summary[1]["messages_mean"]),
            (&15.into(), &36.into())
        );
    }
}

#[test]
fn shards_of_format_1_merge_and_resume_if_their_runs_repeat() {
    let desk = Desk::new();
    let restore = || {
        for name in ["1/manifest.json", "1/runs.csv", "2/manifest.json", "2/runs.csv"] {
            let saved = in_checkout(&format!("tests/compare/format-1/part-{name}"));
            desk.write(name, fs::read(saved).unwrap());
        }
    };
    let line = "compare ring:6 --algorithms lcr,hs --runs 3";
    let figures = |folder: &str| {
        let rows = desk.rows(&format!("{folder}/runs.csv")).into_iter();
        rows.map(|row| {
            ["run", "messages", "time", "trace_hash", "command"].map(|it| row[it].clone())
        })
        .collect::<Vec<_>>()
    };
    desk.run(line);
    restore();
    desk.run("merge 1 2 --out old");
    assert_eq!(figures("old"), figures("results"));

    let rows = desk.read("2/runs.csv");
    desk.write("2/runs.csv", &rows[..rows.len() - 9]);
    assert_says(&desk.run(&format!("{line} --shard 2/2 --out 2")), "already has 2 of these 3 runs");
    let counts: Vec<_> =
        desk.rows("2/runs.csv").iter().map(|row| row["components"].clone()).collect();
    assert_eq!(counts, ["", "", "1"]);
    desk.run("merge 1 2 --out mixed");
    assert_eq!(figures("mixed"), figures("results"));

    restore();
    let altered = rows.replace(&desk.rows("2/runs.csv")[0]["trace_hash"], "0123456789abcdef");
    desk.write("2/runs.csv", &altered);
    assert_says(&desk.run(&format!("{line} --shard 2/2 --out 2")), "whose runs went otherwise");
    assert_eq!(desk.read("2/earlier-1/runs.csv"), altered);
}

#[test]
fn shards_of_format_2_merge_with_their_figures_and_are_kept_beside_new_results() {
    let desk = Desk::new();
    for name in ["1/manifest.json", "1/runs.csv", "2/manifest.json", "2/runs.csv"] {
        let saved = in_checkout(&format!("tests/compare/format-2/part-{name}"));
        desk.write(name, fs::read(saved).unwrap());
    }
    let text = desk.run("merge 1 2");
    assert_says(&text, "Use lease.");
    assert!(!line_of(&text, "From reelect 10s").contains("energy up"), "{text}");
    // As the release that made the shards has them.
    let summary = &desk.rows("results/summary.csv")[2];
    assert_eq!(
        ["lifetime_mean", "recovery_time_max", "energy_mean"].map(|it| summary[it].as_str()),
        ["478704.752812", "31.703045", "33.8411588736"]
    );
    assert_says(&text, ", worst 31.7");
    for row in [desk.rows("1/runs.csv"), desk.rows("2/runs.csv")].concat() {
        let merged = &desk.rows("results/runs.csv")[number(&row, "run") as usize - 1];
        assert!(row.iter().all(|(name, field)| merged[name] == *field), "{row:?}");
    }

    let rows = desk.read("1/runs.csv");
    let line = "compare line:3 --algorithms lease,lcr --medium disk --battery 2500mAh \
                --reelect 10s,60s --crash leader@2min --runs 3 --shard 1/2 --out 1";
    assert_says(&desk.run(line), "another build");
    assert_eq!(desk.read("1/earlier-1/runs.csv"), rows);
}

#[test]
fn an_input_among_earlier_results_is_neither_replaced_nor_moved() {
    let desk = Desk::new();
    desk.run("compare ring:3 --algorithms lcr --runs 1");
    let edges = "from,to\n1,2\n2,3\n";
    desk.write("results/summary.csv", edges);
    assert_says(
        &desk.expect(2, "compare results/summary.csv --algorithms lcr"),
        "a file being read",
    );
    assert_eq!(desk.read("results/summary.csv"), edges);
}
