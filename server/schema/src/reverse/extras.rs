//! The way back for row security, storage options, comments and the like.

use super::plan::{Phase, Plan};
use crate::catalog::{Id, Relation, RelationKind};
use crate::extras::{Form, PARTITIONS, PRIVILEGES};

fn has_part(relation: &Relation, id: Id) -> bool {
    id == relation.id
        || relation.column_by_id(id).is_some()
        || relation.indexes.iter().any(|it| it.id == id)
}

impl Plan<'_> {
    /// For a relation that is made anew.
    pub(super) fn give_extras(&mut self, relation: &Relation) {
        let (was, label) = (self.was, relation.label());
        was.extra_statements(relation).into_iter().for_each(|it| self.add(Phase::Extras, it));
        if was.extra(relation.id, relation.id, PRIVILEGES).is_some() {
            self.caution(format!("`{label}` comes back without what was granted or revoked on it"));
        }
        if was.extra(relation.id, relation.id, PARTITIONS).is_some_and(|it| it.value.is_empty()) {
            self.irreversible(format!("`{label}` comes back without its partitions"));
        }
    }

    pub(super) fn restore_extras(&mut self, old: &Relation, new: &Relation) {
        let (was, now) = (self.was, self.now);
        let is_replaced =
            old.query.as_ref().zip(new.query.as_ref()).is_some_and(|it| it.0.text != it.1.text);
        let mut changes = Vec::new();
        for (on, key, extra) in was.extras_of(old.id).filter(|it| old.has_subject_of(it.1)) {
            // Replacing a view takes its options away.
            let stays = has_part(new, on)
                && new.has_subject_of(key)
                && !(is_replaced && extra.form == Form::Action);
            if !stays || now.extra(new.id, on, key) != Some(extra) {
                changes.push((on, extra.form, &extra.value));
            }
        }
        for (on, key, extra) in now.extras_of(new.id).filter(|it| old.has_subject_of(it.1)) {
            if was.extra(old.id, on, key).is_none() {
                changes.push((on, extra.form, &extra.initial));
            }
        }
        if old.kind == RelationKind::Sequence {
            return self.restore_sequence_options(old, &changes);
        }
        for (on, form, value) in changes {
            if form == Form::Action && value.is_empty() {
                self.irreversible(format!(
                    "the earlier partitions of `{}` are not known",
                    old.label()
                ));
            }
            // MySQL's keys depend on the partitions, which therefore go first.
            let phase = if value == "REMOVE PARTITIONING" { Phase::Rename } else { Phase::Extras };
            was.extra_sql(old, on, form, value).into_iter().for_each(|it| self.add(phase, it));
        }
    }

    /// They are checked against each other, and so change in one statement.
    fn restore_sequence_options(
        &mut self,
        sequence: &Relation,
        changes: &[(Id, Form, &smol_str::SmolStr)],
    ) {
        let owner =
            sequence.owner.and_then(|(table, column)| self.was.get(table)?.column_by_id(column));
        for form in [Form::Action, Form::Comment] {
            let values = changes.iter().filter(|it| it.1 == form).map(|it| match owner {
                // The sequence of a serial column starts out with that column's type.
                Some(column) if it.2 == "AS bigint" => format!("AS {}", column.ty),
                _ => it.2.to_string(),
            });
            let sql = self.was.extra_sql(
                sequence,
                sequence.id,
                form,
                &values.collect::<Vec<_>>().join(" "),
            );
            sql.into_iter().for_each(|it| self.add(Phase::Extras, it));
        }
    }
}
