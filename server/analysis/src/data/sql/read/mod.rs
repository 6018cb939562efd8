//! Reads queries by their clauses and scopes. It asks for no valid whole, since programs write
//! queries in parts and with holes, and it counts what does not fit, which tells SQL from prose.

mod change;
mod expression;
mod from;
mod scope;
mod select;

use std::collections::HashSet;

use forewarn_base::TextRange;
use scope::Scope;
pub use scope::{Origin, Relation, Source};
use smol_str::SmolStr;

use super::tokens::{Kind, Span, Tokens};
use super::words::Words;
use crate::data::{Table, Tables};

const MAX_DEPTH: usize = 48;

/// Statements that may hold a query.
static WRAPPERS: Words = Words::new("create explain prepare declare begin");
static WITHOUT_USES: Words = Words::new("alter drop grant revoke comment commit pragma show do");

#[derive(Clone, Copy, Debug)]
pub struct Mention<'a> {
    pub table: &'a Table,
    pub column: Option<&'a SmolStr>,
    pub range: TextRange,
    pub is_certain: bool,
}

/// A column whose table the text does not tell.
#[derive(Debug)]
pub struct Loose {
    pub qualifier: Option<(SmolStr, TextRange)>,
    pub name: SmolStr,
    pub range: TextRange,
}

#[derive(Debug)]
pub struct Insertion<'a> {
    pub table: &'a Table,
    pub columns: Vec<SmolStr>,
    pub is_open: bool,
    pub range: TextRange,
}

/// What one statement says. Ranges are in its text.
#[derive(Debug, Default)]
pub struct Reading<'a> {
    pub mentions: Vec<Mention<'a>>,
    pub inserts: Vec<Insertion<'a>>,
    pub loose: Vec<Loose>,
    /// Names whose meaning is known, be it no stored column.
    pub settled: Vec<TextRange>,
    pub aliases: Vec<Source<'a>>,
    pub result: Relation<'a>,
    /// The table that it creates, which hides the schema's.
    pub created: Option<SmolStr>,
    pub unknown_columns: HashSet<SmolStr>,
    pub unknown_tables: HashSet<SmolStr>,
    /// A table was matched though its schema is not known to be the same.
    pub has_guessed_table: bool,
    /// A table is spelled as a class is, as in JPQL.
    pub has_class_name: bool,
    pub length: usize,
    /// How many tokens stand where SQL has no place for them.
    pub misfits: usize,
    unaliased: HashSet<SmolStr>,
    lacks_ctes: bool,
}

struct Reader<'a, 't> {
    tokens: &'t Tokens,
    tables: &'a Tables,
    scopes: Vec<Scope<'a>>,
    depth: usize,
    found: Reading<'a>,
}

impl<'a> Mention<'a> {
    pub fn of_table(table: &'a Table, range: TextRange) -> Self {
        Self { table, column: None, range, is_certain: true }
    }

    pub fn of_column(origin: Origin<'a>, range: TextRange) -> Self {
        let Origin { table, column, is_certain } = origin;
        Self { table, column: Some(column), range, is_certain }
    }
}

pub fn statements<'a>(tokens: &Tokens, tables: &'a Tables) -> Vec<Reading<'a>> {
    let ends = |at| tokens.key(at) == ";" || (tokens.is_procedural && tokens.key(at) == "loop");
    let read = |span: Span| {
        let found = Reading { length: span.len(), ..Reading::default() };
        let mut reader = Reader { tokens, tables, scopes: vec![Scope::default()], depth: 0, found };
        reader.statement(span);
        reader.found
    };
    tokens.split(0..tokens.all.len(), ends).into_iter().map(read).collect()
}

