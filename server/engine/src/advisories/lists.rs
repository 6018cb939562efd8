//! The files that list a project's dependencies with their versions, and the tools that read each.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_code::manifests::{dependencies, is_manifest};

use super::reports::{self, Read};

/// In a tool's arguments, it stands for the list's name.
pub(super) const LIST: &str = "LIST";

pub(super) struct Tool {
    pub(super) name: &'static str,
    pub(super) program: &'static str,
    pub(super) args: &'static str,
    /// The statuses, besides 0, with which it has done its job.
    pub(super) found: &'static [i32],
    pub(super) read: Read,
}

/// Analysing calls would build the project.
pub(super) const OSV: Tool = Tool {
    name: "osv-scanner",
    program: "osv-scanner",
    args: "scan source --format json --no-resolve --no-call-analysis all --verbosity error -L :LIST",
    found: &[1],
    read: reports::osv,
};
pub(super) const NPM: Tool = Tool {
    name: "npm audit",
    program: "npm",
    args: "audit --json --package-lock-only --fetch-retries=0 --no-update-notifier",
    found: &[1],
    read: reports::npm,
};
const PNPM: Tool = Tool {
    name: "pnpm audit",
    program: "pnpm",
    args: "audit --json",
    found: &[1],
    read: reports::pnpm,
};
/// With pip it would install the packages, and so run their code.
const PIP: Tool = Tool {
    name: "pip-audit",
    program: "pip-audit",
    args: "--format json --progress-spinner off --disable-pip --no-deps --requirement=LIST",
    found: &[1],
    read: reports::pip,
};
const CARGO: Tool = Tool {
    name: "cargo audit",
    program: "cargo-audit",
    args: "audit --json",
    found: &[1],
    read: reports::cargo,
};
const GO: Tool = Tool {
    name: "govulncheck",
    program: "govulncheck",
    args: "-json ./...",
    found: &[],
    read: reports::go,
};
const BUNDLER: Tool = Tool {
    name: "bundler-audit",
    program: "bundler-audit",
    args: "check --quiet --format json",
    found: &[1],
    read: reports::bundler,
};

pub(super) struct List {
    pub(super) path: PathBuf,
    /// As OSV names it.
    pub(super) ecosystem: &'static str,
    /// The ecosystem's own, for when osv-scanner cannot.
    pub(super) tool: Option<&'static Tool>,
}

impl List {
    pub(super) fn at(path: &Path) -> Option<Self> {
        let (ecosystem, tool) = match path.file_name()?.to_str()? {
            "package-lock.json" => ("npm", Some(&NPM)),
            "pnpm-lock.yaml" => ("npm", Some(&PNPM)),
            "yarn.lock" | "bun.lock" => ("npm", None),
            "poetry.lock" | "uv.lock" | "pdm.lock" | "Pipfile.lock" => ("PyPI", None),
            name if name.ends_with(".txt") && is_manifest(path) => ("PyPI", Some(&PIP)),
            "go.mod" => ("Go", Some(&GO)),
            "Cargo.lock" => ("crates.io", Some(&CARGO)),
            "Gemfile.lock" => ("RubyGems", Some(&BUNDLER)),
            "pom.xml" | "gradle.lockfile" => ("Maven", None),
            _ => return None,
        };
        Some(Self { path: path.to_owned(), ecosystem, tool })
    }

    pub(super) fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn name(&self) -> &str {
        self.path.file_name().and_then(|it| it.to_str()).unwrap_or_default()
    }

    /// The manifests that it may have been made from.
    pub(super) fn manifests(&self) -> impl Iterator<Item = PathBuf> {
        let own = MANIFESTS.iter().filter(|it| it.1 == self.ecosystem);
        own.map(|it| self.path.with_file_name(it.0))
    }
}

const MANIFESTS: [(&str, &str); 6] = [
    ("package.json", "npm"),
    ("pyproject.toml", "PyPI"),
    ("Cargo.toml", "crates.io"),
    ("Gemfile", "RubyGems"),
    ("build.gradle", "Maven"),
    ("build.gradle.kts", "Maven"),
];

/// A manifest with dependencies, and no list beside or above it.
pub(super) fn is_unlocked(files: &dyn Snapshot, path: &Path, lists: &[List]) -> bool {
    MANIFESTS.iter().find(|it| path.ends_with(it.0)).is_some_and(|(_, ecosystem)| {
        !lists.iter().any(|it| it.ecosystem == *ecosystem && path.starts_with(it.dir()))
            && files.text(path).is_ok_and(|text| !dependencies(path, &text).is_empty())
    })
}
