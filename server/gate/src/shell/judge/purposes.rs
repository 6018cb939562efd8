//! What a command is run for.

use super::{table, words_of};
use crate::Purpose;
use crate::shell::programs::Call;
use crate::shell::text::{is_among, is_known};

const TABLE: &str = include_str!("purposes.txt");

/// With these a tool only prepares, or lists what it would do.
const LISTS: &str = "--collect-only --co --no-run --list --listTests --list-tests -list --dry-run \
                     --fixtures --markers --setup-plan --showConfig --print-config --show-settings";

/// Nothing if it only looks around.
pub fn purposes(call: &Call<'_>) -> Vec<Purpose> {
    let mut found = Vec::new();
    for label in table::matching(TABLE, call) {
        found.push(match label {
            "test" => Purpose::Test,
            "lint" => Purpose::Lint,
            "build" => Purpose::Build,
            "security-scan" => Purpose::SecurityScan,
            _ => return Vec::new(),
        });
    }
    if only_lists(call) || !is_known(call.program) {
        found.clear();
    }
    merged(found.into_iter().chain([Purpose::Other]))
}

pub fn only_lists(call: &Call<'_>) -> bool {
    call.has(LISTS)
}

/// Each once, and `Other` only by itself.
pub fn merged(purposes: impl Iterator<Item = Purpose>) -> Vec<Purpose> {
    let mut merged = Vec::new();
    for purpose in purposes {
        if !merged.contains(&purpose) {
            merged.push(purpose);
        }
    }
    if merged.len() > 1 {
        merged.retain(|it| *it != Purpose::Other);
    }
    merged
}

/// For a script or a task, such as `test:unit` or `type-check`.
pub fn purpose_by_name(name: &str) -> Purpose {
    let words = words_of(name);
    let has = |list: &str| words.iter().any(|it| is_among(it, list));
    match () {
        () if has("setup install clean prepare seed reset generate deploy start")
            || has("up down") && !has("migrate") =>
        {
            Purpose::Other
        }
        () if has("lint eslint typecheck tsc mypy clippy vet") => Purpose::Lint,
        () if has("check") && has("type types format fmt prettier style") => Purpose::Lint,
        () if has("build compile") => Purpose::Build,
        () if has("audit security vuln vulncheck") => Purpose::SecurityScan,
        () if has("test tests spec e2e coverage pytest jest vitest unittest") => Purpose::Test,
        () => Purpose::Other,
    }
}

pub fn is_test_suite(name: &str) -> bool {
    purpose_by_name(name) == Purpose::Test && super::destroys_by_name(name).is_none()
}
