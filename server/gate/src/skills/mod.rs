//! The skills that coding agents can load. There is no stored index: each answer is read from the
//! files, so it is never stale.

mod agents;
pub mod bundled;
mod file;
mod format;
mod front_matter;
mod places;
mod plugins;
mod scan;
pub mod stamp;
#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use serde::Serialize;

pub use self::file::{FILE_NAME, SkillFile};
use self::places::Shelf;
pub use self::places::{Catalog, Places};
pub use self::scan::Fault;
use self::scan::{Distant, Scan};

/// One name, which may have a file in the folders of several clients.
#[derive(Clone, Debug)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// None if it is only bundled, or only listed in a catalog's index.
    pub path: Option<PathBuf>,
    pub text: String,
    /// False if only the person can hand it to the client's skill tool.
    pub is_model_invocable: bool,
    pub source: Source,
    /// Nearest first.
    pub files: Vec<SkillFile>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Project,
    User,
    Plugin,
    Catalog,
    Bundled,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
            Self::Plugin => "plugin",
            Self::Catalog => "catalog",
            Self::Bundled => "bundled",
        }
    }
}

impl Skill {
    pub fn is_seen_by(&self, client: &str) -> bool {
        self.file_for(client).is_some()
    }

    /// The name that the client's own skill tool takes, which may differ from ours.
    pub fn name_in(&self, client: &str) -> Option<String> {
        self.file_for(client).map(|file| file.name_in(client))
    }

    /// The file that the client would load.
    pub fn file_for(&self, client: &str) -> Option<&SkillFile> {
        let seen = self.files.iter().filter(|file| file.clients.contains(&client));
        seen.min_by_key(|file| places::rank(client, file))
    }

    /// `files` is not empty.
    fn of_files(files: Vec<SkillFile>, client: Option<&str>) -> Self {
        let mut skill = Self { files, ..Self::without_file("", "", Source::Project) };
        let file = client.and_then(|it| skill.file_for(it)).unwrap_or(&skill.files[0]).clone();
        (skill.name, skill.description) = (file.name, file.description);
        (skill.path, skill.text, skill.source) = (Some(file.path), file.text, file.source);
        Self { is_model_invocable: file.is_model_invocable, ..skill }
    }

    fn without_file(name: &str, text: &str, source: Source) -> Self {
        let description = front_matter::read(text).text("description").unwrap_or_default();
        let (name, text) = (name.to_owned(), text.to_owned());
        Self {
            name,
            description,
            path: None,
            text,
            is_model_invocable: true,
            source,
            files: vec![],
        }
    }

    /// novahiz trusts its index, so the skill counts even though we cannot show it.
    fn listed(name: &str) -> Self {
        let text = format!(
            "The catalog's index lists the skill `{name}`, but its {FILE_NAME} is in no skills \
             folder, so there is no text to show.\n"
        );
        Self::without_file(name, &text, Source::Catalog)
    }
}

pub struct Skills<'a> {
    files: &'a dyn Snapshot,
    places: Places,
    catalog: Box<dyn Fn() -> Option<Catalog> + 'a>,
    client: Option<&'a str>,
    near: OnceCell<Vec<Shelf>>,
    distant: OnceCell<Distant>,
    scan: OnceCell<Scan>,
}

impl<'a> Skills<'a> {
    /// Reads nothing until it is asked.
    pub fn new(files: &'a dyn Snapshot, places: Places) -> Self {
        let (near, distant, scan) = Default::default();
        Self { files, places, catalog: Box::new(|| None), client: None, near, distant, scan }
    }

    /// `catalog` is called only if the clients' own folders lack a skill.
    pub fn with_catalog(self, catalog: impl Fn() -> Option<Catalog> + 'a) -> Self {
        Self { catalog: Box::new(catalog), ..self }
    }

    /// Where one name has several files, prefers the one that this client would load.
    pub fn for_client(self, client: &'a str) -> Self {
        Self { client: Some(client), ..self }
    }

