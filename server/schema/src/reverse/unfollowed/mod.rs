//! What a statement does that no comparison of catalogs shows: to rows, or to what we do not model.

mod actions;

use forewarn_base::TextRange;
use forewarn_sql::ast::{
    Block, BlockStep, Change, Name, Other, Path, Query, QueryBody, SourceKind, StatementKind,
    TypeChange, Verb,
};
use forewarn_sql::{TokenKind, lex};

use super::Reversal;
use super::plan::Migration;
use crate::catalog::{Catalog, Relation, TEMPORARY_SCHEMA};
use crate::effects::{EffectKind, LossKind};
use crate::replay::Transition;
use crate::{Reach, Role, Step};

/// Statements that leave nothing behind.
const IDLE_VERBS: [&str; 12] = [
    "analyze",
    "check",
    "checkpoint",
    "deallocate",
    "discard",
    "explain",
    "flush",
    "lock",
    "notify",
    "reindex",
    "show",
    "unlock",
];
const LONGEST_QUOTE: usize = 60;

struct Notes<'a> {
    migration: &'a Migration<'a>,
    transition: &'a Transition<'a>,
    text: &'a str,
    reversal: &'a mut Reversal,
}

/// `is_idle` says that the comparison found nothing to undo.
pub(super) fn note(
    migration: &Migration<'_>,
    step: Step<'_>,
    transition: &Transition<'_>,
    is_idle: bool,
    reversal: &mut Reversal,
) {
    let mut notes = Notes { migration, transition, text: &step.script.text, reversal };
    let (statement, effects) = (transition.statement, &transition.applied.effects);
    let mut is_told = false;
    for effect in effects {
        let EffectKind::Loses(loss) = &effect.kind else { continue };
        let lost = match &loss.kind {
            LossKind::Rows if !loss.table.new => format!("the rows of `{}`", loss.table.name),
            LossKind::Values(what) => format!("the migration {what}"),
            LossKind::Database => format!("all of database `{}`", loss.table.name),
            _ => continue,
        };
        notes.reversal.lost.push(lost);
        is_told =
            matches!(statement.kind, StatementKind::Query(_) | StatementKind::Truncate { .. });
    }
    let is_doubted = transition.before.incomplete.is_some()
        || transition.applied.always_fails()
        || effects.iter().any(|it| matches!(it.kind, EffectKind::Unknown { .. }));
    if let Role::Unknown { reason, reach } = &transition.applied.role {
        notes.reversal.irreversible.extend((*reach != Reach::Nothing).then(|| reason.clone()));
    } else if statement.templated {
        notes.add(statement.range, "holds a placeholder, so what it does is not known");
    } else if is_idle && is_doubted && removes_something(&statement.kind) {
        notes.add(statement.range, "changes something that no migration defines");
    } else if !is_told {
        notes.statement(&statement.kind, statement.range);
    }
    if is_doubted && !is_idle && tolerates_presence(&statement.kind) {
        let quoted = notes.quoted(statement.range);
        notes
            .reversal
            .cautions
            .push(format!("`{quoted}` is undone, even where it found its object already there"));
    }
}

fn removes_something(statement: &StatementKind) -> bool {
    match statement {
        StatementKind::Drop(_) | StatementKind::Rename(_) | StatementKind::AlterType(_) => true,
        StatementKind::AlterFunction(_) => true,
        StatementKind::AlterRelation(alter) => alter.actions.iter().any(|it| {
            !matches!(
                it.change,
                Change::AddColumn { .. }
                    | Change::AddConstraint(_)
                    | Change::Other(_)
                    | Change::Options(_)
            )
        }),
        _ => false,
    }
}

fn tolerates_presence(statement: &StatementKind) -> bool {
    match statement {
        StatementKind::CreateTable(it) => it.if_not_exists,
        StatementKind::CreateView(it) => it.or_replace,
        StatementKind::CreateFunction(it) => it.or_replace,
        StatementKind::AlterRelation(alter) => alter
            .actions
            .iter()
            .any(|it| matches!(it.change, Change::AddColumn { if_not_exists: true, .. })),
        _ => false,
    }
}

