//! A scenario's faults, checked and put in terms of motes' numbers.

use motenet_components::model::Micros;

use crate::error::refuse;
use crate::network::{Ends, LinkChange};
use crate::run::stabilize::Stray;
use crate::scenario::{Churn, Corruption, Pair, Time, Timed, Victims, Who};
use crate::{Error, Layout, Scenario};

#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// Crashes this mote, or the leader if none is given.
    Crash(Option<u32>),
    Reboot(u32),
    Change(LinkChange),
    /// Undoes the change that `Links::apply` gave this number.
    Undo(u64),
    /// Churn takes a mote down, or brings it back.
    Churn {
        mote: u32,
        to_up: bool,
    },
    /// Motes that run a rule set get arbitrary states.
    Corrupt(Victims),
    Stray(Stray),
}

#[derive(Clone, Debug)]
pub(super) struct Planned {
    pub(crate) fault: Fault,
    pub(crate) lasting: Option<Micros>,
    /// As the user wrote it.
    pub(crate) text: String,
}

/// Every fault with its time. Churn is left out, since it is drawn as the run goes.
pub(super) fn plan(scenario: &Scenario, layout: &Layout) -> Result<Vec<(Micros, Planned)>, Error> {
    if scenario.churn_until.is_some() && scenario.churn.is_none() {
        refuse!(Fault, "--churn-until needs churn to stop, as in --churn 5min/20s");
    }
    let link = |pair: &Pair| link(pair, layout);
    let mut plan = Plan { faults: Vec::new(), duration: scenario.duration, seed: scenario.seed() };
    plan.add("crash", &scenario.crash, |who| match who {
        Who::Leader => Ok(Fault::Crash(None)),
        who => Ok(Fault::Crash(Some(layout.find(who)?))),
    })?;
    plan.add("link-down", &scenario.link_down, |pair| {
        link(pair).map(|link| Fault::Change(LinkChange::Down(link)))
    })?;
    plan.add("partition", &scenario.partition, |group| {
        let mut sides = vec![false; layout.motes().len()];
        for who in &group.0 {
            sides[layout.find(who)? as usize] = true;
        }
        if !sides.contains(&false) {
            refuse!(Fault, "that is every mote; name those on one side");
        }
        Ok(Fault::Change(LinkChange::Partition(sides)))
    })?;
    plan.add("set-loss", &scenario.set_loss, |loss| {
        Ok(Fault::Change(LinkChange::Loss(
            loss.target.as_ref().map(link).transpose()?,
            loss.value.0,
        )))
    })?;
    plan.add("set-gain", &scenario.set_gain, |gain| {
        if gain.value.0 > 0.0 {
            refuse!(Fault, "a gain is at most 0 dB");
        }
        Ok(Fault::Change(LinkChange::Gain(
            gain.target.as_ref().map(link).transpose()?,
            gain.value.0,
        )))
    })?;
    for Corruption { victims, when } in &scenario.rules.corrupt {
        let at = when.time().map_err(|why| Error::Setting(format!("--corrupt: {why}")))?;
        let timed = Timed { what: victims, at: Time(at), latest: None, lasting: None };
        plan.add("corrupt", &[timed], |&victims| Ok(Fault::Corrupt(victims.clone())))?;
    }
    Ok(plan.faults)
}

fn link(pair: &Pair, layout: &Layout) -> Result<Ends, Error> {
    let ends = |Pair { from, to, is_one_way }: &Pair| {
        Ok::<_, Error>(Ends {
            from: layout.find(from)?,
            to: layout.find(to)?,
            is_one_way: *is_one_way,
        })
    };
    let readings = Pair::readings(&pair.to_string());
    let link = match readings.iter().filter_map(|reading| ends(reading).ok()).collect::<Vec<_>>()[..]
    {
        [] => ends(pair)?,
        [only] => only,
        _ => {
            refuse!(Fault, "`{pair}` can be read as more than one link; give the ids of its motes")
        }
    };
    if !layout.topology().joined().neighbours(link.from).contains(&link.to) {
        let [from, to] = [link.from, link.to].map(|mote| layout.name(mote));
        refuse!(Fault, "there is no link between {from} and {to}");
    }
    Ok(link)
}

struct Plan {
    faults: Vec<(Micros, Planned)>,
    duration: Option<Time>,
    seed: u64,
}

impl Plan {
    fn add<T: std::fmt::Display>(
        &mut self,
        flag: &str,
        given: &[Timed<T>],
        fault: impl Fn(&T) -> Result<Fault, Error>,
    ) -> Result<(), Error> {
        for timed in given {
            let text = format!("--{flag} {timed}");
            let latest = timed.latest.unwrap_or(timed.at);
            if let Some(duration) = self.duration.filter(|&duration| duration < latest) {
                refuse!(
                    Fault,
                    "{text}: the run ends before that, at {duration}; give a longer --duration"
                );
            }
            let fault =
                fault(&timed.what).map_err(|error| Error::Fault(format!("{text}: {error}")))?;
            self.faults.push((
                timed.time(self.seed).0,
                Planned { fault, lasting: timed.lasting.map(|time| time.0), text },
            ));
        }
        Ok(())
    }
}

impl Planned {
    pub(crate) fn unnamed(fault: Fault) -> Self {
        Self { fault, lasting: None, text: String::new() }
    }
}

/// The scenario's churn, with the time at which it stops.
pub(super) fn churn(scenario: &Scenario) -> Option<(Churn, Micros)> {
    let by_default = scenario.duration.map_or(Time::seconds(300).0, |duration| duration.0 / 3 * 2);
    Some((scenario.churn?, scenario.churn_until.map_or(by_default, |until| until.0)))
}
