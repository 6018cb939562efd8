//! What a change to a schema or an API does to the code. Internal to Forewarn.

mod cache;
mod codebase;
pub mod data;
pub mod discover;
pub mod optimize;
pub mod plan;
pub mod secrets;

pub use cache::{FactCache, MOST_CACHE_BYTES};
pub use codebase::{Codebase, Skipped};
