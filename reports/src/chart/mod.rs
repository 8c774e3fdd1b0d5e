//! Line and bar charts that are fit for a paper and readable without colour.
//!
//! ```
//! use motenet_reports::chart::{Axis, Guide, LineChart, Sample, Series};
//!
//! let mut chart = LineChart::new("Messages to elect", Axis::log("motes"), Axis::log("messages"));
//! let samples = [Sample::new(8.0, 22.0).spread(15.0, 36.0), Sample::new(64.0, 304.0).spread(127.0, 2080.0)];
//! chart.series.push(Series::new("lcr", samples));
//! chart.guides.push(Guide::curve("n²", 8.0..64.0, |n| n * n));
//! assert!(chart.draw()?.svg().contains("lcr"));
//! # Ok::<(), motenet_reports::canvas::PictureError>(())
//! ```

mod axis;
mod bars;
mod frame;
mod lines;
mod timeline;

pub use axis::{Axis, Scale};
pub use bars::{Bar, BarChart};
pub use lines::{Guide, LineChart, Sample, Series, Trace};
pub use timeline::{Standing, Timeline};
