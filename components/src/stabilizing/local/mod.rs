//! Any local algorithm, made self-stabilizing by recomputing it from records that never stop coming.

mod ball;
mod examples;
mod transformer;

pub use ball::{Ball, MAX_DEGREE, Member};
pub use examples::{DominatingSet, TwoHopCount};
pub use transformer::{Piece, RunLocal, TransformerC};

/// An algorithm whose output at a mote depends only on what lies within a few hops of it.
///
/// ```
/// use motenet_components::{prelude::state, stabilizing::{Ball, Local}};
///
/// /// The largest input within three hops.
/// #[state]
/// struct Hottest;
///
/// impl Local for Hottest {
///     const RADIUS: u8 = 3;
///     type Output = u32;
///
///     fn output(ball: &Ball) -> u32 {
///         ball.members().iter().map(|member| member.input).fold(0, u32::max)
///     }
/// }
/// ```
pub trait Local: crate::model::State {
    /// At least 1. Ids must be distinct within this many hops of every mote.
    const RADIUS: u8;
    /// What each mote computes.
    type Output: super::State;

    /// The output of the mote at the centre of `ball`.
    fn output(ball: &Ball) -> Self::Output;
}
