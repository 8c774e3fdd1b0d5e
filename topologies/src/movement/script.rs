//! What a movement file tells each mote to do, and the path that comes of it.

use std::collections::BTreeMap;

use super::Leg;

/// One instruction to a mote. An axis that is `None` keeps its value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    /// Be there at once, as in Cooja.
    Jump([Option<f64>; 3]),
    /// Travel from the last step's place and time, so as to get there now, as in BonnMotion.
    Arrive([Option<f64>; 3]),
    /// Set off now at this many metres a second and stop there, as in ns-2.
    Depart([Option<f64>; 3], f64),
}

/// A mote's steps, with their times in microseconds.
pub(crate) type Steps = Vec<(u64, Step)>;

/// The steps of each of a file's motes.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// Each mote's key in the file, and its steps.
    pub(crate) motes: Vec<(String, Steps)>,
    /// The key of a network's first mote, if the file refers to motes by their place and not by id.
    pub(crate) first_key: Option<u32>,
    /// The time after which it all starts again.
    pub(crate) period: Option<u64>,
}

impl Script {
    /// For a file that refers to motes by their place, from 0. Their keys count from `first_key`.
    pub(crate) fn numbered(
        motes: BTreeMap<u32, Steps>,
        first_key: u32,
        period: Option<u64>,
    ) -> Self {
        let motes =
            motes.into_iter().map(|(index, steps)| ((index + first_key).to_string(), steps));
        Self { motes: motes.collect(), first_key: Some(first_key), period }
    }
}

/// Legs with no gap between them, the last of which never ends.
#[derive(Debug)]
pub(super) struct Path {
    legs: Vec<Leg>,
    first_step: u64,
}

impl Path {
    /// Follows `steps` from the mote's place in the network. It is `None` if neither says where the mote starts.
    pub(crate) fn new(start: Option<[f64; 3]>, mut steps: Steps) -> Option<Self> {
        steps.sort_by_key(|&(time, _)| time);
        let moved = |from: [f64; 3], to: [Option<f64>; 3]| {
            [0, 1, 2].map(|axis| to[axis].unwrap_or(from[axis]))
        };
        let start = match (start, steps.first()) {
            (_, Some(&(_, Step::Arrive(to)))) | (None, Some(&(_, Step::Jump(to)))) => {
                moved(start.unwrap_or_default(), to)
            }
            _ => start?,
        };
        let first_step = steps.first().map_or(0, |&(time, _)| time);
        let (mut path, mut previous) = (Self { legs: vec![Leg::resting(0, start)], first_step }, 0);
        for (time, step) in steps {
            let here = path.leg(time, None).position(time);
            path.follow(match step {
                Step::Arrive(to) if time > previous => {
                    Leg { start: previous, end: time, from: here, to: moved(here, to) }
                }
                Step::Jump(to) | Step::Arrive(to) => Leg::resting(time, moved(here, to)),
                Step::Depart(to, speed) => Leg::heading(time, here, moved(here, to), speed),
            });
            previous = time;
        }
        Some(path)
    }

    /// Cuts short whatever is under way at the start of `leg`, then takes it and rests.
    fn follow(&mut self, leg: Leg) {
        self.legs.truncate(self.legs.partition_point(|earlier| earlier.start < leg.start));
        match self.legs.last_mut() {
            Some(last) if last.is_still() && leg.is_still() && last.to == leg.to => {
                last.end = u64::MAX;
                return;
            }
            Some(last) => (last.to, last.end) = (last.position(leg.start), leg.start),
            None => {}
        }
        if leg.is_still() {
            self.legs.push(Leg::resting(leg.start, leg.to));
        } else {
            self.legs.extend([leg, Leg::resting(leg.end, leg.to)]);
        }
    }

    pub(crate) fn moves(&self) -> bool {
        self.legs.len() > 1
    }

    /// When the mote comes to rest for good.
    pub(crate) fn last_arrival(&self) -> u64 {
        self.legs[self.legs.len() - 1].start
    }

    /// The leg at `time`. A repeated path shows its last step for one microsecond before it starts again.
    pub(crate) fn leg(&self, time: u64, period: Option<u64>) -> Leg {
        let Some(period) = period.filter(|_| self.moves()) else {
            return self.legs[self.legs.partition_point(|leg| leg.start <= time) - 1];
        };
        let offset = time.saturating_sub(1) / period * period;
        let mut leg = self.leg(time - offset, None);
        if offset > 0 && time - offset < self.first_step {
            leg = Leg { start: 1, end: self.first_step, ..self.legs[self.legs.len() - 1] };
        } else if offset > 0 {
            leg.start = leg.start.max(self.first_step).max(1);
        }
        Leg {
            start: leg.start + offset,
            end: leg.end.min(period + 1).saturating_add(offset),
            ..leg
        }
    }
}
