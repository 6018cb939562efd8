//! What a file is to the modes that want a failure first, by its path alone.

const SOURCE_EXTENSIONS: &[&str] = &[
    "astro", "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex",
    "exs", "fs", "go", "groovy", "h", "hpp", "hs", "java", "jl", "js", "jsx", "kt", "kts", "lua",
    "m", "mjs", "ml", "mts", "php", "pl", "ps1", "py", "r", "rb", "rs", "scala", "sh", "sql",
    "svelte", "swift", "ts", "tsx", "vue", "zig", "zsh",
];
const TEST_FOLDERS: &[&str] = &[
    "__mocks__",
    "__tests__",
    "cypress",
    "e2e",
    "fixtures",
    "spec",
    "specs",
    "test",
    "testdata",
    "testing",
    "tests",
];
/// Words of a name that mark a test.
const TEST_WORDS: &[&str] = &["conftest", "cy", "e2e", "spec", "test", "tests"];
/// At the top of the project.
const FREE_FOLDERS: &[&str] = &["config", "doc", "docs", "scratch", "temp", "tmp"];
const CONFIG_FILES: &[&str] =
    &["build.gradle.kts", "mix.exs", "noxfile.py", "settings.gradle.kts", "setup.py"];
const SCRATCH_WORDS: &[&str] = &["repro", "reproduce", "reproduction", "scratch"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Source,
    Test,
    /// Docs, config, data and scratch scripts.
    Free,
}

/// `path` is from the project's top.
pub(super) fn role(path: &str) -> Role {
    let lower = path.to_lowercase();
    let (folders, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let words: Vec<&str> = stem.split(['.', '_', '-']).collect();
    let is_at_an_end =
        |marks: &[&str]| [words[0], words[words.len() - 1]].iter().any(|it| marks.contains(it));
    // As in `OrderTest.java`, and not `latest.py`.
    let cased_stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let is_test = is_at_an_end(TEST_WORDS)
        || ["Test", "Tests", "Spec"].iter().any(|it| cased_stem.ends_with(it))
        || folders.split('/').any(|it| TEST_FOLDERS.contains(&it) || it.ends_with(".tests"));
    let top = folders.split('/').next().unwrap_or_default();
    let is_config =
        CONFIG_FILES.contains(&name) || stem.ends_with(".config") || lower.starts_with('.');
    let is_scratch =
        is_at_an_end(SCRATCH_WORDS) || top.is_empty() && ["debug", "tmp"].contains(&words[0]);
    if !SOURCE_EXTENSIONS.contains(&extension) {
        Role::Free
    } else if is_test {
        Role::Test
    } else if is_config || is_scratch || FREE_FOLDERS.contains(&top) {
        Role::Free
    } else {
        Role::Source
    }
}
