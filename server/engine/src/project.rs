//! The project around a path: how far up it reaches, its config and its histories.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Snapshot, Target};
use forewarn_host::Overlay;
use forewarn_migrations::{self as migrations, History, Overrides, Settings, Tool};

use crate::Error;
use crate::config::{CONFIG_FILE, Config, Mistake};
use crate::track::Track;

/// Outside git, a file that usually sits at the top of a project.
const TOP_FILES: &[&str] = &[
    ".env",
    ".env.example",
    "Cargo.toml",
    "Gemfile",
    "Makefile",
    "atlas.hcl",
    "build.gradle",
    "build.gradle.kts",
    "compose.yaml",
    "compose.yml",
    "composer.json",
    "docker-compose.yaml",
    "docker-compose.yml",
    "flyway.conf",
    "flyway.toml",
    "go.mod",
    "manage.py",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "requirements.txt",
];

/// Folders that lie between the top of a project and its migrations.
const INNER_FOLDERS: &[&str] = &["database", "db", "drizzle", "prisma", "sql", "supabase"];

const EXAMPLE_FOLDERS: &[&str] = &["example", "examples", "samples"];

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    /// The one found by walking up.
    pub(crate) config: Arc<Config>,
    /// Those of the subprojects under the path.
    nested: Vec<Arc<Config>>,
    pub(crate) overrides: Overrides,
}

impl Project {
    /// `cwd` is where a command was given: outside git, the project reaches at least that far up.
    pub(crate) fn around(
        files: &Overlay<'_>,
        path: &Path,
        cwd: Option<&Path>,
        flags: Settings,
    ) -> Self {
        let is_dir = files.disk.is_dir(path);
        let dir = if is_dir { path } else { path.parent().unwrap_or(path) };
        let config = Arc::new(Config::nearest(files, dir));
        let below: Vec<PathBuf> = if is_dir { files.files_under(dir) } else { Vec::new() };
        let nested: Vec<Arc<Config>> = below
            .iter()
            // The spelling is far quicker to test, and this sees every file of a workspace.
            .filter(|file| file.as_os_str().as_encoded_bytes().ends_with(CONFIG_FILE.as_bytes()))
            .filter(|file| file.ends_with(CONFIG_FILE) && **file != config.path)
            .map(|file| Arc::new(Config::read(files, file)))
            .collect();
        let configured = nested.iter().chain([&config]).flat_map(|it| it.configured()).collect();
        let root = root(files, dir, [config.dir(), cwd]).to_owned();
        Self { root, config, nested, overrides: Overrides { flags, configured } }
    }

    /// Nested ones first, as they outrank the one above.
    pub(crate) fn configs(&self) -> impl Iterator<Item = &Arc<Config>> {
        self.nested.iter().chain([&self.config])
    }

    pub(crate) fn mistakes(&self, files: &dyn Snapshot) -> Vec<Mistake> {
        let of = |config: &Arc<Config>| [config.mistakes.clone(), config.missing_folders(files)];
        self.configs().flat_map(of).flatten().collect()
    }

    /// The config nearest to a path inside the project.
    pub(crate) fn config_for(&self, path: &Path) -> &Arc<Config> {
        let holds = |config: &&Arc<Config>| config.dir().is_some_and(|dir| path.starts_with(dir));
        let deepest = self.nested.iter().filter(holds).max_by_key(|it| it.path.iter().count());
        deepest.unwrap_or(&self.config)
    }

    /// The history that holds a file or folder, or else those under the folder.
    pub(crate) fn locate(&self, files: &dyn Snapshot, path: &Path) -> Vec<Track> {
        let mut histories = migrations::locate(files, &self.root, path, &self.overrides);
        if self.config.dir() == Some(path) {
            // The config may name folders that lie outside its own.
            let dirs = self.config.folders.iter().map(|folder| &folder.dir.value);
            for dir in dirs.filter(|dir| !dir.starts_with(path)) {
                let root = if dir.starts_with(&self.root) { &self.root } else { dir };
                histories.extend(migrations::locate(files, root, dir, &self.overrides));
            }
        }
        histories.into_iter().map(|history| Track::new(files, self, history)).collect()
    }

