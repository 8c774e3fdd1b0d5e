//! Self-stabilizing algorithms as apps, over messages.

use super::Catalogue;

pub(super) fn add_to(_catalogue: &mut Catalogue) {}
