//! The clock and the alarm, from one timer that counts microseconds.

use cortex_m::peripheral::NVIC;
use motenet_components::prelude::*;
use nrf52840_hal::pac::{Interrupt, TIMER0};

use crate::boards::Ticks;

/// Well within one turn of the counter.
const LONGEST_SLEEP: Micros = 1 << 30;
/// The timer's registers for the alarm and for readings.
const ALARM: usize = 0;
const READING: usize = 1;

pub struct Clock {
    timer: TIMER0,
    ticks: Ticks,
}

impl Clock {
    pub fn start(timer: TIMER0) -> Self {
        timer.bitmode.write(|mode| mode.bitmode()._32bit());
        // SAFETY: 4 is in the field's range, and divides 16 MHz by 16.
        timer.prescaler.write(|divider| unsafe { divider.prescaler().bits(4) });
        timer.intenset.write(|events| events.compare0().set());
        timer.tasks_start.write(|task| task.tasks_start().set_bit());
        Self { timer, ticks: Ticks::default() }
    }

    pub fn now(&mut self) -> Micros {
        self.timer.tasks_capture[READING].write(|task| task.tasks_capture().set_bit());
        self.ticks.update(self.timer.cc[READING].read().bits())
    }

    /// Arranges an interrupt by `deadline`, and says whether that is still to come.
    pub fn wake_at(&mut self, deadline: Micros) -> bool {
        let due = deadline.min(self.now() + LONGEST_SLEEP);
        // SAFETY: the register takes any value.
        self.timer.cc[ALARM].write(|alarm| unsafe { alarm.bits(due as u32) });
        self.timer.events_compare[ALARM].reset();
        // The reading also gives the reset time to reach the timer.
        self.timer.events_compare[ALARM].read();
        NVIC::unpend(Interrupt::TIMER0);
        self.now() < due
    }
}
