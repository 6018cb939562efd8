//! A table as a migration tool learns it by asking the database.

use std::sync::Arc;

use forewarn_sql::ast::IndexKind;

use crate::catalog::{
    Catalog, Column, Constraint, ConstraintKind, DEFAULT_SCHEMA, Index, Relation,
};

#[derive(Clone, Debug)]
pub struct TableOutline {
    /// Whether what it lacks here is really missing.
    pub is_certain: bool,
    pub is_view: bool,
    pub columns: Vec<ColumnOutline>,
    /// Those behind primary keys and unique constraints too.
    pub indexes: Vec<IndexOutline>,
    /// Foreign keys and checks.
    pub constraints: Vec<ConstraintOutline>,
}

#[derive(Clone, Debug)]
pub struct ColumnOutline {
    pub name: String,
    /// As SQL, like the default. Empty if it is not known.
    pub ty: String,
    pub not_null: bool,
    pub default: Option<String>,
    pub auto_increment: bool,
    pub is_generated: bool,
    /// All that follows its name in CREATE TABLE, but keys and constraints.
    pub definition: String,
}

#[derive(Clone, Debug)]
pub struct IndexOutline {
    pub name: String,
    /// Its keys that are plain columns.
    pub columns: Vec<String>,
    /// Every column that it needs, in expressions and its condition too.
    pub uses: Vec<String>,
    pub is_unique: bool,
    pub is_primary: bool,
    pub is_constraint: bool,
    /// An element of CREATE TABLE for a constraint, and else the whole CREATE INDEX.
    pub sql: String,
}

#[derive(Clone, Debug)]
pub struct ConstraintOutline {
    pub name: String,
    pub columns: Vec<String>,
    /// The table that a foreign key points at. None for a check.
    pub references: Option<String>,
    /// An element of CREATE TABLE.
    pub sql: String,
}

impl TableOutline {
    pub fn column(&self, name: &str) -> Option<&ColumnOutline> {
        self.columns.iter().find(|it| it.name == name)
    }
}

impl Catalog {
    /// `name` is unquoted, with `schema.` outside the default schema.
    pub(crate) fn table_named(&self, name: &str) -> Option<&Arc<Relation>> {
        let qualified =
            || name.split_once('.').and_then(|(schema, name)| self.relation_in(schema, name));
        self.relation_in(DEFAULT_SCHEMA, name).or_else(qualified)
    }

    /// A table or view, by `name` or `schema.name`, unquoted.
    pub fn table_outline(&self, name: &str) -> Option<TableOutline> {
        let table = self.table_named(name)?;
        Some(TableOutline {
            is_certain: table.is_fully_known(),
            is_view: table.query.is_some(),
            columns: table.columns.iter().map(|it| self.column_outline(it)).collect(),
            indexes: table.indexes.iter().map(|it| self.index_outline(table, it)).collect(),
            constraints: table
                .constraints
                .iter()
                .map(|it| self.constraint_outline(table, it))
                .collect(),
        })
    }

    /// Whether an object that it lacks is really missing.
    pub fn is_complete(&self) -> bool {
        self.incomplete.is_none()
    }

    /// A table that a foreign key points at and that is not there, which SQLite allows.
    pub fn missing_parent(&self) -> Option<String> {
        let tables = self.relations().filter_map(|it| self.table_outline(&it.label()));
        let mut parents = tables.flat_map(|it| it.constraints).filter_map(|it| it.references);
        parents.find(|it| self.table_named(it).is_none())
    }

    /// Whether any table has an index or a constraint of this name.
    pub fn has_part_named(&self, name: &str) -> bool {
        self.relations().any(|it| it.index(name).is_some() || it.has_constraint(name))
    }

    /// Whether it has an enum, domain or composite type of this `name` or `schema.name`.
    pub fn has_type(&self, name: &str) -> bool {
        let (schema, name) = name.split_once('.').unwrap_or((DEFAULT_SCHEMA, name));
        self.type_in(schema, name).is_some()
    }

    fn column_outline(&self, column: &Column) -> ColumnOutline {
        ColumnOutline {
            name: column.name.to_string(),
            ty: self.sql_type(&column.ty),
            not_null: column.not_null,
            default: column.default.as_ref().map(|it| self.default_sql(it)),
            auto_increment: column.auto_increment,
            is_generated: column.generated.is_some(),
            definition: self.column_definition(column),
        }
    }

    fn index_outline(&self, table: &Relation, index: &Index) -> IndexOutline {
        let keys = index.keys.iter().filter_map(|it| it.column);
        let used = table.columns.iter().filter(|it| index.uses(it.id));
        let sql = match index.constraint {
            true => self.key_constraint_sql(table, index),
            false => self.index_sql(table, index).trim_end_matches(';').to_owned(),
        };
        IndexOutline {
            name: index.name.to_string(),
            columns: keys.map(|it| table.column_name(it).to_owned()).collect(),
            uses: used.map(|it| it.name.to_string()).collect(),
            is_unique: index.is_unique(),
            is_primary: index.kind == IndexKind::Primary,
            is_constraint: index.constraint,
            sql,
        }
    }

    fn constraint_outline(&self, table: &Relation, constraint: &Constraint) -> ConstraintOutline {
        let (columns, references) = match &constraint.kind {
            ConstraintKind::ForeignKey(key) => {
                let parent = self.get(key.table).map(|it| it.label());
                (key.columns.clone(), Some(parent.unwrap_or_else(|| key.table_name.to_string())))
            }
            ConstraintKind::Check(check) => {
                let ids = table.columns.iter().map(|it| it.id);
                (ids.filter(|&it| check.uses_column(it)).collect(), None)
            }
        };
        ConstraintOutline {
            name: constraint.name.to_string(),
            columns: columns.into_iter().map(|it| table.column_name(it).to_owned()).collect(),
            references,
            sql: self.constraint_sql(table, constraint),
        }
    }
}
