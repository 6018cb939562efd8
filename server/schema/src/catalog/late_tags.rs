//! Tags that few statements ask for. Relations get them when one does, and not at every change.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::{ById, Catalog, Dependency, Id, Relation, Tag, ids_under};

/// A history's catalogs share one, and each adds the relations that the last to ask did not have.
#[derive(Clone, Debug, Default)]
pub(super) struct LateTags(Arc<Mutex<Given>>);

#[derive(Debug, Default)]
struct Given {
    relations: ById<Relation>,
    /// None is ever taken off.
    tags: BTreeSet<(u64, Id)>,
}

impl Catalog {
    /// Those that may use a type or a function, in their order of creation.
    pub(crate) fn users_of_object(&self, object: Dependency) -> Vec<&Arc<Relation>> {
        self.tagged_late(Tag::Needs(object))
    }

    /// Those that may have this name, or an index, constraint, trigger or policy of this name.
    pub(crate) fn relations_holding(&self, name: &str) -> Vec<&Arc<Relation>> {
        self.tagged_late(Tag::Holds(name))
    }

    fn tagged_late(&self, tag: Tag<'_>) -> Vec<&Arc<Relation>> {
        let mut given = self.late_tags.0.lock().unwrap_or_else(PoisonError::into_inner);
        let differing = given.relations.differing(&self.relations);
        for relation in differing.into_iter().filter_map(|id| self.get(id)) {
            let tags =
                objects_used(relation).map(Tag::Needs).chain(names(relation).map(Tag::Holds));
            given.tags.extend(tags.map(|it| (it.key(), relation.id)));
        }
        given.relations = self.relations.clone();
        given.tags.range(ids_under(tag.key())).filter_map(|it| self.get(it.1)).collect()
    }
}

fn objects_used(relation: &Relation) -> impl Iterator<Item = Dependency> {
    let Relation { columns, query, indexes, triggers, policies, .. } = relation;
    let computed = columns.iter().flat_map(|it| it.default.iter().chain(&it.generated));
    let expressions = (computed.map(|it| &**it).chain(query))
        .chain(relation.checks().map(|it| it.1))
        .chain(indexes.iter().flat_map(|it| it.expressions()))
        .chain(triggers.iter().chain(policies).map(|it| &it.definition));
    let is_object = |it: &Dependency| matches!(it, Dependency::Type(_) | Dependency::Function(_));
    let types = columns.iter().filter_map(|it| it.ty.user).map(Dependency::Type);
    expressions.flat_map(|it| it.uses.iter().copied()).filter(is_object).chain(types)
}

fn names(relation: &Relation) -> impl Iterator<Item = &str> {
    let Relation { name, indexes, constraints, triggers, policies, .. } = relation;
    (indexes.iter().map(|it| &it.name))
        .chain(constraints.iter().map(|it| &it.name))
        .chain(triggers.iter().chain(policies).map(|it| &it.name))
        .chain([name])
        .map(|it| it.as_str())
}
