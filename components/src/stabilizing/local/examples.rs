//! Two local algorithms.

use super::{Ball, Local};
use crate::prelude::*;

/// Each mote picks the largest id among itself and its neighbours. The picked motes dominate.
#[state]
pub struct DominatingSet;

impl Local for DominatingSet {
    const RADIUS: u8 = 2;
    type Output = bool;

    fn output(ball: &Ball) -> bool {
        let own = ball.centre().id;
        let mut pickers = ball.members().iter().filter(|member| member.distance <= 1);
        pickers.any(|picker| picker.id <= own && picker.neighbours().iter().all(|&id| id <= own))
    }
}

/// How many other motes are within two hops.
#[state]
pub struct TwoHopCount;

impl Local for TwoHopCount {
    const RADIUS: u8 = 2;
    type Output = u32;

    fn output(ball: &Ball) -> u32 {
        ball.members().len() as u32 - 1
    }
}
