//! What a database holds before the first migration.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, Target, TextRange};

use super::{Catalog, Column, DEFAULT_SCHEMA, DataType, Relation, RelationKind};

/// Where a history runs, and what is there before its first migration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Environment {
    pub target: Option<Target>,
    /// Tables that the migration tool creates for itself.
    pub tool_tables: Vec<String>,
    pub supabase: bool,
    /// The first migration, if its number shows that earlier ones are gone.
    pub starts_midway: Option<Arc<Path>>,
    /// Repeatable migrations run after the others, and make views and functions again.
    pub has_repeatables: bool,
}

/// A schema, a table, and the columns that projects rely on. There are more, so none is missing.
type ProvidedTable = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const SUPABASE_TABLES: [ProvidedTable; 3] = [
    ("auth", "users", &[("id", "uuid"), ("email", "varchar"), ("raw_user_meta_data", "jsonb")]),
    ("storage", "buckets", &[("id", "text"), ("name", "text"), ("public", "boolean")]),
    (
        "storage",
        "objects",
        &[("id", "uuid"), ("bucket_id", "text"), ("name", "text"), ("owner", "uuid")],
    ),
];
const SUPABASE_EXTENSIONS: [&str; 3] = ["uuid-ossp", "pgcrypto", "pg_stat_statements"];

impl Catalog {
    pub fn new(environment: &Environment) -> Self {
        let mut catalog = Self { target: environment.target, ..Self::default() };
        catalog.schemas.insert(DEFAULT_SCHEMA.into(), true);
        catalog.incomplete = environment
            .starts_midway
            .clone()
            .map(|path| Location { path, range: TextRange::default() });
        catalog.has_repeatables = environment.has_repeatables;
        for table in &environment.tool_tables {
            let (schema, name) = table.split_once('.').unwrap_or((DEFAULT_SCHEMA, table));
            catalog.provide(schema, name, &[]);
        }
        if environment.supabase {
            SUPABASE_TABLES
                .iter()
                .for_each(|(schema, name, columns)| catalog.provide(schema, name, columns));
            catalog.extensions.extend(SUPABASE_EXTENSIONS);
        }
        catalog
    }

    pub(crate) fn provide(&mut self, schema: &str, name: &str, columns: &[(&str, &str)]) {
        let mut relation = self.new_relation(schema, name, RelationKind::Unseen);
        relation.partial = true;
        for (name, ty) in columns {
            let id = self.fresh_id();
            relation.columns.push(Column {
                id,
                name: (*name).into(),
                ty: DataType::named(ty),
                ..Column::default()
            });
        }
        self.insert(relation);
    }

    /// An empty relation that is not in the catalog yet.
    pub(crate) fn new_relation(
        &mut self,
        schema: &str,
        name: &str,
        kind: RelationKind,
    ) -> Relation {
        let (id, ignores_case) = (self.fresh_id(), !self.is_postgres());
        Relation {
            id,
            schema: schema.into(),
            name: name.into(),
            kind,
            ignores_case,
            ..Relation::default()
        }
    }
}
