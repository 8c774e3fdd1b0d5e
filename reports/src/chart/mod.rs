//! Charts that are fit for a paper and readable without colour.

mod axis;
mod bars;
mod frame;
mod legend;
mod lines;
mod map;
mod scatter;
mod sheet;
mod timeline;

pub(crate) use axis::{Axis, Scale};
pub(crate) use bars::{Bar, BarChart};
pub(crate) use lines::{Formula, LineChart, Sample, Series, Trace, heights};
pub(crate) use map::HeatMap;
pub(crate) use scatter::{Dot, ScatterChart};
pub(crate) use sheet::{PANEL, Sheet};
pub use timeline::{Standing, Timeline};
