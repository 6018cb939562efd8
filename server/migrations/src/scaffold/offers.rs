//! The tools that fit a project that has no migrations yet.

use std::path::{Path, PathBuf};

use forewarn_base::name_of;

use super::Choice;
use crate::database::dependencies;
use crate::project::{Folder, Project, resolve};
use crate::{Tool, tools};

/// A stack, the files that show it, and its usual tools.
const STACKS: [(&str, &[&str], &[Tool]); 6] = [
    ("Go", &["go.mod"], &[Tool::GolangMigrate, Tool::Dbmate, Tool::Goose]),
    ("Node", &["package.json"], &[Tool::Prisma, Tool::Drizzle, Tool::Dbmate]),
    ("Python", &["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"], &[Tool::Alembic]),
    ("Ruby", &["Gemfile"], &[Tool::Rails]),
    ("Rust", &["Cargo.toml"], &[Tool::Sqlx, Tool::Diesel]),
    ("Java", &["pom.xml", "build.gradle", "build.gradle.kts"], &[Tool::Flyway]),
];

const FOR_ANY_STACK: [Tool; 3] = [Tool::Dbmate, Tool::GolangMigrate, Tool::Plain];

/// A tool's config file, the setting in it that moves the folder, and the package that brings it.
const SET_UP: [(Tool, &str, &str, &str); 11] = [
    (Tool::Prisma, "prisma/schema.prisma", "", "prisma"),
    (Tool::Drizzle, "drizzle.config.*", "out", "drizzle-kit"),
    (Tool::Supabase, "supabase/config.*", "", ""),
    (Tool::Atlas, "atlas.hcl", "dir", ""),
    (Tool::Diesel, "diesel.toml", "dir", "diesel"),
    (Tool::Sqlx, "sqlx.toml", "migrations-dir", "sqlx"),
    (Tool::Flyway, "flyway.*", "locations", "flyway-core"),
    (Tool::Alembic, "alembic.ini", "script_location", "alembic"),
    (Tool::Knex, "knexfile.*", "directory", "knex"),
    (Tool::Goose, "", "", "github.com/pressly/goose/v3"),
    (Tool::GolangMigrate, "", "", "github.com/golang-migrate/migrate/v4"),
];

/// The nearest folder with a manifest, or else the root.
pub(crate) fn project_dir<'p>(project: &Project<'p>, dir: &'p Path) -> &'p Path {
    let manifests = || STACKS.iter().flat_map(|(_, files, _)| files.iter());
    let mut levels = project.ancestors(dir);
    levels.find(|level| manifests().any(|name| project.has(level, name))).unwrap_or(project.root)
}

/// Where a tool's first migration goes: where its config says, an empty folder that was made for
/// it, or its default.
pub(super) fn first_dir(project: &Project<'_>, home: &Path, tool: Tool) -> PathBuf {
    let default = tools::adapter(tool).habits().dir;
    let has_fixed_place =
        matches!(tool, Tool::Prisma | Tool::Drizzle | Tool::Supabase | Tool::Rails | Tool::Alembic);
    let is_there =
        |dir: &PathBuf| dir.parent().is_some_and(|parent| project.has(parent, name_of(dir)));
    let prepared = [default, "migrations", "db/migrations"].map(|dir| home.join(dir));
    let prepared = prepared
        .into_iter()
        .find(|dir| !has_fixed_place && is_there(dir) && holds_no_sql(project, dir));
    configured_dir(project, home, tool).or(prepared).unwrap_or_else(|| home.join(default))
}

fn holds_no_sql(project: &Project<'_>, dir: &Path) -> bool {
    !project.snapshot.files_under(dir).iter().any(|file| crate::names::is_sql(file))
}

fn configured_dir(project: &Project<'_>, home: &Path, tool: Tool) -> Option<PathBuf> {
    let &(_, file, key, _) = SET_UP.iter().find(|it| it.0 == tool && !it.2.is_empty())?;
    let config = project.matching(home, &[file]).into_iter().next()?;
    let value = config.value(key)?.1.trim_matches(['[', ']', '"']);
    let relative = ["file://", "filesystem:", "%(here)s/"]
        .iter()
        .fold(value, |rest, it| rest.trim_start_matches(it));
    let dir = resolve(home, relative);
    let is_plain =
        !relative.contains([':', '$', '(']) && dir.starts_with(project.root) && dir != home;
    is_plain.then(|| if tool == Tool::Alembic { dir.join("versions") } else { dir })
}

/// Tools that are already set up come first. `dir` is the folder that the user chose, if any.
pub(super) fn offers(project: &Project<'_>, home: &Path, dir: Option<&Path>) -> Vec<Choice> {
    let mut tools = set_up(&Folder { project, dir: home, named: false });
    for (stack, files, usual) in STACKS {
        if let Some(file) = files.iter().find(|file| project.has(home, file)) {
            tools.extend(usual.iter().map(|&tool| (tool, format!("fits {stack} ({file})"))));
        }
    }
    if tools.is_empty() {
        tools.extend(FOR_ANY_STACK.map(|tool| (tool, "fits any stack".to_owned())));
    }
    let mut choices: Vec<Choice> = Vec::new();
    for (tool, detail) in tools {
        if choices.iter().all(|choice| choice.tool != tool) {
            let dir = dir.map_or_else(|| first_dir(project, home, tool), Path::to_owned);
            choices.push(Choice { dir, tool, detail });
        }
    }
    choices
}

fn set_up(folder: &Folder<'_>) -> Vec<(Tool, String)> {
    let configured = SET_UP.iter().filter_map(|&(tool, file, ..)| {
        let config = folder.file(file)?;
        Some((tool, format!("already set up ({})", config.name())))
    });
    let installed = SET_UP.iter().filter_map(|&(tool, .., package)| {
        dependencies::find(folder, package).map(|_| (tool, "already a dependency".to_owned()))
    });
    configured.chain(installed).collect()
}
