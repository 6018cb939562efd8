//! The file that a path means, which may lack its extension or name what a build would make.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Modules;
use super::manifest::Manifest;

const TYPES_FIRST: [&str; 9] =
    [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
const SCRIPT_FIRST: [&str; 9] =
    [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".d.ts"];
const COMPILED: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".d.ts", ".jsx"]),
    (".jsx", &[".tsx"]),
    (".mjs", &[".mts", ".d.mts"]),
    (".cjs", &[".cts", ".d.cts"]),
];
const BUILT: [&str; 7] = [".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"];
const OUTPUTS: [&str; 9] = ["dist", "lib", "build", "out", "output", "esm", "es", "cjs", "types"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Prefer {
    Types,
    Script,
}

/// Without `.` and `..`.
pub(super) fn joined(dir: &Path, relative: &str) -> PathBuf {
    forewarn_base::folded(&dir.join(relative))
}

pub(super) fn stem(path: &str) -> &str {
    BUILT.iter().chain(&TYPES_FIRST).find_map(|it| path.strip_suffix(it)).unwrap_or(path)
}

/// The files that a path may mean, best first.
fn spellings(path: &Path, prefer: Prefer) -> impl Iterator<Item = PathBuf> {
    let text = path.to_str().unwrap_or_default();
    let compiled =
        COMPILED.iter().find_map(|(ending, all)| Some((text.strip_suffix(ending)?, *all)));
    let sources = compiled.into_iter().flat_map(|(stem, all)| all.iter().map(move |it| [stem, it]));
    let endings = if prefer == Prefer::Types { &TYPES_FIRST } else { &SCRIPT_FIRST };
    let exact = [text, ""];
    let (before, after) =
        if prefer == Prefer::Script { (Some(exact), None) } else { (None, Some(exact)) };
    let extended = endings.iter().chain(&[".json"]).map(move |it| [text, it]);
    before.into_iter().chain(sources).chain(after).chain(extended).map(|it| it.concat().into())
}

impl Modules<'_> {
    fn indexed(&self, path: &Path, prefer: Prefer) -> Option<Arc<Path>> {
        let sources = self.sources.get_or_init(|| {
            self.layout.sources.iter().map(|(it, _)| (it.as_os_str(), *it)).collect()
        });
        spellings(path, prefer).find_map(|it| sources.get(it.as_os_str()).map(|it| (*it).clone()))
    }

    fn source(&self, path: &Path, prefer: Prefer) -> Option<Arc<Path>> {
        self.indexed(path, prefer).or_else(|| self.indexed(&path.join("index"), prefer))
    }

    /// One that the index does not read: data, a style sheet, or generated code.
    fn unindexed(&self, path: &Path, prefer: Prefer) -> Option<Arc<Path>> {
        if path.iter().any(|it| it == "node_modules") {
            return None;
        }
        let entries = self.layout.files.entries(path.parent()?);
        let is_file = |it: &PathBuf| {
            let name = it.file_name().and_then(|it| it.to_str()).unwrap_or_default();
            entries
                .binary_search_by(|it| it.name.as_str().cmp(name))
                .is_ok_and(|at| !entries[at].is_dir)
        };
        spellings(path, prefer).find(is_file).map(Into::into)
    }

    pub(super) fn file(&self, path: &Path, prefer: Prefer) -> Option<Arc<Path>> {
        // `a.css.d.ts` only describes `a.css`.
        let is_asset = |it: &Arc<Path>| {
            it.extension().is_some_and(|it| it == "css" || it == "scss" || it == "json")
        };
        let asset = || self.unindexed(path, prefer).filter(|it| **it == *path);
        if is_asset(&path.into())
            && let Some(asset) = asset()
        {
            return Some(asset);
        }
        self.source(path, prefer)
            .or_else(|| self.unindexed(path, prefer))
            .or_else(|| self.in_folder(path, prefer))
    }

    pub(super) fn in_folder(&self, dir: &Path, prefer: Prefer) -> Option<Arc<Path>> {
        let main = || self.entry(&*self.manifest(dir).filter(|it| it.dir == dir)?, "");
        let index = dir.join("index");
        self.indexed(&index, prefer).or_else(main).or_else(|| self.unindexed(&index, prefer))
    }

    /// The source of a path that leads into a package's build.
    pub(super) fn built(&self, path: &Path) -> Option<Arc<Path>> {
        let manifest = self.manifest(path.parent()?)?;
        self.source_of(&manifest, &path.strip_prefix(&manifest.dir).ok()?.to_string_lossy())
    }

    /// The file that a manifest names, or rather the source that it is built from.
    pub(super) fn unbuilt(&self, manifest: &Manifest, target: &str) -> Option<Arc<Path>> {
        let path = joined(&manifest.dir, target);
        self.own_source(manifest, target).or_else(|| self.unindexed(&path, Prefer::Script))
    }

    pub(super) fn own_source(&self, manifest: &Manifest, target: &str) -> Option<Arc<Path>> {
        self.source(&joined(&manifest.dir, target), Prefer::Script)
            .or_else(|| self.source_of(manifest, target))
    }

    fn source_of(&self, manifest: &Manifest, target: &str) -> Option<Arc<Path>> {
        let built = joined(&manifest.dir, stem(target));
        let configured = self.configs(&manifest.dir).iter().find_map(|config| {
            let inside = built.strip_prefix(config.out_dir.as_ref()?).ok()?;
            let roots = config
                .root_dir
                .iter()
                .cloned()
                .chain([manifest.dir.join("src"), manifest.dir.clone()]);
            roots.into_iter().find_map(|it| self.source(&it.join(inside), Prefer::Types))
        });
        configured.or_else(|| {
            let names: Vec<_> = built.strip_prefix(&manifest.dir).ok()?.iter().collect();
            let is_output =
                |at: usize| OUTPUTS.iter().any(|it| names.get(at).is_some_and(|name| name == it));
            // `dist/esm/a.js` is `src/a.ts`, and so is `dist/types/name/src/a.d.ts`.
            let outputs = (0..names.len()).take_while(|at| is_output(*at)).count();
            let is_own = |at: &usize| *at > 0 && Some(names[at - 1]) == manifest.dir.file_name();
            let src = names.iter().position(|it| *it == "src").filter(is_own);
            let starts = (1..=outputs).chain(src).filter(|_| outputs > 0);
            starts.map(|at| PathBuf::from_iter(&names[at..])).find_map(|inside| {
                let path =
                    |root| PathBuf::from_iter(manifest.dir.join(root).join(&inside).components());
                ["src", "source", ""]
                    .iter()
                    .find_map(|root| self.source(&path(root), Prefer::Types))
            })
        })
    }
}
