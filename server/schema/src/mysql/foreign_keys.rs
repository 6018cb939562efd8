//! Foreign keys, and what they need of both tables.

use forewarn_sql::ast::{Action, ConstraintDef, ForeignKeyDef, IndexDef, IndexKey, Persistence};

use super::faults::{Faults, is_innodb};
use super::indexes::{self, is_ordered};
use super::session::KeyChecks;
use super::types::{Form, Stored};
use crate::catalog::{
    Catalog, Column, Constraint, ConstraintKind, ForeignKey, Id, Index, Relation, RelationKind, Tag,
};
use crate::effects::Cause;
use crate::portable::constraint_name;
use crate::replay::Context;

const CHECKS_OFF: &str = "`foreign_key_checks` may be off";

/// With its checks off, MariaDB accepts keys that cannot work.
fn unchecked(catalog: &Catalog) -> Option<&'static str> {
    (catalog.is_mariadb() && catalog.key_checks() != KeyChecks::On).then_some(CHECKS_OFF)
}

pub(super) fn add(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &ConstraintDef,
    written: &ForeignKeyDef,
) {
    let Some(columns) = cx.columns(table, &written.columns) else { return };
    let keys = written.columns.iter().map(IndexKey::of_column).collect();
    let name = definition.name.clone().or(written.index_name.clone());
    let mut key = ForeignKey::new(written, &columns, Id::default());
    let name_is_free = super::constraints::claim_name(
        cx,
        table,
        definition,
        &ConstraintKind::ForeignKey(key.clone()),
    );
    if !name_is_free {
        return;
    }
    indexes::add_for_key(cx, table, &IndexDef { keys, name, ..IndexDef::default() });
    // Other engines make the index, and forget the key.
    if !is_innodb(table) {
        return;
    }
    if table.persistence == Persistence::Temporary {
        cx.refuse("a temporary table cannot have a foreign key");
    }
    // With the checks off, the other table may come later.
    if cx.catalog.key_checks() == KeyChecks::On || cx.find_relation(&written.table).is_some() {
        let name = &written.table.name.text;
        if cx.find_relation(&written.table).is_none()
            && cx.session.tables_ahead.iter().any(|it| it.0 == *name)
        {
            // It is reported this once. If later migrations exist, what runs them has the checks off.
            cx.catalog.server.checks_off_in = Some(0);
        }
        let parent = cx.relation(&written.table);
        key.table = parent.id;
        key.referenced = referenced(cx, &parent, written).unwrap_or_default();
    }
    // MariaDB takes the index's name for the key's too.
    let name = match (&definition.name, &written.index_name) {
        (None, Some(name)) if cx.catalog.is_mariadb() => name.text.clone(),
        _ => constraint_name(table, definition, "ibfk"),
    };
    cx.add_constraint(table.id, definition, name, ConstraintKind::ForeignKey(key));
}

fn referenced(cx: &mut Context<'_>, parent: &Relation, written: &ForeignKeyDef) -> Option<Vec<Id>> {
    if parent.kind == RelationKind::Unseen {
        return None;
    }
    if parent.kind == RelationKind::View || !is_innodb(parent) {
        if cx.catalog.key_checks() == KeyChecks::On {
            cx.refuse(format!(
                "a foreign key must point at an InnoDB table, which `{}` is not",
                parent.label()
            ));
        }
        return None;
    }
    let referenced: Vec<Id> = if written.referenced.is_empty() {
        parent.primary_key()?.columns()?
    } else {
        cx.columns(parent, &written.referenced)?.iter().map(|it| it.id).collect()
    };
    if referenced.len() != written.columns.len() {
        cx.refuse("the foreign key has another number of columns than it points at");
        return None;
    }
    Some(referenced)
}

/// Points the keys that were made before a table, or outlived another of its name, at it.
pub(super) fn adopt_waiting(cx: &mut Context<'_>, parent: Id) {
    let Some(parent) = cx.current(parent) else { return };
    let is_waiting = |catalog: &Catalog, key: &ForeignKey| {
        parent.same_name(&key.table_name, &parent.name) && catalog.get(key.table).is_none()
    };
    let before = cx.catalog.clone();
    for child in before
        .relations_tagged(Tag::KeyTo(&parent.name))
        .filter(|it| it.foreign_keys().any(|it| is_waiting(&before, it.1)))
    {
        cx.catalog.edit(child.id, |child| {
            for constraint in &mut child.constraints {
                if let ConstraintKind::ForeignKey(key) = &mut constraint.kind
                    && is_waiting(&before, key)
                {
                    let columns = key.referenced_names.iter().map(|it| Some(parent.column(it)?.id));
                    (key.table, key.referenced) =
                        (parent.id, columns.collect::<Option<_>>().unwrap_or_default());
                }
            }
        });
        cx.catalog.reindex(child.id);
    }
}

