//! Tables, views and sequences, with their parts.

use std::sync::Arc;

use forewarn_base::Location;
use forewarn_sql::ast::{Action, Identity, IndexKind, Persistence};
use smol_str::SmolStr;

use super::shared::Shared;
use super::{DataType, Expression, Fact, Id, Storage, qualified};

#[derive(Clone, Debug, Default)]
pub(crate) struct Relation {
    pub id: Id,
    pub schema: SmolStr,
    pub name: SmolStr,
    pub kind: RelationKind,
    pub persistence: Persistence,
    pub columns: Shared<Column>,
    pub constraints: Vec<Constraint>,
    /// Those behind primary keys and unique constraints too.
    pub indexes: Vec<Index>,
    pub triggers: Vec<Attachment>,
    pub policies: Vec<Attachment>,
    /// A view's query.
    pub query: Option<Expression>,
    /// The table that it is a partition of, or those that it inherits from.
    pub parents: Vec<Id>,
    pub bound: Option<Bound>,
    pub partition_key: Option<Vec<Expression>>,
    /// The table and column that a sequence goes with.
    pub owner: Option<(Id, Id)>,
    /// MySQL's engine and character set, SQLite's `strict`, and the like.
    pub options: Vec<(SmolStr, SmolStr)>,
    /// DEFERRABLE and SQLite's ON CONFLICT, by where their constraint or column was written.
    pub clauses: Vec<(Location, SmolStr)>,
    pub storage: Storage,
    /// None for what the history did not create.
    pub origin: Option<Origin>,
    /// From here on, it may differ from what we hold.
    pub uncertain: Option<Location>,
    /// We know that it exists, but not all of its columns.
    pub partial: bool,
    /// The migration during which it is known to have no rows.
    pub empty_in: Option<u32>,
    /// Names are matched in any letter case.
    pub ignores_case: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RelationKind {
    #[default]
    Table,
    View,
    MaterializedView,
    Sequence,
    /// A relation of any kind that the history uses but never creates.
    Unseen,
}

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub at: Location,
    pub migration: u32,
    /// What a column's definition there calls it.
    pub name: Option<SmolStr>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub id: Id,
    pub name: SmolStr,
    pub ty: DataType,
    pub not_null: bool,
    /// PostgreSQL 18 names NOT NULL constraints, and lets them be unvalidated.
    pub not_null_name: Option<SmolStr>,
    pub not_null_unvalidated: bool,
    pub default: Option<Arc<Expression>>,
    pub generated: Option<Arc<Expression>>,
    /// Its generated value is stored.
    pub stored: bool,
    pub identity: Option<Identity>,
    pub auto_increment: bool,
    pub on_update: Option<SmolStr>,
    pub charset: Option<SmolStr>,
    /// `charset` stands for the database's default, which the history does not set.
    pub charset_assumed: bool,
    pub collation: Option<SmolStr>,
    pub comment: Option<SmolStr>,
    pub zerofill: bool,
    /// An insert that names no columns leaves it out.
    pub invisible: bool,
    /// It comes from a parent table.
    pub inherited: bool,
    pub origin: Option<Origin>,
    /// Where its type was last changed.
    pub retyped: Option<Location>,
}

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub name: SmolStr,
    pub kind: ConstraintKind,
    pub valid: bool,
    pub enforced: bool,
    pub inherited: bool,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub(crate) enum ConstraintKind {
    Check(Expression),
    ForeignKey(ForeignKey),
}

#[derive(Clone, Debug)]
pub(crate) struct ForeignKey {
    pub columns: Vec<Id>,
    pub table: Id,
    /// Empty where the other table's columns are not known.
    pub referenced: Vec<Id>,
    /// The index of the other table that it relies on.
    pub index: Option<Id>,
    /// The names as written, by which MySQL and SQLite find a table that is created later.
    pub table_name: SmolStr,
    pub referenced_names: Vec<SmolStr>,
    pub on_delete: Action,
    pub on_update: Action,
}

