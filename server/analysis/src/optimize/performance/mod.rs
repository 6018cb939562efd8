//! Code that makes a program wait for longer than it must.

pub(super) mod blocking;
pub(super) mod filters;
mod loops;
mod queries;
pub(super) mod repeated;
