//! An app's components and wires, drawn.
