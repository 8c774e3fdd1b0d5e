//! What a run showed, in words.

use std::io::{self, Write};

use motenet_emulator::stabilize::{Outcome, TimedOutcome, Verdict};
use motenet_reports::text::number;

use super::{count, print_verdict};

/// The most final states that are printed; `--json` has them all.
const MOST_STATES: usize = 100;

pub trait Judged: serde::Serialize {
    fn verdict(&self) -> (Verdict, Option<&String>);
    fn print(&self, out: &mut dyn Write) -> anyhow::Result<()>;
}

impl Judged for Outcome {
    fn verdict(&self) -> (Verdict, Option<&String>) {
        (self.verdict, self.violation.as_ref())
    }

    fn print(&self, out: &mut dyn Write) -> anyhow::Result<()> {
        for (index, recovery) in self.recoveries.iter().enumerate() {
            let since = match index {
                0 => "from the start".into(),
                _ => format!(
                    "{} corrupted after step {}",
                    count(recovery.corrupted as u64, "mote"),
                    recovery.from_step
                ),
            };
            match recovery.steps.zip(recovery.rounds) {
                Some((steps, rounds)) => {
                    let (steps, rounds) = (count(steps, "step"), count(rounds, "round"));
                    writeln!(out, "{since}: legitimate after {steps} and {rounds}")?;
                }
                None => writeln!(out, "{since}: not yet legitimate")?,
            }
        }
        if let (Verdict::Ok, Some(steps), Some(last)) =
            (self.verdict, self.steps, self.recoveries.last())
        {
            let more = count(self.total_steps - last.from_step - steps, "more step");
            match self.motes_served {
                Some(served) => {
                    let motes = self.motes;
                    writeln!(
                        out,
                        "stayed legitimate for {more}; {served} of {motes} motes got the token"
                    )?;
                }
                None if self.silent => writeln!(out, "silent: no rule is enabled")?,
                None => writeln!(out, "stayed legitimate for {more}")?,
            }
            print_leaders(&self.leaders, out)?;
        }
        let undecided = format!("the run ended after {}", count(self.total_steps, "step"));
        let detail =
            self.violation.as_ref().or((self.verdict == Verdict::Undecided).then_some(&undecided));
        print_verdict(self.verdict, detail, &self.broken_assumptions, out)
    }
}

impl Judged for TimedOutcome {
    fn verdict(&self) -> (Verdict, Option<&String>) {
        (self.verdict, self.violation.as_ref())
    }

    fn print(&self, out: &mut dyn Write) -> anyhow::Result<()> {
        let (period, messages) = (number(self.period * 1000.0), number(self.messages_per_period));
        writeln!(out, "period: {period} ms; messages by a mote in a period: {messages}")?;
        for (index, recovery) in self.recoveries.iter().enumerate() {
            let (victims, at) =
                (count(recovery.corrupted as u64, "mote"), number(recovery.from_second));
            let since = if index == 0 {
                "from the start".into()
            } else {
                format!("{victims} corrupted at {at} s")
            };
            match recovery.seconds {
                Some(seconds) => writeln!(out, "{since}: legitimate after {} s", number(seconds))?,
                None => writeln!(out, "{since}: not yet legitimate")?,
            }
        }
        if self.verdict == Verdict::Ok {
            write!(out, "stayed legitimate until the end at {} s", number(self.total_seconds))?;
            match self.motes_served {
                Some(served) => writeln!(out, "; {served} of {} motes got the token", self.motes)?,
                None if self.motes <= MOST_STATES => {
                    writeln!(out, ", as {}", self.states.join(" "))?
                }
                None => writeln!(out)?,
            }
            print_leaders(&self.leaders, out)?;
        }
        let undecided = format!(
            "it had not stayed legitimate for long when the run ended at {} s",
            number(self.total_seconds)
        );
        let detail =
            self.violation.as_ref().or((self.verdict == Verdict::Undecided).then_some(&undecided));
        print_verdict(self.verdict, detail, &self.broken_assumptions, out)
    }
}

fn print_leaders(leaders: &[u32], out: &mut dyn Write) -> io::Result<()> {
    match leaders {
        [] => Ok(()),
        [leader] => writeln!(out, "leader: id {leader}"),
        _ => writeln!(out, "leaders, one for each component: ids {leaders:?}"),
    }
}
