//! Hirschberg and Sinclair (1980), in the form of Lynch (1996). In phase p a mote probes 2^p hops
//! each way, and goes on if neither probe meets a larger id.
//!
//! Assumes a two-way ring. The largest id wins, after at most 8n(1 + ceil(lg n)) messages.

use super::*;
use crate::prelude::*;

/// The election by Hirschberg and Sinclair's algorithm.
pub type HsC = OnRing<Hs, Token>;

#[message(kind = 134)]
pub enum Token {
    Out { id: Id, hops: u32 },
    In { id: Id },
}

impl Protocol for Token {
    /// A deadlock needs a link that is full both ways, so half of the most tokens on a link will do.
    ///
    /// Each has its own owner. On either side of the link these have ever larger ids, and each has
    /// survived a phase that reached half as far as the link. So the k-th is at least
    /// 2^(k - 2) + k - 1 hops away, and the two sides together reach only once round the ring.
    fn backlog(motes: u32) -> u32 {
        let hops_to = |owner: u32| (1u64 << (owner - 2)) + u64::from(owner) - 1;
        let fits = |&half: &u32| hops_to(half) + hops_to(half + 1) <= u64::from(motes) + 1;
        2 + (2..).take_while(fits).count() as u32
    }
}

/// The rules of Hirschberg and Sinclair's algorithm.
#[state]
pub struct Hs {
    phase: u8,
    one_returned: bool,
}

#[component(is RingAlgorithm<Token>, uses(me: Candidate, ring: Ring<Token>))]
impl Hs {
    #[event(me)]
    fn start(&mut self) {
        self.begin_phase(0);
    }

    #[event(ring)]
    fn receive(&mut self, way: Way, token: Token) {
        let own = self.me().id();
        match token {
            Token::Out { id, .. } if id < own => {}
            Token::Out { id, .. } if id == own => self.ring().win(),
            Token::Out { id, hops: ..=1 } => self.ring().send(way.reverse(), Token::In { id }),
            Token::Out { id, hops } => self.ring().send(way, Token::Out { id, hops: hops - 1 }),
            Token::In { id } if id != own => self.ring().send(way, token),
            Token::In { .. } if self.one_returned => self.begin_phase(self.phase.saturating_add(1)),
            Token::In { .. } => self.one_returned = true,
        }
    }

    fn begin_phase(&mut self, phase: u8) {
        *self = Self { phase, one_returned: false };
        let probe = Token::Out { id: self.me().id(), hops: 2u32.saturating_pow(phase.into()) };
        for way in Way::BOTH {
            self.ring().send(way, probe);
        }
    }
}
