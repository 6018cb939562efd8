//! The schema at one point of a history.

mod by_id;
mod data_type;
mod dependents;
mod expression;
mod late_tags;
mod mysql;
mod objects;
mod provided;
mod relation;
mod shared;
mod tags;

use std::any::Any;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

pub(crate) use by_id::ById;
pub(crate) use data_type::DataType;
pub(crate) use dependents::{Dependency, Dependent, Piece};
pub(crate) use expression::{Expression, Fact};
use forewarn_base::{Dialect, Location, Target, Version};
pub(crate) use mysql::{Partitioning, Server, Storage};
pub(crate) use objects::{Domain, Function, TypeKind, UserType};
pub use provided::Environment;
pub(crate) use relation::*;
use smol_str::{SmolStr, StrExt};
pub(crate) use tags::Tag;
use xxhash_rust::xxh3::xxh3_64;

/// Names an object for as long as it lives, whatever it is renamed to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(u32);

/// The range of a sorted set of pairs that holds every id under `key`.
fn ids_under<K: Copy>(key: K) -> RangeInclusive<(K, Id)> {
    (key, Id(0))..=(key, Id(u32::MAX))
}

pub(crate) const DEFAULT_SCHEMA: &str = "public";
pub(crate) const TEMPORARY_SCHEMA: &str = "pg_temp";

/// The schema at one point of a history. Cloning is cheap and shares structure.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub(crate) target: Option<Target>,
    pub(crate) relations: ById<Relation>,
    /// The relations that have, or once had, this name or an index of this name. Entries are never
    /// removed but checked when read, so no change can leave them wrong. The key is the name's
    /// hash, which keeps small the nodes that each checkpoint copies.
    named: imbl::OrdMap<u64, Arc<[Id]>>,
    /// Pairs of a relation and another that may depend on it, kept like `named`.
    users: imbl::OrdSet<(Id, Id)>,
    /// The key of a `Tag`, and an object that has or had it.
    tags: imbl::OrdSet<(u64, Id)>,
    late_tags: late_tags::LateTags,
    pub(crate) types: ById<UserType>,
    pub(crate) functions: ById<Function>,
    /// Whether the history made each schema, and so knows all that is in it.
    pub(crate) schemas: imbl::OrdMap<SmolStr, bool>,
    pub(crate) extensions: imbl::OrdSet<SmolStr>,
    /// Where a name stopped existing, by the relation that had it as a column, or the default id.
    pub(crate) departed: imbl::OrdMap<(Id, SmolStr), Departure>,
    /// Types and functions that the history uses without defining them.
    pub(crate) outside_names: imbl::OrdSet<SmolStr>,
    /// From here on, objects may exist that we have not seen.
    pub(crate) incomplete: Option<Location>,
    pub(crate) has_repeatables: bool,
    /// Triggers and policies may exist that we have not seen.
    pub(crate) unseen_triggers: bool,
    /// The tables that unmodelled SQL may have given an index, which leaves all else about them known.
    pub(crate) unseen_indexes: imbl::HashSet<Id>,
    /// The history defines casts or operators, so types may convert in ways that we do not know.
    pub(crate) has_own_casts: bool,
    /// Schemas that an earlier migration put on the search path, where they may still be.
    pub(crate) lingering_path: Arc<[SmolStr]>,
    /// Counts the migrations replayed, this one included.
    pub(crate) migration: u32,
    /// The first migration that created a table.
    pub(crate) first_table_in: Option<u32>,
    pub(crate) pragmas: crate::sqlite::Pragmas,
    /// The migration that last copied a SQLite table for a rebuild that a later one may finish.
    pub(crate) split_rebuild: Option<(u32, Arc<crate::sqlite::Selection>)>,
    pub(crate) last_sound: crate::sqlite::LastSound,
    pub(crate) server: Server,
    /// By the path that stands for each translation's SQL in locations.
    pub(crate) source_maps: imbl::OrdMap<Arc<Path>, Arc<crate::SourceMap>>,
    /// What the tool itself carries from one migration to the next: Django's models.
    pub(crate) tool_memory: Option<Arc<dyn Any + Send + Sync>>,
    /// SQL is written with every name in quotes, as some projects do.
    pub(crate) quotes_always: bool,
    pub(crate) extras: crate::extras::Extras,
    last_id: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Departure {
    pub at: Location,
    pub renamed_to: Option<SmolStr>,
}

