//! Where code uses tables and columns.
//!
//! A file is read once, with no schema. What it names is matched with a schema's tables later, so
//! that one reading serves the schemas before and after a change.

mod libraries;
mod orm;
pub(crate) mod sql;
mod tables;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use forewarn_base::Location;
use forewarn_code::Parsed;
pub use libraries::unread_library;
pub use orm::Orm;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
pub use tables::{Table, Tables};

use crate::Codebase;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    /// Both as the schema spells them. With no column, the table itself is named.
    pub table: SmolStr,
    pub column: Option<SmolStr>,
    /// The name, where it is written.
    pub location: Location,
    pub is_certain: bool,
    pub through: Through,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Through {
    Query,
    /// The declaration of a model or its field.
    Model(Orm),
    /// Code that names a model or its field. `is_mapped` tells that the model already declares
    /// the name in the database, so that after a rename only the model need change.
    Access {
        orm: Orm,
        is_mapped: bool,
    },
}

/// Code that adds rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Insert {
    pub table: SmolStr,
    /// Those that get a value, from the code or from a default in its model.
    pub columns: Vec<SmolStr>,
    /// More may be given than can be seen, as by a spread or a part that is filled in.
    pub is_open: bool,
    pub location: Location,
    pub through: Through,
}

/// All that some code does with one schema, in the order of its files.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub uses: Vec<Use>,
    pub inserts: Vec<Insert>,
}

#[derive(Debug)]
pub(crate) struct DataFile {
    path: Arc<Path>,
    text: Arc<str>,
    /// Most SQL files are migrations, which are never asked about, so these wait until they are.
    facts: OnceLock<DataFacts>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct DataFacts(sql::Facts, orm::Facts);

impl DataFile {
    /// Files that are in no programming language.
    pub(crate) fn reads(path: &Path) -> bool {
        sql::reads(path) || orm::reads(path)
    }

    pub(crate) fn is_read_though_generated(path: &Path, text: &str) -> bool {
        orm::is_read_though_generated(path, text)
    }

    /// It may declare models of Prisma's or Drizzle's, whose rows any script can hold.
    pub(crate) fn concerns_scripts(path: &Path, text: &str) -> bool {
        orm::may_declare_models(path, text)
    }

    pub(crate) fn of_code(file: &Parsed<'_>, follows_scripts: bool) -> Self {
        let facts = DataFacts(sql::in_code(file), orm::in_code(file, follows_scripts));
        Self::with_facts(file.path, file.text.clone(), facts)
    }

    pub(crate) fn with_facts(path: &Path, text: Arc<str>, facts: DataFacts) -> Self {
        Self { path: path.into(), text, facts: facts.into() }
    }

    pub(crate) fn of_text(path: &Path, text: Arc<str>) -> Self {
        Self { path: path.into(), text, facts: OnceLock::new() }
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = sql::Written<'_>> {
        self.facts().0.statements()
    }

    pub(crate) fn facts(&self) -> &DataFacts {
        self.facts.get_or_init(|| {
            DataFacts(sql::in_text(&self.path, &self.text), orm::in_text(&self.path, &self.text))
        })
    }
}

/// What the models stand for, where no schema says.
pub fn supposed_tables(
    code: &Codebase,
    is_relevant: &(dyn Fn(&Path) -> bool + Sync),
) -> Vec<(Table, Location)> {
    let files = code.data_files().filter(|it| is_relevant(&it.path) && !sql::reads(&it.path));
    orm::supposed_tables(&code.index, &Vec::from_iter(files.map(|it| (&it.path, &it.facts().1))))
}

impl Usage {
    /// `is_relevant` leaves out migrations, and the code of other databases.
    pub fn of(
        code: &Codebase,
        tables: &Tables,
        is_relevant: &(dyn Fn(&Path) -> bool + Sync),
    ) -> Self {
        let files: Vec<&DataFile> = code.data_files().filter(|it| is_relevant(&it.path)).collect();
        let facts: Vec<_> = files.par_iter().map(|it| (&it.path, it.facts())).collect();
        let mut usage = Self::default();
        let of_queries: Vec<_> =
            facts.iter().map(|(path, DataFacts(facts, _))| (*path, facts)).collect();
        sql::resolve(&code.index, &of_queries, tables, &mut usage);
        let of_orms: Vec<_> =
            facts.iter().map(|(path, DataFacts(_, facts))| (*path, facts)).collect();
        orm::resolve(&code.index, &of_orms, tables, &mut usage);
        let place = |it: &Location| (it.path.clone(), it.range);
        usage.uses.sort_by_cached_key(|it| {
            (place(&it.location), it.table.clone(), it.column.clone(), !it.is_certain)
        });
        usage.uses.dedup_by(|a, b| {
            (&a.location, &a.table, &a.column) == (&b.location, &b.table, &b.column)
        });
        usage.inserts.sort_by_cached_key(|it| place(&it.location));
        usage
    }

    /// With no column, the uses of the table itself.
    pub fn uses_of<'a>(
        &'a self,
        table: &'a str,
        column: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Use> {
        self.uses.iter().filter(move |it| it.table == table && it.column.as_deref() == column)
    }
}
