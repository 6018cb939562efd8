//! What the new file is called.

use std::path::{Path, PathBuf};

/// Names beside `old` that Playwright's default `testMatch` finds, best first and without end.
pub fn spec_names(old: &Path) -> impl Iterator<Item = PathBuf> {
    let extension = old.extension().unwrap_or_default().to_string_lossy();
    let stem = old.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let endings = [".cy", ".spec", ".test", "_spec", "-spec"];
    let bare = endings.iter().find_map(|it| stem.strip_suffix(it)).unwrap_or(&stem).to_owned();
    (0..).map(move |attempt: usize| {
        old.with_file_name(match attempt {
            0 => format!("{bare}.spec.{extension}"),
            1 => format!("{bare}.playwright.spec.{extension}"),
            _ => format!("{bare}.playwright-{attempt}.spec.{extension}"),
        })
    })
}
