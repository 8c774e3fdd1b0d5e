//! A pattern search. Each app climbs through wake intervals, powers and channels, and at each of those
//! takes the longest period that recovers in time. Several apps take each step together, which keeps every
//! core busy and lets those that are far behind be dropped.

use motenet_components::model::Micros;
use motenet_components::net::MacKind;
use motenet_emulator::scenario::Time;

use super::space::Settings;
use super::trials::{Sample, Trial, Trials};
use crate::Result;
use crate::text::{listed, time};

/// The search's seeds begin with the plan's own.
const CRASHES: Sample = Sample { first_seed: 0, crashes: 1, lives: 0, events: 0, is_weaker: false };
const MORE_CRASHES: Sample = Sample { first_seed: 1, crashes: 3, ..CRASHES };
const LIFE: Sample = Sample { crashes: 0, lives: 1, events: 10_000, ..CRASHES };
/// A textbook election needs fewer events for a lifetime: its hellos come at an even rate, while `lease` has rare
/// beacons that a short run would miss.
const LIFE_ON_HELLOS: Sample = Sample { events: 1500, ..LIFE };
/// An app must deliver at least this share of what it delivers with radios that always listen.
const LEAST_DELIVERY: f64 = 0.95;
/// The draws of a site's links in which a power must connect it.
const DRAWS: usize = 16;
/// How many periods are tried with one wake interval.
const MOST_FITS: usize = 4;
/// A period fits once the recovery takes this share of the aim.
const CLOSE: f64 = 0.93;
/// A step must lengthen the life by this factor, since a smaller gain may be chance.
const GAIN: f64 = 1.02;
/// An app that lasts under this share of the best gets only `STEPS_TO_CATCH_UP` steps, and those change only the wake
/// interval.
const FAR_BEHIND: f64 = 0.5;
const STEPS_TO_CATCH_UP: usize = 3;
const EVENTS_FOR_THOSE_BEHIND: u64 = 8_000_000;
const MOST_STEPS: usize = 12;

/// The state of one app's search.
struct Climb {
    best: Trial,
    /// The settings from which the next steps are taken: those of `best`, or the latest tried while all are flawed.
    from: Settings,
    /// How many entries of the list of wake intervals a step moves by. It falls when no step helps, and 0 ends the
    /// climb.
    stride: isize,
}

pub(super) struct Search {
    /// The time that a recovery should take at most.
    pub(super) aim: Micros,
    /// All that was tried, each with the period that fitted best.
    pub(super) tried: Vec<Trial>,
    /// The steps that were taken, without their periods.
    seen: Vec<Settings>,
    /// The powers at which weaker links would still connect the site, ascending, or else the highest.
    powers: Vec<Option<i8>>,
}

impl Search {
    pub(super) fn new(trials: &Trials, aim: Micros) -> Self {
        let (space, mut powers) = (trials.space, Vec::new());
        let search = Self { aim, tried: Vec::new(), seen: Vec::new(), powers: vec![None] };
        let start = search.start(trials, 0, space.macs()[0]);
        for &power in space.powers.iter().rev() {
            let is_highest = powers.is_empty();
            let settings = Settings { power, ..space.workable(start) };
            if !is_highest && trials.draws_in_pieces(settings, DRAWS, true) > 0 {
                break;
            }
            powers.insert(0, power);
        }
        Self { powers, ..search }
    }

    /// Each app's best settings, the best of them first.
    pub(super) fn run(&mut self, trials: &mut Trials) -> Result<Vec<Trial>> {
        let (space, mut best) = (trials.space, Vec::new());
        self.measure_delivery(trials)?;
        for mac in space.macs() {
            // A radio that always listens outlives none that sleeps.
            if !best.iter().any(|trial| self.is_in_time(trial)) {
                self.climb_all(trials, mac, &mut best)?;
            }
        }
        let mut ranked = Vec::new();
        while !best.is_empty() {
            let is_better =
                |lead: usize, other: usize| self.beats(&best[other], &best[lead], GAIN * GAIN);
            let lead =
                (0..best.len()).reduce(|lead, it| if is_better(lead, it) { it } else { lead });
            ranked.push(best.remove(lead.unwrap_or_default()));
        }
        Ok(ranked)
    }