#[derive(Clone, Debug)]
pub(crate) struct Index {
    pub id: Id,
    pub name: SmolStr,
    pub kind: IndexKind,
    /// It belongs to a constraint of the same name.
    pub constraint: bool,
    pub deferrable: bool,
    pub method: Option<SmolStr>,
    pub keys: Vec<Key>,
    pub include: Vec<Id>,
    pub predicate: Option<Expression>,
    /// The engine made it: for a partition's parent index, or for a foreign key on MySQL.
    pub made_for: Option<Id>,
    pub at: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Key {
    /// With its ordering and operator class.
    pub expression: Expression,
    /// None for a key that is computed.
    pub column: Option<Id>,
    pub prefix: Option<u32>,
    pub customised: bool,
}

/// A trigger or a policy.
#[derive(Clone, Debug)]
pub(crate) struct Attachment {
    pub name: SmolStr,
    /// The whole statement that made it.
    pub definition: Expression,
    pub on_insert: bool,
    pub at: Location,
}

/// The rows that a partition takes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bound {
    pub text: SmolStr,
    pub is_default: bool,
    /// What holds for the partition key of each, if we can tell.
    pub facts: Option<Vec<Fact>>,
}

impl Relation {
    /// The option of a SQLite view that names its own columns.
    pub const LISTED_COLUMNS: &str = "listed columns";
    /// The option that holds a SQLite virtual table's definition, from USING on.
    pub const MODULE: &str = "using";

    pub fn clause(&self, at: &Location) -> Option<&str> {
        self.clauses.iter().find(|it| it.0 == *at).map(|it| it.1.as_str())
    }

    /// The ON CONFLICT of a column's NOT NULL.
    pub fn null_clause(&self, column: &Column) -> Option<&str> {
        self.clause(&column.origin.as_ref()?.at)
    }

    pub fn label(&self) -> String {
        qualified(&self.schema, &self.name)
    }

    pub fn noun(&self) -> &'static str {
        match self.kind {
            RelationKind::Table | RelationKind::Unseen => "table",
            RelationKind::View => "view",
            RelationKind::MaterializedView => "materialized view",
            RelationKind::Sequence => "sequence",
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.kind, RelationKind::Table | RelationKind::Unseen)
    }

    pub fn is_partitioned(&self) -> bool {
        self.partition_key.is_some()
    }

    pub fn holds_rows(&self) -> bool {
        (self.is_table() && self.persistence != Persistence::Foreign)
            || self.kind == RelationKind::MaterializedView
    }

    /// Whether a name that it lacks is really missing.
    pub fn is_fully_known(&self) -> bool {
        !self.partial && self.uncertain.is_none()
    }

    pub fn same_name(&self, a: &str, b: &str) -> bool {
        a == b || (self.ignores_case && a.eq_ignore_ascii_case(b))
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|it| self.same_name(&it.name, name))
    }

    pub fn column_by_id(&self, id: Id) -> Option<&Column> {
        self.columns.iter().find(|it| it.id == id)
    }

    pub fn column_name(&self, id: Id) -> &str {
        self.column_by_id(id).map_or("?", |it| &it.name)
    }

    /// For a note at the column's origin, where it may have another name.
    pub fn addition_of(&self, column: &Column) -> String {
        let label = self.column_label(column);
        match column.origin.as_ref().and_then(|it| it.name.as_ref()) {
            Some(name) if *name != column.name => format!("`{label}` was added as `{name}`"),
            _ => format!("`{label}` was added"),
        }
    }

    pub fn column_label(&self, column: &Column) -> String {
        format!("{}.{}", self.label(), column.name)
    }

    pub fn index(&self, name: &str) -> Option<&Index> {
        self.indexes.iter().find(|it| self.same_name(&it.name, name))
    }

    pub fn constraint(&self, name: &str) -> Option<&Constraint> {
        self.constraints.iter().find(|it| self.same_name(&it.name, name))
    }

    pub fn column_with_not_null_named(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|it| it.not_null_name.as_deref() == Some(name))
    }

    /// Of any kind.
    pub fn has_constraint(&self, name: &str) -> bool {
        self.constraint(name).is_some()
            || self.index(name).is_some_and(|it| it.constraint)
            || self.column_with_not_null_named(name).is_some()
    }

    pub fn primary_key(&self) -> Option<&Index> {
        self.indexes.iter().find(|it| it.kind == IndexKind::Primary)
    }

    pub fn foreign_keys(&self) -> impl Iterator<Item = (&Constraint, &ForeignKey)> {
        self.constraints.iter().filter_map(|it| match &it.kind {
            ConstraintKind::ForeignKey(key) => Some((it, key)),
            ConstraintKind::Check(_) => None,
        })
    }

    pub fn checks(&self) -> impl Iterator<Item = (&Constraint, &Expression)> {
        self.constraints.iter().filter_map(|it| match &it.kind {
            ConstraintKind::Check(check) => Some((it, check)),
            ConstraintKind::ForeignKey(_) => None,
        })
    }

    /// What its validated checks prove of every row.
    pub fn proven_facts(&self) -> impl Iterator<Item = &Fact> {
        self.checks().filter(|(it, _)| it.valid && it.enforced).flat_map(|(_, check)| &check.facts)
    }

    /// Whether an insert that leaves this column out is refused.
    pub fn requires(&self, column: &Column) -> bool {
        let is_checked = self
            .checks()
            .any(|(it, check)| it.enforced && check.facts.contains(&Fact::NotNull(column.id)));
        let may_be_set = self.triggers.iter().any(|it| it.on_insert);
        (column.not_null || is_checked) && !column.fills_itself() && !may_be_set
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn set_option(&mut self, name: &str, value: &str) {
        self.options.retain(|(key, _)| key != name);
        self.options.push((name.into(), value.into()));
    }

    pub(super) fn relations_used(&self) -> impl Iterator<Item = Id> {
        let attached = self.triggers.iter().chain(&self.policies).map(|it| &it.definition);
        let defaults = self.columns.iter().filter_map(|it| it.default.as_deref());
        let used = attached.chain(defaults).chain(&self.query).flat_map(Expression::relations);
        let keys = self.foreign_keys().map(|(_, key)| key.table);
        used.chain(keys)
            .chain(self.parents.iter().copied())
            .chain(self.owner.map(|(table, _)| table))
    }
}

