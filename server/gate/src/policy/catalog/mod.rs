//! A novahiz catalog, read as it is.

mod categories;
mod json;
mod rules;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Snapshot, folded};
use json::Fields;
use serde::Serialize;
use serde_json::Value;

use super::classify::Scoring;
use super::rule::is_tool;
use super::{CatalogChoice, Glob, Mode, Places, Rule, Settings};
use crate::skills;

const RULES: &str = "catalog/rules.json";
const CATEGORIES: &str = "catalog/categories.json";
const INDEX: &str = "build/installed-skills.json";
const CONFIGS: [&str; 2] = ["novahiz.config.json", "skillenforce.config.json"];

/// Revisions of novahiz read the same files in two ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Semantics {
    #[default]
    Early,
    Late,
}

#[derive(Debug, Default)]
pub struct Catalog {
    /// The folder that holds `catalog/`.
    pub home: PathBuf,
    pub semantics: Semantics,
    pub is_enabled: bool,
    pub mode: Option<Mode>,
    pub rules: Vec<Rule>,
    /// What applies, but perhaps not as its author meant.
    pub warnings: Vec<String>,
    pub refuses_placeholders: bool,
    pub(super) ignore_files: Option<Vec<Glob>>,
    skill_roots: Vec<PathBuf>,
    pub(super) scoring: Scoring,
    pub(super) fallback: Option<String>,
    /// The tools that it gates, if it names them.
    tools: Vec<String>,
}

impl Catalog {
    pub(super) fn find(
        files: &dyn Snapshot,
        places: &Places,
        config_dir: Option<&Path>,
        settings: &[Arc<Settings>],
        mistakes: &mut Vec<String>,
    ) -> Option<Self> {
        let mut choices = settings.iter().map(|it| &it.catalog);
        let home = match choices.find(|it| **it != CatalogChoice::Search) {
            Some(CatalogChoice::At(path)) => Self::home_at(files, path)?,
            Some(_) => return None,
            None => search(files, places, config_dir)?,
        };
        let semantics = settings.iter().find_map(|it| it.semantics);
        let mut catalog = Self {
            home,
            semantics: semantics.unwrap_or_default(),
            is_enabled: true,
            refuses_placeholders: true,
            ..Self::default()
        };
        catalog.read_config(files, places, mistakes);
        if catalog.is_enabled {
            catalog.read_rules(files, semantics.is_some(), mistakes);
        }
        Some(catalog)
    }

    /// The home that a config means by `path`: itself, or its `catalog` folder, or a file in either.
    pub fn home_at(files: &dyn Snapshot, path: &Path) -> Option<PathBuf> {
        let is_part = |it: &&str| path.ends_with(it);
        let part = [RULES, CATEGORIES, "catalog"].into_iter().chain(CONFIGS).find(is_part);
        let above = part.and_then(|it| path.ancestors().nth(it.split('/').count()));
        [Some(path), above].into_iter().flatten().find(|it| is_home(files, it)).map(Into::into)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        [RULES, CATEGORIES, INDEX].into_iter().chain(CONFIGS).map(|it| self.home.join(it))
    }

    pub fn rules_file(&self) -> PathBuf {
        self.home.join(RULES)
    }

    pub(super) fn has_categories(&self, files: &dyn Snapshot) -> bool {
        files.exists(&self.home.join(CATEGORIES))
    }

    pub(super) fn gates(&self, tool: &str) -> bool {
        self.tools.is_empty() || self.tools.iter().any(|it| is_tool(tool, it))
    }

    /// Where its skills are.
    pub fn skills(&self) -> skills::Catalog {
        skills::Catalog { roots: self.skill_roots.clone(), index: self.home.join(INDEX) }
    }

    fn read_config(&mut self, files: &dyn Snapshot, places: &Places, mistakes: &mut Vec<String>) {
        let mut paths = CONFIGS.iter().map(|it| self.home.join(it));
        let Some(path) = paths.find(|it| files.exists(it)) else { return };
        let value = match json::read(files, &path) {
            Ok(value) => value.unwrap_or_default(),
            Err(mistake) => return mistakes.push(mistake),
        };
        let mut faults = Vec::new();
        let config = Fields::of(&value, "the file", &mut faults);
        let (gate, classify) =
            (config.part("gate", &mut faults), config.part("classify", &mut faults));
        let root = |text: &String| {
            let text = text.replace('\\', "/");
            let in_home = text.strip_prefix("~/").zip(places.home.as_ref());
            folded(&in_home.map_or_else(|| self.home.join(&text), |(rest, home)| home.join(rest)))
        };
        self.skill_roots = config.texts("skillRoots", &mut faults).iter().map(root).collect();
        self.is_enabled = gate.flag("enabled", &mut faults).unwrap_or(true);
        self.refuses_placeholders = gate.flag("placeholders", &mut faults).unwrap_or(true);
        self.mode = gate.choice("mode", &Mode::ALL.map(|it| (it.name(), it)), &mut faults);
        self.tools = gate.texts("tools", &mut faults);
        let ignored = gate.globs("ignoreFiles", &mut faults);
        self.ignore_files = gate.get("ignoreFiles").is_some_and(Value::is_array).then_some(ignored);
        let Scoring { min_score, max_categories } = self.scoring;
        self.scoring = Scoring {
            min_score: classify.number("minScore", &mut faults).unwrap_or(min_score),
            max_categories: classify.count("maxCategories", &mut faults).unwrap_or(max_categories),
        };
        self.fallback = classify.text("fallbackCategory", &mut faults);
        if let Some(name) = gate.text("envEscape", &mut faults).filter(|it| it != "NOVAHIZ_GATE") {
            self.warnings.push(format!(
                "{}: `envEscape` is not read, so `{name}` bypasses nothing: use `FOREWARN_GATE`",
                path.display()
            ));
        }
        mistakes.extend(faults.iter().map(|it| format!("{}: {it}", path.display())));
    }
}

fn search(files: &dyn Snapshot, places: &Places, config_dir: Option<&Path>) -> Option<PathBuf> {
    for dir in config_dir.into_iter().chain([places.root.as_path()]) {
        if is_home(files, &dir.join(".novahiz")) {
            return Some(dir.join(".novahiz"));
        }
        if is_home(files, dir) && is_novahiz(files, dir) {
            return Some(dir.into());
        }
    }
    let usual = [".config/novahiz", ".config/skillenforce"];
    let homes: Vec<PathBuf> = match &places.novahiz_home {
        Some(home) => vec![home.clone()],
        None => places.home.iter().flat_map(|home| usual.map(|it| home.join(it))).collect(),
    };
    homes.into_iter().find(|it| is_home(files, it))
}

fn is_home(files: &dyn Snapshot, dir: &Path) -> bool {
    files.exists(&dir.join(RULES)) || files.exists(&dir.join(CATEGORIES))
}

/// A shop has a `catalog/` too.
fn is_novahiz(files: &dyn Snapshot, dir: &Path) -> bool {
    let is_rule = |it: &Value| it["when"].is_object() && it["require"].is_array();
    let has_rules = |it: Value| it.as_array().is_some_and(|all| all.iter().any(is_rule));
    CONFIGS.iter().any(|it| files.exists(&dir.join(it)))
        || json::read(files, &dir.join(RULES)).ok().flatten().is_some_and(has_rules)
}
