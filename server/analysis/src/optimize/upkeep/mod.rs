//! Code that costs more to change than it must.

pub(super) mod complexity;
pub(super) mod duplicates;
mod reach;
pub(super) mod unused;
