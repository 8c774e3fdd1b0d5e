//! The latest frame counter of every mote that has been heard.

use super::Rejection;
use crate::model::BOARD_SENDERS;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Sender {
    pub address: Address,
    pub counter: u32,
    /// Part of the sender's salt, which tells one of its boots from the next.
    pub life: u32,
}

/// In the order of their addresses. None is ever forgotten, since its frames could then be replayed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Senders(Bounded<Sender, BOARD_SENDERS>);

impl Senders {
    pub(super) fn get(&self, address: Address) -> Option<Sender> {
        self.place(address).ok().map(|place| self.0[place])
    }

    pub(super) fn set(&mut self, sender: Sender) -> Result<(), Rejection> {
        match self.place(sender.address) {
            Ok(place) => self.0[place] = sender,
            Err(place) => {
                self.0.push(sender).or(Err(Rejection::NoRoom))?;
                self.0[place..].rotate_right(1);
            }
        }
        Ok(())
    }

    fn place(&self, address: Address) -> Result<usize, usize> {
        self.0.binary_search_by_key(&address, |sender| sender.address)
    }
}
