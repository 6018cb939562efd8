//! What a coding agent may do, and what it did: decisions over recorded events. Internal to Forewarn.

pub mod audit;
mod call;
pub mod change;
mod event;
pub mod ledger;
mod objection;
pub mod offers;
pub mod pairing;
pub mod policy;
pub mod refusals;
pub mod session;
pub mod shell;
pub mod skills;
mod staleness;
mod tree;
pub mod wiring;
pub mod words;

pub use call::{
    Abilities, Action, Answer, Change, FileChange, HookCall, Moment, Outcome, Replacement,
    ToolCall, Verdict,
};
pub use change::Applied;
pub use event::{
    Actor, Edited, Event, Load, Purpose, Record, Refused, Run, Stage, Topic, Treatment,
};
pub use objection::{Ground, Objection};
pub use staleness::{Stale, staleness};
pub use tree::Tree;
