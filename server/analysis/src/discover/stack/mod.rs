//! What the manifests and lock files say: packages, frameworks and their versions.

mod declared;
mod frameworks;
mod locks;
mod packages;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use frameworks::Framework;
pub use packages::Package;

use forewarn_base::name_of;

use self::declared::Declared;
use super::Tree;
use crate::paths::{extension_of, folder_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Registry {
    Npm,
    PyPi,
    Go,
    Cargo,
    Gems,
    Maven,
    Composer,
    NuGet,
    Hex,
    Pub,
}

pub(super) struct Manifest {
    pub path: PathBuf,
    pub registry: Registry,
    pub text: Arc<str>,
    pub declared: Vec<Declared>,
    pub is_well_formed: bool,
}

/// Those of the product: not of its tests' data, nor of its examples. The shallowest come first.
pub struct Manifests<'a> {
    tree: &'a Tree<'a>,
    pub(super) all: Vec<Manifest>,
}

impl<'a> Manifests<'a> {
    pub fn of(tree: &'a Tree<'a>) -> Self {
        let read = |path: &PathBuf| {
            let registry =
                Registry::of(path).filter(|_| !tree.is_aside(path) && !tree.is_namesake(path))?;
            let text = tree.text(path);
            let declared = declared::read(path, &text);
            let (is_well_formed, declared) = (declared.is_some(), declared.unwrap_or_default());
            Some(Manifest { path: path.clone(), registry, text, declared, is_well_formed })
        };
        let mut all: Vec<Manifest> = tree.paths.iter().filter_map(read).collect();
        all.sort_by_key(|it| it.path.iter().count());
        Self { tree, all }
    }

    /// The nearest that covers a manifest.
    pub(super) fn lock_of(&self, manifest: &Manifest) -> Option<PathBuf> {
        let names = manifest.registry.lock_files();
        let folders = self.tree.folders_over(&manifest.path);
        // One may be committed though `.gitignore` names it.
        let mut paths = folders.flat_map(|dir| names.iter().map(|it| dir.join(it)));
        paths.find(|it| self.tree.files.exists(it))
    }

    /// Those that a manifest may inherit from, itself included, nearest first.
    fn over<'m>(&'m self, manifest: &'m Manifest) -> impl Iterator<Item = &'m Manifest> {
        let covers = |it: &&Manifest| {
            it.registry == manifest.registry && manifest.path.starts_with(it.folder())
        };
        self.all.iter().rev().filter(covers)
    }
}

impl Manifest {
    /// The folder that it speaks for.
    pub(super) fn folder(&self) -> &Path {
        let folder = folder_of(&self.path);
        if matches!(name_of(folder), "requirements" | "gradle") {
            folder_of(folder)
        } else {
            folder
        }
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.declared.iter().any(|it| self.registry.key(&it.name) == name)
    }
}

impl Registry {
    fn of(path: &Path) -> Option<Self> {
        Some(match (name_of(path), extension_of(path)) {
            ("package.json", _) => Self::Npm,
            ("pyproject.toml" | "Pipfile" | "setup.py" | "setup.cfg", _) => Self::PyPi,
            ("go.mod", _) => Self::Go,
            ("Cargo.toml", _) => Self::Cargo,
            ("Gemfile" | "gems.rb", _) | (_, "gemspec") => Self::Gems,
            ("pom.xml" | "build.gradle.kts", _) => Self::Maven,
            (name, "gradle") if name != "settings.gradle" => Self::Maven,
            ("composer.json", _) => Self::Composer,
            ("Directory.Packages.props", _) | (_, "csproj" | "fsproj") => Self::NuGet,
            ("mix.exs", _) => Self::Hex,
            ("pubspec.yaml", _) => Self::Pub,
            (name, _) if name.ends_with(".versions.toml") => Self::Maven,
            (_, "txt") if forewarn_code::manifests::is_manifest(path) => Self::PyPi,
            _ => return None,
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::PyPi => "pypi",
            Self::Go => "go",
            Self::Cargo => "cargo",
            Self::Gems => "gems",
            Self::Maven => "maven",
            Self::Composer => "composer",
            Self::NuGet => "nuget",
            Self::Hex => "hex",
            Self::Pub => "pub",
        }
    }

    fn lock_files(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &[
                "pnpm-lock.yaml",
                "yarn.lock",
                "bun.lock",
                "package-lock.json",
                "npm-shrinkwrap.json",
                "bun.lockb",
                "deno.lock",
            ],
            Self::PyPi => &["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock.toml"],
            Self::Go => &[],
            Self::Cargo => &["Cargo.lock"],
            Self::Gems => &["Gemfile.lock", "gems.locked"],
            Self::Maven => &["gradle.lockfile"],
            Self::Composer => &["composer.lock"],
            Self::NuGet => &["packages.lock.json"],
            Self::Hex => &["mix.lock"],
            Self::Pub => &["pubspec.lock"],
        }
    }

    /// The same for every spelling and major version of a package.
    fn key(self, name: &str) -> String {
        match self {
            Self::PyPi => name.to_lowercase().replace(['_', '.'], "-"),
            Self::Go => {
                let bare = name.trim_end_matches(|it: char| it.is_ascii_digit());
                bare.strip_suffix("/v").unwrap_or(name).to_owned()
            }
            _ => name.to_owned(),
        }
    }
}
