//! Charts of self-stabilizing runs.
