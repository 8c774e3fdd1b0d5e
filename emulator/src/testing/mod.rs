//! Tests of mote programs: a whole network on a [`Testbed`], or one component [`Alone`].
//!
//! Motes are named by id, and times are written as on the command line. Whatever goes wrong, from a
//! misspelt setting to a panic on a mote, fails the test with its reason.

mod alone;
mod fakes;
mod journal;
mod plan;
mod testbed;

use std::fmt::Display;

use motenet_components::model::Micros;

pub use alone::Alone;
pub use fakes::{FakeTimer, Fakes};
pub use plan::Plan;
pub use testbed::Testbed;

pub use crate::scenario::Time;

#[track_caller]
fn or_fail<T>(result: Result<T, impl Display>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn micros(time: impl Display) -> Micros {
    or_fail(time.to_string().parse::<Time>()).0
}
