//! The test library, the devices, the services and the sample apps, as their users see them.

mod actuators;
mod alone;
mod claims;
mod collection;
mod devices;
mod dissemination;
mod held_elections;
mod irrigation;
mod short_wiring;
mod structures;
mod survey;
mod testbed;
mod trickle;
mod unwired;
mod wear;
mod wiring;
