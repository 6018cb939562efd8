//! Sub-agents' definitions, which may list skills to start with.

use std::path::{Path, PathBuf};

use super::Skills;
use super::front_matter::{self, FrontMatter};
use super::scan::{Distant, is_downward};

impl Skills<'_> {
    pub(super) fn listed_for(&self, agent_name: &str) -> Vec<String> {
        let (dirs, name): (Vec<PathBuf>, &str) = match agent_name.split_once(':') {
            Some((plugin, name)) => {
                let plugins = self.plugins(&mut Distant::default()).into_iter();
                (plugins.filter(|it| it.0 == plugin).map(|it| it.1).collect(), name)
            }
            None => {
                let project = self.places.project_dirs().into_iter().map(|it| it.join(".claude"));
                (project.chain(self.places.claude_dir()).collect(), agent_name)
            }
        };
        let mut dirs = dirs.iter().filter(|_| is_downward(name));
        let definition = dirs.find_map(|dir| self.definition(&dir.join("agents"), name, 2));
        definition.map(|it| it.names("skills")).unwrap_or_default()
    }

    /// The name inside the file decides, and the file usually has it too.
    fn definition(&self, dir: &Path, name: &str, depth: usize) -> Option<FrontMatter> {
        let usual = format!("{name}.md");
        let read = |file: &str| {
            let front = front_matter::read(&self.files.text(&dir.join(file)).ok()?);
            front.text("name").map_or(file == usual, |it| it == name).then_some(front)
        };
        read(&usual).or_else(|| {
            self.files.entries(dir).iter().find_map(|entry| match entry.is_dir {
                true => self.definition(&dir.join(&entry.name), name, depth.checked_sub(1)?),
                false => entry.name.ends_with(".md").then(|| read(&entry.name))?,
            })
        })
    }
}
