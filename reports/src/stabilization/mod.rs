//! Pictures of self-stabilizing runs, and charts of how long they take.

mod space_time;
mod study;

pub use space_time::{MOST_ROWS, space_time};
pub use study::{Findings, Study, StudyError, Subject, Summary};
