//! Keys, key moments, links, the log, and small screens.

use super::*;

/// When, after a second of a trace, each of some motes has come to believe in a leader.
fn agreement(trace: &[String], after: f64, followers: usize, leader: u32) -> &str {
    let beliefs = trace.iter().filter(|line| line.ends_with(&format!("believes in {leader}")));
    let times = beliefs.filter_map(|line| line.split(' ').next());
    times.filter(|time| time.parse::<f64>().unwrap() > after).nth(followers - 1).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn key_moments_lead_to_the_crash_and_the_recovery() {
    let desk = Desk::new();
    let trace = desk.record(0, HEALING);
    let found = desk.browse(
        "const fill = () => pixels(where('1').x - 9, where('1').y, 1);
        const goTo = (text) => all('#keys li').find((line) => line.textContent.includes(text)).click();
        $('#marks .bad').click();
        const crash = { clock: clock(), census: $('#census').textContent, fill: fill(), text: $('#news').textContent };
        press('ArrowRight', true);
        const next = $('#news').textContent;
        goTo('agree on 7');
        return { keys: texts('#keys li'), marks: all('#marks i').length, crash, next,
                 healed: { census: $('#census').textContent, fill: fill() } }",
    );
    let keys = strings(&found["keys"]);
    let expected = [
        "20.000000 s 8 crashes".to_owned(),
        format!("{} s all 7 motes agree on 7", agreement(&trace, 20.0, 6, 7)),
        "40.000000 s 8 reboots".to_owned(),
        format!("{} s all 8 motes agree on 8", agreement(&trace, 40.0, 7, 8)),
    ];
    assert!(expected.iter().all(|key| keys.contains(&key.as_str())), "{expected:#?} {keys:#?}");
    assert_eq!(found["marks"], keys.len());
    assert_eq!(found["crash"]["clock"], "20.000000 s");
    assert_eq!(found["crash"]["census"], "believes in 8, which does not lead (7 motes)");
    assert_says(found["next"].as_str().unwrap(), "7 takes the lead");
    assert_eq!(found["healed"]["census"], "believes in 7 (7 motes)");
    assert_ne!(found["crash"]["fill"], found["healed"]["fill"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_opens_its_moment_and_a_motes_whole_log() {
    let desk = Desk::new();
    let trace = desk.record(0, HEALING);
    let found = desk.browse_on(
        DESKTOP,
        "#t=25.5&mote=3&upkeep=on",
        "const opened = { clock: clock(), log: texts('#log li') };
        $('#upkeep').click();
        const without = { clock: clock(), log: $('#log').textContent };
        $('#marks .bad').click();
        await pause(500);
        const link = location.hash;
        location.hash = '#t=40';
        await pause(100);
        return { opened, without, link, followed: [clock(), $('#mote').value] }",
    );
    assert_eq!([&found["opened"]["clock"], &found["without"]["clock"]], ["25.500000 s"; 2]);
    let events = trace.iter().filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    let of_mote = events.filter(|line| line.split(' ').nth(1) == Some("3"));
    let expected: Vec<_> = of_mote.map(|line| line.to_lowercase()).collect();
    let as_traced =
        |line: &&str| line.replacen(" s ", " ", 1).replace(" (retry)", "").to_lowercase();
    assert_eq!(
        strings(&found["opened"]["log"]).iter().map(as_traced).collect::<Vec<_>>(),
        expected
    );
    let without = found["without"]["log"].as_str().unwrap();
    assert!(without.contains("Token") && !without.contains("Hello"), "{without}");
    assert_eq!(found["link"], "#t=20.000000&mote=3");
    assert_eq!(found["followed"], json!(["40.000000 s", ""]));
}

#[test]
#[ignore = "needs Chromium"]
fn keys_reach_the_player_whichever_control_was_used_last() {
    let desk = Desk::new();
    desk.record(0, "run lcr ring:8");
    let found = desk.browse(
        "const after = ['#step', '#back', '#speed', '#scrub', '#colour', '#zoom-fit', '#mote'].map((control) => {
            const use = () => (control === '#mote' ? type('5') : $(control).focus());
            $('#marks i').click();
            use(); press('ArrowRight');
            const stepped = parseFloat(clock()) > 1;
            use(); press(' ');
            const plays = $('#play').textContent === 'Pause';
            press(' ');
            return stepped && plays && $('#play').textContent === 'Play' ? 'ok' : control;
        });
        const width = () => where('4').x - where('3').x, zooms = [width()];
        for (const key of ['+', '0']) { press(key); zooms.push(width()) }
        $('#zoom-in').click();
        zooms.push(width());
        $('#step').focus(); press('Tab');
        return { after, zooms: zooms.map((zoom) => Math.round(100 * zoom / zooms[0])), buttonKeepsSpace: press(' ') }",
    );
    assert_eq!(strings(&found["after"]), ["ok"; 7]);
    assert_eq!(found["zooms"], json!([100, 150, 100, 150]));
    assert_eq!(found["buttonKeepsSpace"], true);
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_dark_phone_the_page_fits_scrolls_and_zooms_by_pinch() {
    let desk = Desk::new();
    desk.record(0, HEALING);
    let found = desk.browse_on(
        Screen { is_dark: true, ..PHONE },
        "#t=20",
        "const canvas = $('#network'), box = canvas.getBoundingClientRect();
        const outside = all('button, select, input, canvas, ol').filter((control) => control.getBoundingClientRect().right > innerWidth);
        const small = all('main *').filter((part) => parseFloat(getComputedStyle(part).fontSize) < 12);
        const touch = (type, pointerId, x) => canvas.dispatchEvent(
            new PointerEvent(type, { pointerId, clientX: box.left + x, clientY: box.top + 50, bubbles: true }));
        const width = () => where('5').x - where('1').x, before = width();
        const swipes = all('.view canvas').map((view) => getComputedStyle(view).touchAction);
        touch('pointerdown', 1, 150); touch('pointerdown', 2, 200); touch('pointermove', 2, 225);
        const { color, backgroundColor } = getComputedStyle(document.body);
        return { overflows: document.documentElement.scrollWidth > innerWidth, misfits: outside.length + small.length,
                 pinch: Math.round(100 * width() / before), swipes,
                 wheelScrolls: canvas.dispatchEvent(new WheelEvent('wheel', { deltaY: 100, cancelable: true })),
                 isLight: [color, backgroundColor].map((colour) => parseInt(colour.slice(4)) > 128) }",
    );
    let expected = json!({
        "overflows": false, "misfits": 0, "pinch": 150, "swipes": ["pan-y", "pan-y"], "wheelScrolls": true,
        "isLight": [true, false],
    });
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs Chromium"]
fn among_1000_motes_a_typed_id_is_brought_into_view_and_a_cut_trace_keeps_its_end() {
    let desk = Desk::new();
    let printed = desk.expect(0, "run lcr ring:1000 --ids descending --html replay.html");
    assert_says(&printed, "replay.html leaves out messages after 1.");
    let found = desk.browse(
        "const more = texts('#log button');
        type('7');
        const { x, y } = where('7'), view = $('#network');
        return { warning: $('.warning').textContent, more, first: $('#log span').textContent, last: texts('#keys span').pop(),
                 offset: Math.hypot(x - view.clientWidth / 2, y - view.clientHeight / 2) }",
    );
    assert_says(found["warning"].as_str().unwrap(), "The trace is cut");
    assert_says(strings(&found["more"]).last().unwrap(), "later lines");
    assert_eq!([&found["first"], &found["last"]], ["7 boots", "all 1,000 motes agree on 1000"]);
    assert!(found["offset"].as_f64().unwrap() < 2.0, "{found}");
}

#[test]
#[ignore = "needs Chromium"]
fn names_stay_text_and_a_click_or_a_label_chooses_a_mote() {
    let network = r#"{
      "nodes": [{"id": 1, "label": "</script><img src=x onerror=alert(1)>"}, {"id": 2, "label": "<!-- <b>&\"'"},
                {"id": 3, "label": "=1+1"}, {"id": 4, "label": "${x} `y` \\"}],
      "links": [{"source": 1, "target": 2}, {"source": 2, "target": 3}, {"source": 3, "target": 4}, {"source": 4, "target": 1}]
    }"#;
    let (desk, file) = (Desk::new(), "<img src=x onerror=alert(1)>&amp;.json");
    fs::write(desk.path(file), network).unwrap();
    desk.record(0, &format!("run lcr '{file}' --ids ascending --crash 1@50s"));
    let found = desk.browse(
        "press('End');
        const [keys, box, { x, y }] = [$('#keys').textContent, $('#network').getBoundingClientRect(), where('2')];
        $('#network').dispatchEvent(new MouseEvent('click', { clientX: box.left + x, clientY: box.top + y }));
        const clicked = $('#mote').value;
        type('=1+1');
        return { keys, clicked, typed: $('#log span').textContent, title: $('h1').textContent, injected: all('img, b').length }",
    );
    assert_says(
        found["keys"].as_str().unwrap(),
        "1 (</script><img src=x onerror=alert(1)>) crashes",
    );
    assert_eq!([&found["clicked"], &found["typed"]], ["2 (<!-- <b>&\"')", "3 (=1+1) boots"]);
    assert_eq!(found["title"], format!("lcr on {file}"));
    assert_eq!(found["injected"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_phone_a_zoomed_network_takes_every_drag_and_a_chosen_moment_comes_into_sight() {
    let desk = Desk::new();
    desk.record(0, HEALING);
    let found = desk.browse_on(
        PHONE,
        "",
        "const swipes = ['#zoom-in', '#zoom-fit'].map((button) => ($(button).click(), getComputedStyle($('#network')).touchAction));
        const isInSight = () => {
            const { top, bottom } = $('#network').getBoundingClientRect();
            return top >= $('#controls').getBoundingClientRect().bottom && bottom <= innerHeight;
        };
        const sights = ['#keys', '#log'].flatMap((list) => {
            $(list).scrollIntoView();
            const before = isInSight();
            all(`${list} li`)[2].click();
            return [before, isInSight()];
        });
        return { swipes, sights }",
    );
    assert_eq!(found, json!({ "swipes": ["none", "pan-y"], "sights": [false, true, false, true] }));
}

#[test]
#[ignore = "needs Chromium"]
fn keys_pan_the_network_and_choose_a_line_of_the_log() {
    let desk = Desk::new();
    let trace = desk.record(0, "run lcr grid:3x3 --ids ascending");
    let found = desk.browse(
        "press('+');
        const shift = (key) => {
            const before = where('5');
            press(key);
            return ['x', 'y'].map((axis) => Math.sign(Math.round(where('5')[axis] - before[axis])) + 0);
        };
        const letters = [...'dasw'].map(shift);
        press('Tab'); $('#network').focus();
        const arrows = ['ArrowRight', 'ArrowLeft', 'ArrowDown', 'ArrowUp'].map(shift);
        const stops = all('#log li').filter((line) => line.tabIndex === 0);
        stops[0].focus();
        for (let lines = 0; lines < 99 && !document.activeElement.textContent.includes('receives'); lines++) press('ArrowDown');
        press('Enter');
        return { letters, arrows, stops: stops.length, clock: clock() }",
    );
    let shifts = json!([[-1, 0], [1, 0], [0, -1], [0, 1]]);
    let arrival = trace.iter().find(|line| line.contains(" receives ")).unwrap();
    let clock = format!("{} s", arrival.split(' ').next().unwrap());
    assert_eq!(found, json!({ "letters": shifts, "arrows": shifts, "stops": 1, "clock": clock }));
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_keeps_the_zoom_and_the_colouring() {
    let desk = Desk::new();
    desk.record(0, "run lcr grid:3x3 --ids ascending");
    let look = "const look = [$('#colour').value, drawn().map(({ text, x, y }) => [text, x.toFixed(1), y.toFixed(1)])];";
    let sent = desk.browse(&format!(
        "['End', '+', 'd', 'w', ']'].forEach((key) => press(key));
        $('#colour').value = 'LEDs';
        {look}
        await pause(500);
        return {{ look, link: location.hash }}"
    ));
    let link = sent["link"].as_str().unwrap();
    assert!(["colour=LEDs", "zoom=1.5", "span="].iter().all(|part| link.contains(part)), "{link}");
    let body = format!("{look} await pause(500); return {{ look, link: location.hash }}");
    assert_eq!(desk.browse_on(DESKTOP, link, &body), sent);
}
