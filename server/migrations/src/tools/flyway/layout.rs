//! Which folders make up one Flyway history. Flyway searches subfolders and takes several locations.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use forewarn_base::name_of;

use super::config::Config;
use super::naming::{Kind, Naming};
use crate::Tool;
use crate::database::engine::Engine;
use crate::names::{self, compare_naturally, is_numbered, is_sql, says_migrations};
use crate::project::{Project, parent_of};

/// Bounds the search, and so ends it at a link that loops.
const MAX_DEPTH: usize = 6;

fn is_engine(dir: &Path) -> bool {
    Engine::of_folder(dir).is_some()
}

fn is_shared(dir: &Path) -> bool {
    ["common", "shared"].contains(&name_of(dir))
}

/// Flyway still runs what has been moved to a subfolder to keep the list short.
fn is_old(dir: &Path) -> bool {
    ["archive", "archived", "old"].contains(&name_of(dir))
}

/// For each folder seen so far, its subfolders that are histories of their own.
#[derive(Default)]
pub(crate) struct Splits(RefCell<HashMap<PathBuf, HashSet<PathBuf>>>);

/// The histories that the Flyway files in `dir` belong to, if its files are Flyway's.
/// `asked` is the folder that is being searched.
pub(crate) fn homes(
    project: &Project<'_>,
    dir: &Path,
    asked: &Path,
    splits: &Splits,
) -> Option<Vec<PathBuf>> {
    let chosen = project.overrides.tool(dir).map(|(tool, _)| tool);
    let entries = project.entries(dir);
    let names = entries.iter().filter(|it| !it.is_dir).map(|it| Path::new(&it.name));
    let files: Vec<&Path> = names.filter(|it| is_sql(it)).collect();
    if files.is_empty() || chosen.is_some_and(|tool| tool != Tool::Flyway && asked.starts_with(dir))
    {
        return None;
    }
    let config = Config::near(project, dir);
    let naming = Naming::of(&config);
    let (ours, others): (Vec<&Path>, Vec<_>) =
        files.iter().partition(|it| naming.parse(it).is_some());
    if ours.is_empty() || ours.len() < others.iter().filter(|it| is_numbered(it)).count() {
        return None;
    }
    let layout = Layout { project, naming: &naming, splits, locations: config.locations(project) };
    let stated = (chosen == Some(Tool::Flyway) && asked != project.root).then_some(asked);
    let home = layout.narrow(layout.top(dir, stated), dir);
    Some(layout.users_of(home))
}

pub(super) struct Layout<'a> {
    pub project: &'a Project<'a>,
    pub naming: &'a Naming,
    pub splits: &'a Splits,
    /// Each group is one `locations` setting.
    pub locations: Vec<Vec<PathBuf>>,
}

