//! Flyway: `V1.2__name.sql` in a tree of folders, with repeatable, baseline and undo files.

mod config;
mod layout;
mod naming;

use std::path::{Path, PathBuf};

use config::Config;
use forewarn_base::{Dialect, Execution, Needs, TextRange, Version, name_of, shell_word};
use layout::Layout;
pub(crate) use layout::{Splits, homes};
use naming::{Kind, Naming, is_callback};

use super::source::is_concurrent;
use super::{Adapter, Listing, Order, Source};
use crate::database::engine::Sign;
use crate::database::urls;
use crate::document::Document;
use crate::history::RunOptions;
use crate::names::{compare_naturally, is_sql};
use crate::project::{Folder, parent_of};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::staging::Manners;
use crate::{Evidence, Migration, Sections};

pub(super) struct Flyway;

const LOCK_SETTINGS: [&str; 4] = [
    "transactional.lock",
    "transactional-lock",
    "transactionalLock",
    "postgresqlTransactionalLock",
];

fn config_of(folder: &Folder<'_>) -> Config {
    Config::near(folder.project, folder.dir)
}

pub(crate) fn runs_out_of_order(folder: &Folder<'_>) -> bool {
    config_of(folder).value(&["outOfOrder", "out-of-order"]) == Some("true")
        || super::is_run_with(folder, &["outOfOrder=true", "FLYWAY_OUT_OF_ORDER=true"])
}

fn versioned(files: &[PathBuf], naming: &Naming) -> Listing {
    let (mut listing, mut undos) = (Listing::default(), Vec::new());
    for file in files {
        match naming.parse(file) {
            Some(name) if name.kind == Kind::Repeatable => {}
            Some(name) if name.kind == Kind::Undo => undos.push((file, name.version)),
            Some(name) => listing.add(file, (name.version, name.description), None),
            None if is_sql(file) && !is_callback(file) => {
                let example = format!("{}1{}name.sql", naming.prefix, naming.separator);
                listing.skip(file, format!("Flyway runs only names like `{example}`"));
            }
            None => {}
        }
    }
    for (file, version) in undos {
        add_undo(&mut listing, file, version);
    }
    listing.sorted(Order::Numeric)
}

fn repeatable(files: &[PathBuf], naming: &Naming) -> impl Iterator<Item = Migration> {
    let mut listing = Listing::default();
    for file in files {
        if let Some(name) = naming.parse(file).filter(|name| name.kind == Kind::Repeatable) {
            listing.add(file, ("", name.description), None);
        }
    }
    // Flyway compares descriptions, in which it has turned underscores into spaces.
    listing.migrations.sort_by_cached_key(|migration| migration.name.replace('_', " "));
    listing.migrations.into_iter().map(|migration| Migration { repeatable: true, ..migration })
}

/// A new database runs the newest baseline in place of the versioned files up to its version.
fn start_from_baseline(listing: &mut Listing, naming: &Naming) {
    let is_baseline =
        |it: &&Migration| naming.parse(&it.up).is_some_and(|name| name.kind == Kind::Baseline);
    let Some(baseline) = listing.migrations.iter().rfind(is_baseline).cloned() else { return };
    let reason = format!("a new database starts from the baseline {}", name_of(&baseline.up));
    listing.skip_where(&reason, |it| {
        it.up != baseline.up && compare_naturally(&it.version, &baseline.version).is_le()
    });
}

fn add_undo(listing: &mut Listing, file: &Path, version: &str) {
    let mut all = listing.migrations.iter_mut();
    match all.find(|it| compare_naturally(&it.version, version).is_eq()) {
        Some(migration) => migration.down = Some(file.to_owned()),
        None => listing.skip(file, "it undoes a version that is not there"),
    }
}

/// Whether Flyway knows that a statement cannot run in a transaction.
fn needs_no_transaction(source: &Source<'_>, start: &str) -> bool {
    const POSTGRES: &str = "VACUUM |DISCARD ALL |ALTER SYSTEM |CREATE DATABASE |DROP DATABASE |\
        CREATE TABLESPACE |DROP TABLESPACE |CREATE SUBSCRIPTION |DROP SUBSCRIPTION |\
        REINDEX SCHEMA |REINDEX DATABASE |REINDEX SYSTEM ";
    if source.dialect() == Some(Dialect::Sqlite) {
        return start.starts_with("PRAGMA FOREIGN_KEYS ");
    }
    let is_old = source.history.target.is_some_and(|target| target.version < Version(12, 0, 0));
    is_concurrent(start)
        || POSTGRES.split('|').any(|it| start.starts_with(it))
        || (is_old && start.starts_with("ALTER TYPE ") && start.contains(" ADD VALUE "))
}

