//! What the reader of a migration in code knows, and its SQL does not say.

use forewarn_base::{Finding, TextRange};

use crate::catalog::{Catalog, DEFAULT_SCHEMA, Id};

/// Stands in a translation's SQL for a column's type that is not known.
pub const UNKNOWN_TYPE: &str = "__unknown__";

/// Tables are named as `name` or `schema.name`.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Tables that something outside the history provides, each with a column that it must have.
    pub outside_tables: Vec<(String, Option<String>)>,
    /// Tables whose creation this migration only goes on with, so that nothing uses them yet.
    pub new_tables: Vec<String>,
    /// A range of the SQL, a rule, and that rule's help there in the tool's own terms. With no
    /// help, the rule does not apply there.
    pub advice: Vec<(TextRange, &'static str, Option<&'static str>)>,
}

impl Notes {
    /// `finding` is still placed in the SQL. Tells whether it stands.
    pub(crate) fn reword(&self, finding: &mut Finding) -> bool {
        let mut about = self.advice.iter().rev().filter(|it| it.1 == finding.rule);
        let Some((.., help)) = about.find(|it| it.0.contains(finding.location.range)) else {
            return true;
        };
        finding.help = help.map(str::to_owned);
        help.is_some()
    }

    pub(crate) fn prepare(&self, catalog: &mut Catalog) {
        for (table, column) in &self.outside_tables {
            let (schema, name) = table.split_once('.').unwrap_or((DEFAULT_SCHEMA, table));
            let has_departed = catalog.departed.contains_key(&(Id::default(), catalog.key(name)));
            if catalog.table_named(table).is_none() && !has_departed {
                catalog.provide(schema, name, column.as_deref().map(|it| (it, "")).as_slice());
            }
        }
        let now = catalog.migration;
        for name in &self.new_tables {
            let Some(id) = catalog.table_named(name).map(|it| it.id) else { continue };
            catalog.edit(id, |table| {
                table.empty_in = Some(now);
                let columns = table.columns.iter_mut().map(|it| &mut it.origin);
                columns.chain([&mut table.origin]).flatten().for_each(|it| it.migration = now);
            });
        }
    }
}
