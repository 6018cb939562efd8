//! Pragmas and transactions.

use forewarn_base::{Location, TextRange};
use forewarn_sql::ast::{Maintenance, MaintenanceKind, Setting, Transaction};
use smol_str::SmolStr;

use super::copies::Selection;
use crate::catalog::{Catalog, Id};
use crate::effects::{Cause, EffectKind};
use crate::replay::{Context, OpenedBy};

/// What lasts from one statement of a migration to the next.
#[derive(Default)]
pub(crate) struct State {
    /// What this migration has set `foreign_keys` to.
    foreign_keys: Option<bool>,
    /// A `PRAGMA foreign_keys = OFF` that did nothing.
    pub(super) ignored_pragma: Option<Location>,
    pub(super) defers_keys: bool,
    savepoints: Vec<Savepoint>,
    /// A BEGIN was refused, and its COMMIT is the same mistake.
    refused_begin: bool,
    /// The relation names that this migration brought in, and that no running code can know.
    pub(super) passing_names: Vec<SmolStr>,
    /// The name that each renamed table had before this migration.
    pub(super) former_names: Vec<(Id, SmolStr)>,
    pub(super) selections: Vec<Selection>,
    /// A rebuilt table, and columns that were unique in the one that its rows came from.
    pub(super) copied_keys: Vec<(Id, Vec<SmolStr>)>,
}

/// Settings that outlive their migration, as the next one tends to get the same connection.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pragmas {
    foreign_keys: bool,
    pub(super) legacy_alter_table: bool,
    pub(super) writable_schema: bool,
}

struct Savepoint {
    name: String,
    catalog: Catalog,
    opens_transaction: bool,
}

impl Context<'_> {
    /// Whether foreign keys are enforced. None where we cannot tell.
    pub(super) fn enforces_keys(&self) -> Option<bool> {
        let lingering = self.catalog.pragmas.foreign_keys.then_some(true);
        self.session
            .sqlite
            .foreign_keys
            .or(self.session.execution.sqlite.foreign_keys)
            .or(lingering)
    }

    /// Whether a later statement of the file starts with these words.
    pub(super) fn is_followed_by(&self, start: &[&[&str]]) -> bool {
        let rest = self.words(TextRange::new(self.range.end, self.text.len()));
        rest.split(|it| it.is(";")).any(|statement| {
            let mut words = statement.iter().filter(|it| !it.is_any(&["=", "("]));
            start.iter().all(|wanted| words.next().is_some_and(|it| it.is_any(wanted)))
        })
    }
}

pub(super) fn pragma(cx: &mut Context<'_>, pragma: &Setting) {
    let Some(value) = pragma.values.first().map(|it| it.to_lowercase()) else { return };
    let is_on = ["on", "true", "yes"].contains(&value.as_str())
        || value.parse::<u32>().is_ok_and(|it| it != 0);
    let in_transaction = cx.session.transaction.is_some();
    match pragma.name.as_str() {
        "foreign_keys" if in_transaction => {
            cx.emit(EffectKind::Idles("`PRAGMA foreign_keys` does nothing inside a transaction"));
            if !is_on {
                cx.session.sqlite.ignored_pragma = Some(cx.here());
            }
        }
        "foreign_keys" => {
            (cx.session.sqlite.foreign_keys, cx.catalog.pragmas.foreign_keys) = (Some(is_on), is_on)
        }
        "defer_foreign_keys" => cx.session.sqlite.defers_keys = is_on && in_transaction,
        "legacy_alter_table" => cx.catalog.pragmas.legacy_alter_table = is_on,
        "writable_schema" => cx.catalog.pragmas.writable_schema = is_on,
        "synchronous" => cx.forbid_transaction("`PRAGMA synchronous`"),
        // The connection may have chosen that mode already, and then nothing changes.
        "journal_mode" if value == "wal" && in_transaction => {
            let message =
                "it fails inside a transaction, unless the database is in WAL mode already";
            cx.emit(EffectKind::MayFail { message: message.to_owned() })
                .help("set the journal mode where the database is opened");
        }
        _ => {}
    }
}

pub(super) fn maintenance(cx: &mut Context<'_>, statement: &Maintenance) {
    if statement.kind == MaintenanceKind::Vacuum {
        return cx.forbid_transaction("VACUUM");
    }
    // REINDEX also takes a collation, which the application may have defined.
    for target in statement.targets.iter().filter(|_| statement.kind == MaintenanceKind::Analyze) {
        let is_schema = ["main", "temp"].iter().any(|it| target.name.text.eq_ignore_ascii_case(it));
        if !is_schema && cx.find_index(target).is_none() {
            cx.relation(target);
        }
    }
}

pub(super) fn transaction(cx: &mut Context<'_>, command: Transaction) {
    match command {
        Transaction::Begin => begin(cx),
        Transaction::Commit | Transaction::Rollback => end(cx, command),
        Transaction::Savepoint | Transaction::RollbackToSavepoint => savepoint(cx, command),
    }
}

fn begin(cx: &mut Context<'_>) {
    if cx.session.transaction.is_none() {
        return cx.control_transaction(Transaction::Begin);
    }
    let by_tool = cx.session.transaction == Some(OpenedBy::Tool);
    cx.forbid_transaction("BEGIN");
    if let Some(effect) = cx.effects.last_mut() {
        effect.help(if by_tool {
            "leave out BEGIN and COMMIT"
        } else {
            "COMMIT first, or use SAVEPOINT"
        });
    }
    cx.session.sqlite.refused_begin = true;
}

fn end(cx: &mut Context<'_>, command: Transaction) {
    if std::mem::take(&mut cx.session.sqlite.refused_begin) {
        return;
    }
    // `COMMIT; ...; BEGIN` is the known way out of a runner's transaction and back into it.
    let begins_again = cx.is_followed_by(&[&["begin"]]);
    match cx.session.transaction {
        None if !begins_again => {
            cx.fail(Cause::Transaction, "no transaction is open")
                .help("BEGIN first, or leave it out");
        }
        Some(OpenedBy::Tool) if !begins_again => {
            let message = "it ends the migration tool's transaction, whose own COMMIT then fails";
            cx.fail(Cause::Transaction, message).help("leave it out, or BEGIN again afterwards");
        }
        _ => {}
    }
    cx.control_transaction(command);
    cx.session.sqlite.savepoints.clear();
    cx.session.sqlite.defers_keys = false;
}

fn savepoint(cx: &mut Context<'_>, command: Transaction) {
    let words = cx.words(cx.range);
    let (Some(verb), Some(last)) = (words.first(), words.last()) else { return };
    let name = last.text.trim_matches(['"', '`', '\'', '[', ']']).to_lowercase();
    if verb.is("savepoint") {
        let opens_transaction = cx.session.transaction.is_none();
        if opens_transaction {
            cx.control_transaction(Transaction::Begin);
        }
        let catalog = cx.catalog.clone();
        return cx.session.sqlite.savepoints.push(Savepoint { name, catalog, opens_transaction });
    }
    let savepoints = &mut cx.session.sqlite.savepoints;
    let Some(at) = savepoints.iter().rposition(|it| it.name == name) else {
        cx.fail(Cause::Transaction, format!("there is no savepoint `{name}`"));
        return;
    };
    if command == Transaction::RollbackToSavepoint {
        savepoints.truncate(at + 1);
        *cx.catalog = savepoints[at].catalog.clone();
    } else if savepoints.split_off(at)[0].opens_transaction {
        end(cx, Transaction::Commit);
    }
}
