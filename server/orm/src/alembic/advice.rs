//! The rules' help, in Alembic's terms.

use super::Session;
use super::constraints::Constraint;

macro_rules! outside {
    ($before:literal, $after:literal) => {
        concat!($before, " inside `with op.get_context().autocommit_block():`", $after)
    };
}

/// A clause that follows "use CREATE INDEX CONCURRENTLY, and".
pub(super) const CONCURRENTLY_NEEDS: &str = outside!("make the call", "");
pub(super) const USE_A_BATCH: &str =
    "call it in `with op.batch_alter_table(...)`, which copies the table";
pub(super) const REUSE_THE_TYPE: &str = "Alembic skips a type only if the same run made it: to use the one that is there, write `postgresql.ENUM(name=..., create_type=False)`";
pub(super) const INDEX_APART: &str = outside!(
    "leave out `index=True`, and call `op.create_index(..., postgresql_concurrently=True)`",
    ""
);
pub(super) const GIVE_A_DEFAULT: &str = "give it a `server_default`, as `default` never reaches the \
    database; or add it as nullable, fill it, and then set `nullable=False`";
pub(super) const CREATE_THE_TYPE: &str =
    "only `create_table` makes an enum's type: first call `sa.Enum(...).create(op.get_bind())`";
const COMMIT_FIRST: &str = outside!(
    "make the call",
    ", which commits first; pending revisions share one transaction unless `env.py` sets `transaction_per_migration`"
);

impl Session<'_> {
    /// For the statement that was last sent, whatever it is.
    pub fn advise_on_transactions(&mut self) {
        self.out.advise("lock-held", COMMIT_FIRST);
        self.out
            .advise("early-commit", outside!("leave out the COMMIT, and put what needs it", ""));
    }

    pub fn advise_on_constraint(&mut self, constraint: &Constraint) {
        match constraint.kind {
            _ if !self.is_postgres() => {}
            "pk" | "uq" => self.out.advise(
                "blocking-index",
                outside!(
                    "call `op.create_index(..., unique=True, postgresql_concurrently=True)`",
                    "; then `op.execute` an ADD CONSTRAINT that ends in USING INDEX"
                ),
            ),
            _ => self.out.advise(
                "blocking-constraint",
                outside!(
                    "add the constraint with `postgresql_not_valid=True`; then `op.execute` its VALIDATE CONSTRAINT",
                    ""
                ),
            ),
        }
    }

    pub fn advise_on_index(&mut self) {
        let help = outside!("pass `postgresql_concurrently=True`, and make the call", "");
        self.out.advise("blocking-index", help);
    }

    /// For one of the statements that `alter_column` sends to PostgreSQL.
    pub fn advise_on_column(&mut self, lacks_cast: bool) {
        self.out.advise(
            "blocking-constraint",
            outside!(
                "first add a check that it IS NOT NULL with `postgresql_not_valid=True`, and `op.execute` its VALIDATE CONSTRAINT",
                "; `nullable=False` then needs no scan"
            ),
        );
        if lacks_cast {
            self.out.advise(
                "type-mismatch",
                "say how to convert the values, as in `postgresql_using=\"column::type\"`",
            );
        }
    }
}
