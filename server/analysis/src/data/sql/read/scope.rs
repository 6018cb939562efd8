//! What a name in a query stands for.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{Loose, Mention, Reader};
use crate::data::Table;
use crate::data::sql::tokens::Kind;

/// More than any engine allows. Stars of stars would double without end.
const MAX_COLUMNS: usize = 2000;

/// The stored column that a name leads to.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    pub table: &'a Table,
    pub column: &'a SmolStr,
    pub is_certain: bool,
}

/// The columns of a table or of a query's result.
#[derive(Clone, Debug, Default)]
pub struct Relation<'a> {
    /// One that is computed or renamed has no origin.
    pub named: Vec<(SmolStr, Option<Origin<'a>>)>,
    /// Tables whose columns are all here.
    pub whole: Vec<&'a Table>,
    /// There are more, which cannot be seen.
    pub is_open: bool,
}

#[derive(Clone, Debug)]
pub struct Source<'a> {
    pub alias: SmolStr,
    pub relation: Arc<Relation<'a>>,
}

#[derive(Debug, Default)]
pub struct Scope<'a> {
    pub ctes: Vec<Source<'a>>,
    pub sources: Vec<Source<'a>>,
    /// Sources that only a qualifier reaches, as `excluded`.
    pub qualified_only: Vec<Source<'a>>,
    /// Columns that USING made one.
    pub merged: Vec<SmolStr>,
    /// The names of its own result.
    pub outputs: Vec<SmolStr>,
    /// Some of its sources are written elsewhere.
    pub is_partial: bool,
    /// Its last CTE is recursive, and takes its columns from the branch that is being read.
    pub awaits_columns: bool,
}

impl<'a> Relation<'a> {
    pub fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn of(table: &'a Table) -> Self {
        Self { whole: vec![table], ..Self::default() }
    }

    pub fn of_names(names: impl IntoIterator<Item = SmolStr>) -> Self {
        Self { named: names.into_iter().map(|it| (it, None)).collect(), ..Self::default() }
    }

    pub fn extend(&mut self, other: &Self) {
        if self.named.len() + self.whole.len() > MAX_COLUMNS {
            self.is_open = true;
            return;
        }
        self.named.extend_from_slice(&other.named);
        self.whole.extend(&other.whole);
        self.is_open |= other.is_open;
    }

    /// An entry for each column of that name.
    pub fn find(&self, name: &str) -> Vec<Option<Origin<'a>>> {
        let named = self.named.iter().filter(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1);
        let stored = self.whole.iter().filter_map(|&table| {
            Some(Some(Origin { table, column: table.column(name)?, is_certain: true }))
        });
        named.chain(stored).collect()
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn scope(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("a statement opens a scope")
    }

    pub(super) fn source(&self, alias: &str) -> Option<Arc<Relation<'a>>> {
        let scopes = self.scopes.iter().rev();
        let mut all = scopes.flat_map(|it| it.sources.iter().chain(&it.qualified_only));
        Some(all.find(|it| it.alias.eq_ignore_ascii_case(alias))?.relation.clone())
    }

    /// Notes that the name at `at` is one of `found`, and tells which, unless that is in doubt.
    pub(super) fn note(
        &mut self,
        at: usize,
        found: &[Option<Origin<'a>>],
        is_certain: bool,
    ) -> Option<Origin<'a>> {
        let range = self.tokens.all[at].range;
        let as_sure = |it: Origin<'a>| Origin { is_certain: it.is_certain && is_certain, ..it };
        self.found.settled.push(range);
        for origin in found.iter().flatten().copied().map(as_sure) {
            self.found.mentions.push(Mention::of_column(origin, range));
        }
        found.first().copied().flatten().filter(|_| found.len() == 1 || is_certain).map(as_sure)
    }

    pub(super) fn column_of(&mut self, relation: &Relation<'a>, at: usize) -> Option<Origin<'a>> {
        let name = &self.tokens.all[at].name;
        let found = relation.find(name);
        if found.is_empty() && !relation.is_open {
            self.found.unknown_columns.insert(name.clone());
        }
        self.note(at, &found, found.len() == 1)
    }

    /// The name whose parts run from `first` to `last`.
    pub(super) fn column(&mut self, first: usize, last: usize) -> Option<Origin<'a>> {
        let tokens = self.tokens;
        if first == last {
            return self.unqualified(first);
        }
        if !tokens.is(last - 2, Kind::Name) {
            self.leave_loose(None, last);
            return None;
        }
        let qualifier = &tokens.all[last - 2].name;
        let Some(relation) = self.source(qualifier) else {
            self.leave_loose(Some(last - 2), last);
            return None;
        };
        self.qualifier(&relation, last - 2);
        tokens.is(last, Kind::Name).then(|| self.column_of(&relation, last))?
    }

    /// A table's own name before a column is a use of the table.
    fn qualifier(&mut self, relation: &Relation<'a>, at: usize) {
        let token = &self.tokens.all[at];
        let is_own = |table: &Table| table.bare_name().eq_ignore_ascii_case(&token.name);
        if let ([table], true) = (&relation.whole[..], relation.named.is_empty())
            && is_own(table)
            && self.found.unaliased.contains(&table.name)
        {
            self.found.mentions.push(Mention::of_table(table, token.range));
        }
    }

    fn leave_loose(&mut self, qualifier: Option<usize>, at: usize) {
        let named = |at: usize| (self.tokens.all[at].name.clone(), self.tokens.all[at].range);
        if self.tokens.is(at, Kind::Name) {
            let (name, range) = named(at);
            self.found.loose.push(Loose { qualifier: qualifier.map(named), name, range });
        }
    }

    fn unqualified(&mut self, at: usize) -> Option<Origin<'a>> {
        let name = &self.tokens.all[at].name;
        let is_it = |other: &SmolStr| other.eq_ignore_ascii_case(name);
        let (mut is_open, mut is_partial) = (false, false);
        for scope in self.scopes.iter().rev() {
            let found: Vec<_> =
                scope.sources.iter().flat_map(|it| it.relation.find(name)).collect();
            is_partial |= scope.is_partial;
            if !found.is_empty() {
                let is_one = found.len() == 1 || scope.merged.iter().any(is_it);
                return self.note(at, &found, is_one && !is_open && !is_partial);
            }
            if scope.outputs.iter().chain(scope.sources.iter().map(|it| &it.alias)).any(is_it) {
                return self.note(at, &[], false);
            }
            is_open |= scope.sources.iter().any(|it| it.relation.is_open);
        }
        if is_partial && !self.tokens.is_procedural {
            self.leave_loose(None, at);
        } else if !is_open && !self.tokens.is_procedural {
            self.found.unknown_columns.insert(name.clone());
        }
        None
    }
}
