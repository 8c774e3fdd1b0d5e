//! What runs on the motes. It has no heap and no operating system, so that it fits on a board.
#![no_std]

pub mod app;
