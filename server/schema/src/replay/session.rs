//! What lasts from one statement of a migration to the next, besides the catalog.

use forewarn_base::{Execution, TextRange};
use forewarn_sql::Script;
use forewarn_sql::ast::{MaintenanceKind, QueryBody, Setting, StatementKind, Transaction};
use smol_str::SmolStr;

use super::{Applied, Context};
use crate::catalog::{Catalog, DEFAULT_SCHEMA, Dependency, Id};
use crate::effects::{Cause, Effect, EffectKind, Lock, Table};
use crate::remarks::{Remark, RemarkKind};

#[derive(Default)]
pub(crate) struct Session {
    pub execution: Execution,
    pub transaction: Option<OpenedBy>,
    /// The file is one message with several statements, so a commit only starts another transaction.
    pub is_batch: bool,
    /// The catalog at BEGIN, for ROLLBACK.
    pub at_begin: Option<Catalog>,
    /// The locks that block writes and are kept until the transaction ends.
    pub held: Vec<HeldLock>,
    /// Enum labels that cannot be used before the transaction commits, and where they were added.
    pub uncommitted_labels: Vec<(Id, SmolStr, TextRange)>,
    /// Types made in this transaction.
    pub uncommitted_types: Vec<Id>,
    /// None for the default.
    pub search_path: Option<Vec<SmolStr>>,
    /// Every SET and PRAGMA that took effect, the latest last.
    pub settings: Vec<(SmolStr, SmolStr)>,
    /// Those of PostgreSQL's SET LOCAL, which outrank them until the commit.
    pub local_settings: Vec<(SmolStr, SmolStr)>,
    /// How many transactions have ended.
    pub commits: u32,
    /// The migration tool's own transaction is open, whatever the file has begun inside it.
    pub in_tool_transaction: bool,
    /// Those on the statement at hand.
    pub remarks: Vec<Remark>,
    /// Nobody will read them, so tables are not compared.
    pub skips_remarks: bool,
    pub misfits: Option<std::sync::Arc<crate::Misfits>>,
    /// A wait for a lock has been remarked on.
    pub has_waited: bool,
    /// The names that were dropped IF EXISTS.
    pub cleared: Vec<SmolStr>,
    /// Columns whose every value was copied, and the column that each went to.
    pub copied: Vec<(Id, Dependency)>,
    /// The copies whose originals are gone.
    pub last_copies: Vec<Id>,
    /// The relations and columns that were renamed, whose present names no code knows.
    pub renamed: Vec<Id>,
    /// New columns that are still NULL in every row.
    pub null_columns: Vec<Id>,
    /// New columns whose old rows all have the default: its text, if it is a literal.
    pub uniform_columns: Vec<(Id, SmolStr)>,
    /// Columns that an UPDATE has written to.
    pub written: Vec<Id>,
    /// The columns of each unique index that was dropped.
    pub dropped_uniques: Vec<Vec<Id>>,
    /// The columns and target of each valid foreign key that was dropped.
    pub dropped_keys: Vec<(Vec<Id>, Id)>,
    /// The columns whose type the statement at hand changes, and whether each rewrites the table.
    pub retyped: Vec<(Id, bool)>,
    /// The statements that set a MySQL variable.
    pub variables: Vec<TextRange>,
    /// The tables that the migration creates, in any place.
    pub tables_ahead: Vec<(SmolStr, TextRange)>,
    /// The offset up to which a dump drops what it then creates.
    pub clearing_end: Option<usize>,
    /// The temporary tables that it made.
    pub temporary: Vec<Id>,
    /// The types, functions and extensions that it used and no migration has made.
    pub outside_names: Vec<SmolStr>,
    /// It used a table that no migration has made, so later ones may do so too.
    pub saw_outside_table: Option<TextRange>,
    pub sqlite: crate::sqlite::State,
    /// The offset of a hover, and what was found there.
    pub cursor: Option<usize>,
    pub under_cursor: Option<(TextRange, Dependency, Catalog)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OpenedBy {
    Tool,
    /// PostgreSQL runs the statements of one message as a transaction.
    Batch,
    Begin(TextRange),
    Block,
}

#[derive(Clone, Debug)]
pub(crate) struct HeldLock {
    pub table: Table,
    pub mode: Lock,
    pub taken_at: TextRange,
}

impl Session {
    pub fn search_path(&self) -> impl Iterator<Item = &str> {
        let set = self.search_path.iter().flatten().map(SmolStr::as_str);
        set.chain(self.search_path.is_none().then_some(DEFAULT_SCHEMA))
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        let all = self.settings.iter().chain(&self.local_settings);
        all.rev().find(|it| it.0 == name).map(|it| it.1.as_str())
    }

