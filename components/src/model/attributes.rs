//! What a packet asks of the layers below, which never look at its kind to find that out.

bitflags::bitflags! {
    /// How a packet is to be sent. Its receiver does not get them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        /// Its receiver answers by itself, so the MAC asks for an ack only if it has its own use for one.
        const NO_ACK = 1;
        /// The radio fills its last four bytes with the low bits of the sender's clock at the end of the frame.
        const STAMPED = 1 << 1;
        /// Its receivers have their radios on, so a MAC whose radios sleep sends it at once, and only once.
        const AWAKE = 1 << 2;
        /// On a link whose queue is running full, it takes the place of a waiting message of its kind.
        const SUPERSEDES = 1 << 3;
        /// On a link, it is one of a few for which the burst has room. It does not count toward the
        /// backlog, and is left out if its like is in the queue.
        const UPKEEP = 1 << 4;
        /// Its receivers broadcast such packets too, and it is enough if one of two motes hears the other.
        /// A MAC whose radios sleep then repeats it for little more than half a wake interval.
        const MUTUAL = 1 << 5;
        /// Such a MAC does not wait long for noise to end. With `AWAKE` it sends through it. Otherwise it
        /// begins in the first quiet moment, and not at the receiver's next sample.
        const PUNCTUAL = 1 << 6;
        /// Such a MAC gives it up after a few short waits for other frames, so that the packets behind it
        /// are not held up for many wake intervals.
        const YIELDS = 1 << 7;
    }
}
