//! What a mote is told when it is installed: a record in flash, apart from the image.
//!
//! A record is the magic word, its format, a fence, the length and the checksum of its fields, and
//! then those fields in postcard. Formats 1 and 2 have their fields right after the format.
//! Format 4 is format 3 with the network's key, so an image from before that had one refuses it.

use arrayvec::ArrayVec;
use motenet_components::model::{BOARD_PORTS, LARGEST_TABLE, MAX_PORTS};
use motenet_components::net::security::Key;
use motenet_components::net::{Retries, frame};
use motenet_components::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Where the record lies on every board: the last page of the first MiB.
pub const ADDRESS: usize = 0xff000;
/// No record is longer.
pub const MAX_BYTES: usize = 4096;
/// An image has room for the neighbours that it was built for, and the emulator for those of any image.
const NEIGHBOURS: usize = if MAX_PORTS < LARGEST_TABLE { MAX_PORTS } else { LARGEST_TABLE };

const MAGIC: &[u8] = b"motenet";
const FORMAT: u8 = 3;
const FORMAT_WITH_KEY: u8 = 4;
/// No id is encoded as these bytes. Without them, one damaged bit in the format could make a record pass for one of an
/// old format, which has no checksum.
const FENCE: &[u8] = &[0xff; 5];
const HEADER_BYTES: usize = MAGIC.len() + 1 + FENCE.len() + 4;

/// A mote's profile, and its answers to [`Network`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// What it is told about itself.
    pub profile: Profile,
    /// What it is told about the others.
    pub network: Surroundings,
    /// The network's key, exactly if the profile [`is_secured`](Profile::is_secured).
    #[serde(skip)]
    pub key: Option<Key>,
}

/// A mote's answers to [`Network`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Surroundings {
    /// The number of motes in its part of the network.
    pub size: u32,
    /// The bound D.
    pub diameter: u32,
    /// The most links in one hop of the virtual ring.
    pub longest_hop: u32,
    /// Whether all motes start at one moment.
    pub starts_together: bool,
    /// Its ports on the ring.
    pub ring: Option<RingPorts>,
    /// In the order of their ports. A mote that finds its own neighbours is told of none.
    pub neighbours: ArrayVec<Neighbour, NEIGHBOURS>,
}

/// The mote at one port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbour {
    /// Its radio address.
    pub address: Address,
    /// The weight of the link to it.
    pub weight: Weight,
    /// Where the ring's messages from it go on.
    pub turn: Option<RingPorts>,
}

/// Flash that is not blank, and holds no record that this release and image can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable;

impl Settings {
    /// For a mote without a record. It knows of no other mote, and may look for them.
    pub fn unprovisioned(id: Id) -> Self {
        let profile = Profile {
            id,
            address: (id % frame::ADDRESSES as u32) as Address,
            initiates: true,
            reelection_period: Some(30_000),
            size_bound: 32,
            link_delay: 500_000,
            first_id: 0,
            ports: BOARD_PORTS as Port,
            retries: Retries::on_any_site(0),
            ..Profile::default()
        };
        Self {
            profile,
            network: Surroundings { size: 1, longest_hop: 1, ..Surroundings::default() },
            key: None,
        }
    }

    /// The record that `bytes` begin with; none in blank flash.
    pub fn decode(bytes: &[u8]) -> Result<Option<Self>, Unreadable> {
        let mut settings = Self::unprovisioned(0);
        Ok(settings.load(bytes)?.then_some(settings))
    }

    /// Fills unprovisioned settings from a record, and says whether there is one. It works in place,
    /// since copies of them would be the deepest that a board's stack ever gets.
    pub(crate) fn load(&mut self, bytes: &[u8]) -> Result<bool, Unreadable> {
        let (format, mut fields) = match bytes.strip_prefix(MAGIC) {
            Some(&[format @ (FORMAT | FORMAT_WITH_KEY), ref rest @ ..]) => {
                (format, checked(rest).ok_or(Unreadable)?)
            }
            Some(&[format @ (1 | 2), ref fields @ ..]) => (format, fields),
            None if is_blank(bytes) => return Ok(false),
            _ => return Err(Unreadable),
        };
        let (Self { profile, network, key }, fields) = (self, &mut fields);
        if format == 1 {
            take(fields, &mut profile.id)?;
            take(fields, &mut profile.address)?;
            take(fields, &mut profile.initiates)?;
            take(fields, &mut profile.reelection_period)?;
            take(fields, &mut profile.size_bound)?;
            take(fields, &mut profile.link_delay)?;
            take(fields, &mut profile.first_id)?;
        } else {
            take(fields, profile)?;
        }
        take(fields, network)?;
        match format {
            1 => take(fields, &mut profile.retries)?,
            2 => {}
            _ => {
                take(fields, &mut profile.radio)?;
                take(fields, &mut profile.may_lead)?;
                if !fields.is_empty() {
                    take(fields, &mut profile.voters)?;
                }
            }
        }
        if format == FORMAT_WITH_KEY {
            let (bytes, rest) = fields.split_first_chunk().ok_or(Unreadable)?;
            (*key, *fields) = (Some(Key(*bytes)), rest);
            profile.is_secured = true;
        }
        // A record with a key must not pass for one without.
        if format >= FORMAT && !fields.is_empty() { Err(Unreadable) } else { Ok(true) }
    }

    /// The record for these settings.
    pub fn encode(&self) -> ArrayVec<u8, MAX_BYTES> {
        let Profile { radio, may_lead, voters, .. } = self.profile;
        let fields = ArrayVec::<u8, { MAX_BYTES - HEADER_BYTES }>::new();
        let fields = match (self.key, voters == Voters::default()) {
            (None, true) => postcard::to_extend(&(self, radio, may_lead), fields),
            (None, false) => postcard::to_extend(&(self, radio, may_lead, voters), fields),
            (Some(key), _) => postcard::to_extend(&(self, radio, may_lead, voters, key), fields),
        }
        .expect("these types always serialize");
        let length = (fields.len() as u16).to_le_bytes();
        let format = if self.key.is_some() { FORMAT_WITH_KEY } else { FORMAT };
        let parts = [MAGIC, &[format], FENCE, &length, &checksum(&fields), &fields];
        parts.into_iter().flatten().copied().collect()
    }
}

/// Moves a value from the front of `fields` to its place.
#[inline(never)]
fn take<T: DeserializeOwned>(fields: &mut &[u8], place: &mut T) -> Result<(), Unreadable> {
    (*place, *fields) = postcard::take_from_bytes(fields).or(Err(Unreadable))?;
    Ok(())
}

/// Erased flash reads as ones, and QEMU's memory as zeros.
fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().take(HEADER_BYTES).all(|&byte| byte == bytes[0] && matches!(byte, 0 | 0xff))
}

/// Inverted, or fields of zeros would pass with a checksum of zeros.
fn checksum(fields: &[u8]) -> [u8; 2] {
    frame::checksum(fields).map(|byte| !byte)
}

/// The fields that follow a record's format, if they have their checksum.
fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.strip_prefix(FENCE)?.split_first_chunk()?;
    let (expected, rest) = rest.split_first_chunk()?;
    let fields = rest.get(..u16::from_le_bytes(*length).into())?;
    (checksum(fields) == *expected).then_some(fields)
}
