//! The rules about a history as a whole.

use forewarn_base::{Kind, Severity};
use forewarn_schema::Rule;

const fn rule(id: &'static str, summary: &'static str, docs: &'static str) -> Rule {
    Rule { id, kind: Kind::History, severity: Severity::Warning, summary, docs }
}

pub(crate) static DUPLICATE_VERSION: Rule = rule(
    "duplicate-version",
    "Two migrations have the same version",
    include_str!("duplicate-version.md"),
);

pub(crate) static OUT_OF_ORDER: Rule = rule(
    "out-of-order",
    "A new migration sorts before one that the base branch has",
    include_str!("out-of-order.md"),
);

pub(crate) static MULTIPLE_HEADS: Rule = rule(
    "multiple-heads",
    "The history ends in more than one migration",
    include_str!("multiple-heads.md"),
);

pub(crate) static BROKEN_DEPENDENCY: Rule = rule(
    "broken-dependency",
    "A migration follows one that does not exist, or itself",
    include_str!("broken-dependency.md"),
);

pub(crate) static EDITED_MIGRATION: Rule = rule(
    "edited-migration",
    "A migration that the base branch has was edited",
    include_str!("edited-migration.md"),
);

pub(crate) static MISSING_DOWN: Rule = rule(
    "missing-down",
    "A migration has no rollback, where those before it have one",
    include_str!("missing-down.md"),
);

pub(crate) static STALE_CHECKSUM: Rule = rule(
    "stale-checksum",
    "`atlas.sum` does not match the migrations",
    include_str!("stale-checksum.md"),
);

pub(crate) static SKIPPED_FILE: Rule = rule(
    "skipped-file",
    "The migration tool will not run this file",
    include_str!("skipped-file.md"),
);

pub(super) static ALL: [&Rule; 8] = [
    &DUPLICATE_VERSION,
    &OUT_OF_ORDER,
    &MULTIPLE_HEADS,
    &BROKEN_DEPENDENCY,
    &EDITED_MIGRATION,
    &MISSING_DOWN,
    &STALE_CHECKSUM,
    &SKIPPED_FILE,
];
