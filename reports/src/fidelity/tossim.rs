//! Against TOSSIM, which has the CC2420's curve and real noise, but a MAC of its own.

use std::path::Path;

use serde::Deserialize;

use super::traffic::{Load, Tally, Trial};
use super::{Check, Comparison, Failure, Point, chart, log_axis, plot, rows, worst};
use crate::chart::Axis;

const LIKE_TOSSIM: Trial = Trial {
    radio: "cc2420",
    noise: "-98",
    gains: &[],
    audible: true,
    acked: false,
    load: Load::Saturated,
    seconds: 30,
};

pub(super) fn delivery(traces: &Path) -> Result<Comparison, Failure> {
    #[derive(Deserialize)]
    struct Row {
        noise: String,
        mode: String,
        gain_dbm: f64,
        prr: f64,
    }
    let rows: Vec<Row> = rows(include_str!("data/tossim-prr-vs-gain.csv"))?;
    let mut cases = vec![("constant noise", "const:-98".into(), LIKE_TOSSIM.noise.into())];
    for name in ["casino-lab", "meyer-heavy"] {
        cases.push((
            name,
            format!("{name}:0"),
            traces.join(name).with_extension("txt").display().to_string(),
        ));
    }
    let (x, y) = (Axis::linear("received power (dBm)"), Axis::linear("share of frames received"));
    let (mut chart, mut checks) = (chart("Delivery against TOSSIM", x, y), Vec::new());
    for (case, key, noise) in &cases {
        let mut points = Vec::new();
        for row in rows.iter().filter(|row| row.noise == *key && row.mode == "broadcast") {
            let trial = Trial {
                noise,
                gains: &[row.gain_dbm],
                load: Load::Every(25_000),
                seconds: 500,
                ..LIKE_TOSSIM
            };
            points.push(Point {
                x: row.gain_dbm,
                theirs: row.prr,
                ours: trial.run()?[0].delivery(),
            });
        }
        plot(&mut chart, "TOSSIM", case, &points);
        let mean = points.iter().map(Point::error).sum::<f64>() / points.len() as f64;
        checks.push(Check::new(format!("mean error, {case}"), mean, 0.03));
        checks.push(Check::new(
            format!("worst error, {case}"),
            worst(points.iter().map(Point::error)),
            0.1,
        ));
    }
    let method = "Two motes with `--radio cc2420`, under -98 dBm or a whole noise trace; 20,000 broadcasts a point.";
    Ok(Comparison { name: "tossim-delivery", method, chart, checks })
}

/// The most that a result of ours rises from one point to the next.
fn steepest_rise(points: &[Point]) -> f64 {
    worst(points.windows(2).map(|pair| pair[1].ours - pair[0].ours))
}

pub(super) fn contention() -> Result<Comparison, Failure> {
    #[derive(Deserialize)]
    struct Row {
        noise: String,
        mode: String,
        senders: usize,
        delivery: f64,
    }
    let rows: Vec<Row> = rows(include_str!("data/tossim-contention.csv"))?;
    let x = log_axis("senders", [1.0, 2.0, 4.0, 8.0, 16.0]);
    let y = Axis::linear("share of frames received").range(0.0..1.0);
    let (mut chart, mut checks) = (chart("Contention against TOSSIM", x, y), Vec::new());
    for (mode, case) in [("noack", "without acks"), ("ack", "with acks")] {
        let (mut points, mut goodputs) = (Vec::new(), Vec::new());
        for row in rows.iter().filter(|row| row.noise == "const:-98" && row.mode == mode) {
            let trial =
                Trial { gains: &vec![-60.0; row.senders], acked: mode == "ack", ..LIKE_TOSSIM };
            let tally = Tally::sum(&trial.run()?);
            points.push(Point {
                x: row.senders as f64,
                theirs: row.delivery,
                ours: tally.delivery(),
            });
            goodputs.push(tally.received);
        }
        plot(&mut chart, "TOSSIM", case, &points);
        let peak = worst(goodputs.iter().copied());
        let mut check =
            |what, value, limit| checks.push(Check::new(format!("{what}, {case}"), value, limit));
        check("rise in delivery from more senders", steepest_rise(&points), 0.0);
        check("goodput of 1 sender over the peak", goodputs[0] / peak, 0.95);
        check("goodput of 16 senders over the peak", goodputs[goodputs.len() - 1] / peak, 0.95);
    }
    let method = "Senders that hear each other saturate one receiver for 30 s. The MACs differ, so only the shape is checked: \
        delivery falls with every added sender, and goodput peaks between 1 and 16.";
    Ok(Comparison { name: "tossim-contention", method, chart, checks })
}

pub(super) fn hidden_terminals() -> Result<Comparison, Failure> {
    #[derive(Deserialize)]
    struct Row {
        case: String,
        gain_a: f64,
        gain_b: f64,
        #[serde(deserialize_with = "csv::invalid_option")]
        offered_fps_each: Option<f64>,
        delivery_a: f64,
    }
    let rows: Vec<Row> = rows(include_str!("data/tossim-hidden-terminal.csv"))?;
    let (x, y) = (
        Axis::linear("frames a second from each sender"),
        Axis::linear("share of A's frames received"),
    );
    let (mut chart, mut checks) = (chart("Hidden terminals against TOSSIM", x, y), Vec::new());
    let mut better: Option<(&str, Point)> = None;
    for (key, case) in [
        ("audible_equal", "audible"),
        ("hidden_10db", "hidden, A louder"),
        ("hidden_equal", "hidden"),
    ] {
        let mut points = Vec::new();
        // Saturation is another rate under each MAC.
        for (row, rate) in rows
            .iter()
            .filter(|row| row.case == key)
            .filter_map(|row| Some((row, row.offered_fps_each?)))
        {
            let (load, seconds) = (Load::AtRandom((1e6 / rate) as u64), (20_000.0 / rate) as u64);
            let trial = Trial {
                gains: &[row.gain_a, row.gain_b],
                audible: key == "audible_equal",
                load,
                seconds,
                ..LIKE_TOSSIM
            };
            points.push(Point {
                x: rate,
                theirs: row.delivery_a,
                ours: trial.run()?[0].delivery(),
            });
        }
        plot(&mut chart, "TOSSIM", case, &points);
        checks.push(Check::new(
            format!("rise in delivery from more load, {case}"),
            steepest_rise(&points),
            0.002,
        ));
        let busiest = *points.last().ok_or("a case has no rows")?;
        if let Some((other, point)) = better.replace((case, busiest)) {
            let what = format!("loss at the highest load: {other} over {case}");
            checks.push(Check::new(what, (1.0 - point.ours) / (1.0 - busiest.ours), 0.8));
        }
    }
    let method = "Senders A and B broadcast 20,000 frames each at random times. They hear each other or are hidden, and \
        reach the receiver equally or with A 10 dB louder. Only the shape is checked: delivery falls with load, \
        and the three cases keep TOSSIM's order.";
    Ok(Comparison { name: "tossim-hidden-terminals", method, chart, checks })
}
