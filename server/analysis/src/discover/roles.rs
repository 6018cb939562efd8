//! Which files are the product's own code.

use std::path::Path;

use forewarn_base::name_of;

use crate::paths::{folders_of, is_among, is_in, stem_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Product,
    Test,
    Example,
    Migration,
    /// What nobody here wrote, though the index reads it.
    Copy,
}

const TESTS: &str = "test tests __tests__ spec e2e cypress playwright androidTest integrationTest";
const TEST_DATA: &str = "fixtures __fixtures__ testdata test-data __mocks__ __snapshots__";
const EXAMPLES: &str = "example examples _examples sample samples demo demos benchmarks benches";
/// Below these, a folder's name is a namespace's, as in `com/example`.
const NAMESPACES: &str = "java kotlin scala com org";
/// Below these, `examples` is a feature of the product.
const SOURCES: &str = "src app pages lib internal";

/// By a path from the project's top. `is_test` is the index's word, if it has read the file.
pub(super) fn role(path: &Path, is_test: Option<bool>) -> Role {
    let folders: Vec<&str> = folders_of(path).take_while(|it| !is_among(NAMESPACES, it)).collect();
    let is_test_folder = |it: &&str| {
        is_among(TESTS, it) || [".Tests", "Tests", "-tests"].iter().any(|end| it.ends_with(end))
    };
    let outer = || folders.iter().take_while(|it| !is_among(SOURCES, it));
    if outer().any(|it| is_among(EXAMPLES, it)) || name_of(path).contains(".stories.") {
        Role::Example
    } else if is_test
        .unwrap_or_else(|| folders.iter().any(is_test_folder) || is_named_as_test(path))
        || outer().any(is_test_folder)
        || folders.iter().any(|it| is_among(TEST_DATA, it))
    {
        Role::Test
    } else if folders.iter().any(|it| it.to_lowercase().ends_with("migrations") || *it == "alembic")
        || folders.windows(2).any(|it| it == ["db", "migrate"])
        || path.ends_with("db/schema.rb")
    {
        Role::Migration
    } else {
        Role::Product
    }
}

fn is_named_as_test(path: &Path) -> bool {
    let (name, stem) = (name_of(path), stem_of(path));
    stem.starts_with("test_")
        || ["_test", "_spec", "Test", "Tests"].iter().any(|it| stem.ends_with(it))
        || [".test.", ".spec."].iter().any(|it| name.contains(it))
}

pub(super) fn is_test_data(path: &Path) -> bool {
    is_in(TEST_DATA, path)
}

/// Whether it helps to build or look after the product, and is no part of what runs.
pub(super) fn is_tooling(path: &Path) -> bool {
    const FOLDERS: &str = "scripts script tools hack build docs doc ci testing";
    let mut outer = folders_of(path).take_while(|it| !is_among(SOURCES, it));
    outer.any(|it| is_among(FOLDERS, it) || it.starts_with('.'))
        || name_of(path).contains(".config.")
        || name_of(path).starts_with('.')
        || is_among("setup.py build.rs noxfile.py", name_of(path))
}
