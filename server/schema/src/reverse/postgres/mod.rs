//! The way back for a PostgreSQL table that stays, and for the sequences that number its columns.

mod columns;
mod sequences;

use forewarn_sql::ast::{AlterAction, Change, Persistence, StatementKind};

use super::plan::{Phase, Plan};
use crate::catalog::{Column, Constraint, ConstraintKind, Expression, Id, Index, Relation};
use crate::diff::{Paired, TableParts};
use crate::postgres::{Conversion, conversion};
use crate::quote;

impl<'a> Plan<'a> {
    pub(super) fn alter_postgres(&mut self, old: &'a Relation, new: &'a Relation) {
        let mut parts = self.comparison.parts(old, new);
        self.redo_what_reads_retyped(&mut parts);
        let has_left = self.restore_parents(old, new);
        self.restore_indexes(old, new, &parts.indexes, has_left);
        self.restore_columns(old, new, &parts.columns);
        self.restore_constraints(old, new, &parts.constraints, has_left);
        if old.persistence != new.persistence {
            let word = if old.persistence == Persistence::Unlogged { "UNLOGGED" } else { "LOGGED" };
            self.alter(Phase::Parts, old, format!("SET {word}"));
        }
        for (option, initial) in [("tablespace", "pg_default"), ("access method", "heap")] {
            let value = old.option(option).unwrap_or(initial);
            if value != new.option(option).unwrap_or(initial) {
                let action = format!("SET {} {}", option.to_uppercase(), self.was.quote(value));
                self.alter(Phase::Parts, old, action);
            }
        }
    }

    /// A check or a partial index holds its constants in the column's type, and keeps them so when
    /// that changes. Between families of types it has to be written anew.
    fn redo_what_reads_retyped(&self, parts: &mut TableParts<'_>) {
        let is_far = |(a, b): &&(&Column, &Column)| {
            let is_near =
                matches!(conversion(self.was, self.now, &b.ty, &a.ty), Conversion::Automatic);
            a.ty.user != b.ty.user || (!is_near && !a.ty.same_base(&b.ty))
        };
        let retyped: Vec<Id> = parts.columns.kept.iter().filter(is_far).map(|it| it.0.id).collect();
        let reads_one = |it: &Expression| it.columns().any(|id| retyped.contains(&id));
        parts.indexes.part(|it| it.predicate.as_ref().is_some_and(reads_one));
        parts
            .constraints
            .part(|it| matches!(&it.kind, ConstraintKind::Check(check) if reads_one(check)));
    }

    /// DETACH ... CONCURRENTLY leaves the partition with a check of its bounds.
    pub(super) fn drop_check_left_by(&mut self, statement: &StatementKind) {
        let StatementKind::AlterRelation(alter) = statement else { return };
        let is_it =
            |it: &AlterAction| matches!(it.change, Change::Detach { concurrently: true, .. });
        let kept =
            self.comparison.relations.kept.iter().filter(|_| alter.actions.iter().any(is_it));
        for (old, _) in kept.filter(|(old, new)| old.bound.is_some() && new.bound.is_none()) {
            let Some(parent) = old.parents.first().and_then(|it| self.was.get(*it)) else {
                continue;
            };
            let keys: Vec<Id> =
                parent.partition_key.iter().flatten().flat_map(Expression::columns).collect();
            let column = if let [only] = keys[..] { parent.column_name(only) } else { "" };
            let name = self.was.quote(&crate::postgres::check_name(self.was, old, column));
            self.alter(Phase::Extras, old, format!("DROP CONSTRAINT IF EXISTS {name}"));
        }
    }

    pub(super) fn alter_postgres_view(&mut self, old: &'a Relation, new: &'a Relation) {
        let parts = self.comparison.parts(old, new);
        self.restore_indexes(old, new, &parts.indexes, false);
        self.rename_columns(old, &parts.columns);
    }

    pub(super) fn alter(&mut self, phase: Phase, table: &Relation, action: String) {
        self.add(phase, format!("ALTER TABLE {} {action}", self.name(table)));
    }

    /// True if the table leaves a parent, and so keeps as its own what that one gave it.
    fn restore_parents(&mut self, old: &Relation, new: &Relation) -> bool {
        let (was, now) = (self.was, self.now);
        let joined = new.parents.iter().filter(|it| !old.parents.contains(it));
        let joined: Vec<_> = joined.filter_map(|it| now.get(*it)).collect();
        for parent in &joined {
            match new.bound {
                Some(_) => self.alter(
                    Phase::Detach,
                    parent,
                    format!("DETACH PARTITION {}", self.name(new)),
                ),
                None => self.alter(Phase::Detach, new, format!("NO INHERIT {}", self.name(parent))),
            }
        }
        let left = old.parents.iter().filter(|it| !new.parents.contains(it));
        for parent in left.filter_map(|it| was.get(*it)) {
            match &old.bound {
                Some(bound) => {
                    let action = format!("ATTACH PARTITION {} {}", self.name(old), bound.text);
                    self.alter(Phase::Attach, parent, action);
                }
                None => self.alter(Phase::Attach, old, format!("INHERIT {}", self.name(parent))),
            }
        }
        !joined.is_empty()
    }

