use crate::model::Parameters;
use crate::net::{MacKind, Retries};
use crate::prelude::*;

/// What a mote was told about itself when it was installed.
#[interface]
pub trait Provision {
    /// All of it. The other commands each give one part.
    #[command]
    fn profile() -> Profile;
    /// Its identity in elections.
    #[command]
    fn id() -> Id;
    /// Its radio address.
    #[command]
    fn address() -> Address;
    /// Whether it starts an election by itself, rather than when woken.
    #[command]
    fn initiates() -> bool;
    /// The milliseconds between elections, if they repeat.
    #[command]
    fn reelection_period() -> Option<u32>;
    /// The network never has more motes than this.
    #[command]
    fn size_bound() -> u32;
    /// The longest that a message takes over one link.
    #[command]
    fn link_delay() -> Micros;
    /// The least id that a mote may have: 1, or 0 if this mote knows of one with that id.
    #[command]
    fn first_id() -> Id;
}

/// What a mote is told: the same value in the emulator, in the checker and on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Profile {
    /// Its identity in elections.
    pub id: Id,
    /// Its radio address.
    pub address: Address,
    /// Whether it starts an election by itself, rather than when woken.
    pub initiates: bool,
    /// The milliseconds between elections, if they repeat.
    pub reelection_period: Option<u32>,
    /// The network never has more motes than this.
    pub size_bound: u32,
    /// The longest that a message takes over one link.
    pub link_delay: Micros,
    /// The least id that a mote may have.
    pub first_id: Id,
    /// The most neighbours that it may have. With `Port::MAX` it keeps to a board's table where it can.
    pub ports: Port,
    /// When its reliable link tries again.
    pub retries: Retries,
    /// The parameters that do not have their defaults.
    pub parameters: Parameters,
    /// What it must build for itself before its one election, on a cold start.
    pub cold: Option<Groundwork>,
    /// Whether its election needs a link to every mote in range.
    pub keeps_all_neighbours: bool,
    /// Its MAC.
    pub mac: MacKind,
    /// The microseconds between its radio's samples of the channel; 0 if it always listens.
    pub wake: u32,
    /// How its radio boots. Records and the socket protocol have it and what follows last, where their earlier versions end.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub radio: RadioSettings,
    /// Whether it is a candidate. A mote that is none follows a leader, but never becomes one.
    #[cfg_attr(feature = "serde", serde(skip, default = "Profile::may_lead_by_default"))]
    pub may_lead: bool,
    /// Its part among the voters, for an election that needs a majority of them.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub voters: Voters,
    /// Whether its frames are secured. The key is the platform's, and no component sees it.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub is_secured: bool,
}

/// The motes whose majority a leader needs, as one mote knows them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Voters {
    /// How many there are in the whole network.
    pub count: u8,
    /// This mote's number among them, from 0, if it is one.
    pub place: Option<u8>,
}

impl Voters {
    /// The most that a network can have.
    pub const MOST: u8 = 32;

    /// Whether these are more than half of all. Each voter has the bit of its place.
    pub fn is_majority(self, voters: u32) -> bool {
        2 * voters.count_ones() > self.count.into()
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            id: 0,
            address: 0,
            initiates: false,
            reelection_period: None,
            size_bound: 0,
            link_delay: 0,
            first_id: 0,
            ports: 0,
            retries: Retries::default(),
            parameters: Parameters::default(),
            cold: None,
            keeps_all_neighbours: false,
            mac: MacKind::default(),
            wake: 0,
            radio: RadioSettings::DEFAULT,
            may_lead: Self::may_lead_by_default(),
            voters: Voters::default(),
            is_secured: false,
        }
    }
}

/// The network that a radio joins when it boots, and how loudly it sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RadioSettings {
    /// The id of its personal area network. It ignores the frames of any other.
    pub pan: u16,
    /// From 11 to 26.
    pub channel: u8,
    /// In dBm.
    pub power: i8,
}

impl RadioSettings {
    /// TinyOS's default group, on its default channel.
    pub const DEFAULT: Self = Self { pan: 0x22, channel: 26, power: 0 };
}

impl Default for RadioSettings {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Profile {
    fn may_lead_by_default() -> bool {
        true
    }

    /// How long one try at a broadcast takes to reach the neighbours on a free channel.
    #[inline]
    pub(crate) fn hop_time(&self) -> Micros {
        /// A backoff, an assessment and a frame.
        const ON_AIR: Micros = 2_000;
        let is_wired = !self.retries.shares_channel();
        if is_wired { self.retries.timeout / 2 } else { Micros::from(self.wake).max(ON_AIR) }
    }
}

/// What motes that are told nothing of each other build before they elect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Groundwork {
    /// Each finds its neighbours.
    Neighbours,
    /// Also a spanning tree, which gives them the ring, n, D and a common start.
    Tree,
}

/// A host that has a [`Profile`], and so serves [`Provision`].
pub trait Provisioned {
    /// What its mote is told.
    fn profile(&self) -> Profile;

    /// The mote has asked for the bound on the number of motes.
    fn asked_for_size(&mut self) {}
}

macro_rules! parts {
    ($($name:ident: $type:ty),*) => {$(
        #[inline(always)]
        fn $name(&mut self) -> $type {
            Provisioned::profile(self).$name
        }
    )*};
}

impl<H: Provisioned> ProvisionProvider for H {
    parts!(id: Id, address: Address, initiates: bool, reelection_period: Option<u32>);
    parts!(link_delay: Micros, first_id: Id);

    #[inline(always)]
    fn profile(&mut self) -> Profile {
        Provisioned::profile(self)
    }

    fn size_bound(&mut self) -> u32 {
        self.asked_for_size();
        Provisioned::profile(self).size_bound
    }
}
