//! The network stack between a radio and an app.
