//! From files to the histories that they belong to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use forewarn_base::name_of;

use crate::names::{self, has_extension, is_numbered, is_sql};
use crate::project::{Folder, Project, parent_of};
use crate::tools::{self, flyway, rails};
use crate::{Evidence, History, Migration, Tool, database};

/// The history that `path` is in, or those under it. `named` is false for a whole workspace.
pub(crate) fn histories(project: &Project<'_>, path: &Path, named: bool) -> Vec<History> {
    let is_folder = !project.entries(path).is_empty() || !has_file_name(project, path);
    let files = if is_folder { files_in(project, path) } else { vec![path.to_owned()] };
    let mut homes = homes_of(project, path, &files);
    for entry in project.overrides.configured.iter().filter(|entry| entry.dir.starts_with(path)) {
        homes.entry(entry.dir.clone()).or_insert(false);
    }
    let mut found: Vec<History> = Vec::new();
    for (dir, is_flyway) in homes {
        if found.iter().any(|it| it.django.is_some() && it.is_in(&dir)) {
            continue;
        }
        let folder = Folder { project, dir: &dir, named: named && path.starts_with(&dir) };
        let history = recognise(&folder, is_flyway);
        found.extend(history.filter(|it| !found.contains(it)));
    }
    // A folder that was named only to hold histories is not one itself.
    let dirs: Vec<PathBuf> = found.iter().map(|history| history.dir.clone()).collect();
    let holds_another = |dir: &Path| dirs.iter().any(|it| it != dir && it.starts_with(dir));
    found.retain(|history| {
        let is_meant =
            |it: &Migration| !it.version.is_empty() || project.overrides.names(&history.dir);
        history.migrations.iter().any(is_meant) || !holds_another(&history.dir)
    });
    found
}

fn has_file_name(project: &Project<'_>, path: &Path) -> bool {
    let entries = project.entries(parent_of(path));
    let entry = entries.iter().find(|entry| entry.name == name_of(path));
    path != project.root && entry.map_or_else(|| is_sql(path), |entry| !entry.is_dir)
}

/// What lies directly in the folder counts even if git ignores it, since the user pointed there.
fn files_in(project: &Project<'_>, dir: &Path) -> Vec<PathBuf> {
    let mut files = project.snapshot.files_under(dir);
    if dir != project.root {
        files.extend(project.files(dir));
    }
    files.retain(|file| may_be_migration(file));
    let mut known: HashMap<&OsStr, bool> = HashMap::new();
    let mut is_test_data = |folder| {
        let test = || Path::strip_prefix(folder, dir).is_ok_and(names::is_test_data);
        *known.entry(folder.as_os_str()).or_insert_with(test)
    };
    files.iter().filter(|file| !is_test_data(parent_of(file))).cloned().collect()
}

/// By name alone, because this sees every file of a workspace.
fn may_be_migration(file: &Path) -> bool {
    is_sql(file)
        || (is_numbered(file)
            && has_extension(file, &["cql", "go", "py", "rb", "js", "ts", "cjs", "mjs"]))
        || (has_extension(file, &["py"]) && parent_of(file).ends_with("versions"))
        || name_of(file) == "ops.json"
}

/// The folders that would be histories if these files were migrations, and which are Flyway's.
fn homes_of(project: &Project<'_>, asked: &Path, files: &[PathBuf]) -> BTreeMap<PathBuf, bool> {
    let holder = |file: &PathBuf| {
        let of_rails = has_extension(file, &["rb"]).then(|| rails::home(project, parent_of(file)));
        of_rails.flatten().unwrap_or_else(|| holder_of(project, file).to_owned())
    };
    let mut dirs: Vec<PathBuf> = files.iter().map(holder).collect();
    dirs.dedup();
    let dirs = BTreeSet::from_iter(dirs);
    let (mut homes, splits) = (BTreeMap::new(), flyway::Splits::default());
    for dir in &dirs {
        match flyway::homes(project, dir, asked, &splits) {
            Some(found) => homes.extend(found.into_iter().map(|home| (home, true))),
            None => drop(homes.entry(dir.to_owned()).or_insert(false)),
        }
    }
    homes
}

