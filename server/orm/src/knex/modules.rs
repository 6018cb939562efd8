//! A migration and the project's files that it imports.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use forewarn_code::{Kind, Language, Node, Program};

use super::prepare::{Preparation, required};
use crate::File;

/// Names and helpers are a step or two away. Beyond these, imports lead into the application.
const MAX_FILES: usize = 24;
const MAX_DEPTH: usize = 4;

/// Each file as a function that gives its exports, the migration first.
pub(super) fn load(file: &File<'_>, root: &Path) -> Vec<Node> {
    let members =
        file.program.body.iter().flat_map(Node::descendants).filter_map(|it| match &it.kind {
            Kind::Member(object, name) if required(object).is_some() => Some(&**name),
            _ => None,
        });
    let mut loader =
        Loader { file, root, wanted: members.collect(), paths: Vec::new(), modules: Vec::new() };
    loader.add(&file.migration.up, &file.program, 0);
    loader.modules.into_iter().flatten().collect()
}

struct Loader<'a> {
    file: &'a File<'a>,
    root: &'a Path,
    /// What the migration imports by name.
    wanted: BTreeSet<&'a str>,
    paths: Vec<PathBuf>,
    modules: Vec<Option<Node>>,
}

impl Loader<'_> {
    fn add(&mut self, path: &Path, program: &Program, depth: usize) -> usize {
        let number = self.paths.len();
        self.paths.push(path.to_owned());
        self.modules.push(None);
        let mut import =
            |name: &str, is_passed_on| self.import(path, name, is_passed_on, depth + 1);
        self.modules[number] = Some(Preparation::module(program, depth > 0, &mut import));
        number
    }

    /// An index may pass on hundreds of files, of which only those with a wanted name are parsed.
    fn import(
        &mut self,
        from: &Path,
        name: &str,
        is_passed_on: bool,
        depth: usize,
    ) -> Option<usize> {
        let path = self.find(from.parent()?, name)?;
        if let Some(number) = self.paths.iter().position(|it| *it == path) {
            return Some(number);
        }
        let text = self.file.files.text(&path).ok()?;
        let is_needless = is_passed_on
            && !self.wanted.is_empty()
            && !text.contains("export *")
            && !self.wanted.iter().any(|it| text.contains(it));
        if is_needless || depth > MAX_DEPTH || self.paths.len() >= MAX_FILES {
            return None;
        }
        let program = Program::parse(Language::of(&path)?, text);
        program.error.is_none().then(|| self.add(&path, &program, depth))
    }

    fn find(&self, dir: &Path, name: &str) -> Option<PathBuf> {
        let mut base = name.starts_with('.').then(|| dir.to_owned())?;
        for part in Path::new(name).components() {
            match part {
                Component::ParentDir => drop(base.pop()),
                Component::Normal(name) => base.push(name),
                _ => {}
            }
        }
        let endings = ["", ".js", ".ts", ".cjs", ".mjs", "/index.js", "/index.ts"];
        let spelt = endings.map(|it| PathBuf::from(format!("{}{it}", base.display())));
        // TypeScript imports a file by the name that it is compiled to.
        let source = name.ends_with(".js").then(|| base.with_extension("ts"));
        spelt.into_iter().chain(source).find(|it| {
            let is_script =
                matches!(Language::of(it), Some(Language::JavaScript | Language::TypeScript));
            is_script && it.starts_with(self.root) && self.file.files.exists(it)
        })
    }
}
