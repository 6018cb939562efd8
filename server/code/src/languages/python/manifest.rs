//! What `pyproject.toml`, `setup.cfg` and `setup.py` say about a package.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use toml::{Table, Value};

use crate::{Entry, Language, Node, Package, Program};

/// Folders and scripts that stand beside a library without being part of it.
const UNSHIPPED: [&str; 14] = [
    "bench",
    "benchmarks",
    "bin",
    "build",
    "ci",
    "demo",
    "doc",
    "docs",
    "example",
    "examples",
    "scripts",
    "test",
    "tests",
    "tools",
];
/// Only a package that is meant for an index fills these in.
const FOR_AN_INDEX: [&str; 8] = [
    "classifiers",
    "homepage",
    "keywords",
    "long_description",
    "project_urls",
    "repository",
    "url",
    "urls",
];

pub(super) struct Manifest {
    pub package: Arc<Package>,
    /// The folders that its modules are imported from, the package's own last.
    pub roots: Vec<PathBuf>,
    /// The top modules that it lists, if it does.
    listed: Vec<String>,
}

/// What the three files say together.
#[derive(Default)]
struct Said {
    name: Option<(String, &'static str)>,
    is_described: bool,
    is_private: bool,
    roots: Vec<String>,
    listed: Vec<String>,
}

impl Manifest {
    pub(super) fn read(files: &dyn Snapshot, dir: &Path) -> Option<Self> {
        let mut said = Said::default();
        let text = |name| files.text(&dir.join(name)).ok();
        text("pyproject.toml").inspect(|it| said.pyproject(it));
        text("setup.cfg").inspect(|it| said.setup_cfg(it));
        text("setup.py").inspect(|it| said.setup_py(it, dir));
        let (name, manifest) = said.name?;
        let is_site = files.exists(&dir.join("manage.py")) && files.exists(&dir.join("Dockerfile"));
        let is_published = said.is_described && !said.is_private && !is_site;
        let folders = said.roots.iter().map(|it| it.trim_start_matches("./")).chain(["src"]);
        let folders = folders.filter(|it| !matches!(*it, "" | ".")).map(|it| dir.join(it));
        let roots = folders.chain([dir.to_owned()]).collect();
        let package =
            Package { name: name.into(), manifest: dir.join(manifest).into(), is_published };
        Some(Self { package: Arc::new(package), roots, listed: said.listed })
    }

    /// Whether a module or folder at the top of one of its roots is installed with it.
    pub(super) fn ships(&self, root: &Path, top: &str, is_package: bool) -> bool {
        let name = self.package.name.to_lowercase().replace(['-', '.'], "_");
        let is_namesake = name == top.to_lowercase() || name.split('_').next() == Some(top);
        match self.listed.is_empty() {
            false => self.listed.iter().any(|it| it == top),
            true if UNSHIPPED.contains(&top) => false,
            true => is_namesake || is_package || self.roots.last().is_some_and(|it| it != root),
        }
    }
}

impl Said {
    fn pyproject(&mut self, text: &str) {
        let Ok(table) = text.parse::<Table>() else { return };
        let table = Value::Table(table);
        let at = |path: &str| path.split('.').try_fold(&table, |table, key| table.get(key));
        for about in ["project", "tool.poetry", "tool.flit.metadata"].into_iter().filter_map(at) {
            let name = about.get("name").or(about.get("module")).and_then(Value::as_str);
            self.name(name, "pyproject.toml");
            self.is_described |= FOR_AN_INDEX.iter().any(|it| about.get(it).is_some())
                || about.get("license").is_some() && at("build-system").is_some();
            self.is_private |= strings(about.get("classifiers")).any(is_private);
        }
        let switches = ["tool.poetry.package-mode", "tool.uv.package", "tool.pdm.distribution"];
        self.is_private |= switches.iter().any(|it| at(it).and_then(Value::as_bool) == Some(false));
        let folder = at("tool.setuptools.package-dir").and_then(|it| it.get(""));
        let folders =
            [folder, at("tool.setuptools.packages.find.where"), at("tool.maturin.python-source")];
        self.roots.extend(folders.into_iter().flat_map(strings).map(Into::into));
        let lists = [
            "tool.setuptools.packages",
            "tool.setuptools.packages.find.include",
            "tool.setuptools.py-modules",
            "tool.flit.module.name",
        ];
        lists.into_iter().map(at).flat_map(strings).for_each(|it| self.list(it));
        for path in strings(at("tool.hatch.build.targets.wheel.packages")) {
            let path = path.trim_matches('/');
            let (root, name) = path.rsplit_once('/').unwrap_or(("", path));
            self.roots.push(root.into());
            self.list(name);
        }
        for entry in at("tool.poetry.packages").and_then(Value::as_array).into_iter().flatten() {
            self.roots.extend(strings(entry.get("from")).map(Into::into));
            strings(entry.get("include")).for_each(|it| self.list(it));
        }
    }

