//! One module for each migration tool, behind one trait.

pub(crate) mod alembic;
pub(crate) mod atlas;
mod dbmate;
mod diesel;
pub(crate) mod django;
pub(crate) mod drizzle;
pub(crate) mod flyway;
mod golang_migrate;
mod goose;
mod graph;
mod knex;
pub(crate) mod knexfile;
mod listing;
pub(crate) mod plain;
mod prisma;
pub(crate) mod rails;
mod source;
mod sqlx;
pub(crate) mod supabase;

use forewarn_base::TextRange;
pub(crate) use listing::{Listing, Order};
pub(crate) use source::Source;

use crate::database::engine::Sign;
use crate::database::urls::RUN_FILES;
use crate::database::versions::Server;
use crate::history::RunOptions;
use crate::project::Folder;
use crate::scaffold::{Draft, Habits, Plan, ScaffoldError};
use crate::staging::Manners;
use crate::{Evidence, NewFile, Sections, Tool};

pub(crate) trait Adapter {
    /// Why this folder is this tool's, if it is.
    fn claim(&self, folder: &Folder<'_>) -> Option<Evidence>;

    fn read(&self, folder: &Folder<'_>) -> Listing;

    /// The engines that the tool's own config names.
    fn engine_signs(&self, _folder: &Folder<'_>) -> Vec<Sign> {
        Vec::new()
    }

    /// The servers that the tool's own config runs.
    fn servers(&self, _folder: &Folder<'_>) -> Vec<Server> {
        Vec::new()
    }

    /// The tables in which it records what it has applied.
    fn tables(&self, _folder: &Folder<'_>) -> Vec<String> {
        Vec::new()
    }

    fn options(&self, _folder: &Folder<'_>) -> RunOptions {
        RunOptions::default()
    }

    fn sections(&self, _source: &Source<'_>) -> Sections {
        Sections::default()
    }

    /// The files to write so that no transaction is opened around a section. None if there is no
    /// way, and empty if the tool sees to it unasked.
    fn opt_out(&self, _source: &Source<'_>) -> Option<Vec<NewFile>> {
        Some(Vec::new())
    }

    /// What a fix of the statement at this range must allow for.
    fn manners(&self, _source: &Source<'_>, _statement: TextRange) -> Manners {
        Manners::default()
    }

    fn habits(&self) -> Habits;

    /// The files of a new, empty migration.
    fn plan(&self, draft: &Draft<'_>) -> Result<Plan, ScaffoldError>;
}

pub(crate) fn adapter(tool: Tool) -> &'static dyn Adapter {
    match tool {
        Tool::GolangMigrate => &golang_migrate::GolangMigrate,
        Tool::Dbmate => &dbmate::Dbmate,
        Tool::Goose => &goose::Goose,
        Tool::Flyway => &flyway::Flyway,
        Tool::Sqlx => &sqlx::Sqlx,
        Tool::Diesel => &diesel::Diesel,
        Tool::Prisma => &prisma::Prisma,
        Tool::Drizzle => &drizzle::Drizzle,
        Tool::Supabase => &supabase::Supabase,
        Tool::Atlas => &atlas::Atlas,
        Tool::Alembic => &alembic::Alembic,
        Tool::Django => &django::Django,
        Tool::Rails => &rails::Rails,
        Tool::Knex => &knex::Knex,
        Tool::Plain => &plain::Plain,
    }
}

/// Many tools name files alike, so those with the surest marks are asked first. Flyway is missing
/// because its files decide where the folder starts: see [`flyway::homes`].
const ASKING_ORDER: [Tool; 14] = [
    Tool::Drizzle,
    Tool::Prisma,
    Tool::Diesel,
    Tool::Goose,
    Tool::Dbmate,
    Tool::Supabase,
    Tool::Atlas,
    Tool::Sqlx,
    Tool::GolangMigrate,
    Tool::Alembic,
    Tool::Django,
    Tool::Rails,
    Tool::Knex,
    Tool::Plain,
];

pub(crate) fn detect(folder: &Folder<'_>) -> Option<(Tool, Evidence)> {
    ASKING_ORDER.into_iter().find_map(|tool| Some((tool, adapter(tool).claim(folder)?)))
}

/// A tool's table, under the name that a variable near the folder gives it.
fn table_from_variable(folder: &Folder<'_>, variable: &str, default: &str) -> Vec<String> {
    let files = folder.above(&RUN_FILES);
    let set = files.iter().find_map(|file| file.value(variable));
    vec![set.map_or(default, |(_, name)| name).to_owned()]
}

/// Whether a Makefile, a script or a variable near the folder holds any of these texts.
pub(crate) fn is_run_with(folder: &Folder<'_>, texts: &[&str]) -> bool {
    let files = folder.above(&RUN_FILES);
    files.iter().any(|file| texts.iter().any(|text| file.mention(text).is_some()))
}

/// A file that is sent as one message. `opt_out` tells how to take it out of the tool's transaction.
fn one_message(wrapped: bool, opt_out: &'static str) -> forewarn_base::Execution {
    let concurrently_needs = Some(if wrapped { opt_out } else { source::ALONE });
    forewarn_base::Execution { wrapped, sent_whole: true, concurrently_needs, ..Default::default() }
}
