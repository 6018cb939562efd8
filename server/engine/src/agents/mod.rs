//! Coding agents: the gate, with the files, the config and the store that it decides on.

mod hook;
mod pairing;
mod policy;
mod settings;
mod site;
mod skills;

pub(crate) use policy::bypass;
pub(crate) use site::Site;
