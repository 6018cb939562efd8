//! Statements that write: INSERT, MERGE, the SET of an UPDATE, and commands on whole tables.

use std::sync::Arc;

use forewarn_base::Dialect;

use super::{Insertion, Reader, Relation, Source};
use crate::data::Table;
use crate::data::sql::tokens::{Kind, Span};
use crate::data::sql::words::Words;

static BEFORE_TABLES: Words = Words::new("table tables only materialized view concurrently");
static OPTIONS: Words =
    Words::new("restart continue identity cascade restrict in read write with nowait");

impl<'a> Reader<'a, '_> {
    /// Reads `INTO name AS alias`: the table, the index of its name, and where the rest starts.
    fn target(&mut self, span: Span) -> Option<(Option<&'a Table>, usize, usize)> {
        let tokens = self.tokens;
        let first = span.clone().find(|&at| tokens.key(at) == "into")? + 1;
        let last = Some(tokens.last_part(first)).filter(|&it| it < span.end)?;
        let table = self.table(first, last);
        let has_alias = tokens.key(last + 1) == "as" || tokens.key(span.start) == "merge";
        let (alias, rest) = self.alias(last + 1..if has_alias { span.end } else { last });
        self.bind(alias, last, table.map_or_else(Relation::open, Relation::of).into());
        Some((table, last, rest))
    }

    pub(super) fn insert(&mut self, span: Span) -> Relation<'a> {
        let tokens = self.tokens;
        let Some((table, name, start)) = self.target(span.clone()) else { return Relation::open() };
        let find =
            |wanted: &dyn Fn(usize) -> bool| tokens.outer(start..span.end).find(|&at| wanted(at));
        let returning = find(&|at| tokens.key(at) == "returning").unwrap_or(span.end);
        let is_conflict =
            |at| tokens.key(at) == "on" && matches!(tokens.key(at + 1), "conflict" | "duplicate");
        let conflict = find(&is_conflict).unwrap_or(returning).min(returning);
        self.rows(table, name, start..conflict);
        self.conflict(conflict..returning);
        self.outputs(returning + 1..span.end)
    }

    /// Reads `(columns) VALUES …` and its other forms.
    fn rows(&mut self, table: Option<&'a Table>, name: usize, mut span: Span) {
        let tokens = self.tokens;
        let has_list = tokens.key(span.start) == "(" && !self.starts_query(span.start);
        let mut items = Vec::new();
        if has_list {
            items = tokens.list(tokens.inside(span.start));
            span.start = tokens.after(span.start);
        }
        span.start += if tokens.key(span.start) == "overriding" { 3 } else { 0 };
        let key = tokens.key(span.start);
        let mut is_open =
            if has_list { tokens.key(span.start - 1) != ")" && span.is_empty() } else { true };
        match key {
            "set" => {
                items = tokens.list(span.start + 1..span.end);
                is_open = items.iter().any(|it| tokens.key(it.start + 1) != "=");
                self.assignments(span.start + 1..span.end);
            }
            "default" => is_open = false,
            _ if span.is_empty() || tokens.is(span.start, Kind::Hole) => {}
            "values" | "value" => self.beside_target(|this| this.subqueries(span)),
            _ if self.starts_query(span.start) => self.beside_target(|this| drop(this.query(span))),
            _ => self.found.misfits += span.len() + 1,
        }
        if has_list {
            is_open |= items.iter().flat_map(Span::clone).any(|at| tokens.is(at, Kind::Hole));
            self.targets(&items);
        }
        let Some(table) = table else { return };
        let written = items.iter().map(|it| &tokens.all[it.start].name).filter(|it| !it.is_empty());
        let columns = written.map(|it| table.column(it).unwrap_or(it).clone()).collect();
        let range = tokens.all[name].range;
        self.found.inserts.push(Insertion { table, columns, is_open, range });
    }

    /// What gives the rows does not see the table that takes them.
    fn beside_target(&mut self, read: impl FnOnce(&mut Self)) {
        let target = self.scope().sources.remove(0);
        read(self);
        self.scope().sources.insert(0, target);
    }

    fn written_table(&mut self) -> Option<Arc<Relation<'a>>> {
        let scope = self.scope();
        let first = &scope.sources.first()?.relation;
        (!first.is_open || !scope.is_partial).then(|| first.clone())
    }

    fn targets(&mut self, items: &[Span]) {
        let Some(target) = self.written_table() else { return };
        for at in items.iter().flat_map(Span::clone).filter(|&at| self.tokens.is(at, Kind::Name)) {
            self.column_of(&target, at);
        }
    }

    pub(super) fn assignments(&mut self, span: Span) {
        let tokens = self.tokens;
        // MySQL can update any of the joined tables.
        let is_mysql = self.tables.dialect.is_some_and(Dialect::is_mysql_family);
        let target = self.written_table().filter(|_| !is_mysql);
        for mut item in tokens.list(span) {
            item.start += usize::from(tokens.is(item.start, Kind::Hole) && item.len() > 2);
            let is_plain = tokens.is(item.start, Kind::Name) && tokens.key(item.start + 1) != ".";
            if let (Some(target), true) = (&target, is_plain) {
                self.column_of(target, item.start);
                item.start += 1;
            } else if target.is_some() && tokens.key(item.start) == "(" {
                self.targets(&tokens.list(tokens.inside(item.start)));
                item.start = tokens.after(item.start);
            }
            self.expression(item);
        }
    }

    /// Reads `ON CONFLICT …` or `ON DUPLICATE KEY UPDATE …`.
    pub(super) fn conflict(&mut self, span: Span) {
        let tokens = self.tokens;
        if let Some(relation) = self.written_table() {
            let proposed = ["excluded", "new"]
                .map(|it| Source { alias: it.into(), relation: relation.clone() });
            self.scope().qualified_only.extend(proposed);
        }
        let starts = |at| matches!(tokens.key(at), "conflict" | "do" | "update" | "set" | "where");
        for part in tokens.split(span, starts) {
            match tokens.key(part.start.wrapping_sub(1)) {
                "conflict" => self.subqueries(part),
                "update" | "set" => self.assignments(part),
                "where" => self.expression(part),
                _ => {}
            }
        }
    }

    pub(super) fn merge(&mut self, span: Span) -> Relation<'a> {
        let tokens = self.tokens;
        let Some((table, name, start)) = self.target(span.clone()) else { return Relation::open() };
        let starts = |at| match tokens.key(at) {
            "when" => tokens.key(at + 1) == "matched" || tokens.key(at + 2) == "matched",
            "then" => matches!(tokens.key(at + 1), "update" | "insert" | "delete" | "do"),
            key => key == "returning",
        };
        let mut result = Relation::default();
        for part in tokens.split(start..span.end, starts) {
            match (tokens.key(part.start - 1), tokens.key(part.start)) {
                ("returning", _) => result = self.outputs(part),
                ("when", _) => {
                    let condition = part.clone().find(|&at| tokens.key(at) == "and");
                    self.expression(condition.unwrap_or(part.end)..part.end);
                }
                ("then", "update") => self.assignments(part.start + 2..part.end),
                ("then", "insert") => self.rows(table, name, part.start + 1..part.end),
                (_, "using") => self.sources(part.start + 1..part.end),
                _ => {}
            }
        }
        result
    }

    /// TRUNCATE, LOCK, REFRESH and COPY.
    pub(super) fn command(&mut self, span: Span) {
        let tokens = self.tokens;
        let verb = tokens.key(span.start);
        let Some(start) = span.clone().skip(1).find(|&at| !BEFORE_TABLES.has(tokens.key(at)))
        else {
            return;
        };
        if verb == "copy" && tokens.key(start) == "(" {
            return self.subqueries(start..start + 1);
        }
        if matches!(verb, "lock" | "refresh") && start == span.start + 1 {
            return;
        }
        let items = if verb == "copy" {
            Vec::from_iter(Some(start..span.end))
        } else {
            tokens.list(start..span.end)
        };
        for item in items {
            let last = tokens.last_part(item.start);
            let has_list = tokens.key(last + 1) == "(";
            let rest = if has_list { tokens.after(last + 1) } else { last + 1 };
            let fits = match verb {
                "copy" => matches!(tokens.key(rest), "from" | "to"),
                _ => rest == item.end || OPTIONS.has(tokens.key(rest)),
            };
            let Some(table) = fits.then(|| self.table(item.start, last)).flatten() else {
                continue;
            };
            self.bind(None, last, Relation::of(table).into());
            if has_list && tokens.key(rest) == "from" {
                self.rows(Some(table), last, last + 1..rest);
            } else if has_list {
                self.targets(&tokens.list(tokens.inside(last + 1)));
            }
        }
    }
}
