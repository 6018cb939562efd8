//! The models as the migrations so far have left them. Django works from these, not from the
//! database, so an operation means nothing without them.

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use super::field::{Field, Key};
use super::part::Part;

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(super) models: OrdMap<Key, Arc<Model>>,
    /// Apps in which something that we cannot read may have changed the models.
    pub(super) doubtful: OrdSet<String>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Model {
    pub fields: Vec<Field>,
    pub db_table: Option<String>,
    pub comment: Option<String>,
    pub is_unmanaged: bool,
    pub was_unmanaged: bool,
    /// A proxy, or a model that the settings have replaced with another.
    pub has_no_table: bool,
    pub proxy_of: Option<Key>,
    pub unique_together: Vec<Vec<String>>,
    pub index_together: Vec<Vec<String>>,
    /// Its named indexes and constraints.
    pub parts: Vec<Part>,
    /// `order_with_respect_to` is set, which adds a column.
    pub is_ordered: bool,
    /// Something that we cannot read may have changed it.
    pub is_doubtful: bool,
    /// When `makemigrations` wrote its creation, as the file's first line tells.
    pub stamp: Option<String>,
}

impl Model {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|it| it.name == name)
    }

    pub fn part(&self, name: &str) -> Option<&Part> {
        self.parts.iter().find(|it| it.name == name)
    }

    pub fn is_migrated(&self) -> bool {
        !self.is_unmanaged && !self.has_no_table
    }

    pub fn set_field(&mut self, field: Field) {
        match self.fields.iter_mut().find(|it| it.name == field.name) {
            Some(old) => *old = field,
            None => self.fields.push(field),
        }
    }
}

impl State {
    pub(super) fn get(&self, key: &Key) -> Option<&Model> {
        self.models.get(key).map(Arc::as_ref)
    }

    pub(super) fn edit(&mut self, key: &Key, change: impl FnOnce(&mut Model)) {
        if let Some(model) = self.models.get_mut(key) {
            change(Arc::make_mut(model));
        }
    }

    /// The model whose table a proxy uses, or else the model itself.
    pub(super) fn concrete<'a>(&'a self, key: &'a Key) -> &'a Key {
        let chain = std::iter::successors(Some(key), |key| self.get(key)?.proxy_of.as_ref());
        chain.take(16).last().unwrap_or(key)
    }

    /// The models with a field that points to this one, or to a proxy of it.
    pub(super) fn pointing_to(&self, key: &Key) -> Vec<Key> {
        let points = |field: &Field| {
            let to = field.link.as_ref().and_then(|link| link.to.as_ref());
            to.is_some_and(|to| to == key || self.concrete(to) == key)
        };
        let found = self.models.iter().filter(|(_, model)| model.fields.iter().any(points));
        found.map(|(key, _)| key.clone()).collect()
    }

    pub(super) fn rename_model(&mut self, old: &Key, new: &Key) {
        let proxies = self.models.iter().filter(|it| it.1.proxy_of.as_ref() == Some(old));
        let mut affected: Vec<Key> = proxies.map(|it| it.0.clone()).collect();
        affected.extend(self.pointing_to(old));
        for key in affected {
            self.edit(&key, |model| {
                let links = model.fields.iter_mut().filter_map(|it| it.link.as_mut()?.to.as_mut());
                let all = links.chain(&mut model.proxy_of);
                all.filter(|to| *to == old).for_each(|to| *to = new.clone());
            });
        }
        if let Some(model) = self.models.remove(old) {
            self.models.insert(new.clone(), model);
        }
    }

    pub(super) fn rename_field(&mut self, key: &Key, old: &str, new: &str) {
        let follow = |name: &mut String| {
            if name == old {
                new.clone_into(name);
            }
        };
        self.edit(key, |model| {
            // It goes last, which is where SQLite's next remake puts its column.
            model.fields.sort_by_key(|it| it.name == old);
            model.fields.iter_mut().for_each(|it| follow(&mut it.name));
            let sets = model.unique_together.iter_mut().chain(&mut model.index_together);
            sets.flatten().for_each(follow);
        });
        for other in self.pointing_to(key) {
            self.edit(&other, |model| {
                let links = model.fields.iter_mut().filter_map(|it| it.link.as_mut());
                let links = links.filter(|link| link.to.as_ref() == Some(key));
                links.filter_map(|link| link.to_field.as_mut()).for_each(follow);
            });
        }
    }
}
