//! ESLint's two kinds of config, and which folders need a run of their own.

use std::path::Path;

use forewarn_base::Snapshot;

use super::super::manifest::{self, Manifest, holds_any, values_of};
use crate::tools::folders::upwards;

/// The flat configs, then the older kind.
pub(super) const MARKERS: &[&str] = &[
    "eslint.config.js",
    "eslint.config.mjs",
    "eslint.config.cjs",
    "eslint.config.ts",
    "eslint.config.mts",
    "eslint.config.cts",
    ".eslintrc.js",
    ".eslintrc.cjs",
    ".eslintrc.yaml",
    ".eslintrc.yml",
    ".eslintrc.json",
    ".eslintrc",
    manifest::NAME,
];
const FLAT: &[&str] = MARKERS.split_at(6).0;
const ESLINTRC: &[&str] = MARKERS.split_at(12).0.split_at(6).1;

/// Words in an eslintrc config that show it to be written for more than `.js` files.
const LANGUAGES: &[(&[&str], &[&str])] = &[
    (&["@typescript-eslint", "airbnb-typescript", "with-typescript"], &["ts", "tsx", "mts", "cts"]),
    (&["react-app", "next/core-web-vitals", "\"next\"", "'next'"], &["jsx", "ts", "tsx"]),
    (&["plugin:react", "\"jsx\"", "jsx:"], &["jsx"]),
    (&["plugin:vue/", "vue-eslint-parser"], &["vue"]),
];

pub(super) fn is_flat(marker: &Path) -> bool {
    FLAT.iter().any(|it| marker.ends_with(it))
}

pub(super) fn recognise(files: &dyn Snapshot, marker: &Path) -> Option<String> {
    let dir = marker.parent()?;
    let is_manifest = marker.ends_with(manifest::NAME);
    if is_manifest && !has_key(files, dir) {
        return None;
    }
    // An eslintrc adds to the one above it, whose run also has the right ignore file.
    let is_configured = |dir: &&Path| {
        holds_any(files, dir, FLAT) || holds_any(files, dir, ESLINTRC) || has_key(files, dir)
    };
    let runs_its_own =
        |it: Manifest| it.wants("eslint").is_some() || it.arguments_of("eslint").is_some();
    let stands_alone = is_flat(marker)
        || Manifest::read(files, dir).is_some_and(runs_its_own)
        || !upwards(files, dir).iter().skip(1).any(is_configured);
    stands_alone.then(|| if is_manifest { "has `eslintConfig`" } else { "is there" }.into())
}

fn has_key(files: &dyn Snapshot, dir: &Path) -> bool {
    Manifest::read(files, dir).is_some_and(|it| it.json["eslintConfig"].is_object())
}

/// With an eslintrc, ESLint finds only `.js` files and those that `overrides` name. These are the
/// others: what the project's script asks for, or else what the config is written for.
pub(super) fn more_extensions(
    files: &dyn Snapshot,
    marker: &Path,
    script: &[String],
) -> Vec<String> {
    let asked = values_of(script, "--ext").into_iter().flat_map(|it| it.split(','));
    let mut found: Vec<&str> = asked.map(|it| it.trim().trim_start_matches('.')).collect();
    if found.is_empty() {
        let text = match marker.parent().filter(|_| marker.ends_with(manifest::NAME)) {
            Some(dir) => Manifest::read(files, dir).map(|it| it.json["eslintConfig"].to_string()),
            None => files.text(marker).ok().map(|it| it.to_string()),
        };
        let text = text.unwrap_or_default();
        let meant = LANGUAGES.iter().filter(|(signs, _)| signs.iter().any(|it| text.contains(it)));
        found = meant.flat_map(|(_, extensions)| *extensions).copied().collect();
    }
    found.sort_unstable();
    found.dedup();
    found.into_iter().filter(|it| !["", "js"].contains(it)).map(Into::into).collect()
}
