//! The macros of motenet's component model.
