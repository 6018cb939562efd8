//! What differs between languages: how a file is read, and where its imports lead.

mod compiled;
mod go;
mod java;
pub(crate) mod javascript;
mod nearest;
mod python;
mod ruby;
mod rust;
mod values;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Snapshot, TextRange};
use smol_str::SmolStr;

use crate::facts::{Arguments, Binds, Facts, Import, Route, Signature, Visibility};
use crate::{File, Found, Grammar, Index, Parsed, Source, Symbol};

pub(crate) trait Support: Sync {
    fn read(&self, file: &Parsed<'_>) -> Facts;

    /// It is made anew whenever an import changes, so it should work lazily.
    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a>;

    fn calling(&self, grammar: Grammar) -> Calling;

    /// A call's arguments as they arrive, given the callee's old and new signatures.
    fn as_passed(&self, call: &Arguments, _versions: [&[&Signature]; 2]) -> Arguments {
        call.clone()
    }

    /// Whether the name at this place is used in a way that its visibility forbids.
    fn is_refused(&self, _user: &File, _name: TextRange, _found: &Found<'_>) -> bool {
        false
    }

    /// Whether an import only stands for the use of a name that loads by itself.
    fn is_plain_use(&self, _import: &Import) -> bool {
        false
    }

    /// What runs before a route's handler, though neither of them names it.
    fn filters<'a>(&self, _index: &'a Index, _file: &'a File, _route: &Route) -> Vec<Symbol<'a>> {
        Vec::new()
    }

    /// The same definition in other files, where any file may add to a class.
    fn reopened<'a>(&self, _index: &'a Index, _was: Symbol<'_>) -> Vec<Symbol<'a>> {
        Vec::new()
    }

    /// Whether a member may come from something of this name that is not spelt out in the project.
    fn may_supply(&self, _supplier: &str, _member: &str) -> bool {
        true
    }

    /// Whether a named type that is now declared as `new` still allows all that it did.
    fn is_widening(&self, _old: &str, _new: &str) -> bool {
        false
    }

    /// What stands between the names of a path.
    fn separator(&self) -> &'static str {
        "."
    }
}

impl Source {
    pub(crate) fn support(&self) -> &'static dyn Support {
        support(self.grammar).expect("only a supported file is read")
    }
}

pub(crate) fn support(grammar: Grammar) -> Option<&'static dyn Support> {
    match grammar.family() {
        Grammar::JavaScript => Some(&javascript::JavaScript),
        Grammar::Go => Some(&go::Go),
        Grammar::Python => Some(&python::Python),
        Grammar::Java => Some(&java::Java),
        Grammar::Ruby => Some(&ruby::Ruby),
        Grammar::Rust => Some(&rust::Rust),
        _ => None,
    }
}

/// A project's files in one family of grammars.
#[derive(Clone, Copy)]
pub(crate) struct Layout<'a> {
    pub files: &'a dyn Snapshot,
    pub root: &'a Path,
    /// Sorted by path.
    pub sources: &'a [(&'a Arc<Path>, &'a Facts)],
}

impl Layout<'_> {
    pub fn facts(&self, path: &Path) -> Option<&Facts> {
        let at = self.sources.binary_search_by(|(it, _)| (***it).cmp(path)).ok()?;
        Some(self.sources[at].1)
    }

    pub fn source(&self, path: &Path) -> Option<&Arc<Path>> {
        let at = self.sources.binary_search_by(|(it, _)| (***it).cmp(path)).ok()?;
        Some(self.sources[at].0)
    }
}

pub(crate) trait Resolver: Sync {
    fn resolve(&self, from: &Path, import: &Import) -> Target;

    /// What a file can name without an import, and where it stands in its package.
    fn surroundings(&self, path: &Path, facts: &Facts) -> Surroundings;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// `names` among what these files offer together: one file, or those of a package. With no
    /// names, the module itself. A file that is not indexed, such as a style sheet, may be here.
    Module { files: Arc<[Arc<Path>]>, names: Vec<SmolStr> },
    /// Another package, by the name that the import gives it.
    External(SmolStr),
    /// It should be in the project, and is not.
    Missing,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// The other files of a Go or Java package, or a Python package's modules.
    pub implicit: Vec<Implicit>,
    pub package: Option<Arc<Package>>,
    /// How the package's users name this file's module, if they may import it themselves. What is
    /// only re-exported from here needs none.
    pub public_name: Option<SmolStr>,
    /// Files with the same one see each other's internal names. With none, all files do.
    pub circle: Option<Arc<Path>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Implicit {
    pub binds: Binds,
    pub target: Target,
    /// Whether files that import this one find it here too.
    pub visibility: Visibility,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    pub name: SmolStr,
    pub manifest: Arc<Path>,
    /// Its manifest shows that it is meant for other people's code.
    pub is_published: bool,
}

/// How a language treats calls, which decides what a change to a signature breaks.
#[derive(Clone, Copy, Debug)]
pub struct Calling {
    /// A compiler holds callers to the declared types.
    pub checks_types: bool,
    /// A call with the wrong number of arguments is refused.
    pub checks_count: bool,
    /// `Type.method(value)` passes the receiver first.
    pub passes_receiver: bool,
    /// The member that a call of a class runs.
    pub constructor: &'static str,
}

impl Target {
    pub(crate) fn file(path: Arc<Path>, names: Vec<SmolStr>) -> Self {
        Self::Module { files: [path].into(), names }
    }

    pub fn files(&self) -> &[Arc<Path>] {
        if let Self::Module { files, .. } = self { files } else { &[] }
    }
}
