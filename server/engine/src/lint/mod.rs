//! The project's own linters: which there are, and running them.

pub mod editor;
mod programs;
mod workspace;

pub(crate) use programs::{Ran, run};
pub(crate) use workspace::workspace;
