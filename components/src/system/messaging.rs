use core::marker::PhantomData;

use crate::prelude::*;

/// Sends and receives messages of one type as packets.
#[state]
pub struct Messenger<M>(Sender<M>);

#[component(provides(messages: Messaging<M>), uses(packets: Packets))]
impl<M: Message> Messenger<M> {
    #[command(messages)]
    fn send(&mut self, to: Address, message: M) -> Result<(), Error> {
        self.packets().send(to, message.to_packet())?;
        self.0.waiting = true;
        Ok(())
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        if self.0.ends_wait(kind) {
            self.messages().send_done(result);
        }
    }

    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if let Some(message) = M::from_bytes(bytes) {
            self.messages().receive(from, message);
        }
    }
}

/// Sends messages of one type as packets.
#[state]
pub struct Sender<M> {
    waiting: bool,
    message: PhantomData<M>,
}

impl<M: Message> Sender<M> {
    /// Whether a `send_done` is for this sender. It reaches all that share the packets.
    #[inline]
    fn ends_wait(&mut self, kind: u8) -> bool {
        kind == M::KIND && core::mem::take(&mut self.waiting)
    }
}

#[component(provides(send: SendMessage<M>), uses(packets: Packets))]
impl<M: Message> Sender<M> {
    #[command(send)]
    fn send(&mut self, to: Address, message: M) -> Result<(), Error> {
        self.packets().send(to, message.to_packet())?;
        self.waiting = true;
        Ok(())
    }

    #[event(packets)]
    fn send_done(&mut self, kind: u8, result: Result<(), Error>) {
        if self.ends_wait(kind) {
            self.send().send_done(result);
        }
    }
}

/// Picks the messages of one type out of all packets.
#[state]
pub struct Receiver<M>(PhantomData<M>);

#[component(provides(receive: Receive<M>), uses(packets: Packets))]
impl<M: Message> Receiver<M> {
    #[event(packets)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        if let Some(message) = M::from_bytes(bytes) {
            self.receive().receive(from, message);
        }
    }
}
