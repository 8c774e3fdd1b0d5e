//! Networks and single components, as tests drive them.
