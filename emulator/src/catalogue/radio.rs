//! The sample apps of the radio.

use super::Catalogue;

pub(super) fn add_to(_catalogue: &mut Catalogue) {}
