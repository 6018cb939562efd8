//! What a file is for, by its path.

use std::path::Path;

use forewarn_code::{Grammar, is_vendored};
use serde::{Deserialize, Serialize};

use crate::paths::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Code,
    /// Templates, styles and scripts.
    Asset,
    Test,
    Migration,
    Docs,
    Manifest,
    Config,
    /// Translations, fixtures and examples.
    Data,
    /// Lock files and vendored code too.
    Generated,
}

const OTHER_CODE: &str = "astro c cc clj cpp cs dart ex exs graphql h hpp hs kt lua m php pl \
    prisma proto rake scala sql svelte swift vue zig";
const ASSETS: &str = "bash css ejs erb gohtml haml hbs htm html j2 jbuilder jinja jsp less liquid \
    mjml ps1 pug sass scss sh slim tmpl tpl twig";
const MANIFESTS: &str = "build.gradle build.gradle.kts cargo.toml composer.json gemfile go.mod \
    package.json pipfile pom.xml pyproject.toml requirements.txt setup.py";
const LOCKS: &str = "go.sum npm-shrinkwrap.json package-lock.json pnpm-lock.yaml";
const TEST_FOLDERS: &str = "__tests__ cypress e2e spec specs test tests";
const DATA_FOLDERS: &str = "__snapshots__ example examples fixtures samples testdata";
const NOT_TEXT: &str = "7z avif bin bmp class db dll eot exe gif gz ico jar jpeg jpg map mo mov \
    mp3 mp4 otf pdf png psd pyc so sqlite svg tar tgz ttf wasm wav webm webp woff woff2 xz zip";

impl Role {
    /// By its path from the project's top. Nothing for pictures, archives and the like.
    pub fn of(path: &str) -> Option<Self> {
        let lower = path.to_lowercase();
        let (folder, name) = lower.rsplit_once('/').unwrap_or(("", &lower));
        let ending = name.rsplit_once('.').map_or("", |it| it.1);
        let is_in = |list: &str| folder.split('/').any(|it| is_among(list, it));
        let is_code = Grammar::of(Path::new(path)).is_some() || is_among(OTHER_CODE, ending);
        // `com/example` is a package.
        let is_package = is_among("java kt scala", ending) && !is_in("examples testdata");
        Some(match ending {
            _ if is_among(NOT_TEXT, ending) => return None,
            "lock" | "snap" => Self::Generated,
            _ if is_among(LOCKS, name) || is_vendored(Path::new(path)) => Self::Generated,
            _ if is_in(DATA_FOLDERS) && !is_package => Self::Data,
            _ if !is_code && is_in("i18n locale locales translations") => Self::Data,
            "po" | "pot" | "csv" | "xlf" => Self::Data,
            _ if is_among(MANIFESTS, name) => Self::Manifest,
            "md" | "mdx" | "rst" | "adoc" | "txt" => Self::Docs,
            _ if is_code && (is_in(TEST_FOLDERS) || is_named_as_test(path)) => Self::Test,
            _ if is_in(TEST_FOLDERS) => Self::Data,
            _ if is_migration(folder, name, ending) => Self::Migration,
            _ if is_code => Self::Code,
            _ if is_in("doc docs") => Self::Docs,
            _ if is_among(ASSETS, ending) => Self::Asset,
            _ => Self::Config,
        })
    }
}

fn is_named_as_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let marks = [".test.", ".spec.", ".cy.", "_test.", "_spec.", "Test.", "Tests."];
    marks.iter().any(|it| name.contains(it))
        || ["test_", "tests.", "conftest."].iter().any(|it| name.starts_with(it))
}

/// A migration tool's own code also lives in such folders, but has no number.
fn is_migration(folder: &str, name: &str, ending: &str) -> bool {
    let is_in = |it: &str| is_among("alembic drizzle migrate migration migrations", it);
    folder.split('/').any(is_in)
        && (is_among("sql json", ending) || name.chars().take(6).any(|it| it.is_ascii_digit()))
}
