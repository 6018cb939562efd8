//! Coding agents: the gate, with the files, the config and the store that it decides on.

mod consequences;
pub mod editor;
mod hook;
pub(crate) mod ledger;
pub(crate) mod migrations;
mod pairing;
mod policy;
mod recording;
pub(crate) mod running;
mod settings;
mod site;
mod skills;
pub(crate) mod wording;

pub(crate) use policy::bypass;
pub(crate) use recording::Recording;
pub(crate) use site::Site;
pub(crate) use skills::has_changed;
