//! A mote's neighbours in one epoch, and its place in that epoch's spanning tree.

use crate::prelude::*;

#[state]
#[derive(Copy)]
pub(super) struct Member {
    /// The port of the link, as opposed to the one that the election knows it by.
    pub port: Port,
    pub id: Id,
    pub address: Address,
    pub is_child: bool,
    pub has_answered: bool,
    pub turn: Option<RingPorts>,
}

/// Members are numbered from 0 without gaps, as an election expects of its ports.
#[state]
pub(super) struct Members {
    members: PerPort<Member>,
    count: Port,
    /// By the link's port.
    numbers: PerPort<Option<Port>>,
    pub parent: Option<Port>,
    /// Where the ring arrives for the visit at which this mote competes.
    home: Option<Port>,
}

impl Members {
    pub(super) fn clear(&mut self) {
        self.numbers.reset(0);
        (self.count, self.parent, self.home) = (0, None, None);
    }

    pub(super) fn add(&mut self, port: Port, id: Id, address: Address) -> Port {
        self.members.grow(self.count + 1);
        self.numbers.grow(port + 1);
        self.members[self.count] = Member { port, id, address, ..Member::default() };
        self.numbers[port] = Some(self.count);
        self.count += 1;
        self.count - 1
    }

    /// Takes a member out, before the ring is closed. The last one gets its number.
    pub(super) fn remove(&mut self, number: Port) -> Member {
        self.count -= 1;
        let (gone, last) = (self.members[number], self.members[self.count]);
        self.members[number] = last;
        self.numbers[last.port] = Some(number);
        self.numbers[gone.port] = None;
        if self.parent == Some(self.count) {
            self.parent = Some(number);
        }
        gone
    }

    pub(super) fn count(&self) -> Port {
        self.count
    }

    pub(super) fn member(&mut self, number: Port) -> &mut Member {
        &mut self.members[number]
    }

    /// The link's port for the parent.
    pub(super) fn parent_port(&self) -> Option<Port> {
        Some(self.members[self.parent?].port)
    }

    /// Whether a member is the parent or a child.
    pub(super) fn is_in_tree(&self, number: Port) -> bool {
        self.members[number].is_child || Some(number) == self.parent
    }

    pub(super) fn children(&self) -> u32 {
        self.members.iter().take(self.count.into()).filter(|member| member.is_child).count() as u32
    }

    pub(super) fn number(&self, port: Port) -> Option<Port> {
        *self.numbers.get(usize::from(port))?
    }

    /// Leads the ring through the tree's links, once the children are known.
    pub(super) fn close_ring(&mut self) {
        let Some(last) = (0..self.count).rfind(|&number| self.is_in_tree(number)) else { return };
        let mut before = last;
        for number in 0..self.count {
            if self.is_in_tree(number) {
                self.members[before].turn.get_or_insert_default().forward = number;
                self.members[number].turn.get_or_insert_default().backward = before;
                before = number;
            }
        }
        self.home = self.parent.or(Some(last));
    }

    pub(super) fn ring(&self) -> Option<RingPorts> {
        let backward = self.home?;
        Some(RingPorts { forward: self.members[backward].turn?.forward, backward })
    }
}
