//! Which folders have chosen Prettier, and the options that they give it.

use std::path::Path;

use forewarn_base::Snapshot;

use super::super::manifest::{self, Manifest, holds_any, options_among};
use crate::Run;
use crate::tools::folders::upwards;

const IGNORE_FILE: &str = ".prettierignore";

/// Prettier's own config files, and then the weaker signs.
pub(super) const MARKERS: &[&str] = &[
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.json5",
    ".prettierrc.toml",
    ".prettierrc.js",
    ".prettierrc.mjs",
    ".prettierrc.cjs",
    ".prettierrc.ts",
    ".prettierrc.mts",
    ".prettierrc.cts",
    "prettier.config.js",
    "prettier.config.mjs",
    "prettier.config.cjs",
    "prettier.config.ts",
    "prettier.config.mts",
    "prettier.config.cts",
    "package.yaml",
    manifest::NAME,
];

const OTHER_FORMATTERS: &[&str] =
    &["biome.json", "biome.jsonc", "dprint.json", ".dprint.json", ".oxfmtrc.json"];

/// What the project's script may give in place of a config.
const OPTIONS: &[&str] = &[
    "--config",
    "--config-precedence",
    "--plugin",
    "--print-width",
    "--tab-width",
    "--trailing-comma",
    "--arrow-parens",
    "--quote-props",
    "--prose-wrap",
    "--end-of-line",
];
const SWITCHES: &[&str] = &[
    "--single-quote",
    "--jsx-single-quote",
    "--no-semi",
    "--use-tabs",
    "--no-bracket-spacing",
    "--bracket-same-line",
    "--no-editorconfig",
    "--require-pragma",
];

/// Prettier finds each file's config by itself, so a folder inside another that uses it needs a
/// run only for its own copy or its own ignore file.
pub(super) fn recognise(files: &dyn Snapshot, marker: &Path) -> Option<String> {
    let (dir, reason) = (marker.parent()?, evidence(files, marker)?);
    let uses_it = |dir: &&Path| MARKERS.iter().any(|it| evidence(files, &dir.join(it)).is_some());
    let stands_alone = files.exists(&dir.join(IGNORE_FILE))
        || Manifest::read(files, dir).is_some_and(|it| it.wants("prettier").is_some())
        || !upwards(files, dir).iter().skip(1).any(uses_it);
    stands_alone.then(|| reason.into())
}

fn evidence(files: &dyn Snapshot, marker: &Path) -> Option<&'static str> {
    if marker.ends_with("package.yaml") {
        let has_key = files.text(marker).ok()?.lines().any(|it| it.starts_with("prettier:"));
        return has_key.then_some("has a `prettier` key");
    }
    if !marker.ends_with(manifest::NAME) {
        return files.exists(marker).then_some("is there");
    }
    let manifest = Manifest::read(files, marker.parent()?)?;
    if !manifest.json["prettier"].is_null() {
        return Some("has a `prettier` key");
    }
    if manifest.wants("prettier").is_some() && manifest.arguments_of("prettier").is_some() {
        return Some("has a script that runs `prettier`");
    }
    // With the plugin, the style may be set in ESLint's config, where Prettier does not look.
    let has_rival = manifest.wants("eslint-plugin-prettier").is_some()
        || upwards(files, &manifest.dir).iter().any(|it| holds_any(files, it, OTHER_FORMATTERS));
    let is_declared = manifest.json["devDependencies"]["prettier"].is_string();
    (is_declared && !has_rival).then_some("has `prettier` in `devDependencies`")
}

pub(super) fn script(run: &Run<'_>) -> Vec<String> {
    let manifest = Manifest::read(run.files, &run.linter.dir);
    manifest.and_then(|it| it.arguments_of("prettier")).unwrap_or_default()
}

pub(super) fn options(run: &Run<'_>) -> Vec<String> {
    let script = script(run);
    let mut ignore_paths = options_among(&script, &["--ignore-path"]);
    if ignore_paths.is_empty() {
        ignore_paths = inherited_ignore_paths(run);
    }
    let switches = script.iter().filter(|it| SWITCHES.contains(&it.as_str())).cloned();
    options_among(&script, OPTIONS).into_iter().chain(switches).chain(ignore_paths).collect()
}

/// Prettier reads ignore files only in the folder where it runs, so those above it are named.
/// Prettier 2 takes just the last, which is the nearest of its own.
fn inherited_ignore_paths(run: &Run<'_>) -> Vec<String> {
    let folders = upwards(run.files, &run.linter.dir);
    let mut found: Vec<String> = Vec::new();
    for name in [".gitignore", IGNORE_FILE] {
        let holders = folders.iter().enumerate().rev();
        let holders = holders.filter(|(_, it)| run.files.exists(&it.join(name)));
        found.extend(holders.map(|(up, _)| format!("--ignore-path={}{name}", "../".repeat(up))));
    }
    if found.iter().any(|it| it.contains("../")) { found } else { Vec::new() }
}
