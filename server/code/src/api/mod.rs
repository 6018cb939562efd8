//! What a change to a file does to those who use it.

mod assignable;
mod baseline;
mod callers;
mod declaration;
mod endpoints;
mod fit;
mod hierarchy;
mod prefixes;
mod requests;
mod results;
mod routes;
mod routing;
mod served;
mod signature;
mod spelt;
mod successor;
mod surface;
mod types;
mod usages;
mod wording;

use std::path::Path;

pub use baseline::Baseline;
pub use endpoints::{Endpoint, endpoints};
use forewarn_base::{Location, Related};
pub use requests::{pattern as route_pattern, requests};
use serde::Serialize;
use smol_str::SmolStr;
pub use wording::header;

use crate::facts::Binds;
use crate::{File, Index, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Removed,
    Renamed,
    Hidden,
    KindChanged,
    ParameterAdded,
    ParameterRemoved,
    ParameterRenamed,
    ParametersReordered,
    ParameterRequired,
    /// By position, or by name, where it could be the other.
    PassingChanged,
    ParameterType,
    ReturnType,
    AsyncChanged,
    /// Of a field, variable or alias.
    TypeChanged,
    BaseRemoved,
    /// Whoever implements, builds or matches its parent has one more thing to do.
    MemberRequired,
    DefaultChanged,
    ValueChanged,
    RouteRemoved,
    GuardRemoved,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    /// `Class.method`, a module's path or `GET /users`.
    pub subject: String,
    /// Both are clauses, with names in backticks.
    pub message: String,
    pub advice: String,
    /// In the new text: the definition, or where it stood. The file may be gone.
    pub location: Location,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Code that certainly no longer fits, with the reason.
    pub broken: Vec<Related>,
    pub possible: Vec<Related>,
    /// How other people's code names it, if they can.
    pub public_name: Option<String>,
    /// They can, and its package is published.
    pub is_published: bool,
}

impl ChangeKind {
    /// Every call still compiles and runs, but may do something else.
    pub fn is_behavior(self) -> bool {
        matches!(self, Self::DefaultChanged | Self::ValueChanged | Self::GuardRemoved)
    }
}

/// One difference, before its callers are known.
struct Difference<'a> {
    kind: ChangeKind,
    /// From the file's scope down. Empty for the module itself.
    names: Vec<SmolStr>,
    was: Option<Symbol<'a>>,
    now: Option<Symbol<'a>>,
    /// The type or module that holds it, in the new index.
    holder: Option<Symbol<'a>>,
    /// The parameter, member or base that it is about, or the new name.
    part: SmolStr,
    /// The old and the new type, default, value or kind.
    values: [SmolStr; 2],
    is_public: bool,
}

impl Difference<'_> {
    /// Whether the file took the name for its own use, and did not define it.
    fn is_own_import(&self, before: &File) -> bool {
        let [name] = &self.names[..] else { return false };
        let binds = Binds::Name(name.clone());
        matches!(self.kind, ChangeKind::Removed)
            && !self.is_public
            && before.facts.imports.iter().any(|it| it.binds == binds && !it.is_implied)
            && !before.facts.definitions.iter().any(|it| it.parent.is_none() && it.name == *name)
    }
}

/// The changes in one file, which may have been deleted, in the order of its text.
pub fn changes(baseline: &Baseline, new: &Index, path: &Path) -> Vec<Change> {
    let Some(before) = baseline.index.file(path) else { return Vec::new() };
    let after = new.file(path);
    if after.is_some_and(|it| it.text == before.text) {
        return Vec::new();
    }
    let differences = surface::differences(&baseline.index, new, before);
    let usages = usages::Usages::of(&baseline.index, new, before, &differences);
    let change = |difference: &Difference<'_>| {
        let (broken, possible) = usages.affected_by(difference);
        let change = wording::change(baseline, new, before, difference);
        // A name that was never promised matters only to those who use it all the same.
        let is_promised = difference.is_public || change.public_name.is_some();
        let matters = !broken.is_empty() || (is_promised && !before.facts.is_test);
        matters.then_some(Change { broken, possible, ..change })
    };
    let mut changes: Vec<Change> = differences.iter().filter_map(change).collect();
    changes.extend(routes::changes(&baseline.index, new, before));
    changes.sort_by_key(|it| it.location.range);
    changes
}
