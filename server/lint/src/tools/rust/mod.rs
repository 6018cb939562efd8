//! The tools of Rust.

mod cargo;
mod clippy;
mod diagnostic;
mod fmt;
mod fmt_config;
mod modules;

use std::sync::Arc;

use crate::Tool;

pub(super) fn all() -> Vec<Arc<dyn Tool>> {
    vec![Arc::new(fmt::CargoFmt), Arc::new(clippy::Clippy)]
}
