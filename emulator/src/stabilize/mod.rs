//! Runs guarded rules under a daemon, from an arbitrary state.
