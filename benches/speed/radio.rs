//! Beacons on the radio beside ns-3, and elections where frames get lost.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::harness::Bench;
use crate::job::Job;

pub fn time(bench: &mut Bench) {
    let beacons = |side| format!("run beacon grid{side}.txt --medium sinr --duration 60s --json");
    let [_, grid, larger] = [10, 31, 100].map(|side| {
        write_gains(&bench.folder().join(format!("grid{side}.txt")), side)
            .expect("a topology file");
        bench.motenet(&beacons(side))
    });
    if let Some(pairs) = bench.beside(Job::motenet(&beacons(31)), "wpan_ns3 beacon 31 60 Map") {
        bench.at_least("times ns-3, beacons on 31 x 31", pairs.times(), 400.0);
    }
    bench.at_most("100 x 100 over 31 x 31", larger.seconds / grid.seconds, 15.0);

    if bench.copy_shared("real-files/tossim-noise/meyer-heavy.txt", "noise.txt") {
        let noisy = bench
            .motenet("run beacon grid31.txt --medium sinr --duration 60s --noise noise.txt --json");
        bench.at_most("a whole noise trace over constant noise", noisy.seconds / grid.seconds, 2.0);
        bench.at_most("MiB that the trace adds", noisy.mebibytes - grid.mebibytes, 10.0);
    }

    low_power(bench);

    for medium in ["--loss 0.3", "--medium disk", "--medium sinr"] {
        for election in ["lcr ring:256", "lcr ring:20000", "floodmax grid:20x20", "ghs random:3000"]
        {
            let timing = bench.motenet(&format!("run {election} {medium} --json"));
            bench.figure("ns per frame", timing.nanos_per_frame());
        }
    }
}

/// Idle networks, and a year of `lease` in the Intel lab.
fn low_power(bench: &mut Bench) {
    let [often, seldom] = ["16ms", "1s"].map(|wake| {
        bench.motenet(&format!(
            "run blink grid:31x31 --medium sinr --mac lpl --wake {wake} --duration 1h --json"
        ))
    });
    bench.at_most("idle at 16 ms over 1 s", often.cpu_seconds / seldom.cpu_seconds, 1.2);

    if !bench.copy_shared("real-files/positions/intel-mote_locs.txt", "lab.txt") {
        return;
    }
    let [awake, month, year] = [("csma", 30), ("lpl", 30), ("lpl", 365)].map(|(mac, days)| {
        let lease = "run lease lab.txt --range 10 --medium sinr --reelect 60s --json";
        bench.motenet(&format!("{lease} --mac {mac} --duration {}h", 24 * days))
    });
    bench.at_most("seconds for a year", year.cpu_seconds, 56.0);
    bench.at_most("MiB that a year takes over a month", year.mebibytes - month.mebibytes, 1.0);
    bench.at_most(
        "cost of a frame, lpl over csma",
        month.nanos_per_frame() / awake.nanos_per_frame(),
        3.0,
    );
}

/// A square grid where a mote reaches those up to 3 away, at -60 - 30 log10(distance) dBm.
fn write_gains(path: &Path, side: i32) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for (x, y) in (0..side * side).map(|mote| (mote % side, mote / side)) {
        for (dx, dy) in (0..49).map(|step| (step % 7 - 3, step / 7 - 3)) {
            let (square, is_inside) =
                (dx * dx + dy * dy, [x + dx, y + dy].iter().all(|at| (0..side).contains(at)));
            if is_inside && (1..=9).contains(&square) {
                let gain = -60.0 - 15.0 * f64::from(square).log10();
                writeln!(file, "{} {} {gain:.2}", y * side + x, (y + dy) * side + x + dx)?;
            }
        }
    }
    file.flush()
}
