//! What a migration does to the names that code relies on.

use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use smol_str::SmolStr;

use crate::catalog::{Catalog, DEFAULT_SCHEMA, Dependency, Id, Relation, RelationKind, qualified};
use crate::effects::{CodeName, EffectKind, Loss, LossKind};
use crate::remarks::{RemarkKind, TableChange};
use crate::replay::{Applied, Replayed, Session, Step};
use crate::sqlite::Harm;

/// A table or view, or one of its columns. The table has `schema.` only outside the default schema.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataName {
    pub table: SmolStr,
    pub column: Option<SmolStr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameChange {
    /// As it was before the migration, or, for a column that is now required, after it.
    pub name: DataName,
    pub fate: Fate,
    pub location: Location,
    /// All that the table had beforehand.
    pub columns: Vec<SmolStr>,
    /// Of its table and column, to follow them through later renames.
    ids: (Option<Id>, Option<Id>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Dropped,
    Renamed(String),
    Retyped {
        from: String,
        to: String,
    },
    /// An insert must now give it a value.
    Required,
}

impl std::fmt::Display for DataName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.column {
            Some(column) => write!(f, "{}.{column}", self.table),
            None => f.write_str(&self.table),
        }
    }
}

impl NameChange {
    fn new(name: DataName, fate: Fate, location: Location, old: Option<&Relation>) -> Self {
        let column = old.zip(name.column.as_ref()).and_then(|(table, name)| table.column(name));
        let ids = (old.map(|it| it.id), column.map(|it| it.id));
        Self { name, fate, location, columns: old.map(column_names).unwrap_or_default(), ids }
    }

    /// The names under which code may reach a column's table: the old one, and a later schema's.
    pub fn tables_in(&self, later: &Catalog) -> Vec<SmolStr> {
        let table = self.ids.0.filter(|_| self.name.column.is_some()).and_then(|id| later.get(id));
        let mut names = Vec::from_iter(
            [self.name.table.clone()].into_iter().chain(table.map(|it| it.label().into())),
        );
        names.dedup();
        names
    }

    /// What its subject is called in a later schema, if that still has it.
    pub fn name_in(&self, later: &Catalog) -> Option<String> {
        let table = later.get(self.ids.0?)?;
        match self.name.column {
            Some(_) => Some(table.column_by_id(self.ids.1?)?.name.to_string()),
            None => Some(table.label()),
        }
    }

    /// Whether a later schema still has the change in force.
    pub fn holds_in(&self, later: &Catalog) -> bool {
        let renamed = || later.get(self.ids.0.filter(|_| self.name.column.is_some())?);
        let table = later.table_named(&self.name.table).or_else(renamed);
        let column = table.zip(self.name.column.as_ref()).and_then(|(it, name)| it.column(name));
        match self.fate {
            Fate::Dropped | Fate::Renamed(_) if self.name.column.is_none() => table.is_none(),
            Fate::Dropped | Fate::Renamed(_) => column.is_none(),
            Fate::Retyped { .. } => column.is_some(),
            Fate::Required => table.zip(column).is_some_and(|(it, column)| it.requires(column)),
        }
    }
}

impl Replayed {
    /// The net effect: what the same migration makes good again is left out.
    pub fn name_changes(&self, before: &Catalog) -> Vec<NameChange> {
        let mut all: Vec<NameChange> = Vec::new();
        for statement in self.statements.iter().filter(|it| !it.always_fails()) {
            let mut found = self.departures(statement, before);
            found.extend(self.redefinitions(statement, before));
            for change in found {
                let is_known = |it: &NameChange| it.name == change.name && it.fate == change.fate;
                all.extend((!all.iter().any(is_known)).then_some(change));
            }
        }
        all
    }

    fn departures(&self, statement: &Applied, before: &Catalog) -> Vec<NameChange> {
        let of_effect = |effect: &crate::effects::Effect| {
            let (id, table, column, renamed_to) = match &effect.kind {
                EffectKind::Removes {
                    name: CodeName::Relation { noun: "sequence", .. }, ..
                } => {
                    return None;
                }
                EffectKind::Removes { name, .. } if self.after.answers_to(name) => return None,
                EffectKind::Removes {
                    name: CodeName::Relation { schema, name, .. },
                    renamed_to,
                } => (None, qualified(schema, name), None, renamed_to.clone()),
                EffectKind::Removes {
                    name: CodeName::Column { schema, table, table_id, name },
                    renamed_to,
                } => (Some(*table_id), qualified(schema, table), Some(name), renamed_to.clone()),
                EffectKind::Loses(Loss { table, kind }) if !table.new => match kind {
                    LossKind::Table => (Some(table.id), table.name.clone(), None, None),
                    LossKind::Column(name) | LossKind::NotCopied(name) => {
                        (Some(table.id), table.name.clone(), Some(name), None)
                    }
                    _ => return None,
                },
                _ => return None,
            };
            let old = id.and_then(|id| before.get(id)).or_else(|| before.table_named(&table));
            let table = old.map_or(table, |it| it.label()).into();
            let fate = renamed_to.map_or(Fate::Dropped, Fate::Renamed);
            let name = DataName { table, column: column.cloned() };
            Some(self.name_change(name, fate, effect.range, old.map(|it| &**it)))
        };
        let found = statement.effects.iter().filter_map(of_effect);
        found.filter(|it| it.holds_in(&self.after)).collect()
    }

