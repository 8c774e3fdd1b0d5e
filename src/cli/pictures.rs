//! The pictures of one run: `--html` and `--draw`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use motenet_emulator::scenario::seconds;
use motenet_emulator::trace::{Charges, Record, What};
use motenet_emulator::{Layout, Outcome, Scenario, Simulation, Verdict};
use motenet_reports::canvas::Format;
use motenet_reports::chart::{Standing, Timeline};
use motenet_reports::network::Drawing;
use motenet_reports::replay::{Clock, Replay};
use motenet_reports::text::number;

#[derive(clap::Args)]
#[group(id = "pictures")]
pub(super) struct Args {
    /// Write a page that plays the run back
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    html: Option<PathBuf>,
    /// Draw the run to a .svg, .pdf or .png file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub draw: Option<PathBuf>,
    /// What --draw shows [default: timeline for an election with faults, else leds]
    #[arg(long, requires = "draw", help_heading = "Output")]
    view: Option<View>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum View {
    /// The network, with each mote's LEDs in the end
    Leds,
    /// Who believed whom, over time
    Timeline,
    /// A line for each mote and an arrow for each message, over time
    SpaceTime,
}

pub(super) struct Artist<'a> {
    args: &'a Args,
    title: String,
    layout: &'a Layout,
    replay: Option<Replay<'a>>,
    timeline: Option<Timeline>,
}

impl Args {
    pub(super) fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.html.iter().chain(&self.draw)
    }

    pub(super) fn html(&self) -> Option<&Path> {
        self.html.as_deref()
    }

    /// Refuses at once what could not be saved after the run.
    pub(super) fn artist<'a>(
        &'a self,
        scenario: &Scenario,
        layout: &'a Layout,
        simulation: &mut Simulation,
    ) -> anyhow::Result<Artist<'a>> {
        self.draw.as_deref().map(Format::of).transpose()?;
        let [app, topology] =
            [&scenario.app, &scenario.topology].map(|name| name.as_deref().unwrap_or_default());
        self.html().map(validate_page_name).transpose()?;
        let title =
            format!("{app} on {}", Path::new(topology).file_name().unwrap_or_default().display());
        let names = || layout.motes().map(|mote| layout.name(mote));
        let is_recorded = self.html.is_some() || self.view == Some(View::SpaceTime);
        let mut replay = is_recorded
            .then(|| Replay::new(&title, layout.topology(), names(), Clock::Microseconds))
            .transpose()?;
        if let Some(replay) = &mut replay {
            replay.is_duty_cycled = scenario.medium.mac().sleeps();
            replay.chronicle = simulation.keep_chronicle();
        }
        let by_default = self.draw.is_some() && scenario.has_faults();
        let has_timeline = self.view.map_or(by_default, |view| view == View::Timeline);
        let timeline = has_timeline.then(|| Timeline::new(names().collect()));
        Ok(Artist { args: self, title, layout, replay, timeline })
    }
}

/// Keeps a slip such as `--html network.toml` from overwriting that file.
pub(super) fn validate_page_name(path: &Path) -> anyhow::Result<()> {
    let end = path.extension().unwrap_or_default().to_ascii_lowercase();
    ensure!(end == "html" || end == "htm", "--html writes a page: end its name in .html");
    Ok(())
}

impl Artist<'_> {
    pub(super) fn needs_trace(&self) -> bool {
        self.replay.is_some() || self.timeline.is_some()
    }

    pub(super) fn watch(&mut self, record: &Record) {
        self.replay.iter_mut().for_each(|replay| replay.push(record));
        self.timeline.iter_mut().for_each(|timeline| mark(timeline, record, self.layout));
    }

    pub(super) fn finish(mut self, outcome: &Outcome, charges: Charges) -> anyhow::Result<()> {
        if let Some(replay) = &mut self.replay {
            replay.end(outcome.end, charges);
        }
        if let Some((path, replay)) = self.args.html().zip(self.replay.as_mut()) {
            replay.conclude(outcome.verdict == Verdict::Ok, verdict(outcome));
            replay.save(path)?;
            if let Some(omissions) = replay.omissions() {
                writeln!(io::stderr(), "note: {} leaves out {omissions}", path.display()).ok();
            }
        }
        let Some(path) = &self.args.draw else { return Ok(()) };
        let view = self.args.view;
        let timeline = self.timeline.filter(|timeline| view.is_some() || timeline.has_leaders());
        let picture = match (self.replay.filter(|_| view == Some(View::SpaceTime)), timeline) {
            (Some(replay), _) => replay.space_time(),
            (_, Some(timeline)) => timeline.draw(&self.title, seconds(outcome.end))?,
            _ => Drawing::new(self.layout.topology())
                .title(&self.title)
                .names(|mote| self.layout.name(mote))
                .leds(|mote| {
                    outcome.leds[mote as usize]
                        .iter()
                        .rfold(0, |bits, &lit| bits << 1 | u8::from(lit))
                })
                .draw(),
        };
        Ok(picture.save(path)?)
    }
}

fn verdict(outcome: &Outcome) -> String {
    if let Some(violation) = &outcome.violation {
        return format!("Violated: {}", violation.text);
    } else if let Some(explanation) = &outcome.explanation {
        return format!("Undecided: {explanation}");
    }
    let (parts, messages) = (outcome.components, number(outcome.messages.election as f64));
    let leaders = match outcome.leaders[..] {
        [] if outcome.without_candidate + outcome.without_majority == 0 => {
            return format!("Verdict ok, after {} frames.", number(outcome.frames.sent as f64));
        }
        [] => "no mote may lead".to_owned(),
        [leader] if parts > 1 => format!("{leader} leads one of {parts} parts"),
        [leader] => format!("{leader} leads"),
        ref leaders if leaders.len() > parts => format!("{} motes lead", leaders.len()),
        ref leaders => format!("{} of {parts} parts have a leader", leaders.len()),
    };
    format!("Verdict ok: {leaders}, after {messages} election messages.")
}

fn mark(timeline: &mut Timeline, record: &Record, layout: &Layout) {
    let time = seconds(record.time);
    let (mote, standing) = match (record.mote, &record.what) {
        (_, What::Fault(text)) => return timeline.fault(time, about(record, text, layout)),
        (Some(mote), What::Crashed) => {
            timeline.fault(time, about(record, "crashes", layout));
            (mote, Standing::Down)
        }
        (Some(mote), What::Booted | What::Believes(None)) => (mote, Standing::Undecided),
        (Some(mote), What::Believes(Some(belief))) if belief.is_leader => {
            (mote, Standing::Leads(belief.leader))
        }
        (Some(mote), What::Believes(Some(belief))) => (mote, Standing::Follows(belief.leader)),
        _ => return,
    };
    timeline.change(time, mote as usize, standing);
}

/// `text`, after the name of the mote that it is about.
fn about(record: &Record, text: &str, layout: &Layout) -> String {
    record.mote.map_or_else(|| text.to_owned(), |mote| format!("{} {text}", layout.name(mote)))
}
