//! The linters of a project: those that its files show, and what its configs make of them.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_host::Overlay;
use forewarn_lint::{Reason, Recipe, Settings, Step, Workspace};
use forewarn_migrations::running::{Outline, Secrets};

use super::faults;
use super::programs::IN_SCRIPT;
use crate::config::{CONFIG_FILE, Config};
use crate::project;

/// Of a command that a message quotes.
const LONGEST_COMMAND: usize = 80;

/// The linters of the project around a path. `cwd` is where a command was given. Nothing is run,
/// and a config's valid settings apply in spite of its mistakes.
pub(crate) fn workspace(files: &Overlay<'_>, path: &Path, cwd: Option<&Path>) -> Workspace {
    let dir = if files.disk.is_dir(path) { path } else { path.parent().unwrap_or(path) };
    let nearest = Config::nearest(files, dir);
    let root = project::root(files, dir, [nearest.dir(), cwd]);
    if project::is_shared(root) {
        let text = "holds many projects, so it is not searched: go to one of them".into();
        let notes = vec![Reason { path: root.into(), text }];
        return Workspace { root: root.into(), notes, ..Workspace::default() };
    }
    let (mut workspace, configs) = (forewarn_lint::detect(files, root), configs(files, root, dir));
    let mut settings: Vec<Settings> = configs.iter().map(|it| it.lint.clone()).collect();
    if env::var_os(IN_SCRIPT).is_some() {
        settings.iter_mut().for_each(|it| it.commands.clear());
    } else {
        let environment = crate::environment::variables();
        let read =
            |makefile: &Path, target: &str| recipe(files, root, &environment, makefile, target);
        workspace.add_make_targets(files, &read);
    }
    workspace.configure(&settings);
    let mistakes = configs.iter().flat_map(|it| &it.mistakes);
    workspace.mistakes = mistakes.map(|it| it.describe(cwd.unwrap_or(root))).collect();
    workspace
}

/// Those inside the project, and the one that its top follows.
fn configs(files: &dyn Snapshot, root: &Path, dir: &Path) -> Vec<Config> {
    // These are looked for by name, as git may ignore a personal one.
    let nearest =
        |dir: &Path| dir.ancestors().map(|up| up.join(CONFIG_FILE)).find(|it| files.exists(it));
    let inside = files.files_under(root).into_iter().filter(|it| it.ends_with(CONFIG_FILE));
    let paths: BTreeSet<PathBuf> = inside.chain(nearest(root)).chain(nearest(dir)).collect();
    let is_own = |path: &&PathBuf| {
        dir.starts_with(path.parent().unwrap_or(root))
            || !forewarn_lint::is_in_copy(files, root, path)
    };
    paths.iter().filter(is_own).map(|path| Config::read(files, path)).collect()
}

fn recipe(
    files: &dyn Snapshot,
    root: &Path,
    environment: &BTreeMap<String, String>,
    makefile: &Path,
    target: &str,
) -> Option<Recipe> {
    let Outline { lines, commands, targets, hands_on } =
        Outline::of(files, root, environment, makefile, target)?;
    let (secrets, top) = (Secrets::of_environment(environment), format!("{}/", root.display()));
    let step = |(words, dir): (Vec<String>, _)| {
        let shown = faults::line(&words.join(" ").replace(&top, ""), &secrets, LONGEST_COMMAND);
        Step { words, dir, shown }
    };
    let steps = commands.into_iter().map(step).collect();
    Some(Recipe { lines, steps, targets, hands_on })
}