    /// Textbook elections come last, in pairs. They all spend most of their energy on the same hellos. So once some
    /// have fallen far behind, the others are tried only while that takes few events.
    fn climb_all(
        &mut self,
        trials: &mut Trials,
        mac: MacKind,
        best: &mut Vec<Trial>,
    ) -> Result<()> {
        let space = trials.space;
        let starts = (0..space.apps.len()).map(|app| self.start(trials, app, mac));
        let (textbook, others): (Vec<_>, _) = starts.partition(|it| space.is_textbook(it.app));
        best.extend(self.climb(trials, others, 0.0)?);
        let before = trials.events;
        for pair in textbook.chunks(2) {
            let longest = self.longest(best.iter());
            let theirs = best.iter().filter(|it| space.is_textbook(it.settings.app));
            let are_behind = theirs.map(Trial::lifetime).all(|life| life < longest * FAR_BEHIND);
            if trials.events - before > EVENTS_FOR_THOSE_BEHIND && (are_behind || longest == 0.0) {
                break;
            }
            best.extend(self.climb(trials, pair.to_vec(), longest)?);
        }
        Ok(())
    }

    /// The longest life among those that recover in time, or 0.
    fn longest<'a>(&self, trials: impl Iterator<Item = &'a Trial>) -> f64 {
        trials.filter(|it| self.is_in_time(it)).map(Trial::lifetime).fold(0.0, f64::max)
    }

    /// Continues the search from some settings, with another time to aim at.
    pub(super) fn resume(
        &mut self,
        trials: &mut Trials,
        from: &Trial,
        aim: Micros,
    ) -> Result<Trial> {
        let scale = (aim as f64 / from.recovery().max(1) as f64).clamp(0.25, 4.0);
        (self.aim, self.seen) = (aim, Vec::new());
        let mut start = with_period(trials, from.settings, scale);
        // The best wake interval grows with the period.
        let wake = start.wake.map_or(0, |wake| (wake.0 as f64 * scale) as Micros);
        start.wake = trials.space.wake_near(start.mac, wake);
        self.powers = vec![start.power];
        Ok(self.climb(trials, vec![start], 0.0)?.remove(0))
    }

    /// Measures what an app delivers with radios that always listen, from which the least delivery follows.
    fn measure_delivery(&self, trials: &mut Trials) -> Result<()> {
        let space = trials.space;
        let listening = MacKind::ALL.iter().find(|mac| !mac.sleeps());
        if let (Some(&mac), false) = (listening, space.apps[0].is_election) {
            let start = Settings { wake: None, ..self.start(trials, 0, mac) };
            trials.stage = "measuring the app with radios that always listen".to_owned();
            let life = trials.run(&[space.workable(start)], &LIFE.cases())?.remove(0).life;
            let delivery = life.and_then(|life| life.outcome.delivery_ratio);
            trials.least_delivery = LEAST_DELIVERY * delivery.unwrap_or_default();
        }
        Ok(())
    }

    /// A first guess, from the aim alone. Hellos and tree waves cross many hops, each in half a wake interval.
    fn start(&self, trials: &Trials, app: usize, mac: MacKind) -> Settings {
        let space = trials.space;
        let (wake, period) = match space.apps[app].claims {
            None => (300_000, 0),
            Some(_) if space.is_textbook(app) => (self.aim / 2000, self.aim),
            Some(_) => (self.aim / 100, self.aim / 2),
        };
        let usual = self.powers.iter().find(|&&power| power >= Some(0));
        Settings {
            app,
            mac,
            wake: space.wake_near(mac, wake),
            period: space.period_near(app, period),
            power: *usual.unwrap_or(&self.powers[self.powers.len() - 1]),
            channel: space.channels[0],
        }
    }

    /// `record` is the longest life that other apps have reached.
    fn climb(
        &mut self,
        trials: &mut Trials,
        starts: Vec<Settings>,
        record: f64,
    ) -> Result<Vec<Trial>> {
        let names = listed(starts.iter().map(|&start| trials.space.entry(start).name()));
        trials.stage = format!("trying {names}");
        starts.iter().for_each(|&start| _ = self.is_new(trials.space.workable(start)));
        let first = self.fit(trials, starts)?;
        let mut climbs = Vec::from_iter(first.into_iter().map(|best| Climb {
            from: best.settings,
            best,
            stride: 2,
        }));
        for step in 1..=MOST_STEPS {
            let longest = self.longest(climbs.iter().map(|it| &it.best)).max(record);
            if longest > 0.0 {
                trials.stage = format!("trying {names}; the best so far lasts {}", time(longest));
            }
            let mut steps = Vec::new();
            for climb in &mut climbs {
                let is_behind = climb.best.lifetime() < longest * FAR_BEHIND;
                // Give up an app that is far behind and still never recovers after a step to a shorter wake interval.
                if is_behind && step > 1 && climb.best.recovery() == Micros::MAX {
                    climb.stride = 0;
                } else if is_behind {
                    climb.stride = climb.stride.min(isize::from(step <= STEPS_TO_CATCH_UP));
                }
                let before = steps.len();
                while climb.stride > 0 && steps.len() == before {
                    let beside = self.beside(trials, climb, is_behind);
                    steps.extend(
                        beside.into_iter().filter(|&step| self.is_new(trials.space.workable(step))),
                    );
                    climb.stride -= isize::from(steps.len() == before);
                }
            }
            if steps.is_empty() {
                break;
            }
            for trial in self.fit(trials, steps)? {
                let climb = climbs.iter_mut().find(|it| it.best.settings.app == trial.settings.app);
                let climb = climb.expect("each step is of some climb");
                if climb.best.flaw.is_some() {
                    climb.from = trial.settings;
                }
                if self.beats(&trial, &climb.best, GAIN) {
                    (climb.from, climb.best) = (trial.settings, trial);
                }
            }
        }
        Ok(climbs.into_iter().map(|climb| climb.best).collect())
    }

    /// Whether this is the first time that it is asked about a step.
    fn is_new(&mut self, step: Settings) -> bool {
        let step = Settings { period: None, ..step };
        let is_new = !self.seen.contains(&step);
        self.seen.extend(is_new.then_some(step));
        is_new
    }

    /// The steps from a climb's best. One that is too slow or flawed needs a shorter wake interval or more power.
    fn beside(
        &self,
        trials: &Trials,
        Climb { best, from, stride }: &Climb,
        is_behind: bool,
    ) -> Vec<Settings> {
        let (space, from, powers) = (trials.space, *from, &self.powers);
        let works = self.is_in_time(best);
        let strides = match works {
            true if is_behind => vec![*stride],
            true => vec![*stride, -stride],
            false => vec![-2 * stride],
        };
        let wakes = strides.into_iter().filter_map(|steps| space.wake_beside(from.wake, steps));
        let mut steps = Vec::from_iter(wakes.map(|wake| Settings { wake: Some(wake), ..from }));
        if !is_behind || best.flaw.is_some() {
            let higher = powers.iter().find(|&&power| power > from.power);
            let lower = powers.iter().rfind(|&&power| works && power < from.power);
            steps.extend(higher.into_iter().chain(lower).map(|&power| Settings { power, ..from }));
            steps.extend(space.channels.iter().map(|&channel| Settings { channel, ..from }));
        }
        steps
    }

    /// Finds the period for each of the steps, and then the lifetime.
    fn fit(&mut self, trials: &mut Trials, mut steps: Vec<Settings>) -> Result<Vec<Trial>> {
        let space = trials.space;
        let mut fitted = Vec::from_iter(steps.iter().map(|_| None::<Trial>));
        let mut open = Vec::from_iter(0..steps.len());
        for _ in 0..MOST_FITS {
            let settings = Vec::from_iter(open.iter().map(|&place| space.workable(steps[place])));
            let (results, mut still_open) = (self.crash(trials, &settings)?, Vec::new());
            for (place, trial) in open.into_iter().zip(results) {
                let earlier = fitted[place].as_ref();
                let scale = self.scale(trials, &trial, earlier);
                let next = with_period(
                    trials,
                    Settings { wake: steps[place].wake, ..trial.settings },
                    scale,
                );
                let is_new = |it: &Trial| it.settings.period != space.workable(next).period;
                if is_new(&trial) && earlier.is_none_or(is_new) {
                    steps[place] = next;
                    still_open.push(place);
                }
                if earlier.is_none_or(|earlier| self.fits_better(&trial, earlier)) {
                    fitted[place] = Some(trial);
                }
            }
            open = still_open;
        }
        let mut fitted = Vec::from_iter(fitted.into_iter().flatten());
        let is_textbook = |trial: &Trial| space.is_textbook(trial.settings.app);
        trials.extend(&mut fitted, &|trial| !is_textbook(trial), LIFE)?;
        trials.extend(&mut fitted, &is_textbook, LIFE_ON_HELLOS)?;
        self.tried.extend_from_slice(&fitted);
        Ok(fitted)
    }

    /// One crash is enough to show that settings are too slow. Only those that are in time get more.
    fn crash(&self, trials: &mut Trials, settings: &[Settings]) -> Result<Vec<Trial>> {
        let mut results = trials.run(settings, &CRASHES.cases())?;
        trials.extend(&mut results, &|trial| self.is_in_time(trial), MORE_CRASHES)?;
        Ok(results)
    }

    /// What to multiply a trial's period by. The time to notice a crash goes with the period.
    fn scale(&self, trials: &Trials, trial: &Trial, earlier: Option<&Trial>) -> f64 {
        let Some(slowest) = trial.slowest.as_ref().filter(|_| trial.flaw.is_none()) else {
            return 1.0;
        };
        let (took, aim) = (trial.recovery() as f64, self.aim as f64);
        // A textbook election takes the same time whatever the period. That of `lease` or `quorum` scales with it.
        let fixed = if trials.space.is_textbook(trial.settings.app) {
            slowest.electing as f64
        } else {
            0.0
        };
        let has_stalled = earlier
            .is_some_and(|it| it.recovery() > self.aim && took >= 0.95 * it.recovery() as f64);
        match slowest.took {
            _ if (CLOSE * aim..=aim).contains(&took) || has_stalled || fixed >= CLOSE * aim => 1.0,
            None => 0.25,
            Some(_) => {
                (((1.0 + CLOSE) / 2.0 * aim - fixed) / (took - fixed).max(1.0)).clamp(0.25, 4.0)
            }
        }
    }

    fn fits_better(&self, trial: &Trial, other: &Trial) -> bool {
        match (self.is_in_time(trial), self.is_in_time(other)) {
            (true, true) => trial.settings.period > other.settings.period,
            _ => self.beats(trial, other, 1.0),
        }
    }

    pub(super) fn is_in_time(&self, trial: &Trial) -> bool {
        trial.flaw.is_none() && trial.recovery() <= self.aim
    }

    fn beats(&self, trial: &Trial, other: &Trial, gain: f64) -> bool {
        let class = |it: &Trial| (it.flaw.is_none(), self.is_in_time(it));
        match class(trial) {
            own if own != class(other) => own > class(other),
            (_, true) => match trial.watts_on_the_shelf().zip(other.watts_on_the_shelf()) {
                // Both outlast their cells' shelf life. The one that draws less wins, unless it sends at a lower power.
                Some((own, theirs)) => {
                    trial.settings.power >= other.settings.power && gain * own < theirs
                }
                None => trial.lifetime() > gain * other.lifetime(),
            },
            (true, _) => trial.recovery() <= other.recovery(),
            (false, _) => {
                let merit =
                    |it: &Trial, gain: f64| (it.recovery() <= self.aim, gain * it.lifetime());
                merit(trial, 1.0) > merit(other, gain)
            }
        }
    }
}

pub(super) fn with_period(trials: &Trials, settings: Settings, scale: f64) -> Settings {
    let Some(Time(period)) = settings.period.filter(|_| scale != 1.0) else { return settings };
    Settings {
        period: trials.space.period_near(settings.app, (period as f64 * scale) as Micros),
        ..settings
    }
}
