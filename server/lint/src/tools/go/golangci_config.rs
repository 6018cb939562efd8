//! The config of golangci-lint, as far as it decides how to call it.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use crate::tools::folders::upwards;

/// In the order in which it looks.
const NAMES: [&str; 4] = [".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml"];

pub(super) struct Config {
    pub(super) path: PathBuf,
    /// Null if it does not parse, which the tool will explain.
    settings: Value,
}

impl Config {
    /// The nearest one, in a folder or above it.
    pub(super) fn around(files: &dyn Snapshot, dir: &Path) -> Option<Self> {
        let folders = upwards(files, dir).into_iter();
        let path =
            folders.flat_map(|it| NAMES.map(|name| it.join(name))).find(|it| files.exists(it))?;
        let text = files.text(&path).unwrap_or_default();
        let settings = match path.extension().and_then(|it| it.to_str()) {
            Some("json") => serde_json::from_str(&text).ok(),
            Some("toml") => toml::from_str(&text).ok(),
            _ => YamlLoader::load_from_str(&text).ok().and_then(|it| Some(json(it.first()?))),
        };
        Some(Self { path, settings: settings.unwrap_or_default() })
    }

    pub(super) fn text(&self, section: &str, key: &str) -> &str {
        self.settings[section][key].as_str().unwrap_or_default()
    }

    /// The major version that it is written for, if it parses.
    pub(super) fn major(&self) -> Option<u32> {
        self.settings.as_object().map(|it| if it.contains_key("version") { 2 } else { 1 })
    }

    /// The reports that version 2 would print or write.
    pub(super) fn formats(&self) -> impl Iterator<Item = &String> {
        self.settings["output"]["formats"].as_object().into_iter().flat_map(|it| it.keys())
    }

    pub(super) fn enables_vet(&self) -> bool {
        let linters = &self.settings["linters"];
        let names =
            |key: &str| linters[key].as_array().is_some_and(|it| it.contains(&"govet".into()));
        let is_default = linters["disable-all"] != true
            && !matches!(linters["default"].as_str(), Some("none" | "fast"));
        self.major().is_some() && !names("disable") && (is_default || names("enable"))
    }
}

fn json(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::String(text) => text.as_str().into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Array(items) => items.iter().map(json).collect(),
        Yaml::Hash(pairs) => {
            pairs.iter().filter_map(|(key, value)| Some((key.as_str()?, json(value)))).collect()
        }
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;

    #[test]
    fn vet_is_on_unless_the_config_leaves_it_out() {
        for (ending, text, is_on) in [
            ("yml", "version: 2", true),
            ("yml", "version: '2'\nlinters: {default: none, enable: [govet]}", true),
            ("yaml", "linters: {disable-all: true, enable: [errcheck]}", false),
            ("toml", "version = '2'\n[linters]\ndefault = 'none'", false),
            ("json", r#"{"linters": {"disable": ["govet"]}}"#, false),
            ("yml", "linters: [", false),
        ] {
            let mut files = MemorySnapshot::default();
            files.insert(format!("/p/.golangci.{ending}"), text);
            let config = Config::around(&files, Path::new("/p/api")).unwrap();
            assert_eq!(config.enables_vet(), is_on, "{text}");
        }
    }
}
