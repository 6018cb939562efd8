//! The tools of Go.

use std::sync::Arc;

use crate::Tool;

pub(super) fn all() -> Vec<Arc<dyn Tool>> {
    Vec::new()
}
