//! The report in headless Chromium, and its charts as PDF.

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

fn pdf_text(desk: &Desk, file: &str) -> String {
    printed(0, desk.command("pdftotext").args(["-layout", file, "-"]).output().unwrap())
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_opens_with_the_answer_and_keeps_names_as_text() {
    let desk = Desk::new();
    desk.write(HOSTILE_FILE, HOSTILE_NETWORK);
    desk.run(&format!("compare '{HOSTILE_FILE}' --algorithms lelann,timeslice,lcr --runs 5"));
    let body = "const saved = [];
        HTMLAnchorElement.prototype.click = function () { saved.push([this.download, decodeURIComponent(this.href)]) };
        for (const label of ['Save SVG', 'Save CSV']) all('button').find((it) => it.textContent === label).click();
        return { answer: $('.findings').textContent, bottom: $('#answer').getBoundingClientRect().bottom,
                 injected: all('img, b').length, names: all('svg text').map((text) => text.textContent), saved,
                 colours: [getComputedStyle(document.body).backgroundColor, getComputedStyle($('svg rect')).fill,
                           getComputedStyle($('svg text')).fill] }";
    let found = browse(&desk, Screen { is_dark: true, ..DESKTOP }, body);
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
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile \
                 --print-to-pdf=printed.pdf results/report.html";
    let offline = "--host-resolver-rules=MAP * ~NOTFOUND";
    printed(0, desk.command("chromium").arg(offline).args(flags.split(' ')).output().unwrap());
    let text = pdf_text(&desk, "printed.pdf");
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
