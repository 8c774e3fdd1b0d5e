//! Connected parts: splits, merges, and parts that rightly have no leader.

use std::collections::BTreeSet;

use motenet_topologies::Graph;

use super::*;

/// What the page holds, without a browser.
fn recording(desk: &Desk) -> Value {
    let page = desk.read("replay.html");
    let json = page.split_once("id=\"recording\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(json).unwrap()
}

/// Each key moment's microsecond, tone and text.
fn key_moments(recording: &Value) -> Vec<(u64, &str, &str)> {
    let gaps = recording["gaps"].as_array().unwrap();
    let time = |moment: u64| gaps[..moment as usize].iter().map(|gap| gap.as_u64().unwrap()).sum();
    let keys = recording["keys"].as_array().unwrap().iter();
    keys.map(|key| {
        (time(key[0].as_u64().unwrap()), key[1].as_str().unwrap(), key[2].as_str().unwrap())
    })
    .collect()
}

/// Each new number of parts with its microsecond, found by a search of the links that the trace has then.
fn counts_of_parts(recording: &Value, trace: &[String]) -> Vec<(u64, usize)> {
    let names = strings(&recording["names"]);
    let mote = |name| names.iter().position(|&other| other == name).unwrap() as u32;
    let mut links: BTreeSet<(u32, u32)> =
        serde_json::from_value(recording["links"].clone()).unwrap();
    let mut counts = vec![(0, 1)];
    for line in trace {
        let words: Vec<_> = line.split(' ').collect();
        let [time, one, "has", which, "link", "to", other] = words[..] else { continue };
        let link = (mote(one).min(mote(other)), mote(one).max(mote(other)));
        assert!(if which == "a" { links.insert(link) } else { links.remove(&link) }, "{line}");
        let time = time.replace('.', "").parse().unwrap();
        counts.pop_if(|last| last.0 == time);
        counts
            .push((time, Graph::from_edges(names.len(), links.iter().copied()).components().count));
    }
    counts.dedup_by_key(|count| count.1);
    counts
}

#[test]
fn every_split_and_merge_of_moving_motes_is_a_key_moment_and_none_is_green() {
    let desk = Desk::new();
    let trace = desk.record(0, ROAMING);
    let recording = recording(&desk);
    let (keys, counts) = (key_moments(&recording), counts_of_parts(&recording, &trace));
    let mut splits = 0;
    for pair in counts.windows(2) {
        let ((_, before), (time, count)) = (pair[0], pair[1]);
        splits += usize::from(count > before);
        let words = match count {
            1 => "the parts merge into one".to_owned(),
            _ if count > before => format!("the network splits into {count} parts"),
            _ => format!("parts merge, which leaves {count}"),
        };
        assert!(
            keys.iter().any(|key| key.0 == time && key.2.starts_with(&words)),
            "{time} {keys:#?}"
        );
    }
    assert!(splits > 5, "{counts:?}");
    assert_says(&desk.read("replay.html"), &format!("The network split {splits} times."));
    for key in keys.iter().filter(|key| key.1 == "good") {
        assert_eq!(counts.iter().rfind(|count| count.0 <= key.0).unwrap().1, 1, "{key:?}");
    }
}

#[test]
fn a_partition_that_leaves_four_parts_is_told_as_four() {
    let desk = Desk::new();
    let line =
        "run lease line:7 --ids ascending --reelect 10s --partition 3,4,7@30s --duration 200s";
    for (more, end) in [
        ("", "4 parts have a leader each: 2, 4, 6, 7"),
        ("--candidates 1,7", "4 parts: 2 with a leader (1, 7), 2 with no candidate"),
    ] {
        desk.record(0, &format!("{line} {more}"));
        let recording = recording(&desk);
        let keys = key_moments(&recording);
        let split = (30_000_000, "bad", "the network splits into 4 parts (2 + 2 + 2 + 1 motes)");
        assert!(keys.contains(&split), "{keys:#?}");
        assert_eq!(keys.last().unwrap().2, end);
        assert!(keys.iter().all(|key| key.0 < split.0 || key.1 != "good"), "{keys:#?}");
    }
}

#[test]
fn a_replay_changes_neither_the_trace_nor_the_outcome() {
    let desk = Desk::new();
    let line = format!("{ROAMING} --trace --json");
    assert!(desk.expect(0, &line) == desk.expect(0, &format!("{line} --html replay.html")));
}

#[test]
#[ignore = "needs Chromium"]
fn voters_are_marked_and_so_is_a_part_with_too_few_of_them() {
    let desk = Desk::new();
    desk.record(
        0,
        "run quorum line:7 --ids ascending --voters 1,2,7 --link-down 3-4@40s+5min --duration 10min",
    );
    let found = desk.browse_on(
        PHONE,
        "#t=330",
        "const look = () => ({ parts: $('#parts').textContent, census: texts('#census span'), tone: $('#news').className });
        const split = look(), box = $('#census').getBoundingClientRect();
        const hidden = all('#census span').filter((group) => group.getBoundingClientRect().bottom > box.bottom).length;
        const isInk = ({ x, y }) => pixels(x + 8, y + 7, 2).every((value, at) => at % 4 === 3 ? value > 200 : value < 80);
        const voters = [...'1234567'].filter((id) => isInk(where(id))).join();
        press('End');
        return { split, hidden, voters, healed: look(), legend: texts('#legend span') }",
    );
    let split = json!({
        "parts": "2 parts: 1 with a leader (2), 1 with no majority",
        "census": ["has no majority (4 motes)", "believes in 2 (3 motes)"],
        "tone": "plain",
    });
    assert_eq!(found["split"], split);
    assert_eq!([&found["hidden"], &found["voters"]], [&json!(0), &json!("1,2,7")]);
    assert_eq!(
        [&found["healed"]["parts"], &found["healed"]["tone"]],
        ["The network is not split", "good"]
    );
    assert!(strings(&found["legend"]).contains(&"voter"), "{found}");
}
