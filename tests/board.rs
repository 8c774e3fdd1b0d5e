//! Firmware, live networks, and crates made by `motenet new`.

mod board {
    mod gateway;
    mod live;
    mod new;
    mod provision;
    mod qemu;
    mod support;
    mod tutorial;
}
