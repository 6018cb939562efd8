//! The differences between tables, views and sequences.

mod keys;

use forewarn_base::Dialect;
use forewarn_sql::ast::Persistence;

use super::{Comparison, Difference, ObjectKind, Paired, Property, Subject, Weight};
use crate::catalog::{Attachment, Catalog, Column, Relation, RelationKind};
use crate::extras::ROW_SECURITY;

fn subject(relation: &Relation) -> Subject {
    let object = match relation.kind {
        RelationKind::Table | RelationKind::Unseen => ObjectKind::Table,
        RelationKind::View => ObjectKind::View,
        RelationKind::MaterializedView => ObjectKind::MaterializedView,
        RelationKind::Sequence => ObjectKind::Sequence,
    };
    Subject::whole(object, relation.label())
}

/// A sequence that numbers a column is told of with that column.
fn is_told(relation: &Relation) -> bool {
    relation.origin.is_some() && relation.uncertain.is_none() && relation.owner.is_none()
}

pub(super) fn relations(comparison: &Comparison<'_>, all: &mut Vec<Difference>) {
    let Comparison { old, new, relations, .. } = comparison;
    for removed in relations.removed.iter().filter(|it| is_told(it)) {
        all.push(subject(removed).removed(Some(old.relation_sql(removed, true))));
    }
    for added in relations.added.iter().filter(|it| is_told(it)) {
        all.push(subject(added).added(Some(new.relation_sql(added, true))));
    }
    for &(old, new) in relations.kept.iter().filter(|it| is_told(it.0) && is_told(it.1)) {
        let mut table = Table { comparison, old, new, label: new.label(), all };
        table.whole();
        if old.partial || new.partial {
            continue;
        }
        let parts = comparison.parts(old, new);
        if old.is_table() {
            table.columns(&parts.columns);
        }
        table.indexes(parts.indexes);
        table.constraints(parts.constraints);
        if !comparison.old.unseen_triggers && !comparison.new.unseen_triggers {
            table.attachments(ObjectKind::Trigger, &parts.triggers);
            table.attachments(ObjectKind::Policy, &parts.policies);
        }
    }
}

struct Table<'a> {
    comparison: &'a Comparison<'a>,
    old: &'a Relation,
    new: &'a Relation,
    label: String,
    all: &'a mut Vec<Difference>,
}

