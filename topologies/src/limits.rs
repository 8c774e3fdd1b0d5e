//! Sizes past which input is refused.

/// The most motes in a network.
pub const MAX_MOTES: usize = 20_000_000;
/// The most links in a network, counted as listed.
pub const MAX_LINKS: usize = 50_000_000;
/// The largest file, in bytes.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// The deepest nesting of brackets or elements in a file.
pub const MAX_DEPTH: usize = 100;
/// The greatest magnitude of a coordinate, range, gain or weight.
pub const MAX_MAGNITUDE: f64 = 1e100;
