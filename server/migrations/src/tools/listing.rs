//! The ways that tools lay migrations out in a folder.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use forewarn_base::{Dialect, Entry, name_of};

use crate::database::engine::Engine;
use crate::names::{
    self, has_ending, has_extension, is_numbered, is_sql, split_digits, stem_of, without_ending,
};
use crate::project::Folder;
use crate::{Flaw, Migration, Skipped};

#[derive(Default)]
pub(crate) struct Listing {
    pub migrations: Vec<Migration>,
    pub skipped: Vec<Skipped>,
    pub flaws: Vec<Flaw>,
    pub unsupported: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// By the version as a number: 9 before 10.
    Numeric,
    /// By the name as text: 10 before 9.
    Text,
}

impl Listing {
    /// The name may still start with its separator.
    pub fn add(&mut self, up: &Path, (version, name): (&str, &str), down: Option<PathBuf>) {
        self.migrations.push(Migration {
            version: version.to_owned(),
            name: name.trim_start_matches(names::SEPARATORS).to_owned(),
            up: up.to_owned(),
            down,
            is_sql: has_extension(up, &["sql", "cql"]),
            repeatable: false,
        });
    }

    pub fn skip(&mut self, path: &Path, reason: impl Into<String>) {
        self.skipped.push(Skipped {
            path: path.to_owned(),
            reason: reason.into(),
            is_mistake: true,
        });
    }

    /// Moves the migrations that a new database does not run to `skipped`.
    pub fn skip_where(&mut self, reason: &str, unused: impl Fn(&Migration) -> bool) {
        let gone = self.migrations.extract_if(.., |migration| unused(migration));
        self.skipped.extend(gone.map(|it| Skipped {
            path: it.up,
            reason: reason.to_owned(),
            is_mistake: false,
        }));
    }

    pub fn sorted(mut self, order: Order) -> Self {
        self.migrations.sort_by(|left, right| match order {
            Order::Numeric => names::compare_naturally(&left.version, &right.version),
            Order::Text => left.up.cmp(&right.up),
        });
        self
    }

    /// One `N_name.sql` for each migration. `runs` is the tool's test of a version and what follows.
    pub fn of_files(folder: &Folder<'_>, rule: &str, runs: impl Fn(&str, &str) -> bool) -> Self {
        let mut listing = Self::default();
        for file in folder.files().iter().filter(|file| is_sql(file)) {
            let (version, rest) = split_digits(stem_of(file));
            if runs(version, rest) {
                listing.add(file, (version, rest), None);
            } else {
                listing.skip(file, rule);
            }
        }
        listing
    }

    /// Makes each `N_name.down.sql` the down file of the migration with the same number.
    pub fn pair_downs(&mut self) {
        let is_down =
            |it: &mut Migration| has_ending(stem_of(&it.up).trim_end_matches('.'), ".down");
        let downs: Vec<Migration> = self.migrations.extract_if(.., is_down).collect();
        let number = |version: &str| version.trim_start_matches('0').to_owned();
        let mut by_number: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, migration) in self.migrations.iter_mut().enumerate() {
            let name = without_ending(&migration.name, ".up").unwrap_or(&migration.name);
            migration.name = name.to_owned();
            by_number.entry(number(&migration.version)).or_default().push(at);
        }
        for down in downs {
            let same = by_number.get(&number(&down.version)).into_iter().flatten();
            let name = without_ending(&down.name, ".down").unwrap_or(&down.name);
            match same.min_by_key(|&&at| self.migrations[at].name != name) {
                Some(&at) => self.migrations[at].down = Some(down.up),
                None => self.skip(&down.up, "it has no up file"),
            }
        }
    }

    /// Where files name an engine, as in `N_name.mysql.up.sql`, keeps those for `dialect`. Such a
    /// file takes the place of one with the same number that names none.
    pub fn keep_for(&mut self, folder: &Folder<'_>, dialect: Dialect) {
        let engine_of = |file: &Path| stem_of(file).split('.').skip(1).find_map(Engine::named);
        if self.migrations.iter().all(|it| engine_of(&it.up).is_none()) {
            return;
        }
        let is_ours = |it: Engine| it.family() == Engine::Modelled(dialect).family();
        let mut chosen: HashMap<(&str, bool), &PathBuf> = HashMap::new();
        let files = numbered(folder, &["sql"]);
        for file in files.iter().filter(|it| engine_of(it).is_none_or(is_ours)) {
            let key = (split_digits(stem_of(file)).0, has_ending(stem_of(file), ".down"));
            let best = chosen.entry(key).or_insert(file);
            *best = if engine_of(file).is_some() { file } else { best };
        }
        self.skip_where("it is for another engine", |it| {
            chosen.get(&(&it.version, false)) != Some(&&it.up)
        });
        for migration in &mut self.migrations {
            migration.down = chosen.get(&(&migration.version, true)).map(|&it| it.clone());
        }
    }

    /// A folder for each migration, holding `up` and perhaps `down`.
    pub fn of_folders(folder: &Folder<'_>, up: &str, down: Option<&str>) -> Self {
        let (project, mut listing) = (folder.project, Self::default());
        for dir in project.subfolders(folder.dir).iter().filter(|it| !name_of(it).starts_with('.'))
        {
            if let Some(file) = project.find(dir, up) {
                let down = down.and_then(|name| project.find(dir, name));
                let parts = name_of(dir).split_once('_').filter(|_| is_numbered(dir));
                listing.add(&file, parts.unwrap_or(split_digits(name_of(dir))), down);
            } else if is_numbered(dir) {
                for file in project.files(dir).iter().filter(|file| is_sql(file)) {
                    listing.skip(file, format!("its folder has no `{up}`"));
                }
            }
        }
        listing
    }

    pub fn not_analysed(tool: &str) -> Self {
        let unsupported = Some(format!("{tool} migrations are not analysed yet"));
        Self { unsupported, ..Self::default() }
    }
}

pub(super) fn numbered(folder: &Folder<'_>, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = folder.project.entries(folder.dir);
    numbered_among(&entries, extensions).map(|it| folder.dir.join(it)).collect()
}

/// A few numbered SQL files from each end: enough to tell a tool by, even if one is half written.
pub(super) fn sample(folder: &Folder<'_>) -> BTreeSet<PathBuf> {
    let entries = folder.project.entries(folder.dir);
    let names = || numbered_among(&entries, &["sql"]);
    names().take(2).chain(names().rev().take(2)).map(|it| folder.dir.join(it)).collect()
}

fn numbered_among<'e>(
    entries: &'e [Entry],
    extensions: &'e [&str],
) -> impl DoubleEndedIterator<Item = &'e str> {
    let names = entries.iter().filter(|it| !it.is_dir).map(|it| it.name.as_str());
    names.filter(|it| !split_digits(it).0.is_empty() && has_extension(Path::new(it), extensions))
}

/// The first subfolder's file of this name.
pub(super) fn first_in_subfolders(folder: &Folder<'_>, name: &str) -> Option<PathBuf> {
    folder.project.subfolders(folder.dir).iter().find_map(|dir| folder.project.find(dir, name))
}
