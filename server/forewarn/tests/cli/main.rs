//! The binary, run as people and scripts run it, on real folders and real git.

mod agents;
mod check;
mod code;
mod config;
mod convert;
mod discover;
mod django;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod documented;
mod fixes;
mod generate_down;
mod history;
mod ignoring;
mod impact;
mod installed;
mod judged;
mod limits;
#[cfg(unix)]
mod lint;
mod lint_config;
#[cfg(unix)]
mod lint_faults;
mod lsp;
#[cfg(unix)]
mod migrate;
mod new_migration;
mod optimize;
mod output;
mod plan;
mod project;
mod propose;
mod reports;
mod requirements;
mod review;
mod runs;
mod saved;
mod security;
mod squawk;
mod trust;
