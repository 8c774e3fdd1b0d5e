//! The report in headless Chromium, and its charts as PDF.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::browser::{DESKTOP, PHONE, Screen};
use super::*;

const HOSTILE_NETWORK: &str = r#"{
  "nodes": [{"id": 1, "label": "</script><img src=x onerror=alert(1)>"}, {"id": 2, "label": "<!-- <b>&\"'"},
            {"id": 3, "label": "=1+1"}, {"id": 4, "label": "${x} `y` \\"}],
  "links": [{"source": 1, "target": 2}, {"source": 2, "target": 3}, {"source": 3, "target": 4}, {"source": 4, "target": 1}]
}"#;
const HOSTILE_FILE: &str = "<img src=x onerror=alert(1)>&amp;.json";

/// Many algorithms, networks and settings at once.
const CROWDED: &str = "compare ring:6 grid:2x3 tree:7 --loss 0,0.2,0.05 --runs 2 --cold=false --algorithms \
                       lcr,peterson,hs,itai-rodeh,timeslice,lelann,franklin,variable-speeds,floodmax,optfloodmax,echo,ghs";

/// For every chart on the page: the labels that overlap or leave it, and the height of the smallest.
const LABELS: &str = "all('details').forEach((part) => (part.open = true));
    const faults = [];
    let smallest = Infinity;
    for (const svg of all('.panels svg')) {
      const frame = svg.getBoundingClientRect(), zoom = frame.width / svg.viewBox.baseVal.width;
      const texts = [...svg.querySelectorAll('text')].map((text) => [text, text.getBoundingClientRect()]);
      texts.forEach(([text, a], index) => {
        smallest = Math.min(smallest, zoom * text.getAttribute('font-size'));
        if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1)
          faults.push(text.textContent);
        for (const [other, b] of texts.slice(0, index))
          if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3)
            faults.push(`${text.textContent} over ${other.textContent}`);
      });
    }";

fn browse(desk: &Desk, screen: Screen, body: &str) -> Value {
    browser::browse(&desk.path("results"), "report.html", screen, body)
}

/// Makes `saved(label, within)` click a button, and return the name and the text of the file that it saves.
const SAVED: &str = "let last;
    HTMLAnchorElement.prototype.click = function () { last = [this.download, decodeURIComponent(this.href.split(',')[1])] };
    const press = (label, within) => [...within.querySelectorAll('button')].find((it) => it.textContent === label).click();
    const saved = (label, within) => (press(label, within), last);";

const SITE: &str = "compare grid:2x3 --algorithms lease,lcr,echo --medium disk --mac lpl --reelect 30s \
                    --crash leader@40s --battery 2500mAh --runs 3";

/// The text of a page as Chromium prints it.
fn print(desk: &Desk, page: &str) -> String {
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile \
                 --no-pdf-header-footer --print-to-pdf=printed.pdf";
    let offline = "--host-resolver-rules=MAP * ~NOTFOUND";
    printed(
        0,
        desk.command("chromium").arg(offline).args(flags.split(' ')).arg(page).output().unwrap(),
    );
    pdf_text(desk, "printed.pdf")
}