impl Notes<'_> {
    /// The start of a statement, on one line.
    fn quoted(&self, range: TextRange) -> String {
        let source = &self.text[range];
        let (mut text, mut end) = (String::new(), 0);
        for token in
            lex(source, self.migration.start.dialect()).filter(|it| it.kind != TokenKind::Comment)
        {
            // A string may be a password.
            let word = if matches!(token.kind, TokenKind::String | TokenKind::DollarString) {
                "'…'"
            } else {
                token.text
            };
            if text.len() + word.len() > LONGEST_QUOTE {
                return text + " …";
            }
            text.extend((token.start > end).then_some(' '));
            text += &word.replace('`', "");
            end = token.range().end;
        }
        text
    }

    fn add(&mut self, range: TextRange, why: &str) {
        let note = format!("`{}` {why}", self.quoted(range));
        self.reversal.irreversible.push(note);
    }

    fn table(&self, path: &Path) -> Option<&Relation> {
        let catalog: &Catalog = &self.transition.after;
        let is_it = |it: &&std::sync::Arc<Relation>| {
            it.same_name(&it.name, &path.name.text)
                && path
                    .qualifier()
                    .is_none_or(|schema| !catalog.is_postgres() || it.schema == schema.text)
        };
        catalog.ever_named(&path.name.text).filter(is_it).last().map(|it| &**it)
    }

    /// Whether a relation goes away again, and takes along whatever was done to it.
    fn is_passing(&self, path: &Path) -> bool {
        path.name.text == "sqlite_sequence"
            || self
                .table(path)
                .is_some_and(|it| self.migration.made(it) || it.schema == TEMPORARY_SCHEMA)
    }

    fn is_new_column(&self, table: &Path, column: &Name) -> bool {
        let column = self.table(table).and_then(|it| it.column(&column.text));
        column
            .and_then(|it| it.origin.as_ref())
            .is_some_and(|it| it.migration > self.migration.start.migration)
    }

    fn statement(&mut self, statement: &StatementKind, range: TextRange) {
        use StatementKind::*;
        const UNMODELLED: &str = "changes something that Forewarn does not keep track of";
        match statement {
            Query(query) if self.changes_old_rows(query) => self.add(range, "changes data"),
            Truncate { tables, .. } if !tables.iter().all(|it| self.is_passing(it)) => {
                self.add(range, "changes data")
            }
            Call(_) => self.add(range, "runs a procedure"),
            Do(block) => self.block(block),
            Unreadable(_) => self.add(range, "could not be read"),
            Other(other) if !self.is_harmless(other) => self.add(range, UNMODELLED),
            Comment { on, is_column: false }
                if self
                    .transition
                    .after
                    .type_in(crate::catalog::DEFAULT_SCHEMA, &on.name.text)
                    .is_some() =>
            {
                self.add(range, UNMODELLED);
            }
            AlterRelation(alter) if !self.is_passing(&alter.name) => {
                for action in &alter.actions {
                    if self.is_unmodelled(&alter.name, action) {
                        self.add(
                            if alter.actions.len() > 1 { action.range } else { range },
                            UNMODELLED,
                        );
                    }
                    self.conversion(&alter.name, action);
                }
            }
            AlterType(alter) if matches!(alter.change, TypeChange::Other) => {
                self.add(range, UNMODELLED)
            }
            AlterFunction(it)
                if it.rename_to.is_none() && it.set_schema.is_none() && it.volatility.is_none() =>
            {
                self.add(range, UNMODELLED);
            }
            _ => {}
        }
    }

    fn block(&mut self, block: &Block) {
        for step in &block.steps {
            match step {
                BlockStep::Sql(it) => self.statement(&it.kind, it.range),
                BlockStep::Block(inner) | BlockStep::Maybe(inner) => self.block(inner),
                BlockStep::If(branches) => branches.iter().for_each(|it| self.block(&it.block)),
                BlockStep::Dynamic { range, executes: true, .. } => {
                    self.add(*range, "runs SQL that is put together at run time");
                }
                _ => {}
            }
        }
    }

    fn changes_old_rows(&self, query: &Query) -> bool {
        let own = match &query.body {
            QueryBody::Insert(insert) => !self.is_passing(&insert.table),
            QueryBody::Modify(modify) => match modify.sources.first().map(|it| &it.kind) {
                Some(SourceKind::Table(table)) => {
                    let mut columns = modify.assignments.iter().flat_map(|it| &it.columns);
                    let fills_new = modify.verb == Verb::Update
                        && columns.all(|it| self.is_new_column(table, &it.name));
                    !self.is_passing(table) && !fills_new
                }
                _ => true,
            },
            // Nobody reads what a migration selects, so a call in it is there for its effect.
            QueryBody::Select(select) => {
                let calls = select.outputs.iter().filter_map(|it| it.expr.as_call());
                select.into.is_none()
                    && calls.into_iter().any(|it| !it.is("set_config") && !it.is("count"))
            }
            _ => false,
        };
        let writes = |it: &Query| matches!(it.body, QueryBody::Insert(_) | QueryBody::Modify(_));
        own || query.with.iter().any(|it| writes(&it.query) && self.changes_old_rows(&it.query))
    }

    /// It does nothing that lasts, or only to objects that the reverse drops.
    fn is_harmless(&self, other: &Other) -> bool {
        let (start, after) = (self.migration.start, &self.transition.after);
        let named = |catalog: &Catalog| {
            let relations = catalog.relations().map(|it| &it.name);
            let names = relations.chain(catalog.functions.values().map(|it| &it.name));
            names.filter(|it| other.mentions.has(it)).count()
        };
        let is_attached = ["grant", "revoke", "comment"].contains(&other.head[0].as_str());
        IDLE_VERBS.contains(&other.head[0].as_str())
            || (is_attached
                && !other.mentions.has("schema")
                && named(start) == 0
                && named(after) > 0)
    }
}
