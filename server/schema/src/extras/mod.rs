//! What an object has that bears on no finding, but that an export or a rollback must not lose:
//! row security, storage options, comments and the like. They are kept as the SQL that sets them.

mod actions;
mod record;

pub(crate) use actions::is_followed;
use imbl::ordmap::DiffItem;
use smol_str::SmolStr;

use crate::catalog::{Catalog, Id, Relation, RelationKind};

/// By relation, by its column or index or else the relation again, and by what is set.
pub(crate) type Extras = imbl::OrdMap<(Id, Id, SmolStr), Extra>;

pub(crate) const ROW_SECURITY: &str = "row level security";
pub(crate) const PRIVILEGES: &str = "privileges";
pub(crate) const PARTITIONS: &str = "partitions";
/// Followed by a trigger's name.
pub(crate) const TRIGGER: &str = "trigger ";
/// Followed by a policy's name and a number.
pub(crate) const POLICY: &str = "policy ";
/// The words before the name or the keys, and those at the end.
pub(crate) const HEAD: &str = "head";
pub(crate) const TAIL: &str = "tail";
pub(crate) const DEFERRAL: &str = "deferral";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Extra {
    pub form: Form,
    /// Empty where it has changed in a way that we cannot spell.
    pub value: SmolStr,
    /// What takes it away again.
    pub initial: SmolStr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// An action of ALTER TABLE, ALTER COLUMN or ALTER SEQUENCE.
    Action,
    /// What follows COMMENT ON ... IS.
    Comment,
    /// A part of the object's definition.
    Inline,
}

impl Catalog {
    /// Each with the id of what it is on, and its key.
    pub(crate) fn extras_of(&self, relation: Id) -> impl Iterator<Item = (Id, &SmolStr, &Extra)> {
        let from = self.extras.range((relation, Id::default(), SmolStr::default())..);
        from.take_while(move |it| it.0.0 == relation).map(|((_, on, key), it)| (*on, key, it))
    }

    pub(crate) fn extra(&self, relation: Id, on: Id, key: &str) -> Option<&Extra> {
        self.extras.get(&(relation, on, SmolStr::from(key)))
    }

    /// A part of a definition, with a space before it if there is one.
    pub(crate) fn inline(&self, relation: Id, on: Id, key: &str) -> String {
        self.extra(relation, on, key).map(|it| format!(" {}", it.value)).unwrap_or_default()
    }

    pub(crate) fn relations_with_other_extras(&self, other: &Catalog) -> Vec<Id> {
        let relation = |item: DiffItem<'_, '_, (Id, Id, SmolStr), Extra>| match item {
            DiffItem::Add(key, _) | DiffItem::Remove(key, _) => key.0,
            DiffItem::Update { old, .. } => old.0.0,
        };
        self.extras.diff(&other.extras).map(relation).collect()
    }

    /// The statement that gives an extra this value. None if it is no statement of its own, or if
    /// what it was on has gone.
    pub(crate) fn extra_sql(
        &self,
        relation: &Relation,
        on: Id,
        form: Form,
        value: &str,
    ) -> Option<String> {
        let (keyword, name) = (relation.keyword(), self.sql_name(&relation.schema, &relation.name));
        let column = relation.column_by_id(on).map(|it| self.quote(&it.name));
        let index = relation.indexes.iter().find(|it| it.id == on);
        let index = index.map(|it| self.sql_name(&relation.schema, &it.name));
        Some(match (form, column, index) {
            (Form::Inline, ..) => return None,
            (Form::Action, Some(column), _) => {
                format!("ALTER {keyword} {name} ALTER COLUMN {column} {value}")
            }
            (Form::Comment, Some(column), _) => {
                format!("COMMENT ON COLUMN {name}.{column} IS {value}")
            }
            (Form::Comment, _, Some(index)) => format!("COMMENT ON INDEX {index} IS {value}"),
            _ if on != relation.id || value.is_empty() => return None,
            (Form::Action, ..) => format!("ALTER {keyword} {name} {value}"),
            (Form::Comment, ..) => format!("COMMENT ON {keyword} {name} IS {value}"),
        })
    }

    /// The statements that give a new relation its extras.
    pub(crate) fn extra_statements(&self, relation: &Relation) -> Vec<String> {
        let extras = self.extras_of(relation.id).filter(|(_, key, it)| {
            relation.has_subject_of(key)
                && (relation.kind != RelationKind::Sequence || it.form != Form::Action)
        });
        extras.filter_map(|(on, _, it)| self.extra_sql(relation, on, it.form, &it.value)).collect()
    }

    /// A sequence's options, which hold only together and so are given when it is created.
    pub(crate) fn sequence_options(&self, sequence: &Relation) -> String {
        let options = self.extras_of(sequence.id).filter(|it| it.2.form == Form::Action);
        options.map(|it| format!(" {}", it.2.value)).collect()
    }
}

impl Relation {
    /// False for the state of a trigger that it no longer has.
    pub(crate) fn has_subject_of(&self, key: &str) -> bool {
        key.strip_prefix(TRIGGER).is_none_or(|name| self.triggers.iter().any(|it| it.name == name))
    }
}
