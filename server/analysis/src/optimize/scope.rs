//! Which files are a product's own code.

use std::path::Path;

use forewarn_code::{File, Grammar, Index};

use super::copied::is_copied;
use crate::data::sql::words::Words;

static OTHER_FOLDERS: Words = Words::new(
    "test tests __tests__ __mocks__ __fixtures__ mocks spec e2e testdata testing testutil testutils \
     test-utils fixtures cypress playwright example examples sample samples demo demos bench benches benchmark \
     benchmarks docs node_modules vendor .storybook",
);
static ONE_OFF_FOLDERS: Words =
    Words::new("migrate migration migrations alembic seed seeds seeder seeders generated");
/// A Java class that imports one of these is a migration, wherever it is.
const MIGRATION_APIS: [&str; 2] =
    ["import org.flywaydb.core.api.migration", "import liquibase.change."];
static OTHER_FILES: Words = Words::new(
    "test spec stories fixture fixtures mock mocks seed seeds populate initdb conftest d pyi",
);
static BUILD_FOLDERS: Words = Words::new("script scripts build .github xtask");
static BUILD_FILES: Words = Words::new("build gulpfile noxfile fabfile magefile");
static SCRIPT_FOLDERS: Words = Words::new("bin tools tasks cli");
static ONE_OFF_FILES: Words = Words::new("migrate migration migrations upgrade install");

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
    let (file, path) = (index.file(path), path.strip_prefix(&index.root).unwrap_or(path));
    let is_foreign =
        file.is_some_and(|it| it.facts.is_test || is_copied(it, path) || is_java_migration(it));
    let is_one_off = |folder: &str| ONE_OFF_FOLDERS.has(folder) || folder.ends_with("_migrations");
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_other = name.split('.').any(|it| OTHER_FILES.has(it)) && !name.starts_with("d.");
    !is_foreign && !is_other && !is_sample(path) && !folders(path).any(is_one_off)
}

fn is_java_migration(file: &File) -> bool {
    let head = &file.text[..file.text.floor_char_boundary(4000)];
    file.grammar == Grammar::Java && MIGRATION_APIS.iter().any(|it| head.contains(it))
}

/// It builds or releases the project, so whoever gives it its arguments can already run anything.
pub(super) fn is_build_script(root: &Path, file: &File) -> bool {
    let path = file.path.strip_prefix(root).unwrap_or(&file.path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Under `src` or `static`, `scripts` are a product's own, and `build` may be its subject.
    let mut outer =
        folders(path).take_while(|it| !matches!(*it, "src" | "static" | "public" | "assets"));
    outer.any(|it| BUILD_FOLDERS.has(it))
        || name.contains(".config.")
        || name.split('.').next().is_some_and(|it| BUILD_FILES.has(it))
}

/// It runs once, for one person, so nothing waits while it does.
pub(super) fn is_script(root: &Path, file: &File) -> bool {
    let path = file.path.strip_prefix(root).unwrap_or(&file.path);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_command = file.grammar == Grammar::Rust
        && file.text.contains("use clap::")
        && !["listen", "serve", "Listener", "Router"].iter().any(|it| file.text.contains(it));
    is_build_script(root, file)
        || is_command
        || ONE_OFF_FILES.has(&stem)
        || folders(path).any(|it| SCRIPT_FOLDERS.has(it))
}
