//! A named thing that other code can use.

use std::hash::{DefaultHasher, Hash, Hasher};

use forewarn_base::TextRange;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub name: SmolStr,
    pub kind: DefinitionKind,
    /// Its own. A public member of a private class is still public here.
    pub visibility: Visibility,
    pub parent: Option<usize>,
    pub range: TextRange,
    pub name_range: TextRange,
    /// As people read it: the declaration without its body.
    pub header: TextRange,
    /// Of what can be called. Overloads may stand here, or in definitions of the same name.
    pub signatures: Vec<Signature>,
    /// A variable's or field's declared type, or what an alias stands for.
    pub ty: Option<SmolStr>,
    /// A constant's or variant's value, where callers can depend on it.
    pub value: Option<SmolStr>,
    /// The names of the type whose members follow it, or follow a call of it.
    pub yields: Vec<SmolStr>,
    /// What it extends, implements, includes or embeds, each by its names.
    pub bases: Vec<Vec<SmolStr>>,
    /// It belongs to its type, and takes no receiver.
    pub is_static: bool,
    /// Whoever implements or builds its parent must supply it, or, for a variant, handle it. Of a
    /// class: it is abstract.
    pub is_required: bool,
    /// It may have members that are not spelt out.
    pub is_open: bool,
    pub overrides: Overrides,
    /// The decorators that may change the way to call it.
    pub wrappers: Vec<SmolStr>,
    /// What checks who is asking, when it or its parent serves a route.
    pub guards: Vec<SmolStr>,
    /// Those guards stand in the place of the project's default ones.
    pub replaces_default_guards: bool,
    /// `shape_of` its body, which tells a rename from a removal. Zero without a body.
    pub shape: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DefinitionKind {
    Function,
    Method,
    /// The method that a call of its class runs.
    Constructor,
    /// Structs and records too.
    Class,
    /// Traits too.
    Interface,
    Enum,
    Variant,
    /// Properties too.
    Field,
    /// Constants too.
    Variable,
    Alias,
    Module,
    /// Members for the type of its name, which may be defined elsewhere: Rust's `impl`, or a Go
    /// method's receiver. It is no name of its own.
    Extension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Visibility {
    /// Other files cannot use it.
    Private,
    /// Its package can use it, but it is no promise to anyone else.
    Internal,
    Public,
}

/// Whether a base has a member of the same name, as far as the member's own file tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Overrides {
    No,
    Maybe,
    Yes,
    /// The language has the name too, for a use to fall back on.
    BuiltIn,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    pub returns: Option<SmolStr>,
    pub is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: SmolStr,
    pub passed: Passed,
    pub ty: Option<SmolStr>,
    pub default: Option<SmolStr>,
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passed {
    ByPosition,
    Either,
    /// The keys of a JavaScript parameter that is taken apart too.
    ByName,
    Rest,
    OtherNames,
}

impl Definition {
    pub(crate) fn new(
        name: &str,
        kind: DefinitionKind,
        range: TextRange,
        name_range: TextRange,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            visibility: Visibility::Public,
            parent: None,
            range,
            name_range,
            header: range,
            signatures: Vec::new(),
            ty: None,
            value: None,
            yields: Vec::new(),
            bases: Vec::new(),
            is_static: false,
            is_required: false,
            is_open: false,
            overrides: Overrides::No,
            wrappers: Vec::new(),
            guards: Vec::new(),
            replaces_default_guards: false,
            shape: 0,
        }
    }
}

impl DefinitionKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
            Self::Constructor => "constructor",
            Self::Class => "class",
            Self::Interface => "interface",
            Self::Enum => "enum",
            Self::Variant => "variant",
            Self::Field => "field",
            Self::Variable => "variable",
            Self::Alias => "type",
            Self::Module => "module",
            Self::Extension => "implementation",
        }
    }
}

impl Parameter {
    pub fn has_position(&self) -> bool {
        matches!(self.passed, Passed::ByPosition | Passed::Either)
    }

    pub fn has_name(&self) -> bool {
        matches!(self.passed, Passed::Either | Passed::ByName)
    }

    pub fn is_required(&self) -> bool {
        !self.is_optional && (self.has_position() || self.has_name())
    }
}

/// Whether a language's own base only marks a type, and brings no member that one would define.
pub fn is_bare_base(name: &str) -> bool {
    [
        "ABC",
        "Collection",
        "Enum",
        "Generic",
        "Iterable",
        "NamedTuple",
        "Protocol",
        "Serializable",
        "TypedDict",
    ]
    .contains(&name)
}

/// The same for two bodies that differ only in layout and in their own name.
pub fn shape_of(body: &str, name: &str) -> u64 {
    /// Bodies nest, so reading each to its end would take quadratic time.
    const MOST_WORDS: usize = 500;
    let mut hasher = DefaultHasher::new();
    let words = body.split_whitespace().take(MOST_WORDS);
    let pieces = words.flat_map(|it| it.split(name)).filter(|it| !it.is_empty());
    pieces.for_each(|piece| piece.hash(&mut hasher));
    hasher.finish()
}
