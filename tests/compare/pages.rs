//! The report and the replay in headless Chromium, and the pictures of a run.

use super::*;

const HOSTILE_NETWORK: &str = r#"{
  "nodes": [{"id": 1, "label": "</script><img src=x onerror=alert(1)>"}, {"id": 2, "label": "<!-- <b>&\"'"},
            {"id": 3, "label": "=1+1"}, {"id": 4, "label": "${x} `y` \\"}],
  "links": [{"source": 1, "target": 2}, {"source": 2, "target": 3}, {"source": 3, "target": 4}, {"source": 4, "target": 1}]
}"#;
const HOSTILE_FILE: &str = "<img src=x onerror=alert(1)>&amp;.json";

/// Opens a page, runs the body of a function after the page's own script, and returns its result.
/// Anything else on the console, such as an error or a blocked request, fails the test.
fn browse(desk: &Desk, page: &str, body: &str) -> serde_json::Value {
    let script = format!(
        "<script type=\"module\">const $ = (query) => document.querySelector(query);\
         const all = (query) => [...document.querySelectorAll(query)];\
         console.log(`RESULT${{JSON.stringify((() => {{ {body} }})())}}RESULT`)</script></body>"
    );
    desk.write("opened.html", desk.read(page).replace("</body>", &script));
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile \
                 --enable-logging=stderr --window-size=1280,800 --screenshot=screenshot.png opened.html";
    let offline = "--host-resolver-rules=MAP * ~NOTFOUND";
    let log =
        printed(0, desk.command("chromium").arg(offline).args(flags.split(' ')).output().unwrap());
    let console: Vec<_> = log.lines().filter(|line| line.contains(":CONSOLE")).collect();
    let [line] = console[..] else { panic!("{console:#?}") };
    serde_json::from_str(line.split("RESULT").nth(1).expect(line)).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_opens_with_the_answer_and_sorts_its_table() {
    let desk = Desk::new();
    desk.write(HOSTILE_FILE, HOSTILE_NETWORK);
    desk.run(&format!(
        "compare '{HOSTILE_FILE}' --algorithms lelann,timeslice,lcr --ids descending --runs 2"
    ));
    let body = "const column = () => all('table:has([aria-sort]) td:nth-child(3)').map((cell) => cell.textContent);
        const sort = () => (all('th button')[2].click(), column());
        return { answer: $('p').textContent, up: sort(), down: sort(), injected: all('img, b').length,
                 names: all('svg text').map((text) => text.textContent) }";
    let found = browse(&desk, "results/report.html", body);
    assert_says(
        found["answer"].as_str().unwrap(),
        &format!("On {HOSTILE_FILE}, timeslice is cheapest: 4 messages"),
    );
    assert_eq!(found["up"], serde_json::json!(["4", "10", "16"]));
    assert_eq!(found["down"], serde_json::json!(["16", "10", "4"]));
    assert_eq!(found["injected"], 0);
    assert!(found["names"].as_array().unwrap().contains(&"<!-- <b>&\"'".into()));
}

#[test]
#[ignore = "needs Chromium"]
fn the_replay_steps_scrubs_and_shows_a_motes_log() {
    let desk = Desk::new();
    desk.write(HOSTILE_FILE, HOSTILE_NETWORK);
    let outcome =
        desk.json(&format!("run lcr '{HOSTILE_FILE}' --loss 0.3 --crash 1@50s --html replay.html"));
    let body = "const seek = (to) => { $('#scrub').value = to; $('#scrub').dispatchEvent(new Event('input')) };
        const clocks = ['#step', '#step', '#back'].map((button) => ($(button).click(), parseFloat($('#clock').value)));
        const buttons = [0, 1].map(() => ($('#play').click(), $('#play').textContent));
        seek($('#scrub').max);
        const [totals, log] = [$('#totals').textContent, $('#log').textContent];
        const box = $('#network').getBoundingClientRect(), clicked = new Set();
        for (let x = box.left; x < box.right; x += 32) for (let y = box.top; y < box.bottom && !clicked.size; y += 32) {
          $('#network').dispatchEvent(new MouseEvent('click', { clientX: x, clientY: y }));
          if ($('#mote').value === '3') clicked.add($('#log').textContent);
        }
        return { clocks, buttons, totals, log, leader: [...clicked].join(), injected: all('img').length }";
    let found = browse(&desk, "replay.html", body);
    let [first, second, back] = [0, 1, 2].map(|index| found["clocks"][index].as_f64().unwrap());
    assert!(first < second && back == first, "{found}");
    assert_eq!(found["buttons"], serde_json::json!(["Pause", "Play"]));
    assert_says(
        found["totals"].as_str().unwrap(),
        &format!("{} received", outcome["frames"]["received"]),
    );
    for part in ["</script><img src=x onerror=alert(1)>", "misses a frame", "crashes"] {
        assert_says(found["log"].as_str().unwrap(), part);
    }
    let leader = found["leader"].as_str().unwrap();
    assert!(leader.contains("LEDs green") && !leader.contains("LEDs yellow"), "{leader}");
    assert_eq!(found["injected"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_long_trace_of_1000_motes_plays_and_says_that_it_is_cut() {
    let desk = Desk::new();
    assert_says(
        &desk.run("run lcr ring:1000 --ids descending --html replay.html"),
        "first 250,000 events",
    );
    let body = "$('#step').click(); return [$('.warning').textContent, all('#mote option').length]";
    let found = browse(&desk, "replay.html", body);
    assert_says(found[0].as_str().unwrap(), "The trace is cut");
    assert_eq!(found[1], 1001);
}

#[test]
#[ignore = "needs Chromium"]
fn the_replay_plays_a_counterexample_of_stabilization() {
    let desk = Desk::new();
    desk.expect(1, "check k-state ring:5 --states 2 --save livelock.toml");
    desk.expect(1, "stabilize livelock.toml --html replay.html");
    let found = browse(
        &desk,
        "replay.html",
        "$('#step').click(); return [$('#clock').value, all('.failed').length]",
    );
    assert_eq!(found, serde_json::json!(["step 1", 1]));
}

#[test]
fn a_run_is_drawn_as_its_leds_or_under_faults_as_a_timeline() {
    let desk = Desk::new();
    desk.run("run lcr ring:5 --draw leds.svg");
    assert_says(&desk.read("leds.svg"), "green");
    desk.run("run lcr ring:5 --ids ascending --reelect 30s --crash leader@20s --draw timeline.svg");
    for part in ["follows 5", "follows 4", "5 crashes"] {
        assert_says(&desk.read("timeline.svg"), part);
    }
    assert_says(&desk.expect(2, "run lcr ring:5 --draw picture.pdf"), ".svg or .png");
    desk.write("net.html", "1 2\n");
    assert_says(&desk.expect(2, "run lcr net.html --html net.html"), "the file being read");
}
