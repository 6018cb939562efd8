//! Pairing: a way of working that the person chooses, and that the hook keeps an agent to.

mod entry;
mod escape;
mod files;
mod rules;
mod state;
#[cfg(test)]
mod tests;

pub use entry::{Choice, Entry, Mode, Spot};
pub use escape::is_escape;
pub use rules::{CHECK_IN_LINES, Phase, objections};
pub use state::{Pairing, Reviewed, active, begin, seen_by};
