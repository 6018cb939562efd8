//! The patterns of `[[boundaries]]` that fit nothing, and so guard nothing.

use std::collections::BTreeSet;
use std::path::Path;

use forewarn_base::{LineIndex, Snapshot};
use forewarn_code::Grammar;
use forewarn_gate::policy::Glob;
use forewarn_host::relative;

use super::Survey;

/// Between a mistyped path and the one that was meant.
const MOST_EDITS: usize = 2;

impl Survey<'_> {
    /// A sentence for each. A denied package that nothing imports is as it should be.
    pub(crate) fn idle_patterns(&self) -> Vec<String> {
        let (files, mut notes) = (self.files(), Vec::new());
        for config in self.project.configs().filter(|it| !it.boundaries.is_empty()) {
            let Some(dir) = config.dir() else { continue };
            let paths: Vec<String> =
                files.files_under(dir).iter().map(|it| relative(dir, it)).collect();
            let lower: Vec<String> = paths.iter().map(|it| it.to_lowercase()).collect();
            let lines = LineIndex::new(&files.text(&config.path).unwrap_or_default());
            for boundary in &config.boundaries {
                let (name, line) = (self.spell(&config.path), lines.line(boundary.range.start));
                let lists = [
                    ("from", &boundary.from),
                    ("deny", &boundary.deny),
                    ("allow", &boundary.allow),
                ];
                for (key, globs) in lists {
                    let idle = globs.iter().filter(|glob| !lower.iter().any(|it| glob.fits(it)));
                    notes.extend(idle.filter_map(|glob| {
                        let (advice, text) = (advice(glob, key == "from", &paths)?, shown(glob));
                        Some(format!("`{name}:{line}`: `{text}` in `{key}` fits no file. {advice}"))
                    }));
                }
            }
        }
        notes
    }
}

/// As TOML spells it, where `"app\routes.py"` holds a carriage return.
fn shown(glob: &Glob) -> String {
    let spelt = |it: char| if it.is_control() { it.escape_default().collect() } else { it.into() };
    glob.text.chars().map(spelt).collect::<Vec<String>>().concat()
}

/// Nothing if it may well name an outside package.
fn advice(glob: &Glob, is_for_files: bool, paths: &[String]) -> Option<String> {
    let text = shown(glob).replace('\\', "/");
    let stem = text.trim_start_matches("./").trim_end_matches(['*', '/', '.']);
    let folders = paths.iter().flat_map(|it| it.match_indices('/').map(|(at, _)| &it[..at]));
    let known: BTreeSet<&str> = folders.chain(paths.iter().map(String::as_str)).collect();
    let module = format!("/{}", stem.replace("::", "/").replace('.', "/"));
    let is_module = |path: &&str| {
        let bare = path.rsplit_once('.').filter(|_| Grammar::of(Path::new(path)).is_some());
        stem.contains(['.', ':'])
            && format!("/{}", bare.map_or(*path, |it| it.0)).ends_with(&module)
    };
    if let Some(path) = known.iter().copied().find(is_module) {
        return Some(format!("The project's own modules go by their paths: write `{path}`."));
    }
    let alike = known.iter().filter(|it| it.len().abs_diff(stem.len()) <= MOST_EDITS);
    let nearest = alike.map(|it| (strsim::levenshtein(it, stem), it)).min();
    let nearest = nearest.filter(|it| (1..=MOST_EDITS).contains(&it.0) || glob.text != text);
    let is_path = match text.split_once('/') {
        Some((top, _)) => {
            let is_source = Grammar::of(Path::new(&text)).is_some() && !top.contains(['.', '@']);
            top == "."
                || is_source
                || nearest.is_some()
                || known.contains(top) && text.contains('*')
        }
        None => false,
    };
    (is_for_files || is_path || text.starts_with('*')).then(|| match nearest {
        Some((_, path)) => format!("Did you mean `{path}`?"),
        None => "Write a path from that file's folder, with `/`, or take it out.".into(),
    })
}
