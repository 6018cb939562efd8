//! Knex, as version 3 behaves.
//!
//! `modules` and `prepare` make the files ready to follow. `session` follows them, and records each
//! builder's calls. `promises` decides when a builder runs, and `schema` then spells it as steps.

mod advice;
mod calls;
mod column;
mod keys;
mod modules;
mod mysql;
mod prepare;
mod promises;
mod query;
mod raw;
mod refusals;
mod schema;
mod session;
mod spelling;
mod sqlite;
mod step;
mod table;

use std::sync::Arc;

use forewarn_base::{Dialect, TextRange};
use forewarn_code::{Language, Node};
use forewarn_migrations::Knexfile;
use forewarn_schema::Reach;
use session::Session;

use crate::run::{Library, Run};
use crate::writer::Writer;
use crate::{File, Reader};

pub(crate) struct Knex {
    config: Knexfile,
    /// The migration and then what it imports, each as a function that gives its exports.
    modules: Vec<Node>,
    /// What `knex.client.config.client` is. None if the engine is not known.
    client: Option<String>,
    is_first: bool,
    text: Arc<str>,
}

impl Knex {
    pub fn open(file: &File<'_>) -> Self {
        let config = Knexfile::of(file.files, file.history);
        let client = file.history.target.map(|it| {
            config
                .client(it.dialect)
                .unwrap_or(likely_client(it.dialect, &file.program.text))
                .to_owned()
        });
        let is_first = file.history.migrations.first() == Some(file.migration);
        Self {
            modules: modules::load(file, &config.root),
            config,
            client,
            is_first,
            text: file.program.text.clone(),
        }
    }

    /// False if the file exports no such function, or it only throws.
    fn follow(&self, out: &mut Writer, name: &str) -> bool {
        let (mut session, mut run) = (Session::new(self, out), Run::new(Language::JavaScript));
        let exports = session.require(&mut run, 0);
        let exported = |name| exports.get(name).or_else(|| exports.get("default")?.get(name));
        let switch = exported("config").and_then(|it| it.get("transaction")?.as_bool());
        self.set_up(session.out(), switch.unwrap_or(!self.config.disables_transactions));
        let Some(function) = exported(name).filter(|it| !it.is_null()) else {
            if name == "up" {
                out.unknown(TextRange::default(), "no exported `up` was found", Reach::Everything);
            }
            return false;
        };
        let start = function.range.start;
        let line = self.text[start..function.range.end].lines().next().unwrap_or_default();
        let head = TextRange::new(start, start + line.len());
        // A project with no knexfile may run its migrations in a way of its own.
        if name == "up" && self.config.is_found && exported("down").is_none_or(Node::is_null) {
            session.out().refuse(head, "Knex runs no migration that lacks an exported `down`");
        }
        if name == "up" && self.is_first && self.config.has_other_folders {
            let reason = "the knexfile runs other folders with this one, and each is read alone";
            session.out().unknown(head, reason, Reach::Tables(Vec::new()));
        }
        session.migrate(&mut run, function);
        if name == "up" && self.is_first {
            note_earlier_tables(out, head);
        }
        run.take_raised().is_none()
    }

    fn set_up(&self, out: &mut Writer, is_wrapped: bool) {
        out.execution.wrapped = is_wrapped;
        out.execution.concurrently_needs = Some(match is_wrapped {
            true => {
                "send it with `knex.raw` from a migration that exports `config = { transaction: false }`"
            }
            false => "send it alone with `knex.raw`, outside `knex.transaction`",
        });
        let by_driver = self.config.client(Dialect::Sqlite).map(|it| it == "better-sqlite3");
        let enforced = self.config.enforces_foreign_keys.then_some(true).or(by_driver);
        out.execution.sqlite.foreign_keys = enforced.or(out.execution.sqlite.foreign_keys);
    }
}

impl Reader for Knex {
    fn up(&self, out: &mut Writer) {
        self.follow(out, "up");
    }

    fn down(&self, out: &mut Writer) -> bool {
        self.follow(out, "down")
    }
}

/// A first migration that points at a table which it does not make ran on a database that had some.
fn note_earlier_tables(out: &mut Writer, at: TextRange) {
    let schema = out.schema();
    if let Some(table) = schema.missing_parent().filter(|_| schema.is_complete()) {
        let reason = format!("it refers to table `{table}`, so the history may start midway");
        out.unknown(at, reason, Reach::Tables(Vec::new()));
    }
}

/// Where no knexfile tells, the project uses the name that its code compares with.
fn likely_client(dialect: Dialect, code: &str) -> &'static str {
    let names: &[&str] = match dialect {
        Dialect::Postgres => &["pg", "postgresql", "postgres"],
        Dialect::MySql | Dialect::MariaDb => &["mysql2", "mysql"],
        Dialect::Sqlite => &["sqlite3", "better-sqlite3", "sqlite"],
    };
    let is_quoted = |name: &&&str| code.split(['"', '\'']).any(|it| it == **name);
    names.iter().find(is_quoted).unwrap_or(&names[0])
}
