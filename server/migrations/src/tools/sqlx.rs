//! sqlx: `N_name.sql`, or golang-migrate's pairs. Only the Rust around them tells it apart.

use super::listing::sample;
use super::{Adapter, Listing, Order, Source, golang_migrate};
use crate::database::dependencies;
use crate::names::{says_migrations, stem_of};
use crate::project::{Folder, resolve};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::{Evidence, NewFile, Sections};

pub(super) struct Sqlx;

fn is_in_rust(folder: &Folder<'_>) -> bool {
    let nearest = folder.above(&["Cargo.toml", "go.mod"]);
    nearest.first().is_some_and(|manifest| manifest.name() == "Cargo.toml")
}

impl Adapter for Sqlx {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        sample(folder).first()?;
        for config in folder.above(&["sqlx.toml"]) {
            let dir = config.value("migrations-dir").or_else(|| config.value("migrations_dir"));
            if resolve(config.dir(), dir.map_or("migrations", |(_, dir)| dir)) == folder.dir {
                return Some(config.evidence("sqlx's config"));
            }
        }
        let is_history = folder.project.ancestors(folder.dir).take(2).any(says_migrations)
            || golang_migrate::GolangMigrate.claim(folder).is_some();
        let used =
            (is_history && is_in_rust(folder)).then(|| dependencies::find(folder, "sqlx"))?;
        used.map(|dependency| dependency.evidence)
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let rule = "sqlx runs only `N_name.sql`, `N_name.up.sql` and `N_name.down.sql`";
        let runs = |version: &str, rest: &str| !version.is_empty() && rest.starts_with('_');
        let mut listing = Listing::of_files(folder, rule, runs);
        listing.pair_downs();
        listing.sorted(Order::Numeric)
    }

    fn tables(&self, folder: &Folder<'_>) -> Vec<String> {
        let configs = folder.above(&["sqlx.toml"]);
        let set = configs.first().and_then(|config| config.value("table-name"));
        vec![set.map_or("_sqlx_migrations", |(_, name)| name).to_owned()]
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let wrapped = !source.text.starts_with("-- no-transaction");
        let opt_out = "keep it alone in a migration whose first line is `-- no-transaction`";
        source.whole(super::one_message(wrapped, opt_out))
    }

    fn opt_out(&self, source: &Source<'_>) -> Option<Vec<NewFile>> {
        source.with_first("-- no-transaction\n")
    }

    fn habits(&self) -> Habits {
        Habits { dir: "migrations", first: Numbering::TIMESTAMP, order: Order::Numeric }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let (stem, plan) =
            (draft.stem()?, draft.plan(draft.command("sqlx migrate run", "--source", "")));
        if !draft.newest().is_some_and(|newest| stem_of(&newest.up).ends_with(".up")) {
            return Ok(plan.with(format!("{stem}.sql"), draft.header()));
        }
        let plan = plan.with(format!("{stem}.up.sql"), draft.header());
        Ok(plan.with(format!("{stem}.down.sql"), draft.down_header()))
    }
}
