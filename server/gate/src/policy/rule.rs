//! One rule: which calls it is about, and what it asks of them.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;

use super::category::FALLBACK;
use super::{Content, FileClass, Glob, Subject, content, files};

#[derive(Debug, Default)]
pub struct Rule {
    pub id: String,
    pub description: String,
    pub when: Selectors,
    pub effect: Effect,
}

/// An empty list selects everything. Within a list, one entry is enough.
#[derive(Debug, Default)]
pub struct Selectors {
    pub paths: Vec<Glob>,
    pub excluded_paths: Vec<Glob>,
    pub classes: Vec<FileClass>,
    pub categories: Vec<String>,
    pub agents: Vec<String>,
    pub env_files: bool,
    pub content: Vec<Content>,
    pub content_excludes: Vec<Content>,
    pub min_change: usize,
    /// Set for a rule of a novahiz catalog.
    pub novahiz: Option<Novahiz>,
}

/// What only a catalog's rule can say.
#[derive(Debug, Default)]
pub struct Novahiz {
    /// One of the paths, the classes and the categories is enough.
    pub(super) matches_any: bool,
    /// The classes must hold even so.
    pub(super) needs_class: bool,
    pub(super) tools: Vec<String>,
    /// The project must have such a file.
    pub(super) project_globs: Vec<Glob>,
    /// Why nothing can match it.
    pub(super) never: Option<String>,
}

#[derive(Debug, Default)]
pub struct Effect {
    pub require: Vec<String>,
    /// All that the agent may write.
    pub confine_to: Vec<Glob>,
    pub denies_reads: bool,
    pub denies_writes: bool,
}

/// A file, as rules see it.
pub(super) struct File {
    /// Both in lower case and with `/`. The first is from the rules' folder, if it is in there.
    inside: Option<String>,
    absolute: String,
    pub(super) class: FileClass,
}

impl File {
    pub(super) fn new(path: &Path, dir: &Path) -> Self {
        let spell = |path: &Path| path.to_string_lossy().replace('\\', "/").to_lowercase();
        let absolute = spell(path);
        Self {
            inside: path.strip_prefix(dir).ok().map(spell),
            class: FileClass::of(&absolute),
            absolute,
        }
    }

    pub(super) fn is_inside(&self) -> bool {
        self.inside.is_some()
    }

    pub(super) fn is_ignored_by_default(&self) -> bool {
        self.inside.as_deref().is_some_and(files::is_ignored_by_default)
    }

    pub(super) fn fits(&self, glob: &Glob) -> bool {
        match glob.is_absolute() {
            true => glob.fits(&self.absolute),
            false => self.inside.as_deref().is_some_and(|it| glob.fits(it)),
        }
    }

    pub(super) fn fits_any(&self, globs: &[Glob]) -> bool {
        globs.iter().any(|it| self.fits(it))
    }
}

impl Effect {
    pub(super) fn only_requires(&self) -> bool {
        self.confine_to.is_empty() && !self.denies_reads && !self.denies_writes
    }
}

impl Selectors {
    pub(super) fn takes_any(&self) -> bool {
        self.novahiz.as_ref().is_some_and(|it| it.matches_any)
    }

    pub(super) fn has_file_selector(&self) -> bool {
        !self.paths.is_empty() || !self.classes.is_empty()
    }

    /// All but the tests of content, and of the project's other files.
    pub(super) fn select(&self, file: &File, subject: &Subject<'_>) -> bool {
        let is_met = |name: &String| match subject.categories {
            [] => name == FALLBACK,
            met => met.iter().any(|it| it.eq_ignore_ascii_case(name)),
        };
        let is_agent = |name: &String| subject.agent_name.is_some_and(|it| is_called(it, name));
        let tools = self.novahiz.as_ref().map_or(&[][..], |it| &it.tools);
        (self.agents.is_empty() || self.agents.iter().any(is_agent))
            && (tools.is_empty() || tools.iter().any(|it| is_tool(subject.tool, it)))
            && self.select_file(file, self.categories.iter().any(is_met))
    }

    /// `in_category` tells whether one of the rule's categories is met.
    pub(super) fn select_file(&self, file: &File, in_category: bool) -> bool {
        let class = (!self.classes.is_empty()).then(|| self.classes.contains(&file.class));
        let category = (!self.categories.is_empty()).then_some(in_category);
        let path = || (!self.paths.is_empty()).then(|| file.fits_any(&self.paths));
        let holds = match &self.novahiz {
            Some(Novahiz { never: Some(_), .. }) => false,
            Some(Novahiz { needs_class: true, .. }) if class == Some(false) => false,
            Some(Novahiz { matches_any: true, needs_class, .. }) => {
                let class = class.filter(|_| !needs_class);
                let cheap = class.into_iter().chain(category).max();
                cheap == Some(true) || path().or(cheap).unwrap_or(true)
            }
            _ => class != Some(false) && category != Some(false) && path() != Some(false),
        };
        holds
            && (!self.env_files || files::is_env_file(&file.absolute))
            && !file.fits_any(&self.excluded_paths)
    }

    /// Text that is not known has no content, and for our own rules no known size.
    pub(super) fn select_text(&self, text: Option<&str>) -> Result<bool, String> {
        let Some(text) = text else {
            return Ok(self.content.is_empty() && (self.min_change == 0 || self.novahiz.is_none()));
        };
        let has_any = |tests: &[Content]| -> Result<bool, String> {
            let mut results = tests.iter().filter(|_| !text.is_empty()).map(|it| it.is_in(text));
            results.find(|it| *it != Ok(false)).unwrap_or(Ok(false))
        };
        Ok((self.min_change == 0 || content::size(text) >= self.min_change)
            && (self.content.is_empty() || has_any(&self.content)?)
            && !has_any(&self.content_excludes)?)
    }

    /// As in novahiz, only the folder that a glob starts with is searched.
    pub(super) fn select_project(&self, snapshot: &dyn Snapshot, root: &Path) -> bool {
        let globs = self.novahiz.as_ref().map_or(&[][..], |it| &it.project_globs);
        let is_present = |glob: &Glob| {
            let Some(start) = glob.start().map(|it| root.join(it)) else { return false };
            let fits = |path: &PathBuf| File::new(path, root).fits(glob);
            snapshot.exists(&start)
                && (fits(&start) || snapshot.files_under(&start).iter().any(fits))
        };
        globs.is_empty() || globs.iter().any(is_present)
    }
}

/// A plugin's sub-agent is called `plugin:name`.
fn is_called(agent: &str, name: &str) -> bool {
    let plain = agent.rsplit(':').next().unwrap_or(agent);
    agent.eq_ignore_ascii_case(name) || plain.eq_ignore_ascii_case(name)
}

/// Whether a client's tool is the one that a catalog lists, which knows opencode's names.
pub(super) fn is_tool(tool: &str, listed: &str) -> bool {
    const SHELLS: [&str; 5] = ["bash", "shell", "powershell", "exec_command", "local_shell"];
    let tool = tool.to_lowercase();
    let same: &[&str] = match tool.as_str() {
        shell if SHELLS.contains(&shell) => &SHELLS,
        "write" => &["write"],
        "edit" | "multiedit" | "notebookedit" => &["edit"],
        "patch" | "apply_patch" => &["patch", "apply_patch"],
        _ => &["edit", "write", "patch", "apply_patch"],
    };
    listed.eq_ignore_ascii_case(&tool) || same.iter().any(|it| it.eq_ignore_ascii_case(listed))
}
