//! Changing a column in place, on PostgreSQL and MySQL.

use std::slice::from_ref;

use forewarn_base::Dialect;
use forewarn_schema::Reach;

use super::deferred::Extra;
use super::{Editor, STORED_VALUES};
use crate::django::advice;
use crate::django::layout::{Column, Table};
use crate::django::literal::as_default;

/// A column that holds a changed key's values: its table, and itself before and after.
pub(in crate::django) type Follower = (Table, [Column; 2]);

impl Editor<'_> {
    /// `followers` is empty unless a key changes its type.
    pub fn alter_column(
        &mut self,
        before: &Table,
        after: &Table,
        [old, new]: [&Column; 2],
        followers: &[Follower],
    ) {
        self.assume_parent(new);
        if self.is_sqlite() {
            return self.remake_altered(before, after, [old, new], followers);
        }
        let (table, is_kept) = (&after.name, self.is_renaming_model);
        let had_key = old.foreign_key().is_some()
            && old.differs(new, "db_comment")
            && self.drop_foreign_keys(table, &old.name);
        for (other, [column, _]) in followers {
            self.drop_foreign_keys(&other.name, &column.name);
        }
        // MySQL cannot rename a column that a check uses.
        let is_renamed = old.name != new.name;
        let changes_check = old.ty.is_positive != new.ty.is_positive
            || (is_renamed && self.target.dialect == Dialect::MySql);
        self.drop_outdated(before, [old, new], changes_check);
        if is_renamed {
            self.rename_column(table, old, new);
        }
        let has_filling = self.redefine(after, [old, new]);
        self.add_wanted(after, [old, new]);
        for (other, [was, now]) in followers {
            let change = self.retyping(other, [was, now]);
            self.alter_table(&other.name, &change);
            self.advise(advice::RETYPE);
        }
        if let Some(to) = new.foreign_key().filter(|_| had_key || old.foreign_key().is_none()) {
            self.create(table, from_ref(&new.name), &Extra::ForeignKey(to.clone()));
            // A key that is made anew held a moment ago.
            if had_key && (is_kept || old.points_to == new.points_to) {
                self.out.excuse(STORED_VALUES);
            }
        }
        for (other, [_, column]) in followers {
            if let Some(to) = column.foreign_key() {
                self.send(self.foreign_key(&other.name, from_ref(&column.name), to, "_fk"));
                self.advise(advice::FOREIGN_KEY);
                self.out.excuse(STORED_VALUES);
            }
        }
        if let Some(check) = self.check_of(new).filter(|_| changes_check) {
            let name = self.name(&self.generated_name(table, from_ref(&new.name), "_check"));
            self.alter_table(table, &format!("ADD CONSTRAINT {name} CHECK ({check})"));
            self.advise(advice::CHECK);
            if old.ty.is_positive {
                self.out.excuse(STORED_VALUES);
            }
        }
        if has_filling {
            self.drop_filling(table, new);
        }
        self.follow_with_pattern_index(table, [old, new]);
    }

    pub(super) fn rename_column(&mut self, table: &str, old: &Column, new: &Column) {
        self.alter_table(
            table,
            &format!("RENAME COLUMN {} TO {}", self.name(&old.name), self.name(&new.name)),
        );
        self.advise(advice::RENAME_COLUMN);
        self.follow_column(table, &old.name, &new.name);
    }

    /// Drops the unique constraint, indexes and check that the field no longer asks for.
    fn drop_outdated(&mut self, table: &Table, [old, new]: [&Column; 2], changes_check: bool) {
        let loses_unique =
            old.is_unique() && (!new.is_unique() || (new.is_primary() && !old.is_primary()));
        let loses_index = old.has_plain_index() && !new.has_plain_index();
        let loses_check = changes_check && old.ty.is_positive;
        if !(loses_unique || loses_index || loses_check) {
            return;
        }
        let found = self.inspect(&table.name);
        let is_fields = |name: &str, columns: &[String]| {
            columns == from_ref(&old.name) && table.parts.iter().all(|it| it.name != name)
        };
        for index in
            found.indexes.iter().filter(|it| !it.is_primary && is_fields(&it.name, &it.columns))
        {
            if index.is_unique && loses_unique {
                self.drop_unique(&table.name, &index.name);
            } else if !index.is_unique && loses_index && !index.sql.contains(" USING ") {
                self.drop_index(&table.name, &index.name, "");
            }
        }
        for check in found.constraints.iter().filter(|it| loses_check && it.references.is_none()) {
            if is_fields(&check.name, &check.columns) {
                self.drop_check(&table.name, &check.name);
            }
        }
    }

    /// Changes type, default and nullability. Tells whether it set a default that must go again.
    fn redefine(&mut self, table: &Table, [old, new]: [&Column; 2]) -> bool {
        let (name, mut changes, mut doubts) = (self.name(&new.name), Vec::new(), Vec::new());
        let is_retyped = !old.is_typed_like(new) || old.comment() != new.comment();
        let is_blind = !old.ty.is_like(&new.ty) && (old.ty.sql.is_none() || new.ty.sql.is_none());
        if is_blind && self.is_mysql() {
            let reason =
                format!("it may copy the table: we do not know both types of `{}`", new.name);
            self.out.unknown(self.at, reason, Reach::Nothing);
        }
        if is_retyped {
            changes.push(self.retyping(table, [old, new]));
        }
        let stored = self.stored_default(table, new, &mut doubts);
        if stored != self.stored_default(table, old, &mut Vec::new()) {
            let change =
                stored.as_ref().map_or("DROP DEFAULT".into(), |it| format!("SET DEFAULT {it}"));
            changes.push(format!("ALTER COLUMN {name} {change}"));
        }
        let (is_tightened, filling) = (old.is_null() && !new.is_null(), self.filling(new));
        let is_needed = is_tightened
            && stored.is_none()
            && !self.keeps_default(new)
            && filling != self.filling(old);
        let passing = filling
            .as_ref()
            .filter(|_| is_needed)
            .map(|it| as_default(self.target.dialect, &new.ty, it));
        changes.extend(passing.iter().map(|it| format!("ALTER COLUMN {name} SET DEFAULT {it}")));
        let mut nullability = (old.is_null() != new.is_null()).then(|| match self.is_mysql() {
            true => self.restated(table, new, new),
            false => format!(
                "ALTER COLUMN {name} {} NOT NULL",
                if new.is_null() { "DROP" } else { "SET" }
            ),
        });
        let backfill = stored
            .or(filling.filter(|_| new.field.get("default").is_some()))
            .filter(|_| is_tightened);
        changes.extend(nullability.take_if(|_| backfill.is_none()));
        if self.is_postgres() && !changes.is_empty() {
            changes = vec![changes.join(", ")];
        }
        for change in changes {
            self.alter_table(&table.name, &change);
            self.advise(if is_retyped { advice::RETYPE } else { advice::NOT_NULL });
            if is_blind {
                self.out.excuse("blocking-alter");
            }
        }
        if let Some((value, change)) = backfill.zip(nullability) {
            self.send(format!(
                "UPDATE {} SET {name} = {value} WHERE {name} IS NULL",
                self.name(&table.name)
            ));
            // Without a check to spare it, SET NOT NULL scans as well, and is told for both.
            let checks = self.inspect(&table.name).constraints;
            if checks.iter().any(|it| it.references.is_none() && it.columns.contains(&new.name)) {
                self.advise(advice::BACKFILL);
            } else {
                self.out.excuse("lock-held");
            }
            if self.is_postgres() {
                self.send_incidental("SET CONSTRAINTS ALL IMMEDIATE");
            }
            self.alter_table(&table.name, &change);
            self.advise(advice::NOT_NULL);
        }
        if self.is_postgres() && new.ty.counts && !old.ty.counts {
            self.alter_table(
                &table.name,
                &format!("ALTER COLUMN {name} ADD GENERATED BY DEFAULT AS IDENTITY"),
            );
        }
        if old.comment() != new.comment() {
            self.comment_column(table, new);
        }
        self.tell(table, doubts);
        passing.is_some()
    }

    /// MySQL's MODIFY, with one column's name and type and the other's default and nullability.
    fn restated(&self, table: &Table, typed: &Column, kept: &Column) -> String {
        let default =
            self.stored_default(table, kept, &mut Vec::new()).map(|it| format!(" DEFAULT {it}"));
        let null = if kept.is_null() { "NULL" } else { "NOT NULL" };
        format!(
            "MODIFY {} {}{} {null}",
            self.name(&typed.name),
            self.type_of(typed),
            default.unwrap_or_default()
        )
    }

    /// The clause that changes the type. What stands in its way is dropped first.
    fn retyping(&mut self, table: &Table, [old, new]: [&Column; 2]) -> String {
        if self.is_mysql() {
            return self.restated(table, new, old) + &self.collate(new) + &self.inline_comment(new);
        }
        let (name, ty) = (self.name(&new.name), self.type_of(new));
        if leaves_indexed_text(old, new) {
            self.drop_pattern_index(&table.name, old);
        }
        if old.ty.counts && !new.ty.counts {
            self.alter_table(&table.name, &format!("ALTER COLUMN {name} DROP IDENTITY IF EXISTS"));
        }
        // Django compares keys by their whole type, and other fields without their lengths.
        let is_key = old.field.link.is_some() || new.field.link.is_some();
        let is_cast = old.ty.family != new.ty.family || (is_key && old.ty.sql != new.ty.sql);
        let using = if is_cast && !new.is_generated() {
            format!(" USING {name}::{ty}")
        } else {
            String::new()
        };
        format!("ALTER COLUMN {name} TYPE {ty}{}{using}", self.collate(new))
    }

    /// Makes the keys and the index that the field newly asks for.
    fn add_wanted(&mut self, table: &Table, [old, new]: [&Column; 2]) {
        let (table, columns) = (&table.name, from_ref(&new.name));
        if old.is_primary() && !new.is_primary() {
            for key in self.inspect(table).indexes.iter().filter(|it| it.is_primary) {
                let what = if self.is_mysql() {
                    "PRIMARY KEY".into()
                } else {
                    format!("CONSTRAINT {}", self.name(&key.name))
                };
                self.alter_table(table, &format!("DROP {what}"));
            }
        }
        if new.is_unique() && !new.is_primary() && (!old.is_unique() || old.is_primary()) {
            self.create(table, columns, &Extra::Unique);
        }
        if new.has_plain_index() && !old.has_plain_index() {
            self.create(table, columns, &Extra::Index(""));
        }
        if new.is_primary() && !old.is_primary() {
            let name = self.name(&self.generated_name(table, columns, "_pk"));
            self.alter_table(
                table,
                &format!("ADD CONSTRAINT {name} PRIMARY KEY ({})", self.names(columns)),
            );
            self.advise(advice::UNIQUE);
        }
    }

    fn follow_with_pattern_index(&mut self, table: &str, [old, new]: [&Column; 2]) {
        let is_searched = |it: &Column| it.is_indexed() || it.is_unique();
        let is_due = !is_searched(old)
            || (new.is_unique() && !old.is_unique())
            || leaves_indexed_text(old, new);
        if let Some(index) = self.pattern_index(new).filter(|_| is_due) {
            self.create(table, from_ref(&new.name), &index);
        }
        if self.is_postgres()
            && old.is_unique()
            && !is_searched(new)
            && old.ty.pattern_class().is_some()
        {
            self.drop_pattern_index(table, old);
        }
    }

    fn drop_pattern_index(&mut self, table: &str, column: &Column) {
        self.drop_index(table, &self.generated_name(table, from_ref(&column.name), "_like"), "");
    }
}

fn leaves_indexed_text(old: &Column, new: &Column) -> bool {
    (old.is_indexed() || old.is_unique())
        && old.ty.pattern_class().is_some()
        && old.ty.family != new.ty.family
}
