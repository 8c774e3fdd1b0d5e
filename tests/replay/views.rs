//! What the network's picture, the legend and the log show.

use motenet_emulator::trace::{Record, What};
use motenet_reports::replay::{Clock, Replay};
use motenet_topologies::{LoadOptions, Topology};

use super::*;

#[test]
#[ignore = "needs Chromium"]
fn at_every_step_every_message_shows_its_id_and_no_texts_overlap() {
    let desk = Desk::new();
    let trace = desk.record(0, "run lcr ring:8");
    let body = "const steps = [];
        for (let last; clock() !== last; last = clock(), press('ArrowRight')) {
            const boxes = drawn(), meet = (a, b) => a !== b && Math.abs(a.x - b.x) < a.half + b.half && Math.abs(a.y - b.y) < 12;
            const isHidden = (a) => a.x < a.half || a.x + a.half > $('#network').clientWidth || boxes.some((b) => meet(a, b));
            steps.push({ time: parseFloat(clock()), words: words(), hidden: boxes.filter(isHidden).length });
        }
        return { steps, legend: texts('#legend span') }";
    for screen in [DESKTOP, PHONE] {
        let found = desk.browse_on(screen, "", body);
        let steps = found["steps"].as_array().unwrap();
        assert!(steps.len() > 25, "{found}");
        for step in steps {
            // A message is on show from when it is sent until, and with, its arrival.
            let (now, mut expected) = (step["time"].as_f64().unwrap(), Vec::new());
            for line in &trace {
                match line.split(' ').collect::<Vec<_>>()[..] {
                    [time, _, "sends", message, ..] if time.parse::<f64>().unwrap() <= now => {
                        expected.push(message)
                    }
                    [time, _, "receives", message, ..] if time.parse::<f64>().unwrap() < now => {
                        expected.remove(expected.iter().position(|&sent| sent == message).unwrap());
                    }
                    _ => {}
                }
            }
            let mut shown = strings(&step["words"]);
            shown.retain(|text| text.contains('('));
            [&mut shown, &mut expected].into_iter().for_each(|texts| texts.sort_unstable());
            assert_eq!((shown, &step["hidden"]), (expected, &json!(0)), "at {now}");
        }
        let legend = strings(&found["legend"]);
        assert!(legend.contains(&"green LED: leads") && legend.contains(&"yellow LED: follows"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn losses_say_what_was_lost_and_acks_and_retries_are_marked() {
    let desk = Desk::new();
    let trace = desk.record(0, "run lcr ring:4 --loss 0.3");
    let found = desk.browse(
        "press('End');
        const [log, totals, legend] = [texts('#log span'), $('#totals').textContent, texts('#legend span')];
        all('#log li').find((line) => line.textContent.includes('loses Token')).click();
        const labels = words();
        $('#acks').click();
        return { log, totals, legend, labels, acks: texts('#log span').filter((line) => line.includes('sends link ack')).length }",
    );
    let log = strings(&found["log"]);
    let traced = |words: &str| -> Vec<_> {
        let lines = trace.iter().filter(|line| line.contains(words));
        lines.map(|line| line.split_once(' ').unwrap().1).collect()
    };
    let losses = log.iter().filter(|line| line.contains(" loses "));
    assert_eq!(
        losses.map(|line| line.replace(" (retry)", "")).collect::<Vec<_>>(),
        traced(" loses ")
    );
    let [sent, received, lost] =
        [" sends ", " receives ", " loses "].map(|verb| traced(verb).len());
    assert_eq!(found["totals"], format!("So far: {sent} sent, {received} received, {lost} lost"));
    // In LCR no mote has cause to send one message twice, so each repeat is a retry.
    let mut seen = std::collections::HashSet::new();
    for line in log.iter().filter(|line| line.contains(" sends ") && !line.contains("sends link")) {
        let is_repeat = !seen.insert(line.split(' ').take(3).collect::<Vec<_>>());
        assert_eq!(line.contains("(retry)"), is_repeat, "{line}");
    }
    assert!(["ack", "retry", "lost"].iter().all(|key| strings(&found["legend"]).contains(key)));
    let is_loss = |label: &&str| label.starts_with("Token(") && label.ends_with(": link loss");
    assert!(strings(&found["labels"]).iter().any(is_loss), "{found}");
    assert_eq!(found["acks"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn a_rule_sets_steps_are_those_of_its_trace() {
    let desk = Desk::new();
    let trace = desk.record(0, "stabilize k-state ring:5 --corrupt all@10 --corrupt all@15");
    let found = desk.browse(
        "const rows = [];
        do {
            const states = words().filter((text) => !text.startsWith('m'));
            const isLegitimate = texts('#keys li:not(.future) span').findLast((text) => text.includes('legitimate')) === 'legitimate';
            rows.push([clock().slice(5), ...states, ...(isLegitimate ? ['L'] : [])].join(' '));
        } while ($('#scrub').value !== $('#scrub').max && (press('ArrowRight'), true));
        location.hash = '#step=10&faults=1';
        await pause(100);
        return { rows, linked: [clock(), $('#news').textContent] }",
    );
    let rows = trace[1..].iter().take_while(|row| !row.is_empty());
    let is_shown = |cell: &&str| *cell == "L" || cell.parse::<u32>().is_ok();
    let rows = rows.map(|row| row.split(' ').take_while(is_shown).collect::<Vec<_>>().join(" "));
    assert_eq!(strings(&found["rows"]), rows.collect::<Vec<_>>());
    assert_eq!(found["linked"][0], "step 10");
    assert_says(found["linked"][1].as_str().unwrap(), "a fault corrupts m0, m1, m2, m3, m4");
}

#[test]
#[ignore = "needs Chromium"]
fn over_messages_a_ring_is_legitimate_only_with_one_token_and_its_messages_are_drawn() {
    let desk = Desk::new();
    desk.record(0, "stabilize k-state ring:5 --loss 0.1 --corrupt all@2s");
    let found = desk.browse(
        "const keys = all('#keys li').map((line) => (line.click(), [$('#news').className, $('#census').textContent]));
        all('#log li').find((line) => line.textContent.includes('receives')).click();
        return { keys, words: words() }",
    );
    let keys = found["keys"].as_array().unwrap();
    assert!(keys.iter().all(|key| (key[0] == "good") == (key[1] == "token (1 mote)")), "{found}");
    assert!(keys.iter().filter(|key| key[0] == "good").count() >= 2, "{found}");
    assert!(strings(&found["words"]).iter().any(|text| text.starts_with("Beacon(")), "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn counterexamples_show_the_overtaken_message_and_the_loop() {
    let desk = Desk::new();
    desk.expect(1, "check peterson ring:4 --ids ascending --reorder --save reordered.toml");
    desk.record(1, "run reordered.toml");
    let found = desk.browse(
        "const line = all('#log li').find((line) => line.textContent.includes('ahead of'));
        line.click();
        return { passed: line.textContent.split('ahead of ')[1], words: words() }",
    );
    let label = format!("{}, overtaken", found["passed"].as_str().unwrap());
    assert!(strings(&found["words"]).contains(&label.as_str()), "{found}");

    desk.expect(1, "check k-state ring:5 --states 2 --save livelock.toml");
    let trace = desk.record(1, "stabilize livelock.toml").join(" ");
    let from = trace.split("to the configuration of ").nth(1).unwrap().split(',').next().unwrap();
    let found = desk.browse("$('#marks .loop').click(); return [clock(), $('#news').textContent]");
    assert_eq!(found[0], from);
    assert_says(found[1].as_str().unwrap(), "a loop begins");
}

#[test]
#[ignore = "needs Chromium"]
fn a_cut_link_looks_cut_while_it_is() {
    let desk = Desk::new();
    desk.record(
        0,
        "run echo line:3 --ids ascending --reelect 30s --link-down 1-2@5s+15s --duration 30s",
    );
    let found = desk.browse(
        "const isCut = (a, b) => hasRed((where(a).x + where(b).x) / 2, (where(a).y + where(b).y) / 2);
        const looks = [];
        for (const time of [4, 6, 29]) {
            location.hash = `#t=${time}`;
            await pause(100);
            looks.push([isCut('1', '2'), isCut('2', '3')]);
        }
        return { looks, keys: texts('#keys span') }",
    );
    assert_eq!(found["looks"], json!([[false, false], [true, false], [false, false]]));
    assert!(strings(&found["keys"]).contains(&"2 parts have a leader each: 1, 3"), "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn motes_move_sleep_and_drain_their_batteries() {
    let topology = Topology::load("grid:3x2", &LoadOptions::default()).unwrap();
    let names = ["a", "b", "c", "d", "e", "f"].map(String::from);
    let mut replay = Replay::new("", &topology, names, Clock::Microseconds).unwrap();
    let story = [
        (1, What::Battery(0.9)),
        (2, What::Radio(false)),
        (3, What::Radio(true)),
        (4, What::Moved(topology.coordinates(0).unwrap())),
        (8, What::Moved(topology.coordinates(4).unwrap())),
        (9, What::Battery(0.1)),
    ];
    for (second, what) in story {
        replay.push(&Record { time: second * 1_000_000, mote: Some(0), what });
    }
    let desk = Desk::new();
    replay.save(&desk.path("replay.html")).unwrap();
    let found = desk.browse(
        "const [home, goal, seen] = [where('a'), where('e'), []];
        for (const time of [1, 2, 6, 9]) {
            location.hash = `#t=${time}`;
            await pause(100);
            const { x, y } = where('a');
            const shares = [(x - home.x) / (goal.x - home.x), (y - home.y) / (goal.y - home.y)];
            seen.push([...shares.map((share) => Math.round(100 * share)), words().includes('z'), hasRed(x - 24, y + 10)]);
        }
        return { seen, legend: texts('#legend span') }",
    );
    // How far it has come in x and y, whether it sleeps, and whether its battery is low.
    let seen = json!([
        [0, 0, false, false],
        [0, 0, true, false],
        [50, 50, false, false],
        [100, 100, false, true]
    ]);
    assert_eq!(found, json!({ "seen": seen, "legend": ["radio off", "battery left"] }));
}

#[test]
#[ignore = "needs Chromium"]
fn bfs_tree_shows_its_tree_and_mis_its_set() {
    let desk = Desk::new();
    desk.record(0, "run bfs-tree ring:4 --ids ascending");
    let found = desk.browse(
        "press('End');
        const isDark = (a, b) => pixels((where(a).x + where(b).x) / 2, (where(a).y + where(b).y) / 2, 4)
            .some((red, at, all) => at % 4 === 0 && red < 80 && all[at + 3] > 200);
        return [isDark('1', '4'), isDark('3', '4'), isDark('2', '1') !== isDark('2', '3')]",
    );
    assert_eq!(found, json!([true, true, true]));

    desk.record(0, "run mis line:5 --ids ascending");
    let found =
        desk.browse("press('End'); return words().filter((text) => text === 'in the set').length");
    assert_eq!(found, 3);
}

#[test]
#[ignore = "needs Chromium"]
fn under_low_power_listening_only_the_motes_of_a_frame_are_awake() {
    let desk = Desk::new();
    desk.record(0, "run echo line:3 --medium disk --mac lpl");
    let found = desk.browse(
        "const sleepers = () => words().filter((text) => text === 'z').length, atFirst = sleepers();
        all('#log li').findLast((line) => line.textContent.includes('receives')).click();
        return [atFirst, sleepers()]",
    );
    assert!(found[0] == 3 && found[1].as_u64() < Some(2), "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_diagram_dots_a_line_while_its_radio_dozes() {
    let desk = Desk::new();
    // The share of the middle mote's line that is drawn, over the whole run.
    let body = "for (let times = 0; times < 20; times++) press('[');
        const view = $('#diagram'), copy = new OffscreenCanvas(view.width - 60, 1).getContext('2d');
        copy.drawImage(view, -40, -Math.floor(4 + (view.height - 24) / 2));
        const alphas = copy.getImageData(0, 0, view.width - 60, 1).data.filter((_, at) => at % 4 === 3);
        return alphas.filter((alpha) => alpha > 0).length / alphas.length";
    let [awake, dozing] = ["csma", "lpl"].map(|mac| {
        desk.record(
            0,
            &format!("run lease line:3 --medium disk --mac {mac} --reelect 10s --duration 60s"),
        );
        desk.browse(body).as_f64().unwrap()
    });
    assert!(awake > 0.99 && (0.5..0.95).contains(&dozing), "{awake} {dozing}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_lowest_battery_is_that_of_the_mote_that_has_used_most() {
    let desk = Desk::new();
    desk.expect(0, &format!("{ROAMING} --html replay.html --per-mote motes.csv"));
    let table = desk.read("motes.csv");
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split(',').collect()).collect();
    let column = rows[0].iter().position(|&name| name == "energy").unwrap();
    let used = rows[1..].iter().map(|row| (row[column].parse::<f64>().unwrap(), row[0]));
    let (used, id) = used.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let left = format!("{:.1}%", 100.0 * (1.0 - used / 3.0));
    let found = desk.browse_on(
        DESKTOP,
        "#t=300&colour=battery",
        "$('#weakest').click();
        const last = texts('#log span').findLast((line) => line.includes('battery'));
        return [$('#weakest').textContent, last]",
    );
    let expected = [
        format!("Lowest battery: {id}, at {left}"),
        format!("{id} has {left} of its battery left"),
    ];
    assert_eq!(found, json!(expected));
}

#[test]
#[ignore = "needs Chromium"]
fn a_broadcast_is_named_once_and_no_arrow_covers_a_caption() {
    let desk = Desk::new();
    desk.record(0, "run lease complete:5 --medium disk --duration 10s");
    let found = desk.browse(
        "all('#log li').find((line) => line.textContent.includes('broadcasts')).click();
        return words().filter((text) => text.includes('(')).length",
    );
    assert_eq!(found, 1);

    desk.record(0, "run echo grid:3x3");
    let found = desk.browse(
        "let [darts, captions, covered] = [[], 0, 0];
        const { moveTo, fill } = context;
        let corner;
        context.moveTo = (x, y) => { corner = { x, y }; moveTo.call(context, x, y) };
        context.fill = () => { if (context.fillStyle === '#0068a5') darts.push(corner); fill.call(context) };
        for (let step = 0; step <= 200; step++) {
            $('#scrub').value = $('#scrub').max * step / 200;
            $('#scrub').dispatchEvent(new Event('input'));
            darts = [];
            const boxes = drawn().filter(({ text }) => text.startsWith('follows'));
            captions += darts.length && boxes.length;
            covered += boxes.filter(({ x, y, half }) => darts.some((tip) => Math.abs(tip.x - x) < half && Math.abs(tip.y - y) < 5)).length;
        }
        return [captions > 20, covered]",
    );
    assert_eq!(found, json!([true, 0]));

    // In a grid, each arrow to a parent is level or upright.
    desk.record(0, "run bfs-tree grid:3x3 --ids ascending");
    let found = desk.browse(
        "press('End');
        const arrows = texts('#log span').flatMap((line) => [...line.matchAll(/^(\\d) has parent (\\d)/g)]);
        const ends = [...new Map(arrows.map(([, mote, parent]) => [mote, parent]))].map((ids) => ids.map(where));
        const meets = (a, b, middle, half) => Math.min(a, b) < middle + half && Math.max(a, b) > middle - half;
        const captions = drawn().filter(({ text }) => /^(follows|leads)/.test(text));
        const crossed = captions.filter(({ x, y, half }) => ends.some(([a, b]) => meets(a.x, b.x, x, half) && meets(a.y, b.y, y, 6)));
        return [ends.length, captions.length, crossed.length]",
    );
    assert_eq!(found, json!([8, 9, 0]));
}
