//! Who hears a frame: propagation, noise, interference and energy.
//!
//! Motes are indices, time is microseconds passed in by the caller, and all randomness is seeded.
//! [`LossyLinks`] models independent wires, and [`Air`] a radio channel that motes share.

#![deny(missing_docs)]
#![warn(unreachable_pub)]

mod air;
mod battery;
mod chip;
mod curve;
mod disk;
mod energy;
mod fit;
mod logarithm;
mod loss;
mod lossy_links;
mod nearby;
mod noise;
mod noise_file;
mod normal;
mod pcap;
pub mod phy;
mod propagation;

pub use air::{Air, Alteration, Path, Signal, sampled};
pub use battery::{Battery, Cell};
pub use chip::Chip;
use curve::Curve;
pub use disk::Disk;
pub use energy::{Currents, JoulesByState, Meter, RadioState, Usage};
pub use fit::{Fit, Held, Reading, Sample};
use logarithm::log2;
pub use loss::{Loss, Losses};
pub use lossy_links::{Bursts, LossyLinks};
pub use nearby::TooDense;
pub use noise::{Noise, NoiseError, NoiseTrace};
pub use noise_file::NoiseFile;
pub use normal::{MOST_DEVIATIONS, normal_of_pair};
pub use pcap::{PcapWriter, is_pcap};
pub use propagation::{Nearby, PathLoss, Propagation};

/// A place in metres.
pub type Position = [f64; 3];

type Random = rand_xoshiro::Xoshiro256PlusPlus;
