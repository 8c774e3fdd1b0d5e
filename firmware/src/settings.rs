//! What a mote is told when it is installed: a record in flash, apart from the image.

use arrayvec::ArrayVec;
use motenet_components::net::Retries;
use motenet_components::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Plain;

/// Where the record lies on every board: the last page of the first MiB.
pub const ADDRESS: usize = 0xff000;
/// No record is longer.
pub const MAX_BYTES: usize = 512;
/// The most neighbours that a board has room for.
pub const BOARD_PORTS: usize = 8;

const MAGIC: &[u8] = b"motenet";
const FORMAT: u8 = 1;

/// A mote's answers to [`Provision`] and [`Network`], and what its link needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub id: Id,
    pub address: Address,
    pub initiates: bool,
    pub reelection_period: Option<u32>,
    pub size_bound: u32,
    pub link_delay: Micros,
    pub first_id: Id,
    pub size: u32,
    pub diameter: u32,
    pub longest_hop: u32,
    pub starts_together: bool,
    pub ring: Option<Plain<RingPorts>>,
    /// In the order of their ports. A mote that finds its own neighbours is told of none.
    pub neighbours: ArrayVec<Neighbour, BOARD_PORTS>,
    pub retries: Plain<Retries>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbour {
    pub address: Address,
    pub weight: Plain<Weight>,
    pub turn: Option<Plain<RingPorts>>,
}

/// A record that begins as ours do, but cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unreadable;

impl Settings {
    /// For a mote without a record. It knows of no other mote, and may look for them.
    pub fn unprovisioned(id: Id) -> Self {
        Self {
            id,
            address: (id % motenet_components::net::frame::ADDRESSES as u32) as Address,
            initiates: true,
            reelection_period: Some(30_000),
            size_bound: 32,
            link_delay: 500_000,
            first_id: 0,
            size: 1,
            diameter: 0,
            longest_hop: 1,
            starts_together: false,
            ring: None,
            neighbours: ArrayVec::new(),
            retries: Plain(Retries::on_radio(BOARD_PORTS as u32, 16, 20)),
        }
    }

    /// The record that `bytes` begin with; none in blank flash.
    pub fn decode(bytes: &[u8]) -> Result<Option<Self>, Unreadable> {
        match bytes.strip_prefix(MAGIC) {
            Some([FORMAT, fields @ ..]) => {
                postcard::from_bytes(fields).or(Err(Unreadable)).map(Some)
            }
            Some(_) => Err(Unreadable),
            None => Ok(None),
        }
    }

    pub fn encode(&self) -> ArrayVec<u8, MAX_BYTES> {
        let header = MAGIC.iter().copied().chain([FORMAT]).collect();
        postcard::to_extend(self, header).expect("these types always serialize")
    }
}
