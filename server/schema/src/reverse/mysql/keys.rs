//! The way back for the indexes and constraints of a MySQL table.

use forewarn_sql::ast::IndexKind;

use crate::catalog::{Catalog, Constraint, Id, Index, Relation};
use crate::diff::{Paired, TableParts};
use crate::extras::TAIL;
use crate::reverse::plan::{Phase, Plan};

impl Plan<'_> {
    /// The server ignores a change of visibility in an index that is dropped and added at once.
    pub(super) fn restore_visibility(
        &mut self,
        old: &Relation,
        new: &Relation,
        indexes: &mut Paired<'_, Index>,
    ) {
        let (was, now) = (self.was, self.now);
        let state = |catalog: &Catalog, table: &Relation, index: &Index| {
            let is_hidden = catalog.inline(table.id, index.id, TAIL).ends_with(" INVISIBLE");
            if is_hidden { "INVISIBLE" } else { "VISIBLE" }
        };
        for index in indexes.removed.clone() {
            let Some(current) = indexes.added.iter().copied().find(|it| it.name == index.name)
            else {
                continue;
            };
            let wanted = state(was, old, index);
            if wanted == state(now, new, current) {
                continue;
            }
            self.alter(
                Phase::Parts,
                old,
                format!("ALTER INDEX {} {wanted}", was.quote(&index.name)),
            );
            if index.id == current.id {
                indexes.removed.retain(|it| it.id != index.id);
                indexes.added.retain(|it| it.id != index.id);
            }
        }
    }

    /// A column can grow in place while a foreign key uses it, but cannot shrink again.
    pub(super) fn free_retyped_columns(
        &mut self,
        old: &Relation,
        new: &Relation,
        parts: &mut TableParts<'_>,
    ) {
        let retyped = parts.columns.kept.iter().filter(|(a, b)| a.id == b.id && a.ty != b.ty);
        let retyped: Vec<Id> = retyped.map(|it| it.0.id).collect();
        let uses_one = |it: &Constraint| {
            it.foreign_key().is_some_and(|key| {
                key.columns.iter().chain(&key.referenced).any(|id| retyped.contains(id))
            })
        };
        parts.constraints.part(uses_one);
        let is_bystander =
            |id: Id| id != old.id && self.comparison.relations.kept.iter().all(|it| it.0.id != id);
        let mut incoming = self.now.keys_to(new.id);
        incoming.retain(|(child, key, _)| {
            uses_one(key) && is_bystander(child.id) && self.was.get(child.id).is_some()
        });
        for (child, key, _) in incoming {
            self.drop_constraint(&child, &key);
            self.add_mysql_constraint(&child, &key);
        }
    }

    /// What comes before the changes to columns, and what after.
    pub(super) fn mysql_indexes(
        &self,
        old: &Relation,
        indexes: &Paired<'_, Index>,
    ) -> (Vec<String>, Vec<String>) {
        let was = self.was;
        let drop = |index: &&Index| match index.kind {
            IndexKind::Primary => "DROP PRIMARY KEY".to_owned(),
            _ => format!("DROP INDEX {}{}", self.mariadb_if_exists(), was.quote(&index.name)),
        };
        let renamed =
            indexes.kept.iter().filter(|(a, b)| a.name != b.name).map(|(a, b)| {
                format!("RENAME INDEX {} TO {}", was.quote(&b.name), was.quote(&a.name))
            });
        let adds =
            indexes.removed.iter().map(|it| format!("ADD {}", was.inline_index_sql(old, it)));
        (indexes.added.iter().rev().map(drop).chain(renamed).collect(), adds.collect())
    }

    pub(super) fn mysql_constraints(
        &mut self,
        old: &Relation,
        new: &Relation,
        constraints: &Paired<'_, Constraint>,
    ) {
        let (mut added, mut removed) = (constraints.added.clone(), constraints.removed.clone());
        for &(a, b) in &constraints.kept {
            // The names that the server chose follow the table's.
            let followed =
                b.name.strip_prefix(new.name.as_str()).map(|rest| format!("{}{rest}", old.name));
            if (a.name != b.name && followed.as_deref() != Some(&a.name))
                || a.enforced != b.enforced
            {
                removed.push(a);
                added.push(b);
            }
        }
        added.iter().rev().for_each(|it| self.drop_constraint(new, it));
        removed.iter().for_each(|it| self.add_mysql_constraint(old, it));
    }

    fn add_mysql_constraint(&mut self, table: &Relation, constraint: &Constraint) {
        let (was, key) = (self.was, constraint.foreign_key());
        let mut action = format!("ADD {}", was.constraint_sql(table, constraint));
        // An index that the server made for a key would be made again, under the key's name.
        let is_made_for_it = |it: &&Index| {
            it.made_for.is_some()
                && it.name != constraint.name
                && it.columns().as_ref() == key.map(|it| &it.columns)
        };
        if let Some(index) = table.indexes.iter().find(is_made_for_it) {
            let (name, definition) = (was.quote(&index.name), was.inline_index_sql(table, index));
            action = format!("DROP INDEX {name}, ADD {definition}, {action}");
        }
        if key.is_none() || !self.may_be_broken(table, constraint) {
            return self.alter(Phase::ForeignKeys, table, action);
        }
        self.add(Phase::ForeignKeys, "SET foreign_key_checks = 0".to_owned());
        self.alter(Phase::ForeignKeys, table, action);
        self.add(Phase::ForeignKeys, "SET foreign_key_checks = 1".to_owned());
        self.caution(format!(
            "`{}` on `{}` comes back unchecked, as rows may point at values that are lost",
            constraint.name,
            table.label()
        ));
    }
}
