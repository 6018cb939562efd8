//! What must hold for any input. Each target panics if it does not. See `docs/contributing.md`.

mod mutation;
mod replay;
pub mod seeds;
mod shell;
mod sql;

pub use mutation::mutated;

pub struct Target {
    pub name: &'static str,
    pub check: fn(&str),
    pub seeds: fn() -> Vec<String>,
}

pub const TARGETS: [Target; 4] = [
    Target { name: "splitter", check: sql::splitter, seeds: seeds::sql },
    Target { name: "grammar", check: sql::grammar, seeds: seeds::sql },
    Target { name: "replay", check: replay::check, seeds: seeds::sql },
    Target { name: "shell", check: shell::check, seeds: seeds::shell },
];
