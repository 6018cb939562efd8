//! `users::name`, and the bare names that `use users::dsl::*` brings.

use std::collections::HashSet;

use super::tokens::{Span, Tokens};
use crate::data::orm::flow::Import;
use crate::data::orm::{Access, Facts, Orm};

/// What only a column is asked, of all things with a lower-case name.
const OF_COLUMNS: &[&str] = &[
    "asc",
    "between",
    "desc",
    "eq",
    "eq_any",
    "ge",
    "gt",
    "ilike",
    "is_not_null",
    "is_null",
    "le",
    "like",
    "lt",
    "ne",
    "ne_all",
    "not_like",
    "nullable",
];
const TAKING_COLUMNS: &[&str] = &[
    "avg",
    "count",
    "count_distinct",
    "distinct_on",
    "excluded",
    "filter",
    "group_by",
    "max",
    "min",
    "on_conflict",
    "order",
    "order_by",
    "returning",
    "select",
    "sum",
    "then_order_by",
];
const TAKING_TABLES: &[&str] = &[
    "delete",
    "inner_join",
    "insert_into",
    "insert_or_ignore_into",
    "left_join",
    "replace_into",
    "update",
];
const OF_TABLES: &[&str] = &[
    "count",
    "filter",
    "find",
    "first",
    "inner_join",
    "into_boxed",
    "left_join",
    "limit",
    "load",
    "order",
    "order_by",
    "select",
];
const MOST_IMPORTS: usize = 512;

/// What the file's `use` declarations bring.
#[derive(Default)]
pub(super) struct Names<'a> {
    all: Vec<Used<'a>>,
    /// The types that come from this crate.
    pub types: Vec<Import>,
}

struct Used<'a> {
    /// `*` for a glob.
    local: &'a str,
    /// Without `dsl` and `columns`.
    path: Vec<&'a str>,
    is_from_table: bool,
    at: usize,
    scope: Span,
}

impl<'a> Names<'a> {
    pub fn of(tokens: &Tokens<'a>) -> Self {
        let (mut names, mut blocks) = (Self::default(), Vec::<Span>::new());
        for at in 0..tokens.len() {
            while blocks.pop_if(|it| it.end <= at).is_some() {}
            match tokens.text(at) {
                "{" => blocks.push(tokens.inside(at)),
                "use" => {
                    let scope = blocks.last().cloned().unwrap_or(0..tokens.len());
                    names.add(
                        tokens,
                        at + 1..tokens.find(at + 1..scope.end, &[";", "use"]),
                        &[],
                        &scope,
                    );
                }
                _ => {}
            }
        }
        names
    }