    fn setup_cfg(&mut self, text: &str) {
        let (mut section, mut key) = ("", "");
        for line in text.lines().filter(|it| !it.trim_start().starts_with(['#', ';'])) {
            let value = match line.split_once('=') {
                _ if line.starts_with('[') => {
                    (section, key) = (line.trim(), "");
                    continue;
                }
                Some((name, value)) if !line.starts_with([' ', '\t']) => {
                    key = name.trim();
                    value.trim()
                }
                _ => line.trim(),
            };
            match (section, key) {
                _ if value.is_empty() || value.starts_with("find") && key == "packages" => {}
                ("[metadata]", "name") => self.name(Some(value), "setup.cfg"),
                ("[metadata]", _) => {
                    self.is_described |= FOR_AN_INDEX.contains(&key);
                    self.is_private |= is_private(value);
                }
                ("[options]", "packages" | "py_modules") => {
                    value.split(',').for_each(|it| self.list(it.trim()))
                }
                ("[options]", "package_dir") => {
                    self.roots.extend(value.strip_prefix('=').map(|it| it.trim().into()))
                }
                _ => {}
            }
        }
    }

    fn setup_py(&mut self, text: &Arc<str>, dir: &Path) {
        let program = Program::parse(Language::Python, text.clone());
        let mut calls = program.body.iter().flat_map(Node::descendants).filter_map(Node::as_call);
        let Some(setup) = calls.find(|it| it.name() == Some("setup")) else { return };
        let given = |key| {
            let value = Entry::find(&setup.keywords, key)?;
            Some(value.as_name().and_then(|it| program.assigned(it)).unwrap_or(value))
        };
        let name = given("name").and_then(Node::as_str);
        self.name(name.or_else(|| dir.file_name()?.to_str()), "setup.py");
        self.is_described |= FOR_AN_INDEX.iter().any(|it| given(it).is_some());
        let listed = |key| given(key).and_then(Node::as_strs).unwrap_or_default();
        self.is_private |= listed("classifiers").into_iter().any(is_private);
        self.roots.extend(given("package_dir").and_then(|it| it.get("")?.as_str()).map(Into::into));
        ["packages", "py_modules"].into_iter().flat_map(listed).for_each(|it| self.list(it));
    }

    fn name(&mut self, name: Option<&str>, manifest: &'static str) {
        self.name = self.name.take().or(name.map(|it| (it.into(), manifest)));
    }

    /// `a`, `a.b`, `a*` or `a/**/*.py`.
    fn list(&mut self, pattern: &str) {
        let top = pattern.split(['.', '*', '/']).next().filter(|it| !it.is_empty());
        self.listed.extend(top.map(Into::into));
    }
}

/// The classifier that makes an index refuse the package.
fn is_private(classifier: &str) -> bool {
    classifier.starts_with("Private ::")
}

/// One string, or those of a list.
fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let listed = value.and_then(Value::as_array).into_iter().flatten();
    listed.chain(value).filter_map(Value::as_str)
}