    fn redefinitions(&self, statement: &Applied, before: &Catalog) -> Vec<NameChange> {
        let mut last: Option<&Arc<Relation>> = None;
        let remarked = statement.remarks.iter().filter_map(|it| match &it.kind {
            RemarkKind::Table(
                id,
                TableChange::NewColumn(column) | TableChange::Redefined(column),
            ) => {
                last = last.filter(|it| it.id == *id).or_else(|| self.after.get(*id));
                Some((last?, last?.column_by_id(*column)?, it.range))
            }
            _ => None,
        });
        let rebuilt = statement.effects.iter().filter_map(|it| {
            let EffectKind::Harms(Harm::Required { table, column }) = &it.kind else { return None };
            let table = self.after.relation_in(DEFAULT_SCHEMA, table)?;
            Some((table, table.column(column)?, it.range))
        });
        let (mut changes, mut new_table) = (Vec::new(), None);
        for (table, column, range) in remarked.chain(rebuilt) {
            let find = || before.table_named(&table.label()).or_else(|| before.get(table.id));
            let Some(old_table) = (new_table != Some(table.id)).then(find).flatten() else {
                new_table = Some(table.id);
                continue;
            };
            let old = old_table.column_by_id(column.id).or_else(|| old_table.column(&column.name));
            let (to, from) =
                (self.after.sql_type(&column.ty), old.map(|it| before.sql_type(&it.ty)));
            let retyped = from.filter(|it| *it != to && !it.is_empty());
            let is_required =
                table.requires(column) && old.is_none_or(|it| !old_table.requires(it));
            let fates = retyped.map(|from| Fate::Retyped { from, to });
            for fate in fates.into_iter().chain(is_required.then_some(Fate::Required)) {
                let name =
                    DataName { table: table.label().into(), column: Some(column.name.clone()) };
                changes.push(self.name_change(name, fate, range, Some(old_table)));
            }
        }
        changes
    }

    fn name_change(
        &self,
        name: DataName,
        fate: Fate,
        range: TextRange,
        old: Option<&Relation>,
    ) -> NameChange {
        let location = self.after.place(&Location { path: self.path.clone(), range });
        NameChange::new(name, fate, location, old)
    }
}

fn column_names(table: &Relation) -> Vec<SmolStr> {
    table.columns.iter().map(|it| it.name.clone()).collect()
}

impl Catalog {
    /// Each table and view, with its columns.
    pub fn data_names(&self) -> impl Iterator<Item = (SmolStr, Vec<SmolStr>)> {
        let all = self.relations().filter(|it| !matches!(it.kind, RelationKind::Sequence));
        all.map(|it| (it.label().into(), column_names(it)))
    }

    /// A change that no migration makes yet, placed where its subject or its table was made.
    pub fn planned(&self, name: &DataName, fate: Fate) -> Option<NameChange> {
        let table = self.table_named(&name.table)?;
        let column = name.column.as_ref().and_then(|it| table.column(it));
        let origin = column.and_then(|it| it.origin.as_ref()).or(table.origin.as_ref())?;
        Some(NameChange::new(name.clone(), fate, self.place(&origin.at), Some(table)))
    }

    /// The table or column that is named or defined at an offset, as it is called there, and then
    /// in `last`. `self` is the catalog before the step.
    pub fn data_names_at(&self, step: Step<'_>, offset: usize, last: &Self) -> Vec<DataName> {
        let in_sql = step.translation.map_or(Some(offset), |it| it.sql_offset(offset));
        let Some(offset) = in_sql else { return Vec::new() };
        let mut session = Session { cursor: Some(offset), ..Session::default() };
        let after = self.clone().replay_in(step, &mut session, &|_| false).after;
        let (catalog, table, column) = match &session.under_cursor {
            Some((_, Dependency::Column(table, column), catalog)) => {
                (catalog, *table, Some(*column))
            }
            Some((_, Dependency::Relation(table), catalog)) => (catalog, *table, None),
            Some(_) => return Vec::new(),
            None => match after.defined_at(step, offset) {
                Some((table, column)) => (&after, table, column),
                None => return Vec::new(),
            },
        };
        let name_in = |catalog: &Self| {
            let table = catalog.get(table)?;
            let column =
                column.map(|id| table.column_by_id(id).map(|it| it.name.clone()).ok_or(()));
            Some(DataName { table: table.label().into(), column: column.transpose().ok()? })
        };
        let mut names: Vec<DataName> = [catalog, last].into_iter().filter_map(name_in).collect();
        names.dedup();
        names
    }

    /// By the word at the offset, in the statement that makes or renames it.
    fn defined_at(&self, step: Step<'_>, offset: usize) -> Option<(Id, Option<Id>)> {
        let (start, end) = step.script.text.split_at_checked(offset)?;
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let word = &step.script.text[start.trim_end_matches(is_word).len()
            ..step.script.text.len() - end.trim_start_matches(is_word).len()];
        let statement = step.script.statements.iter().find(|it| it.range.touches(offset))?;
        let text = step.script.text[statement.range].to_lowercase();
        let position = |table: &Relation| {
            let name = table.name.to_lowercase();
            let is_whole = |(at, _): &(usize, &str)| {
                !text[..*at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
            };
            text.match_indices(&name).find(is_whole).map(|(at, _)| at)
        };
        let named = self.relations().filter_map(|it| Some((position(it)?, it)));
        let mut named: Vec<_> = named.collect();
        named.sort_by_key(|(at, _)| *at);
        named.into_iter().find_map(|(_, table)| {
            let column = table.columns.iter().find(|it| it.name.eq_ignore_ascii_case(word));
            let is_table = table.name.eq_ignore_ascii_case(word);
            (column.is_some() || is_table).then(|| (table.id, column.map(|it| it.id)))
        })
    }
}
