//! An election, compiled for the checker.

use motenet_components::prelude::{Board, Is};

#[derive(Clone, Copy)]
pub struct Checker {}

impl Checker {
    /// For the leader app `C`.
    pub fn of<C: Is<Board>>() -> Self {
        let _ = C::DESCRIPTION;
        Self {}
    }
}
