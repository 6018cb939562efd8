//! The way back for whole relations, which is much the same on every engine.

use super::plan::{Phase, Plan};
use crate::catalog::{DataType, Dependency, Dependent, Id, Piece, Relation, RelationKind};
use crate::extras::{HEAD, TAIL};

impl<'a> Plan<'a> {
    pub(super) fn relations(&mut self) {
        let relations = &self.comparison.relations;
        self.rename_relations();
        for &(old, new) in &relations.kept {
            match old.kind {
                RelationKind::Sequence => self.restore_owner(old, Some(new)),
                RelationKind::View | RelationKind::MaterializedView => self.restore_view(old, new),
                _ if self.was.is_mysql_family() => self.alter_mysql(old, new),
                _ if self.is_sqlite() => self.alter_sqlite(old, new),
                _ => self.alter_postgres(old, new),
            }
        }
        let (was, now) = (self.was, self.now);
        let remade = self.remade.clone();
        for &(old, new) in relations.kept.iter().filter(|it| !remade.contains(&it.1.id)) {
            self.restore_extras(old, new);
        }
        let remade_views = |catalog: &'a crate::Catalog| {
            remade.iter().filter_map(move |id| catalog.get(*id)).filter(|it| it.query.is_some())
        };
        // What is not ours is neither dropped nor made.
        let added = relations.added.iter().rev().copied().filter(|it| it.origin.is_some());
        added.chain(remade_views(now).map(|it| &**it)).for_each(|it| self.drop_relation(it));
        let removed = relations.removed.iter().copied();
        removed.chain(remade_views(was).map(|it| &**it)).for_each(|it| self.create_relation(it));
        self.restore_attachments();
    }

    fn rename_relations(&mut self) {
        let kept = self.comparison.relations.kept.iter();
        let renamed =
            kept.filter(|(old, new)| (&old.schema, &old.name) != (&new.schema, &new.name));
        let (was, mut names) = (self.was, Vec::new());
        for &(old, new) in renamed {
            if was.is_postgres() {
                // A sequence follows its table to another schema.
                let schema = if old.owner.is_some() { &old.schema } else { &new.schema };
                let keyword = old.noun().to_uppercase();
                self.move_back(&keyword, [schema, &new.name], [&old.schema, &old.name], "");
            } else {
                names.push((new.name.to_string(), old.name.to_string()));
            }
        }
        for (from, to) in self.untangled(names) {
            let (from, to) = (was.quote(&from), was.quote(&to));
            self.add(
                Phase::Rename,
                match was.is_mysql_family() {
                    true => format!("RENAME TABLE {from} TO {to}"),
                    false => format!("ALTER TABLE {from} RENAME TO {to}"),
                },
            );
        }
    }

    fn drop_relation(&mut self, relation: &Relation) {
        let phase = match relation.kind {
            RelationKind::Sequence if self.goes_with_owner(relation) => return,
            RelationKind::Sequence
                if self.was.relation_in(&relation.schema, &relation.name).is_some() =>
            {
                return self.drop_namesake_sequence(relation);
            }
            RelationKind::Sequence => Phase::DropFoundations,
            RelationKind::View | RelationKind::MaterializedView => Phase::DropViews,
            RelationKind::Table | RelationKind::Unseen => Phase::DropTables,
        };
        // Newer tables go first, so only a key to one of those is in the way.
        for (constraint, key) in relation.foreign_keys() {
            if key.table > relation.id && self.was.get(key.table).is_none() && !self.is_sqlite() {
                self.drop_constraint(relation, constraint);
            }
        }
        let sql = format!("DROP {} IF EXISTS {}", relation.keyword(), self.name(relation));
        self.remove(phase, Dependency::Relation(relation.id), sql);
    }

    fn create_relation(&mut self, relation: &Relation) {
        let (was, object) = (self.was, Dependency::Relation(relation.id));
        let label = relation.label();
        if relation.kind == RelationKind::Sequence {
            return self.create_sequence(relation);
        } else if relation.origin.is_none()
            || (relation.partial && relation.is_table())
                && relation.option(Relation::MODULE).is_none()
        {
            self.reversal.lost.push(format!("the rows of `{label}`"));
            return self
                .irreversible(format!("`{label}` is dropped, and no migration defines all of it"));
        } else if relation.uncertain.is_some() {
            self.caution(format!("`{label}` comes back as far as the migrations show it"));
        }
        if relation.query.is_some() {
            self.create(Phase::Views, object, was.view_statement(relation));
        } else {
            let table = self.with_types(self.with_serials(relation));
            let sql = was.table_sql(&table, &self.name(relation), self.is_sqlite());
            self.create(Phase::Tables, object, sql);
            self.note_lost_table(relation);
        }
        self.give_extras(relation);
        let phase = if relation.query.is_some() { Phase::Views } else { Phase::Tables };
        for index in was.separate_indexes(relation) {
            self.create(phase, object, was.index_sql(relation, index));
        }
        for constraint in relation.constraints.iter().filter(|it| it.is_added_later()) {
            if !constraint.inherited && !self.is_sqlite() {
                let sql = was.constraint_sql(relation, constraint);
                self.add(
                    Phase::ForeignKeys,
                    format!("ALTER TABLE {} ADD {sql}", self.name(relation)),
                );
            }
        }
    }

    /// A column that was made from a query may have a type that we could not work out.
    fn with_types(&mut self, mut table: Relation) -> Relation {
        let unknown = table.columns.iter_mut().filter(|it| !it.ty.is_known() && !self.is_sqlite());
        let names: Vec<String> = unknown
            .map(|column| {
                column.ty = DataType::named("text");
                format!("`{}`", column.name)
            })
            .collect();
        if !names.is_empty() {
            let (names, label) = (crate::quote::listed(&names), table.label());
            self.irreversible(format!(
                "`text` stands in for the type that a query gave {names} of `{label}`"
            ));
        }
        table
    }

    fn restore_view(&mut self, old: &'a Relation, new: &'a Relation) {
        let (was, aligned) = (self.was, &self.comparison.aligned);
        if was.is_postgres() {
            self.alter_postgres_view(old, new);
        }
        let Some((a, b)) = old.query.as_ref().zip(new.query.as_ref()) else { return };
        let clauses = |catalog: &crate::Catalog, view: &Relation| {
            [HEAD, TAIL].map(|it| catalog.inline(view.id, view.id, it))
        };
        // SQLite has no way to replace a view. Its text changes only along with a rename.
        if self.is_sqlite()
            || (was.spelling_of(a) == aligned.spelling_of(b)
                && clauses(was, old) == clauses(aligned, new))
        {
            return;
        }
        if was.is_postgres() && old.columns.len() != new.columns.len() {
            return self.remake_with_users(old.id);
        }
        let sql = was.view_statement(old).replacen("CREATE", "CREATE OR REPLACE", 1);
        self.create(Phase::Views, Dependency::Relation(old.id), sql);
    }

    /// Marks a relation, and the views that read it, as made again.
    pub(super) fn remake_with_users(&mut self, id: Id) {
        if self.remade.contains(&id) {
            return;
        }
        self.remade.push(id);
        for user in self.now.dependents(Dependency::Relation(id)) {
            if let Dependent::Of(view, Piece::Whole) = user
                && self.was.get(view).is_some_and(|it| it.query.is_some())
            {
                self.remake_with_users(view);
            }
        }
    }

    pub(super) fn drop_constraint(
        &mut self,
        table: &Relation,
        constraint: &crate::catalog::Constraint,
    ) {
        let is_key = constraint.foreign_key().is_some();
        let what = match (self.was.is_mysql_family(), is_key) {
            (true, true) => format!("FOREIGN KEY {}", self.mariadb_if_exists()),
            (true, false) => format!("CONSTRAINT {}", self.mariadb_if_exists()),
            (false, _) => "CONSTRAINT IF EXISTS ".to_owned(),
        };
        let sql = format!(
            "ALTER TABLE {} DROP {what}{}",
            self.name(table),
            self.was.quote(&constraint.name)
        );
        self.add(if is_key { Phase::DropForeignKeys } else { Phase::DropParts }, sql);
    }
}
