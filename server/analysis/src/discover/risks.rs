//! What a newcomer should be warned of. Each is a fact about a place, and no forecast.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use forewarn_base::name_of;
use forewarn_code::{File, Grammar};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::languages::is_program;
use super::roles::{Role, is_tooling};
use super::stack::{Manifest, Manifests, Registry};
use super::{Cycle, Place, Tree};
use crate::copied::looks_copied;
use crate::paths::extension_of;
use crate::{Codebase, secrets};

const MANY_LINES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    High,
    Medium,
    Low,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Risk {
    pub severity: Level,
    pub kind: String,
    /// A clause, with names in backticks.
    pub message: String,
    #[serde(flatten)]
    pub place: Place,
}

impl Risk {
    pub fn new(severity: Level, kind: &str, place: Place, message: impl Into<String>) -> Self {
        Self { severity, kind: kind.into(), message: message.into(), place }
    }
}

/// By place and type alone.
pub fn secret_risks(tree: &Tree<'_>, is_cancelled: &(dyn Fn() -> bool + Sync)) -> Vec<Risk> {
    let in_file = |path: &PathBuf| {
        let text = tree.text(path);
        let risk = |it: secrets::Secret| {
            let place = tree.place(path, &text, it.range.start);
            Risk::new(
                Level::High,
                "committed-secret",
                place,
                format!("{} is written here", it.kind),
            )
        };
        Vec::from_iter(secrets::find(tree.inside(path), &text).into_iter().map(risk))
    };
    let searched =
        tree.paths.par_iter().filter(|it| !is_cancelled() && secrets::is_searched(tree.inside(it)));
    searched.flat_map_iter(in_file).collect()
}

/// A compiler minds no cycle, so those are left out.
pub fn cycle_risks(cycles: &[Cycle]) -> Vec<Risk> {
    let risk = |it: &Cycle| {
        let message = format!("{} files import each other as they load", it.files.len());
        // Python packages are often written so, with the import at the end of the file.
        let is_usual = it.files.iter().any(|it| it.ends_with("__init__.py"));
        let level = if is_usual { Level::Low } else { Level::Medium };
        Some(Risk::new(level, "import-cycle", it.ring.first()?.clone(), message))
    };
    cycles.iter().filter(|it| it.runs_on_load).filter_map(risk).collect()
}

/// Very large files, and the lack of tests.
pub fn code_risks(tree: &Tree<'_>, code: &Codebase) -> Vec<Risk> {
    let mut own = tree.product(code);
    own.retain(|it| !is_tooling(tree.inside(&it.path)) && !looks_copied(it, tree.inside(&it.path)));
    let mut sizes: Vec<(usize, &File)> = own.iter().map(|it| (lines(it), *it)).collect();
    sizes.sort_by_key(|it| Reverse(it.0));
    let has_tests = code.index.files().any(|it| {
        tree.role_of(it) == Role::Test || it.grammar == Grammar::Rust && it.text.contains("test]")
    }) || tree.paths.iter().any(|it| {
        !code.has(it)
            && (is_program(it) || extension_of(it) == "bats")
            && tree.role(it) == Role::Test
    });
    let untested = sizes.first().filter(|_| !has_tests).map(|(_, file)| {
        let message = "the project has no test file, and this is its largest source file";
        Risk::new(Level::Medium, "no-tests", tree.top_of(&file.path), message)
    });
    let large = sizes.iter().take_while(|it| it.0 > MANY_LINES).map(|(lines, file)| {
        Risk::new(
            Level::Low,
            "large-file",
            tree.top_of(&file.path),
            format!("the file has {lines} lines"),
        )
    });
    untested.into_iter().chain(large).collect()
}

/// A Rust file's own tests do not make it large.
fn lines(file: &File) -> usize {
    let tests = (file.grammar == Grammar::Rust)
        .then(|| file.text.find("#[cfg(test)]\nmod tests {"))
        .flatten();
    let own = file.text[..tests.unwrap_or(file.text.len())].lines().count();
    if own > MANY_LINES { file.text.lines().count() } else { own }
}

/// One for each outermost manifest whose ranges nothing locks.
pub fn lock_risks(tree: &Tree<'_>, manifests: &Manifests<'_>) -> Vec<Risk> {
    let (mut all, mut told) = (Vec::new(), BTreeSet::new());
    for manifest in manifests.all.iter().filter(|it| needs_lock(tree, it)) {
        let is_pinned = |it: &Manifest| {
            it.registry == Registry::PyPi && it.folder() == manifest.folder() && is_all_pinned(it)
        };
        let is_told =
            tree.folders_over(&manifest.path).any(|it| told.contains(&(it, manifest.registry)));
        if !is_told && manifests.lock_of(manifest).is_none() && !manifests.all.iter().any(is_pinned)
        {
            told.insert((manifest.folder(), manifest.registry));
            let message = "no lock file covers its dependencies, so two installs may differ";
            all.push(Risk::new(Level::Low, "no-lock-file", tree.top_of(&manifest.path), message));
        }
    }
    all
}

fn is_all_pinned(manifest: &Manifest) -> bool {
    let mut needed = manifest.declared.iter().filter(|it| !it.is_dev).peekable();
    needed.peek().is_some() && needed.all(|it| it.range.starts_with("=="))
}

/// A library's lock file binds none of its users.
fn needs_lock(tree: &Tree<'_>, manifest: &Manifest) -> bool {
    let folder = manifest.folder();
    let is_application = match name_of(&manifest.path) {
        "package.json" => !["\"exports\"", "\"peerDependencies\"", "\"files\""]
            .iter()
            .any(|it| manifest.text.contains(it)),
        "Cargo.toml" => tree.has(&folder.join("src/main.rs")),
        "Gemfile" => !manifest.text.contains("gemspec"),
        "pyproject.toml" => !manifest.text.contains("classifiers"),
        "composer.json" => !manifest.text.contains("\"library\""),
        "Pipfile" | "requirements.txt" | "mix.exs" => true,
        _ => false,
    };
    is_application
        && !is_tooling(tree.inside(&manifest.path))
        && manifest.declared.iter().any(|it| !it.is_dev)
}
