//! All the models, each with what it inherits and its table, worked out once.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use forewarn_base::shared_folders;
use forewarn_code::Index;
use smol_str::SmolStr;

use crate::data::orm::{Facts, Field, Model};
use crate::data::{Table, Tables};

/// Bases can form a cycle.
const MOST_ANCESTORS: usize = 32;

#[derive(Clone, Copy)]
pub(in crate::data::orm) struct Placed<'a> {
    pub path: &'a Arc<Path>,
    pub model: &'a Model,
    /// Its place among all the models.
    at: usize,
}

pub(in crate::data::orm) struct Models<'a> {
    pub index: &'a Index,
    pub(super) by_name: HashMap<&'a str, Vec<Placed<'a>>>,
    /// The names that some query or extension adds to its rows.
    pub(super) computed: HashSet<&'a str>,
    settled: Vec<Settled<'a>>,
}

struct Settled<'a> {
    /// Itself first.
    lineage: Vec<Placed<'a>>,
    table: Option<&'a Table>,
    /// With no table: the models that inherit from it and have one.
    heirs: Vec<Placed<'a>>,
    /// By name, the first in the lineage that declares it.
    fields: HashMap<&'a str, (Placed<'a>, &'a Field)>,
    /// The table's columns that no field maps to.
    undeclared: Vec<&'a SmolStr>,
}

impl<'a> Models<'a> {
    pub(super) fn new(
        index: &'a Index,
        files: &[(&'a Arc<Path>, &'a Facts)],
        tables: &'a Tables,
    ) -> Self {
        let computed = files.iter().flat_map(|it| &it.1.computed).map(|it| &**it).collect();
        let mut this = Self { index, by_name: HashMap::new(), computed, settled: Vec::new() };
        let all = files.iter().flat_map(|&(path, it)| it.models.iter().map(move |it| (path, it)));
        let all =
            Vec::from_iter(all.enumerate().map(|(at, (path, model))| Placed { path, model, at }));
        all.iter().for_each(|it| this.by_name.entry(&it.model.name).or_default().push(*it));
        let bases_of = |it: &Placed<'a>| {
            let bases = it.model.bases.iter();
            Vec::from_iter(bases.filter_map(|base| this.named(it.model.orm, base, it.path)))
        };
        let (bases, made) = (Vec::from_iter(all.iter().map(bases_of)), made_tables(files));
        for placed in &all {
            let lineage = lineage(*placed, &bases);
            let table = match made.get(&(&**placed.path, placed.model.name.as_str())) {
                Some(name) => tables.get(name),
                None => {
                    lineage.iter().flat_map(|it| &it.model.tables).find_map(|it| tables.get(it))
                }
            };
            let mut fields = HashMap::new();
            for (owner, field) in fields_of(&lineage) {
                fields.entry(field.name.as_str()).or_insert((owner, field));
            }
            let (heirs, undeclared) = Default::default();
            this.settled.push(Settled { lineage, table, heirs, fields, undeclared });
        }
        all.into_iter().for_each(|it| this.settle(it));
        this
    }

    fn settle(&mut self, placed: Placed<'a>) {
        let Some(table) = self.table(placed) else { return };
        let columns =
            self.fields(placed).filter_map(|(owner, it)| self.column_of(owner, it, table));
        let declared: HashSet<&SmolStr> = columns.map(|it| it.0).collect();
        self.settled[placed.at].undeclared =
            table.columns.iter().filter(|it| !declared.contains(it)).collect();
        for ancestor in self.lineage(placed).to_vec() {
            let ancestor = &mut self.settled[ancestor.at];
            ancestor.heirs.extend(ancestor.table.is_none().then_some(placed));
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Placed<'a>> {
        self.settled.iter().map(|it| it.lineage[0])
    }

    pub(super) fn lineage(&self, placed: Placed<'a>) -> &[Placed<'a>] {
        &self.settled[placed.at].lineage
    }

    pub(super) fn table(&self, placed: Placed<'a>) -> Option<&'a Table> {
        self.settled[placed.at].table
    }

    pub(super) fn heirs(&self, placed: Placed<'a>) -> &[Placed<'a>] {
        &self.settled[placed.at].heirs
    }

    pub fn undeclared(&self, placed: Placed<'a>) -> &[&'a SmolStr] {
        &self.settled[placed.at].undeclared
    }

    pub(super) fn fields(
        &self,
        placed: Placed<'a>,
    ) -> impl Iterator<Item = (Placed<'a>, &'a Field)> {
        fields_of(self.lineage(placed))
    }

    /// With the model that declares it.
    pub fn field(&self, placed: Placed<'a>, name: &str) -> Option<(Placed<'a>, &'a Field)> {
        self.settled[placed.at].fields.get(name).copied()
    }
}

fn fields_of<'a>(lineage: &[Placed<'a>]) -> impl Iterator<Item = (Placed<'a>, &'a Field)> {
    lineage.iter().flat_map(|&owner| owner.model.fields.iter().map(move |it| (owner, it)))
}

fn lineage<'a>(placed: Placed<'a>, bases: &[Vec<Placed<'a>>]) -> Vec<Placed<'a>> {
    let (mut all, mut at) = (vec![placed], 0);
    while let Some(next) = all.get(at).filter(|_| at < MOST_ANCESTORS) {
        for base in &bases[next.at] {
            let is_new = all.iter().all(|it| it.at != base.at);
            all.extend(is_new.then_some(*base));
        }
        at += 1;
    }
    all
}

/// The full names of the tables that have a maker, by the file and name of their model.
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
