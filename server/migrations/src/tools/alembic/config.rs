//! Alembic's settings, from `pyproject.toml` and `alembic.ini`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::project::{Folder, parent_of, resolve};

/// Where a config may lie, from a folder above the revisions.
const FILES: [&str; 4] =
    ["alembic.ini", "pyproject.toml", "alembic/alembic.ini", "migrations/alembic.ini"];

#[derive(Default)]
pub(super) struct Config {
    /// The folder of the file, from which Alembic is run.
    pub dir: Option<PathBuf>,
    /// The section of `alembic.ini`, if it is not the usual one.
    pub section: Option<String>,
    values: HashMap<String, String>,
}

impl Config {
    /// The nearest that is about this folder, or else the nearest that names no other.
    pub fn of(folder: &Folder<'_>) -> Self {
        let mut all: Vec<Self> = Vec::new();
        for config in folder.above(&FILES).iter().flat_map(Self::in_file) {
            match all.iter_mut().find(|it| it.dir == config.dir && it.section == config.section) {
                Some(same) => {
                    same.values = config.values.into_iter().chain(same.values.drain()).collect()
                }
                None => all.push(config),
            }
        }
        let is_about = |it: &Self| it.locations().iter().any(|it| folder.dir.starts_with(it));
        let is_open = |it: &Self| {
            it.section.is_none()
                && it.locations().iter().all(|it| folder.project.entries(it).is_empty())
        };
        let found = all.iter().position(is_about).or_else(|| all.iter().position(is_open));
        found.map(|at| all.swap_remove(at)).unwrap_or_default()
    }

    fn in_file(file: &Document) -> Vec<Self> {
        let sections = if file.name() == "pyproject.toml" {
            Vec::from_iter(tool_table(&file.text))
        } else {
            sections(&file.text)
        };
        let is_ours = |(name, values): &Section| {
            name == "alembic"
                || ["script_location", "version_locations"]
                    .iter()
                    .any(|it| values.contains_key(*it))
        };
        let config = |(name, values): Section| Self {
            dir: Some(file.dir().to_owned()),
            section: Some(name).filter(|it| it != "alembic"),
            values,
        };
        sections.into_iter().filter(is_ours).map(config).collect()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// Also for `package:folder`.
    fn path(&self, written: &str) -> Option<PathBuf> {
        let written = written.trim().replace("%(here)s", ".");
        let written = written.split_once(':').map_or(written.clone(), |(package, rest)| {
            format!("{}/{rest}", package.replace('.', "/"))
        });
        Some(resolve(self.dir.as_ref()?, &written))
    }

    /// The folders that hold the revisions of one graph.
    pub fn locations(&self) -> Vec<PathBuf> {
        let Some(listed) = self.get("version_locations") else {
            return Vec::from_iter(self.scripts().map(|it| it.join("versions")));
        };
        let separator = self.get("path_separator").or(self.get("version_path_separator"));
        let separators: &[char] = match separator.and_then(|it| it.split_whitespace().next()) {
            Some("os" | ":" | ";") => &['\n', ':', ';'],
            Some("newline") => &['\n'],
            _ => &['\n', ' ', ','],
        };
        listed
            .split(separators)
            .filter(|it| !it.trim().is_empty())
            .filter_map(|it| self.path(it))
            .collect()
    }

    fn scripts(&self) -> Option<PathBuf> {
        self.path(self.get("script_location")?)
    }

    pub fn is_recursive(&self) -> bool {
        self.get("recursive_version_locations").is_some_and(|it| it.eq_ignore_ascii_case("true"))
    }

    pub fn environment(&self, folder: &Folder<'_>) -> Option<Document> {
        let near = folder.project.ancestors(parent_of(folder.dir)).take(2).map(Path::to_owned);
        self.scripts()
            .into_iter()
            .chain(near)
            .find_map(|it| folder.project.read(&it.join("env.py")))
    }
}

type Section = (String, HashMap<String, String>);

/// A line that is indented goes on with the value above it.
fn sections(ini: &str) -> Vec<Section> {
    let (mut sections, mut key): (Vec<Section>, String) = Default::default();
    for line in ini.lines().filter(|it| !it.trim_start().starts_with(['#', ';'])) {
        if let Some(name) = line.trim_end().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            sections.push((name.to_owned(), HashMap::new()));
        } else if let Some((_, values)) = sections.last_mut() {
            if line.starts_with([' ', '\t']) {
                values.entry(key.clone()).or_default().extend(["\n", line.trim()]);
            } else if let Some((name, value)) = line.split_once(['=', ':']) {
                name.trim().clone_into(&mut key);
                values.insert(key.clone(), value.trim().to_owned());
            }
        }
    }
    let defaults = sections.extract_if(.., |it| it.0 == "DEFAULT").next().unwrap_or_default().1;
    let is_tools = |name: &str| {
        !["logger", "handler", "formatter", "post_write"].iter().any(|it| name.starts_with(it))
    };
    sections.retain(|it| is_tools(&it.0));
    for (_, values) in &mut sections {
        *values = defaults.clone().into_iter().chain(std::mem::take(values)).collect();
    }
    sections
}

fn tool_table(pyproject: &str) -> Option<Section> {
    let document: toml::Table = pyproject.contains("alembic").then(|| pyproject.parse().ok())??;
    let spell = |value: &toml::Value| match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => {
            items.iter().filter_map(toml::Value::as_str).collect::<Vec<_>>().join("\n")
        }
        toml::Value::Integer(number) => number.to_string(),
        other => other.as_bool().unwrap_or_default().to_string(),
    };
    let table = document.get("tool")?.get("alembic")?.as_table()?;
    let mut values: HashMap<String, String> =
        table.iter().map(|(key, value)| (key.clone(), spell(value))).collect();
    values.insert("path_separator".to_owned(), "newline".to_owned());
    Some(("alembic".to_owned(), values))
}
