use crate::prelude::*;

/// Shares a radio that takes one packet at a time.
///
/// Each kind of message has one place in the queue, so senders take turns however eager they are.
#[state]
pub struct SendQueue {
    /// The first is with the radio while `sending`.
    waiting: Bounded<(Address, Packet), 16>,
    sending: bool,
}

#[component(provides(packets: Packets), uses(radio: Packets))]
impl SendQueue {
    #[command(packets)]
    fn send(&mut self, to: Address, packet: Packet) -> Result<(), Error> {
        let kind = *packet.first().ok_or(Error::Size)?;
        if self.waiting.iter().any(|(_, other)| other[0] == kind) {
            return Err(Error::Busy);
        }
        self.waiting.push((to, packet))?;
        self.post(Task::SendNext);
        Ok(())
    }

    #[command(packets)]
    fn keep_on_until(&mut self, time: Micros) {
        self.radio().keep_on_until(time);
    }

    #[task]
    fn send_next(&mut self) {
        if let (false, Some(&(to, packet))) = (self.sending, self.waiting.first()) {
            self.sending = true;
            if let Err(error) = self.radio().send(to, packet) {
                self.finish(Err(error));
            }
        }
    }

    #[event(radio)]
    fn send_done(&mut self, _kind: u8, result: Result<(), Error>) {
        self.finish(result);
    }

    #[event(radio)]
    fn receive(&mut self, from: Origin, bytes: &[u8]) {
        self.packets().receive(from, bytes);
    }

    fn finish(&mut self, result: Result<(), Error>) {
        self.sending = false;
        let Some((_, packet)) = self.waiting.pop() else { return };
        if !self.waiting.is_empty() {
            self.post(Task::SendNext);
        }
        self.packets().send_done(packet[0], result);
    }
}
