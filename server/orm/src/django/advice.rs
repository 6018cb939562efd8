//! The way out of each finding, in Django's terms. What needs RunSQL is for PostgreSQL.

use crate::writer::Advice;

const NO_TRANSACTION: (&str, &str) = ("transaction", "set `atomic = False` on the Migration class");

const REQUIRED: (&str, &str) = (
    "required-column",
    "Django's `default` does not stay in the database: give the field a `db_default`, or keep it `null=True` until the running code sets it",
);

const NEEDS_VALUE: (&str, &str) = (
    "rows-refused",
    "give the field a `db_default`; or add it with `null=True` and not unique, fill it with RunPython, and tighten it in a later migration",
);

const LOSES_COLUMN: (&str, &str) = (
    "drop-column",
    "first make it `null=True` and remove it from the model alone, with SeparateDatabaseAndState; drop the column once that is deployed, and copy its values if they may be needed",
);

const SCANS_FOR_NULLS: (&str, &str) = (
    "blocking-constraint",
    "first add a CheckConstraint on `field__isnull=False` with AddConstraintNotValid, and run ValidateConstraint in a later migration",
);

const BUILDS_UNIQUE: (&str, &str) = (
    "blocking-index",
    "with `atomic = False`, build it with RunSQL and CREATE UNIQUE INDEX CONCURRENTLY (a constraint then adopts it USING INDEX), and move this operation to `state_operations`",
);

pub(super) const INDEX: Advice = &[(
    "blocking-index",
    "use AddIndexConcurrently from django.contrib.postgres.operations, and set `atomic = False` on the Migration class",
)];

pub(super) const FIELD_INDEX: Advice = &[(
    "blocking-index",
    "give the field `db_index=False` and the model an Index; add that with AddIndexConcurrently, in a migration with `atomic = False`",
)];

pub(super) const CONCURRENT: Advice = &[NO_TRANSACTION];

pub(super) const SENT_WHOLE: Advice = &[(
    "transaction",
    "Django sends a string whole: give RunSQL a list with one statement in each item, and keep `atomic = False`",
)];

pub(super) const UNIQUE: Advice = &[BUILDS_UNIQUE];

pub(super) const CHECK: Advice = &[(
    "blocking-constraint",
    "add the CheckConstraint with AddConstraintNotValid from django.contrib.postgres.operations, and run ValidateConstraint in a later migration",
)];

pub(super) const FOREIGN_KEY: Advice = &[(
    "blocking-constraint",
    "Django makes the foreign key anew: make the change with RunSQL, adding any key NOT VALID, and move this operation to `state_operations`",
)];

pub(super) const ADD_COLUMN: Advice = &[
    REQUIRED,
    NEEDS_VALUE,
    (
        "blocking-index",
        "add the field without `unique=True`; then, with `atomic = False`, build the index with RunSQL and CREATE UNIQUE INDEX CONCURRENTLY, and put the AlterField in `state_operations`",
    ),
    (
        "blocking-constraint",
        "add the column with RunSQL and its constraint NOT VALID, with this operation in `state_operations`; validate it in a later migration",
    ),
    (
        "table-rewrite",
        "add a plain field with `null=True`, and fill it in batches with RunPython in a migration with `atomic = False`",
    ),
];

pub(super) const DROP_DEFAULT: Advice = &[REQUIRED];

pub(super) const NOT_NULL: Advice = &[SCANS_FOR_NULLS, REQUIRED];

pub(super) const BACKFILL: Advice = &[(
    "lock-held",
    "Django looks for NULLs to fill because the field has a default: leave the default out here, and give it in a later AlterField",
)];

pub(super) const RETYPE: Advice = &[
    (
        "table-rewrite",
        "add a field of the new type, fill it in batches with RunPython in a migration with `atomic = False`, then swap the two",
    ),
    REQUIRED,
];

pub(super) const DROP_COLUMN: Advice = &[LOSES_COLUMN];

pub(super) const DROP_TABLE: Advice = &[(
    "drop-table",
    "first remove it from the models alone, with SeparateDatabaseAndState; drop the table once that is deployed, and copy its rows if they may be needed",
)];

pub(super) const RENAME_COLUMN: Advice =
    &[("rename", "keep the column's name: give the field a `db_column` before you rename it")];

pub(super) const RENAME_TABLE: Advice =
    &[("rename", "keep the table's name: set `db_table` before you rename the model or the field")];

pub(super) const REMAKE: Advice = &[
    REQUIRED,
    NEEDS_VALUE,
    LOSES_COLUMN,
    (
        "lost-in-rebuild",
        "Django remakes the table from the model alone: declare it on the model, or create it again after this operation",
    ),
];

/// For any operation that is being reversed.
pub(super) const WAY_BACK: (&str, &str) = (
    "rows-refused",
    "this is the way back, on which Django restores the field as it was: put an AlterField before it that makes the field `null=True`",
);