    /// Once the file has run, marks a BEGIN whose changes nothing will commit.
    pub(super) fn remark_on_open_transaction(
        &self,
        catalog: &Catalog,
        script: &Script,
        applied: &mut [Applied],
    ) {
        let Some(OpenedBy::Begin(range)) = self.transaction else { return };
        let Some(at) = applied.iter().position(|it| it.range == range) else { return };
        // What we cannot read may be the commit, and on MySQL so may all but data statements.
        let may_commit = script.statements[at..].iter().any(|it| match &it.kind {
            StatementKind::Transaction(_) | StatementKind::Query(_) => false,
            _ if catalog.is_mysql_family() => true,
            StatementKind::Other(other) => other.is("prepare", "transaction"),
            StatementKind::Unreadable(_) => true,
            _ => it.templated,
        });
        let has_changes = applied[at..].iter().any(|it| it.changes_in.is_some());
        if has_changes && !may_commit && !self.execution.wrapped {
            applied[at].remarks.push(Remark { range, kind: RemarkKind::LeavesTransactionOpen });
        }
    }

    /// After a statement that the tool sent of itself: it may end and reopen its own transaction.
    pub(super) fn credit_to_tool(&mut self, statement: TextRange) {
        self.remarks.retain(|it| !matches!(it.kind, RemarkKind::EndsToolTransaction));
        if self.execution.wrapped && self.transaction == Some(OpenedBy::Begin(statement)) {
            (self.transaction, self.in_tool_transaction) = (Some(OpenedBy::Tool), true);
        }
    }

    /// Keeps a statement's locks if it is in a transaction, and otherwise commits it.
    pub(super) fn hold_locks(&mut self, effects: &[Effect]) {
        if self.transaction.is_none() {
            return self.commit();
        }
        for effect in effects {
            let EffectKind::Locks { table, mode } = &effect.kind else { continue };
            let is_held = self.held.iter().any(|it| it.table.id == table.id && it.mode >= *mode);
            if mode.blocks_writes() && !table.new && !is_held {
                self.held.retain(|it| it.table.id != table.id);
                self.held.push(HeldLock {
                    table: table.clone(),
                    mode: *mode,
                    taken_at: effect.range,
                });
            }
        }
    }

    pub fn commit(&mut self) {
        self.transaction = self.is_batch.then_some(OpenedBy::Batch);
        self.at_begin = None;
        self.commits += 1;
        self.in_tool_transaction = false;
        self.local_settings.clear();
        self.held.clear();
        self.uncommitted_labels.clear();
        self.uncommitted_types.clear();
    }
}

/// Whether it would matter if the statement were kept while another was not.
pub(super) fn changes_something(statement: &StatementKind) -> bool {
    match statement {
        StatementKind::Transaction(_) | StatementKind::Set(_) => false,
        StatementKind::Maintenance(it) => {
            !matches!(it.kind, MaintenanceKind::Analyze | MaintenanceKind::Vacuum)
        }
        StatementKind::Query(it) => !matches!(&it.body, QueryBody::Select(it) if it.into.is_none()),
        _ => true,
    }
}

impl Context<'_> {
    pub fn control_transaction(&mut self, command: Transaction) {
        self.check_nesting(command);
        match command {
            Transaction::Begin => {
                self.session.transaction = Some(OpenedBy::Begin(self.range));
                self.session.at_begin.get_or_insert_with(|| self.catalog.clone());
            }
            Transaction::Commit => self.session.commit(),
            Transaction::Rollback => {
                if let Some(earlier) = self.session.at_begin.take() {
                    *self.catalog = earlier;
                    self.session.saw_outside_table = None;
                    self.session.outside_names.clear();
                }
                self.session.commit();
            }
            Transaction::Savepoint => {}
            Transaction::RollbackToSavepoint => self.distrust_changes_of_migration(),
        }
        self.chain_transaction();
    }

