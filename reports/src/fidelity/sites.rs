//! Links predicted from positions, beside those measured at two real sites.

use serde::Deserialize;

use super::{Failure, rows};
use crate::table::Table;
use crate::text::{number, span};

const METHOD: &str = "
## Links against two measured sites

The [Mercator project](https://github.com/openwsn-berkeley/mercator) (fee28bd0fe90) measured every pair of FIT IoT-LAB's motes at Grenoble (342, in
corridors) and Strasbourg (49, in one room), on channel 26 at 0 dBm. A link here delivers at least half its frames both ways. A prediction has
200 seeds, and each draws its own motes to [survey](../radio.md#surveys). At Strasbourg the defaults' signals are 19 dB too weak, which one room hides.

Mercator's files are not part of motenet. With them, `cargo test --test all results::sites -- --ignored` measures this table.

";

#[derive(Deserialize)]
struct Row {
    site: String,
    source: String,
    fewest_links: f64,
    median_links: f64,
    most_links: f64,
    percent_near: f64,
    least_diameter: f64,
    most_diameter: f64,
}

/// A section of the page.
pub(super) fn section() -> Result<String, Failure> {
    let mut table = Table::new(&["Site", "By", "Links", "Range", "Seeds within 25%", "Diameter"]);
    for row in rows::<Row>(include_str!("data/sites.csv"))? {
        let cells = [
            row.site,
            row.source,
            number(row.median_links),
            span(number(row.fewest_links), number(row.most_links)),
            format!("{}%", row.percent_near),
            span(number(row.least_diameter), number(row.most_diameter)),
        ];
        table.rows.push(cells.map(Into::into).into());
    }
    Ok(format!("{METHOD}{}", table.markdown()))
}
