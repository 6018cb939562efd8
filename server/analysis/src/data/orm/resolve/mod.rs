//! Matches models, and the code that names them, with a schema's tables.

mod columns;
mod models;
mod naming;
mod supposed;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_code::Index;
pub(super) use models::{Models, Placed};
use rayon::prelude::*;
use smol_str::SmolStr;
pub(in crate::data) use supposed::supposed_tables;

use super::{Access, Facts, Field, flow};
use crate::data::{Insert, Table, Tables, Through, Usage, Use};

pub(in crate::data) fn resolve(
    index: &Index,
    files: &[(&Arc<Path>, &Facts)],
    tables: &Tables,
    usage: &mut Usage,
) {
    let models = Models::new(index, files, tables);
    if models.all().next().is_none() {
        return;
    }
    usage.uses.extend(models.all().flat_map(|it| models.declarations(it)));
    let in_files: Vec<Usage> =
        files.par_iter().map(|(path, facts)| models.usage_in(path, facts)).collect();
    for found in in_files {
        usage.uses.extend(found.uses);
        usage.inserts.extend(found.inserts);
    }
    let flows: Vec<_> = files.iter().map(|(path, facts)| (*path, &facts.flow)).collect();
    flow::resolve(&models, &flows, usage);
}

fn at(path: &Arc<Path>, range: TextRange) -> Location {
    Location { path: path.clone(), range }
}

impl<'a> Models<'a> {
    fn declarations(&self, placed: Placed<'a>) -> Vec<Use> {
        let Some(table) = self.table(placed) else { return Vec::new() };
        let through = Through::Model(placed.model.orm);
        let used = |column, location| Use {
            table: table.name.clone(),
            column,
            location,
            is_certain: true,
            through,
        };
        let field = |(owner, field): (Placed<'a>, &'a Field)| {
            let (column, _) = self.column_of(owner, field, table)?;
            Some(used(Some(column.clone()), at(owner.path, field.range)))
        };
        self.fields(placed)
            .filter_map(field)
            .chain([used(None, at(placed.path, placed.model.range))])
            .collect()
    }

    fn usage_in(&self, path: &Arc<Path>, facts: &Facts) -> Usage {
        let (mut usage, mut known) = (Usage::default(), HashMap::new());
        let mut named = |orm, name: &SmolStr| {
            *known.entry((orm, name.clone())).or_insert_with(|| self.named(orm, name, path))
        };
        for access in &facts.accesses {
            let placed = named(access.orm, &access.model);
            usage
                .uses
                .extend(placed.and_then(|it| self.access(it, path, access)).into_iter().flatten());
        }
        for key in &facts.keys {
            let uses = named(key.orm, &key.model).and_then(|it| self.access(it, path, key));
            let declared = |it| Use { through: Through::Model(key.orm), ..it };
            usage.uses.extend(uses.into_iter().flatten().map(declared));
        }
        for it in &facts.creations {
            let inserted =
                |placed| self.inserted(placed, &it.fields, it.is_open, at(path, it.range));
            usage.inserts.extend(named(it.orm, &it.model).and_then(inserted));
        }
        usage
    }

    fn access(
        &self,
        mut placed: Placed<'a>,
        path: &Arc<Path>,
        access: &Access,
    ) -> Option<Vec<Use>> {
        let (last, way) =
            access.fields.split_last().map_or((None, &[][..]), |(last, way)| (Some(last), way));
        for name in way {
            let (owner, field) = self.field(placed, name)?;
            placed = self.named(access.orm, field.target.as_ref()?, owner.path)?;
        }
        Some(self.used(
            placed,
            last.map(SmolStr::as_str),
            at(path, access.range),
            access.is_certain,
        ))
    }

    /// Several for a field of a mixin, which is a column of each model that inherits it.
    pub fn used(
        &self,
        placed: Placed<'a>,
        field: Option<&str>,
        location: Location,
        is_certain: bool,
    ) -> Vec<Use> {
        let used = |table: &Table, column, is_mapped, is_certain| Use {
            table: table.name.clone(),
            column,
            location: location.clone(),
            is_certain,
            through: Through::Access { orm: placed.model.orm, is_mapped },
        };
        let table = self.table(placed);
        let Some(name) = field else {
            return Vec::from_iter(
                table.map(|it| used(it, None, placed.model.is_mapped, is_certain)),
            );
        };
        let holders = if table.is_some() { &[placed] } else { self.heirs(placed) };
        // What only some of its heirs have, a mixin may name for those alone.
        let is_certain = is_certain && (table.is_some() || self.field(placed, name).is_some());
        let columns = holders.iter().filter_map(|it| self.column(*it, name));
        columns
            .map(|it| {
                used(it.table, Some(it.name.clone()), it.is_mapped, is_certain && it.is_certain)
            })
            .collect()
    }

    pub fn inserted(
        &self,
        placed: Placed<'a>,
        fields: &[SmolStr],
        is_open: bool,
        location: Location,
    ) -> Option<Insert> {
        let table = self.table(placed)?;
        let filled = self.fields(placed).filter(|(_, it)| it.is_filled).map(|(_, it)| &it.name);
        let columns = fields
            .iter()
            .chain(filled.filter(|it| !fields.contains(it)))
            .filter_map(|it| self.column_in(placed, table, it));
        Some(Insert {
            table: table.name.clone(),
            columns: columns.map(|it| it.name.clone()).collect(),
            is_open,
            location,
            through: Through::Access { orm: placed.model.orm, is_mapped: false },
        })
    }
}