impl Catalog {
    pub(crate) fn dialect(&self) -> Option<Dialect> {
        self.target.map(|it| it.dialect)
    }

    pub(crate) fn is_postgres(&self) -> bool {
        self.dialect() == Some(Dialect::Postgres)
    }

    pub(crate) fn is_mysql_family(&self) -> bool {
        self.dialect().is_some_and(Dialect::is_mysql_family)
    }

    pub(crate) fn version(&self) -> Version {
        self.target.map(|it| it.version).unwrap_or_default()
    }

    /// PostgreSQL folds names as it reads them. The others keep their case and ignore it.
    pub(crate) fn same_name(&self, a: &str, b: &str) -> bool {
        a == b || (!self.is_postgres() && a.eq_ignore_ascii_case(b))
    }

    pub(crate) fn key(&self, name: &str) -> SmolStr {
        if self.is_postgres() { name.into() } else { name.to_ascii_lowercase_smolstr() }
    }

    fn hash_of(&self, name: &str) -> u64 {
        match self.is_postgres() {
            true => xxh3_64(name.as_bytes()),
            false => xxh3_64(self.key(name).as_bytes()),
        }
    }

    pub(crate) fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        Id(self.last_id)
    }

    /// In order of creation.
    pub(crate) fn relations(&self) -> impl Iterator<Item = &Arc<Relation>> {
        self.relations.values()
    }

    pub(crate) fn get(&self, id: Id) -> Option<&Arc<Relation>> {
        self.relations.get(&id)
    }

    /// Changes a relation, if it still exists. Follow a new name or dependency with `reindex`.
    pub(crate) fn edit(&mut self, id: Id, change: impl FnOnce(&mut Relation)) {
        if let Some(relation) = self.relations.get_mut(&id) {
            change(relation);
        }
    }

    pub(crate) fn push_column(&mut self, table: Id, column: Column) {
        self.edit(table, |it| it.columns.push_exact(column));
    }

    pub(crate) fn edit_column(&mut self, table: Id, column: Id, change: impl FnOnce(&mut Column)) {
        self.edit(table, |it| it.columns.iter_mut().find(|it| it.id == column).map_or((), change));
    }

    pub(crate) fn insert(&mut self, relation: Relation) -> Id {
        let id = relation.id;
        self.relations.insert(id, relation);
        self.reindex(id);
        id
    }

    pub(crate) fn remove(&mut self, id: Id) {
        self.relations.remove(&id);
    }

    /// Records a relation's names, and the relations that it depends on.
    pub(crate) fn reindex(&mut self, id: Id) {
        let Some(relation) = self.get(id).cloned() else { return };
        self.tag_relation(&relation);
        let indexes = if self.is_mysql_family() { &[][..] } else { &relation.indexes };
        for name in indexes.iter().map(|it| &it.name).chain([&relation.name]) {
            let key = self.hash_of(name);
            let known = self.named.get(&key).map_or(&[][..], |it| it);
            if !known.contains(&id) {
                self.named.insert(key, known.iter().copied().chain([id]).collect());
            }
        }
        for used in relation.relations_used().filter(|&used| used != id) {
            if !self.users.contains(&(used, id)) {
                self.users.insert((used, id));
            }
        }
    }

    /// Whether no edit lacked its `reindex`, which would hide an object. The fuzzer asks.
    pub fn is_fully_indexed(&self) -> bool {
        let mut again = self.clone();
        self.relations().for_each(|it| again.reindex(it.id));
        (&again.named, &again.users, &again.tags) == (&self.named, &self.users, &self.tags)
    }

    /// The relations that have or had this name, or an index of this name.
    pub(crate) fn ever_named(&self, name: &str) -> impl Iterator<Item = &Arc<Relation>> + use<'_> {
        let named = self.named.get(&self.hash_of(name)).map_or(&[][..], |it| it);
        let tagged = self.is_mysql_family().then(|| self.relations_tagged(Tag::Index(name)));
        let others = tagged.into_iter().flatten().filter(|it| !named.contains(&it.id));
        named.iter().filter_map(|&id| self.get(id)).chain(others)
    }

    /// The relations that may depend on this one.
    pub(crate) fn users_of(&self, id: Id) -> impl Iterator<Item = &Arc<Relation>> {
        self.users.range(ids_under(id)).filter_map(|&(_, user)| self.get(user))
    }

    /// In any schema.
    pub(crate) fn relations_named(&self, name: &str) -> Vec<&Arc<Relation>> {
        self.ever_named(name).filter(|it| self.same_name(&it.name, name)).collect()
    }

    pub(crate) fn relation_in(&self, schema: &str, name: &str) -> Option<&Arc<Relation>> {
        self.ever_named(name)
            .find(|it| self.same_name(&it.schema, schema) && self.same_name(&it.name, name))
    }

    pub(crate) fn index_in(&self, schema: &str, name: &str) -> Option<(&Arc<Relation>, &Index)> {
        // On SQLite, the name of a constraint is not that of its index.
        let is_label = self.dialect() == Some(Dialect::Sqlite) && !name.starts_with("sqlite_");
        self.ever_named(name).filter(|it| it.schema == schema).find_map(|table| {
            let mut indexes = table.indexes.iter().filter(|it| !(is_label && it.constraint));
            Some((table, indexes.find(|it| table.same_name(&it.name, name))?))
        })
    }

    pub(crate) fn type_in(&self, schema: &str, name: &str) -> Option<&Arc<UserType>> {
        self.types_tagged(Tag::Object(name)).find(|it| it.name == name && it.schema == schema)
    }

    /// The partitions or inheriting tables directly under a table.
    pub(crate) fn children(&self, id: Id) -> impl Iterator<Item = &Arc<Relation>> {
        self.relations_tagged(Tag::ChildOf(id)).filter(move |it| it.parents.contains(&id))
    }

    /// A table, and then every table under it.
    pub(crate) fn family(&self, id: Id) -> Vec<Arc<Relation>> {
        let mut family: Vec<Arc<Relation>> = self.get(id).cloned().into_iter().collect();
        let (mut at, mut seen) = (0, BTreeSet::new());
        while let Some(parent) = family.get(at).map(|it| it.id) {
            family.extend(
                self.children(parent).filter(|it| it.id != id && seen.insert(it.id)).cloned(),
            );
            at += 1;
        }
        family
    }

    /// Every foreign key that points at a table, with the table that it is on.
    pub(crate) fn keys_to(&self, id: Id) -> Vec<(Arc<Relation>, Constraint, ForeignKey)> {
        let tables = self.get(id).into_iter().chain(self.users_of(id));
        let keys =
            tables.flat_map(|table| table.foreign_keys().map(move |(it, key)| (table, it, key)));
        keys.filter(|(.., key)| key.table == id)
            .map(|(a, b, c)| (a.clone(), b.clone(), c.clone()))
            .collect()
    }

    /// Whether a type or function of this name is, or may be, the project's own.
    pub(crate) fn may_define(&self, name: &str) -> bool {
        self.types_tagged(Tag::Object(name)).any(|it| it.name.eq_ignore_ascii_case(name))
            || self.functions_tagged(Tag::Object(name)).any(|it| it.name.eq_ignore_ascii_case(name))
            || (self.is_postgres() && self.ever_named(name).next().is_some())
    }
}

/// A name as we print it: with its schema only outside the default one.
pub(crate) fn qualified(schema: &str, name: &str) -> String {
    if matches!(schema, DEFAULT_SCHEMA | TEMPORARY_SCHEMA) {
        name.to_owned()
    } else {
        format!("{schema}.{name}")
    }
}
