//! Finds objects by something other than their id, so that no statement need visit them all.
//!
//! A tag is never taken off. Whoever asks for one checks that it still holds, so no change can
//! leave the tags wrong.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use forewarn_base::Dialect;
use rustc_hash::FxHasher;

use super::{Catalog, Dependency, Function, Id, Relation, UserType, ids_under};

/// A name counts in any letter case.
#[derive(Clone, Copy)]
pub(crate) enum Tag<'a> {
    /// A type or a function.
    Object(&'a str),
    /// A function or a domain; among the late tags, a relation.
    Needs(Dependency),
    ChildOf(Id),
    /// Only among the late tags: a relation that has this name, or any part of this name.
    Holds(&'a str),
    // The rest are not given on PostgreSQL, where these names are the table's own affair.
    /// A relation with a constraint or a trigger of this name.
    Part(&'a str),
    /// On MySQL, where many tables have an index of the same name.
    Index(&'a str),
    /// A table with a foreign key that spells this table's name.
    KeyTo(&'a str),
    /// A view, or a table with a trigger, whose text SQLite keeps.
    Stored,
    /// Such a text with this word in it.
    Word(&'a str),
}

impl Tag<'_> {
    /// For the texts that may spell this name.
    pub fn mentioning(name: &str) -> Tag<'_> {
        words(name).next().map_or(Tag::Stored, Tag::Word)
    }

    pub(super) fn key(self) -> u64 {
        let mut hasher = FxHasher::default();
        std::mem::discriminant(&self).hash(&mut hasher);
        match self {
            Self::Object(name)
            | Self::Holds(name)
            | Self::Part(name)
            | Self::Index(name)
            | Self::KeyTo(name)
            | Self::Word(name) => {
                name.chars().flat_map(char::to_lowercase).for_each(|it| it.hash(&mut hasher))
            }
            Self::Needs(needed) => needed.hash(&mut hasher),
            Self::ChildOf(parent) => parent.hash(&mut hasher),
            Self::Stored => {}
        }
        hasher.finish()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

impl Catalog {
    /// Those that have or once had the tag, in their order of creation.
    pub(crate) fn relations_tagged(
        &self,
        tag: Tag<'_>,
    ) -> impl Iterator<Item = &Arc<Relation>> + use<'_> {
        self.tagged(tag).filter_map(|id| self.get(id))
    }

    pub(crate) fn types_tagged(
        &self,
        tag: Tag<'_>,
    ) -> impl Iterator<Item = &Arc<UserType>> + use<'_> {
        self.tagged(tag).filter_map(|id| self.types.get(&id))
    }

    pub(crate) fn functions_tagged(
        &self,
        tag: Tag<'_>,
    ) -> impl Iterator<Item = &Arc<Function>> + use<'_> {
        self.tagged(tag).filter_map(|id| self.functions.get(&id))
    }

    fn tagged(&self, tag: Tag<'_>) -> impl Iterator<Item = Id> + use<'_> {
        self.tags.range(ids_under(tag.key())).map(|it| it.1)
    }

    fn add_tags<'t>(&mut self, id: Id, tags: impl IntoIterator<Item = Tag<'t>>) {
        for entry in tags.into_iter().map(|it| (it.key(), id)) {
            // Inserting would copy what a checkpoint shares, even if the entry is there.
            if !self.tags.contains(&entry) {
                self.tags.insert(entry);
            }
        }
    }

    pub(super) fn tag_relation(&mut self, relation: &Relation) {
        let Relation { id, parents, constraints, triggers, indexes, query, .. } = relation;
        self.add_tags(*id, parents.iter().map(|it| Tag::ChildOf(*it)));
        if self.is_postgres() {
            return;
        }
        let parts = constraints.iter().map(|it| &it.name).chain(triggers.iter().map(|it| &it.name));
        self.add_tags(*id, parts.map(|it| Tag::Part(it)));
        self.add_tags(*id, relation.foreign_keys().map(|it| Tag::KeyTo(&it.1.table_name)));
        if self.is_mysql_family() {
            self.add_tags(*id, indexes.iter().map(|it| Tag::Index(&it.name)));
        } else if self.dialect() == Some(Dialect::Sqlite) {
            for stored in query.iter().chain(triggers.iter().map(|it| &it.definition)) {
                self.add_tags(*id, words(&stored.text).map(Tag::Word).chain([Tag::Stored]));
            }
        }
    }

    pub(super) fn tag_type(&mut self, id: Id) {
        let Some(ty) = self.types.get(&id).cloned() else { return };
        let base = ty.domain().and_then(|it| it.base.user).map(Dependency::Type);
        self.add_tags(id, base.map(Tag::Needs).into_iter().chain([Tag::Object(&ty.name)]));
    }

    pub(super) fn tag_function(&mut self, id: Id) {
        let Some(function) = self.functions.get(&id).cloned() else { return };
        let needs = function.uses.iter().map(|it| Tag::Needs(*it));
        self.add_tags(id, needs.chain([Tag::Object(&function.name)]));
    }
}