    /// By its folder, the name in its front matter, or `plugin:name`.
    pub fn find(&self, typed: &str) -> Option<Skill> {
        let name = plain_name(typed);
        let of_files = |files| Skill::of_files(files, self.client);
        let ours = bundled::named(name);
        let renamed = ours.map(|it| it.folder()).filter(|folder| *folder != name);
        (self.in_folder(self.near(), name))
            .or_else(|| self.in_folder(self.near(), renamed?))
            .or_else(|| self.in_folder(&self.distant().shelves, name))
            .or_else(|| self.in_subproject(name))
            .or_else(|| self.scan().answering_to(name))
            .map(of_files)
            .or_else(|| ours.map(|it| self.bundled(it)))
            .or_else(|| {
                let listed = self.distant().listed.iter().find(|it| it.eq_ignore_ascii_case(name));
                listed.map(|it| Skill::listed(it))
            })
    }

    /// Sorted by name.
    pub fn all(&self) -> Vec<Skill> {
        let groups = self.scan().by_name().into_iter();
        let mut all: Vec<Skill> = groups.map(|it| Skill::of_files(it, self.client)).collect();
        let ours = bundled::ALL.iter().map(|it| self.bundled(it));
        let listed = self.distant().listed.iter().map(|it| Skill::listed(it));
        for skill in ours.chain(listed) {
            let is_known = all.iter().any(|it| it.name == skill.name)
                || skill.source == Source::Catalog
                    && self.scan().answering_to(&skill.name).is_some();
            if !is_known {
                all.push(skill);
            }
        }
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    /// The one name that stands for all the ways to call a skill.
    pub fn canonical(&self, name: &str) -> String {
        self.find(name).map_or_else(|| plain_name(name).to_owned(), |skill| skill.name)
    }

    /// The skill whose text a reader of this file gets. A link to it counts, and a stray file of
    /// the same name does not.
    pub fn named_by_file(&self, path: &Path) -> Option<String> {
        path.ends_with(FILE_NAME).then_some(())?;
        let text = self.files.text(path).ok()?;
        let folder = path.parent()?.file_name()?.to_string_lossy();
        let is_it = |file: &SkillFile| file.path == path || file.text == *text;
        let by_folder = self.find(&folder).filter(|it| it.files.iter().any(is_it));
        by_folder.map(|it| it.name).or_else(|| {
            let found = &self.scan().files;
            let file =
                found.iter().find(|it| it.path == path).or(found.iter().find(|it| is_it(it)));
            file.map(|it| it.name.clone())
        })
    }

    /// The skills that a sub-agent's definition puts in its context from the start.
    pub fn preloaded_by(&self, agent_name: &str) -> Vec<String> {
        self.listed_for(agent_name).iter().map(|name| self.canonical(name)).collect()
    }

    /// What could not be read.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.distant().faults.iter().chain(&self.scan().faults)
    }

    /// Whether some skill may be installed without our seeing it.
    pub fn is_unreadable(&self) -> bool {
        self.faults().next().is_some()
    }

    /// Whether this skill may be installed without our seeing it.
    pub fn may_hide(&self, name: &str) -> bool {
        self.faults().any(|fault| fault.may_hide(plain_name(name)))
    }

    fn bundled(&self, skill: &bundled::Bundled) -> Skill {
        Skill::without_file(self.our_name(skill.folder()), skill.text, Source::Bundled)
    }

    /// A bundled skill that is installed under another name keeps its own, unless that is taken.
    fn our_name<'n>(&self, folder: &'n str) -> &'n str {
        let renamed = bundled::ALL.iter().find(|it| it.folder() == folder && it.name != folder);
        let is_taken = |name: &str| {
            self.near().iter().any(|it| self.files.exists(&it.dir.join(name).join(FILE_NAME)))
        };
        renamed.map(|it| it.name).filter(|name| !is_taken(name)).unwrap_or(folder)
    }
}

/// Without what a client puts before it: `/name`, `$name`, or the prefix of our MCP prompts.
fn plain_name(typed: &str) -> &str {
    let name = typed.trim().trim_start_matches(['/', '$']);
    let ours = ["mcp__forewarn__", "forewarn:"].iter().find_map(|it| name.strip_prefix(it));
    ours.unwrap_or(name)
}
