//! Which files are a product's own code.

use std::path::Path;

use forewarn_code::{File, Grammar, Index};

use crate::data::sql::words::Words;

static OTHER_FOLDERS: Words = Words::new(
    "test tests __tests__ __mocks__ __fixtures__ mocks spec e2e testdata testing testutil testutils \
     test-utils fixtures cypress playwright example examples sample samples demo demos bench benches benchmark \
     benchmarks docs node_modules vendor .storybook",
);
static ONE_OFF_FOLDERS: Words =
    Words::new("migrate migration migrations alembic seed seeds seeder seeders generated");
static OTHER_FILES: Words =
    Words::new("test spec stories fixture fixtures mock mocks seed seeds populate conftest d pyi");
static SCRIPT_FOLDERS: Words = Words::new("script scripts bin tools tasks build cli .github xtask");

fn folders(path: &Path) -> impl Iterator<Item = &str> {
    let all = path.parent().into_iter().flatten().filter_map(|it| it.to_str());
    // A Java package may be `com.example.demo`.
    all.take_while(|it| *it != "java")
}

/// It is among tests or examples. `path` is from the project's top.
pub fn is_sample(path: &Path) -> bool {
    folders(path).any(|it| OTHER_FOLDERS.has(it) || it.ends_with("-tests"))
}

/// Not a test, an example, a seed, a migration or a copied library.
pub fn is_product(index: &Index, path: &Path) -> bool {
    // Libraries ship with a banner that minifiers keep.
    let is_copy = |it: &File| it.grammar == Grammar::JavaScript && it.text.starts_with("/*!");
    let is_foreign = index.file(path).is_some_and(|it| it.facts.is_test || is_copy(it));
    let path = path.strip_prefix(&index.root).unwrap_or(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_other = name.split('.').any(|it| OTHER_FILES.has(it)) && !name.starts_with("d.");
    !is_foreign && !is_other && !is_sample(path) && !folders(path).any(|it| ONE_OFF_FOLDERS.has(it))
}

/// It runs once, for one person, so nothing waits while it does.
pub(super) fn is_script(root: &Path, file: &File) -> bool {
    let path = file.path.strip_prefix(root).unwrap_or(&file.path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    folders(path).any(|it| SCRIPT_FOLDERS.has(it))
        || name.contains(".config.")
        || name.starts_with("build.")
}
