//! The files whose exports something may use without spelling their names.

use std::collections::HashSet;
use std::path::Path;

use forewarn_code::facts::{Binds, Import};
use forewarn_code::{File, Grammar, Index};

use crate::data::sql::words::Words;
use crate::optimize::syntax::names;
use crate::paths::folders_of;

/// Frameworks load what is in these, and call it by names of their own.
static LOADED_FOLDERS: Words = Words::new(
    "pages routes plugins commands templatetags functions composables layouts middleware convex public static assets",
);
static LOADED_FILES: Words = Words::new(
    "page layout route template loading error default middleware proxy instrumentation sitemap \
     robots manifest icon opengraph-image twitter-image global-error not-found mdx-components root \
     entry hooks config conf settings wsgi asgi manage setup tasks fabfile noxfile magefile main \
     __main__ handler lambda worker gatsby-node gatsby-browser gatsby-ssr gulpfile env extension",
);
/// A file in these that nothing imports is forgotten, and is no entry point.
static SHARED: Words = Words::new("lib libs util utils helper helpers components services common");
/// They load a module by a name that is worked out.
const LOADERS: [&str; 9] = [
    "import_module(",
    "__import__(",
    "iter_modules(",
    "walk_packages(",
    "import.meta.glob",
    "require.context(",
    "import(`",
    "require(`",
    "require(path.",
];

pub(super) struct Reach<'a> {
    root: &'a Path,
    imported: HashSet<&'a Path>,
    /// Those that are handled as one value, or loaded lazily, and all that they pass on.
    escaped: HashSet<&'a Path>,
    /// The folders under which some code loads modules by computed names.
    loaded: Vec<(Grammar, &'a Path)>,
}

impl<'a> Reach<'a> {
    pub fn of(index: &'a Index) -> Self {
        let (mut imported, mut pending, mut loaded) = (HashSet::new(), Vec::new(), Vec::new());
        for file in index.files() {
            for (import, target) in file.imports() {
                let files = target.files().iter().map(|it| &**it).filter(|it| **it != *file.path);
                imported.extend(files.clone());
                let is_module = || index.target(target).symbols().next().is_none();
                if matches!(file.grammar.family(), Grammar::JavaScript | Grammar::Python)
                    && import.binds != Binds::All
                    && (import.names.is_empty() || is_module())
                    && escapes(file, import)
                {
                    pending.extend(files);
                }
            }
            if loads_by_name(&file.text) {
                loaded.extend(file.path.parent().map(|it| (file.grammar.family(), it)));
            }
        }
        let mut reach = Self { root: &index.root, imported, escaped: HashSet::new(), loaded };
        pending.extend(index.files().filter(|it| reach.is_entry(it)).map(|it| &*it.path));
        while let Some(path) = pending.pop() {
            let file = index.file(path).filter(|_| reach.escaped.insert(path));
            let imports = file.into_iter().flat_map(|it| it.imports());
            let passed_on =
                imports.filter(|(it, _)| it.binds == Binds::All).flat_map(|it| it.1.files());
            let is_script = file.is_some_and(|it| it.grammar.family() == Grammar::JavaScript);
            pending.extend(passed_on.filter(|_| is_script).map(|it| &**it));
        }
        reach
    }

    pub fn leaves_doubt(&self, file: &File) -> bool {
        let is_reflective = ["globals()", "sys.modules", "send(", "getMethod("]
            .iter()
            .any(|it| file.text.contains(it) && (file.grammar == Grammar::Ruby || *it != "send("));
        is_reflective || file.facts.is_open || self.escaped.contains(&*file.path)
    }

    /// In the languages whose files are loaded one by one.
    fn is_entry(&self, file: &File) -> bool {
        let family = file.grammar.family();
        if !matches!(family, Grammar::JavaScript | Grammar::Python) {
            return false;
        }
        let path = file.path.strip_prefix(self.root).unwrap_or(&file.path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut stems = name.split('.');
        if self.imported.contains(&*file.path) {
            let is_routed = folders_of(path).any(|it| matches!(it, "pages" | "routes" | "app"));
            return name.starts_with('+')
                || family == Grammar::JavaScript
                    && is_routed
                    && stems.any(|it| LOADED_FILES.has(it));
        }
        let is_shared = folders_of(path).chain(stems.clone()).any(|it| SHARED.has(it));
        !is_shared
            || stems.any(|it| LOADED_FILES.has(it) || it == "index")
            || folders_of(path).any(|it| LOADED_FOLDERS.has(it))
            || self.loaded.iter().any(|(grammar, dir)| {
                *grammar == family && file.path.starts_with(dir.parent().unwrap_or(dir))
            })
    }
}

fn loads_by_name(text: &str) -> bool {
    let is_computed = |call: &str| {
        text.match_indices(call).any(|(at, _)| {
            let argument = text[at + call.len()..].split(')').next().unwrap_or_default().trim();
            !argument.starts_with(['"', '\'', '/']) || argument.contains('+')
        })
    };
    LOADERS.iter().any(|it| text.contains(it))
        || is_computed(" import(")
        || is_computed(" require(")
}

/// Whether a whole module is used in another way than `module.name`.
fn escapes(file: &File, import: &Import) -> bool {
    let Binds::Name(bound) = &import.binds else { return file.grammar != Grammar::Python };
    let is_import = |at: usize| {
        let line = file.text[..at].rsplit('\n').next().unwrap_or_default().trim_start();
        ["import ", "from "].iter().any(|it| line.starts_with(it))
            || file.text[at + bound.len()..].starts_with(" = require(")
    };
    names(&file.text).any(|(at, name)| {
        let is_path = file.text[..at].ends_with(['/', '.']);
        name == bound
            && !is_path
            && !file.text[at + name.len()..].starts_with('.')
            && !is_import(at)
    })
}
