//! The way out of each finding, in Rails' terms. Raw SQL keeps the advice for SQL.

use crate::writer::Advice;

pub(super) const OPT_OUT: &str = "call `disable_ddl_transaction!` at the top of the class";

pub(super) const BACKFILL_APART: &str = "move it to a migration of its own that calls `disable_ddl_transaction!`, and update `in_batches`";

const IGNORE_FIRST: (&str, &str) = (
    "drop-column",
    "first deploy the model with the column in `self.ignored_columns`, and copy its values if they may be needed",
);

const BUILDS_INDEX: (&str, &str) = (
    "blocking-index",
    "give the index `algorithm: :concurrently`, and call `disable_ddl_transaction!` at the top of the class",
);

const SCANS_FOR_NULLS: (&str, &str) = (
    "blocking-constraint",
    "first `add_check_constraint` that the column IS NOT NULL, with `validate: false`; in a later migration call `validate_check_constraint`, and only then `change_column_null`",
);

const NEEDS_VALUE: (&str, &str) = (
    "rows-refused",
    "give it a `default:`; or add it without `null: false`, fill it, and call `change_column_null` in a later migration",
);

pub(super) fn on(method: &str, is_postgres: bool) -> Advice {
    match (method, is_postgres) {
        ("remove_column", _) => &[IGNORE_FIRST],
        ("add_column", _) => &[NEEDS_VALUE],
        ("add_index", true) => &[BUILDS_INDEX],
        ("change_column_null", true) => &[SCANS_FOR_NULLS],
        ("change_column", true) => &[
            SCANS_FOR_NULLS,
            (
                "type-mismatch",
                "say how to convert it, as in `using: \"column::type\"`; if it has a default, remove that first with `change_column_default`",
            ),
        ],
        ("add_foreign_key", true) => &[(
            "blocking-constraint",
            "give the foreign key `validate: false`, and call `validate_foreign_key` in a later migration",
        )],
        ("add_check_constraint", true) => &[(
            "blocking-constraint",
            "give it `validate: false`, and call `validate_check_constraint` in a later migration",
        )],
        ("add_unique_constraint", true) => &[(
            "blocking-index",
            "first `add_index` with `unique: true, algorithm: :concurrently` and `disable_ddl_transaction!`; then give the constraint `using_index:`",
        )],
        _ => &[],
    }
}
