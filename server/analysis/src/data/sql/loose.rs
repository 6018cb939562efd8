//! Columns whose own text does not tell their table: those in fragments, and keys of rows.

use std::collections::{BTreeMap, HashMap, HashSet};

use forewarn_base::TextRange;

use super::Facts;
use super::matching::{Statement, Trust};
use super::read::{Loose, Mention, Origin, Relation};
use super::shape::Shape;
use crate::data::{Table, Tables};

/// A name that could be in more tables says too little to be listed.
const MAX_GUESSES: usize = 3;
/// How many statements before and after a fragment may be the one that it belongs to.
const REACH: usize = 4;

pub struct Project<'a> {
    tables: &'a Tables,
    /// The tables that each alias stands for in some query.
    aliases: HashMap<String, BTreeMap<&'a str, &'a Table>>,
}

struct File<'a, 's> {
    project: &'s Project<'a>,
    aliases: HashMap<String, Vec<(&'s Relation<'a>, Trust)>>,
    /// Those that name a table, by where they first do.
    whole: Vec<(usize, &'s Statement<'a>)>,
    /// For an alias that only other files bind, the tables that suit this file's names best.
    borrowed: HashMap<String, Vec<&'a Table>>,
}

/// The tables that have the most of these names, if that is most of them.
fn best_suited<'a>(
    tables: impl Iterator<Item = &'a Table>,
    names: &HashSet<&str>,
) -> Vec<&'a Table> {
    let count = |table: &Table| names.iter().filter(|it| table.column(it).is_some()).count();
    let counted: Vec<_> = tables.map(|it| (it, count(it))).collect();
    let most = counted.iter().map(|it| it.1).max().unwrap_or(0);
    let suited = counted.into_iter().filter(|it| it.1 == most && most * 3 >= names.len() * 2);
    suited.map(|it| it.0).collect()
}

fn guesses<'a>(
    tables: impl Iterator<Item = &'a Table>,
    name: &str,
    most: usize,
) -> Vec<Origin<'a>> {
    let found = tables
        .filter_map(|table| Some(Origin { table, column: table.column(name)?, is_certain: false }));
    Some(distinct(found)).filter(|it| it.len() <= most).unwrap_or_default()
}

fn distinct<'a>(origins: impl Iterator<Item = Origin<'a>>) -> Vec<Origin<'a>> {
    let mut all: Vec<Origin<'a>> = origins.collect();
    all.sort_by_key(|it| (&it.table.name, !it.is_certain));
    all.dedup_by_key(|it| &it.table.name);
    all
}

impl<'a> Project<'a> {
    pub fn of<'s>(statements: impl Iterator<Item = &'s Statement<'a>>, tables: &'a Tables) -> Self
    where
        'a: 's,
    {
        let mut aliases: HashMap<String, BTreeMap<&str, &Table>> = HashMap::new();
        for source in
            statements.filter(|it| it.trust == Trust::Certain).flat_map(|it| &it.reading.aliases)
        {
            let named = source.relation.whole.iter().map(|&it| (it.name.as_str(), it));
            aliases.entry(source.alias.to_lowercase()).or_default().extend(named);
        }
        Self { tables, aliases }
    }
}

