//! Gives each packet a nonce of its own, and refuses frames that are not authentic and new.
//!
//! A nonce has a counter and a salt. The counter only grows, since blocks of it are reserved in
//! flash, and so it tells a replay. The salt is drawn at each boot, and keeps nonces apart even if
//! that flash is erased or fails. Neighbours then take the mote's frames for replays, and tell it
//! from where to count.

use super::senders::{Sender, Senders};
use super::{Framing, IS_BUILT_IN, Rejection, Vault};
use crate::elections::Carries;
use crate::net::frame::{self, CHECKSUM_BYTES, Frame, FrameBytes, Header, MAX_FRAME, Nonce};
use crate::prelude::*;

/// A write to flash reserves so many counters, and a reboot loses the rest of them.
const BLOCK: u32 = 4096;
/// The least time between counter notices. Replayed frames trigger them too, and must not cause a flood.
const NOTICE_PAUSE: Micros = 10_000_000;

/// Tells a mote the latest counter that has been heard from it.
#[message(kind = 149)]
pub struct CounterNotice {
    counter: u32,
}

/// Secures a MAC's frames, if the mote's profile says so.
#[state]
pub struct Guard {
    /// That of the latest packet, once there has been one. The first counter is 1.
    nonce: Option<Nonce>,
    /// The greatest counter that it may have used.
    used: u32,
    reserved: u32,
    senders: Senders,
    next_notice: Micros,
}

#[component(
    provides(framing: Framing),
    uses(
        vault: Vault,
        packets: Packets,
        provision: Provision,
        alarm: Alarm,
        probe: Probe,
        notices: Carries<CounterNotice>,
    ),
)]
impl Guard {
    #[inline]
    fn is_secured(&mut self) -> bool {
        IS_BUILT_IN && self.provision().profile().is_secured
    }

    #[command(framing)]
    #[inline]
    fn begin(&mut self, packet: Packet) -> Result<u8, Error> {
        let is_secured = self.is_secured();
        let length = frame::data_length(packet.len(), is_secured);
        if is_secured {
            self.take_nonce(length)?;
        }
        Ok((length + CHECKSUM_BYTES) as u8)
    }

    fn take_nonce(&mut self, length: usize) -> Result<(), Error> {
        if length > MAX_FRAME {
            self.probe().assumption_broken("a secured packet has at most 99 bytes");
            return Err(Error::Size);
        }
        let salt = match self.nonce {
            Some(nonce) => nonce.salt,
            None => {
                self.used = self.used.max(self.vault().reserved());
                self.vault().salt()
            }
        };
        // The standard keeps the last counter unused.
        let Some(counter) = self.used.checked_add(1).filter(|&next| next < u32::MAX) else {
            self.probe().assumption_broken("a mote sends under 2^32 packets with one key");
            return Err(Error::Fail);
        };
        if counter >= self.reserved {
            let reserved = counter.saturating_add(BLOCK);
            self.vault().reserve(reserved);
            self.reserved = reserved;
        }
        (self.nonce, self.used) = (Some(Nonce { salt, counter }), counter);
        Ok(())
    }

    #[command(framing)]
    #[inline]
    fn encode(&mut self, header: Header, packet: Packet) -> FrameBytes {
        match self.nonce.filter(|_| IS_BUILT_IN) {
            Some(nonce) => frame::encode_secured(header, nonce, &packet),
            None => frame::encode_data(header, &packet),
        }
    }

    #[command(framing)]
    #[inline]
    fn decode(&mut self, bytes: &[u8], is_copy: bool) -> Option<Packet> {
        if self.is_secured() {
            return self.admit(bytes, is_copy).unwrap_or_else(|reason| {
                self.vault().dropped(reason);
                None
            });
        }
        match Frame::parse(bytes)? {
            Frame::Data(_, payload) if !is_copy && !frame::is_secured(bytes) => {
                Packet::new(payload)
            }
            _ => None,
        }
    }

    /// A valid frame gives `None` if it is a MAC's copy or a counter notice.
    fn admit(&mut self, bytes: &[u8], is_copy: bool) -> Result<Option<Packet>, Rejection> {
        if !frame::is_secured(bytes) {
            return Err(Rejection::Unsecured);
        }
        let clear = self.vault().open(bytes).ok_or(Rejection::Forged)?;
        let (Some(Frame::Data(header, payload)), Some(nonce)) =
            (Frame::parse(&clear), frame::nonce(&clear))
        else {
            return Err(Rejection::Forged);
        };
        let sender =
            Sender { address: header.from, counter: nonce.counter, life: nonce.salt as u32 };
        match self.senders.get(sender.address) {
            _ if sender.address == self.provision().address() => return Err(Rejection::Replayed),
            Some(known) if known == sender && is_copy => return Ok(None),
            Some(known) if known.counter >= sender.counter => {
                if known.life != sender.life {
                    self.tell(known);
                }
                return Err(Rejection::Replayed);
            }
            _ => self.senders.set(sender).inspect_err(|_| {
                self.probe().assumption_broken("a mote hears at most MOTENET_SENDERS others");
            })?,
        }
        let Some(CounterNotice { counter }) = CounterNotice::from_bytes(payload) else {
            return Ok(Packet::new(payload));
        };
        self.used = self.used.max(counter);
        Ok(None)
    }

    fn tell(&mut self, Sender { address, counter, .. }: Sender) {
        let now = self.alarm().now();
        if now >= self.next_notice {
            self.next_notice = now + NOTICE_PAUSE;
            // If it is lost, the sender's next frame brings on another.
            self.packets().send(address, CounterNotice { counter }.to_packet()).ok();
        }
    }

    #[event(alarm)]
    fn woke(&mut self) {}
}
