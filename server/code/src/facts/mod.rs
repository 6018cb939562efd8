//! What one file says, in the same terms for every language. Nothing here looks at another file.

mod definition;
mod locals;
mod reference;
mod references;
mod route;

pub use definition::{
    Definition, DefinitionKind, Overrides, Parameter, Passed, Signature, Visibility, is_bare_base,
    shape_of,
};
use forewarn_base::TextRange;
pub(crate) use locals::Locals;
pub use reference::{Arguments, Reference, Segment, Then};
pub use references::References;
pub use route::{Mount, Mounted, Route, UNKNOWN_PATH, as_unread, is_guard};
pub(crate) use route::{guard_or_unread, unread};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// Parents before their members. What is local to a function is left out.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    pub references: References,
    pub routes: Vec<Route>,
    pub mounts: Vec<Mount>,
    /// The guards that it sets for every route of the project.
    pub default_guards: Vec<SmolStr>,
    /// The package that the file declares itself to be in.
    pub namespace: Option<SmolStr>,
    pub is_test: bool,
    /// It may offer names that it does not spell out, as through `__getattr__` or a macro.
    pub is_open: bool,
    /// Where the grammar could not read it.
    pub errors: Vec<TextRange>,
}

impl Facts {
    /// They are kept for as long as a server runs, so spare room adds up.
    pub(crate) fn compact(&mut self) {
        self.references.pack();
        // A copy has no spare room, at any depth.
        *self = self.clone();
    }
}

/// One name that is imported. Re-exports and aliases are imports that others may see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Import {
    /// The module as written. Empty for the file itself, as in `export { a as b }`.
    pub specifier: SmolStr,
    /// What is taken from the module. Empty for the module itself.
    pub names: Vec<SmolStr>,
    pub binds: Binds,
    pub visibility: Visibility,
    /// The last of `names`, or else the specifier.
    pub range: TextRange,
    pub is_type_only: bool,
    /// Inside a function, or dynamic: it does not run as the file loads.
    pub is_lazy: bool,
    /// Its file goes on without it, if it fails.
    pub is_optional: bool,
    /// It only binds a name for another import, so it is no edge of its own.
    pub is_implied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binds {
    Nothing,
    Name(SmolStr),
    /// Every name that it offers.
    All,
}

impl Facts {
    /// Adds a definition under the innermost one whose range holds it. Add outer ones first.
    pub fn define(&mut self, definition: Definition) -> usize {
        let parent = self.holder(definition.range);
        self.definitions.push(Definition { parent, ..definition });
        self.definitions.len() - 1
    }

    pub fn holder(&self, range: TextRange) -> Option<usize> {
        self.definitions.iter().rposition(|it| it.range.contains(range) && it.range != range)
    }

    /// The names of a definition, from the file's scope down.
    pub fn names_of(&self, index: usize) -> Vec<SmolStr> {
        let chain = std::iter::successors(Some(index), |&at| self.definitions[at].parent);
        let mut names: Vec<SmolStr> = chain.map(|at| self.definitions[at].name.clone()).collect();
        names.reverse();
        names
    }
}

impl Import {
    pub(crate) fn new(specifier: &str, binds: Binds, range: TextRange) -> Self {
        let (names, visibility) = (Vec::new(), Visibility::Private);
        let specifier = specifier.into();
        Self {
            specifier,
            names,
            binds,
            visibility,
            range,
            is_type_only: false,
            is_lazy: false,
            is_optional: false,
            is_implied: false,
        }
    }
}
