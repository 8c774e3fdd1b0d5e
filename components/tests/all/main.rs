//! The component model, as its users see it.

mod mistakes;
mod model;
mod reference;
mod remaining_ports;
