//! Objects by id, in their order of creation. Copies share what neither has changed.

use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;

use super::Id;

#[derive(Clone, Debug)]
pub(crate) struct ById<T>(OrdMap<Id, Held<T>>);

/// Equal only to the very same object.
#[derive(Clone, Debug)]
struct Held<T>(Arc<T>);

impl<T> PartialEq for Held<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Default for ById<T> {
    fn default() -> Self {
        Self(OrdMap::new())
    }
}

impl<T: Clone> ById<T> {
    pub fn get(&self, id: &Id) -> Option<&Arc<T>> {
        self.0.get(id).map(|it| &it.0)
    }

    pub fn values(&self) -> impl Iterator<Item = &Arc<T>> {
        self.0.values().map(|it| &it.0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that only one of the two has, or that were edited since they parted. What they share
    /// is not visited.
    pub fn differing(&self, other: &Self) -> Vec<Id> {
        let id = |item: DiffItem<'_, '_, Id, Held<T>>| match item {
            DiffItem::Add(id, _) | DiffItem::Remove(id, _) => *id,
            DiffItem::Update { old, .. } => *old.0,
        };
        self.0.diff(&other.0).map(id).collect()
    }

    pub fn remove(&mut self, id: &Id) -> Option<Arc<T>> {
        self.0.remove(id).map(|it| it.0)
    }

    // The catalog's own methods call these two, and keep its tags up to date.
    pub(super) fn insert(&mut self, id: Id, object: T) {
        self.0.insert(id, Held(object.into()));
    }

    pub(super) fn get_mut(&mut self, id: &Id) -> Option<&mut T> {
        self.0.get_mut(id).map(|it| Arc::make_mut(&mut it.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_found_wherever_it_lies_among_shared_objects() {
        let mut before = ById::default();
        (0..500).for_each(|it| before.insert(Id(it), it));
        for id in (0..500).map(Id) {
            let (mut edited, mut removed) = (before.clone(), before.clone());
            edited.get_mut(&id);
            removed.remove(&id);
            assert_eq!([before.differing(&edited), before.differing(&removed)], [[id], [id]]);
        }
    }
}
