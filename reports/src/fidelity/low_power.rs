//! Low-power listening against a closed-form model, which uses only the timings that the manual gives.

use motenet_emulator::Scenario;
use motenet_emulator::scenario::Time;

use super::traffic::{Load, Trial};
use super::{Check, Comparison, Failure, Point, chart, log_axis, plot, worst};
use crate::chart::Axis;

// All times are in milliseconds.
const SAMPLE: f64 = 0.672;
const START_UP: f64 = 0.192;
const TURNAROUND: f64 = 0.192;
/// With 20 bytes of payload.
const FRAME: f64 = 1.184;
/// From one copy to the next.
const PERIOD: f64 = FRAME + 0.544;
/// From the end of a frame until both ends sleep: the ack, and then they linger.
const AFTER_FRAME: f64 = 0.544 + 5.0;
const LONGEST_WAKE_UP: f64 = 7.872;
/// The mean backoffs, before a broadcast and before a unicast.
const BACKOFFS: [f64; 2] = [5.12, 1.28];

const SENDERS: usize = 3;
const PACKETS_EACH: u64 = 500;

/// Each of the senders sends at random, once in `gap` on average.
#[derive(Clone, Copy)]
struct Traffic {
    is_unicast: bool,
    gap: f64,
    wake_intervals: &'static [u64],
}

const TRAFFIC: [Traffic; 4] = [
    Traffic { is_unicast: false, gap: 10_000.0, wake_intervals: &[16, 32, 64, 93, 125, 250, 500] },
    Traffic {
        is_unicast: false,
        gap: 60_000.0,
        wake_intervals: &[16, 32, 64, 125, 228, 500, 1000, 2000],
    },
    Traffic {
        is_unicast: false,
        gap: 600_000.0,
        wake_intervals: &[16, 32, 64, 125, 250, 500, 720, 1000, 2000],
    },
    Traffic { is_unicast: true, gap: 10_000.0, wake_intervals: &[32, 64, 125, 250, 500] },
];

impl Traffic {
    /// How long before the receiver's sample a unicast starts: it allows 100 ppm of drift since the last.
    fn head_start(self) -> f64 {
        LONGEST_WAKE_UP + self.gap / 10_000.0 + BACKOFFS[1]
    }

    /// The share of time for which a sender's radio is on.
    fn duty_cycle(self, wake: f64) -> f64 {
        let (others, assessment) = ((SENDERS - 1) as f64, START_UP + SAMPLE + TURNAROUND);
        // A sample that meets a frame waits half a period for the next copy, and receives that.
        let catching = PERIOD / 2.0 + FRAME - SAMPLE;
        let per_packet = if self.is_unicast {
            let repeating = self.head_start() + FRAME;
            assessment + repeating + AFTER_FRAME + others * repeating / wake * catching
        } else {
            assessment + wake + PERIOD / 2.0 + FRAME + others * catching
        };
        (START_UP + SAMPLE) / wake + per_packet / self.gap
    }

    /// From the app's send until the receiving app has the packet.
    fn latency(self, wake: f64) -> f64 {
        // Another sender has the interval this often, which costs about one more.
        let contention = (SENDERS - 1) as f64 * wake / self.gap;
        let start = if self.is_unicast { self.head_start() } else { BACKOFFS[0] + PERIOD / 2.0 };
        start + SAMPLE + TURNAROUND + wake / 2.0 + FRAME + contention * wake
    }

    /// The duty cycle in percent and the latency, each beside the model's.
    fn measure(self, wake: u64) -> Result<[Point; 2], Failure> {
        let trial = Trial {
            radio: "cc2420",
            noise: "-98",
            gains: &[-60.0; SENDERS],
            audible: true,
            acked: self.is_unicast,
            load: Load::AtRandom(self.gap as u64 * 1000),
            seconds: PACKETS_EACH * self.gap as u64 / 1000,
        };
        let scenario = Scenario::default().with("mac", "lpl")?.with("wake", Time::millis(wake))?;
        let (outcome, _) = trial.run_with(scenario)?;
        let senders = &outcome.energy.as_ref().ok_or("no energy")?.duty_cycle_by_mote[1..];
        let (x, duty_cycle) = (wake as f64, senders.iter().sum::<f64>() / SENDERS as f64);
        Ok([
            Point { x, theirs: 100.0 * self.duty_cycle(x), ours: 100.0 * duty_cycle },
            Point { x, theirs: self.latency(x), ours: outcome.metrics["latency"] / 1000.0 },
        ])
    }
}

/// Duty cycle and latency, against the wake interval and the load.
pub fn low_power() -> Result<[Comparison; 2], Failure> {
    let comparison = |name, title, y, method| {
        let x =
            log_axis("wake interval (ms)", [16.0, 32.0, 64.0, 125.0, 250.0, 500.0, 1000.0, 2000.0]);
        Comparison { name, method, chart: chart(title, x, Axis::log(y)), checks: Vec::new() }
    };
    let mut both = [
        comparison(
            "lpl-duty-cycle",
            "Duty cycle against a model",
            "a sender's radio is on (% of the time)",
            "Three motes send about 500 packets each at random times with `--mac lpl`, and a fourth only listens. \
             All hear each other. [The model](../low-power.md#choosing-the-wake-interval) puts the best interval for \
             broadcasts at 93 ms, 228 ms and 720 ms.",
        ),
        comparison(
            "lpl-latency",
            "Latency against a model",
            "mean latency (ms)",
            "The same runs, timed from the sending app to the receiving one.",
        ),
    ];
    for traffic in TRAFFIC {
        let measured = traffic.wake_intervals.iter().map(|&wake| traffic.measure(wake));
        let measured = measured.collect::<Result<Vec<_>, _>>()?;
        let kind = if traffic.is_unicast { "unicast" } else { "broadcast" };
        let case = format!("a {kind} in {} s", traffic.gap / 1000.0);
        for (which, comparison) in both.iter_mut().enumerate() {
            let points: Vec<_> = measured.iter().map(|pair| pair[which]).collect();
            plot(&mut comparison.chart, "model", &case, &points);
            let error = worst(points.iter().map(|point| point.error() / point.theirs));
            comparison.checks.push(Check::new(format!("worst relative error, {case}"), error, 0.1));
        }
    }
    Ok(both)
}
