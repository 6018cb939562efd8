//! An operation that the migration tool itself refuses, before it sends any SQL.

use super::Context;
use crate::effects::Cause;

const START: &str = "the tool raises: ";

/// The reason to give such an operation, so that it fails and is not merely unknown.
pub fn raises(message: &str, help: &str) -> String {
    format!("{START}{message}\n{help}")
}

impl Context<'_> {
    /// False for a reason that does not come from [`raises`].
    pub(super) fn pass_raising(&mut self, reason: &str) -> bool {
        let parts = reason.strip_prefix(START).and_then(|it| it.rsplit_once('\n'));
        parts.map(|(message, help)| self.fail(Cause::Definition, message).help(help)).is_some()
    }
}
