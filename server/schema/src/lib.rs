//! The catalog, what each statement does to it, and the rules. Internal to Forewarn.
//!
//! `replay` hands each statement to the engine's model (`postgres`, `mysql` or `sqlite`),
//! which changes the `catalog` and records `effects`. Rules, `explain` and hover read the effects.

mod aftermath;
mod catalog;
mod completion;
mod define;
mod definition;
mod dialect;
mod diff;
mod effects;
mod explain;
mod export;
mod extras;
mod fixes;
mod hints;
mod hover;
mod indexing;
mod losses;
mod mysql;
mod name_changes;
mod notes;
mod outline;
mod portable;
mod postgres;
pub mod propose;
mod quote;
mod remarks;
mod removal;
mod replay;
mod resolve;
mod reverse;
mod rules;
mod sqlite;
mod translation;

pub use catalog::{Catalog, Environment};
pub use completion::{Candidate, CandidateKind, Completion};
pub use dialect::Misfits;
pub use diff::{ChangeKind, Difference, ObjectKind, Property};
pub use explain::{Explanation, Outcome};
pub use export::SchemaReport;
pub use fixes::may_rewrite;
pub use hints::Hint;
pub use hover::{Hover, dialect_findings, dialect_hover};
pub use indexing::{BareKey, NamedIndex, Searchable, SpareIndex};
pub use losses::Lost;
pub use name_changes::{DataName, Fate, NameChange};
pub use notes::{Notes, UNKNOWN_TYPE};
pub use outline::{ColumnOutline, ConstraintOutline, IndexOutline, TableOutline};
pub use replay::{Replayed, Step};
pub use reverse::Reversal;
pub use rules::{Rule, rules};
pub use translation::{Reach, Role, SourceMap, Span, Translation};
