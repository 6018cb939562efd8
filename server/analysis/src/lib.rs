//! What a change to a schema or an API does to the code. Internal to Forewarn.

mod cache;
mod codebase;
mod copied;
pub mod data;
pub mod discover;
pub mod optimize;
mod paths;
pub mod plan;
pub mod secrets;

pub use cache::{FactCache, MOST_CACHE_BYTES};
pub use codebase::{Codebase, Skipped};
pub use copied::copied_folders;
