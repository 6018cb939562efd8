//! Advice in Rails' terms. It also names the SQL, for what goes through `execute`.

pub(super) const OPT_OUT: &str = "call `disable_ddl_transaction!` at the top of the class";

/// What the rules advise, and what a Rails migration is told in its place.
pub(super) const IN_RAILS_TERMS: &[(&str, &str)] = &[
    (
        "use CREATE INDEX CONCURRENTLY",
        "give the index `algorithm: :concurrently` (in SQL, CONCURRENTLY)",
    ),
    (
        "add it NOT VALID, and VALIDATE CONSTRAINT in a later migration",
        "add it with `validate: false` (in SQL, NOT VALID), and call `validate_foreign_key` or \
         `validate_check_constraint` in a later migration",
    ),
    (
        "add CHECK (column IS NOT NULL) NOT VALID, validate it in a later migration, and only then SET NOT NULL",
        "first `add_check_constraint` that the column IS NOT NULL, with `validate: false`; in a later \
         migration call `validate_check_constraint`, and only then `change_column_null`",
    ),
    (
        "CREATE UNIQUE INDEX CONCURRENTLY; then add UNIQUE USING INDEX",
        "`add_index` with `unique: true, algorithm: :concurrently`; then give the constraint `using_index:`",
    ),
    (
        "bring it back CONCURRENTLY or NOT VALID",
        "bring it back with `algorithm: :concurrently` or `validate: false`",
    ),
    ("add IF NOT EXISTS", "add `if_not_exists: true` (in SQL, IF NOT EXISTS)"),
    ("add IF EXISTS", "add `if_exists: true` (in SQL, IF EXISTS)"),
    ("add `USING ", "give it `using:`, for the clause `USING "),
];
