//! Turns steps into the records that a run would have made.

use motenet_radio_models::Loss;

use super::model::Model;
use super::state::GlobalState;
use super::steps::Step;
use super::stop::Stop;
use super::tables::{Event, Reaction};
use super::words::{describe, packet};
use crate::observe::trace::{Purpose, Record, What};

#[derive(Default)]
pub(super) struct Recorder {
    pub(crate) records: Vec<Record>,
    /// Each message in flight, with the step that sent it.
    posted: Vec<(u32, u64)>,
}

impl Recorder {
    /// `state` is the one before the step.
    pub(crate) fn record(
        &mut self,
        model: &mut Model,
        state: &GlobalState,
        step: Step,
        (text, time): (&str, u64),
    ) -> Result<(), Stop> {
        let mote = step.reaction().map(|reaction| model.reaction(reaction).mote);
        let before = mote.map(|mote| *model.local(state.locals[mote as usize]));
        match step {
            Step::Deliver { message, duplicated, .. } if packet(model, message).is_some() => {
                let loss = before.filter(|local| !local.is_up()).map(|_| Loss::ReceiverOff);
                self.arrive(model, (message, time), loss, duplicated)?;
            }
            Step::Lose { message } => {
                self.arrive(model, (message, time), Some(Loss::LinkLoss), false)?
            }
            Step::Act { event: Event::Boot, .. } => self.push(time, mote, What::Booted),
            Step::Act { event: Event::Crash, .. } => {
                self.push(time, mote, What::Crashed);
                for &message in &state.flight {
                    let ends = [model.message(message).from, model.message(message).to];
                    let losses = ends.into_iter().zip([Loss::SenderOff, Loss::ReceiverOff]);
                    if let Some((_, loss)) = { losses }.find(|&(end, _)| Some(end) == mote) {
                        self.arrive(model, (message, time), Some(loss), false)?;
                    }
                }
                return Ok(());
            }
            Step::Act { event: Event::CutOff, .. } => {
                self.push(time, None, What::Fault(text.into()))
            }
            _ => {
                let deed =
                    text.split_once(' ').filter(|_| mote.is_some()).map_or(text, |(_, deed)| deed);
                self.push(time, mote, What::Note(deed.into()));
            }
        }
        let Some((reaction, before)) = step.reaction().zip(before) else { return Ok(()) };
        for sent in model.reaction(reaction).sends.clone() {
            let Some(message) = describe(model, sent)? else { continue };
            let to = Some(model.message(sent).to);
            self.push(
                time,
                mote,
                What::Sent { to, message, purpose: Purpose::Message, is_retry: false },
            );
            self.posted.push((sent, time));
        }
        let (mut locals, Reaction { mote: actor, local, .. }) =
            (state.locals.clone(), model.reaction(reaction));
        locals[*actor as usize] = *local;
        for (message, _) in self.posted.clone() {
            if model.is_cut(&locals, message) {
                self.arrive(model, (message, time), Some(Loss::LinkDown), false)?;
            }
        }
        let after = model.local(model.reaction(reaction).local);
        if after.belief != before.belief {
            self.push(time, mote, What::Believes(after.belief));
        }
        if after.leds != before.leds {
            self.push(time, mote, What::Leds(after.leds));
        }
        Ok(())
    }

    fn arrive(
        &mut self,
        model: &mut Model,
        (number, time): (u32, u64),
        loss: Option<Loss>,
        stays: bool,
    ) -> Result<(), Stop> {
        let place = self.posted.iter().position(|&(sent, _)| sent == number);
        let Some((place, message)) = place.zip(describe(model, number)?) else { return Ok(()) };
        let (_, sent_at) = if stays { self.posted[place] } else { self.posted.remove(place) };
        let from = model.message(number).from;
        let what = match loss {
            Some(reason) => What::Lost { from, sent_at, message, reason },
            None => What::Received { from, sent_at, message, dbm: None },
        };
        self.push(time, Some(model.message(number).to), what);
        Ok(())
    }

    fn push(&mut self, time: u64, mote: Option<u32>, what: What) {
        self.records.push(Record { time, mote, what });
    }
}
