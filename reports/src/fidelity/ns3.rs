//! Against ns-3, which has the standard's error formula and the standard's MAC.

use serde::Deserialize;

use super::traffic::{Load, Tally, Trial};
use super::{Check, Comparison, Failure, Point, chart, log_axis, plot, rows, worst};
use crate::chart::Axis;

const LIKE_NS3: Trial = Trial {
    radio: "ideal",
    noise: "-106.987",
    gains: &[],
    audible: true,
    acked: false,
    load: Load::Every(10_000),
    seconds: 200,
};

pub(super) fn delivery() -> Result<Comparison, Failure> {
    #[derive(Deserialize)]
    struct Row {
        rx_dbm: f64,
        prr: f64,
    }
    let mut points = Vec::new();
    for Row { rx_dbm, prr } in rows(include_str!("data/ns3-prr.csv"))? {
        let tallies = Trial { gains: &[rx_dbm], ..LIKE_NS3 }.run()?;
        points.push(Point { x: rx_dbm, theirs: prr, ours: tallies[0].delivery() });
    }
    let (x, y) = (Axis::linear("received power (dBm)"), Axis::linear("share of frames received"));
    let mut chart = chart("Delivery against ns-3", x, y);
    plot(&mut chart, "ns-3", "", &points);
    Ok(Comparison {
        name: "ns3-delivery",
        method: "Two motes with `--radio ideal`, over a noise floor of -106.987 dBm; 20,000 broadcasts a point.",
        chart,
        checks: vec![Check::new("worst error", worst(points.iter().map(Point::error)), 0.02)],
    })
}

pub(super) fn goodput() -> Result<Comparison, Failure> {
    #[derive(Deserialize)]
    struct Row {
        senders: usize,
        frames_per_s: f64,
    }
    let mut points = Vec::new();
    for Row { senders, frames_per_s } in rows(include_str!("data/ns3-goodput.csv"))? {
        let gains = &vec![-60.0; senders];
        let trial = Trial { gains, acked: true, load: Load::Saturated, seconds: 60, ..LIKE_NS3 };
        let ours = Tally::sum(&trial.run()?).received / trial.seconds as f64;
        points.push(Point { x: senders as f64, theirs: frames_per_s, ours });
    }
    let x = log_axis("senders", points.iter().map(|point| point.x));
    let y = Axis::linear("packets delivered a second").range(0.0..400.0);
    let mut chart = chart("Goodput against ns-3", x, y);
    plot(&mut chart, "ns-3", "", &points);
    let check = |point: &Point| {
        let what = format!(
            "relative error at {}: {:.0} against {:.0} a second",
            point.x, point.ours, point.theirs
        );
        Check::new(what, point.error() / point.theirs, 0.1)
    };
    Ok(Comparison {
        name: "ns3-goodput",
        method: "Senders saturate one receiver with acknowledged unicasts for 60 s. All hear each other at -60 dBm, with `--radio ideal`.",
        chart,
        checks: points.iter().map(check).collect(),
    })
}
