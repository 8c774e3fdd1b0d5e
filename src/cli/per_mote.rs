//! `run --per-mote`: a row for each mote.

use std::io::{self, Write};

use motenet_emulator::{Layout, Outcome};
use motenet_reports::table::spreadsheet_text;

pub(super) fn write(outcome: &Outcome, layout: &Layout, out: impl Write) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let names = ["id", "name", "frames", "energy", "duty_cycle", "lifetime"]
        .iter()
        .chain(outcome.metrics_by_mote.keys());
    table.write_record(names.map(|name| spreadsheet_text(name).into_owned()))?;
    let energy = outcome.energy.clone().unwrap_or_default();
    for mote in layout.motes() {
        let place = mote as usize;
        let name = layout.topology().name(mote);
        let frames = outcome.load.get(place).copied().map(f64::from);
        let of = |values: &[f64]| values.get(place).copied().filter(|value| value.is_finite());
        let metrics = outcome.metrics_by_mote.values().map(|values| values[place]);
        let figures = [
            frames,
            outcome.joules_by_mote.get(place).copied(),
            of(&energy.duty_cycle_by_mote),
            of(&energy.lifetime_by_mote),
        ]
        .into_iter()
        .chain(metrics);
        let figures =
            figures.map(|figure| figure.map(|figure| figure.to_string()).unwrap_or_default());
        let names = [layout.id(mote).to_string(), spreadsheet_text(&name).into_owned()];
        table.write_record(names.into_iter().chain(figures))?;
    }
    table.flush()
}
