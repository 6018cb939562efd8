//! Code that the index cannot read, where only a search of the text can stand in.

use std::path::Path;
use std::sync::Arc;

use forewarn_analysis::Codebase;
use forewarn_base::{Location, Snapshot, TextRange};
use forewarn_code::is_vendored;
use forewarn_schema::DataName;

use crate::engine::is_sql;

const OTHER_LANGUAGES: [&str; 24] = [
    "astro", "c", "cc", "clj", "cpp", "cr", "cs", "dart", "erl", "ex", "exs", "fs", "groovy", "hs",
    "kt", "lua", "php", "pl", "pm", "scala", "sh", "svelte", "swift", "vue",
];

pub(crate) fn is_in_other_language(path: &Path) -> bool {
    path.extension().is_some_and(|it| OTHER_LANGUAGES.iter().any(|known| it == *known))
}

/// Files in other languages, and those that are generated or too large.
pub(super) struct Unread(Vec<(Arc<Path>, Arc<str>)>);

impl Unread {
    pub(super) fn of(
        code: &Codebase,
        files: &dyn Snapshot,
        is_code: &dyn Fn(&Path) -> bool,
    ) -> Self {
        let root = &code.index.root;
        let mut paths = files.files_under(root);
        paths.retain(|it| {
            is_in_other_language(it) && !is_vendored(it.strip_prefix(root).unwrap_or(it))
        });
        // A SQL file of that size is a dump.
        let skipped = code.skipped().map(|(path, _)| path).filter(|it| !is_sql(it));
        let all = paths.iter().map(|it| it.as_path()).chain(skipped).filter(|it| is_code(it));
        Self(all.filter_map(|path| Some((path.into(), files.text(path).ok()?))).collect())
    }

    /// The name's first place in each file that also has its table's.
    pub(super) fn mentions(&self, name: &DataName) -> Vec<Location> {
        let table = name.table.rsplit('.').next().unwrap_or_default();
        let mention = |(path, text): &(Arc<Path>, Arc<str>)| {
            let of_table = word_in(text, table)?;
            let range = name.column.as_ref().map_or(Some(of_table), |it| word_in(text, it))?;
            Some(Location { path: path.clone(), range })
        };
        self.0.iter().filter_map(mention).collect()
    }
}

fn word_in(text: &str, word: &str) -> Option<TextRange> {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let mut all = text.match_indices(word).map(|(at, _)| TextRange::new(at, at + word.len()));
    all.find(|it| !text[..it.start].ends_with(is_letter) && !text[it.end..].starts_with(is_letter))
}
