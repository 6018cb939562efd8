//! What SQLite does with each statement: checks and changes around `portable`. See `docs/sqlite.md`.

mod add_column;
mod alter;
mod children;
mod connection;
mod copies;
mod create;
mod data;
mod drop;
mod drop_column;
mod expressions;
mod fix;
mod harm;
mod names;
mod soundness;
mod stored;

pub(crate) use connection::{Pragmas, State};
pub(crate) use copies::Selection;
pub(crate) use create::is_row_id;
use forewarn_sql::ast::{ObjectKind, StatementKind};
pub(crate) use harm::Harm;
pub(crate) use soundness::LastSound;
pub(crate) use stored::broken_views;

use crate::portable;
use crate::replay::Context;

pub(crate) fn apply(cx: &mut Context<'_>, statement: &StatementKind) {
    use StatementKind::*;
    let first_effect = cx.effects.len();
    match statement {
        // A dump brings back SQLite's own tables, which are always taken to exist.
        CreateTable(table)
            if cx.catalog.pragmas.writable_schema && names::is_internal(&table.name.name.text) => {}
        CreateTable(table) => create::table(cx, statement, table),
        CreateIndex(index) => create::index(cx, index),
        CreateView(view) => stored::create_view(cx, statement, view),
        CreateTrigger(trigger) => stored::create_trigger(cx, trigger),
        AlterRelation(alter) if alter.kind == ObjectKind::Table => alter::apply(cx, alter),
        Drop(objects) => drop::apply(cx, objects),
        Query(query) => data::apply(cx, statement, query),
        Set(pragma) if pragma.pragma => connection::pragma(cx, pragma),
        Transaction(command) => connection::transaction(cx, *command),
        Maintenance(maintenance) => connection::maintenance(cx, maintenance),
        _ => portable::apply(cx, statement),
    }
    copies::forget_passing_names(cx, first_effect);
}

impl Context<'_> {
    /// Whether this is SQLite 3.`minor` or later.
    fn has_release(&self, minor: u16) -> bool {
        self.catalog.version() >= forewarn_base::Version(3, minor, 0)
    }

    /// The tokens of a part of the file, without comments.
    fn words(&self, range: forewarn_base::TextRange) -> Vec<forewarn_sql::Token<'_>> {
        forewarn_sql::lex(&self.text[range], self.catalog.dialect())
            .filter(|it| it.kind != forewarn_sql::TokenKind::Comment)
            .collect()
    }
}
