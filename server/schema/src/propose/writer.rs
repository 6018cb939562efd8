//! Turns one operation into plain statements, or says what is wrong with it.

use std::sync::Arc;

use forewarn_base::Needs;

use super::conventions::Conventions;
use super::{Code, Operation, Problem, excerpt};
use crate::catalog::{Catalog, Column, DEFAULT_SCHEMA, Relation, RelationKind};

/// Statements that belong together, before they are put in their safe form.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub statements: Vec<String>,
    pub needs: Needs,
    /// Its rollback, where the catalog cannot tell it.
    pub undo: Option<Vec<String>>,
    /// Later additions do not rely on its index or validation, which can then come after them all.
    pub can_wait: bool,
    /// Why the stored values cannot make it fail.
    pub certain: Option<&'static str>,
    /// It asks more of the stored values than the table did.
    pub tightens: bool,
}

impl From<String> for Piece {
    fn from(sql: String) -> Self {
        let (undo, can_wait, certain, tightens) = Default::default();
        Self { statements: vec![sql], needs: Needs::Nothing, undo, can_wait, certain, tightens }
    }
}

pub(super) struct Writer<'a> {
    pub catalog: &'a Catalog,
    pub conventions: &'a Conventions,
    /// Names that were given out, and may not be in the catalog yet.
    pub reserved: &'a mut Vec<String>,
    /// Names that a rejected operation would have made. To miss one is no further mistake.
    pub promised: &'a [String],
    pub can_leave_transaction: bool,
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
}

