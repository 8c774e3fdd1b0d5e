//! Self-stabilizing algorithms as guarded rules.
