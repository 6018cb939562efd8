//! One SKILL.md, and what the clients make of it.

use std::path::{Path, PathBuf};

use forewarn_base::ReadError;

use super::places::{LOOK_DEEPER, NEED_FRONT_MATTER, Shelf};
use super::{Skills, Source, format, front_matter};

pub const FILE_NAME: &str = "SKILL.md";

#[derive(Clone, Debug)]
pub struct SkillFile {
    /// The skill's, with its plugin's before it.
    pub name: String,
    pub description: String,
    pub path: PathBuf,
    pub text: String,
    pub source: Source,
    /// Those that can see it.
    pub clients: Vec<&'static str>,
    pub is_model_invocable: bool,
    pub(super) folder: String,
    /// The name in its front matter.
    pub(super) declared: Option<String>,
    pub(super) plugin: Option<String>,
}

impl SkillFile {
    /// Where it departs from the Agent Skills format.
    pub fn problems(&self) -> Vec<String> {
        format::problems(&self.folder, &self.text)
    }

    pub(super) fn name_in(&self, client: &str) -> String {
        let declared = self.declared.as_ref().filter(|_| NEED_FRONT_MATTER.contains(&client));
        qualified(self.plugin.as_deref(), declared.unwrap_or(&self.folder))
    }

    /// A plugin's skill also answers to its bare name.
    pub(super) fn answers_to(&self, name: &str) -> bool {
        let prefix = self.plugin.as_ref().and_then(|it| name.strip_prefix(it)?.strip_prefix(':'));
        let bare = prefix.unwrap_or(name);
        [&self.name, &self.folder]
            .into_iter()
            .chain(&self.declared)
            .any(|it| it.eq_ignore_ascii_case(bare))
    }
}

impl Skills<'_> {
    /// The skill in the folder `dir`, which is on that shelf.
    pub(super) fn read(&self, shelf: &Shelf, dir: &Path) -> Result<SkillFile, ReadError> {
        let path = dir.join(FILE_NAME);
        let text = self.files.text(&path)?;
        let front = front_matter::read(&text);
        let folder = dir.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let declared = front.text("name").filter(|it| !it.contains('\n'));
        // A folder that was copied from its neighbour may still have the neighbour's name inside.
        let is_own = |name: &&String| {
            **name == folder || !self.files.exists(&dir.with_file_name(name).join(FILE_NAME))
        };
        let bare = self.our_name(declared.as_ref().filter(is_own).unwrap_or(&folder));
        let description = front.text("description").unwrap_or_default();
        let (is_nested, is_described) =
            (dir.parent() != Some(&shelf.dir), declared.is_some() && !description.is_empty());
        let sees = |client: &&str| {
            (!is_nested || LOOK_DEEPER.contains(client))
                && (is_described || !NEED_FRONT_MATTER.contains(client))
        };
        Ok(SkillFile {
            name: qualified(shelf.plugin.as_deref(), bare),
            clients: shelf.clients.iter().copied().filter(sees).collect(),
            is_model_invocable: !front.is_set("disable-model-invocation"),
            text: text.to_string(),
            source: shelf.source,
            plugin: shelf.plugin.clone(),
            description,
            path,
            folder,
            declared,
        })
    }
}

fn qualified(plugin: Option<&str>, name: &str) -> String {
    plugin.map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"))
}