impl<'a, 's> File<'a, 's> {
    fn new(statements: &'s [Statement<'a>], project: &'s Project<'a>) -> Self {
        let (mut aliases, mut whole) = (HashMap::<String, Vec<_>>::new(), Vec::new());
        for it in statements {
            for source in &it.reading.aliases {
                aliases
                    .entry(source.alias.to_lowercase())
                    .or_default()
                    .push((&*source.relation, it.trust));
            }
            let first =
                it.reading.mentions.iter().find_map(|mention| it.query.place(mention.range));
            whole.extend(first.filter(|_| it.trust > Trust::Foreign).map(|at| (at.start, it)));
        }
        whole.sort_by_key(|it| it.0);
        let mut names = HashMap::<String, HashSet<&str>>::new();
        let trusted = statements.iter().filter(|it| it.trust == Trust::Certain);
        for loose in trusted.flat_map(|it| &it.reading.loose) {
            if let Some((qualifier, _)) = &loose.qualifier {
                names.entry(qualifier.to_lowercase()).or_default().insert(&loose.name);
            }
        }
        let borrow = |(alias, names): (String, HashSet<&str>)| {
            let tables = best_suited(project.aliases.get(&alias)?.values().copied(), &names);
            Some((alias, tables))
        };
        Self { project, aliases, whole, borrowed: names.into_iter().filter_map(borrow).collect() }
    }

    fn qualified(&self, qualifier: &str, name: &str, shape: Shape) -> Vec<Origin<'a>> {
        let lower = qualifier.to_lowercase();
        if let Some(bound) = self.aliases.get(&lower) {
            let ours = bound.iter().filter(|it| it.1 > Trust::Foreign);
            let found = distinct(ours.flat_map(|it| it.0.find(name)).flatten());
            let is_sure = |(relation, trust): &(&Relation<'a>, Trust)| {
                *trust == Trust::Certain && !(relation.is_open && relation.find(name).is_empty())
            };
            let is_certain = found.len() == 1 && bound.iter().all(is_sure);
            return found
                .into_iter()
                .map(|it| Origin { is_certain: it.is_certain && is_certain, ..it })
                .collect();
        }
        if let Some(table) = self.project.tables.get(qualifier) {
            let column = table.column(name).filter(|_| shape > Shape::Name);
            return Vec::from_iter(column.map(|column| Origin { table, column, is_certain: true }));
        }
        guesses(self.borrowed.get(&lower).into_iter().flatten().copied(), name, MAX_GUESSES)
    }

    /// Of the nearest query that has such a column, or else of the only table that has.
    fn unqualified(&self, name: &str, at: usize, beside: &[Loose]) -> Vec<Origin<'a>> {
        let next = self.whole.partition_point(|it| it.0 <= at);
        let mut near =
            self.whole[next.saturating_sub(REACH)..self.whole.len().min(next + REACH)].to_vec();
        near.sort_by_key(|it| it.0.abs_diff(at));
        let in_query = |(_, it): (usize, &Statement<'a>)| {
            let tables = it.reading.mentions.iter().filter(|it| it.column.is_none());
            Some(guesses(tables.map(|it| it.table), name, MAX_GUESSES)).filter(|it| !it.is_empty())
        };
        near.into_iter().find_map(in_query).unwrap_or_else(|| {
            let mut only = guesses(self.project.tables.iter(), name, 1);
            let others = beside.iter().filter(|it| it.qualifier.is_none());
            only.retain(|origin| others.clone().all(|it| origin.table.column(&it.name).is_some()));
            only
        })
    }

    fn loose(&self, statement: &Statement<'a>, loose: &Loose, at: usize) -> Vec<Mention<'a>> {
        let shape = statement.query.shape;
        let origins = match &loose.qualifier {
            Some((qualifier, _)) => self.qualified(qualifier, &loose.name, shape),
            None if statement.trust == Trust::Certain && shape > Shape::Name => {
                self.unqualified(&loose.name, at, &statement.reading.loose)
            }
            None => Vec::new(),
        };
        let mut all = Vec::new();
        for origin in origins {
            all.push(Mention::of_column(origin, loose.range));
            let own =
                loose.qualifier.as_ref().filter(|it| it.0.eq_ignore_ascii_case(&origin.table.name));
            all.extend(own.map(|it| Mention {
                is_certain: origin.is_certain,
                ..Mention::of_table(origin.table, it.1)
            }));
        }
        all
    }

    /// A column in the result of the query just before it.
    fn row_key(&self, name: &str, range: TextRange) -> Option<Mention<'a>> {
        let before = &self.whole[..self.whole.partition_point(|it| it.0 <= range.start)];
        let mut results = before.iter().rev().take(2).map(|it| it.1.reading.result.find(name));
        let origin = results.find(|it| !it.is_empty())?[0]?;
        Some(Mention::of_column(Origin { is_certain: false, ..origin }, range))
    }
}

/// With their ranges in the file.
pub fn mentions<'a>(
    facts: &Facts,
    statements: &[Statement<'a>],
    project: &Project<'a>,
) -> Vec<Mention<'a>> {
    let file = File::new(statements, project);
    // A fragment is read alone, and again in each query that it is spliced into.
    let settled: HashSet<TextRange> = statements
        .iter()
        .flat_map(|it| it.reading.settled.iter().filter_map(|range| it.query.place(*range)))
        .collect();
    let mut all = Vec::new();
    for statement in statements.iter().filter(|it| it.trust > Trust::Foreign) {
        for loose in &statement.reading.loose {
            if let Some(at) = statement.query.place(loose.range).filter(|it| !settled.contains(it))
            {
                let found = file.loose(statement, loose, at.start);
                all.extend(found.into_iter().filter_map(|it| statement.placed(it)));
            }
        }
    }
    all.extend(facts.row_keys.iter().filter_map(|(name, range)| file.row_key(name, *range)));
    all
}
