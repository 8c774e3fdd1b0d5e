//! An election, compiled for the checker.

use motenet_components::elections::Election;
use motenet_components::prelude::Is;

#[derive(Clone, Copy)]
pub struct Checker {}

impl Checker {
    pub fn of<C: Is<Election>>() -> Self {
        let _ = C::DESCRIPTION;
        Self {}
    }
}
