//! The supply's voltage, from the analogue converter.

use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use embassy_nrf::pac::SAADC;
use embassy_nrf::pac::common::{RW, Reg};
use embassy_nrf::pac::saadc::vals::{Gain, Psel, Refsel, Tacq, Val};

use super::{comes_soon, take};

/// With a gain of 1/6 and the reference of 0.6 V, in millivolts.
const FULL_SCALE: u32 = 3600;
const STEPS: u32 = 1 << 12;
const CHANNELS: usize = 8;

/// A register that gets its value back, since an app's driver may use the converter too.
struct Borrowed<T: Copy>(Reg<T, RW>, T);

fn borrow<T: Copy + Default>(register: Reg<T, RW>, set: impl FnOnce(&mut T)) -> Borrowed<T> {
    let borrowed = Borrowed(register, register.read());
    register.write(set);
    borrowed
}

impl<T: Copy> Drop for Borrowed<T> {
    fn drop(&mut self) {
        self.0.write_value(self.1);
    }
}

/// It takes about 20 µs, and is `None` if the converter does not answer.
pub fn millivolts() -> Option<u16> {
    let mut result = 0i16;
    let _borrowed = (
        borrow(SAADC.ch(0).config(), |channel| {
            channel.set_gain(Gain::Gain16);
            channel.set_refsel(Refsel::Internal);
            channel.set_tacq(Tacq::_10us);
        }),
        core::array::from_fn::<_, CHANNELS, _>(|channel| {
            let input = if channel == 0 { Psel::Vdd } else { Psel::Nc };
            borrow(SAADC.ch(channel).pselp(), |select| select.set_pselp(input))
        }),
        borrow(SAADC.resolution(), |bits| bits.set_val(Val::_12bit)),
        borrow(SAADC.oversample(), |_| {}),
        borrow(SAADC.samplerate(), |_| {}),
        borrow(SAADC.inten(), |_| {}),
        borrow(SAADC.result().ptr(), |address| *address = &raw mut result as u32),
        borrow(SAADC.result().maxcnt(), |count| count.set_maxcnt(1)),
        borrow(SAADC.enable(), |converter| converter.set_enable(true)),
    );
    compiler_fence(SeqCst);
    let steps = [
        (SAADC.tasks_start(), SAADC.events_started()),
        (SAADC.tasks_sample(), SAADC.events_end()),
        (SAADC.tasks_stop(), SAADC.events_stopped()),
    ];
    let mut has_answered = true;
    for (task, event) in steps {
        event.write_value(0);
        task.write_value(1);
        has_answered &= comes_soon(|| take(event));
    }
    // SAFETY: it is a local variable, which the converter has written.
    let result = unsafe { (&raw const result).read_volatile() };
    has_answered.then(|| (result.max(0) as u32 * FULL_SCALE / STEPS) as u16)
}

/// The share of two alkaline cells that is left at this voltage, as `Battery::left` gives it. It is a rough estimate,
/// which is enough to rank boards for `by-energy`.
pub fn share_left(millivolts: u16) -> u16 {
    const CURVE: [(u32, u32); 4] = [(1700, 0), (2000, 600), (2200, 1600), (3000, 10_000)];
    let gained = |(&(low, least), &(high, most)): (&(u32, u32), &(u32, u32))| {
        (u32::from(millivolts).clamp(low, high) - low) * (most - least) / (high - low)
    };
    CURVE.iter().zip(&CURVE[1..]).map(gained).sum::<u32>() as u16
}
