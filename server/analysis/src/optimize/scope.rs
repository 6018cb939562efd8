//! Which files are a product's own code.

use std::path::Path;

use forewarn_code::{File, Grammar, Index};

use crate::copied::looks_copied;
use crate::data::sql::words::Words;
use crate::paths::folders_of;

static OTHER_FOLDERS: Words = Words::new(
    "spec testdata testutil testutils cypress playwright example examples sample samples demo demos \
     bench benches benchmark benchmarks docs node_modules vendor .storybook",
);
/// They count as a part of a folder's name too, as in `__mocks__` and `shop_test_helpers`.
static TEST_WORDS: Words = Words::new("test tests testing e2e fixtures mocks fakes");
static ONE_OFF_FOLDERS: Words =
    Words::new("migrate migration migrations alembic seed seeds seeder seeders generated");
/// A Java class that imports one of these is a migration, wherever it is.
const MIGRATION_APIS: [&str; 2] =
    ["import org.flywaydb.core.api.migration", "import liquibase.change."];
static OTHER_FILES: Words = Words::new(
    "test spec stories fixture fixtures mock mocks seed seeds populate initdb conftest d pyi",
);
static BUILD_FOLDERS: Words = Words::new("script scripts build release hack .ci .github xtask");
static BUILD_FILES: Words = Words::new("build gulpfile noxfile fabfile magefile");
static SCRIPT_FOLDERS: Words = Words::new("bin tools tasks cli");
const SERVING: &[&str] = &["listen", "serve", "Listener", "Router", "Server", "uvicorn", "app."];
static ONE_OFF_FILES: Words = Words::new("migrate migration migrations upgrade install");

fn folders(path: &Path) -> impl Iterator<Item = &str> {
    // A Java package may be `com.example.demo`.
    folders_of(path).take_while(|it| *it != "java")
}

/// It is among tests or examples. `path` is from the project's top.
pub fn is_sample(path: &Path) -> bool {
    let is_for_tests = |folder: &str| folder.split(['-', '_']).any(|it| TEST_WORDS.has(it));
    folders(path).any(|it| OTHER_FOLDERS.has(it) || is_for_tests(it))
}

/// Not a test, an example, a seed, a migration or a copied library.
pub fn is_product(index: &Index, path: &Path) -> bool {
    let (file, path) = (index.file(path), path.strip_prefix(&index.root).unwrap_or(path));
    let is_foreign = file.is_some_and(|it| {
        it.facts.is_test
            || looks_copied(it, path)
            || is_compiled(index, it)
            || is_java_migration(it)
    });
    let is_one_off = |folder: &str| ONE_OFF_FOLDERS.has(folder) || folder.ends_with("_migrations");
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_other = name.split('.').any(|it| OTHER_FILES.has(it)) && !name.starts_with("d.");
    !is_foreign && !is_other && !is_sample(path) && !folders(path).any(is_one_off)
}

fn is_compiled(index: &Index, file: &File) -> bool {
    file.grammar == Grammar::JavaScript && index.file(&file.path.with_extension("ts")).is_some()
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
    let says = |marks: &[&str]| marks.iter().any(|it| file.text.contains(it));
    let takes_arguments = match file.grammar.family() {
        Grammar::Rust => says(&["use clap::"]),
        Grammar::Python => says(&["import argparse", "import click", "import typer", "sys.argv"]),
        Grammar::JavaScript => says(&["process.argv", "process.exit("]) && !says(&["export"]),
        _ => false,
    };
    let is_command = (takes_arguments || file.text.starts_with("#!/")) && !says(SERVING);
    is_build_script(root, file)
        || is_command
        || ONE_OFF_FILES.has(&stem)
        || folders(path).any(|it| SCRIPT_FOLDERS.has(it))
        || path.parent().is_some_and(|it| it.ends_with("management/commands"))
}
