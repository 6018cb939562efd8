//! How one schema differs from another.
//!
//! `comparison` decides which objects correspond, `properties` says what is compared of each, and
//! `tables` and `objects` put what differs into words.

mod comparison;
mod objects;
mod properties;
mod shortfall;
mod spelling;
mod tables;

pub(crate) use comparison::{Comparison, Lineage, Paired, TableParts};
pub(crate) use properties::has_made_up_name;
use serde::Serialize;

use crate::catalog::Catalog;

/// One way in which a later schema differs from an earlier one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub change: ChangeKind,
    pub object: ObjectKind,
    /// The table that the object is a part of, by its later name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<String>,
    /// The later name, or the last one of what is removed.
    pub name: String,
    /// What is changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<Property>,
    /// The name if it is renamed, the property's value if it is changed, and else its SQL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// As in "column `users.email` is added".
    pub message: String,
    #[serde(skip)]
    pub(crate) weight: Weight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    Changed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ObjectKind {
    Table,
    Column,
    Index,
    PrimaryKey,
    Unique,
    Exclusion,
    ForeignKey,
    Check,
    Trigger,
    Policy,
    View,
    MaterializedView,
    Sequence,
    Enum,
    /// Its `table` is the enum.
    EnumValue,
    Domain,
    Type,
    Function,
    Schema,
    Extension,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    Type,
    Nullability,
    Default,
    Generation,
    Identity,
    Collation,
    OnUpdate,
    Comment,
    Visibility,
    Validity,
    Columns,
    Definition,
    Parent,
    Options,
}

/// How much a difference between two texts says about the databases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    Real,
    /// The SQL is written differently, and may mean the same.
    Textual,
    /// Applications cannot tell the two apart.
    Cosmetic,
}

impl Catalog {
    /// What has to happen to this schema for it to become `after`. The order of columns does not
    /// count, and objects that are uncertain on either side are left out. A rename is told as one
    /// where `after` was replayed from this catalog.
    pub fn differences(&self, after: &Catalog) -> Vec<Difference> {
        let comparison = Comparison::new(self, after, None);
        let mut all = Vec::new();
        objects::namespaces(&comparison, &mut all);
        objects::types(&comparison, &mut all);
        tables::relations(&comparison, &mut all);
        objects::functions(&comparison, &mut all);
        all
    }
}

impl ObjectKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Column => "column",
            Self::Index => "index",
            Self::PrimaryKey => "primary key",
            Self::Unique => "unique constraint",
            Self::Exclusion => "exclusion constraint",
            Self::ForeignKey => "foreign key",
            Self::Check => "check",
            Self::Trigger => "trigger",
            Self::Policy => "policy",
            Self::View => "view",
            Self::MaterializedView => "materialized view",
            Self::Sequence => "sequence",
            Self::Enum => "enum",
            Self::EnumValue => "value",
            Self::Domain => "domain",
            Self::Type => "type",
            Self::Function => "function",
            Self::Schema => "schema",
            Self::Extension => "extension",
        }
    }
}

impl Property {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Type => "type",
            Self::Nullability => "nullability",
            Self::Default => "default",
            Self::Generation => "generated value",
            Self::Identity => "numbering",
            Self::Collation => "collation",
            Self::OnUpdate => "ON UPDATE",
            Self::Comment => "comment",
            Self::Visibility => "visibility",
            Self::Validity => "state",
            Self::Columns => "list of columns",
            Self::Definition => "definition",
            Self::Parent => "parent",
            Self::Options => "options",
        }
    }
}

/// The object that a difference is about.
#[derive(Clone)]
struct Subject {
    object: ObjectKind,
    table: Option<String>,
    name: String,
}

impl Subject {
    fn whole(object: ObjectKind, name: impl Into<String>) -> Self {
        Self { object, table: None, name: name.into() }
    }

    fn part(object: ObjectKind, table: &str, name: impl Into<String>) -> Self {
        Self { object, table: Some(table.to_owned()), name: name.into() }
    }

    fn added(&self, sql: Option<String>) -> Difference {
        self.difference(ChangeKind::Added, None, [None, sql], Weight::Real)
    }

    fn removed(&self, sql: Option<String>) -> Difference {
        self.difference(ChangeKind::Removed, None, [sql, None], Weight::Real)
    }

    /// None if `old` is its name still.
    fn renamed(&self, old: &str) -> Option<Difference> {
        let names = [Some(old.to_owned()), Some(self.name.clone())];
        (old != self.name).then(|| self.difference(ChangeKind::Renamed, None, names, Weight::Real))
    }

    fn changed(&self, what: Property, values: [Option<String>; 2], weight: Weight) -> Difference {
        self.difference(ChangeKind::Changed, Some(what), values, weight)
    }

    fn difference(
        &self,
        change: ChangeKind,
        property: Option<Property>,
        [before, after]: [Option<String>; 2],
        weight: Weight,
    ) -> Difference {
        let (Self { object, table, name }, message) = (self.clone(), String::new());
        let bare =
            Difference { change, object, table, name, property, before, after, message, weight };
        Difference { message: bare.sentence(), ..bare }
    }
}

impl Difference {
    /// As in "index `by_name` on `users`".
    pub(crate) fn subject(&self, name: &str) -> String {
        let noun = self.object.noun();
        match (&self.table, self.object) {
            (None, _) => format!("{noun} `{name}`"),
            (Some(table), ObjectKind::Column) => format!("{noun} `{table}.{name}`"),
            (Some(table), ObjectKind::EnumValue) => format!("{noun} `{name}` of `{table}`"),
            (Some(table), _) => format!("{noun} `{name}` on `{table}`"),
        }
    }

    /// The two values, if they are short enough for a sentence.
    pub(crate) fn values(&self) -> Option<[String; 2]> {
        let shown = |value: &Option<String>| match value {
            None => Some("none".to_owned()),
            Some(text) => (text.len() <= 80 && !text.contains('\n'))
                .then(|| format!("`{}`", text.replace('`', ""))),
        };
        Some([shown(&self.before)?, shown(&self.after)?])
    }

    fn sentence(&self) -> String {
        let subject = self.subject(&self.name);
        match (self.change, self.property) {
            (ChangeKind::Added, _) => format!("{subject} is added"),
            (ChangeKind::Removed, _) => format!("{subject} is removed"),
            (_, None) => {
                let old = self.subject(self.before.as_deref().unwrap_or_default());
                format!("{old} is renamed to `{}`", self.name)
            }
            (_, Some(Property::Nullability)) => {
                format!("{subject} becomes {}", self.after.as_deref().unwrap_or_default())
            }
            (_, Some(property)) => {
                let values = self.values().map(|[old, new]| format!(" from {old} to {new}"));
                format!("{subject} changes its {}{}", property.noun(), values.unwrap_or_default())
            }
        }
    }
}