impl Column {
    pub fn fills_itself(&self) -> bool {
        self.default.is_some()
            || self.generated.is_some()
            || self.identity.is_some()
            || self.auto_increment
    }

    /// Whether what stands at `at` was written as a part of this column.
    pub fn is_written_around(&self, at: &Location) -> bool {
        self.origin
            .as_ref()
            .is_some_and(|it| it.at.path == at.path && it.at.range.contains(at.range))
    }

    pub fn is_virtual(&self) -> bool {
        self.generated.is_some() && !self.stored
    }

    /// Where it got its present type.
    pub fn typed_at(&self) -> Option<&Location> {
        self.retyped.as_ref().or(self.origin.as_ref().map(|it| &it.at))
    }
}

impl Index {
    /// The same index on another table, given each column's counterpart there.
    pub fn moved(&self, id: Id, table: Id, counterpart: &impl Fn(Id) -> Id) -> Self {
        let key = |it: &Key| Key {
            expression: it.expression.moved(table, counterpart),
            column: it.column.map(counterpart),
            ..*it
        };
        Self {
            id,
            keys: self.keys.iter().map(key).collect(),
            include: self.include.iter().map(|&it| counterpart(it)).collect(),
            predicate: self.predicate.as_ref().map(|it| it.moved(table, counterpart)),
            ..self.clone()
        }
    }

    pub fn is_unique(&self) -> bool {
        matches!(self.kind, IndexKind::Unique | IndexKind::Primary)
    }

    /// None if a key is computed.
    pub fn columns(&self) -> Option<Vec<Id>> {
        self.keys.iter().map(|it| it.column).collect()
    }

    /// The columns that it makes unique in every row.
    pub fn unique_columns(&self) -> Option<Vec<Id>> {
        self.columns().filter(|_| self.is_unique() && self.predicate.is_none())
    }

    pub fn has_key(&self, column: Id) -> bool {
        self.keys.iter().any(|it| it.column == Some(column))
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.keys.iter().map(|it| &it.expression).chain(&self.predicate)
    }

    pub fn uses(&self, column: Id) -> bool {
        self.include.contains(&column) || self.expressions().any(|it| it.uses_column(column))
    }

    /// Whether it makes exactly these columns unique, in any order, in every row.
    pub fn is_unique_on(&self, columns: &[Id]) -> bool {
        let matches =
            self.keys.len() == columns.len() && columns.iter().all(|&it| self.has_key(it));
        self.is_unique() && self.predicate.is_none() && matches
    }

    pub fn starts_with(&self, columns: &[Id]) -> bool {
        let whole =
            |(key, &column): (&Key, &Id)| key.column == Some(column) && key.prefix.is_none();
        self.keys.len() >= columns.len() && self.keys.iter().zip(columns).all(whole)
    }
}
