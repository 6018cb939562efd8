//! golang-migrate: `N_name.up.sql` and `N_name.down.sql`, each sent as one message.

use forewarn_base::{Dialect, Execution};

use super::listing::numbered;
use super::source::ALONE;
use super::{Adapter, Listing, Order, Source, is_run_with};
use crate::database::engine::{CASSANDRA, Sign};
use crate::history::RunOptions;
use crate::names::{has_ending, split_digits, stem_of};
use crate::project::Folder;
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::{Evidence, Sections};

pub(super) struct GolangMigrate;

/// Whatever follows `.up.` counts as the extension, so `1_a.up..sql` runs too.
fn is_directed(stem: &str) -> bool {
    let stem = stem.trim_end_matches('.');
    has_ending(stem, ".up") || has_ending(stem, ".down")
}

impl Adapter for GolangMigrate {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        let files = numbered(folder, &["sql", "cql"]);
        let is_ours = |stem: &str| is_directed(stem) && split_digits(stem).1.starts_with('_');
        let ours: Vec<_> = files.iter().filter(|file| is_ours(stem_of(file))).collect();
        let up = ours.iter().find(|file| has_ending(stem_of(file), ".up"))?;
        (ours.len() * 2 >= files.len()).then(|| Evidence::file("names that end in `.up.sql`", up))
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let rule = "golang-migrate runs only `N_name.up.sql` and `N_name.down.sql`";
        let mut listing = Listing::of_files(folder, rule, |version, rest| {
            !version.is_empty() && rest.starts_with('_') && is_directed(rest)
        });
        for file in numbered(folder, &["cql"]) {
            listing.add(&file, split_digits(stem_of(&file)), None);
        }
        listing.pair_downs();
        listing.sorted(Order::Numeric)
    }

    fn engine_signs(&self, folder: &Folder<'_>) -> Vec<Sign> {
        let sign =
            |file| Sign { engine: CASSANDRA, evidence: Evidence::file("`.cql` files", file) };
        numbered(folder, &["cql"]).iter().take(1).map(|file| sign(file.as_path())).collect()
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        let names = super::table_from_variable(folder, "x-migrations-table", "schema_migrations");
        names
            .iter()
            .filter_map(|name| name.split(['&', '"', '\'']).next())
            .map(str::to_owned)
            .collect()
    }

    fn options(&self, folder: &Folder<'_>) -> RunOptions {
        let split = is_run_with(folder, &["x-multi-statement=true"]);
        let no_transaction = is_run_with(folder, &["x-no-tx-wrap=true"]);
        RunOptions { split, no_transaction, ..RunOptions::default() }
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let options = source.history.options;
        source.whole(Execution {
            wrapped: source.dialect() == Some(Dialect::Sqlite) && !options.no_transaction,
            sent_whole: !options.split,
            concurrently_needs: (!options.split).then_some(ALONE),
            ..Execution::default()
        })
    }

    fn habits(&self) -> Habits {
        Habits { dir: "migrations", first: Numbering::Counter(6), order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let stem = draft.stem()?;
        let command =
            format!("migrate -path {} -database \"$DATABASE_URL\" up", draft.dir_argument());
        let mut plan = draft.plan(command).with(format!("{stem}.up.sql"), draft.header());
        if draft.has_downs().unwrap_or(true) {
            plan = plan.with(format!("{stem}.down.sql"), draft.down_header());
        }
        Ok(plan)
    }
}
