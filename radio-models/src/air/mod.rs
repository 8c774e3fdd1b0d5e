//! The channel that motes share: half-duplex radios, interference and carrier sense.
//!
//! A frame is two calls, [`Air::begin`] and [`Air::end`], and each visits only the sender's
//! paths. Nothing is done between calls, so idle time is free.

mod dynamics;
mod fetch;
mod path;
mod quality;
mod receiver;
pub mod sampled;
#[cfg(test)]
mod tests;

use rand::{Rng, SeedableRng};
use rustc_hash::FxHashMap;

use crate::phy::{self, from_decibels};
use crate::{Chip, Currents, Curve, Loss, Meter, Noise, RadioState, Random, Usage};
use path::Listener;
pub use path::{Alteration, Path, Signal};
use receiver::{Physics, Receiver};

#[derive(Clone, Copy)]
struct Frame {
    start: u64,
    channel: u8,
    dbm: i8,
    milliwatts: f32,
    /// Its place in `Air::senders`.
    slot: u32,
}

#[derive(Clone, Default)]
struct Transmitter {
    /// Sorted by mote.
    listeners: Vec<Listener>,
    /// The chip's output power, and what the attenuation leaves of it.
    level: i8,
    dbm: i8,
    milliwatts: f32,
    /// What the mote draws while it sends at that power.
    microamperes: u32,
    frame: Option<Frame>,
    meter: Meter,
}

impl Transmitter {
    #[inline]
    fn listener(&mut self, mote: u32) -> Option<&mut Listener> {
        let index = self.listeners.binary_search_by_key(&mote, |listener| listener.mote).ok()?;
        Some(&mut self.listeners[index])
    }
}

/// The radios of a network and the frames between them. Radios start [`RadioState::Down`].
///
/// Times passed in must never decrease.
pub struct Air {
    chip: Chip,
    currents: Currents,
    physics: Physics,
    receivers: Vec<Receiver>,
    /// Each mote's noise floor in dBm.
    floors: Vec<f64>,
    transmitters: Vec<Transmitter>,
    /// The original of each path that has been altered.
    unaltered: FxHashMap<(u32, u32), Listener>,
    /// The motes with a frame on the air.
    senders: Vec<u32>,
    /// The chance that a frame reaches nobody at all.
    send_failure: f64,
    /// The dB that every signal loses besides its path's gain.
    attenuation: i8,
    random: Random,
}

impl Air {
    /// A channel where a frame's chance follows its SINR. Of parallel paths the strongest
    /// that carries frames counts.
    pub fn sinr(motes: usize, paths: &[Path], chip: Chip, noise: &Noise, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let trace = if let Noise::Trace(trace) = noise { Some(trace.clone()) } else { None };
        let receivers = (0..motes).map(|mote| {
            let (level, offset) = match noise {
                Noise::Constant(level) => (*level, 0),
                Noise::PerMote(levels) => (levels[mote], 0),
                Noise::Trace(trace) => {
                    (*Noise::LEVELS.start(), random.random_range(0..trace.duration()))
                }
            };
            Receiver::new(from_decibels(level.max(chip.own_noise_dbm())) as f32, offset)
        });
        let receivers = receivers.collect();
        let floors = noise.floors(motes, chip);

        let mut transmitters = vec![Transmitter::default(); motes];
        let mut degrees = vec![0; motes];
        paths.iter().for_each(|path| degrees[path.from as usize] += 1);
        for (transmitter, degree) in transmitters.iter_mut().zip(degrees) {
            transmitter.listeners.reserve_exact(degree);
        }
        for path in paths.iter().filter(|path| path.from != path.to) {
            let listener = Listener::new(*path, floors[path.to as usize]);
            transmitters[path.from as usize].listeners.push(listener);
        }
        for Transmitter { listeners, .. } in &mut transmitters {
            listeners.sort_by(|a, b| {
                (a.mote, b.carries).cmp(&(b.mote, a.carries)).then(b.gain.total_cmp(&a.gain))
            });
            listeners.dedup_by_key(|listener| listener.mote);
        }

        let physics =
            Physics { table: chip.curve().table(), trace, busy: from_decibels(chip.busy_dbm()) };
        let air = Air {
            chip,
            currents: chip.currents(),
            physics,
            receivers,
            floors,
            transmitters,
            unaltered: FxHashMap::default(),
            senders: Vec::new(),
            send_failure: 0.0,
            attenuation: 0,
            random,
        };
        air.with_currents(chip.currents())
    }

