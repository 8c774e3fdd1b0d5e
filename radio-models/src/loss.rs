//! Why frames are lost.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a mote did not get a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// Noise alone would have destroyed it.
    WeakSignal,
    /// It would have arrived but for other frames on the air.
    Collision,
    /// The receiver was sending, or was locked on an earlier frame.
    ReceiverBusy,
    /// The receiver was down, or its radio was off.
    ReceiverOff,
    /// The receiver was tuned to another channel.
    OtherChannel,
    /// The sender went down in the middle of the frame.
    SenderOff,
    /// The link's own chance of loss.
    LinkLoss,
    /// The link was down.
    LinkDown,
    /// No link leads from the sender to the receiver.
    OutOfRange,
}

impl Loss {
    /// Every reason.
    pub(crate) const ALL: [Loss; 9] = [
        Loss::WeakSignal,
        Loss::Collision,
        Loss::ReceiverBusy,
        Loss::ReceiverOff,
        Loss::OtherChannel,
        Loss::SenderOff,
        Loss::LinkLoss,
        Loss::LinkDown,
        Loss::OutOfRange,
    ];

    /// In words.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Loss::WeakSignal => "weak signal",
            Loss::Collision => "collision",
            Loss::ReceiverBusy => "receiver busy",
            Loss::ReceiverOff => "receiver off",
            Loss::OtherChannel => "other channel",
            Loss::SenderOff => "sender off",
            Loss::LinkLoss => "link loss",
            Loss::LinkDown => "link down",
            Loss::OutOfRange => "out of range",
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Lost frames, counted by reason. It serializes as a map with every reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Losses([u64; Loss::ALL.len()]);

impl Losses {
    /// Counts one more.
    #[inline]
    pub fn add(&mut self, reason: Loss) {
        self.0[reason as usize] += 1;
    }

    /// Those lost for one reason.
    pub fn count(&self, reason: Loss) -> u64 {
        self.0[reason as usize]
    }

    /// Those lost for any reason.
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Each reason with its count.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Loss, u64)> + use<> {
        Loss::ALL.into_iter().zip(self.0)
    }
}

impl Serialize for Losses {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Lists the reasons that occurred, as in `3 collision, 1 receiver busy`.
impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let occurred = self.iter().filter(|&(_, count)| count > 0);
        let parts: Vec<_> = occurred.map(|(reason, count)| format!("{count} {reason}")).collect();
        f.write_str(&parts.join(", "))
    }
}
