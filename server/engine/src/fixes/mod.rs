//! Fixes: finding those that work, applying them in bulk, and writing them.

mod bench;
mod bulk;
mod editor;
mod standing;
mod trial;
mod writing;

pub(crate) use bench::Bench;
pub(crate) use bulk::{Grade, Outcome, fix_history};
pub(crate) use editor::offer_of_files;
pub use editor::{Offer, PreparedFix};
pub(crate) use standing::{Standing, standing};
pub(crate) use writing::Writing;
