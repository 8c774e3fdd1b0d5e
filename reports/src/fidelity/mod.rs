//! The radio compared with other simulators.