    fn restore_indexes(
        &mut self,
        old: &Relation,
        new: &Relation,
        indexes: &Paired<'_, Index>,
        has_left: bool,
    ) {
        let was = self.was;
        let concurrently = self.concurrently && !old.is_partitioned();
        let how = if concurrently { "INDEX CONCURRENTLY" } else { "INDEX" };
        for index in indexes.added.iter().rev().filter(|it| has_left || it.made_for.is_none()) {
            if index.constraint {
                let action = format!("DROP CONSTRAINT IF EXISTS {}", was.quote(&index.name));
                self.alter(Phase::DropParts, new, action);
            } else {
                let name = was.sql_name(&new.schema, &index.name);
                self.add(Phase::DropParts, format!("DROP {how} IF EXISTS {name}"));
                self.reversal.needs_no_transaction |= concurrently;
            }
        }
        for index in indexes.removed.iter().filter(|it| it.made_for.is_none()) {
            if index.constraint {
                self.alter(
                    Phase::Parts,
                    old,
                    format!("ADD {}", was.key_constraint_sql(old, index)),
                );
            } else {
                self.add(Phase::Parts, was.index_sql(old, index).replacen("INDEX", how, 1));
                self.reversal.needs_no_transaction |= concurrently;
            }
        }
        let mut renames = Vec::new();
        for &(a, b) in &indexes.kept {
            if a.made_for.is_none() && b.made_for.is_some() && !has_left {
                self.take_back_adopted(old, a, b);
            } else if a.name != b.name {
                renames.push((b.name.to_string(), a.name.to_string()));
            }
        }
        for (from, to) in self.untangled(renames) {
            let (from, to) = (was.sql_name(&old.schema, &from), was.quote(&to));
            self.add(Phase::Rename, format!("ALTER INDEX {from} RENAME TO {to}"));
        }
    }

    /// A partition's index that became part of its parent's, and goes when that one does.
    fn take_back_adopted(&mut self, table: &Relation, old: &Index, new: &Index) {
        let mut parents = table.parents.iter().filter_map(|it| self.was.get(*it));
        if parents.any(|it| it.indexes.iter().any(|it| Some(it.id) == new.made_for)) {
            if self.migration.start.get(table.id).is_some_and(|it| it.index(&old.name).is_some()) {
                self.irreversible(format!(
                    "PostgreSQL cannot detach index `{}` from its parent",
                    old.name
                ));
            }
        } else if old.constraint {
            self.alter(
                Phase::Parts,
                table,
                format!("ADD {}", self.was.key_constraint_sql(table, old)),
            );
        } else {
            self.add(Phase::Parts, self.was.index_sql(table, old));
        }
    }

    fn restore_constraints(
        &mut self,
        old: &Relation,
        new: &Relation,
        constraints: &Paired<'_, Constraint>,
        has_left: bool,
    ) {
        for added in constraints.added.iter().rev().filter(|it| has_left || !it.inherited) {
            self.drop_constraint(new, added);
        }
        for removed in constraints.removed.iter().filter(|it| !it.inherited) {
            self.add_constraint(old, removed);
        }
        let mut renames = Vec::new();
        for &(a, b) in constraints.kept.iter().filter(|it| !it.1.inherited) {
            if (a.valid, a.enforced) != (b.valid, b.enforced) {
                self.drop_constraint(new, b);
                self.add_constraint(old, a);
            } else if a.name != b.name {
                renames.push((b.name.to_string(), a.name.to_string()));
            }
        }
        for (from, to) in self.untangled(renames) {
            let [from, to] = [from, to].map(|it| self.was.quote(&it));
            self.alter(Phase::Rename, old, format!("RENAME CONSTRAINT {from} TO {to}"));
        }
    }

    fn add_constraint(&mut self, table: &Relation, constraint: &Constraint) {
        let phase = constraint.foreign_key().map_or(Phase::Parts, |_| Phase::ForeignKeys);
        let sql = self.was.constraint_sql(table, constraint);
        if !(constraint.valid && self.was.is_postgres() && self.may_be_broken(table, constraint)) {
            return self.alter(phase, table, format!("ADD {sql}"));
        }
        // The rollback has to run, even where the values that the constraint rests on are gone.
        self.alter(phase, table, format!("ADD {sql} NOT VALID"));
        let (name, on) = (self.was.quote(&constraint.name), self.name(table));
        let warning = quote::string(&format!("{} stays NOT VALID", constraint.name));
        let body = format!(
            "BEGIN\n  ALTER TABLE {on} VALIDATE CONSTRAINT {name};\nEXCEPTION WHEN integrity_constraint_violation THEN\n  RAISE WARNING '%', {warning};\nEND"
        );
        let mut tags = (0..).map(|count| format!("${}$", "_".repeat(count)));
        let tag = tags.find(|it| !body.contains(it)).unwrap_or_default();
        self.add(phase, format!("DO {tag} {body} {tag}"));
        self.caution(format!(
            "`{}` on `{}` stays NOT VALID if rows break it for want of the lost values",
            constraint.name,
            table.label()
        ));
    }
}
