//! Matches models, and the code that names them, with a schema's tables.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_code::Index;
use smol_str::SmolStr;

use super::{Access, Creation, Facts, Field, Model, Orm, flow};
use crate::data::{Insert, Table, Tables, Through, Usage, Use};

/// Bases can form a cycle.
const MOST_ANCESTORS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub path: &'a Arc<Path>,
    pub model: &'a Model,
}

pub(super) struct Models<'a> {
    pub index: &'a Index,
    tables: &'a Tables,
    by_name: HashMap<(Orm, SmolStr), Vec<Placed<'a>>>,
    /// The full names of the tables that have a maker, by the file and name of their model.
    made: HashMap<(&'a Path, &'a str), String>,
}

pub(in crate::data) fn resolve(
    index: &Index,
    files: &[(&Arc<Path>, &Facts)],
    tables: &Tables,
    usage: &mut Usage,
) {
    let mut models = Models { index, tables, by_name: HashMap::new(), made: made_tables(files) };
    let all = || {
        files
            .iter()
            .flat_map(|(path, facts)| facts.models.iter().map(|model| Placed { path, model }))
    };
    for placed in all() {
        models
            .by_name
            .entry((placed.model.orm, placed.model.name.clone()))
            .or_default()
            .push(placed);
    }
    usage.uses.extend(all().flat_map(|it| models.declarations(it)));
    for (path, facts) in files {
        usage.uses.extend(facts.accesses.iter().filter_map(|it| models.access(path, it)));
        usage.uses.extend(facts.keys.iter().filter_map(|it| {
            Some(Use { through: Through::Model(it.orm), ..models.access(path, it)? })
        }));
        usage.inserts.extend(facts.creations.iter().filter_map(|it| models.creation(path, it)));
    }
    let flows: Vec<_> = files.iter().map(|(path, facts)| (*path, &facts.flow)).collect();
    flow::resolve(&models, &flows, usage);
}

fn shared_folders(a: &Path, b: &Path) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn made_tables<'a>(files: &[(&'a Arc<Path>, &'a Facts)]) -> HashMap<(&'a Path, &'a str), String> {
    let makers =
        files.iter().flat_map(|(path, facts)| facts.makers.iter().map(move |it| (path, it)));
    let makers: Vec<_> = makers.collect();
    let mut made = HashMap::new();
    for (path, facts) in files {
        for (model, maker) in &facts.made_by {
            let named = makers.iter().filter(|(_, it)| it.name == *maker);
            let table =
                facts.models.iter().find(|it| it.name == *model).and_then(|it| it.tables.first());
            if let Some(((_, maker), table)) =
                named.max_by_key(|it| shared_folders(it.0, path)).zip(table)
            {
                made.insert(
                    (&***path, model.as_str()),
                    format!("{}{table}{}", maker.before, maker.after),
                );
            }
        }
    }
    made
}

