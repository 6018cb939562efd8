//! Whether a folder uses a tool, and which of two formatters it chose.

use std::path::Path;

use forewarn_base::Snapshot;
use globset::Glob;

use super::folders::{holds_python, is_installed};
use super::requirements::{Hook, hook, lists};
use super::settings::{Settings, upwards};

const PRE_COMMIT: &str = ".pre-commit-config.yaml";

/// Those of all the tools, best first.
pub(super) const MARKERS: &[&str] = &[
    ".ruff.toml",
    "ruff.toml",
    ".flake8",
    "mypy.ini",
    ".mypy.ini",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    PRE_COMMIT,
    "Pipfile",
    "requirements*",
    "dev-requirements*",
    "dev_requirements*",
    "test-requirements*",
    "test_requirements*",
    "setup.py",
    "manage.py",
];

const TOOLS: [&str; 4] = ["ruff", "black", "flake8", "mypy"];
const OTHER_FORMATTERS: &[&str] = &["autopep8", "blue", "darker", "pyink", "yapf"];

/// How firmly a folder chose a tool. A section may be left over, and a dependency more so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Choice {
    Listed,
    Configured,
    Run,
}

struct Folder<'a> {
    files: &'a dyn Snapshot,
    dir: &'a Path,
}

/// Why a marker shows that its folder uses the package `tool`.
pub(super) fn uses(files: &dyn Snapshot, marker: &Path, tool: &str) -> Option<String> {
    let folder = Folder { files, dir: marker.parent()? };
    if let Some(settings) = Settings::in_file(files, marker, tool) {
        let reason = settings.section.map_or("is there".into(), |it| format!("has `{it}`"));
        return (!folder.is_excluded_above(tool)).then_some(reason);
    }
    let reason = folder.asks_in(marker, tool).or_else(|| folder.only_installs(tool))?;
    // A run from here would take the settings above, whose paths are relative to their folder.
    let is_left_to_parent = || {
        Settings::nearest(files, folder.dir, tool).is_some()
            && !is_installed(files, folder.dir, tool)
    };
    let is_aside = ["doc", "docs", "requirements"].iter().any(|it| folder.dir.ends_with(it));
    let is_tuned = || tool != "mypy" && folder.hook(tool) == Some(Hook::Tuned);
    (!is_aside && !is_left_to_parent() && !is_tuned() && holds_python(files, folder.dir))
        .then_some(reason)
}

pub(super) fn formats_with_black(files: &dyn Snapshot, marker: &Path) -> Option<String> {
    let reason = uses(files, marker, "black")?;
    let folder = Folder { files, dir: marker.parent()? };
    (folder.choice("black") >= folder.choice_of_ruff_format()).then_some(reason)
}

pub(super) fn formats_with_ruff(files: &dyn Snapshot, marker: &Path) -> Option<String> {
    let dir = marker.parent()?;
    let has_hook = marker.ends_with(PRE_COMMIT)
        && Folder { files, dir }.hook("ruff-format") == Some(Hook::Plain)
        && Settings::nearest(files, dir, "ruff").is_none();
    let hook_reason = || has_hook.then(|| "has a ruff-format hook".to_owned());
    let reason = uses(files, marker, "ruff").or_else(hook_reason)?;
    let levels = upwards(files, dir).into_iter().map(|dir| Folder { files, dir });
    for level in levels {
        let ruff = level.choice_of_ruff_format();
        if ruff.is_some() {
            return (ruff > level.choice("black")).then_some(reason);
        }
        if level.leaves_ruff_to_lint() {
            return None;
        }
    }
    // Having ruff installed is too little to go by when every file may be flagged.
    Folder { files, dir }.choice("ruff").map(|_| reason)
}

