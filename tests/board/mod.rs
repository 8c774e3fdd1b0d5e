//! Firmware, live networks, and crates made by `motenet new`.

mod faults;
mod fidelity;
mod gateway;
mod images;
mod live;
mod new;
mod provision;
mod qemu;
mod renode;
mod security;
mod settings;
mod station;
mod support;
mod survey;
mod tutorial;
