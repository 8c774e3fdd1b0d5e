//! What real mote apps need on top of the stack.
