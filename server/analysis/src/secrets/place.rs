//! What a file is for, which decides how much it takes to call a value in it a secret.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use forewarn_code::{Grammar, is_vendored};

use super::looks::pieces;

#[rustfmt::skip]
const UNSEARCHED: &[&str] = &[
    ".lock", "-lock.json", "-lock.yaml", ".lockb", ".lockfile", "shrinkwrap.json", ".sum", ".map",
    ".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".pdf", ".woff", ".woff2",
    ".ttf", ".otf", ".eot", ".zip", ".gz", ".jar", ".wasm", ".mp3", ".mp4", ".webm", ".mov", ".pub",
];
#[rustfmt::skip]
const ILLUSTRATIVE: &[&str] = &[
    "test", "tests", "testing", "testdata", "spec", "specs", "fixture", "fixtures", "mock", "mocks",
    "example", "examples", "sample", "samples", "template", "dist", "demo", "doc", "docs", "seed",
    "seeds", "seeder", "stories", "snap", "snapshots", "cassettes", "conftest", "cypress", "md",
    "mdx", "rst", "adoc", "openapi", "swagger", "servertest", "locale", "locales", "translations",
];

/// Outside code, they mark a product's wording.
const TRANSLATED: &[&str] =
    &["lang", "langs", "language", "languages", "messages", "strings", "po"];

pub(super) struct Place<'t> {
    /// A test, an example or documentation, where made-up values are at home.
    is_illustrative: bool,
    /// It sets up services on a developer's machine or in CI.
    pub(super) is_local_setup: bool,
    pub(super) is_ci: bool,
    pub(super) is_for_localhost: bool,
    /// A value without quotes is a name there, and no literal.
    pub(super) is_code: bool,
    is_rust: bool,
    text: &'t str,
    /// Found when first asked for, as most files hold nothing like a secret.
    examples: OnceCell<Vec<Range<usize>>>,
}

/// Whether `find` looks into a file, by its path from the project's top.
pub fn is_searched(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !is_vendored(path) && !UNSEARCHED.iter().any(|it| name.ends_with(it))
}

impl<'t> Place<'t> {
    pub(super) fn of(path: &Path, text: &'t str) -> Self {
        let spelt = path.to_string_lossy().replace('\\', "/");
        // Below this, folders are a package's name, as in `com/example/demo`.
        let (folders, name) = match spelt.split_once("src/main/") {
            Some((module, rest)) => (module, rest.rsplit('/').next().unwrap_or(rest)),
            None => (spelt.as_str(), ""),
        };
        let words = [pieces(folders), pieces(name)].concat();
        let has =
            |list: &[&str]| words.iter().any(|it| list.contains(&it.to_ascii_lowercase().as_str()));
        let grammar = Grammar::of(path);
        let is_ci = has(&["workflows", "circleci", "travis", "ci"]);
        Self {
            is_illustrative: has(ILLUSTRATIVE)
                || grammar.is_none() && has(TRANSLATED)
                || ["e2e", "i18n"].iter().any(|it| folders.contains(it)),
            is_local_setup: is_ci || has(&["compose", "devcontainer", "dev", "development"]),
            is_ci,
            is_for_localhost: has(&["localhost", "snakeoil"]),
            is_code: grammar.is_some(),
            is_rust: grammar == Some(Grammar::Rust),
            text,
            examples: OnceCell::new(),
        }
    }

    pub(super) fn illustrates(&self, offset: usize) -> bool {
        let examples = || self.examples.get_or_init(|| self.find_examples());
        self.is_illustrative || self.is_code && examples().iter().any(|it| it.contains(&offset))
    }

    /// The blocks of code that a source file shows in its own documentation, and Rust's tests.
    fn find_examples(&self) -> Vec<Range<usize>> {
        let mut all = shown_blocks(self.text);
        let tests = self.is_rust.then(|| self.text.find("mod tests {")).flatten();
        all.extend(tests.map(|start| start + 1..usize::MAX));
        all
    }
}

fn shown_blocks(text: &str) -> Vec<Range<usize>> {
    let marks = |mark| text.match_indices(mark).map(|it| it.0);
    let fences: Vec<usize> = marks("```").collect();
    let fenced = fences.chunks_exact(2).map(|it| it[0]..it[1]);
    fenced.chain(marks("<pre>").zip(marks("</pre>")).map(|it| it.0..it.1)).collect()
}
