//! Who hears a frame: propagation, noise, interference and energy.