    fn add(&mut self, tokens: &Tokens<'a>, span: Span, outer: &[&'a str], scope: &Span) {
        let (mut path, mut alias, mut last) = (outer.to_vec(), None, span.start);
        for at in tokens.level(span) {
            match tokens.text(at) {
                "{" => {
                    if path.len() > outer.len() && path.len() < 16 {
                        tokens
                            .list(tokens.inside(at))
                            .into_iter()
                            .for_each(|it| self.add(tokens, it, &path, scope));
                    }
                    return;
                }
                "as" => {
                    alias = Some(tokens.name(at + 1));
                    break;
                }
                "::" | "self" => {}
                _ => {
                    path.push(tokens.name(at));
                    last = at;
                }
            }
        }
        let Some(local) = alias.or(path.last().copied()) else { return };
        if let ["crate" | "super", .., original] = path[..]
            && local.starts_with(char::is_uppercase)
        {
            self.types.push(Import {
                local: local.into(),
                original: original.into(),
                is_from_prisma: false,
            });
        }
        let is_inner = |it: &&str| matches!(*it, "dsl" | "columns");
        let is_from_table = match path[..] {
            ["diesel" | "diesel_async", ..] => return,
            [.., inner, _] if is_inner(&inner) => true,
            [.., "schema", _, last] => !is_inner(&last),
            _ => false,
        };
        path.retain(|it| !is_inner(it));
        if self.all.len() < MOST_IMPORTS && !local.starts_with(char::is_uppercase) {
            self.all.push(Used { local, path, is_from_table, at: last, scope: scope.clone() });
        }
    }

    fn at(&self, name: &str, at: usize) -> impl Iterator<Item = &Used<'a>> {
        self.all.iter().rev().filter(move |it| it.local == name && it.scope.contains(&at))
    }

    /// The table and the name of `users::name` or `users::dsl::name`, whose last name is here.
    fn qualified(&self, tokens: &Tokens<'a>, at: usize) -> Option<(&'a str, usize)> {
        let mut owner =
            at.checked_sub(2).filter(|it| tokens.text(it + 1) == "::" && tokens.is_word(*it))?;
        if matches!(tokens.text(owner), "dsl" | "columns") && tokens.before(owner, 1) == "::" {
            owner = owner.checked_sub(2)?;
        }
        let imported =
            self.at(tokens.name(owner), at).next().filter(|_| tokens.before(owner, 1) != "::");
        let table = imported.and_then(|it| it.path.last().copied()).unwrap_or(tokens.name(owner));
        (!table.starts_with(char::is_uppercase)).then_some((table, owner))
    }

    /// The table that an expression such as `users::table` or `users` names.
    pub fn table(&self, tokens: &Tokens<'a>, start: usize) -> &'a str {
        let last = tokens.path_end(start);
        let imported = || {
            self.at(tokens.name(last), last)
                .next()?
                .path
                .iter()
                .rev()
                .find(|it| **it != "table")
                .copied()
        };
        self.qualified(tokens, last).map(|it| it.0).or_else(imported).unwrap_or(tokens.name(last))
    }

    /// The column that a path which ends here names.
    pub fn column(&self, tokens: &Tokens<'a>, last: usize) -> &'a str {
        let imported =
            self.at(tokens.name(last), last).next().filter(|_| tokens.before(last, 1) != "::");
        imported.and_then(|it| it.path.last().copied()).unwrap_or(tokens.name(last))
    }
}

pub(super) fn read(tokens: &Tokens<'_>, names: &Names<'_>, facts: &mut Facts) {
    let mut access = |table: &str, column: Option<&str>, at| {
        facts.accesses.push(Access {
            orm: Orm::Diesel,
            model: table.into(),
            fields: Vec::from_iter(column.map(Into::into)),
            range: tokens.range(at),
            is_certain: true,
        });
    };
    for used in names.all.iter().filter(|it| it.is_from_table) {
        if let [.., table, column] = used.path[..] {
            access(table, Some(column), used.at);
        }
    }
    // The call that each open bracket belongs to, and the names that this function has bound.
    let (mut calls, mut locals, mut use_end) = (Vec::new(), HashSet::new(), 0);
    for at in 0..tokens.len() {
        let (before, after) = (tokens.before(at, 1), tokens.text(at + 1));
        match tokens.text(at) {
            "(" if before == "(" || before == "," => {
                calls.push(calls.last().copied().unwrap_or(""))
            }
            "(" | "[" | "{" => calls.push(before),
            ")" | "]" | "}" => drop(calls.pop()),
            "fn" => locals.clear(),
            "use" => use_end = tokens.find(at + 1..tokens.len(), &[";", "}", "use"]),
            "joinable" if after == "!" && tokens.text(at + 6) == "(" => {
                access(tokens.name(at + 3), Some(tokens.name(at + 7)), at + 7);
            }
            _ => {}
        }
        if !tokens.is_word(at)
            || tokens.is_type(at)
            || at < use_end
            || matches!(after, "::" | "(" | "!")
        {
            continue;
        }
        let name = tokens.name(at);
        if let Some((table, owner)) = names.qualified(tokens, at) {
            match name {
                "table" | "all_columns" | "star" => access(table, None, owner),
                _ if name == table && tokens.before(at, 2) == "dsl" => access(table, None, at),
                _ => access(table, Some(name), at),
            }
            continue;
        }
        if matches!(before, "let" | "mut" | "|" | "for") && after != "." {
            locals.insert(name);
        }
        if matches!(before, "." | "::") || locals.contains(name) {
            continue;
        }
        let asks = |methods: &[&str]| after == "." && methods.contains(&tokens.text(at + 2));
        let is_given_to = |all: &[&str]| {
            matches!(before, "(" | ",")
                && matches!(after, ")" | ",")
                && calls.last().is_some_and(|it| all.contains(it))
        };
        let is_column = asks(OF_COLUMNS) || is_given_to(TAKING_COLUMNS);
        let is_table = asks(OF_TABLES) || is_given_to(TAKING_TABLES);
        if !is_column && !is_table {
            continue;
        }
        for used in names.at(name, at).chain(names.at("*", at)).filter(|it| it.is_from_table) {
            let [.., table, last] = used.path[..] else { continue };
            let name = if last == "*" { name } else { last };
            if is_table && (name == table || name == "table") {
                access(table, None, at);
            } else if is_column {
                access(table, Some(name), at);
            }
        }
    }
}
