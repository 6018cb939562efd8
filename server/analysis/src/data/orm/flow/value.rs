//! What an expression or a type stands for, as far as one file can tell.
//!
//! Lists, promises, options and functions stand for what they hold or give. Code that compiles
//! cannot take one for the other, so telling them apart would find nothing more.

use std::sync::Arc;

use forewarn_base::TextRange;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::data::orm::Orm;

const MOST_DEPTH: u8 = 48;
const MOST_CHOICES: usize = 96;

/// The default is one that is not known.
#[derive(Clone, Debug, Default)]
pub struct Value(pub(super) Option<Arc<Known>>);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Known {
    form: Form,
    depth: u8,
    has_literal: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Form {
    /// Declared or imported at the top of the file.
    Name(SmolStr),
    /// Declared at the top of one Rust file of the project, whichever that is.
    InCrate(SmolStr),
    Model(Orm, SmolStr),
    /// `UserWhereInput`, in the namespace `Prisma`.
    PrismaType(SmolStr),
    Member(Value, SmolStr),
    Item(Value, usize),
    Parameter(Value, usize),
    Either(Vec<Value>),
    /// The second only if nothing is known of the first.
    Otherwise(Value, Value),
    /// Passed through something that may have given it other keys.
    Loose(Value),
    Tuple(Vec<Value>),
    Record(Record),
    Function {
        takes: Vec<Value>,
        gives: Value,
    },
    Typed {
        ty: Value,
        given: Value,
    },
    Part {
        of: Value,
        names: Vec<SmolStr>,
        is_kept: bool,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub entries: Vec<Entry>,
    pub spreads: Vec<Value>,
    /// A value that is written out, and not a type.
    pub is_literal: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: SmolStr,
    pub range: TextRange,
    pub value: Value,
}

impl Record {
    pub fn literal() -> Self {
        Self { is_literal: true, ..Self::default() }
    }

    pub fn with(mut self, name: &str, range: TextRange, value: Value) -> Self {
        self.add(name, range, value);
        self
    }

    pub fn add(&mut self, name: &str, range: TextRange, value: Value) {
        self.entries.push(Entry { name: name.into(), range, value });
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        Self::new(Form::Record(record))
    }
}

impl Value {
    pub fn new(form: Form) -> Self {
        let parts: Vec<&Self> = match &form {
            Form::Name(_) | Form::InCrate(_) | Form::Model(..) | Form::PrismaType(_) => Vec::new(),
            Form::Member(of, _) | Form::Item(of, _) | Form::Parameter(of, _) => vec![of],
            Form::Part { of, .. } | Form::Loose(of) => vec![of],
            Form::Either(all) | Form::Tuple(all) => all.iter().collect(),
            Form::Record(it) => it.entries.iter().map(|it| &it.value).chain(&it.spreads).collect(),
            Form::Function { takes, gives } => takes.iter().chain([gives]).collect(),
            Form::Typed { ty, given } => vec![ty, given],
            Form::Otherwise(first, second) => vec![first, second],
        };
        let known = || parts.iter().filter_map(|it| it.0.as_deref());
        let depth = known().map(|it| it.depth + 1).max().unwrap_or(0);
        let is_record = matches!(form, Form::Record(_));
        if depth > MOST_DEPTH || (depth == 0 && !parts.is_empty() && !is_record) {
            return Self::default();
        }
        let has_literal = match &form {
            Form::Record(it) => it.is_literal && !it.entries.is_empty(),
            Form::Either(_) | Form::Tuple(_) => known().any(|it| it.has_literal),
            _ => false,
        };
        Self(Some(Arc::new(Known { form, depth, has_literal })))
    }

    pub fn name(name: &str) -> Self {
        Self::new(Form::Name(name.into()))
    }

    pub fn model(orm: Orm, name: &str) -> Self {
        Self::new(Form::Model(orm, name.into()))
    }

    /// Known to hold nothing, as `null` is.
    pub fn nothing() -> Self {
        Self::new(Form::Either(Vec::new()))
    }

    pub fn either(all: impl IntoIterator<Item = Self>) -> Self {
        let mut choices = Vec::new();
        for value in all {
            match value.form() {
                Some(Form::Either(inner)) => choices.extend(inner.iter().cloned()),
                _ => choices.push(value),
            }
        }
        let count = choices.len();
        choices.retain(Self::is_known);
        choices.truncate(MOST_CHOICES);
        choices.extend((choices.len() < count).then(Self::default));
        if choices.len() == 1 { choices.remove(0) } else { Self::new(Form::Either(choices)) }
    }

    pub fn or(self, other: Self) -> Self {
        Self::either([self, other])
    }

    pub fn loosely(self) -> Self {
        Self::new(Form::Loose(self))
    }

    pub fn member(&self, name: &str) -> Self {
        Self::new(Form::Member(self.clone(), name.into()))
    }

    pub fn item(&self, at: usize) -> Self {
        Self::new(Form::Item(self.clone(), at))
    }

    pub fn form(&self) -> Option<&Form> {
        self.0.as_ref().map(|it| &it.form)
    }

    pub fn is_known(&self) -> bool {
        self.0.is_some()
    }

    pub fn has_literal(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.has_literal)
    }
}