fn pdf_text(desk: &Desk, file: &str) -> String {
    printed(0, desk.command("pdftotext").args(["-layout", file, "-"]).output().unwrap())
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_opens_with_the_answer_and_keeps_names_as_text() {
    let desk = Desk::new();
    desk.write(HOSTILE_FILE, HOSTILE_NETWORK);
    desk.run(&format!("compare '{HOSTILE_FILE}' --algorithms lelann,timeslice,lcr --runs 5"));
    let body = SAVED.to_owned() + "
        return { answer: $('.findings').textContent, bottom: $('#answer').getBoundingClientRect().bottom,
                 injected: all('img, b').length, names: all('svg text').map((text) => text.textContent),
                 saved: ['Save SVG', 'Save CSV'].map((label) => saved(label, document)),
                 colours: [getComputedStyle(document.body).backgroundColor, getComputedStyle($('svg rect')).fill,
                           getComputedStyle($('svg text')).fill] }";
    let found = browse(&desk, Screen { is_dark: true, ..DESKTOP }, &body);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    for part in [&format!("On {HOSTILE_FILE}"), "Use ", "timeslice, with 4 messages", "Assumed: "] {
        assert_says(&text(&found["answer"]), part);
    }
    assert!(found["bottom"].as_f64().unwrap() < 800.0);
    assert_eq!(found["injected"], 0);
    assert!(found["names"].as_array().unwrap().contains(&"<!-- <b>&\"'".into()));
    assert_eq!(
        found["colours"],
        json!(["rgb(23, 25, 28)", "rgb(23, 25, 28)", "rgb(230, 230, 230)"])
    );
    assert_eq!(found["saved"][0][0], "trade-off.svg");
    assert_says(&text(&found["saved"][0][1]), "Cost against time");
    assert_says(&text(&found["saved"][1][1]), "algorithm,topology,messages,");
}

#[test]
#[ignore = "needs Chromium"]
fn amounts_sort_by_their_size_and_rows_with_no_figure_last() {
    let desk = Desk::new();
    // Le Lann's election takes 42 events, and LCR's 23.
    let line = "compare ring:6 --algorithms lelann,lcr --ids ascending --budget 40 --runs 1";
    desk.expect(1, &format!("{line} --delay 2ms,1s,500us --drift 0.2,0.05,0.1"));
    let body = "const table = $('#tables table'), headings = [...table.querySelectorAll('th')];
        const sort = (name, shown) => {
          headings.find((it) => it.textContent === name).querySelector('button').click();
          const column = headings.findIndex((it) => it.textContent === shown);
          return [...new Set([...table.tBodies[0].rows].map((row) => row.cells[column].textContent))];
        };
        return [sort('delay', 'delay'), sort('drift', 'drift'), sort('messages', 'algorithm'), sort('messages', 'algorithm')]";
    let expected = json!([
        ["500us", "2ms", "1s"],
        ["0.05", "0.1", "0.2"],
        ["lcr", "lelann"],
        ["lcr", "lelann"]
    ]);
    assert_eq!(browse(&desk, DESKTOP, body), expected);
}

#[test]
#[ignore = "needs Chromium"]
fn a_crowded_sweep_has_small_multiples_contents_and_a_filter() {
    let desk = Desk::new();
    desk.run(CROWDED);
    let body = format!(
        "const height = document.documentElement.scrollHeight, chart = $('#answer svg').getBoundingClientRect().top;
        {LABELS}
        const series = (within) => [...within.querySelectorAll('g[data-series]')];
        const lines = all('.panels svg').map((svg) => new Set(series(svg).map((it) => it.dataset.series)).size);
        const colours = all('g[data-series=echo] [stroke-width=\"1.8\"]').map((it) => it.getAttribute('stroke'));
        const shown = () => [series(document), all('tbody tr')].map((its) => its.filter((it) => getComputedStyle(it).display !== 'none').length);
        const before = shown();
        $('#filter input[value=echo]').click();
        return {{ height, chart, faults, lines: Math.max(...lines), colours: [...new Set(colours)].length, before, after: shown(),
                  broken: all('nav a').filter((link) => !$(link.hash)).length }}"
    );
    let found = browse(&desk, DESKTOP, &body);
    assert_eq!(
        [&found["faults"], &found["lines"], &found["colours"], &found["broken"]],
        [&json!([]), &json!(12), &json!(1), &json!(0)]
    );
    assert!(
        found["height"].as_u64().unwrap() < 7000 && found["chart"].as_f64().unwrap() < 700.0,
        "{found}"
    );
    assert!(
        [0, 1].iter().all(|&kind| found["after"][kind].as_u64() < found["before"][kind].as_u64()),
        "{found}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn on_a_phone_labels_can_be_read_and_rows_keep_their_names() {
    let desk = Desk::new();
    desk.run("compare grid:2x3 --algorithms lcr,itai-rodeh,optfloodmax --medium disk --reelect 30s --crash leader@20s --battery 2500mAh --runs 2");
    let body = format!(
        "{LABELS}
        const scroll = $('.scroll');
        scroll.scrollLeft = 1000;
        const name = scroll.querySelector('td').getBoundingClientRect().left - scroll.getBoundingClientRect().left;
        const page = document.documentElement;
        return {{ faults, smallest, name, scrolled: scroll.scrollLeft > 0, overflow: page.scrollWidth - page.clientWidth }}"
    );
    let mut found = browse(&desk, PHONE, &body);
    assert!(found["smallest"].take().as_f64().unwrap() >= 9.5);
    assert_eq!(
        found,
        json!({ "faults": [], "smallest": null, "name": 0, "scrolled": true, "overflow": 0 })
    );
    let body = "return all('.scroll').filter((it) => it.scrollWidth > it.clientWidth).length";
    assert_eq!(browse(&desk, DESKTOP, body), 0);
}

#[test]
#[ignore = "needs Chromium and Poppler"]
fn the_printed_report_has_every_row_and_column_and_a_pdf_chart_its_words() {
    let desk = Desk::new();
    desk.run("compare --runs 2");
    let text = print(&desk, "results/report.html");
    let algorithms = column(&desk, "algorithm");
    let is_row = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        [first, second, ..] => algorithms.contains(&first.into()) && second.starts_with("ring:"),
        _ => false,
    };
    let mut continued = 0;
    for page in text.split('\u{c}') {
        let Some(first) = page.lines().position(is_row) else { continue };
        let above = Vec::from_iter(page.lines().take(first)).join("\n");
        assert_says(&above, "topology");
        continued += usize::from(!above.contains("Mean of"));
    }
    assert!(continued > 0, "no table goes on over a page:\n{text}");
    for row in desk.rows("results/summary.csv") {
        let busiest = motenet_reports::text::number(number(&row, "busiest_mean"));
        let is_row = |line: &str| {
            let words: Vec<_> = line.split_whitespace().collect();
            words.starts_with(&[&row["algorithm"], &row["topology"]])
                && words.iter().rev().take(3).any(|it| *it == busiest)
        };
        assert!(
            text.lines().any(is_row),
            "{} on {} in:\n{text}",
            row["algorithm"],
            row["topology"]
        );
    }
    for part in ["Worst known order of ids", "motes (log scale)", "n log₂ n"] {
        assert_says(&pdf_text(&desk, "results/messages.pdf"), part);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_plan_fits_every_screen_and_its_names_stay_text() {
    let desk = Desk::new();
    desk.write(HOSTILE_FILE, HOSTILE_NETWORK);
    desk.run(&format!("plan '{HOSTILE_FILE}' --radio cc2420 --recover-within 2min --last 1y"));
    for screen in [DESKTOP, PHONE] {
        let body = format!(
            "{LABELS} return [faults, all('img').length, $('h1').textContent, all('table').length,
               document.documentElement.scrollWidth <= innerWidth]"
        );
        let seen = browser::browse(&desk.path("plan"), "plan.html", screen, &body);
        assert_eq!(seen, json!([[], 0, format!("Plan for {HOSTILE_FILE}"), 2, true]));
    }
    assert_says(&pdf_text(&desk, "plan/plan.pdf"), "the choice");
}

#[test]
#[ignore = "needs Chromium"]
fn each_table_is_saved_under_its_title_with_one_number_to_a_field() {
    let desk = Desk::new();
    desk.run(SITE);
    let body = format!(
        "{SAVED} return all('#tables .table').map((it) => [it.querySelector('h3').textContent, ...saved('Save CSV', it)])"
    );
    let tables: Vec<[String; 3]> = serde_json::from_value(browse(&desk, DESKTOP, &body)).unwrap();
    let distinct = |part: usize| BTreeSet::from_iter(tables.iter().map(|it| &it[part])).len();
    assert!(tables.len() > 4 && distinct(0) == tables.len() && distinct(1) == tables.len());
    let mut lease = Row::new();
    for [_, name, text] in &tables {
        desk.write(name, text);
        let rows = desk.rows(name);
        for (column, field) in rows.iter().flatten() {
            let is_name = ["algorithm", "topology", "first to die"].contains(&&**column);
            assert!(
                is_name || field.is_empty() || field.parse::<f64>().is_ok(),
                "{column}: {field}"
            );
        }
        lease.extend(rows.into_iter().find(|row| row["algorithm"] == "lease").unwrap_or_default());
    }
    let summary = &desk.rows("results/summary.csv")[0];
    for (saved, column, unit) in [
        ("lifetime (days)", "lifetime_mean", 86_400.0),
        ("frames per hour 95% high", "frames_per_hour_ci_high", 1.0),
        ("share with one leader (%) 95% low", "share_with_one_leader_ci_low", 0.01),
        ("recovery time (s) worst", "worst_recovery_max", 1.0),
    ] {
        assert!(
            (number(&lease, saved) * unit / number(summary, column) - 1.0).abs() < 1e-9,
            "{saved}"
        );
    }
}

#[test]
#[ignore = "needs Chromium and Poppler"]
fn only_one_algorithm_is_shown_saved_and_printed_by_a_page_that_is_alone() {
    let desk = Desk::new();
    desk.run(SITE);
    let only = "const figure = $('figure[data-name=lifetime]'); $('[aria-label=\"Show only lcr\"]').click();";
    let body = format!(
        "{SAVED} {only}
        const names = (texts) => ['lease', 'lcr', 'echo'].filter((name) => texts.some((it) => it.textContent === name));
        const shown = (query) => all(query).filter((it) => it.getClientRects().length > 0);
        const bars = () => names(shown('figure[data-name=lifetime] text'));
        const file = new DOMParser().parseFromString(saved('Save SVG', figure)[1], 'image/svg+xml');
        const found = {{ bars: bars(), saved: names([...file.querySelectorAll('text')]), rows: names(shown('td')),
                        maps: shown('.heat').map((it) => it.dataset.name), links: all('a:not([href^=\"#\"])').length }};
        press('Show all', document);
        return {{ ...found, again: bars() }}"
    );
    assert_eq!(
        browse(&desk, DESKTOP, &body),
        json!({ "bars": ["lcr"], "saved": ["lcr"], "rows": ["lcr"], "maps": ["drain-lcr", "load-lcr"], "links": 0,
                "again": ["lease", "lcr", "echo"] })
    );

    // Headless Chromium has no dialog, and prints once the page has loaded.
    let script = format!(
        "<script type=\"module\">const $ = (query) => document.querySelector(query); window.print = () => {{}};
         {SAVED} {only} press('Print or save PDF', figure)</script></body>"
    );
    desk.write("alone.html", desk.read("results/report.html").replace("</body>", &script));
    let text = print(&desk, "alone.html");
    assert!(
        text.contains("Lifetime: grid:2x3") && text.contains("lcr") && !text.contains("lease"),
        "{text}"
    );
    assert_eq!(text.matches('\u{c}').count(), 1, "{text}");
}

#[test]
#[ignore = "needs Chromium"]
fn after_back_the_charts_agree_with_the_boxes() {
    let desk = Desk::new();
    desk.run("compare ring:4 --algorithms lcr,hs --runs 2");
    desk.write(
        "results/away.html",
        "<script>onload = () => setTimeout(() => history.back(), 50)</script>",
    );
    let body =
        "await new Promise((done) => addEventListener('pageshow', () => setTimeout(done, 100)));
        const box = $('#filter input[value=hs]');
        if (!window.name) {
          window.name = 'has left';
          box.click();
          location.href = 'away.html';
          await new Promise(() => {});
        }
        return [box.checked, getComputedStyle($('g[data-series=hs]')).display]";
    assert_eq!(browse(&desk, DESKTOP, body), json!([false, "none"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_churn_sweep_labels_every_value_and_pins_what_tells_its_rows_apart() {
    let desk = Desk::new();
    let values = ["2400s/20s", "1200s/20s", "600s/20s", "300s/20s"];
    let line = "compare grid:2x3 --algorithms lcr,echo --reelect 30s --runs 2 --churn";
    desk.run(&format!("{line} {}", values.join(",")));
    for value in values {
        assert_says(&desk.words("results/frames_per_hour.svg"), &format!(" {value}"));
    }
    let body = format!(
        "{LABELS}
        const scroll = $('.scroll');
        scroll.scrollIntoView();
        scroll.scrollLeft = 1000;
        const pinned = [...scroll.querySelector('tbody tr').cells].slice(0, 3).filter((cell) => {{
          const {{ left, top, width }} = cell.getBoundingClientRect();
          return document.elementFromPoint(left + width / 2, top + 5) === cell;
        }});
        return [faults, scroll.scrollLeft > 150, pinned.map((cell) => cell.textContent)]"
    );
    assert_eq!(browse(&desk, PHONE, &body), json!([[], true, ["lcr", values[0]]]));

    // Each control starts out under the sticky bar, where a browser takes it to be in view.
    let body = "return all('section button').filter((control) => {
          scrollBy(0, control.getBoundingClientRect().top - 10);
          control.focus();
          return control === document.activeElement && control.getBoundingClientRect().top < $('#filter').getBoundingClientRect().bottom;
        }).length";
    assert_eq!(browse(&desk, DESKTOP, body), 0);
}

#[test]
#[ignore = "needs Chromium"]
fn the_worst_mote_of_a_map_stands_out_most_in_both_themes() {
    let desk = Desk::new();
    desk.run("compare star:6 --algorithms echo --runs 1");
    // The hub, which sends most, is mote 0.
    let body = "const pen = document.createElement('canvas').getContext('2d', { willReadFrequently: true });
        const lightness = (colour, filter) => {
          Object.assign(pen, { fillStyle: colour, filter }).fillRect(0, 0, 9, 9);
          const [red, green, blue] = pen.getImageData(4, 4, 1, 1).data;
          return 0.21 * red + 0.72 * green + 0.07 * blue;
        };
        const [map, ground] = [$('.heat svg'), lightness(getComputedStyle(document.body).backgroundColor, 'none')];
        const [hub, ...leaves] = [...map.querySelectorAll('circle[fill]')].map((mote) =>
          Math.abs(lightness(getComputedStyle(mote).fill, getComputedStyle(map).filter) - ground));
        return [leaves.length, hub > 150 && hub > Math.max(...leaves)]";
    for is_dark in [false, true] {
        assert_eq!(browse(&desk, Screen { is_dark, ..DESKTOP }, body), json!([5, true]));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn names_that_a_phone_has_no_room_to_pin_are_repeated_below_those_that_it_has() {
    let desk = Desk::new();
    desk.run(
        "compare ring:4 complete:4 --algorithms lcr,itai-rodeh --ids ascending,descending --runs 2",
    );
    let body = "const pinned = () => [...$('tbody tr:not([hidden])').querySelectorAll('.name')]
          .map((cell) => `${cell.textContent} ${getComputedStyle(cell, '::after').content}`);
        const before = pinned();
        $('#filter button').click();
        return [before, pinned()]";
    assert_eq!(
        browse(&desk, PHONE, body),
        json!([["lcr none", "ring:4 \"ascending\""], ["ring:4 none", "ascending none"]])
    );
}
