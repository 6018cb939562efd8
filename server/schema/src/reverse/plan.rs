//! The way back over one run of statements, gathered in any order and then put into a working one.

use forewarn_base::{Dialect, Execution};

use super::Reversal;
use crate::catalog::{Catalog, Dependency, Id, Relation};
use crate::diff::{Comparison, Lineage};

/// What all the runs of one migration share.
pub(super) struct Migration<'a> {
    pub start: &'a Catalog,
    pub end: &'a Catalog,
    pub lineage: Lineage,
    pub execution: Execution,
    pub may_leave_transaction: bool,
    /// It is a program, whose tool minds the transactions.
    pub is_code: bool,
}

impl Migration<'_> {
    /// Whether the migration made a relation, so that its reverse drops it with all that it holds.
    pub fn made(&self, relation: &Relation) -> bool {
        relation.origin.as_ref().is_some_and(|it| it.migration > self.start.migration)
    }
}

/// In the order in which they run. Up to `Rename`, objects have the names that the migration left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    DropAttachments,
    DropViews,
    DropForeignKeys,
    Detach,
    DropParts,
    DropColumns,
    DropTables,
    /// What holds a name that something else is about to get back.
    DropNamesakes,
    Namespaces,
    Rename,
    /// Types, sequences and the functions that tables use.
    Foundations,
    Tables,
    Columns,
    Parts,
    Attach,
    ForeignKeys,
    /// Views and the other functions.
    Views,
    Attachments,
    Extras,
    DropFoundations,
    DropNamespaces,
}

pub(super) struct Plan<'a> {
    pub migration: &'a Migration<'a>,
    pub comparison: &'a Comparison<'a>,
    /// The schema to get back to, and the one to start from.
    pub was: &'a Catalog,
    pub now: &'a Catalog,
    pub concurrently: bool,
    /// Views and tables that are dropped and made again, though both catalogs have them.
    pub remade: Vec<Id>,
    pub rebuilds: bool,
    pub reversal: &'a mut Reversal,
    steps: Vec<(Phase, i64, String)>,
}

impl<'a> Plan<'a> {
    pub fn new(
        migration: &'a Migration<'a>,
        comparison: &'a Comparison<'a>,
        concurrently: bool,
        reversal: &'a mut Reversal,
    ) -> Self {
        let (was, now) = (comparison.old, comparison.new);
        let (remade, rebuilds, steps) = Default::default();
        Self { migration, comparison, was, now, concurrently, remade, rebuilds, reversal, steps }
    }

    pub fn write(&mut self) {
        self.namespaces();
        self.types();
        self.functions();
        self.relations();
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Adds the statements to the reversal. True if they rebuild a table.
    pub fn finish(mut self) -> bool {
        self.steps.sort_by_key(|it| (it.0, it.1));
        let ended = |sql: String| if sql.ends_with(';') { sql } else { sql + ";" };
        self.reversal.statements.extend(self.steps.into_iter().map(|it| ended(it.2)));
        self.rebuilds
    }

    pub fn add(&mut self, phase: Phase, sql: String) {
        self.steps.push((phase, 0, sql));
    }

    /// Within its phase, after the objects that it is made from.
    pub fn create(&mut self, phase: Phase, object: Dependency, sql: String) {
        self.steps.push((phase, depth(self.was, object, 0), sql));
    }

    /// Within its phase, before the objects that it is made from.
    pub fn remove(&mut self, phase: Phase, object: Dependency, sql: String) {
        self.steps.push((phase, -depth(self.now, object, 0), sql));
    }

    pub fn irreversible(&mut self, what: String) {
        self.reversal.irreversible.push(what);
    }

    pub fn caution(&mut self, what: String) {
        self.reversal.cautions.push(what);
    }

    pub fn is_sqlite(&self) -> bool {
        self.was.dialect() == Some(Dialect::Sqlite)
    }

    /// A relation's name as SQL.
    pub fn name(&self, relation: &Relation) -> String {
        self.was.sql_name(&relation.schema, &relation.name)
    }

    /// Orders renames, given as present and wanted names, so that each finds its name free.
    pub fn untangled(&self, mut pending: Vec<(String, String)>) -> Vec<(String, String)> {
        let mut ordered = Vec::new();
        while !pending.is_empty() {
            let is_free = |at: usize| {
                let is_held = |(other, it): (usize, &(String, String))| {
                    other != at && self.was.same_name(&it.0, &pending[at].1)
                };
                !pending.iter().enumerate().any(is_held)
            };
            match (0..pending.len()).find(|&at| is_free(at)) {
                Some(at) => ordered.push(pending.remove(at)),
                None => {
                    let aside = format!("{}_aside", pending[0].0);
                    ordered.push((std::mem::replace(&mut pending[0].0, aside.clone()), aside));
                }
            }
        }
        ordered
    }
}

/// How long a chain of objects this one is made from. SQLite lets views form a circle.
fn depth(catalog: &Catalog, object: Dependency, reached: i64) -> i64 {
    let mut sources: Vec<Dependency> = match object {
        _ if reached > 12 => Vec::new(),
        Dependency::Relation(id) => catalog.get(id).map_or(Vec::new(), |it| {
            let parents = it.parents.iter().map(|it| Dependency::Relation(*it));
            parents.chain(it.query.iter().flat_map(|it| it.uses.iter().copied())).collect()
        }),
        Dependency::Function(id) => {
            catalog.functions.get(&id).map_or(Vec::new(), |it| it.uses.clone())
        }
        Dependency::Type(id) => {
            let domain = catalog.types.get(&id).and_then(|it| it.domain());
            let checks = domain.iter().flat_map(|it| &it.checks).flat_map(|it| it.1.uses.clone());
            checks.chain(domain.and_then(|it| it.base.user).map(Dependency::Type)).collect()
        }
        Dependency::Column(..) | Dependency::Index(..) => Vec::new(),
    };
    sources.retain(|it| *it != object && !matches!(it, Dependency::Column(..)));
    sources.into_iter().map(|it| 1 + depth(catalog, it, reached + 1)).max().unwrap_or(0)
}
