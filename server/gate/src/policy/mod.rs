//! What a project asks of an agent: its rules, its categories of work and their roadmaps.

mod builtin;
mod bypass;
mod catalog;
mod category;
mod classify;
mod content;
mod dormant;
mod files;
mod glob;
mod judge;
mod pattern;
mod reach;
mod rule;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use bypass::{BYPASSES, is_bypass};
pub use catalog::{Catalog, Semantics};
pub use category::{Category, CategoryChange, FALLBACK, Keyword, Roadmap, Step, StepKind};
pub use content::Content;
pub use dormant::Dormant;
pub use files::FileClass;
use forewarn_base::Snapshot;
pub use glob::Glob;
pub use judge::{Subject, Target};
pub use reach::Reach;
pub use rule::{Effect, Rule, Selectors};
use serde::Serialize;

/// What becomes of an objection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Block,
    /// The call goes through, and the agent is told.
    Warn,
    /// The call goes through, and is only recorded.
    Audit,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Block, Self::Warn, Self::Audit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::Warn => "warn",
            Self::Audit => "audit",
        }
    }
}

/// The `[gate]` of one `forewarn.toml`.
#[derive(Debug, Default)]
pub struct Settings {
    /// Paths start at its folder.
    pub file: PathBuf,
    pub mode: Option<Mode>,
    pub enforces_roadmaps: Option<bool>,
    /// Each with whether it ignores, or takes back out of what is ignored. The last that fits holds.
    pub ignore: Vec<(Glob, bool)>,
    pub rules: Vec<Rule>,
    pub categories: Vec<CategoryChange>,
    pub catalog: CatalogChoice,
    pub semantics: Option<Semantics>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CatalogChoice {
    #[default]
    Search,
    Off,
    At(PathBuf),
}

impl Settings {
    fn dir(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

/// The folders that a policy is looked for in, and applied to.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The project's top.
    pub root: PathBuf,
    pub home: Option<PathBuf>,
    pub temp: Option<PathBuf>,
    pub novahiz_home: Option<PathBuf>,
}

/// Reads the config in a folder, and gives its `[gate]` if it has one, and its mistakes.
pub type ReadSettings<'a> = Box<dyn Fn(&Path) -> (Option<Arc<Settings>>, Vec<String>) + 'a>;

pub struct Policy<'a> {
    pub mode: Mode,
    pub enforces_roadmaps: bool,
    /// What could not be read, and so does not apply. The rest does.
    pub mistakes: Vec<String>,
    /// The catalog's files, whose edits go to the person.
    pub files: Vec<PathBuf>,
    pub catalog: Option<Catalog>,
    /// Those of the working folder and above it, nearest first.
    pub settings: Vec<Arc<Settings>>,
    places: Places,
    snapshot: &'a dyn Snapshot,
    read_settings: ReadSettings<'a>,
    /// The folders whose configs `settings` has been through.
    searched: Vec<PathBuf>,
    categories: OnceCell<category::Categories>,
}

impl<'a> Policy<'a> {
    /// `config_dir` holds the config nearest to the working folder.
    pub fn new(
        snapshot: &'a dyn Snapshot,
        places: Places,
        config_dir: Option<&Path>,
        read_settings: ReadSettings<'a>,
    ) -> Self {
        let above = config_dir.into_iter().flat_map(|dir| dir.ancestors().skip(1));
        let above = above.take_while(|up| up.starts_with(&places.root));
        let searched: Vec<PathBuf> = config_dir.into_iter().chain(above).map(Into::into).collect();
        let (mut settings, mut mistakes) = (Vec::new(), Vec::new());
        for (found, its_mistakes) in searched.iter().map(|dir| read_settings(dir)) {
            settings.extend(found);
            mistakes.extend(its_mistakes);
        }
        let catalog = Catalog::find(snapshot, &places, config_dir, &settings, &mut mistakes);
        let enabled = catalog.as_ref().filter(|it| it.is_enabled);
        let mode = settings.iter().find_map(|it| it.mode).or(enabled.and_then(|it| it.mode));
        let enforces_roadmaps = settings.iter().find_map(|it| it.enforces_roadmaps);
        Self {
            mode: mode.unwrap_or_default(),
            enforces_roadmaps: enforces_roadmaps
                .unwrap_or_else(|| enabled.is_some_and(|it| it.has_categories(snapshot))),
            mistakes,
            files: catalog.iter().flat_map(Catalog::files).collect(),
            catalog,
            settings,
            places,
            snapshot,
            read_settings,
            searched,
            categories: OnceCell::new(),
        }
    }

    /// Whether a config has a `[gate]`, or a catalog is in force.
    pub fn is_configured(&self) -> bool {
        !self.settings.is_empty() || self.enabled_catalog().is_some()
    }

    /// Whether no config says where the catalog is, or that there is none.
    pub fn searches_for_catalog(&self) -> bool {
        self.settings.iter().all(|it| it.catalog == CatalogChoice::Search)
    }

    /// Whether it is the fallback, or a rule selects it.
    pub fn names_category(&self, id: &str) -> bool {
        let own = self.settings.iter().flat_map(|it| &it.rules);
        let mut rules = own.chain(self.catalog.iter().flat_map(|it| &it.rules));
        id == self.fallback() || rules.any(|it| it.when.categories.iter().any(|it| it == id))
    }

    fn enabled_catalog(&self) -> Option<&Catalog> {
        self.catalog.as_ref().filter(|it| it.is_enabled)
    }
}

/// "`a`", "`a` and `b`", "`a`, `b` and `c`".
pub fn quoted<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|it| format!("`{}`", it.as_ref())).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
