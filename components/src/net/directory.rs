//! Which port leads to which address.

use crate::prelude::*;

/// Every port with its neighbour, sorted by address. Closed ports have [`BROADCAST`] and come last.
#[state]
pub(crate) struct Directory(PerPort<(Address, Port)>);

impl Directory {
    /// Adds closed ports until there are `ports`.
    pub(crate) fn grow(&mut self, ports: Port) {
        let added = self.0.ports().end..ports;
        self.0.grow(ports);
        added.for_each(|port| self.0[port] = (BROADCAST, port));
    }

    /// With the neighbour on each port. Several ports may lead to one, as on a ring of two.
    pub(crate) fn of(addresses: &[Address]) -> Self {
        let mut entries = PerPort::new(addresses.len() as Port);
        (0..).zip(addresses).for_each(|(port, &address)| entries[port] = (address, port));
        entries.sort_unstable();
        Self(entries)
    }

    /// All ports that lead to `address`.
    pub(crate) fn ports(&self, address: Address) -> impl Iterator<Item = Port> {
        let entries = self.0.iter().skip(self.first_from((address, 0)));
        entries.map_while(move |&(found, port)| (found == address).then_some(port))
    }

    fn first_from(&self, entry: (Address, Port)) -> usize {
        self.0.partition_point(|&other| other < entry)
    }

    /// The port for `address`; for [`BROADCAST`], the lowest closed port.
    pub(crate) fn port(&self, address: Address) -> Option<Port> {
        let &(found, port) = self.0.get(self.first_from((address, 0)))?;
        (found == address).then_some(port)
    }

    /// Changes the address of `port`.
    pub(crate) fn assign(&mut self, port: Port, old: Address, new: Address) {
        let (from, to) = (self.first_from((old, port)), self.first_from((new, port)));
        let entries = &mut *self.0;
        entries[from] = (new, port);
        if from < to {
            entries[from..to].rotate_left(1);
        } else {
            entries[to..=from].rotate_right(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ports_open_lowest_first_and_are_used_again() {
        let mut directory = Directory::default();
        for (address, port) in [(30, 0), (10, 1), (20, 2)] {
            directory.grow(2.max(port + 1));
            assert_eq!(directory.port(BROADCAST), Some(port));
            directory.assign(port, BROADCAST, address);
        }
        assert_eq!(directory.port(BROADCAST), None);
        directory.assign(1, 10, BROADCAST);
        let ports = [10, 20, 30, BROADCAST].map(|address| directory.port(address));
        assert_eq!(ports, [None, Some(2), Some(0), Some(1)]);
    }
}