    /// The folder of a SQL file that is no migration, read as plain SQL for that file's engine.
    pub(crate) fn as_plain(&self, files: &dyn Snapshot, path: &Path) -> Option<History> {
        let mut overrides = self.overrides.clone();
        overrides.flags.tool = Some(Tool::Plain);
        if let Some(target) = self.target_of(files, path, &self.histories(files)) {
            overrides.flags.dialect = Some(target.dialect);
            let is_known = target != Target::newest(target.dialect);
            overrides.flags.version =
                overrides.flags.version.or(is_known.then_some(target.version));
        }
        migrations::locate(files, &self.root, path, &overrides).pop()
    }

    /// The engine of a SQL file that is no migration.
    pub(crate) fn target_of(
        &self,
        files: &dyn Snapshot,
        path: &Path,
        histories: &[History],
    ) -> Option<Target> {
        migrations::target_of_file(files, &self.root, path, histories, &self.overrides)
    }

    /// All of the project's histories. A stray file in the home folder has no project to search.
    pub(crate) fn histories(&self, files: &dyn Snapshot) -> Vec<History> {
        if is_shared(&self.root) {
            return Vec::new();
        }
        migrations::discover(files, &self.root, &self.overrides)
    }
}

/// Stops a command at a config's mistakes.
pub(crate) fn refuse<'a>(
    mistakes: impl IntoIterator<Item = &'a Mistake>,
    cwd: &Path,
) -> Result<(), Error> {
    let lines: Vec<String> = mistakes.into_iter().map(|it| it.describe(cwd)).collect();
    if lines.is_empty() { Ok(()) } else { Err(Error(lines.join("\n"))) }
}

/// The top of the repository; outside git, the highest folder that something marks as the top.
pub(crate) fn root<'a>(
    files: &dyn Snapshot,
    dir: &'a Path,
    known: [Option<&'a Path>; 2],
) -> &'a Path {
    let own = || dir.ancestors().take_while(|up| !is_shared(up));
    if let Some(top) = own().find(|up| files.exists(&up.join(".git"))) {
        return top;
    }
    let marked = own().find(|up| TOP_FILES.iter().any(|name| files.exists(&up.join(name))));
    let is_inner = |up: &&Path| {
        let name = up.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.contains("migrat") || INNER_FOLDERS.contains(&name.as_str())
    };
    let inner = own().take(2).find(is_inner);
    let above_inner = inner.and_then(|inner| inner.ancestors().find(|up| !is_inner(up)));
    let holds_it = |up: &&Path| dir.starts_with(up) && (marked.is_none() || !is_shared(up));
    let tops =
        marked.or(above_inner).into_iter().chain(known.into_iter().flatten().filter(holds_it));
    tops.min_by_key(|up| up.iter().count()).unwrap_or(dir)
}

/// The example under `top` that holds `dir`, if it is a project with a database of its own.
pub(crate) fn example<'a>(files: &dyn Snapshot, top: &Path, dir: &'a Path) -> Option<&'a Path> {
    let holds_examples =
        |up: &Path| up != top && EXAMPLE_FOLDERS.iter().any(|name| up.ends_with(name));
    dir.ancestors().take_while(|up| up.starts_with(top) && *up != top).find(|up| {
        up.parent().is_some_and(holds_examples)
            && TOP_FILES.iter().any(|name| files.exists(&up.join(name)))
    })
}

/// Folders that hold many projects and are none themselves.
pub(crate) fn is_shared(dir: &Path) -> bool {
    dir.parent().is_none()
        || std::env::home_dir().is_some_and(|home| dir == home)
        || dir == std::env::temp_dir()
}
