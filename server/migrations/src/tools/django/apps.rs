//! The apps of a project. They share one database, and so one history.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use forewarn_base::name_of;

use super::links::Links;
use crate::Evidence;
use crate::names::{has_extension, is_numbered, is_test_data, stem_of};
use crate::project::{Folder, Project, parent_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct App {
    pub label: String,
    /// Its folder of migrations.
    pub dir: PathBuf,
}

/// The folder of the nearest `manage.py`.
pub(super) fn managed_from<'p>(project: &Project<'_>, dir: &'p Path) -> Option<&'p Path> {
    project.ancestors(dir).find(|it| project.has(it, "manage.py"))
}

/// Every module that Django loads as a migration. Its name need not start with a number.
pub(super) fn migration_files(project: &Project<'_>, dir: &Path) -> Vec<PathBuf> {
    let has_class =
        |file: &Path| project.read(file).is_some_and(|it| it.text.contains("class Migration"));
    let mut files = project.files(dir);
    files.retain(|it| has_extension(it, &["py"]) && !name_of(it).starts_with(['_', '~', '.']));
    files.retain(|it| is_numbered(it) || has_class(it));
    files
}

pub(super) fn sign_of_migrations(project: &Project<'_>, dir: &Path) -> Option<Evidence> {
    let files =
        project.files(dir).into_iter().filter(|it| is_numbered(it) && has_extension(it, &["py"]));
    files.take(3).find_map(|path| {
        let file = project.read(&path)?;
        let with_own_base =
            || file.mention("class Migration(").filter(|_| file.text.contains("import migrations"));
        Some(
            file.mention("migrations.Migration")
                .or_else(with_own_base)?
                .evidence("a Django migration"),
        )
    })
}

pub(super) fn is_app(project: &Project<'_>, dir: &Path) -> bool {
    ["apps.py", "models.py"].iter().any(|name| project.has(dir, name))
        || (project.has(dir, "models") && project.has(dir, "__init__.py"))
}

/// The folder that stands for the project around `folder`, and the project's apps.
pub(super) fn around(folder: &Folder<'_>) -> (PathBuf, Vec<App>) {
    let project = folder.project;
    let top = managed_from(project, folder.dir);
    let scope = top.unwrap_or(project.ancestors(folder.dir).last().unwrap_or(folder.dir));
    let files = project.snapshot.files_under(scope);
    let may_be_migration = |it: &&PathBuf| {
        (is_numbered(it) && has_extension(it, &["py"])) || it.ends_with("migrations/__init__.py")
    };
    let mut dirs: BTreeSet<&Path> =
        files.iter().filter(may_be_migration).map(|it| parent_of(it)).collect();
    dirs.retain(|dir| {
        let inside = dir.strip_prefix(scope).unwrap_or(dir);
        !is_test_data(inside)
            && inside.iter().all(|it| it != "site-packages")
            && managed_from(project, dir) == top
    });
    dirs.insert(folder.dir);
    dirs.retain(|dir| {
        let is_empty_app = || {
            dir.ends_with("migrations")
                && migration_files(project, dir).is_empty()
                && is_app(project, parent_of(dir))
        };
        sign_of_migrations(project, dir).is_some() || is_empty_app()
    });
    let mut apps: Vec<App> = dirs.iter().map(|dir| App::at(project, dir)).collect();
    // Django allows a label once, so a second app of that label belongs to some other project.
    apps.sort_by_key(|it| it.dir.iter().count());
    let mut labels = HashSet::new();
    let (mut apps, others): (Vec<App>, Vec<App>) =
        apps.into_iter().partition(|it| labels.insert(it.label.clone()));
    if let Some(alone) = others.into_iter().find(|it| it.dir == folder.dir) {
        return (folder.dir.to_owned(), vec![alone]);
    }
    apps.sort_by(|left, right| left.label.cmp(&right.label));
    let first = apps.first().map_or(folder.dir, |it| &it.dir);
    let common = first.ancestors().find(|dir| apps.iter().all(|it| it.dir.starts_with(dir)));
    (top.or(common).unwrap_or(folder.dir).to_owned(), apps)
}

impl App {
    pub(super) fn at(project: &Project<'_>, dir: &Path) -> Self {
        let package = parent_of(dir);
        let configs = project
            .matching(package, &["apps.py", "app.py", "apps/*.py", "config.py", "__init__.py"]);
        let mut configs = configs.iter().filter(|it| it.text.contains("Config"));
        let stated = configs.find_map(|file| {
            let is_label =
                |text: &str| text.trim_start().starts_with("label") && text.contains(['"', '\'']);
            file.lines().filter(|it| is_label(it.text)).find_map(|line| line.value("label"))
        });
        let label = stated.unwrap_or(name_of(package));
        Self {
            label: label_in_use(project, dir, label).unwrap_or_else(|| label.to_owned()),
            dir: dir.to_owned(),
        }
    }

    pub(super) fn package(&self) -> &Path {
        parent_of(&self.dir)
    }
}

/// The label by which the folder's migrations name each other, where that is not the expected one:
/// `MIGRATION_MODULES` can put them anywhere.
fn label_in_use(project: &Project<'_>, dir: &Path, expected: &str) -> Option<String> {
    let files = migration_files(project, dir);
    let mut votes: HashMap<String, usize> = HashMap::new();
    for file in files.iter().skip(1).take(8) {
        let links = Links::of(&project.read(file)?);
        if links.dependencies.iter().any(|it| it.0 == expected) {
            return None;
        }
        let is_sibling =
            |name: &str| name != stem_of(file) && files.iter().any(|it| stem_of(it) == name);
        for (label, _) in links.dependencies.into_iter().filter(|it| is_sibling(&it.1)) {
            *votes.entry(label).or_default() += 1;
        }
    }
    votes.into_iter().max_by_key(|(label, count)| (*count, label.clone())).map(|it| it.0)
}
