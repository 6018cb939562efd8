//! What in a project's code is unsafe, slow or hard to keep up.

mod issue;
pub mod rules;
pub mod security;

pub use issue::Issue;