impl Folder<'_> {
    fn text(&self, name: &str) -> String {
        self.files.text(&self.dir.join(name)).as_deref().unwrap_or_default().into()
    }

    fn file_names(&self, folder: &str) -> impl Iterator<Item = String> {
        let entries = self.files.entries(&self.dir.join(folder)).into_iter();
        entries.filter(|it| !it.is_dir).map(|it| it.name)
    }

    fn hook(&self, tool: &str) -> Option<Hook> {
        let ids: &[&str] = match tool {
            "ruff" => &["ruff", "ruff-check"],
            "black" => &["black", "black-jupyter"],
            _ => &[tool],
        };
        hook(&self.text(PRE_COMMIT), ids)
    }

    fn asks_in(&self, marker: &Path, tool: &str) -> Option<String> {
        let name = marker.file_name()?.to_str()?;
        if name == PRE_COMMIT {
            // mypy's hook ignores missing imports unless told not to, and a plain run does not.
            let is_plain = tool != "mypy" && self.hook(tool) == Some(Hook::Plain);
            return is_plain.then(|| format!("has a {tool} hook"));
        }
        if lists(name, &self.text(name), tool) {
            return Some(format!("lists {tool}"));
        }
        let lists_it =
            |name: &String| lists(name, &self.text(&format!("requirements/{name}")), tool);
        let list = self.file_names("requirements").find(lists_it)?;
        Some(format!("is beside `requirements/{list}`, which lists {tool}"))
    }

    /// Other packages pull in black and mypy, so only a linter counts, and only as a last resort.
    fn only_installs(&self, tool: &str) -> Option<String> {
        let is_chosen = matches!(tool, "ruff" | "flake8")
            && is_installed(self.files, self.dir, tool)
            && TOOLS.iter().all(|it| self.choice(it).is_none());
        is_chosen.then(|| format!("is beside a virtual environment with {tool}"))
    }

    fn choice(&self, tool: &str) -> Option<Choice> {
        let is_marker = |name: &String| {
            let fits =
                |it: &&str| it.strip_suffix('*').map_or(name == it, |it| name.starts_with(it));
            MARKERS.iter().any(fits)
        };
        if self.hook(tool).is_some() {
            Some(Choice::Run)
        } else if Settings::in_folder(self.files, self.dir, tool).is_some() {
            Some(Choice::Configured)
        } else {
            let mut markers = self.file_names("").filter(is_marker);
            let is_listed = markers.any(|it| self.asks_in(&self.dir.join(it), tool).is_some());
            is_listed.then_some(Choice::Listed)
        }
    }

    fn choice_of_ruff_format(&self) -> Option<Choice> {
        if self.hook("ruff-format").is_some() || self.runs("ruff format") {
            return Some(Choice::Run);
        }
        Settings::in_folder(self.files, self.dir, "ruff")?.get("format").map(|_| Choice::Configured)
    }

    /// Whether a task or a workflow has this command.
    fn runs(&self, command: &str) -> bool {
        const WORKFLOWS: &str = ".github/workflows";
        let tasks = ["Makefile", "justfile", "tox.ini", "pyproject.toml", ".gitlab-ci.yml"];
        let workflows = self.file_names(WORKFLOWS).map(|it| format!("{WORKFLOWS}/{it}"));
        tasks.map(String::from).into_iter().chain(workflows).any(|name| {
            let text = self.text(&name);
            text.lines().any(|line| line.split('#').next().is_some_and(|it| it.contains(command)))
        })
    }

    /// It has another formatter, ruff is one linter among others, or its hooks leave formatting out.
    fn leaves_ruff_to_lint(&self) -> bool {
        let mut others = OTHER_FORMATTERS.iter().chain(&["black", "flake8"]);
        others.any(|it| self.choice(it).is_some())
            || self.files.exists(&self.dir.join(".style.yapf"))
            || self.text("setup.cfg").contains("[yapf]")
            || self.hook("ruff").is_some()
    }

    /// ruff follows nested configs by itself, but not into a folder that the outer one excludes.
    fn is_excluded_above(&self, tool: &str) -> bool {
        let above = upwards(self.files, self.dir).into_iter().skip(1).filter(|_| tool == "ruff");
        above.filter_map(|dir| Settings::in_folder(self.files, dir, tool)).any(|outer| {
            let inside = self.dir.strip_prefix(outer.dir()).unwrap_or(self.dir);
            let patterns = [outer.list("exclude"), outer.list("extend_exclude")].concat();
            let trimmed = patterns.iter().map(|it| it.trim_start_matches("./"));
            let mut globs = trimmed
                .filter_map(|it| Glob::new(it.trim_end_matches("/**").trim_end_matches('/')).ok());
            let has_own_copy = is_installed(self.files, self.dir, tool);
            !has_own_copy
                && globs.any(|glob| {
                    let glob = glob.compile_matcher();
                    inside.ancestors().any(|it| glob.is_match(it))
                        || inside.iter().any(|it| glob.is_match(it))
                })
        })
    }
}
