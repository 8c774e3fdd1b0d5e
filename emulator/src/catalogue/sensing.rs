//! The sample apps that build on elections and sensors.

use super::Catalogue;

pub(super) fn add_to(_catalogue: &mut Catalogue) {}
