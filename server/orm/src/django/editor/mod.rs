//! Writes the SQL for changes to tables, as Django's schema editor would send it.

mod alter;
mod columns;
mod deferred;
mod parts;
mod sqlite;
mod tables;

use deferred::Deferred;
use forewarn_base::{Dialect, Target, TextRange};
use forewarn_schema::{Reach, TableOutline};

use super::expression::Translator;
use super::layout::Table;
use super::names;
use crate::writer::Writer;

pub(super) struct Editor<'a> {
    pub out: &'a mut Writer,
    pub target: Target,
    /// The operation at hand.
    pub at: TextRange,
    /// How many statements it has caused, those that wait included.
    pub caused: usize,
    /// Its keys then point to the same rows under other names.
    pub is_renaming_model: bool,
    deferred: Vec<Deferred>,
}

/// Django's own way back may leave other names, which it looks up and the author cannot choose.
const INCOMPLETE_DOWN: &str = "incomplete-down";
const STORED_VALUES: &str = "stored-values";

/// A table's name as the catalog has it.
pub(super) fn label(table: &str) -> String {
    match names::split(table) {
        (Some(schema), name) => format!("{schema}.{name}"),
        (None, name) => name.to_owned(),
    }
}

impl<'a> Editor<'a> {
    pub fn new(out: &'a mut Writer, target: Target) -> Self {
        Self {
            out,
            target,
            at: TextRange::default(),
            caused: 0,
            is_renaming_model: false,
            deferred: Vec::new(),
        }
    }

    pub fn is_postgres(&self) -> bool {
        self.target.dialect == Dialect::Postgres
    }

    pub fn is_mysql(&self) -> bool {
        self.target.dialect.is_mysql_family()
    }

    pub fn is_sqlite(&self) -> bool {
        self.target.dialect == Dialect::Sqlite
    }

    pub fn name(&self, name: &str) -> String {
        names::quoted(self.target.dialect, name)
    }

    fn names(&self, names: &[String]) -> String {
        names::listed(self.target.dialect, names)
    }

    fn generated_name(&self, table: &str, columns: &[String], suffix: &str) -> String {
        names::part(self.target.dialect, table, columns, suffix)
    }

    fn translator<'t>(&self, table: &'t Table) -> Translator<'t> {
        Translator { target: self.target, table }
    }

    pub fn send(&mut self, sql: String) {
        self.caused += 1;
        self.out.send(self.at, sql);
        self.out.excuse(INCOMPLETE_DOWN);
    }

    fn send_incidental(&mut self, sql: impl Into<String>) {
        self.out.send_incidental(self.at, sql.into());
        self.out.excuse(INCOMPLETE_DOWN);
    }

    pub fn alter_table(&mut self, table: &str, change: &str) {
        self.send(format!("ALTER TABLE {} {change}", self.name(table)));
    }

    pub fn unknown(&mut self, reason: String, tables: &[String]) {
        self.caused += 1;
        self.out.unknown(
            self.at,
            reason,
            Reach::Tables(tables.iter().map(|it| label(it)).collect()),
        );
    }

    pub fn refuse(&mut self, reason: String) {
        self.caused += 1;
        self.out.refuse(self.at, reason);
    }

    /// Django asks the database for the names of what it must drop.
    fn inspect(&mut self, table: &str) -> TableOutline {
        let none = || TableOutline {
            is_view: false,
            is_certain: false,
            columns: Vec::new(),
            indexes: Vec::new(),
            constraints: Vec::new(),
        };
        self.out.table(&label(table)).unwrap_or_else(none)
    }
}
