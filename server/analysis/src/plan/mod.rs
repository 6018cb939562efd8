//! Which files a requirement will change, and whether its text is fit to hand to an agent.

mod corpus;
mod history;
mod links;
mod rank;
mod request;
mod role;
mod screen;
mod signals;
mod symbols;
mod text;
mod words;

pub use corpus::{Corpus, Document};
pub use history::PastCommit;
pub use rank::{Candidate, Ranked, Sources, candidates, rank, rank_without};
pub use role::Role;
pub use screen::{Suspicion, screen, visible};
pub use signals::{Knowledge, Signal, Signals};
pub use symbols::{NamedData, Symbol, named_data};
pub use words::{Term, terms};