    fn check_nesting(&mut self, command: Transaction) {
        let is_inside_tool = self.session.in_tool_transaction;
        // PostgreSQL allows no savepoint in the transaction that a batch implies.
        let is_outside = matches!(self.session.transaction, None | Some(OpenedBy::Batch));
        match command {
            Transaction::Begin if is_inside_tool => {
                self.remark(self.range, RemarkKind::NestsTransaction);
            }
            Transaction::Commit
                if is_inside_tool
                    && self.session.execution.refuses_commit
                    && self.catalog.is_postgres()
                    && !self.text[self.range.end..].to_ascii_lowercase().contains("begin;") =>
            {
                self.fail(
                    Cause::Transaction,
                    "the migration tool gives an error when the file ends its transaction",
                )
                .help(
                    "leave out BEGIN and COMMIT: the tool runs the file in a transaction already",
                );
            }
            Transaction::Commit if is_inside_tool => {
                self.remark(self.range, RemarkKind::EndsToolTransaction);
            }
            Transaction::Savepoint | Transaction::RollbackToSavepoint
                if is_outside && self.catalog.is_postgres() =>
            {
                self.fail(Cause::Transaction, "a savepoint needs a transaction, and none is open")
                    .help("put BEGIN before it and COMMIT after it");
            }
            _ => {}
        }
    }

    /// `COMMIT AND CHAIN` starts another transaction at once.
    fn chain_transaction(&mut self) {
        let mut words = self.text[self.range].split_whitespace().rev();
        if ["chain", "and"]
            .iter()
            .all(|it| words.next().is_some_and(|w| w.eq_ignore_ascii_case(it)))
        {
            self.session.transaction = Some(OpenedBy::Begin(self.range));
            self.session.at_begin = Some(self.catalog.clone());
        }
    }

    pub fn set(&mut self, setting: &Setting) {
        if matches!(setting.name.as_str(), "search_path" | "schema") {
            return self.set_search_path(&setting.values, setting.local);
        }
        // `SET TIME ZONE 'x'` is `SET timezone = 'x'`.
        let name = if setting.name == "time" { "timezone".into() } else { setting.name.clone() };
        let value = setting.values.last().map_or(String::new(), |it| it.to_lowercase());
        let session = &mut *self.session;
        if setting.local && self.catalog.is_postgres() {
            session.local_settings.push((name, value.into()));
        } else if name == "all" && setting.values.is_empty() {
            session.settings.clear();
            session.local_settings.clear();
        } else {
            session.local_settings.retain(|it| it.0 != name);
            session.settings.push((name, value.into()));
        }
    }

    pub fn set_search_path(&mut self, values: &[SmolStr], local: bool) {
        let schemas =
            values.iter().flat_map(|it| it.split(',')).map(|it| it.trim().trim_matches('"'));
        let schemas: Vec<SmolStr> = schemas
            .filter(|it| !matches!(*it, "" | "$user" | "default"))
            .map(SmolStr::from)
            .collect();
        if !local {
            self.linger_on_path(&schemas);
        }
        self.session.search_path = Some(schemas).filter(|it| !it.is_empty());
    }

    pub fn linger_on_path(&mut self, schemas: &[SmolStr]) {
        let kept = self.catalog.lingering_path.iter().filter(|it| !schemas.contains(it));
        self.catalog.lingering_path = schemas.iter().chain(kept).cloned().collect();
    }

    /// Fails a statement that the engine runs only outside a transaction.
    pub fn forbid_transaction(&mut self, what: &str) {
        let Some(opened_by) = self.session.transaction else { return };
        let needs = self.session.execution.concurrently_needs;
        let (reason, help) = match opened_by {
            OpenedBy::Tool => (
                "the migration tool runs this file in one",
                needs.unwrap_or("run it outside the migration"),
            ),
            OpenedBy::Batch => (
                "the statements of this file are sent together, which makes them one",
                needs.unwrap_or("put it alone in a migration of its own"),
            ),
            OpenedBy::Begin(_) => ("BEGIN has opened one", "move it after the COMMIT"),
            OpenedBy::Block => ("a DO block is one", "move it out of the block"),
        };
        let begin = match opened_by {
            OpenedBy::Begin(range) => Some(self.locate(range)),
            _ => None,
        };
        self.fail(
            Cause::Transaction,
            format!("{what} cannot run inside a transaction, and {reason}"),
        )
        .help(help)
        .because(begin.as_ref(), "the transaction starts");
    }
}
