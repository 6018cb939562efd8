//! Models, and the code that names them. Each ORM's reader states them in the same terms.

mod active_record;
mod diesel;
mod flow;
mod gorm;
mod jpa;
mod prisma;
mod python;
mod reading;
mod resolve;
mod script;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_code::Parsed;
pub(super) use resolve::{resolve, supposed_tables};
pub(super) use script::may_declare_models;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Orm {
    ActiveRecord,
    Diesel,
    Django,
    Drizzle,
    Gorm,
    Jpa,
    Prisma,
    SqlAlchemy,
}

/// Each looks at the text first, and leaves alone a file that cannot concern it.
const READERS: &[fn(&Parsed<'_>, &mut Facts)] =
    &[active_record::read, gorm::read, jpa::read, python::read, diesel::read];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Facts {
    models: Vec<Model>,
    accesses: Vec<Access>,
    /// Fields that a declaration names again, as its primary key.
    keys: Vec<Access>,
    creations: Vec<Creation>,
    #[serde(with = "flow::sharing")]
    flow: flow::Flow,
    makers: Vec<Maker>,
    /// Models, each with the maker of its table.
    made_by: Vec<(SmolStr, SmolStr)>,
    /// The names that a query or an extension adds to rows, as Django's `annotate` does.
    computed: Vec<SmolStr>,
}

/// A schema or table creator of Drizzle's, with what it puts around the names of its tables.
#[derive(Debug, Serialize, Deserialize)]
struct Maker {
    name: SmolStr,
    before: SmolStr,
    after: SmolStr,
}

#[derive(Debug, Serialize, Deserialize)]
struct Model {
    orm: Orm,
    name: SmolStr,
    /// The first that the schema has is its table. With none, it has that of its base, if any.
    tables: Vec<SmolStr>,
    /// Where the table is named, or else the model.
    range: TextRange,
    /// The table's name is spelt out, and does not follow from the model's.
    is_mapped: bool,
    fields: Vec<Field>,
    /// The models and mixins whose fields it has too.
    bases: Vec<SmolStr>,
    /// Every column is a field without being declared, as in Active Record.
    has_every_column: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Field {
    name: SmolStr,
    /// Nothing for a relation that has no column on this side.
    column: Option<SmolStr>,
    /// Where the column is named, or else the field.
    range: TextRange,
    is_mapped: bool,
    /// The model that a relation leads to.
    target: Option<SmolStr>,
    /// The ORM sends a value for it when the code gives none.
    is_filled: bool,
}

/// Code that names a model, or a field at the end of a way through relations.
#[derive(Debug, Serialize, Deserialize)]
struct Access {
    orm: Orm,
    /// A name that is no model of this ORM is dropped, so a reader may guess.
    model: SmolStr,
    fields: Vec<SmolStr>,
    range: TextRange,
    is_certain: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Creation {
    orm: Orm,
    model: SmolStr,
    fields: Vec<SmolStr>,
    is_open: bool,
    range: TextRange,
}

impl Orm {
    pub fn name(self) -> &'static str {
        match self {
            Self::ActiveRecord => "Active Record",
            Self::Diesel => "Diesel",
            Self::Django => "Django",
            Self::Drizzle => "Drizzle",
            Self::Gorm => "GORM",
            Self::Jpa => "JPA",
            Self::Prisma => "Prisma",
            Self::SqlAlchemy => "SQLAlchemy",
        }
    }
}

pub(super) fn reads(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "prisma")
}

/// Diesel's schema is generated, but committed, and the code compiles against it.
pub(super) fn is_read_though_generated(path: &Path, text: &str) -> bool {
    path.extension().is_some_and(|it| it == "rs") && text.contains("table!")
}

pub(super) fn in_code(file: &Parsed<'_>, follows_scripts: bool) -> Facts {
    let mut facts = Facts::default();
    READERS.iter().for_each(|read| read(file, &mut facts));
    if follows_scripts {
        script::read(file, &mut facts);
    }
    facts.flow.compact();
    facts
}

pub(super) fn in_text(path: &Path, text: &Arc<str>) -> Facts {
    let mut facts = Facts::default();
    if reads(path) {
        prisma::read(text, &mut facts);
    }
    facts
}