impl<'a> Reader<'a, '_> {
    fn statement(&mut self, span: Span) {
        let tokens = self.tokens;
        let Some(first) = span.clone().find(|&at| !tokens.is(at, Kind::Hole)) else { return };
        self.found.lacks_ctes = first > span.start;
        let key = tokens.key(first);
        if self.starts_query(first) {
            self.found.result = self.query(first..span.end);
        } else if matches!(key, "truncate" | "lock" | "refresh" | "copy") {
            self.command(first..span.end);
        } else if WRAPPERS.has(key) || tokens.is_procedural {
            self.wrapper(first..span.end);
        } else if !WITHOUT_USES.has(key) {
            self.found.lacks_ctes = true;
            self.scope().is_partial = true;
            self.query(span);
        }
    }

    fn wrapper(&mut self, span: Span) {
        let tokens = self.tokens;
        if tokens.key(span.start) == "create"
            && let Some(at) = span.clone().take(4).find(|&at| tokens.key(at) == "table")
        {
            let name = if tokens.key(at + 1) == "if" { at + 4 } else { at + 1 };
            self.found.created = tokens.all.get(tokens.last_part(name)).map(|it| it.name.clone());
        }
        for at in tokens.outer(span.clone()) {
            if self.starts_query(at) && tokens.key(at) == "(" {
                self.query(tokens.inside(at));
            } else if self.starts_query(at) {
                self.query(at..span.end);
                return;
            }
        }
    }

    fn starts_query(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let brackets = (at..at + MAX_DEPTH).take_while(|&it| tokens.key(it) == "(").count();
        let at = at + brackets;
        let soon = |key, reach| {
            tokens.outer(at + 2..usize::MAX).take(reach).any(|it| tokens.key(it) == key)
        };
        match tokens.key(at) {
            "select" => true,
            "perform" => tokens.is_procedural,
            "insert" | "replace" | "merge" => {
                tokens.key(at + 1) == "into" || (tokens.key(at) == "insert" && soon("into", 2))
            }
            "delete" => tokens.key(at + 1) == "from" || soon("from", 1),
            "update" => {
                !matches!(tokens.key(at + 1), "set" | "of" | "on")
                    && (soon("set", 6) || soon("join", 4) || tokens.is(at + 2, Kind::Hole))
            }
            "with" => soon("as", 3) || tokens.is(at + 1, Kind::Hole),
            _ => false,
        }
    }

    /// What is nested too deep is left unread.
    fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            return T::default();
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn scoped<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = self.nested(read);
        self.scopes.pop();
        result
    }

    fn query(&mut self, span: Span) -> Relation<'a> {
        self.scoped(|this| {
            let body = this.ctes(span.clone())..span.end;
            match this.tokens.key(body.start) {
                _ if body.is_empty() => Relation::open(),
                "insert" | "replace" if this.starts_query(body.start) => this.insert(body),
                "merge" if this.starts_query(body.start) => this.merge(body),
                _ => this.set_operation(body),
            }
        })
    }

    /// Reads `WITH a AS (…), b AS (…)`, or a part of it, and tells where the rest starts.
    fn ctes(&mut self, span: Span) -> usize {
        let tokens = self.tokens;
        let is_whole = tokens.key(span.start) == "with";
        let (mut at, mut rest) = (span.start + usize::from(is_whole), span.start);
        let is_recursive = tokens.key(at) == "recursive";
        at += usize::from(is_recursive);
        while at < span.end {
            if tokens.key(at) == "," || tokens.is(at, Kind::Hole) && tokens.key(at + 1) != "as" {
                self.found.lacks_ctes |= tokens.is(at, Kind::Hole);
                at += 1;
                rest = if is_whole || rest > span.start { at } else { rest };
                continue;
            }
            let has_names = tokens.key(at + 1) == "(";
            let keyword = if has_names { tokens.after(at + 1) } else { at + 1 };
            let body = (keyword + 1..span.end)
                .find(|&it| !matches!(tokens.key(it), "not" | "materialized"))
                .filter(|&it| tokens.key(keyword) == "as" && tokens.key(it) == "(");
            let Some(body) = body else { break };
            let alias = tokens.all[at].name.clone();
            if is_recursive {
                let relation = if has_names { self.names(at + 1) } else { Relation::open() };
                self.scope().ctes.push(Source { alias: alias.clone(), relation: relation.into() });
            }
            self.scope().awaits_columns = is_recursive && !has_names;
            let result = self.query(tokens.inside(body));
            self.scope().awaits_columns = false;
            let relation = if has_names { self.names(at + 1) } else { result };
            self.scope().ctes.push(Source { alias, relation: relation.into() });
            at = tokens.after(body);
            rest = at;
        }
        rest
    }

    /// The columns that `(a, b int)` declares.
    fn names(&self, open: usize) -> Relation<'a> {
        let items = self.tokens.list(self.tokens.inside(open));
        Relation::of_names(items.into_iter().map(|it| self.tokens.all[it.start].name.clone()))
    }
}
