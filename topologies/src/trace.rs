//! Links that change over time or differ by channel, as a testbed measured them.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use hashbrown::HashSet;

use crate::LinkProperties;
use crate::links::Repeats;

/// The channels of IEEE 802.15.4 at 2.4 GHz.
pub(crate) const CHANNELS: RangeInclusive<u8> = 11..=26;

/// The quality of one direction of a link, which holds until the next measurement of it on that channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// Microseconds from the start.
    pub time: u64,
    /// The sender.
    pub from: u32,
    /// The receiver.
    pub to: u32,
    /// From 11 to 26. `None` sets every channel.
    pub channel: Option<u8>,
    /// The share of frames lost. It already includes what the gain and the noise do.
    pub loss: Option<f64>,
    /// In dB.
    pub gain: Option<f64>,
}

impl Measurement {
    fn properties(&self) -> LinkProperties {
        LinkProperties { loss: self.loss, gain: self.gain, ..LinkProperties::default() }
    }

    /// Its place in a trace.
    pub(crate) fn order(&self) -> (u64, u32, u32, Option<u8>) {
        (self.time, self.from, self.to, self.channel)
    }
}

/// Measurements in order of time. A direction is absent from a channel until it is first measured there.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    measurements: Arc<[Measurement]>,
    channels: Vec<u8>,
}

impl Trace {
    /// Sorts the measurements, and averages those of one link, channel and time.
    pub(crate) fn new(mut listed: Vec<Measurement>) -> Self {
        listed.sort_by_key(Measurement::order);
        let mut values = Vec::new();
        let mean = |same: &[Measurement]| {
            values.clear();
            values.extend(same.iter().map(Measurement::properties));
            let mean = Repeats::Mean.combine(&values);
            Measurement { loss: mean.loss, gain: mean.gain, ..same[0] }
        };
        let is_measured = |&channel: &u8| listed.iter().any(|row| row.channel == Some(channel));
        Self {
            measurements: listed.chunk_by(|a, b| a.order() == b.order()).map(mean).collect(),
            channels: CHANNELS.filter(is_measured).collect(),
        }
    }

    /// Every measurement, in order of time.
    #[inline]
    pub fn measurements(&self) -> &[Measurement] {
        &self.measurements
    }

    /// The measurements made within these times.
    pub fn during(&self, times: Range<u64>) -> &[Measurement] {
        let before = |time| self.measurements.partition_point(|row| row.time < time);
        &self.measurements[before(times.start.min(times.end))..before(times.end)]
    }

    /// The time of the last measurement. The links stay as they are from then on.
    pub fn end(&self) -> u64 {
        self.measurements.last().map_or(0, |row| row.time)
    }

    /// The channels that were measured, ascending. It is empty if no measurement names one.
    pub fn channels(&self) -> &[u8] {
        &self.channels
    }

    /// The channel to use unless told otherwise: 26, or the lowest if the trace leaves 26 out.
    pub fn default_channel(&self) -> u8 {
        let usual = *CHANNELS.end();
        let is_set_on_all_channels = || {
            let mut for_all = HashSet::new();
            for row in self.measurements.iter().filter(|row| row.channel.is_none()) {
                for_all.insert((row.from, row.to));
            }
            self.measurements.iter().all(|row| for_all.contains(&(row.from, row.to)))
        };
        match self.channels[..] {
            [lowest, ..] if !self.channels.contains(&usual) && !is_set_on_all_channels() => lowest,
            _ => usual,
        }
    }
}
