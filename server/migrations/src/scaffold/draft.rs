//! What each tool's module needs in order to lay out a new migration.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Dialect, name_of, shell_word};
use jiff::Timestamp;

use super::numbering::{self, Numbering};
use super::{Plan, ScaffoldError, offers};
use crate::names::{SEPARATORS, compare_naturally, split_version};
use crate::project::{Folder, shown};
use crate::tools::{self, Order};
use crate::{History, Migration};

/// What a tool does where there is no folder to copy from.
pub(crate) struct Habits {
    pub dir: &'static str,
    pub first: Numbering,
    pub order: Order,
}

pub(crate) struct Draft<'a> {
    pub folder: Folder<'a>,
    pub history: &'a History,
    /// The description in snake case.
    pub name: String,
    pub now: Timestamp,
}

/// How many of the last migrations show what the folder's conventions are today.
const RECENT: usize = 10;

impl Draft<'_> {
    fn habits(&self) -> Habits {
        tools::adapter(self.history.tool).habits()
    }

    /// Newest first.
    fn recent(&self) -> impl Iterator<Item = &Migration> {
        self.history.migrations.iter().rev().filter(|it| !it.repeatable).take(RECENT)
    }

    /// The last numbered migration, or else the last.
    pub fn newest(&self) -> Option<&Migration> {
        self.recent().find(|it| !it.version.is_empty()).or_else(|| self.recent().next())
    }

    pub fn newest_text(&self) -> Option<Arc<str>> {
        Some(self.folder.project.read(&self.newest()?.up)?.text)
    }

    /// Whether the folder keeps down files, if it has any migration to tell by.
    pub fn has_downs(&self) -> Option<bool> {
        self.newest().map(|_| self.recent().any(|migration| migration.down.is_some()))
    }

    /// The name of a migration's file, or of its folder if it has one.
    fn entry_of<'m>(&self, migration: &'m Migration) -> &'m str {
        migration.up.ancestors().find(|it| it.parent() == Some(self.folder.dir)).map_or("", name_of)
    }

    fn highest_version(&self) -> Option<&str> {
        let versions = self.history.migrations.iter().map(|migration| migration.version.as_str());
        let mut numbers = versions.filter(|it| !it.is_empty() && split_version(it).1.is_empty());
        let highest = match self.habits().order {
            // Diesel ignores dashes, so a dashed date may follow a plain one.
            Order::Text if self.history.tool == crate::Tool::Diesel => numbers.next_back(),
            _ => numbers.max_by(|left, right| compare_naturally(left, right)),
        };
        // `0_init` and `00000000000000_diesel_initial_setup` are baselines, and start no count.
        let uses_clock = matches!(self.habits().first, Numbering::Clock(_));
        highest.filter(|it| {
            !(uses_clock && matches!(it.len(), 1 | 14) && it.trim_matches('0').is_empty())
        })
    }

    /// The next version that no file in the folder has, even one that the tool skips.
    pub fn version(&self) -> Result<String, ScaffoldError> {
        let recent: Vec<&str> = self.recent().map(|migration| migration.version.as_str()).collect();
        let mut version = match self.highest_version() {
            Some(highest) => numbering::after(numbering::usual_shape(highest, &recent), self.now),
            None if self.newest().is_some() && self.history.tool == crate::Tool::Plain => {
                return Err(ScaffoldError::new(format!(
                    "the files in {} have no numbers, so nothing says which runs last: number \
                     them, or name the new file by hand",
                    self.shown(self.folder.dir)
                )));
            }
            None => self.habits().first.first(self.now),
        };
        let entries = self.folder.project.entries(self.folder.dir);
        while entries.iter().any(|entry| split_version(&entry.name).0 == version) {
            version = numbering::after(&version, self.now);
        }
        Ok(version)
    }

    /// `VERSION_name`, checked to run after everything that is there.
    pub fn stem(&self) -> Result<String, ScaffoldError> {
        let separator = self.newest().filter(|it| !it.version.is_empty()).and_then(|newest| {
            let rest = self.entry_of(newest).strip_prefix(&newest.version)?;
            let separator = rest.strip_suffix(rest.trim_start_matches(SEPARATORS))?;
            Some(separator).filter(|it| !it.is_empty() && !newest.name.is_empty())
        });
        let stem = format!("{}{}{}", self.version()?, separator.unwrap_or("_"), self.name);
        let last = self.recent().next().map(|migration| self.entry_of(migration));
        match last.filter(|last| self.habits().order == Order::Text && stem.as_str() < *last) {
            None => Ok(stem),
            Some(last) => Err(ScaffoldError::new(format!(
                "{} orders names as text, so `{stem}` would run before `{last}`: pad the older \
                 numbers with zeros, in the folder and in each database's record of them, or name \
                 the new migration by hand",
                self.history.tool.title()
            ))),
        }
    }

    /// One line that names the dialect and its usual types.
    pub fn about(&self) -> String {
        let Some(target) = self.history.target else {
            return match &self.history.unknown_dialect {
                Some(_) => {
                    "The database is not known. Set its dialect in forewarn.toml.".to_owned()
                }
                None => format!("Write {} here.", self.name.replace('_', " ")),
            };
        };
        let types = match target.dialect {
            Dialect::Postgres => "BIGINT, TEXT, BOOLEAN, NUMERIC, TIMESTAMPTZ, JSONB, UUID",
            Dialect::MySql | Dialect::MariaDb => {
                "BIGINT, VARCHAR(255), TEXT, BOOLEAN, DECIMAL, DATETIME(6), JSON"
            }
            Dialect::Sqlite => "INTEGER, REAL, TEXT (also for dates and JSON), BLOB",
        };
        format!("{}. Types: {types}.", target.dialect)
    }

    pub fn header(&self) -> String {
        format!("-- {}\n\n", self.about())
    }

    pub fn down_header(&self) -> String {
        format!("-- Undo {}.\n\n", self.name.replace('_', " "))
    }

    pub fn shown(&self, path: &Path) -> String {
        shown(self.folder.project.root, path)
    }

    fn run_in(&self) -> &Path {
        offers::project_dir(self.folder.project, self.folder.dir)
    }

    /// The folder, from where the command is run.
    pub fn relative_dir(&self) -> String {
        shown(self.run_in(), self.folder.dir)
    }

    pub fn dir_argument(&self) -> String {
        shell_word(&self.relative_dir())
    }

    /// A command that names the folder with `flag`, unless it is the tool's default.
    pub fn command(&self, start: &str, flag: &str, end: &str) -> String {
        let is_default = self.relative_dir() == self.habits().dir;
        let folder =
            if is_default { String::new() } else { format!(" {flag} {}", self.dir_argument()) };
        format!("{start}{folder} {end}").trim_end().to_owned()
    }

    /// A plan with no files yet.
    pub fn plan(&self, apply_command: String) -> Plan {
        Plan {
            dir: self.history.dir.clone(),
            tool: self.history.tool,
            target: self.history.target,
            create: Vec::new(),
            update: Vec::new(),
            apply_command,
            run_in: self.run_in().to_owned(),
            notes: Vec::new(),
        }
    }
}