    /// The same air, for motes that draw other currents than their chip's.
    pub fn with_currents(self, currents: Currents) -> Self {
        Self { currents, ..self }.with_powers_renewed()
    }

    /// The same air, with every signal weaker by so many dB.
    pub fn attenuated(self, attenuation: i8) -> Self {
        Self { attenuation, ..self }.with_powers_renewed()
    }

    fn with_powers_renewed(mut self) -> Self {
        for mote in 0..self.transmitters.len() {
            self.set_power(mote as u32, self.transmitters[mote].level);
        }
        self
    }

    /// A channel without noise, where any overlap destroys a frame. Give it strong paths.
    ///
    /// With chance `1 - send_success` a frame reaches nobody. `chip` only sets the currents.
    pub fn disk(motes: usize, paths: &[Path], chip: Chip, send_success: f64, seed: u64) -> Self {
        let mut air = Air::sinr(motes, paths, chip, &Noise::Constant(*Noise::LEVELS.start()), seed);
        air.physics.table = Curve::Step.table();
        air.send_failure = 1.0 - send_success;
        air
    }

    /// What its motes draw.
    pub fn currents(&self) -> &Currents {
        &self.currents
    }

    /// What a mote has used up to `now`.
    pub fn usage(&self, now: u64, mote: u32) -> Usage {
        let receiving = self.receivers[mote as usize].receiving;
        self.meter(mote).at(now, u64::MAX, receiving).usage(now, &self.currents)
    }

    #[inline]
    fn meter(&self, mote: u32) -> &Meter {
        &self.transmitters[mote as usize].meter
    }

    /// Moves a radio to `Down`, `Asleep` or `Listening`. What it was receiving is lost, and a frame
    /// that it was sending is cut short: `report` hears of each mote that loses it.
    pub fn set_state(
        &mut self,
        now: u64,
        mote: u32,
        state: RadioState,
        mut report: impl FnMut(u32, Loss),
    ) {
        if state == self.meter(mote).state() {
            return;
        }
        self.finish(now, mote, true, |receiver, fate| {
            report(receiver, fate.err().unwrap_or(Loss::SenderOff))
        });
        self.stop_receiving(now, mote, Loss::ReceiverOff);
        let receiver = &mut self.receivers[mote as usize];
        receiver.is_on = state == RadioState::Listening;
        if receiver.is_on {
            receiver.ready_at = now;
        }
        self.transmitters[mote as usize].meter.enter(now, state);
    }

    /// Sets the power of later frames to the nearest that the chip has.
    pub fn set_power(&mut self, mote: u32, dbm: i8) {
        let transmitter = &mut self.transmitters[mote as usize];
        transmitter.level = self.chip.nearest_power(dbm);
        transmitter.dbm = transmitter.level.saturating_sub(self.attenuation);
        transmitter.milliwatts = from_decibels(transmitter.dbm.into()) as f32;
        transmitter.microamperes =
            (self.currents.sending_at(transmitter.level) * 1e3).round() as u32;
    }

