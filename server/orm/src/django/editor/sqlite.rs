//! SQLite can alter little, so Django copies the table into a new one. It makes that from the
//! model alone: what only raw SQL gave the table is lost.

use super::Editor;
use super::alter::Follower;
use crate::django::advice;
use crate::django::layout::{Column, Table};
use crate::django::names::split;

impl Editor<'_> {
    /// `filled` has the SQL that fills a column, where that is not the old column of its name.
    pub(super) fn remake(&mut self, before: &Table, after: &Table, filled: &[(&str, String)]) {
        let (name, copy) =
            (self.name(&after.name), self.name(&format!("new__{}", split(&after.name).1)));
        let source = |column: &Column| match filled.iter().find(|it| it.0 == column.name) {
            Some((_, sql)) => Some(sql.clone()),
            None => before
                .columns
                .iter()
                .any(|it| it.name == column.name)
                .then(|| self.name(&column.name)),
        };
        let stored = after.columns.iter().filter(|it| !it.is_generated());
        let (targets, sources): (Vec<_>, Vec<_>) =
            stored.filter_map(|it| Some((it.name.clone(), source(it)?))).unzip();
        self.drop_own_indexes(before, after);
        // Django declares a table's keys to itself anew, which puts them last.
        let mut sorted = after.clone();
        sorted
            .columns
            .sort_by_key(|it| it.points_to.as_ref().is_some_and(|to| to.table == after.name));
        let mut doubts = Vec::new();
        let elements = self.elements(&sorted, &mut doubts);
        self.send_incidental(format!("CREATE TABLE {copy} ({elements})"));
        self.send(format!(
            "INSERT INTO {copy} ({}) SELECT {} FROM {name}",
            self.names(&targets),
            sources.join(", ")
        ));
        self.advise(advice::REMAKE);
        self.send_incidental(format!("DROP TABLE {name}"));
        self.advise(advice::REMAKE);
        self.send_incidental(format!("ALTER TABLE {copy} RENAME TO {name}"));
        self.advise(advice::REMAKE);
        self.forget(&after.name, None);
        self.send_deferred();
        self.defer_extras(after);
        self.restore_deferred();
        self.tell(after, doubts);
    }

    /// They go with the old table. Dropping them first tells them from those that are lost.
    fn drop_own_indexes(&mut self, before: &Table, after: &Table) {
        for index in self.inspect(&after.name).indexes.iter().filter(|it| !it.is_constraint) {
            let stem = index.name.trim_end_matches("_uniq").trim_end_matches("_idx");
            let hash = stem.rsplit('_').next().unwrap_or_default();
            let is_generated = hash.len() == 8 && hash.chars().all(|it| it.is_ascii_hexdigit());
            if is_generated || before.parts.iter().any(|it| it.name == index.name) {
                self.send_incidental(format!("DROP INDEX {}", self.name(&index.name)));
            }
        }
    }

    pub(super) fn remake_with(
        &mut self,
        before: &Table,
        after: &Table,
        column: &Column,
        filling: Option<String>,
    ) {
        let filled = filling.map(|it| (column.name.as_str(), it));
        self.remake(before, &with_only_key(after, column), filled.as_slice());
    }

    pub(super) fn remake_without(&mut self, before: &Table, column: &Column) {
        let mut after = before.clone();
        after.columns.retain(|it| it.name != column.name);
        after.parts.retain(|it| !it.is_index() || !it.fields().contains(&column.field.name));
        self.remake(before, &after, &[]);
    }

    pub(super) fn remake_altered(
        &mut self,
        before: &Table,
        after: &Table,
        [old, new]: [&Column; 2],
        followers: &[Follower],
    ) {
        let renamed = Column { name: new.name.clone(), ..old.clone() };
        let definition = |it: &Column| self.definition(after, it, None, &mut Vec::new());
        let has_key = old.foreign_key().or(new.foreign_key()).is_some();
        let is_only_renamed = !has_key && definition(&renamed) == definition(new);
        if old.name != new.name {
            // Otherwise Django renames it as it copies the rows, which comes to the same.
            self.rename_column(&after.name, old, new);
            if is_only_renamed {
                return;
            }
        }
        let mut source = self.name(&new.name);
        let default = self.stored_default(after, new, &mut Vec::new()).or(self.filling(new));
        if let Some(default) = default.filter(|_| old.is_null() && !new.is_null()) {
            source = format!("coalesce({source}, {default})");
        }
        let mut wanted = with_only_key(after, new);
        wanted.columns.sort_by_key(|it| it.name == new.name);
        self.remake(before, &wanted, &[(&new.name, source)]);
        let mut done = vec![&after.name];
        let is_direct =
            |it: &&Follower| it.1[1].points_to.as_ref().is_some_and(|to| to.table == after.name);
        for (table, _) in followers
            .iter()
            .filter(is_direct)
            .filter(|_| old.ty.sql != new.ty.sql || old.collation != new.collation)
        {
            if !done.contains(&&table.name) {
                done.push(&table.name);
                self.remake(table, table, &[]);
            }
        }
    }

    pub(super) fn remake_pairs(&mut self, old: &Table, new: &Table) {
        // Django copies the rows to a table with the new names, which comes to the same.
        self.rename_table(&old.name, &new.name);
        for (was, now) in old.columns.iter().zip(&new.columns).filter(|it| it.0.name != it.1.name) {
            self.rename_column(&new.name, was, now);
        }
        self.remake(new, new, &[]);
    }
}

/// A column that becomes the primary key displaces the old one, which goes if Django had added it.
fn with_only_key(table: &Table, column: &Column) -> Table {
    let mut table = table.clone();
    let is_displaced =
        |it: &Column| column.is_primary() && it.is_primary() && it.name != column.name;
    table.columns.retain(|it| !(is_displaced(it) && it.field.is("auto_created")));
    for other in table.columns.iter_mut().filter(|it| is_displaced(it)) {
        std::sync::Arc::make_mut(&mut other.field.options).remove("primary_key");
        other.ty.counts = false;
    }
    table
}
