//! `forewarn.toml`: finding it, and what it says.

mod boundaries;
mod gate;
mod lint;
mod parse;
mod schema;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use boundaries::Boundary;
use forewarn_base::{Finding, Kind, LineIndex, Location, Severity, Snapshot, TextRange};
use forewarn_host::relative;
use forewarn_migrations::{Configured, Settings};
pub(crate) use parse::range;
pub use schema::json_schema;

use crate::rules::{self, INTERNAL_ERROR, INVALID_CONFIG};

/// The config file's name. An open one gets its mistakes as findings.
pub const CONFIG_FILE: &str = "forewarn.toml";

/// The valid settings of one file, and its mistakes. The default stands for no file.
#[derive(Debug, Default)]
pub(crate) struct Config {
    pub(crate) path: PathBuf,
    text: Arc<str>,
    pub(crate) folders: Vec<Folder>,
    /// A rule that is off has no severity.
    severities: HashMap<&'static str, Option<Severity>>,
    /// For the rules that `severities` leaves out.
    kinds: HashMap<Kind, Option<Severity>>,
    pub(crate) lint: forewarn_lint::Settings,
    pub(crate) gate: Option<Arc<forewarn_gate::policy::Settings>>,
    pub(crate) boundaries: Vec<Boundary>,
    pub(crate) mistakes: Vec<Mistake>,
}

/// One `[[migrations]]` entry.
#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) dir: Placed<PathBuf>,
    settings: Settings,
    pub(crate) baseline: Option<Placed<String>>,
    pub(crate) starting_schema: Option<Placed<PathBuf>>,
}

/// A value, and where the config gives it.
#[derive(Debug)]
pub(crate) struct Placed<T> {
    pub(crate) value: T,
    pub(crate) range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mistake {
    location: Location,
    line: usize,
    message: String,
}

impl Config {
    /// The config in `path` or the nearest folder above it.
    pub(crate) fn nearest(files: &dyn Snapshot, path: &Path) -> Self {
        let found = path.ancestors().map(|dir| dir.join(CONFIG_FILE)).find(|it| files.exists(it));
        found.map(|path| Self::read(files, &path)).unwrap_or_default()
    }

    pub(crate) fn read(files: &dyn Snapshot, path: &Path) -> Self {
        let mut config = Self { path: path.to_owned(), ..Self::default() };
        config.lint.path = path.to_owned();
        match files.text(path) {
            Ok(text) => parse::fill(&mut config, files, text),
            Err(cause) => config.reject(TextRange::default(), format!("cannot be read: {cause}")),
        }
        config
    }

    /// The folder that its paths start from, unless there is no file.
    pub(crate) fn dir(&self) -> Option<&Path> {
        self.path.parent()
    }

    pub(crate) fn configured(&self) -> impl Iterator<Item = Configured> {
        self.folders.iter().map(|folder| Configured {
            dir: folder.dir.value.clone(),
            settings: folder.settings,
            path: self.path.clone(),
            line: Some(self.line(folder.dir.range)),
        })
    }

    /// Apart from the other mistakes, because a first migration may yet create the folder.
    pub(crate) fn missing_folders(&self, files: &dyn Snapshot) -> Vec<Mistake> {
        let missing = self.folders.iter().map(|it| &it.dir).filter(|it| !files.exists(&it.value));
        let mistake = |dir: &Placed<PathBuf>| {
            let name = relative(self.dir().unwrap_or(&self.path), &dir.value);
            let message = format!("there is no folder `{name}`; paths start at this file's folder");
            self.mistake(dir.range, message)
        };
        missing.map(mistake).collect()
    }

    /// A rule's severity under this config, or none if it is off.
    pub(crate) fn severity(&self, rule: &str, kind: Kind, default: Severity) -> Option<Severity> {
        // Quieting a kind must not hide that Forewarn could not do its job.
        let is_vital = [INTERNAL_ERROR.id, INVALID_CONFIG.id].contains(&rule);
        let stated = self.severities.get(rule).or(self.kinds.get(&kind).filter(|_| !is_vital));
        stated.copied().unwrap_or((kind != Kind::Style).then_some(default))
    }

    /// Whether `[rules]` has a line for this rule.
    pub(crate) fn names(&self, rule: &str) -> bool {
        self.severities.contains_key(rule)
    }

    pub(crate) fn grade(&self, finding: Finding) -> Option<Finding> {
        let severity = self.severity(finding.rule, finding.kind, finding.severity)?;
        Some(Finding { severity, ..finding })
    }

    pub(crate) fn mistake(&self, range: TextRange, message: String) -> Mistake {
        let location = Location { path: self.path.as_path().into(), range };
        Mistake { location, line: self.line(range), message }
    }

    fn reject(&mut self, range: TextRange, message: String) {
        self.mistakes.push(self.mistake(range, message));
    }

    fn line(&self, range: TextRange) -> usize {
        LineIndex::new(&self.text).line(range.start)
    }
}

impl Mistake {
    pub(crate) fn location(&self) -> &Location {
        &self.location
    }

    /// "forewarn.toml:3: unknown key…", with the path spelt from `base`.
    pub(crate) fn describe(&self, base: &Path) -> String {
        format!("{}:{}: {}", relative(base, &self.location.path), self.line, self.message)
    }

    pub(crate) fn finding(&self) -> Finding {
        let finding =
            rules::on_file(&INVALID_CONFIG, &self.location.path, None, self.message.clone());
        Finding { location: self.location.clone(), ..finding }
    }
}