    /// Tunes a radio. Frames already under way on the new channel interfere, but are not received.
    pub fn set_channel(&mut self, now: u64, mote: u32, channel: u8) {
        let receiver = &mut self.receivers[mote as usize];
        if std::mem::replace(&mut receiver.channel, channel) == channel {
            return;
        }
        for &sender in &self.senders {
            let transmitter = &mut self.transmitters[sender as usize];
            let (Some(frame), Some(listener)) = (transmitter.frame, transmitter.listener(mote))
            else {
                continue;
            };
            listener.withdraw(receiver, &self.physics, now, sender);
            listener.lost.get_or_insert(Loss::OtherChannel);
            if frame.channel == channel && listener.is_up {
                listener.arriving = (frame.milliwatts * listener.gain).max(f32::MIN_POSITIVE);
                receiver.add(&self.physics, now, listener.arriving);
            }
        }
    }

    /// Replaces whatever alteration a path has. A cut takes the frame on it too.
    pub fn alter(&mut self, now: u64, from: u32, to: u32, alteration: Alteration) {
        let Some(listener) = self.transmitters[from as usize].listener(to) else { return };
        let own = self.unaltered.entry((from, to)).or_insert_with(|| listener.clone());
        let floor = self.floors[to as usize];
        let anew = alteration.gain.map(|gain| Listener::new(Path::new(from, to, gain), floor));
        let Listener { gain, signal, .. } = *anew.as_ref().unwrap_or(own);
        (listener.gain, listener.signal) = (gain, signal);
        listener.loss = alteration.loss.map_or(own.loss, |loss| loss as f32);
        listener.is_up = !alteration.is_cut;
        if alteration.is_cut {
            listener.withdraw(&mut self.receivers[to as usize], &self.physics, now, from);
            listener.lost.get_or_insert(Loss::LinkDown);
        }
    }

    /// The motes that `mote`'s frames reach, however weakly, in ascending order, with what arrives
    /// of a frame sent at 0 dBm.
    #[inline]
    pub fn earshot(&self, mote: u32) -> impl Iterator<Item = (u32, Signal)> {
        let listeners = &self.transmitters[mote as usize].listeners;
        listeners.iter().map(|listener| (listener.mote, listener.signal))
    }

    /// The result of a clear-channel assessment that ends now.
    #[inline]
    pub fn is_clear(&self, now: u64, mote: u32) -> bool {
        self.receivers[mote as usize].is_clear(&self.physics, now)
    }

    /// The noise and all frames at `mote`, in dBm.
    #[cfg(test)]
    fn rssi(&self, now: u64, mote: u32) -> f64 {
        phy::to_decibels(self.receivers[mote as usize].total_power(&self.physics, now))
    }

    /// Stops listening in order to send. The frame should begin [`phy::TURNAROUND`] later.
    #[inline]
    pub fn turn_around(&mut self, now: u64, mote: u32) {
        self.stop_receiving(now, mote, Loss::ReceiverBusy);
        self.fetch_receivers(mote);
        let transmitter = &mut self.transmitters[mote as usize];
        let microamperes = transmitter.microamperes;
        transmitter.meter.enter(now, RadioState::Sending { microamperes });
    }

    #[inline]
    fn stop_receiving(&mut self, now: u64, mote: u32, reason: Loss) {
        let receiver = &mut self.receivers[mote as usize];
        receiver.ready_at = u64::MAX;
        let sender = receiver.unlock(now).map(|sender| &mut self.transmitters[sender as usize]);
        if let Some(listener) = sender.and_then(|sender| sender.listener(mote)) {
            listener.lost = Some(reason);
        }
    }

    /// Draws whether a frame reaches nobody at all.
    #[inline]
    fn send_fails(&mut self) -> bool {
        self.send_failure > 0.0 && self.random.random::<f64>() < self.send_failure
    }

