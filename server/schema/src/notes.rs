//! What the reader of a migration in code knows, and its SQL does not say.

use forewarn_base::{Finding, TextRange};

use crate::catalog::{Catalog, DEFAULT_SCHEMA, Id};

/// Stands in a translation's SQL for a column's type that is not known.
pub const UNKNOWN_TYPE: &str = "__unknown__";

#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Tables that something outside the history provides, as `name` or `schema.name`.
    pub outside_tables: Vec<String>,
    /// A range of the SQL, a rule, and that rule's help there in the tool's own terms.
    pub advice: Vec<(TextRange, &'static str, &'static str)>,
}

impl Notes {
    /// `finding` is still placed in the SQL.
    pub(crate) fn reword(&self, finding: &mut Finding) {
        let fits = |it: &&(TextRange, &str, &str)| {
            it.1 == finding.rule && it.0.contains(finding.location.range)
        };
        if let Some((.., help)) = self.advice.iter().find(fits) {
            finding.help = Some((*help).to_owned());
        }
    }

    pub(crate) fn provide(&self, catalog: &mut Catalog) {
        for table in &self.outside_tables {
            let (schema, name) = table.split_once('.').unwrap_or((DEFAULT_SCHEMA, table));
            let has_departed = catalog.departed.contains_key(&(Id::default(), catalog.key(name)));
            if catalog.table_named(table).is_none() && !has_departed {
                catalog.provide(schema, name, &[]);
            }
        }
    }
}
