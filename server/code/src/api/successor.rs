//! What stands in the place of a file or a definition that is gone.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use crate::facts::{Binds, Definition, Visibility, shape_of};
use crate::{File, Found, Index, Symbol};

/// The files that stand for their folder.
const FOLDER_MODULES: [&str; 3] = ["__init__", "index", "mod"];

/// The file as it is now, the new file that is the same module, or else the rest of its package,
/// to which a name may have moved.
pub(super) fn successor<'a>(old: &Index, new: &'a Index, file: &File) -> Found<'a> {
    let is_same_module = |it: &&File| {
        let (was, now) = (&file.surroundings, &it.surroundings);
        let package = |it: &File| it.surroundings.package.as_ref().map(|it| it.name.clone());
        it.grammar.family() == file.grammar.family()
            && (module_path(&it.path) == module_path(&file.path)
                || was.public_name.is_some()
                    && was.public_name == now.public_name
                    && package(it) == package(file))
            && old.file(&it.path).is_none()
    };
    let siblings = file.surroundings.implicit.iter().filter(|it| it.binds == Binds::All);
    let siblings =
        siblings.filter(|it| it.visibility == Visibility::Public).flat_map(|it| it.target.files());
    let mut files: Vec<Arc<Path>> = match new.file(&file.path) {
        Some(_) => vec![file.path.clone()],
        None => {
            let moved = new.files().filter(is_same_module).map(|it| &it.path);
            siblings.filter(|it| new.file(it).is_some()).chain(moved).cloned().collect()
        }
    };
    files.sort();
    files.dedup();
    if files.is_empty() { Found::default() } else { Found::module(files.into()) }
}

/// The folder and the name by which a file is imported.
fn module_path(path: &Path) -> (Option<&Path>, Option<&OsStr>) {
    match path
        .parent()
        .filter(|_| FOLDER_MODULES.iter().any(|it| path.file_stem() == Some(it.as_ref())))
    {
        Some(folder) => (folder.parent(), folder.file_name()),
        None => (path.parent(), path.file_stem()),
    }
}

/// The new definition with the same body, or else the one newcomer that is declared alike.
pub(super) fn renamed<'a>(
    was: Symbol<'a>,
    lost: &[Symbol<'a>],
    gained: &[Symbol<'a>],
) -> Option<Symbol<'a>> {
    let before = was.definition();
    let of_kind = |all: &[Symbol<'a>]| -> Vec<Symbol<'a>> {
        all.iter().filter(|it| it.definition().kind == before.kind).copied().collect()
    };
    let gained = of_kind(gained);
    let is_declared_alike = |it: &&Symbol<'a>| {
        let after = it.definition();
        (&after.signatures, &after.ty, &after.value)
            == (&before.signatures, &before.ty, &before.value)
    };
    let has_body = |it: &&Symbol<'a>| before.shape != 0 && it.definition().shape == before.shape;
    let written = |it: Symbol<'_>| {
        let Definition { header, name, .. } = it.definition();
        shape_of(&it.file.text[header.start..header.end], name)
    };
    let is_telling = |it: &&Symbol<'a>| match before.shape {
        0 => {
            before.ty.is_some()
                || before.value.is_some()
                || !before.signatures.is_empty()
                || written(was) == written(**it)
        }
        _ => before.signatures.iter().any(|it| !it.parameters.is_empty()),
    };
    let only =
        gained.first().filter(is_telling).filter(|_| gained.len() == 1 && of_kind(lost).len() == 1);
    gained.iter().find(has_body).or(only.filter(is_declared_alike)).copied()
}
