//! The stack against fakes: the MAC on a scripted radio, and the reliable link on hostile wires.

mod mac;
mod reliable;