/// `executeInTransaction` in `FILE.sql.conf`.
fn script_setting(source: &Source<'_>) -> Option<bool> {
    let path = source.path.with_file_name(format!("{}.conf", name_of(source.path)));
    let file = Document { text: source.snapshot.text(&path).ok()?, path };
    file.value("executeInTransaction")?.1.parse().ok()
}

/// Flyway refuses a file that mixes the two kinds of statement, unless `mixed` is set. Such a file
/// counts as wrapped, so that the statement which cannot be there is the one that fails.
fn is_wrapped(source: &Source<'_>) -> bool {
    let options = source.history.options;
    let starts = source.statement_starts();
    let outside = starts.iter().filter(|start| needs_no_transaction(source, start)).count();
    !(options.no_transaction || (outside > 0 && (options.mixed || outside == starts.len())))
}

impl Adapter for Flyway {
    /// Flyway is found by [`homes`], before its folder is known.
    fn claim(&self, _folder: &Folder<'_>) -> Option<Evidence> {
        None
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let (project, config) = (folder.project, config_of(folder));
        let (naming, splits) = (&Naming::of(&config), &Splits::default());
        let layout = Layout { project, naming, splits, locations: config.locations(project) };
        let files = layout.files(folder.dir);
        let mut listing = versioned(&files, naming);
        start_from_baseline(&mut listing, naming);
        listing.migrations.extend(repeatable(&files, naming));
        listing
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let config = config_of(folder);
        let own = config.files.iter().filter(|file| !file.name().starts_with("application"));
        let mut signs = own.map(|file| urls::on_lines(config::lines(file)));
        signs.find(|signs| !signs.is_empty()).unwrap_or_default()
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        // Each of Spring's profiles may name another.
        let config = config_of(folder);
        let lines = config.files.iter().flat_map(config::lines);
        let named: Vec<String> =
            lines.filter_map(|it| it.value("table")).map(str::to_owned).collect();
        if named.is_empty() { vec!["flyway_schema_history".to_owned()] } else { named }
    }

    fn options(&self, folder: &Folder<'_>) -> RunOptions {
        let config = config_of(folder);
        RunOptions {
            split: true,
            no_transaction: config.value(&["executeInTransaction", "execute-in-transaction"])
                == Some("false"),
            mixed: config.value(&["mixed"]) == Some("true"),
            locks_in_transaction: config.value(&LOCK_SETTINGS) != Some("false"),
        }
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let wrapped = script_setting(source).unwrap_or_else(|| is_wrapped(source));
        let needs = "keep it in a migration with no ordinary statement, with Flyway's \
                     `postgresql.transactional.lock` set to false";
        source.whole(Execution {
            wrapped,
            sent_whole: false,
            concurrently_needs: wrapped.then_some(needs),
            ..Execution::default()
        })
    }

    fn manners(&self, source: &Source<'_>, _statement: TextRange) -> Manners {
        let RunOptions { no_transaction, mixed, locks_in_transaction, .. } = source.history.options;
        let caveat =
            (Needs::NoTransaction, "set Flyway's `postgresql.transactional.lock` to false");
        let (isolates, caveat) =
            (!no_transaction && !mixed, locks_in_transaction.then_some(caveat));
        Manners { isolates, caveat, ..Manners::default() }
    }

    fn habits(&self) -> Habits {
        let dir = "src/main/resources/db/migration";
        Habits { dir, first: Numbering::Counter(1), order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let Naming { prefix, separator, .. } = Naming::of(&config_of(&draft.folder));
        let rest = format!("{}{separator}{}.sql", draft.version()?, draft.name);
        let own = |it: &&Migration| !it.repeatable && it.up.starts_with(draft.folder.dir);
        let beside = draft
            .history
            .migrations
            .iter()
            .rfind(own)
            .map_or(draft.folder.dir, |it| parent_of(&it.up));
        let location = shell_word(&format!("-locations=filesystem:{}", draft.relative_dir()));
        let plan = draft.plan(format!("flyway {location} migrate"));
        let plan = plan.with(beside.join(format!("{prefix}{rest}")), draft.header());
        Ok(match draft.has_downs() {
            Some(true) => plan.with(beside.join(format!("U{rest}")), draft.down_header()),
            _ => plan,
        })
    }
}