/// Refuses what the server does only with `foreign_key_checks` off.
pub(super) fn refuse_while_checked(cx: &mut Context<'_>, key: &Constraint, message: String) {
    match cx.catalog.key_checks() {
        KeyChecks::Off => return,
        KeyChecks::MaybeOff => {
            cx.distrust("an earlier migration left `foreign_key_checks` off".to_owned(), None)
        }
        KeyChecks::On => {}
    }
    cx.fail(Cause::Dependents, message)
        .because(Some(&key.at), format!("`{}` was added", key.name))
        .help(format!("drop foreign key `{}` first", key.name));
}

/// InnoDB compares columns by how it stores them.
#[derive(PartialEq)]
enum Class {
    Integer(u64, bool),
    Float(u32),
    Text,
    Bytes,
}

fn class(stored: &Stored<'_>) -> Option<Class> {
    Some(match stored.form {
        Form::Unknown => return None,
        Form::Integer { unsigned, .. } => Class::Integer(stored.value_bytes(), unsigned),
        Form::Enum | Form::Set | Form::Year => Class::Integer(stored.value_bytes(), true),
        Form::Date => Class::Integer(3, false),
        Form::Float { bytes, .. } => Class::Float(bytes),
        _ if stored.encoding.charset == "binary" => Class::Bytes,
        _ => Class::Text,
    })
}

/// InnoDB ends every index with the primary key's columns.
fn can_look_up(table: &Relation, index: &Index, columns: &[Id]) -> bool {
    let hidden = table.primary_key().into_iter().flat_map(|it| &it.keys);
    let hidden = hidden.filter(|it| it.column.is_some_and(|it| !index.has_key(it)));
    let keys = index.keys.iter().chain(hidden).map(|it| it.column.filter(|_| it.prefix.is_none()));
    is_ordered(index) && keys.take(columns.len()).eq(columns.iter().map(|it| Some(*it)))
}