impl Layout<'_> {
    /// The folder that Flyway is most likely pointed at.
    fn top<'p>(&self, dir: &'p Path, stated: Option<&Path>) -> &'p Path {
        let above = || self.project.ancestors(dir).take(MAX_DEPTH);
        let is_named = |it: &Path| {
            self.project.overrides.names(it)
                || self.locations.iter().flatten().any(|known| known == it)
        };
        let is_usual = |it: &Path| {
            (says_migrations(it) && self.holds_no_project(it)) || name_of(it) == "flyway"
        };
        // Releases and their parts: `3.1.0/ddl`, `v2`, `2024/01`.
        let is_part = |it: &Path| {
            let name = name_of(it).to_lowercase();
            name.trim_start_matches('v').starts_with(|it: char| it.is_ascii_digit())
                || ["ddl", "dml", "data", "versioned", "repeatable", "views", "functions"]
                    .contains(&name.as_str())
        };
        (above().find(|it| is_engine(it) && self.holds_no_project(it) || is_named(it)))
            .or_else(|| above().find(|it| is_usual(it)))
            .or_else(|| above().find(|it| Some(*it) == stated))
            .or_else(|| above().find(|it| !is_part(it)))
            .unwrap_or(dir)
    }

    /// A module called `db-migrations` has its migrations deeper down, and build output beside them.
    fn holds_no_project(&self, dir: &Path) -> bool {
        !["src", "pom.xml", "build.gradle", ".git"].iter().any(|name| self.project.has(dir, name))
    }

    /// The history in `top` that holds `dir`, where `top` holds several.
    fn narrow<'p>(&self, top: &'p Path, dir: &'p Path) -> &'p Path {
        let Some(below) = dir.ancestors().find(|it| it.parent() == Some(top)) else { return top };
        let is_apart = self.stands_apart(below) || (names::says_other_sql(below) && !is_old(below));
        if is_apart { self.narrow(below, dir) } else { top }
    }

    fn stands_apart(&self, dir: &Path) -> bool {
        let mut known = self.splits.0.borrow_mut();
        let parent = parent_of(dir);
        known.entry(parent.to_owned()).or_insert_with(|| self.split(parent)).contains(dir)
    }

    /// The subfolders that are named after engines, or that start at the same version as another.
    fn split(&self, parent: &Path) -> HashSet<PathBuf> {
        let dirs = self.project.subfolders(parent);
        let first_in = |dir: &PathBuf| self.first_version(&self.all_files(dir, MAX_DEPTH));
        let mut firsts: Vec<Option<String>> = dirs.iter().map(first_in).collect();
        firsts.push(self.first_version(&self.project.files(parent)));
        let has_engines = dirs.iter().any(|dir| is_engine(dir));
        let is_apart = |(dir, first): &(PathBuf, &Option<String>)| {
            let is_repeated = first.is_some() && firsts.iter().filter(|it| it == first).count() > 1;
            is_repeated || is_engine(dir) || (has_engines && is_shared(dir))
        };
        dirs.into_iter().zip(&firsts).filter(is_apart).map(|(dir, _)| dir).collect()
    }

    fn first_version(&self, files: &[PathBuf]) -> Option<String> {
        let names = files.iter().filter_map(|file| self.naming.parse(file));
        let versions = names.filter(|name| name.kind == Kind::Versioned).map(|name| name.version);
        versions.min_by(|left, right| compare_naturally(left, right)).map(str::to_owned)
    }

    fn all_files(&self, dir: &Path, depth: usize) -> Vec<PathBuf> {
        let mut files = self.project.files(dir);
        for below in self.project.subfolders(dir).iter().filter(|_| depth > 0) {
            files.extend(self.all_files(below, depth - 1));
        }
        files
    }

    /// A shared folder belongs to each engine's history, and a further location to the main one.
    fn users_of(&self, dir: &Path) -> Vec<PathBuf> {
        let mut around = self.group_of(dir).to_vec();
        let main = around.first().cloned().unwrap_or_else(|| dir.to_owned());
        if is_shared(dir) {
            around.extend(self.project.siblings(dir));
        }
        around.retain(|it| is_engine(it) && !self.all_files(it, MAX_DEPTH).is_empty());
        match is_engine(dir) {
            true => vec![dir.to_owned()],
            false if around.is_empty() => vec![main],
            false => around,
        }
    }

    fn group_of(&self, dir: &Path) -> &[PathBuf] {
        self.locations
            .iter()
            .find(|group| group.iter().any(|it| it == dir))
            .map_or(&[], Vec::as_slice)
    }

    /// Every file of the history that starts at `dir`.
    pub fn files(&self, dir: &Path) -> Vec<PathBuf> {
        let mut dirs = vec![dir.to_owned()];
        dirs.extend(self.group_of(dir).iter().filter(|it| !is_engine(it)).cloned());
        dirs.extend(
            self.project.siblings(dir).into_iter().filter(|it| is_shared(it) && is_engine(dir)),
        );
        let classes: Vec<PathBuf> = dirs.iter().flat_map(|it| self.class_folders(it)).collect();
        let mut files: Vec<PathBuf> =
            classes.iter().flat_map(|it| self.project.files(it)).collect();
        for top in &dirs {
            self.gather(top, MAX_DEPTH, &mut files);
        }
        files.sort();
        files.dedup();
        files
    }

    fn gather(&self, dir: &Path, depth: usize, files: &mut Vec<PathBuf>) {
        files.extend(self.project.files(dir));
        for below in self
            .project
            .subfolders(dir)
            .iter()
            .filter(|it| depth > 0 && !name_of(it).starts_with('.'))
        {
            if self.narrow(dir, below) == dir && self.holds_no_project(below) {
                self.gather(below, depth - 1, files);
            }
        }
    }

    /// Migrations in Java live in the package that has the resource folder's name, or its plural.
    fn class_folders(&self, dir: &Path) -> Vec<PathBuf> {
        let resources = self
            .project
            .ancestors(dir)
            .skip(1)
            .find(|it| it.ends_with("resources") && *it != self.project.root);
        let Some((resources, package)) =
            resources.and_then(|it| Some((it, dir.strip_prefix(it).ok()?)))
        else {
            return Vec::new();
        };
        let exact = ["java", "kotlin", "scala", "groovy"]
            .map(|language| resources.with_file_name(language).join(package));
        let plural = exact.clone().map(|it| it.with_file_name(format!("{}s", name_of(&it))));
        [exact, plural].concat()
    }
}