/// A file's folder, or the one above where each migration has a folder of its own.
fn holder_of<'p>(project: &Project<'_>, file: &'p Path) -> &'p Path {
    let (dir, name) = (parent_of(file), name_of(file));
    let inner = ["up.sql", "down.sql", "migration.sql", "ops.json"];
    if !inner.iter().any(|it| it.eq_ignore_ascii_case(name)) {
        return dir;
    }
    let (above, tool) = (parent_of(dir), project.overrides.tool(dir).map(|(tool, _)| tool));
    let is_one_of_many = is_numbered(dir)
        || names::says_migrations(above)
        || project.overrides.names(above)
        || matches!(tool, Some(Tool::Diesel | Tool::Prisma | Tool::Drizzle));
    if is_one_of_many { above } else { dir }
}

fn recognise(folder: &Folder<'_>, is_flyway: bool) -> Option<History> {
    let overrides = folder.project.overrides;
    let configured = overrides.names(folder.dir);
    let chosen = overrides.tool(folder.dir);
    if let Some((tool, evidence)) = chosen.clone().filter(|_| folder.named || configured) {
        return Some(assemble(folder, tool, evidence));
    }
    if !configured && holds_other_sql(folder) {
        return None;
    }
    let flyway = || (Tool::Flyway, Evidence::new("names like `V1__name.sql`"));
    let detected = is_flyway.then(flyway).or_else(|| tools::detect(folder));
    let unmarked = || (Tool::Plain, Evidence::new("no sign of a tool"));
    let (tool, evidence) = detected.or_else(|| configured.then(unmarked))?;
    // A tool that is chosen for a whole workspace leaves alone the folders that it cannot read.
    let fitting = chosen.map(|(tool, evidence)| assemble(folder, tool, evidence));
    let fitting = fitting.filter(|history| !history.migrations.is_empty());
    Some(fitting.unwrap_or_else(|| assemble(folder, tool, evidence)))
}

/// `seeds`, and `seeds/dev` too.
fn holds_other_sql(folder: &Folder<'_>) -> bool {
    names::says_other_sql(folder.dir)
        || (folder.parent().is_some_and(names::says_other_sql)
            && !names::says_migrations(folder.dir))
}

/// Reads a folder as `tool` would.
pub(crate) fn assemble(folder: &Folder<'_>, tool: Tool, tool_evidence: Evidence) -> History {
    let adapter = tools::adapter(tool);
    let (dir, django, mut listing) = match tool {
        Tool::Django => tools::django::read_project(folder),
        Tool::Alembic => (tools::alembic::home(folder), None, adapter.read(folder)),
        _ => (folder.dir.to_owned(), None, adapter.read(folder)),
    };
    // The config may speak of a Django project by the folder of one of its apps.
    let apps = django.iter().flat_map(|it| &it.apps).map(|it| &it.dir);
    let configured = apps.into_iter().find(|it| folder.project.overrides.names(it));
    let folder = &Folder { dir: &configured.unwrap_or(&dir).clone(), ..*folder };
    let found = database::identify(folder, adapter, &listing.migrations);
    if let Some(target) = found.target.filter(|_| tool == Tool::GolangMigrate) {
        listing.keep_for(folder, target.dialect);
    }
    History {
        dir: dir.clone(),
        django,
        tool,
        migrations: listing.migrations.into(),
        skipped: listing.skipped,
        flaws: listing.flaws,
        target: found.target,
        tool_evidence,
        dialect_evidence: found.dialect_evidence,
        version_evidence: found.version_evidence,
        unknown_dialect: found.unknown,
        unsupported: listing.unsupported.or(found.unsupported),
        tool_tables: adapter.tables(folder),
        supabase: tool == Tool::Supabase || tools::supabase::is_used(folder),
        root: folder.project.root.to_owned(),
        options: adapter.options(folder),
        sqlite: database::sqlite::setup(folder, tool, found.target),
    }
}