fn parents(catalog: &Catalog, table: &Relation) -> Option<String> {
    let names = table.parents.iter().filter_map(|id| Some(catalog.get(*id)?.label()));
    Some(names.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
}

fn options(catalog: &Catalog, table: &Relation) -> Option<String> {
    let flags = ["strict", "without rowid"].into_iter().filter(|it| table.option(it).is_some());
    let engine = table.option("engine").filter(|it| *it != "innodb");
    let unlogged = (table.persistence == Persistence::Unlogged).then_some("unlogged");
    let security = catalog.extra(table.id, table.id, ROW_SECURITY).map(|_| ROW_SECURITY);
    let all: Vec<&str> = flags.chain(engine).chain(unlogged).chain(security).collect();
    Some(all.join(", ").to_uppercase()).filter(|it| !it.is_empty())
}

fn column_names(view: &Relation) -> Option<String> {
    let mut names: Vec<&str> = view.columns.iter().map(|it| it.name.as_str()).collect();
    names.sort_unstable();
    (!view.partial && !names.contains(&"?column?")).then(|| names.join(", "))
}

impl Table<'_> {
    fn whole(&mut self) {
        let (Self { old, new, .. }, Comparison { old: was, new: now, aligned, .. }) =
            (&*self, self.comparison);
        let subject = subject(new);
        let mut found = Vec::new();
        if !old.same_name(&old.label(), &self.label) {
            found.extend(subject.renamed(&old.label()));
        }
        if parents(was, old) != parents(aligned, new) {
            let values = [parents(was, old), parents(now, new)];
            found.push(subject.changed(Property::Parent, values, Weight::Real));
        }
        if options(was, old) != options(now, new) {
            let values = [options(was, old), options(now, new)];
            found.push(subject.changed(Property::Options, values, Weight::Real));
        }
        if let Some((a, b)) = old.query.as_ref().zip(new.query.as_ref())
            && was.spelling_of(a) != aligned.spelling_of(b)
        {
            found.push(match column_names(old).zip(column_names(new)) {
                Some((a, b)) if !old.same_name(&a, &b) => {
                    subject.changed(Property::Columns, [Some(a), Some(b)], Weight::Real)
                }
                _ => {
                    let values = [Some(was.expression_sql(a)), Some(now.expression_sql(b))];
                    subject.changed(Property::Definition, values, Weight::Textual)
                }
            });
        }
        self.all.extend(found);
    }

    fn columns(&mut self, columns: &Paired<'_, Column>) {
        let Comparison { old: was, new: now, .. } = self.comparison;
        let subject = |it: &Column| Subject::part(ObjectKind::Column, &self.label, &*it.name);
        let mut found = Vec::new();
        for old in columns.removed.iter().filter(|it| !it.inherited) {
            found.push(subject(old).removed(Some(was.column_definition(old))));
        }
        for new in columns.added.iter().filter(|it| !it.inherited) {
            found.push(subject(new).added(Some(now.column_definition(new))));
        }
        for &(old, new) in columns.kept.iter().filter(|it| !(it.0.inherited && it.1.inherited)) {
            if !self.old.same_name(&old.name, &new.name) {
                found.extend(subject(new).renamed(&old.name));
            }
            for (what, values) in self.comparison.column_changes((self.old, old), (self.new, new)) {
                let weight = self.weigh(what, &values, old, new);
                found.extend(weight.map(|it| subject(new).changed(what, values, it)));
            }
        }
        self.all.extend(found);
    }

    /// None where the two values are the same, or cannot be compared.
    fn weigh(
        &self,
        what: Property,
        values: &[Option<String>; 2],
        old: &Column,
        new: &Column,
    ) -> Option<Weight> {
        let catalog = self.comparison.old;
        let is_sqlite = catalog.dialect() == Some(Dialect::Sqlite);
        // A column made from a query, of which we may know too little.
        let is_vague = !(is_sqlite || old.ty.is_known() && new.ty.is_known());
        match (what, values) {
            _ if is_vague => None,
            (Property::Type, _) if catalog.are_synonyms(&old.ty, &new.ty) => {
                is_sqlite.then_some(Weight::Cosmetic)
            }
            (Property::Default, [Some(a), Some(b)]) => {
                match catalog.plain_value(a).zip(catalog.plain_value(b)) {
                    Some((a, b)) => (a != b).then_some(Weight::Real),
                    None => Some(Weight::Textual),
                }
            }
            (
                Property::Generation | Property::OnUpdate | Property::Collation,
                [Some(_), Some(_)],
            ) => Some(Weight::Textual),
            // It follows from a change of type.
            (Property::Collation, _) if catalog.is_mysql_family() => None,
            (Property::Comment, _) => Some(Weight::Cosmetic),
            _ => Some(Weight::Real),
        }
    }

    fn attachments(&mut self, object: ObjectKind, attachments: &Paired<'_, Attachment>) {
        let Comparison { old: was, new: now, aligned, .. } = self.comparison;
        let subject = |it: &Attachment| Subject::part(object, &self.label, &*it.name);
        let sql = |catalog: &Catalog, it: &Attachment| Some(catalog.expression_sql(&it.definition));
        let mut found = Vec::new();
        found.extend(attachments.removed.iter().map(|it| subject(it).removed(sql(was, it))));
        found.extend(attachments.added.iter().map(|it| subject(it).added(sql(now, it))));
        for &(old, new) in &attachments.kept {
            if !self.old.same_name(&old.name, &new.name) {
                found.extend(subject(new).renamed(&old.name));
            } else if was.spelling_of(&old.definition) != aligned.spelling_of(&new.definition) {
                let values = [sql(was, old), sql(now, new)];
                found.push(subject(new).changed(Property::Definition, values, Weight::Textual));
            }
        }
        self.all.extend(found);
    }
}
