//! The project's own linters: how each is recognised, called and understood. Internal to Forewarn.
//!
//! Nothing here starts a process or reads the disk. A [`Tool`] asks its [`Run`] for both.

mod detect;
mod diff;
mod linter;
mod markers;
mod package;
mod patch;
mod problem;
mod run;
mod source;
mod tool;
mod tools;

pub use detect::{Workspace, detect};
pub use diff::edits;
pub use linter::{Linter, Reach, Reason};
pub use package::{Package, Side};
pub use patch::Patch;
pub use problem::Problem;
pub use run::{Call, Output, Programs, Run, Trouble};
pub use source::{Source, Unit};
pub use tool::{Category, Declaration, Tool};
