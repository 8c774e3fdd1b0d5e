//! The parts that serve an app's own ports, from the platform's [`Peripherals`].

use crate::prelude::*;

/// A switch's contacts bounce for some milliseconds.
const DEBOUNCE: Micros = 20_000;

/// An interface that an app may add to [`Board`]'s, as in `is Board uses(light: Read)`.
///
/// The configuration then gets a part of the port's name. It provides `port`, and uses `peripherals`
/// and `alarm`.
#[diagnostic::on_unimplemented(
    message = "no platform serves an app's own port with the interface `{Self}`",
    note = "list only the ports that `Board` lacks; they may be `Read`, `Button` or `Actuator`"
)]
pub trait Peripheral {
    /// That part, for the port whose name has these bytes, the first lowest.
    type Adapter<const NAME: u128>: Component;
}

/// A port's name of up to 16 bytes, packed into a number since a type cannot be generic over a string.
struct PortName<const NAME: u128>;

impl<const NAME: u128> PortName<NAME> {
    const BYTES: &[u8] = &NAME.to_le_bytes();
    const TEXT: &str =
        match str::from_utf8(Self::BYTES.split_at(16 - NAME.leading_zeros() as usize / 8).0) {
            Ok(text) => text,
            Err(_) => panic!("a port's name is text"),
        };
}

/// Serves an app's own `Read` port.
#[state]
pub struct SensorPort<const NAME: u128> {
    is_reading: bool,
}

impl Peripheral for Read {
    type Adapter<const NAME: u128> = SensorPort<NAME>;
}

#[component(provides(port: Read), uses(peripherals: Peripherals, alarm: Alarm))]
impl<const NAME: u128> SensorPort<NAME> {
    #[command(port)]
    fn read(&mut self) -> Result<(), Error> {
        if core::mem::replace(&mut self.is_reading, true) {
            return Err(Error::Busy);
        }
        // By the alarm and not by a task, so that an app that reads again at once lets time pass.
        self.alarm().wake_by(self.alarm().now() + 1);
        Ok(())
    }

    #[event(alarm)]
    fn woke(&mut self) {
        if core::mem::take(&mut self.is_reading) {
            let value = self.peripherals().sense(PortName::<NAME>::TEXT);
            self.port().read_done(value);
        }
    }
}

/// Serves an app's own `Button` port.
#[state]
pub struct ButtonPort<const NAME: u128> {
    /// From when on the input counts.
    settled: Deadline,
    is_pressed: bool,
}

impl Peripheral for Button {
    type Adapter<const NAME: u128> = ButtonPort<NAME>;
}

#[component(provides(port: Button), uses(peripherals: Peripherals, alarm: Alarm))]
impl<const NAME: u128> ButtonPort<NAME> {
    #[command(port)]
    fn enable(&mut self) {
        self.wait_until(self.alarm().now());
    }

    #[event(alarm)]
    fn woke(&mut self) {
        let now = self.alarm().now();
        if now < self.settled.0 {
            return self.alarm().wake_by(self.settled.0);
        }
        let level = self.peripherals().sense(PortName::<NAME>::TEXT);
        if level.is_ok_and(|level| (level != 0) != self.is_pressed) {
            self.is_pressed ^= true;
            self.wait_until(now + DEBOUNCE);
            self.port().changed(self.is_pressed);
        } else {
            self.peripherals().wake_on_change(PortName::<NAME>::TEXT);
        }
    }

    fn wait_until(&mut self, time: Micros) {
        self.settled = Deadline(time);
        self.alarm().wake_by(time);
    }
}

/// Serves an app's own `Actuator` port.
#[state]
pub struct ActuatorPort<const NAME: u128>;

impl Peripheral for Actuator {
    type Adapter<const NAME: u128> = ActuatorPort<NAME>;
}

#[component(provides(port: Actuator), uses(peripherals: Peripherals, alarm: Alarm))]
impl<const NAME: u128> ActuatorPort<NAME> {
    #[command(port)]
    fn set(&mut self, value: i32) -> Result<(), Error> {
        self.peripherals().actuate(PortName::<NAME>::TEXT, value)
    }

    #[event(alarm)]
    fn woke(&mut self) {}
}
