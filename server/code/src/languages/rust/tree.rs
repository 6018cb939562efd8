//! Where each file of a package stands in a crate's tree of modules.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::folded;
use smol_str::{SmolStr, format_smolstr};

use super::manifest::Manifest;
use crate::facts::{Facts, Visibility};
use crate::languages::Layout;

/// A `mod name;`, which travels as an import's specifier.
pub(super) struct Declaration<'a> {
    /// The inline modules around it, then its own name.
    pub names: Vec<&'a str>,
    /// Its `#[path]`.
    pub file: Option<&'a str>,
}

#[derive(Clone)]
pub(super) struct Module {
    pub root: Arc<Path>,
    /// The file that declares it, and the inline modules in that file around the declaration.
    pub parent: Option<(Arc<Path>, Vec<SmolStr>)>,
    /// Its path for other crates, if every module on the way is public.
    pub public_name: Option<SmolStr>,
    /// Where the files of its own modules are.
    pub dir: PathBuf,
}

pub(super) struct Tree(HashMap<Arc<Path>, Module>);

impl<'a> Declaration<'a> {
    pub(super) fn specifier(&self) -> String {
        let file = self.file.map(|it| format!(" in {it}")).unwrap_or_default();
        format!("mod {}{file}", self.names.join("::"))
    }

    pub(super) fn of(specifier: &'a str) -> Option<Self> {
        let rest = specifier.strip_prefix("mod ")?;
        let (names, file) =
            rest.split_once(" in ").map_or((rest, None), |(names, file)| (names, Some(file)));
        Some(Self { names: names.split("::").collect(), file })
    }

    /// It may be a file that is not indexed, such as a generated one.
    pub(super) fn find(
        &self,
        layout: Layout<'_>,
        from: &Path,
        module: &Module,
    ) -> Option<Arc<Path>> {
        let (name, inline) = self.names.split_last()?;
        let dir =
            inline.iter().fold(module.dir.clone(), |dir, it| dir.join(it.trim_start_matches("r#")));
        let name = name.trim_start_matches("r#");
        let paths = match self.file {
            Some(file) if inline.is_empty() => vec![folded(&from.parent()?.join(file))],
            Some(file) => vec![folded(&dir.join(file))],
            None => vec![dir.join(format!("{name}.rs")), dir.join(name).join("mod.rs")],
        };
        let indexed = paths.iter().find_map(|it| layout.source(it)).cloned();
        indexed.or_else(|| paths.into_iter().find(|it| layout.files.exists(it)).map(Into::into))
    }
}

pub(super) fn facts_of<'a>(layout: Layout<'a>, path: &Path) -> Option<&'a Facts> {
    let at = layout.sources.binary_search_by(|(it, _)| (***it).cmp(path)).ok()?;
    Some(layout.sources[at].1)
}

impl Tree {
    pub(super) fn grow(
        layout: Layout<'_>,
        dir: &Path,
        manifest: Option<&Manifest>,
        files: &[&Arc<Path>],
    ) -> Self {
        let mut tree = Self(HashMap::new());
        if let Some((name, root)) = manifest.and_then(|it| it.library.as_ref()) {
            tree.add_root(layout, root, Some(name.clone()));
        }
        let is_named =
            |file: &Path| manifest.is_some_and(|it| it.roots.iter().any(|it| it == file));
        for file in
            files.iter().filter(|it| is_named(it) || is_root(it.strip_prefix(dir).unwrap_or(it)))
        {
            tree.add_root(layout, file, None);
        }
        // A macro may declare a module, or nothing may yet. Its path then tells where it belongs.
        let mut strays = files.to_vec();
        strays.retain(|it| !tree.0.contains_key(*it));
        strays.sort_by_key(|it| own_dir(it).iter().count());
        for file in strays {
            let dir = own_dir(file);
            let above = dir.parent().unwrap_or(&dir);
            let parents = [
                above.join("mod.rs"),
                above.with_extension("rs"),
                above.join("lib.rs"),
                above.join("main.rs"),
            ];
            match parents.iter().find_map(|it| tree.0.get_key_value(&**it)) {
                Some((parent, Module { root, .. })) => {
                    let module = Module {
                        root: root.clone(),
                        parent: Some((parent.clone(), Vec::new())),
                        public_name: None,
                        dir,
                    };
                    tree.add(layout, file.clone(), module);
                }
                None => tree.add_root(layout, file, None),
            }
        }
        tree
    }

    pub(super) fn get(&self, file: &Path) -> Option<&Module> {
        self.0.get(file)
    }

    fn add_root(&mut self, layout: Layout<'_>, root: &Arc<Path>, public_name: Option<SmolStr>) {
        let dir = root.parent().unwrap_or(root).to_owned();
        self.add(
            layout,
            root.clone(),
            Module { root: root.clone(), parent: None, public_name, dir },
        );
    }

    /// A file that two crates declare stays with the first.
    fn add(&mut self, layout: Layout<'_>, file: Arc<Path>, module: Module) {
        let mut pending = vec![(file, module)];
        while let Some((file, module)) = pending.pop() {
            let Some(facts) = facts_of(layout, &file).filter(|_| !self.0.contains_key(&file))
            else {
                continue;
            };
            for import in &facts.imports {
                let Some(declared) = Declaration::of(&import.specifier) else { continue };
                let Some(child) = declared.find(layout, &file, &module) else { continue };
                let inline =
                    declared.names[..declared.names.len() - 1].iter().map(|it| SmolStr::from(*it));
                let outer =
                    module.public_name.as_ref().filter(|_| import.visibility == Visibility::Public);
                let inner = Module {
                    root: module.root.clone(),
                    parent: Some((file.clone(), inline.collect())),
                    public_name: outer
                        .map(|it| format_smolstr!("{it}::{}", declared.names.join("::"))),
                    dir: if declared.file.is_some() {
                        child.with_file_name("")
                    } else {
                        own_dir(&child)
                    },
                };
                pending.push((child, inner));
            }
            self.0.insert(file, module);
        }
    }
}

fn own_dir(file: &Path) -> PathBuf {
    if file.ends_with("mod.rs") {
        file.parent().unwrap_or(file).to_owned()
    } else {
        file.with_extension("")
    }
}

/// By the places where Cargo looks for targets.
fn is_root(inside: &Path) -> bool {
    let names: Vec<&str> = inside.iter().filter_map(|it| it.to_str()).collect();
    matches!(
        names[..],
        ["build.rs"]
            | ["src", "main.rs" | "lib.rs"]
            | ["src", "bin", _]
            | ["src", "bin", _, "main.rs"]
            | ["tests" | "examples" | "benches", _]
            | ["tests" | "examples" | "benches", _, "main.rs"]
    )
}
