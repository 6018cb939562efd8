//! The way out of each finding, in Knex's terms.

use crate::writer::{Advice, Writer};

/// Gives it for what was last sent.
pub(super) fn give(out: &mut Writer, advice: Advice) {
    ANYWHERE.iter().chain(advice).for_each(|(rule, help)| out.advise(rule, help));
}

const ANYWHERE: Advice = &[(
    "lock-held",
    "move it to a migration that exports `config = { transaction: false }`, as Knex otherwise runs all that is pending in one transaction",
)];

pub(super) const ADD_COLUMN: Advice = &[
    (
        "rows-refused",
        "give it a constant with `defaultTo`; or add it nullable, fill it, and call `dropNullable` once the running code sets it",
    ),
    (
        "required-column",
        "give it `defaultTo`, or leave out `notNullable` until the running code always sets it",
    ),
];

pub(super) const MODIFY: Advice = &[(
    "omitted-clause",
    "`alter` resets what it is not told again: repeat `notNullable`, `defaultTo`, `unsigned` and the rest, or say `nullable` if that is meant",
)];

pub(super) const REDEFINE: Advice = &[
    ("omitted-clause", KEEP_DEFINITION),
    ("lossy-change", KEEP_DEFINITION),
    ("blocking-alter", KEEP_DEFINITION),
    ("type-mismatch", KEEP_DEFINITION),
    ("invalid-definition", KEEP_DEFINITION),
];

const KEEP_DEFINITION: &str = "Knex defines the column anew, and gets only part of it right: spell it all out and call `alter`, or use `knex.raw`";

pub(super) const NOT_NULL: Advice = &[(
    "blocking-constraint",
    "with `knex.raw`, add CHECK (column IS NOT NULL) NOT VALID and validate it, in a migration that exports `config = { transaction: false }`; only then make it required",
)];

pub(super) const NOT_NULL_AGAIN: Advice = &[(
    "blocking-constraint",
    "`alter` drops NOT NULL and sets it again: call `alter({ alterNullable: false })` to leave it as it is",
)];

pub(super) const CONSTRAINT: Advice = &[(
    "blocking-constraint",
    "with `knex.raw`, add it NOT VALID and then VALIDATE CONSTRAINT, in a migration that exports `config = { transaction: false }`",
)];

pub(super) const KEY: Advice = &[(
    "blocking-index",
    "with `knex.raw`, CREATE UNIQUE INDEX CONCURRENTLY and then add the constraint USING INDEX, in a migration that exports `config = { transaction: false }`",
)];

pub(super) const REBUILD: Advice = &[
    ("rows-refused", KEYS_OFF),
    ("cascading-delete", KEYS_OFF),
    (
        "lost-in-rebuild",
        "Knex's copy of the table has no triggers: create them again with `knex.raw`",
    ),
];

const KEYS_OFF: &str = "export `config = { transaction: false }`: Knex drops the table for a copy, and cannot switch foreign keys off inside a transaction";
