//! Follows rows and the arguments of queries through variables, functions, types and imports.

mod compact;
mod evaluate;
mod keys;
mod members;
pub(super) mod sharing;
mod value;

use std::collections::HashMap;

use forewarn_base::TextRange;
pub(super) use keys::resolve;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
pub(super) use value::{Form, Record, Value};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Flow {
    /// What the top of the file declares.
    pub names: HashMap<SmolStr, Value>,
    /// The imports that could be types of Prisma's, or structs that a macro declares.
    pub imports: Vec<Import>,
    pub reads: Vec<Read>,
    pub fits: Vec<Fit>,
    /// The type of a parameter, and a value that a call in the same file gives it.
    pub passes: Vec<(Value, Value)>,
    /// A Drizzle table, and a record of the tables that it leads to.
    pub relations: Vec<(Value, Value)>,
    pub foreign_keys: Vec<ForeignKey>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Import {
    pub local: SmolStr,
    pub original: SmolStr,
    pub is_from_prisma: bool,
}

/// `of.name`, however it is written.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Read {
    pub of: Value,
    pub name: SmolStr,
    pub range: TextRange,
}

/// A value whose keys must be those of another.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Fit {
    pub expected: Value,
    pub given: Value,
    pub role: Role,
    pub range: TextRange,
}

/// What the keys of an object mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Role {
    Row,
    Arguments,
    /// Arguments whose `data` is a new row.
    CreateArguments,
    Filter,
    Selection,
    Changes,
    NewRow,
    /// What is done with the rows of a relation: `connect`, `create`.
    Writes,
}

/// The fields that get their values when a relation of Prisma's is connected.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ForeignKey {
    pub model: SmolStr,
    pub relation: SmolStr,
    pub target: SmolStr,
    pub fields: Vec<SmolStr>,
}

impl Flow {
    pub fn read(&mut self, of: &Value, name: &str, range: TextRange) -> Value {
        if of.is_known() {
            self.reads.push(Read { of: of.clone(), name: name.into(), range });
        }
        of.member(name)
    }

    pub fn fit(&mut self, expected: &Value, given: &Value, role: Role, range: TextRange) {
        if expected.is_known() && (role != Role::Row || given.has_literal()) {
            self.fits.push(Fit { expected: expected.clone(), given: given.clone(), role, range });
        }
    }

    /// A type and a value can share a name, and so can a struct and its methods.
    pub fn declare(&mut self, name: &str, value: Value) {
        if value.is_known() {
            let earlier = self.names.remove(name);
            self.names.insert(name.into(), Value::either(earlier.into_iter().chain([value])));
        }
    }
}

/// The names that functions and blocks bind, while a file is walked.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    bound: HashMap<&'a str, Value>,
    hidden: Vec<(&'a str, Option<Value>)>,
}

impl<'a> Scopes<'a> {
    pub fn mark(&self) -> usize {
        self.hidden.len()
    }

    pub fn leave(&mut self, mark: usize) {
        for (name, earlier) in self.hidden.drain(mark..).rev() {
            match earlier {
                Some(value) => self.bound.insert(name, value),
                None => self.bound.remove(name),
            };
        }
    }

    pub fn bind(&mut self, name: &'a str, value: Value) {
        self.hidden.push((name, self.bound.insert(name, value)));
    }

    pub fn local(&mut self, name: &str) -> Option<&mut Value> {
        self.bound.get_mut(name)
    }

    pub fn get(&self, name: &str) -> Value {
        self.bound.get(name).cloned().unwrap_or_else(|| Value::name(name))
    }
}
