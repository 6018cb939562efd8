//! The tables: of the migrations, or else of a file that makes them, or else as the code suggests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_analysis::discover::{Place, Tree};
use forewarn_base::{Dialect, Snapshot};
use forewarn_schema::{Catalog, DataName, Fate};
use serde::{Deserialize, Serialize};

use crate::survey::Survey;
use crate::track::Track;
use crate::{Error, subject};

const SCHEMA_FILES: [&str; 4] = ["schema.sql", "structure.sql", "init.sql", "LATEST.sql"];
const MOST_SCHEMA_FILES: usize = 4;

/// What shows the tables of a project that has no history to replay.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Source {
    Liquibase,
    Models,
    Strings,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Schema {
    pub(super) histories: Vec<History>,
    /// Views too.
    pub(super) tables: Vec<Table>,
    pub(super) supposed_from: Option<Source>,
    /// If all the histories have the same.
    #[serde(skip)]
    pub(super) dialect: Option<Dialect>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct History {
    /// Its folder, or its only file.
    pub(super) dir: String,
    /// "goose, PostgreSQL 17".
    pub(super) summary: String,
    pub(super) migrations: usize,
    /// Its newest migration.
    pub(super) path: String,
    /// False where tables may exist that it does not show.
    pub(super) complete: bool,
    pub(super) not_analysed: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    pub(super) name: String,
    pub(super) columns: Vec<String>,
    /// The tables that its foreign keys point at.
    pub(super) references: Vec<String>,
    pub(super) certain: bool,
    pub(super) view: bool,
    /// Its history's `dir`. Nothing if it is only supposed.
    pub(super) history: Option<String>,
    /// Where it was made.
    #[serde(flatten)]
    pub(super) place: Place,
}

impl Schema {
    pub(super) fn of(
        survey: &Survey<'_>,
        tree: &Tree<'_>,
        is_code: &(dyn Fn(&Path) -> bool + Sync),
    ) -> Result<Self, Error> {
        let is_own = |it: &&(Track, Catalog)| {
            it.0.history.migrations.last().is_some_and(|it| !tree.is_aside(&it.up))
        };
        let mut own = Vec::from_iter(survey.schemas().iter().filter(is_own));
        // A history that starts midway shows less than a file that has the whole schema.
        let is_partial =
            |it: &&(Track, Catalog)| it.0.history.unsupported.is_some() || !it.1.is_complete();
        let mut lone =
            if own.iter().all(is_partial) { schema_files(survey, tree) } else { Vec::new() };
        let most = own.iter().map(|it| it.1.data_names().count()).max().unwrap_or(0);
        lone.retain(|it| it.1.data_names().count() > most);
        if !lone.is_empty() {
            own = lone.iter().collect();
        }
        let histories = own.iter().filter_map(|it| History::of(tree, &it.0, &it.1)).collect();
        own.retain(|it| it.0.history.unsupported.is_none());
        let mut dialects = own.iter().map(|it| it.0.history.target.map(|it| it.dialect));
        let dialect =
            dialects.next().flatten().filter(|first| dialects.all(|it| it == Some(*first)));
        let tables = own.iter().flat_map(|it| tables(tree, Some(&it.0), &it.1)).collect();
        let mut schema = Self { histories, tables, supposed_from: None, dialect };
        for dump in tree.own_named("db/schema.rb") {
            schema.add_rails_dump(tree, dump);
        }
        if schema.tables.is_empty() {
            schema.suppose(tree, survey.code()?, is_code);
        }
        Ok(schema)
    }
}

/// Each as a history of its own. One that cannot be read so is passed over.
fn schema_files(survey: &Survey<'_>, tree: &Tree<'_>) -> Vec<(Track, Catalog)> {
    let paths = survey.files().files_under(survey.root());
    let is_schema = |it: &PathBuf| {
        SCHEMA_FILES.iter().any(|name| it.ends_with(name)) && tree.has(it) && !tree.is_aside(it)
    };
    let session = &mut survey.engine.session();
    let replayed = |path: PathBuf| {
        let found =
            subject::find(&session.files, survey.cwd, &[path], survey.project.overrides.flags)
                .ok()?;
        let track = found.subjects.into_iter().next()?.track;
        let catalog = session.replay(&track).last();
        Some((track, catalog))
    };
    paths.into_iter().filter(is_schema).take(MOST_SCHEMA_FILES).filter_map(replayed).collect()
}

impl History {
    fn of(tree: &Tree<'_>, track: &Track, catalog: &Catalog) -> Option<Self> {
        Some(Self {
            dir: tree.spell(&track.history.dir),
            summary: track.label(),
            migrations: track.history.migrations.len(),
            path: tree.spell(&track.history.migrations.last()?.up),
            complete: catalog.is_complete() && track.history.unsupported.is_none(),
            not_analysed: track.history.unsupported.clone(),
        })
    }
}

/// Those that its migrations make: not a tool's own, nor a platform's.
pub(super) fn tables(tree: &Tree<'_>, track: Option<&Track>, catalog: &Catalog) -> Vec<Table> {
    let table = |name: DataName| {
        let (outline, made) =
            (catalog.table_outline(&name.table)?, catalog.planned(&name, Fate::Dropped)?);
        let parents =
            BTreeSet::from_iter(outline.constraints.into_iter().filter_map(|it| it.references));
        tree.has(&made.location.path).then(|| Table {
            name: name.table.into(),
            columns: outline.columns.into_iter().map(|it| it.name).collect(),
            references: parents.into_iter().collect(),
            certain: outline.is_certain,
            view: outline.is_view,
            history: track.map(|it| tree.spell(&it.history.dir)),
            place: tree.locate(&made.location),
        })
    };
    let names = BTreeSet::from_iter(catalog.data_names().map(|it| it.0));
    names.into_iter().filter_map(|it| table(DataName { table: it, column: None })).collect()
}
