//! Diesel: a folder for each migration, with `up.sql` and `down.sql`.

use forewarn_base::{name_of, with_line_ends_of};

use super::listing::first_in_subfolders;
use super::{Adapter, Listing, Order, Source};
use crate::database::dependencies;
use crate::names::{is_numbered, split_digits};
use crate::project::{Folder, parent_of};
use crate::scaffold::{Draft, Habits, Numbering, Plan, ScaffoldError};
use crate::{Evidence, NewFile, Sections};

pub(super) struct Diesel;

/// Hasura has the same layout, and numbers it in milliseconds.
const HASURA_DIGITS: usize = 13;

fn opts_out(source: &Source<'_>) -> Option<bool> {
    let text = source.snapshot.text(&source.path.with_file_name("metadata.toml")).ok()?;
    Some(!text.parse::<toml::Table>().ok()?.get("run_in_transaction")?.as_bool()?)
}

impl Adapter for Diesel {
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence> {
        let up = first_in_subfolders(folder, "up.sql")?;
        let config =
            folder.above(&["diesel.toml"]).first().map(|it| it.evidence("Diesel's config"));
        let used = || dependencies::find(folder, "diesel").map(|dependency| dependency.evidence);
        let digits = split_digits(name_of(parent_of(&up))).0.len();
        let layout = (is_numbered(parent_of(&up)) && digits != HASURA_DIGITS)
            .then(|| Evidence::file("folders that hold `up.sql`", &up));
        config.or_else(used).or(layout)
    }

    fn read(&self, folder: &Folder<'_>) -> Listing {
        let mut listing = Listing::of_folders(folder, "up.sql", Some("down.sql"));
        listing.migrations.sort_by_cached_key(|migration| {
            name_of(parent_of(&migration.up)).split('_').next().map(|it| it.replace('-', ""))
        });
        listing
    }

    fn tables(&self, _folder: &Folder<'_>) -> Vec<String> {
        vec!["__diesel_schema_migrations".to_owned()]
    }

    fn sections(&self, source: &Source<'_>) -> Sections {
        let wrapped = opts_out(source) != Some(true);
        let opt_out = "keep it alone in a migration whose `metadata.toml` says \
                       `run_in_transaction = false`";
        source.whole(super::one_message(wrapped, opt_out))
    }

    fn opt_out(&self, source: &Source<'_>) -> Option<Vec<NewFile>> {
        let path = source.path.with_file_name("metadata.toml");
        let old = source.snapshot.text(&path).unwrap_or_default();
        let others = old
            .split_inclusive('\n')
            .filter(|it| !it.trim_start().starts_with("run_in_transaction"));
        let like = if old.is_empty() { source.text } else { &old };
        let text =
            with_line_ends_of(like, "run_in_transaction = false\n") + &others.collect::<String>();
        Some(vec![NewFile { path, text }])
    }

    fn habits(&self) -> Habits {
        let first = Numbering::Clock("0000-00-00-000000-0000");
        Habits { dir: "migrations", first, order: Order::Text }
    }

    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError> {
        let command = draft.command("diesel migration run", "--migration-dir", "");
        let stem = draft.stem()?;
        let plan = draft.plan(command).with(format!("{stem}/up.sql"), draft.header());
        Ok(match draft.has_downs() {
            Some(false) => plan,
            _ => plan.with(format!("{stem}/down.sql"), draft.down_header()),
        })
    }
}
