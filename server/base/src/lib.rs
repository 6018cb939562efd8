//! The vocabulary that every other crate shares. Internal to Forewarn.

mod execution;
mod finding;
pub mod issuers;
mod path;
mod proposal;
mod rewrite;
mod shell;
mod sifted;
mod snapshot;
mod spelling;
mod target;
mod text;

pub use execution::{Direction, Execution, SqliteConnection};
pub use finding::{Edit, Finding, Fix, Kind, Location, Related, Safety, Severity};
pub use path::{folded, name_of, shared_folders};
pub use proposal::{Proposal, with_line_ends_of};
pub use rewrite::{Needs, Rewrite, Site, Stage};
pub use shell::shell_word;
pub use sifted::{Accepted, Sifted};
pub use snapshot::{Entry, MemorySnapshot, ReadError, Snapshot};
pub use spelling::{capitalised, hex, spells};
pub use target::{Dialect, Target, Version};
pub use text::{LineColumn, LineIndex, TextRange, ends_lines_with_cr};
