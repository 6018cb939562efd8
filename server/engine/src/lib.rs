//! Config, caches and the command table. Internal to Forewarn.
//!
//! Paths are absolute until a report spells them from the working folder.

mod advisories;
mod agents;
mod code;
pub mod commands;
mod comparison;
mod config;
mod digest;
mod editor;
mod engine;
mod environment;
mod error;
mod fixes;
mod guidelines;
mod history;
mod ignore;
mod impact;
mod lint;
mod lock;
mod markdown;
mod migrate;
mod models;
mod monitor;
mod navigation;
mod page;
mod pools;
mod project;
mod propose;
mod replay;
mod review;
mod rollback;
mod rules;
mod selection;
mod source;
mod squawk;
mod subject;
mod survey;
mod track;
mod trust;
mod typing;
mod words;

pub use agents::editor as gating;
pub use code::is_indexed;
pub use commands::{Choice, Command, Consent, Question, Reply, Report};
pub use config::{CONFIG_FILE, json_schema as config_schema};
pub use editor::Status;
pub use engine::Engine;
pub use error::Error;
pub use fixes::{Offer, PreparedFix};
pub use forewarn_host::prefer_small_pages;
pub use forewarn_schema::{Candidate, CandidateKind, Hint, Hover};
pub use lint::editor as linting;
pub use monitor::Monitor;
pub use page::Rendered;
pub use pools::index_in_background;
pub use propose::json_schema as operations_schema;
pub use trust::{Trust, is_within};

/// The stack that a thread needs to analyse the most deeply nested statement that is accepted.
pub const STACK_BYTES: usize = 32 << 20;
