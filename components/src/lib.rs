//! The component model of motenet, with its services, network stack, algorithms and apps.
#![no_std]

pub mod stabilizing;
