//! The differences between the indexes and constraints of a table.

use forewarn_base::Dialect;
use forewarn_sql::ast::IndexKind;

use super::Table;
use crate::catalog::{Catalog, Constraint, Id, Index, Relation};
use crate::diff::{
    Comparison, Difference, ObjectKind, Paired, Property, Subject, Weight, has_made_up_name,
};

fn validity(constraint: &Constraint) -> Option<String> {
    Some(match (constraint.enforced, constraint.valid) {
        (false, _) => "NOT ENFORCED".to_owned(),
        (true, false) => "NOT VALID".to_owned(),
        (true, true) => "valid".to_owned(),
    })
}

impl Table<'_> {
    fn index_subject(&self, table: &Relation, index: &Index) -> Subject {
        let catalog = self.comparison.old;
        let object = match index.kind {
            IndexKind::Primary => ObjectKind::PrimaryKey,
            IndexKind::Exclusion => ObjectKind::Exclusion,
            IndexKind::Unique if index.constraint => ObjectKind::Unique,
            _ => ObjectKind::Index,
        };
        let name = match index.columns().filter(|_| has_made_up_name(catalog, &index.name)) {
            Some(columns) => names_of(table, &columns),
            None => index.name.to_string(),
        };
        Subject::part(object, &self.label, name)
    }

    pub(super) fn indexes(&mut self, indexes: Paired<'_, Index>) {
        let Comparison { old: was, new: now, aligned, .. } = self.comparison;
        let (old, new, alike) = (self.old, self.new, indexes.kept.len());
        let realigned = self.comparison.realigned(new);
        let holds_the_same = |a: &Index, b: &Index| {
            was.index_contents(old, a) == aligned.index_contents(realigned, b)
        };
        let indexes = indexes.by(holds_the_same).by(|a, b| {
            (old.same_name(&a.name, &b.name) && !has_made_up_name(was, &a.name))
                || (a.kind == IndexKind::Primary && b.kind == IndexKind::Primary)
        });
        let sql = |catalog: &Catalog, table, index: &Index| match index.constraint {
            true => Some(catalog.key_constraint_sql(table, index)),
            false => Some(catalog.index_sql(table, index)),
        };
        // The engine makes these by itself, for a parent's index or a foreign key.
        let is_own = |it: &&&Index| it.made_for.is_none();
        let mut found = Vec::new();
        for index in indexes.removed.iter().filter(is_own) {
            found.push(self.index_subject(old, index).removed(sql(was, old, index)));
        }
        for index in indexes.added.iter().filter(is_own) {
            found.push(self.index_subject(new, index).added(sql(now, new, index)));
        }
        for (at, &(a, b)) in indexes.kept.iter().enumerate() {
            let subject = self.index_subject(new, b);
            if at >= alike {
                let is_plain = |it: &Index| {
                    it.predicate.is_none()
                        && it.keys.iter().all(|it| it.column.is_some() && !it.customised)
                };
                let weight = match holds_the_same(a, b) {
                    true => Weight::Cosmetic,
                    false if a.kind != b.kind || (is_plain(a) && is_plain(b)) => Weight::Real,
                    false => Weight::Textual,
                };
                let values = [sql(was, old, a), sql(now, new, b)];
                found.push(subject.changed(Property::Definition, values, weight));
            } else if a.made_for.or(b.made_for).is_none() {
                found.extend(self.new_name(&subject, &a.name, &b.name, a.constraint));
            }
        }
        self.all.extend(found);
    }

    fn new_name(
        &self,
        it: &Subject,
        old: &str,
        new: &str,
        is_constraint: bool,
    ) -> Option<Difference> {
        let catalog = self.comparison.old;
        if self.old.same_name(old, new) || [old, new].iter().any(|it| has_made_up_name(catalog, it))
        {
            return None;
        }
        let is_label = is_constraint && catalog.dialect() == Some(Dialect::Sqlite);
        let weight = if is_label { Weight::Cosmetic } else { Weight::Real };
        it.renamed(old).map(|it| Difference { weight, ..it })
    }

    fn constraint_subject(&self, table: &Relation, constraint: &Constraint) -> Subject {
        let object = constraint.foreign_key().map_or(ObjectKind::Check, |_| ObjectKind::ForeignKey);
        let name = match has_made_up_name(self.comparison.old, &constraint.name) {
            true => names_of(table, &constraint.columns()),
            false => constraint.name.to_string(),
        };
        Subject::part(object, &self.label, name)
    }

    pub(super) fn constraints(&mut self, constraints: Paired<'_, Constraint>) {
        let Comparison { old: was, new: now, .. } = self.comparison;
        let (old, new, alike) = (self.old, self.new, constraints.kept.len());
        let realigned = self.comparison.realigned(new);
        let is_like =
            |a: &Constraint, b: &Constraint| a.foreign_key().is_some() == b.foreign_key().is_some();
        let constraints = constraints
            .by(|a, b| is_like(a, b) && a.name == b.name && !has_made_up_name(was, &a.name))
            .by(|a, b| {
                is_like(a, b) && names_of(old, &a.columns()) == names_of(realigned, &b.columns())
            });
        let mut found = Vec::new();
        for it in constraints.removed.iter().filter(|it| !it.inherited) {
            found.push(self.constraint_subject(old, it).removed(Some(was.constraint_sql(old, it))));
        }
        for it in constraints.added.iter().filter(|it| !it.inherited) {
            found.push(self.constraint_subject(new, it).added(Some(now.constraint_sql(new, it))));
        }
        for (at, &(a, b)) in constraints.kept.iter().enumerate().filter(|it| !it.1.1.inherited) {
            let subject = self.constraint_subject(new, b);
            if at >= alike {
                let weight = a.foreign_key().map_or(Weight::Textual, |_| Weight::Real);
                let values = [Some(was.constraint_body(old, a)), Some(now.constraint_body(new, b))];
                found.push(subject.changed(Property::Definition, values, weight));
                continue;
            }
            found.extend(self.new_name(&subject, &a.name, &b.name, true));
            if validity(a) != validity(b) {
                let weight = if a.enforced == b.enforced { Weight::Cosmetic } else { Weight::Real };
                found.push(subject.changed(Property::Validity, [validity(a), validity(b)], weight));
            }
        }
        self.all.extend(found);
    }
}

/// What a part with no name of its own is called: `(a, b)`.
fn names_of(table: &Relation, columns: &[Id]) -> String {
    format!("({})", columns.iter().map(|it| table.column_name(*it)).collect::<Vec<_>>().join(", "))
}
