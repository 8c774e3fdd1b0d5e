use crate::prelude::*;

/// The platform's randomness. The checker tries every result.
#[interface]
pub trait Random {
    /// A uniform draw from `0..bound`; 0 if `bound` is 0.
    #[command]
    fn below(bound: u32) -> u32;
}
