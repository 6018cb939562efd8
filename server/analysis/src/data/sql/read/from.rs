//! The sources of rows: tables, subqueries and functions, and how they are joined.

use std::sync::Arc;

use forewarn_base::Dialect;
use smol_str::SmolStr;

use super::{Mention, Reader, Relation, Source};
use crate::data::Table;
use crate::data::sql::tokens::{Kind, Span};
use crate::data::sql::words::Words;

static JOINS: Words = Words::new("join inner left right full cross natural outer straight_join");
static NO_ALIASES: Words = Words::new(
    "on using with use force ignore indexed not tablesample partition as and or when values \
     select default overriding set returning",
);
/// Functions whose one column takes their alias.
static SCALARS: Words =
    Words::new("unnest generate_series generate_subscripts regexp_split_to_table string_to_table");
static CATALOGS: Words = Words::new("information_schema pg_catalog performance_schema dual");

impl<'a> Reader<'a, '_> {
    pub(super) fn starts_join(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let mut words = (at..at + 4).map(|it| tokens.key(it)).take_while(|it| JOINS.has(it));
        words.any(|it| it.ends_with("join"))
    }

    pub(super) fn sources(&mut self, span: Span) {
        let tokens = self.tokens;
        let (mut at, mut is_due) = (span.start, true);
        while at < span.end {
            let (key, mut next) = (tokens.key(at), tokens.after(at));
            match key {
                _ if key == "," || self.starts_join(at) => is_due = true,
                "lateral" | "only" | "ignore" | "low_priority" if is_due => {}
                // SQLite's UPDATE OR REPLACE.
                "or" if is_due => next += 1,
                "on" | "and" => {
                    let mut rest = tokens.outer(next..span.end);
                    let end = rest.find(|&it| tokens.key(it) == "," || self.starts_join(it));
                    self.expression(next..end.unwrap_or(span.end));
                    next = end.unwrap_or(span.end);
                }
                "using" if tokens.key(next) == "(" && !self.starts_query(next) => {
                    self.using(next);
                    next = tokens.after(next);
                }
                "using" => is_due = true,
                _ if is_due => (next, is_due) = (self.source_at(at..span.end), false),
                "use" | "force" | "ignore" | "indexed" | "tablesample" => next += 2,
                _ => {
                    let fits = key == "(" || tokens.is(at, Kind::Hole);
                    self.found.misfits += usize::from(!fits);
                }
            }
            at = next;
        }
        self.scope().is_partial |= is_due;
    }

    /// Each name is a column on both sides of the join.
    fn using(&mut self, open: usize) {
        for item in self.tokens.list(self.tokens.inside(open)) {
            let name = &self.tokens.all[item.start].name;
            let scope = self.scope();
            let found: Vec<_> =
                scope.sources.iter().flat_map(|it| it.relation.find(name)).collect();
            scope.merged.push(name.clone());
            self.note(item.start, &found, true);
        }
    }

    /// Reads the source that `span` starts with, and tells where it ends.
    fn source_at(&mut self, span: Span) -> usize {
        let (tokens, at) = (self.tokens, span.start);
        let last = tokens.last_part(at);
        let mut next = tokens.after(last);
        let is_call = tokens.is(last, Kind::Name) && tokens.key(next) == "(";
        let is_query = |it| self.starts_query(it) || tokens.key(it) == "values";
        let is_joined = || tokens.outer(tokens.inside(at)).any(|it| self.starts_join(it));
        let mut relation = if tokens.key(at) == "(" {
            if tokens.key(at + 1) == "(" && is_joined() || !is_query(at + 1) && is_joined() {
                self.nested(|this| this.sources(tokens.inside(at)));
                return next;
            }
            self.derived(at).into()
        } else if is_call {
            self.expression(tokens.inside(next));
            next = tokens.after(next);
            next += if tokens.key(next + 1) == "ordinality" { 2 } else { 0 };
            Relation::open().into()
        } else {
            self.relation(at, last)
        };
        let (alias, after) = self.alias(next..span.end);
        next = after;
        if alias.is_some() && tokens.key(next) == "(" {
            (relation, next) = (self.names(next).into(), tokens.after(next));
        } else if is_call && SCALARS.has(tokens.key(last)) {
            relation = Relation::of_names(alias.clone()).into();
        } else if is_call && tokens.key(last).starts_with("json") {
            let names = Relation::of_names(["key".into(), "value".into()]);
            relation = Relation { is_open: true, ..names }.into();
        }
        self.bind(alias, last, relation);
        next
    }

    fn derived(&mut self, open: usize) -> Relation<'a> {
        let is_lateral = self.tokens.key(open.wrapping_sub(1)) == "lateral";
        let hidden = (!is_lateral).then(|| std::mem::take(&mut self.scope().sources));
        let result = self.query(self.tokens.inside(open));
        self.scope().sources.extend(hidden.into_iter().flatten());
        result
    }

    /// The alias that `span` starts with, if any, and where the rest starts.
    pub(super) fn alias(&self, span: Span) -> (Option<SmolStr>, usize) {
        let tokens = self.tokens;
        let is_told = tokens.key(span.start) == "as";
        let at = span.start + usize::from(is_told);
        let is_word = tokens.is(at, Kind::Name) && !NO_ALIASES.has(tokens.key(at));
        if at < span.end && (is_told || is_word && !self.starts_join(at)) {
            (Some(tokens.all[at].name.clone()), at + 1)
        } else {
            (None, span.start)
        }
    }

    /// Brings a source into scope, under its alias or else the name at `name`.
    pub(super) fn bind(&mut self, alias: Option<SmolStr>, name: usize, it: Arc<Relation<'a>>) {
        if alias.is_none() {
            self.found.unaliased.extend(it.whole.first().map(|table| table.name.clone()));
        }
        let alias = alias.unwrap_or_else(|| self.tokens.all[name].name.clone());
        let source = Source { alias, relation: it };
        self.found.aliases.push(source.clone());
        self.scope().sources.push(source);
    }

    fn relation(&mut self, first: usize, last: usize) -> Arc<Relation<'a>> {
        let name = &self.tokens.all[last].name;
        let mut ctes = self.scopes.iter().rev().flat_map(|it| it.ctes.iter().rev());
        if first == last
            && !name.is_empty()
            && let Some(cte) = ctes.find(|it| it.alias.eq_ignore_ascii_case(name))
        {
            return cte.relation.clone();
        }
        self.table(first, last).map_or_else(Relation::open, Relation::of).into()
    }

    /// Notes a use of the table whose name's parts run from `first` to `last`.
    pub(super) fn table(&mut self, first: usize, last: usize) -> Option<&'a Table> {
        let (tokens, tables) = (self.tokens, self.tables);
        if !tokens.is(last, Kind::Name) {
            self.scope().is_partial = true;
            return None;
        }
        let token = &tokens.all[last];
        let name = token.name.as_str();
        let schema = (first < last).then(|| tokens.all[last - 2].name.to_lowercase());
        let (exact, guess) = match schema.as_deref() {
            None if tables.get(name).is_none() => (None, tables.in_other_schema(name)),
            None | Some("public" | "main") => (tables.get(name), None),
            Some("") => (None, tables.get(name).or_else(|| tables.in_other_schema(name))),
            Some(schema) => {
                // MySQL's schema is the database, whose name no migration tells.
                let is_mysql = tables.dialect.is_some_and(Dialect::is_mysql_family);
                let guess = tables.get(name).filter(|_| is_mysql && !CATALOGS.has(schema));
                (tables.get(&format!("{schema}.{name}")), guess)
            }
        };
        let Some(table) = exact.or(guess) else {
            let is_builtin = CATALOGS.has(schema.as_deref().unwrap_or(tokens.key(last)))
                || ["pg_", "sqlite_"].iter().any(|it| name.starts_with(it));
            if !is_builtin && !self.found.lacks_ctes {
                self.found.unknown_tables.insert(token.name.clone());
            }
            return None;
        };
        self.found.has_guessed_table |= exact.is_none();
        self.found.has_class_name |= table.bare_name() != name
            && name.starts_with(char::is_uppercase)
            && name.contains(char::is_lowercase);
        self.found.mentions.push(Mention::of_table(table, token.range));
        Some(table)
    }
}
