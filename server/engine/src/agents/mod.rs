//! Coding agents: the gate, with the files, the config and the store that it decides on.

mod hook;
pub(crate) mod ledger;
mod pairing;
mod policy;
mod running;
mod settings;
mod site;
mod skills;
pub(crate) mod wording;

pub(crate) use policy::bypass;
pub(crate) use site::Site;