impl Faults<'_> {
    pub(super) fn foreign_keys(&mut self) {
        let (catalog, table) = (self.catalog, self.table);
        for (constraint, key) in table.foreign_keys() {
            self.referencing_side(constraint, key);
            if let Some(parent) = catalog.get(key.table) {
                self.both_sides(table, parent, constraint, key);
            }
        }
        for (child, constraint, key) in
            catalog.keys_to(table.id).iter().filter(|it| it.0.id != table.id)
        {
            self.both_sides(child, table, constraint, key);
        }
    }

    fn referencing_side(&mut self, constraint: &Constraint, key: &ForeignKey) {
        let (catalog, table, Constraint { name, at, .. }) = (self.catalog, self.table, constraint);
        let columns: Option<Vec<&Column>> =
            key.columns.iter().map(|it| table.column_by_id(*it)).collect();
        let Some(columns) = columns else { return };
        if !table.indexes.iter().any(|it| can_look_up(table, it, &key.columns)) {
            let fault = self.add(
                Cause::Dependents,
                at,
                format!("foreign key `{name}` would be left without an index"),
            );
            fault.help = Some(
                "add another index that starts with its columns in the same statement, or drop the key first",
            );
            fault.doubt = unchecked(catalog);
        }
        let sets_null = key.on_delete == Action::SetNull || key.on_update == Action::SetNull;
        let is_written = sets_null || key.on_update == Action::Cascade;
        let is_mysql = !self.catalog.is_mariadb();
        for column in columns {
            let feeds = |it: &&Column| {
                it.stored && it.generated.as_ref().is_some_and(|it| it.uses_column(column.id))
            };
            let check = table.checks().find(|it| it.1.uses_column(column.id));
            let why = if sets_null && column.not_null {
                "is NOT NULL, and the key would set it to NULL".to_owned()
            } else if is_mysql && column.is_virtual() {
                "is virtual".to_owned()
            } else if is_mysql && is_written && column.generated.is_some() {
                "is generated, and the key would write to it".to_owned()
            } else if let Some((check, _)) = check.filter(|_| is_written && is_mysql) {
                format!("is used by check `{}`, and the key would write to it", check.name)
            } else if let Some(fed) = table.columns.iter().find(feeds)
                && is_mysql
                && (is_written || key.on_delete == Action::Cascade)
            {
                format!("is used by stored column `{}`, and the key cascades", fed.name)
            } else {
                continue;
            };
            self.add(
                Cause::Definition,
                at,
                format!("`{}` cannot be in foreign key `{name}`: it {why}", column.name),
            );
        }
    }

    fn both_sides(
        &mut self,
        child: &Relation,
        parent: &Relation,
        constraint: &Constraint,
        key: &ForeignKey,
    ) {
        let (catalog, Constraint { name, at, .. }) = (self.catalog, constraint);
        let pair = |(own, other): (&Id, &Id)| {
            Some((
                Stored::of(child, child.column_by_id(*own)?),
                Stored::of(parent, parent.column_by_id(*other)?),
            ))
        };
        let pairs: Option<Vec<_>> = key.columns.iter().zip(&key.referenced).map(pair).collect();
        let is_known = child.is_fully_known() && parent.is_fully_known();
        let Some(pairs) = pairs.filter(|it| is_known && !it.is_empty()) else { return };
        if child.storage.partitioning.is_some() || parent.storage.partitioning.is_some() {
            self.add(
                Cause::Definition,
                at,
                format!("foreign key `{name}` cannot be on or to a partitioned table"),
            );
        } else if !is_innodb(child) || !is_innodb(parent) {
            self.add(
                Cause::Dependents,
                at,
                format!("foreign key `{name}` needs both tables to be InnoDB"),
            );
        }
        for (own, other) in &pairs {
            self.column_pair(constraint, own, other);
        }
        let needs_unique = self.catalog.mysql_since(8, 4, 0);
        let serves = |it: &Index| match needs_unique {
            true => {
                it.is_unique() && it.keys.len() == pairs.len() && it.starts_with(&key.referenced)
            }
            false => can_look_up(parent, it, &key.referenced),
        };
        if !catalog.is_mariadb() && child.id == parent.id && key.columns == key.referenced {
            self.add(
                Cause::Definition,
                at,
                format!("foreign key `{name}` points at its own columns"),
            );
        } else if !parent.indexes.iter().any(serves) {
            let wanted = if needs_unique {
                "a unique index on exactly"
            } else {
                "an index that starts with"
            };
            let message =
                format!("foreign key `{name}` needs {wanted} its columns in `{}`", parent.label());
            let fault = self.add(Cause::Dependents, at, message);
            fault.help = Some("give those columns a unique index");
            fault.doubt = unchecked(catalog);
        }
    }

    fn column_pair(&mut self, constraint: &Constraint, own: &Stored<'_>, other: &Stored<'_>) {
        let Some((own_class, other_class)) = class(own).zip(class(other)) else { return };
        let (a, b) = (&own.encoding, &other.encoding);
        let checks = self.catalog.key_checks();
        let (said, doubt) = if own_class != other_class {
            let doubt = unchecked(self.catalog);
            ([own.column.ty.to_string(), other.column.ty.to_string()], doubt)
        } else if own_class == Class::Text && !a.is_same(b) && checks != KeyChecks::Off {
            let has_default =
                a.charset == b.charset && (a.collation.is_empty() || b.collation.is_empty());
            let doubt = if a.assumed || b.assumed || (has_default && self.catalog.is_mariadb()) {
                Some("the database's default collation is not known")
            } else {
                (checks == KeyChecks::MaybeOff).then_some(CHECKS_OFF)
            };
            ([a.full_collation().into(), b.full_collation().into()], doubt)
        } else {
            return;
        };
        let ([mine, theirs], name) = (said, &constraint.name);
        let message = format!(
            "foreign key `{name}` joins `{}` ({mine}) to `{}` ({theirs})",
            own.column.name, other.column.name
        );
        let fault = self.add(Cause::Types, &constraint.at, message);
        fault.help = Some(
            "give both the same type and collation; to change them, drop the key first and add it again",
        );
        fault.doubt = doubt;
    }
}
