//! The files that a requirement is likely to change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_analysis::Codebase;
use forewarn_analysis::data::Usage;
use forewarn_analysis::plan::{
    Corpus, Document, NamedData, PastCommit, Ranked, Role, Sources, named_data, rank_without,
};
use forewarn_base::{LineIndex, Snapshot};
use forewarn_gate::policy::quoted;
use forewarn_host::{absolute, relative};
use serde::{Deserialize, Serialize};

use crate::page::Page;
use crate::pools::in_pool;
use crate::review::Intent;
use crate::survey::{Depth, Part, Survey};
use crate::{Error, impact};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Files {
    /// Best first.
    pub(super) files: Vec<File>,
    /// The tables and columns that the requirement names.
    pub(super) data: Vec<Data>,
    /// It calls for a migration, and does not only mention them.
    pub(super) alters_schema: bool,
    pub(super) file_notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct File {
    pub(super) path: String,
    pub(super) tier: u8,
    pub(super) reason: String,
    pub(super) role: Role,
    pub(super) symbols: Vec<Symbol>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Symbol {
    pub(super) name: String,
    pub(super) kind: String,
    pub(super) path: String,
    pub(super) line: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Data {
    pub(super) table: String,
    pub(super) column: Option<String>,
    /// The folder of the migrations that make it.
    pub(super) history: String,
    /// The files that declare its model.
    pub(super) models: Vec<String>,
}

impl Files {
    pub(super) fn of(survey: &Survey<'_>, requirement: &str) -> Result<Self, Error> {
        let (depth, mut file_notes) = (survey.options.depth, Vec::new());
        let code = (depth > Depth::Quick).then(|| survey.code()).transpose()?;
        let commits = match code.map(|_| survey.commits()) {
            Some(Ok(commits)) => commits,
            Some(Err(cause)) => {
                file_notes.push(format!("The ranking has no history to go by, as {cause}."));
                &[]
            }
            None => {
                file_notes.push("A quick plan reads neither the code's structure nor git.".into());
                &[]
            }
        };
        let past = commits.iter();
        let history: Vec<PastCommit<'_>> = past
            .map(|it| PastCommit { id: &it.id, subject: &it.subject, files: &it.files })
            .collect();
        let (histories, named): (Vec<&Path>, Vec<NamedData>) =
            named(survey, code, requirement).into_iter().unzip();
        let (disk, root, cwd, monitor) =
            (survey.files(), survey.root(), survey.cwd, survey.monitor);
        let is_frozen = past_migrations(survey);
        let ranked = in_pool(|| {
            let corpus = Corpus::build(&disk, root, None, &|| monitor.is_cancelled())?;
            let corpus = corpus.without_copy_of(requirement);
            let index = code.map(|it| &it.index);
            let sources = Sources { corpus: &corpus, index, data: &named, history: &history };
            let (most, spell) =
                ([8, 15, 30][depth as usize], |it: &Document| relative(cwd, &it.path));
            Some(rank_without(&is_frozen, requirement, sources, most, &spell))
        });
        let files = ranked.into_iter().flatten().map(|it| File::new(survey, &disk, it)).collect();
        let data = named.into_iter().zip(histories).map(|(it, history)| Data {
            models: it.users.iter().filter(|it| it.1).map(|it| survey.spell(&it.0)).collect(),
            history: survey.spell(history),
            table: it.table,
            column: it.column,
        });
        let schemas = survey.schemas().iter().map(|it| impact::tables(&it.0, &it.1, &[]));
        let alters_schema = Intent::of(requirement, &Vec::from_iter(schemas)).alters_schema;
        Ok(Self { files, data: data.collect(), alters_schema, file_notes })
    }

    /// Those of the first two tiers.
    pub(super) fn likely(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|it| it.tier <= 2)
    }

    /// The folders of the migrations that make the named tables.
    pub(super) fn histories(&self) -> BTreeSet<&str> {
        self.data.iter().map(|it| it.history.as_str()).collect()
    }

    pub(super) fn likely_paths(&self, cwd: &Path) -> Vec<PathBuf> {
        self.likely().map(|it| absolute(cwd, Path::new(&it.path))).collect()
    }
}

/// Tells the migrations, and their tool's side files. A `schema.sql` with no version is none, as it
/// is edited in place.
fn past_migrations<'a>(survey: &'a Survey<'_>) -> impl Fn(&Document) -> bool + Sync + use<'a> {
    let dirs: Vec<&Path> = survey.schemas().iter().map(|it| it.0.history.dir.as_path()).collect();
    let migrations = survey.migration_files();
    move |file| {
        let mut inside = dirs.iter().filter_map(|dir| file.path.strip_prefix(dir).ok());
        inside.any(|name| {
            let has_version = name.as_os_str().as_encoded_bytes().iter().any(u8::is_ascii_digit);
            has_version && (file.role == Role::Migration || migrations.contains(&*file.path))
        })
    }
}

/// Each with its history's folder.
fn named<'a>(
    survey: &'a Survey<'_>,
    code: Option<&Codebase>,
    requirement: &str,
) -> Vec<(&'a Path, NamedData)> {
    let migrations = survey.migration_files();
    let mut all = Vec::new();
    for (track, catalog) in survey.schemas() {
        let tables = impact::tables(track, catalog, &[]);
        let mut named = named_data(requirement, tables.iter(), &[]);
        if let Some(code) = code.filter(|_| !named.is_empty()) {
            let usage = in_pool(|| Usage::of(code, &tables, &|it| !migrations.contains(it)));
            named = named_data(requirement, tables.iter(), &usage.uses);
        }
        all.extend(named.into_iter().map(|it| (track.history.dir.as_path(), it)));
    }
    all
}

impl File {
    fn new(survey: &Survey<'_>, disk: &dyn Snapshot, ranked: Ranked) -> Self {
        let Ranked { path, role, tier, reason, symbols } = ranked;
        let lines = LineIndex::new(&disk.text(&path).unwrap_or_default());
        let path = survey.spell(&path);
        let symbols = symbols.into_iter().map(|it| Symbol {
            name: it.name,
            kind: it.kind.into(),
            path: path.clone(),
            line: lines.line(it.offset),
        });
        Self { symbols: symbols.collect(), path, tier, reason, role }
    }
}

impl Part for Files {
    fn write(&self, page: &mut Page) {
        page.heading("Files to change");
        if self.files.is_empty() && (self.data.is_empty() || !self.alters_schema) {
            page.paragraph(
                "No file matches the requirement. Name something as the code does: a function, a \
                 route, a table or a file.",
            );
            return;
        }
        page.list(self.files.iter().map(|it| {
            let line = it.symbols.first().map(|it| format!(":{}", it.line)).unwrap_or_default();
            format!("`{}{line}` (tier {}): {}", it.path, it.tier, it.reason)
        }));
        if self.alters_schema && !self.data.is_empty() {
            page.paragraph(format!(
                "To change a table, add a migration in {}, and edit none that has run.",
                quoted(self.histories())
            ));
        }
    }
}
