//! The tools of Python.

mod ruff;

use std::sync::Arc;

use crate::Tool;

pub(super) fn all() -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(ruff::Ruff)]
}
