//! Layout and drawing of networks.