impl Writer<'_> {
    /// `at` is the operation's path.
    pub fn write(&mut self, operation: &Operation, at: &str) -> Option<Vec<Piece>> {
        let pieces = match operation {
            Operation::CreateTable(it) => self.create_table(it, at),
            Operation::RenameTable(it) => self.rename_table(it, at),
            Operation::DropTable(it) => self.drop_table(it, at),
            Operation::AddColumn(it) => self.add_column(it, at),
            Operation::AlterColumn(it) => self.alter_column(it, at),
            Operation::RenameColumn(it) => self.rename_column(it, at),
            Operation::DropColumn(it) => self.drop_column(it, at),
            Operation::AddIndex(it) => self.add_index(it, at),
            Operation::DropIndex(it) => self.drop_index(it, at),
            Operation::AddForeignKey(it) => self.add_foreign_key(it, at),
            Operation::DropForeignKey(it) => self.drop_foreign_key(it, at),
            Operation::ManyToMany(it) => self.many_to_many(it, at),
            Operation::SeedRows(it) => self.seed_rows(it, at),
        };
        pieces.filter(|_| self.problems.is_empty())
    }

    pub fn refuse<T>(&mut self, problem: Problem) -> Option<T> {
        self.problems.push(problem);
        None
    }

    pub fn missing<T, S: AsRef<str>>(
        &mut self,
        problem: Problem,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Option<T> {
        let is_promised = self.promised.iter().any(|it| it == name);
        self.problems.extend((!is_promised).then(|| problem.suggest(name, known)));
        None
    }

    pub fn table(&mut self, name: &str, path: &str) -> Option<Arc<Relation>> {
        let catalog = self.catalog;
        let tables = || catalog.relations().filter(|it| it.is_table());
        let bare = name.strip_prefix("public.").filter(|_| catalog.is_postgres()).unwrap_or(name);
        if let Some(table) = tables().find(|it| it.same_name(&it.label(), bare)) {
            return Some(table.clone());
        }
        let mut message = format!("there is no table `{}`", excerpt(name));
        if catalog.incomplete.is_some() {
            message += " in the part of the history that could be analysed";
        }
        let known = tables().filter(|it| it.kind == RelationKind::Table).map(|it| it.label());
        self.missing(Problem::new(Code::UnknownTable, path, message), name, known)
    }

    pub fn column(&mut self, table: &Relation, name: &str, path: &str) -> Option<Column> {
        table.column(name).cloned().or_else(|| {
            let known = if table.is_fully_known() { "" } else { " that we know of" };
            let message = format!("`{}` has no column `{}`{known}", table.label(), excerpt(name));
            let problem = Problem::new(Code::UnknownColumn, path, message);
            self.missing(problem, name, table.columns.iter().map(|it| &it.name))
        })
    }

    /// Every one is looked up, so that all of the mistakes are told.
    pub fn columns(
        &mut self,
        table: &Relation,
        names: &[String],
        path: &str,
    ) -> Option<Vec<Column>> {
        let find = |(at, name): (usize, &String)| {
            let path = format!("{path}[{at}]");
            if names[..at].iter().any(|it| table.same_name(it, name)) {
                return self.duplicate(format!("`{}` is listed twice", excerpt(name)), &path);
            }
            self.column(table, name, &path)
        };
        names.iter().enumerate().map(find).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn duplicate<T>(&mut self, message: String, path: &str) -> Option<T> {
        self.refuse(Problem::new(Code::DuplicateName, path, message))
    }

    pub fn conflict<T>(&mut self, message: &str, path: &str) -> Option<T> {
        self.refuse(Problem::new(Code::ConflictingFields, path, message))
    }

    pub fn unsupported<T>(&mut self, message: &str, help: &str, path: &str) -> Option<T> {
        self.refuse(Problem::new(Code::Unsupported, path, message).help(help))
    }

    pub fn check_name(&mut self, name: &str, path: &str) -> Option<()> {
        let Some(fault) = self.catalog.name_fault(name) else { return Some(()) };
        let message = format!("`{}` cannot be a name: {fault}", excerpt(name));
        self.refuse(Problem::new(Code::InvalidName, path, message))
    }

    /// An empty table of this name, which is in no catalog.
    pub fn new_table(&mut self, name: &str, home: &str, path: &str) -> Option<Relation> {
        let catalog = self.catalog;
        let (schema, name) =
            name.split_once('.').filter(|_| catalog.is_postgres()).unwrap_or((home, name));
        let is_known = schema == DEFAULT_SCHEMA
            || catalog.schemas.contains_key(schema)
            || catalog.relations().any(|it| it.schema == schema);
        if !is_known {
            let message = format!("there is no schema `{}`", excerpt(schema));
            return self.missing(
                Problem::new(Code::UnknownSchema, path, message),
                schema,
                catalog.schemas.keys(),
            );
        }
        self.check_name(name, path)?;
        if let Some(taken) = catalog.relation_in(schema, name) {
            return self.duplicate(
                format!("there is already a {} `{}`", taken.noun(), taken.label()),
                path,
            );
        }
        Some(catalog.clone().new_relation(schema, name, RelationKind::Table))
    }

    pub fn check_new_column(&mut self, table: &Relation, name: &str, path: &str) -> Option<()> {
        self.check_name(name, path)?;
        let Some(taken) = table.column(name) else { return Some(()) };
        self.duplicate(format!("there is already a column `{}`", table.column_label(taken)), path)
    }

    pub fn expression(&mut self, text: &str, path: &str) -> Option<String> {
        self.catalog.read_expression(text.trim()).map_or_else(
            |fault| {
                let message = format!("`{}` is not one SQL expression: {fault}", excerpt(text));
                let help = "write one expression on one line, with no query or comment; a plain \
                            value goes in `default`, where it may hold anything";
                self.refuse(Problem::new(Code::InvalidExpression, path, message).help(help))
            },
            Some,
        )
    }

    pub fn name_of(&self, table: &Relation) -> String {
        self.catalog.sql_name(&table.schema, &table.name)
    }

    pub fn list(&self, names: &[String]) -> String {
        names.iter().map(|it| self.catalog.quote(it)).collect::<Vec<_>>().join(", ")
    }

    pub fn alter(&self, table: &Relation, action: &str) -> Piece {
        format!("ALTER TABLE {} {action}", self.name_of(table)).into()
    }
}
