//! A mote's neighbours in one epoch, and its place in that epoch's spanning tree.

use crate::prelude::*;

#[state]
#[derive(Copy)]
pub struct Member {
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
pub struct Tree {
    members: PerPort<Member>,
    count: Port,
    /// By the link's port.
    numbers: PerPort<Option<Port>>,
    pub parent: Option<Port>,
    /// Where the ring arrives for the visit at which this mote competes.
    home: Option<Port>,
}

impl Tree {
    pub fn clear(&mut self, capacity: Port) {
        self.members.reset(capacity);
        self.numbers.reset(capacity);
        (self.count, self.parent, self.home) = (0, None, None);
    }

    pub fn add(&mut self, port: Port, id: Id, address: Address) {
        self.members[self.count] = Member { port, id, address, ..Member::default() };
        self.numbers[port] = Some(self.count);
        self.count += 1;
    }

    pub fn count(&self) -> Port {
        self.count
    }

    pub fn member(&mut self, number: Port) -> &mut Member {
        &mut self.members[number]
    }

    pub fn number(&self, port: Port) -> Option<Port> {
        *self.numbers.get(usize::from(port))?
    }

    /// Leads the ring through the tree's links, once the children are known.
    pub fn close_ring(&mut self) {
        let parent = self.parent;
        let members = &mut *self.members;
        let in_tree = |members: &[Member], number: Port| {
            members[usize::from(number)].is_child || Some(number) == parent
        };
        let Some(last) = (0..self.count).rfind(|&number| in_tree(members, number)) else { return };
        let mut before = last;
        for number in 0..self.count {
            if in_tree(members, number) {
                members[usize::from(before)].turn.get_or_insert_default().forward = number;
                members[usize::from(number)].turn.get_or_insert_default().backward = before;
                before = number;
            }
        }
        self.home = parent.or(Some(last));
    }

    pub fn ring(&self) -> Option<RingPorts> {
        let backward = self.home?;
        Some(RingPorts { forward: self.members[backward].turn?.forward, backward })
    }
}
