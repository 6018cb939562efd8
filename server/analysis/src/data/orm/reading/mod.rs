//! What the readers share whose models are classes: they follow values through a file, and note
//! each field that is named on the way.

pub(super) mod fragment;
pub(super) mod naming;
mod trail;
mod variables;
mod walk;

use forewarn_base::TextRange;
use forewarn_code::range;
use smol_str::{SmolStr, format_smolstr};
pub(super) use trail::{Holds, Trail};
use tree_sitter::Node;
pub(super) use variables::Variables;
pub(super) use walk::Walk;

use super::{Access, Creation, Facts, Field, Model, Orm};

/// A name, and where it is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub range: TextRange,
}

impl<'a> Word<'a> {
    pub fn of(source: &'a str, node: Node<'_>) -> Self {
        Self { text: source.get(node.byte_range()).unwrap_or_default(), range: range(node) }
    }

    /// `part` is a slice of its text.
    pub fn part(self, part: &'a str) -> Self {
        let start = self.range.start + (part.as_ptr().addr() - self.text.as_ptr().addr());
        Self { text: part, range: TextRange::new(start, start + part.len()) }
    }

    pub fn trim(self, marks: &[char]) -> Self {
        self.part(self.text.trim_matches(marks))
    }

    pub fn split(self, separator: &'static str) -> impl Iterator<Item = Self> {
        self.text.split(separator).map(move |it| self.part(it))
    }

    pub fn is_name(self) -> bool {
        !self.text.is_empty() && self.text.chars().all(|it| it.is_alphanumeric() || it == '_')
    }
}

/// Whether a name is one of a list, which has white space between its words.
pub(super) fn is_in(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == name)
}

pub(super) fn child<'t>(node: Node<'t>, field: &str) -> Option<Node<'t>> {
    forewarn_code::field(node, field)
}

/// The nodes of one kind under a node, in the order of the text.
pub(super) fn all_of<'t>(root: Node<'t>, kind: &str) -> Vec<Node<'t>> {
    let (mut cursor, mut found) = (root.walk(), Vec::new());
    loop {
        let node = cursor.node();
        found.extend((node.is_named() && node.kind() == kind).then_some(node));
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return found;
                }
            }
        }
    }
}

/// One with no table and no fields yet.
pub(super) fn model(orm: Orm, name: &str, range: TextRange) -> Model {
    Model {
        orm,
        name: name.into(),
        tables: Vec::new(),
        range,
        is_mapped: false,
        fields: Vec::new(),
        bases: Vec::new(),
        has_every_column: false,
    }
}

/// One whose column's name follows from its own.
pub(super) fn field(name: &str, column: Option<&str>, range: TextRange) -> Field {
    let (name, column) = (name.into(), column.map(Into::into));
    Field { name, column, range, is_mapped: false, target: None, is_filled: false }
}

pub(super) fn relation(name: &str, target: &str, range: TextRange) -> Field {
    Field { target: Some(target.into()), ..field(name, None, range) }
}

pub(super) fn spell_column(field: &mut Field, column: Word<'_>) {
    (field.column, field.range, field.is_mapped) = (Some(column.text.into()), column.range, true);
}

pub(super) fn spell_table(model: &mut Model, table: Word<'_>) {
    (model.tables, model.range, model.is_mapped) = (vec![table.text.into()], table.range, true);
}

/// Declares a table that a query names itself, and gives its rows.
pub(super) fn bare_table(facts: &mut Facts, orm: Orm, table: Word<'_>) -> Trail {
    let name = format_smolstr!("table {}", table.text);
    let tables = vec![table.text.into()];
    facts.models.push(Model { tables, has_every_column: true, ..model(orm, &name, table.range) });
    Trail::new(&name, Holds::Rows)
}

/// Notes the end of a trail: its last field, or else its model.
pub(super) fn note(facts: &mut Facts, orm: Orm, trail: &Trail, range: TextRange) {
    let (model, fields) = (trail.model.clone(), trail.steps.clone());
    facts.accesses.push(Access { orm, model, fields, range, is_certain: trail.is_certain });
}

/// A creation names only its model, so one through a relation is left out.
pub(super) fn note_creation(
    facts: &mut Facts,
    orm: Orm,
    trail: &Trail,
    given: Given,
    range: TextRange,
) {
    if trail.steps.is_empty() && trail.is_certain {
        let Given { fields, is_open } = given;
        facts.creations.push(Creation { orm, model: trail.model.clone(), fields, is_open, range });
    }
}

/// The fields that a call gives values to.
#[derive(Clone, Default)]
pub(super) struct Given {
    pub fields: Vec<SmolStr>,
    pub is_open: bool,
}