/// `userID` and `UserId` become `user_id`.
pub(super) fn snake_case(name: &str) -> String {
    let (letters, mut snake) = (name.chars().collect::<Vec<char>>(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let starts_word = letter.is_uppercase()
            && at > 0
            && letters[at - 1] != '_'
            && (!letters[at - 1].is_uppercase()
                || letters.get(at + 1).is_some_and(|it| it.is_lowercase()));
        snake.extend(starts_word.then_some('_').into_iter().chain(letter.to_lowercase()));
    }
    snake
}

fn at(path: &Arc<Path>, range: TextRange) -> Location {
    Location { path: path.clone(), range }
}

impl<'a> Models<'a> {
    pub fn all(&self) -> impl Iterator<Item = Placed<'a>> {
        self.by_name.values().flatten().copied()
    }

    pub fn nearest(&self, orm: Orm, name: &str, from: &Path) -> Option<Placed<'a>> {
        let all = self.by_name.get(&(orm, name.into()))?;
        all.iter().max_by_key(|it| shared_folders(it.path, from)).copied()
    }

    /// The one that the file imports, or else the nearest.
    fn named(&self, orm: Orm, name: &'a str, from: &Path) -> Option<Placed<'a>> {
        // No file defines the names that Prisma generates, or that Diesel's macro does.
        let file = self.index.file(from).filter(|_| !matches!(orm, Orm::Prisma | Orm::Diesel));
        let found = file.map(|file| self.index.in_scope(file, name));
        let Some(symbol) = found.as_ref().and_then(|it| it.symbols().next()) else {
            return self.nearest(orm, name, from);
        };
        let all = self.by_name.get(&(orm, symbol.definition().name.clone()))?;
        all.iter().find(|it| *it.path == symbol.file.path).copied()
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
        if let Some(name) = self.made.get(&(&**placed.path, placed.model.name.as_str())) {
            return self.tables.get(name);
        }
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

    /// With the model that declares it.
    pub fn field(&self, placed: Placed<'a>, name: &str) -> Option<(Placed<'a>, &'a Field)> {
        let own = placed.model.fields.iter().find(|it| it.name == name).map(|it| (placed, it));
        own.or_else(|| self.fields(placed).find(|(_, it)| it.name == name))
    }

    /// A field's column, and whether a declaration spells that name out.
    fn column_of(
        &self,
        owner: Placed<'a>,
        field: &Field,
        table: &'a Table,
    ) -> Option<(&'a SmolStr, bool)> {
        let name = field.column.as_ref()?;
        match (owner.model.orm, owner.model.bases.first()) {
            // A struct names the columns as `table!` does.
            (Orm::Diesel, Some(base)) => {
                let base = self.nearest(Orm::Diesel, base, owner.path)?;
                let inner = base.model.fields.iter().find(|it| it.name == *name)?;
                Some((table.column(inner.column.as_ref()?)?, field.is_mapped || inner.is_mapped))
            }
            // The option `casing` is set far from the tables.
            (Orm::Drizzle, _) if !field.is_mapped => {
                Some((table.column(name).or_else(|| table.column(&snake_case(name)))?, false))
            }
            _ => Some((table.column(name)?, field.is_mapped)),
        }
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
            let (column, _) = self.column_of(owner, field, table)?;
            Some(used(Some(column.clone()), at(owner.path, field.range)))
        };
        self.fields(placed)
            .filter_map(field)
            .chain([used(None, at(placed.path, placed.model.range))])
            .collect()
    }

    fn column(
        &self,
        placed: Placed<'a>,
        table: &'a Table,
        name: &str,
    ) -> Option<(&'a SmolStr, bool)> {
        match self.field(placed, name) {
            Some((owner, field)) => self.column_of(owner, field, table),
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
        self.used(placed, last.map(SmolStr::as_str), at(path, access.range), access.is_certain)
    }

    pub fn used(
        &self,
        placed: Placed<'a>,
        field: Option<&str>,
        location: Location,
        is_certain: bool,
    ) -> Option<Use> {
        let table = self.table(placed)?;
        let (column, is_mapped) = match field {
            Some(name) => self
                .column(placed, table, name)
                .map(|(column, is_mapped)| (Some(column.clone()), is_mapped))?,
            None => (None, placed.model.is_mapped),
        };
        let through = Through::Access { orm: placed.model.orm, is_mapped };
        Some(Use { table: table.name.clone(), column, location, is_certain, through })
    }

    fn creation(&self, path: &Arc<Path>, creation: &'a Creation) -> Option<Insert> {
        let placed = self.named(creation.orm, &creation.model, path)?;
        self.inserted(placed, &creation.fields, creation.is_open, at(path, creation.range))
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
            .filter_map(|it| self.column(placed, table, it));
        Some(Insert {
            table: table.name.clone(),
            columns: columns.map(|(it, _)| it.clone()).collect(),
            is_open,
            location,
            through: Through::Access { orm: placed.model.orm, is_mapped: false },
        })
    }
}
