//! A tool's own section of a TOML or INI file.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use toml::{Table, Value};

use crate::tools::folders::up_to;

pub(super) struct Settings {
    pub(super) path: PathBuf,
    /// How the file spells the section, unless all of the file is the tool's.
    pub(super) section: Option<String>,
    /// Keys have `_` for `-`, and an INI file's values are all strings.
    values: Table,
}

/// Where a tool looks, in its own order.
fn file_names(tool: &str) -> &'static [&'static str] {
    match tool {
        "ruff" => &[".ruff.toml", "ruff.toml", "pyproject.toml"],
        "flake8" => &["setup.cfg", "tox.ini", ".flake8"],
        "mypy" => &["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"],
        _ => &["pyproject.toml"],
    }
}

/// A folder and those above it, as far as the top of the project.
pub(super) fn upwards<'a>(files: &dyn Snapshot, dir: &'a Path) -> Vec<&'a Path> {
    up_to(files, dir, &[".git", ".hg"])
}

impl Settings {
    pub(super) fn nearest(files: &dyn Snapshot, dir: &Path, tool: &str) -> Option<Self> {
        upwards(files, dir).into_iter().find_map(|dir| Self::in_folder(files, dir, tool))
    }

    pub(super) fn in_folder(files: &dyn Snapshot, dir: &Path, tool: &str) -> Option<Self> {
        file_names(tool).iter().find_map(|name| Self::in_file(files, &dir.join(name), tool))
    }

    /// A file that does not parse still counts, so that the tool gets to say what is wrong.
    pub(super) fn in_file(files: &dyn Snapshot, path: &Path, tool: &str) -> Option<Self> {
        let name = *file_names(tool).iter().find(|name| path.ends_with(name))?;
        let text = files.text(path).ok()?;
        let (section, values) = match name {
            "pyproject.toml" => (Some(format!("[tool.{tool}]")), in_pyproject(&text, tool)?),
            "setup.cfg" | "tox.ini" => (Some(format!("[{tool}]")), ini_section(&text, tool)?),
            _ if name.ends_with(".toml") => (None, text.parse().unwrap_or_default()),
            _ => (None, ini_section(&text, tool).unwrap_or_default()),
        };
        let values = values.into_iter().map(|(key, it)| (key.replace('-', "_"), it)).collect();
        Some(Self { path: path.into(), section, values })
    }

    pub(super) fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key)
    }

    pub(super) fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    /// An array, or a string of words between commas and spaces.
    pub(super) fn list(&self, key: &str) -> Vec<&str> {
        match self.get(key) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(text)) => {
                let words = text.split(|it: char| it == ',' || it.is_whitespace());
                words.filter(|it| !it.is_empty()).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn in_pyproject(text: &str, tool: &str) -> Option<Table> {
    if !text.contains(tool) {
        return None;
    }
    let Ok(all) = text.parse::<Table>() else {
        let headers = [format!("[tool.{tool}]"), format!("[tool.{tool}.")];
        let is_header = |line: &str| headers.iter().any(|it| line.trim_start().starts_with(it));
        return text.lines().any(is_header).then(Table::new);
    };
    all.get("tool")?.get(tool)?.as_table().cloned()
}

/// As Python's `configparser` reads it. `[flake8:local-plugins]` shows that `[flake8]` is there.
pub(super) fn ini_section(text: &str, name: &str) -> Option<Table> {
    let mut entries: Option<Vec<(String, String)>> = None;
    let (mut is_inside, mut key_indent) = (false, None);
    for line in text.lines() {
        let content = line.trim();
        let indent = line.len() - line.trim_start().len();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if key_indent.is_some_and(|it| indent > it) {
            if is_inside && let Some((_, value)) = entries.as_mut().and_then(|it| it.last_mut()) {
                *value = format!("{value}\n{content}");
            }
        } else if let Some((header, _)) =
            content.strip_prefix('[').and_then(|it| it.split_once(']'))
        {
            (is_inside, key_indent) = (header == name, None);
            if header.split(':').next() == Some(name) {
                entries.get_or_insert_default();
            }
        } else if let Some((key, value)) = content.split_once(['=', ':']) {
            key_indent = Some(indent);
            if is_inside {
                entries.as_mut()?.push((key.trim().to_lowercase(), value.trim().into()));
            }
        }
    }
    Some(entries?.into_iter().map(|(key, value)| (key, Value::String(value))).collect())
}
