//! A use of a name.

use forewarn_base::TextRange;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// A chain such as `a.b(1).c`. Its first segment is a name in the file's scope, never a local one:
/// a local of a known type is replaced by that type, and any other by [`Segment::unknown`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub segments: Box<[Segment]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    pub name: SmolStr,
    /// Empty for one that stands for a local's type.
    pub range: TextRange,
    pub then: Then,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Then {
    Nothing,
    /// `new` and JSX too.
    Call(Box<Arguments>),
    /// What follows is a member of a value of this type.
    Instance,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arguments {
    /// For each, the name that it is, or ends in. Empty for any other expression.
    pub positional: Vec<SmolStr>,
    pub named: Vec<SmolStr>,
    /// A spread hides how many there are.
    pub is_open: bool,
    /// An object that is not spelt out may hold any name.
    pub hides_names: bool,
    pub is_awaited: bool,
    /// The call is a statement of its own.
    pub is_discarded: bool,
    /// How many values are taken from it, where the compiler counts them.
    pub results: Option<u8>,
}

impl Segment {
    /// The name that starts a chain on a string, a list or the like. No definition has it.
    pub(crate) const LITERAL: &str = "<literal>";

    pub(crate) fn new(name: &str, range: TextRange) -> Self {
        Self { name: name.into(), range, then: Then::Nothing }
    }

    /// A value whose type is not known.
    pub(crate) fn unknown() -> Self {
        Self::new("", TextRange::default())
    }

    /// A literal, if the grammar's name for a node is among these, and else an unknown value.
    pub(crate) fn literal_if(kind: &str, literals: &[&str]) -> Self {
        Self::new(if literals.contains(&kind) { Self::LITERAL } else { "" }, TextRange::default())
    }

    /// A value of the type with these names.
    pub(crate) fn instance_of(names: &[SmolStr]) -> Vec<Self> {
        let mut segments: Vec<Self> =
            names.iter().map(|it| Self::new(it, TextRange::default())).collect();
        match segments.last_mut() {
            Some(last) => last.then = Then::Instance,
            None => segments.push(Self::unknown()),
        }
        segments
    }

    pub fn arguments(&self) -> Option<&Arguments> {
        if let Then::Call(arguments) = &self.then { Some(arguments) } else { None }
    }
}

impl Reference {
    /// Nothing for a chain in which no name is written, such as a bare local.
    pub(crate) fn new(segments: Vec<Segment>) -> Option<Self> {
        segments.iter().any(|it| !it.range.is_empty()).then(|| Self { segments: segments.into() })
    }
}
