//! The project's own linters: how each is recognised, called and understood. Internal to Forewarn.
//!
//! Nothing here starts a process or reads the disk. A [`Tool`] asks its [`Run`] for both.

mod custom;
mod detect;
mod diff;
mod linter;
mod make;
mod markers;
mod package;
mod patch;
mod printed;
mod problem;
mod run;
mod settings;
mod source;
mod tool;
mod tools;

pub use custom::{ALL_FILES, Command, ONE_FILE, Pattern, names_files};
pub use detect::{Workspace, detect};
pub use diff::{edits, edits_within};
pub use linter::{Linter, Reach, Reason};
pub use make::{Recipe, Step};
pub use markers::is_in_copy;
pub use package::{Package, Side};
pub use patch::Patch;
pub use printed::plain;
pub use problem::Problem;
pub use run::{Call, Output, Programs, Run, Trouble};
pub use settings::{Settings, names};
pub use source::{Source, Unit};
pub use tool::{Category, Declaration, Tool};
