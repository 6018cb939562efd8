//! The catalog in the middle of a migration.

use super::{Session, Step};
use crate::catalog::Catalog;

impl Catalog {
    /// After the step's first `count` statements, with its temporary tables and settings in force.
    pub(crate) fn part_way(&self, step: Step<'_>, count: usize) -> (Self, Session) {
        let mut catalog = self.clone();
        let mut session = Session { skips_remarks: true, ..Session::default() };
        catalog.begin_migration(step, &mut session);
        for (index, statement) in step.script.statements[..count].iter().enumerate() {
            let role = step.translation.and_then(|it| it.roles.get(index)).cloned();
            catalog.apply_one(step, &mut session, statement, role.unwrap_or_default());
        }
        (catalog, session)
    }
}
