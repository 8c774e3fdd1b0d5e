//! `plan.html`: the answer, and lifetime against recovery time for all that was tried.

use motenet_emulator::scenario::seconds;

use super::decision::MARGIN;
use super::trials::Trial;
use super::wording::Answer;
use crate::Result;
use crate::canvas::Look;
use crate::chart::{Axis, Dot, ScatterChart, Sheet};
use crate::page::{element, figure, preformatted, report, table};
use crate::table::{Cell, Table};
use crate::text::{counted, listed, strings};

const DAY: f64 = 86_400.0;

pub(super) fn html(answer: &Answer, chart: Option<&Sheet>) -> String {
    let title = format!("Plan for {}", answer.scenario.topology.as_deref().unwrap_or_default());
    let class = if answer.meets() { "verdict ok" } else { "verdict failed" };
    let mut findings = element("p", class, &answer.headline()) + "<dl>\n";
    for (name, text) in answer.rows() {
        findings += &(element("dt", "", name) + &element("dd", "", &text));
    }
    findings += "</dl>\n";
    for (what, command) in answer.commands() {
        findings += &(element("p", "", &what) + &preformatted(&command));
    }
    let chart = chart.map(|sheet| figure("plan", sheet, &sheet.picture().svg()));
    let class = if chart.is_some() { "beside" } else { "" };
    let mut body = format!(
        "<main>\n{}<div id=\"answer\" class=\"{class}\">\n<div class=\"findings\">\n{findings}</div>\n{}</div>\n",
        element("h1", "", &title),
        chart.unwrap_or_default(),
    );
    let (decision, caption) =
        (answer.decision, "Each is the worst of its runs. Those with many are confirmations.");
    body += &element("h2", "", "The best settings of each");
    body += &table(&listing(answer, &decision.best, caption), "best");
    for (name, reason) in &answer.space.refused {
        body += &element("p", "note", &format!("{name} was left out: {reason}."));
    }
    let apps = answer.space.apps.iter().enumerate();
    let dropped = apps.filter(|(app, _)| decision.best.iter().all(|it| it.settings.app != *app));
    if let names @ [_, ..] = &strings(dropped.map(|(_, app)| app.name))[..] {
        let reason = "they pay for the same hellos as the textbook elections above, which were far from the goal";
        body += &element(
            "p",
            "note",
            &format!("{} were not tried: {reason}. --app plans for one of them.", listed(names)),
        );
    }
    body += &element("h2", "", "All that was tried");
    body += &table(&listing(answer, &decision.tried, caption), "tried");
    body += &(element("h2", "", "Method") + &method(answer) + "</main>");
    report(&title, &body)
}

fn method(answer: &Answer) -> String {
    let text = format!(
        "This took {}. The choice was confirmed on seeds that the search did not use, and must keep at least {}% of each requirement in hand. \
         A recovery lasts from the leader's crash until all motes follow the next. The lifetime is the shortest, over those seeds, until any battery is empty. \
         Under lpl, or low-power listening, a radio sleeps and samples the channel once in each wake interval; under csma it always listens. \
         The period, which --reelect sets, is the time between heartbeats, or four hellos for an election that has none.",
        counted(answer.decision.runs as u64, "run"),
        100.0 * MARGIN,
    );
    let slowest = answer
        .slowest_command()
        .map(|it| element("p", "", "To repeat the slowest recovery:") + &preformatted(&it));
    element("p", "", &text) + &slowest.unwrap_or_default()
}

/// There is none for an app that elects no leader.
pub(super) fn chart(answer: &Answer) -> Result<Option<Sheet>> {
    let (decision, required) = (answer.decision, answer.space.requirements);
    let dot = |trial: &Trial, label: String, radius| {
        let (took, life) = (trial.slowest.as_ref()?.took?, trial.life.as_ref()?);
        trial.flaw.is_none().then(|| Dot {
            series: answer.name(trial).to_owned(),
            label,
            x: [seconds(took); 3],
            y: [life.seconds / DAY; 3],
            radius,
            look: Look::nth(trial.settings.app),
        })
    };
    let mut dots =
        Vec::from_iter(decision.tried.iter().filter_map(|it| dot(it, String::new(), 3.0)));
    dots.sort_by_key(|dot| answer.space.apps.iter().position(|app| app.name == dot.series));
    let label = if answer.meets() { "the choice" } else { "the nearest" };
    dots.extend(dot(&decision.choice.trial, label.to_owned(), 7.0));
    if dots.is_empty() {
        return Ok(None);
    }
    let chart = ScatterChart {
        title: String::new(),
        x: Axis::log("Worst recovery, s"),
        y: Axis::log("Lifetime, days"),
        dots,
    };
    let goal =
        required.recover_within.map(|within| (seconds(within.0), seconds(required.last.0) / DAY));
    Ok(Some(Sheet {
        title: "Lifetime against recovery time".to_owned(),
        settings: answer.scenario.topology.clone().unwrap_or_default() + ".",
        note:
            "The shaded corner meets the requirements. Most small marks rest on four crashes, and so look better than a confirmed choice. Settings with a flaw are only in the tables."
                .to_owned(),
        panels: vec![chart.draw_against(goal)?],
    }))
}

fn listing(answer: &Answer, trials: &[Trial], caption: &str) -> Table {
    let header = [
        "algorithm",
        "wake interval (s)",
        "period (s)",
        "worst recovery (s)",
        "lifetime (days)",
        "MAC",
        "power (dBm)",
        "channel",
        "runs",
        "flaw",
    ];
    let mut table = Table { caption: caption.to_owned(), names: 2, ..Table::new(&header) };
    for trial in trials {
        let settings = trial.settings;
        let took = trial.slowest.as_ref().map(|slowest| match slowest.took {
            Some(took) => seconds(took).into(),
            None => "far too long".into(),
        });
        let cells = [
            Some(answer.name(trial).into()),
            settings.wake.map(|wake| seconds(wake.0).into()),
            settings.period.map(|period| seconds(period.0).into()),
            took,
            trial.life.as_ref().map(|life| (life.seconds / DAY).into()),
            Some(settings.mac.name().into()),
            settings.power.map(|power| f64::from(power).into()),
            settings.channel.map(|channel| f64::from(channel).into()),
            Some((trial.runs as f64).into()),
            trial.flaw.as_ref().map(|flaw| flaw.0.as_str().into()),
        ];
        table.rows.push(cells.into_iter().map(|cell| cell.unwrap_or(Cell::Empty)).collect());
    }
    table.without_empty_columns()
}
