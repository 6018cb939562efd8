//! Coding agents: the gate, with the files, the config and the store that it decides on.

mod hook;
mod site;

pub(crate) use site::Site;
