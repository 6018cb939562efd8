//! A history together with what the config adds to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Dialect, Finding, Snapshot};
use forewarn_migrations::{Evidence, History, Migration, UnknownDialect};
use forewarn_schema::Environment;

use crate::config::{Config, Folder, Mistake};
use crate::project::Project;
use crate::rules::{self, UNKNOWN_DIALECT};
use crate::squawk::Squawk;

#[derive(Clone)]
pub(crate) struct Track {
    pub(crate) history: History,
    /// The config that grades its findings.
    pub(crate) config: Arc<Config>,
    pub(crate) squawk: Arc<Squawk>,
    /// The last migration that is not to be judged.
    pub(crate) baseline: Option<usize>,
    pub(crate) start: Start,
    /// The folders of a Django project that were asked about. Empty for all of it.
    pub(crate) parts: Vec<PathBuf>,
    /// Settings that do not fit this history.
    pub(crate) mistakes: Vec<Mistake>,
}

/// What the database holds before the first migration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    Empty,
    Dump(PathBuf),
    Unknown,
}

impl Track {
    pub(crate) fn new(files: &dyn Snapshot, project: &Project, mut history: History) -> Self {
        let squawk = Arc::new(adopt_squawk(files, project, &mut history));
        let config = project.config_for(&history.dir).clone();
        let entry = project.configs().find_map(|config| {
            Some((config, config.folders.iter().find(|it| history.is_in(&it.dir.value))?))
        });
        let mut track = Self {
            history,
            config,
            squawk,
            baseline: None,
            start: Start::Empty,
            parts: Vec::new(),
            mistakes: Vec::new(),
        };
        if let Some((config, folder)) = entry {
            track.configure(files, config, folder);
        }
        track
    }

