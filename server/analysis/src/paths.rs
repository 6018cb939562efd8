//! What the reports read from a path alone.

use std::path::Path;

use forewarn_base::name_of;

/// Its name up to the first dot.
pub(crate) fn stem_of(path: &Path) -> &str {
    name_of(path).split('.').next().unwrap_or_default()
}

pub(crate) fn extension_of(path: &Path) -> &str {
    path.extension().and_then(|it| it.to_str()).unwrap_or_default()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The names of the folders over a file, outermost first.
pub(crate) fn folders_of(path: &Path) -> impl Iterator<Item = &str> {
    path.parent().into_iter().flatten().filter_map(|it| it.to_str())
}

/// Whether a list of words, with spaces between them, has this one.
pub(crate) fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

/// Whether any part of a path is among these.
pub(crate) fn is_in(folders: &str, path: &Path) -> bool {
    path.iter().filter_map(|it| it.to_str()).any(|it| is_among(folders, it))
}

/// Whether it is served as it is.
pub(crate) fn is_static(path: &Path) -> bool {
    is_in("static public assets wwwroot", path)
}
