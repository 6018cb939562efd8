//! Where tests are kept, and how their files are named.

use std::collections::HashSet;
use std::path::Path;

use forewarn_base::name_of;
use forewarn_code::{File, Grammar};

use super::Vote;
use crate::discover::Tree;
use crate::discover::roles::Role;
use crate::paths::{extension_of, folder_of, is_among, stem_of};

const FOLDERS: &str = "__tests__ tests test spec e2e cypress";

pub(super) fn polls<'c>(
    tree: &Tree<'_>,
    files: &[&'c File],
    own: &[&'c File],
) -> Vec<Vec<Vote<'c>>> {
    let sources: HashSet<&Path> = own.iter().map(|it| folder_of(&it.path)).collect();
    let (mut places, mut names) = (Vec::new(), Vec::new());
    for &file in files.iter().filter(|it| tree.role_of(it) == Role::Test) {
        let form = form(&file.path);
        // The others are helpers and data.
        if form.is_none() && !(file.grammar == Grammar::Rust && file.text.contains("test]")) {
            continue;
        }
        let folders = tree.inside(folder_of(&file.path)).iter().filter_map(|it| it.to_str());
        let place = match folders.into_iter().find(|it| is_among(FOLDERS, it)) {
            _ if sources.contains(folder_of(&file.path)) => {
                "tests stand beside the code that they test".into()
            }
            Some(folder) => format!("tests are kept in `{folder}/` folders"),
            None => String::new(),
        };
        places.push((place, file, 0));
        names.extend(form.map(|it| (format!("test files are named `{it}`"), file, 0)));
    }
    for &file in own.iter().filter(|it| it.grammar == Grammar::Rust) {
        let place = "tests are in `#[cfg(test)]` modules, in the files that they test";
        places.extend(
            file.text
                .find("#[cfg(test)]")
                .filter(|_| file.text.contains("test]"))
                .map(|at| (place.into(), file, at)),
        );
    }
    vec![places, names]
}

fn form(path: &Path) -> Option<String> {
    let (name, stem, extension) = (name_of(path), stem_of(path), extension_of(path));
    let mark = name.rsplit('.').nth(1).filter(|it| *it != stem);
    if let Some(mark) =
        mark.filter(|it| it.ends_with("test") || it.ends_with("spec") || *it == "cy")
    {
        return Some(format!("*.{mark}.*"));
    }
    let ending =
        ["_test", "_spec", "Test", "Tests", "IT"].into_iter().find(|it| stem.ends_with(it));
    let by_start = stem.starts_with("test_").then(|| format!("test_*.{extension}"));
    by_start.or(ending.map(|it| format!("*{it}.{extension}")))
}
