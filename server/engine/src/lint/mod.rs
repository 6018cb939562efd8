//! The project's own linters: which there are, and running them.

pub mod editor;
mod faults;
mod plan;
mod programs;
mod workspace;

pub(crate) use plan::{Step, Wish, plan, skip_doubles};
pub(crate) use programs::{Ran, program_of, quoted, run};
pub(crate) use workspace::workspace;
