//! What in a project's code is unsafe, slow or hard to keep up.

mod issue;
mod performance;
pub mod rules;
mod scan;
mod scope;
pub mod security;
mod syntax;
mod upkeep;

pub use issue::Issue;
pub use performance::filters::{Indexed, unindexed_filters};
pub use scan::{Scan, in_open_file};
pub use scope::{is_product, is_sample};
pub use upkeep::unused::unused_exports;