    /// A SQL file that no history runs, as a history of its own on a schema that is not known.
    /// It is read with the tool and engine of `folder`, the history of the files beside it.
    pub(crate) fn alone(
        files: &dyn Snapshot,
        project: &Project,
        path: &Path,
        mut folder: History,
    ) -> Self {
        let squawk = Arc::new(adopt_squawk(files, project, &mut folder));
        folder.dir = path.to_owned();
        folder.migrations = vec![lone_migration(path)].into();
        folder.skipped.retain(|it| it.path == path);
        folder.flaws.clear();
        let config = project.config_for(path).clone();
        Self {
            history: folder,
            config,
            squawk,
            baseline: None,
            start: Start::Unknown,
            parts: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    fn configure(&mut self, files: &dyn Snapshot, config: &Config, folder: &Folder) {
        if let Some(baseline) = &folder.baseline {
            self.baseline = self.find(&baseline.value).map(|it| self.history.cut_after(it));
            if self.baseline.is_none() {
                self.mistakes.push(config.mistake(baseline.range, self.no_such(&baseline.value)));
            }
        }
        if let Some(dump) = &folder.starting_schema {
            self.start = Start::Dump(dump.value.clone());
            if let Err(cause) = files.text(&dump.value) {
                let message = format!("the starting schema cannot be read: {cause}");
                self.mistakes.push(config.mistake(dump.range, message));
            }
        }
    }

    /// The last migration that has this version, or this name for its file or folder.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let wanted = numbers(name);
        self.history.migrations.iter().rposition(|migration| {
            let inside = migration.up.strip_prefix(&self.history.dir).unwrap_or(&migration.up);
            let file_name = migration.up.file_name().unwrap_or_default().to_string_lossy();
            !name.is_empty()
                && (wanted.is_some() && numbers(&migration.version) == wanted
                    || migration.up.ends_with(name)
                    || inside.starts_with(name)
                    || [".sql", ".up.sql"]
                        .iter()
                        .any(|it| file_name.strip_suffix(it) == Some(name)))
        })
    }

    fn no_such(&self, name: &str) -> String {
        let example = self.history.newest().map(|index| &self.history.migrations[index].version);
        match example.filter(|version| !version.is_empty()) {
            Some(version) => {
                format!("there is no migration `{name}`: give a version, such as `{version}`")
            }
            None => format!("there is no migration `{name}`: give the name of one's file"),
        }
    }

    pub(crate) fn is_asked_about(&self, path: &Path) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|dir| path.starts_with(dir))
    }

    /// False for a file that is read on its own.
    pub(crate) fn judges_a_history(&self) -> bool {
        self.start != Start::Unknown
    }

    /// Whether it speaks for a file that it was located by. An unsupported history may list none.
    pub(crate) fn covers(&self, path: &Path) -> bool {
        self.history.position(path).is_some() || self.history.unsupported.is_some()
    }

    /// Whether every finding that this file can draw is within our sight. A file that Flyway shares
    /// lies outside the history's folder, and may draw others on another engine.
    pub(crate) fn judges_fully(&self, path: &Path) -> bool {
        self.history.target.is_some()
            && self.start != Start::Unknown
            && path.starts_with(&self.history.dir)
    }

    pub(crate) fn environment(&self) -> Environment {
        let History { target, tool_tables, supabase, migrations, .. } = &self.history;
        // Counters also start at round numbers, and longer numbers are dates.
        let is_midway = |number: u16| {
            (2..2000).contains(&number) && !number.is_multiple_of(10) && number % 100 != 1
        };
        let first = migrations
            .first()
            .filter(|it| self.start == Start::Empty && it.version.parse().is_ok_and(is_midway));
        Environment {
            target: *target,
            tool_tables: tool_tables.clone(),
            supabase: *supabase,
            starts_midway: first.map(|it| it.up.as_path().into()),
            has_repeatables: migrations.iter().any(|it| it.repeatable),
        }
    }

    /// "goose, PostgreSQL 18 (assumed)".
    pub(crate) fn label(&self) -> String {
        let history = &self.history;
        let engine = match (&history.unsupported, history.target) {
            (Some(reason), _) => format!("not analysed: {reason}"),
            (None, Some(target)) if history.version_is_assumed() => format!("{target} (assumed)"),
            (None, Some(target)) => target.to_string(),
            (None, None) => "unknown dialect".into(),
        };
        format!("{}, {engine}", history.tool)
    }

    /// For reports that have no findings to say it with.
    pub(crate) fn unknown_dialect_note(&self) -> Option<String> {
        let UnknownDialect { reason, help, .. } = self.history.unknown_dialect.as_ref()?;
        Some(format!("The dialect is unknown: {reason}. {help}"))
    }

    /// The one finding that says the dialect is unknown, placed on `path`.
    pub(crate) fn unknown_dialect(&self, files: &dyn Snapshot, path: &Path) -> Option<Finding> {
        let unknown = self.history.unknown_dialect.as_ref()?;
        let message = format!(
            "the dialect is unknown ({}), so only what holds on every engine is reported",
            unknown.reason
        );
        let text = files.text(path).ok();
        let finding = rules::on_file(&UNKNOWN_DIALECT, path, text.as_deref(), message);
        self.config.grade(Finding { help: Some(unknown.help.clone()), ..finding })
    }
}

/// squawk's config, unless the history is for another engine. Its version outranks detection.
fn adopt_squawk(files: &dyn Snapshot, project: &Project, history: &mut History) -> Squawk {
    if history.target.is_some_and(|it| it.dialect != Dialect::Postgres) {
        return Squawk::default();
    }
    let squawk = Squawk::nearest(files, &history.dir);
    let entries = project.overrides.configured.iter().filter(|it| history.dir.starts_with(&it.dir));
    let mut stated = entries.map(|it| &it.settings).chain([&project.overrides.flags]);
    if let (Some(target), Some(version)) = (&mut history.target, squawk.version())
        && stated.all(|it| it.version.is_none())
    {
        target.version = version;
        let (what, path) = ("squawk's `pg_version`".into(), Some(squawk.path.clone()));
        history.version_evidence = Some(Evidence { what, path, line: None });
    }
    squawk
}

fn lone_migration(path: &Path) -> Migration {
    Migration {
        version: String::new(),
        name: String::new(),
        up: path.to_owned(),
        down: None,
        is_sql: true,
        repeatable: false,
    }
}

/// A version's numbers, so that `3` is `0003` and `V1.2` is `1_2`.
fn numbers(version: &str) -> Option<Vec<u128>> {
    version
        .trim_start_matches(['V', 'v'])
        .split(['.', '_', '-'])
        .map(|it| it.parse().ok())
        .collect()
}
