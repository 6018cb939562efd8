//! What a builder does when it runs. Some steps look at the database first.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::Node;
use forewarn_schema::Reach;

use super::advice;
use super::session::Session;
use super::{mysql, raw, sqlite};
use crate::sql::Sql;
use crate::writer::Advice;

pub(super) struct Step {
    pub range: TextRange,
    pub action: Action,
    advice: Advice,
}

pub(super) enum Action {
    Send(Sql),
    /// One of the several statements that Knex makes of a call, and not its point.
    Incidental(Sql),
    /// The SET NOT NULL that `alter` sends for a table's column, even if it had that before.
    RequireAgain(Sql, (String, String)),
    /// The DROP NOT NULL before it.
    Release(Sql, (String, String)),
    Raw(Node),
    Refuse(String),
    Unknown(String, Reach),
    /// A table, and perhaps one of its columns.
    Has(String, Option<String>),
    /// A table, and what SQLite has to copy it for.
    Rebuild(String, sqlite::Edit),
    /// A table and a column, which MySQL has to be given anew.
    Redefine(String, String, mysql::Edit),
}

impl Step {
    pub fn new(range: TextRange, action: Action) -> Self {
        Self { range, action, advice: &[] }
    }

    pub fn advised(self, advice: Advice) -> Self {
        Self { advice, ..self }
    }

    pub fn send(range: TextRange, sql: impl Into<Sql>) -> Self {
        Self::new(range, Action::Send(sql.into()))
    }

    pub fn unknown(range: TextRange, reason: impl Into<String>, reach: Reach) -> Self {
        Self::new(range, Action::Unknown(reason.into(), reach))
    }
}

impl Session<'_> {
    /// Gives the answer to a question about the schema, if it is one and that is known.
    pub fn take(
        &mut self,
        Step { range, action, advice }: Step,
        is_conditional: bool,
    ) -> Option<bool> {
        let outer = self.out.is_conditional;
        self.out.is_conditional |= is_conditional;
        let (out, spelling) = (&mut *self.out, self.spelling);
        let is_bare = !out.execution.wrapped && !self.is_in_transaction;
        let mut answer = None;
        match action {
            Action::Send(sql) => {
                out.send(range, sql);
                advice::give(out, advice);
            }
            Action::Release(sql, column) => {
                let table = out.table(&column.0);
                let is_required =
                    table.is_some_and(|it| it.column(&column.1).is_some_and(|it| it.not_null));
                self.released.extend(is_required.then_some(column));
                out.send_incidental(range, sql);
            }
            Action::RequireAgain(sql, column) => {
                out.send(range, sql);
                let was_required = self.released.extract_if(.., |it| *it == column).count() > 0;
                advice::give(
                    out,
                    if was_required { advice::NOT_NULL_AGAIN } else { advice::NOT_NULL },
                );
                if was_required {
                    ["stored-values", "required-column"].into_iter().for_each(|it| out.excuse(it));
                }
            }
            Action::Refuse(reason) if out.target().is_some() => out.refuse(range, reason),
            Action::Refuse(_) => {
                out.unknown(range, "what it does depends on the engine", Reach::Nothing)
            }
            Action::Incidental(sql) => out.send_incidental(range, sql),
            Action::Raw(sql) => raw::send(out, range, &sql, is_bare),
            Action::Unknown(reason, reach) => out.unknown(range, reason, reach),
            Action::Has(table, column) => answer = self.has(&table, column.as_deref()),
            Action::Rebuild(table, edit) => sqlite::rebuild(out, range, &table, &edit, is_bare),
            Action::Redefine(table, column, edit) => {
                mysql::redefine(out, spelling, range, (&table, &column), &edit)
            }
        }
        self.out.is_conditional = outer;
        answer
    }

    fn has(&mut self, table: &str, column: Option<&str>) -> Option<bool> {
        let Some(table) = self.out.table(table) else {
            return self.out.schema().is_complete().then_some(false);
        };
        let ignores_case = self.spelling.dialect != Dialect::Postgres;
        let is_named =
            |it: &str, name: &str| it == name || (ignores_case && it.eq_ignore_ascii_case(name));
        let has = column.is_none_or(|name| table.columns.iter().any(|it| is_named(&it.name, name)));
        table.is_certain.then_some(has)
    }
}