    /// Puts a frame from `sender` on the air.
    ///
    /// # Panics
    /// If its last frame has not ended.
    pub fn begin(&mut self, now: u64, sender: u32) {
        if !matches!(self.meter(sender).state(), RadioState::Sending { .. }) {
            self.turn_around(now, sender);
        }
        let channel = self.receivers[sender as usize].channel;
        let fails = self.send_fails();
        let transmitter = &mut self.transmitters[sender as usize];
        let Transmitter { dbm, milliwatts, .. } = *transmitter;
        let frame = Frame { start: now, channel, dbm, milliwatts, slot: self.senders.len() as u32 };
        assert!(transmitter.frame.replace(frame).is_none(), "mote {sender} is already sending");
        self.senders.push(sender);
        for listener in &mut transmitter.listeners {
            let receiver = &mut self.receivers[listener.mote as usize];
            listener.lost = if !listener.is_up {
                Some(Loss::LinkDown)
            } else if receiver.channel != channel {
                Some(Loss::OtherChannel)
            } else if fails {
                Some(Loss::LinkLoss)
            } else {
                listener.arriving = (milliwatts * listener.gain).max(f32::MIN_POSITIVE);
                if listener.carries {
                    receiver.meet(&self.physics, now, sender, listener.arriving).err()
                } else {
                    receiver.add(&self.physics, now, listener.arriving);
                    Some(Loss::OutOfRange)
                }
            };
        }
    }

    /// Ends `sender`'s frame. `report` hears, for each mote in earshot in ascending order, the
    /// frame's strength there or why it was lost. It is false if the frame has been cut short.
    pub fn end(
        &mut self,
        now: u64,
        sender: u32,
        report: impl FnMut(u32, Result<Signal, Loss>),
    ) -> bool {
        let was_on_air = self.finish(now, sender, false, report);
        if was_on_air {
            self.transmitters[sender as usize].meter.enter(now, RadioState::Listening);
            self.receivers[sender as usize].ready_at = now + phy::TURNAROUND;
        }
        was_on_air
    }

    /// Takes `sender`'s frame off the air, and says whether there was one.
    #[inline]
    fn finish(
        &mut self,
        now: u64,
        sender: u32,
        is_cut: bool,
        mut report: impl FnMut(u32, Result<Signal, Loss>),
    ) -> bool {
        let transmitter = &mut self.transmitters[sender as usize];
        let Some(frame) = transmitter.frame.take() else { return false };
        for listener in &mut transmitter.listeners {
            let (receiver, signal) =
                (&mut self.receivers[listener.mote as usize], listener.arriving);
            let fate = match listener.withdraw(receiver, &self.physics, now, sender) {
                None if !listener.carries => Err(Loss::OutOfRange),
                None => Err(listener.lost.unwrap_or(Loss::LinkDown)),
                Some(_) if is_cut => Err(Loss::SenderOff),
                Some(hazard) => {
                    let of_noise =
                        || receiver.hazard_between(&self.physics, frame.start, now, signal, 0.0);
                    decide(&mut self.random, listener.loss, hazard, of_noise)
                        .map(|()| listener.signal.sent_at(frame.dbm))
                }
            };
            report(listener.mote, fate);
        }
        self.senders.swap_remove(frame.slot as usize);
        if let Some(&moved) = self.senders.get(frame.slot as usize)
            && let Some(moved) = &mut self.transmitters[moved as usize].frame
        {
            moved.slot = frame.slot;
        }
        true
    }
}

/// Decides whether a frame arrives, by drawing how much hazard it tolerates. If noise alone exceeds
/// that, the loss is put down to a weak signal, and otherwise to a collision.
#[inline(always)]
fn decide(
    random: &mut Random,
    loss: f32,
    hazard: f32,
    of_noise: impl FnOnce() -> f32,
) -> Result<(), Loss> {
    if hazard == 0.0 && loss == 0.0 {
        return Ok(());
    } else if loss > 0.0 && random.random::<f32>() < loss {
        return Err(Loss::LinkLoss);
    }
    let tolerance: f32 = random.sample(rand_distr::Exp1);
    if hazard <= tolerance {
        Ok(())
    } else if of_noise() > tolerance {
        Err(Loss::WeakSignal)
    } else {
        Err(Loss::Collision)
    }
}
