//! Whether every view and trigger makes sense, which SQLite asks at each rename and DROP COLUMN.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use forewarn_base::Location;

use super::stored;
use crate::catalog::{ById, Catalog, Dependent, Id, Relation, Tag};

/// The relations of the last catalog in which they all did, so that the next reads only what may
/// differ. A history's catalogs share one: it changes no answer, whichever of them set it.
#[derive(Clone, Debug, Default)]
pub(crate) struct LastSound(Arc<Mutex<Option<Sound>>>);

#[derive(Debug)]
struct Sound {
    relations: ById<Relation>,
    /// Less is sure in a catalog that is not complete.
    is_complete: bool,
}

/// The first that does not: its description, place and fault.
pub(super) fn first_broken(catalog: &Catalog) -> Option<(String, Option<Location>, String)> {
    let mut last = catalog.last_sound.0.lock().unwrap_or_else(PoisonError::into_inner);
    let is_complete = catalog.is_complete();
    let known = last.as_ref().filter(|it| it.is_complete == is_complete);
    let is_sound = known.is_some_and(|it| {
        stored::first_broken(catalog, &touched_since(catalog, &it.relations)).is_none()
    });
    if !is_sound {
        let all: Vec<Dependent> = stored::all(catalog).map(|it| it.0).collect();
        if let broken @ Some(_) = stored::first_broken(catalog, &all) {
            return broken;
        }
    }
    // Until the first table's migration is over, a missing table is taken to be from before it.
    if catalog.first_table_in.is_some_and(|it| it < catalog.migration) {
        *last = Some(Sound { relations: catalog.relations.clone(), is_complete });
    }
    None
}

/// Those of the relations that differ, and those that may spell such a relation's old or new name.
fn touched_since(catalog: &Catalog, earlier: &ById<Relation>) -> Vec<Dependent> {
    let differing = earlier.differing(&catalog.relations);
    let versions = differing.iter().flat_map(|id| [earlier.get(id), catalog.get(*id)]).flatten();
    let naming = versions.flat_map(|it| catalog.relations_tagged(Tag::mentioning(&it.name)));
    let owners: BTreeSet<Id> = naming.map(|it| it.id).chain(differing.iter().copied()).collect();
    let owners = owners.into_iter().filter_map(|id| catalog.get(id));
    owners.flat_map(|it| stored::of(it)).map(|it| it.0).collect()
}
