//! What MySQL and MariaDB do with each statement.
//!
//! ALTER TABLE works as the server's does: `alter` builds the new definition, `faults` checks it as
//! a whole, `diff` compares it with the old one, and `plan` picks the algorithm.

mod alter;
mod charset;
mod columns;
mod constraints;
mod data;
mod diff;
mod faults;
mod foreign_keys;
mod indexes;
mod literals;
mod mariadb;
mod objects;
mod omissions;
mod online;
mod partitions;
mod plan;
mod restate;
mod session;
mod table;
mod types;
mod values;

pub(crate) use charset::{collation_of, default_encoding};
use forewarn_base::{Dialect, TextRange, Version};
use forewarn_sql::ast::{MaintenanceKind, ObjectKind, StatementKind};
use forewarn_sql::{Token, TokenKind, lex};
pub(crate) use types::are_synonyms;

use crate::catalog::Catalog;
use crate::portable;
use crate::replay::Context;

pub(crate) fn apply(cx: &mut Context<'_>, statement: &StatementKind) {
    use StatementKind::*;
    match statement {
        CreateTable(definition) => table::create(cx, definition),
        AlterRelation(it) if it.kind == ObjectKind::Table => alter::alter_table(cx, it),
        RenameTables(pairs) => pairs.iter().for_each(|(old, new)| {
            let table = cx.relation(old);
            alter::rename(cx, &table, new);
        }),
        CreateIndex(index) => alter::create_index(cx, index),
        Drop(it) if it.kind == ObjectKind::Index && it.on.is_some() => alter::drop_index(cx, it),
        Drop(it) if matches!(it.kind, ObjectKind::Table | ObjectKind::View) => table::drop(cx, it),
        Maintenance(it) if it.kind == MaintenanceKind::Optimize => alter::optimize(cx, &it.targets),
        other => {
            match other {
                Truncate { tables, .. } => table::check_truncate(cx, tables),
                CreateTrigger(trigger) => objects::check_trigger(cx, trigger),
                CreateFunction(routine) => objects::check_routine(cx, routine),
                CreateView(view) => objects::check_view(cx, view),
                Drop(it) => objects::check_drop(cx, it),
                Query(query) => data::check(cx, query),
                Set(_) => session::set(cx),
                Other(it) if it.head[1] == "database" => session::define_database(cx),
                CreateSchema { .. } => session::define_database(cx),
                _ => {}
            }
            portable::apply(cx, other);
        }
    }
    session::commit_implicitly(cx, statement);
}

impl Catalog {
    fn is_mariadb(&self) -> bool {
        self.dialect() == Some(Dialect::MariaDb)
    }

    /// Whether this is MySQL itself, at this release or later. With no patch, the newest is meant.
    fn mysql_since(&self, major: u16, minor: u16, patch: u16) -> bool {
        let version = match self.version() {
            Version(major, minor, 0) => Version(major, minor, u16::MAX),
            exact => exact,
        };
        !self.is_mariadb() && version >= Version(major, minor, patch)
    }
}

/// For the clauses that have no typed form. Offsets count from the start of `range`.
fn tokens<'a>(cx: &Context<'a>, range: TextRange) -> Vec<Token<'a>> {
    lex(&cx.text[range], cx.catalog.dialect()).filter(|it| it.kind != TokenKind::Comment).collect()
}

/// A word, name or string without its quotes, in lower case.
fn unquoted(token: &Token<'_>) -> String {
    token.text.trim_matches(['`', '\'', '"']).to_lowercase()
}
