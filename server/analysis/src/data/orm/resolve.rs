//! Matches models, and the code that names them, with a schema's tables.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_code::Index;
use smol_str::SmolStr;

use super::{Access, Creation, Facts, Field, Model, Orm};
use crate::data::{Insert, Table, Tables, Through, Usage, Use};

/// Bases can form a cycle.
const MOST_ANCESTORS: usize = 32;

#[derive(Clone, Copy)]
struct Placed<'a> {
    path: &'a Arc<Path>,
    model: &'a Model,
}

struct Models<'a> {
    index: &'a Index,
    tables: &'a Tables,
    by_name: HashMap<(Orm, &'a str), Vec<Placed<'a>>>,
}

pub(in crate::data) fn resolve(
    index: &Index,
    files: &[(&Arc<Path>, &Facts)],
    tables: &Tables,
    usage: &mut Usage,
) {
    let mut models = Models { index, tables, by_name: HashMap::new() };
    let all = || {
        files
            .iter()
            .flat_map(|(path, facts)| facts.models.iter().map(|model| Placed { path, model }))
    };
    for placed in all() {
        models.by_name.entry((placed.model.orm, &placed.model.name)).or_default().push(placed);
    }
    usage.uses.extend(all().flat_map(|it| models.declarations(it)));
    for (path, facts) in files {
        usage.uses.extend(facts.accesses.iter().filter_map(|it| models.access(path, it)));
        usage.inserts.extend(facts.creations.iter().filter_map(|it| models.creation(path, it)));
    }
}

fn at(path: &Arc<Path>, range: TextRange) -> Location {
    Location { path: path.clone(), range }
}

impl<'a> Models<'a> {
    /// The one that the file imports, or else the nearest.
    fn named(&self, orm: Orm, name: &'a str, from: &Path) -> Option<Placed<'a>> {
        let found = self.index.file(from).map(|file| self.index.in_scope(file, name));
        let symbol = found.as_ref().and_then(|it| it.symbols().next());
        let all = self.by_name.get(&(orm, symbol.map_or(name, |it| &it.definition().name)))?;
        let shared =
            |it: &&Placed<'a>| it.path.iter().zip(from).take_while(|(a, b)| a == b).count();
        match symbol {
            Some(symbol) if orm != Orm::Prisma && orm != Orm::Diesel => {
                all.iter().find(|it| *it.path == symbol.file.path)
            }
            _ => all.iter().max_by_key(shared),
        }
        .copied()
    }

    /// Itself first.
    fn lineage(&self, placed: Placed<'a>) -> Vec<Placed<'a>> {
        let (mut all, mut at) = (vec![placed], 0);
        while let Some(&next) = all.get(at).filter(|_| at < MOST_ANCESTORS) {
            all.extend(
                next.model.bases.iter().filter_map(|it| self.named(next.model.orm, it, next.path)),
            );
            at += 1;
        }
        all
    }

    fn table(&self, placed: Placed<'a>) -> Option<&'a Table> {
        self.lineage(placed)
            .iter()
            .flat_map(|it| &it.model.tables)
            .find_map(|it| self.tables.get(it))
    }

    fn fields(
        &self,
        placed: Placed<'a>,
    ) -> impl Iterator<Item = (Placed<'a>, &'a Field)> + use<'a> {
        self.lineage(placed)
            .into_iter()
            .flat_map(|owner| owner.model.fields.iter().map(move |it| (owner, it)))
    }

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
            Some(used(
                Some(table.column(field.column.as_ref()?)?.clone()),
                at(owner.path, field.range),
            ))
        };
        self.fields(placed)
            .filter_map(field)
            .chain([used(None, at(placed.path, placed.model.range))])
            .collect()
    }

    /// A field's column, and whether the model spells that name out.
    fn column(
        &self,
        placed: Placed<'a>,
        table: &'a Table,
        name: &str,
    ) -> Option<(&'a SmolStr, bool)> {
        match self.fields(placed).find(|(_, it)| it.name == name) {
            Some((_, field)) => Some((table.column(field.column.as_ref()?)?, field.is_mapped)),
            None if placed.model.has_every_column => {
                Some((table.columns.iter().find(|it| *it == name)?, false))
            }
            None => None,
        }
    }

    fn access(&self, path: &Arc<Path>, access: &'a Access) -> Option<Use> {
        let mut placed = self.named(access.orm, &access.model, path)?;
        let (last, way) =
            access.fields.split_last().map_or((None, &[][..]), |(last, way)| (Some(last), way));
        for name in way {
            let (owner, field) = self.fields(placed).find(|(_, it)| it.name == *name)?;
            placed = self.named(access.orm, field.target.as_ref()?, owner.path)?;
        }
        let table = self.table(placed)?;
        let (column, is_mapped) = match last {
            Some(name) => self
                .column(placed, table, name)
                .map(|(column, is_mapped)| (Some(column.clone()), is_mapped))?,
            None => (None, placed.model.is_mapped),
        };
        let (location, through) =
            (at(path, access.range), Through::Access { orm: access.orm, is_mapped });
        Some(Use {
            table: table.name.clone(),
            column,
            location,
            is_certain: access.is_certain,
            through,
        })
    }

    fn creation(&self, path: &Arc<Path>, creation: &'a Creation) -> Option<Insert> {
        let placed = self.named(creation.orm, &creation.model, path)?;
        let table = self.table(placed)?;
        let filled = self.fields(placed).filter(|(_, it)| it.is_filled).map(|(_, it)| &it.name);
        let columns =
            creation.fields.iter().chain(filled).filter_map(|it| self.column(placed, table, it));
        Some(Insert {
            table: table.name.clone(),
            columns: columns.map(|(it, _)| it.clone()).collect(),
            is_open: creation.is_open,
            location: at(path, creation.range),
            through: Through::Access { orm: creation.orm, is_mapped: false },
        })
    }
}
