//! The clauses of SELECT, which UPDATE, DELETE and fragments share.

use super::{Reader, Relation};
use crate::data::sql::tokens::{Kind, Span};
use crate::data::sql::words::Words;

static MODIFIERS: Words = Words::new(
    "distinct all distinctrow straight_join sql_calc_found_rows sql_no_cache high_priority",
);
static DIRECTIONS: Words = Words::new("asc desc nulls");

impl<'a, 't> Reader<'a, 't> {
    pub(super) fn set_operation(&mut self, span: Span) -> Relation<'a> {
        let tokens = self.tokens;
        let is_operator = |at| matches!(tokens.key(at), "union" | "intersect" | "except");
        let mut result: Option<Relation<'a>> = None;
        for mut branch in tokens.split(span, is_operator) {
            branch.start += usize::from(matches!(tokens.key(branch.start), "all" | "distinct"));
            let own = self.scoped(|this| this.branch(branch, result.as_ref()));
            if let [.., outer, _] = &mut self.scopes[..]
                && std::mem::take(&mut outer.awaits_columns)
                && let Some(cte) = outer.ctes.last_mut()
            {
                cte.relation = own.clone().into();
            }
            result.get_or_insert(own);
        }
        result.unwrap_or_else(Relation::open)
    }

    /// Each with the keyword that starts it, which is empty for what comes before any.
    fn clauses(&self, span: Span) -> Vec<(&'t str, Span)> {
        let tokens = self.tokens;
        let mut clauses = vec![("", span.clone())];
        for at in tokens.outer(span.clone()) {
            let (key, next) = (tokens.key(at), tokens.key(at + 1));
            let current = clauses[clauses.len() - 1].0;
            let (key, length) = match key {
                "update" | "delete" | "perform" if at == span.start => (key, 1),
                "values" if at == span.start => (key, 1),
                "from" if tokens.key(at.wrapping_sub(1)) != "distinct" => (key, 1),
                "select" | "where" | "having" | "limit" | "offset" | "into" | "returning" => {
                    (key, 1)
                }
                "set" if matches!(current, "update" | "") => (key, 1),
                "window" if tokens.key(at + 2) == "as" => (key, 1),
                "group" | "order" if next == "by" => (key, 2),
                "fetch" if matches!(next, "first" | "next") => (key, 1),
                "for" if matches!(next, "update" | "share" | "no" | "key") => (key, 1),
                "lock" if next == "in" => ("for", 1),
                "on" if matches!(next, "conflict" | "duplicate") => ("conflict", 0),
                _ if !matches!(current, "from" | "update" | "join") && self.starts_join(at) => {
                    ("join", 0)
                }
                _ => continue,
            };
            let last = clauses.len() - 1;
            clauses[last].1.end = at;
            clauses.push((key, at + length..span.end));
        }
        clauses.retain(|it| !it.1.is_empty());
        clauses
    }

    /// `first` is the result of the first branch, which names the columns of a set operation.
    fn branch(&mut self, span: Span, first: Option<&Relation<'a>>) -> Relation<'a> {
        let tokens = self.tokens;
        let clauses = self.clauses(span.clone());
        let has = |keys: &[&str]| clauses.iter().any(|it| keys.contains(&it.0));
        let is_whole = has(&["from", "update"]);
        // A subquery with no FROM is whole, and sees the tables around it.
        self.scope().is_partial = !is_whole && (self.depth <= 2 || has(&["join"]));
        for (_, span) in clauses.iter().filter(|it| matches!(it.0, "from" | "update" | "join")) {
            self.sources(span.clone());
        }
        let mut result = Relation::default();
        for (key, span) in clauses.iter().cloned() {
            match key {
                "" if tokens.key(span.start) == "("
                    && tokens.after(span.start) == span.end
                    && self.starts_query(span.start) =>
                {
                    result = self.query(tokens.inside(span.start));
                }
                "" | "select" | "perform" | "returning" => {
                    result = self.outputs(span);
                    self.scope().outputs = result.named.iter().map(|it| it.0.clone()).collect();
                }
                "values" => {
                    result = Relation::open();
                    self.expression(span);
                }
                "where" | "having" | "group" | "window" => self.expression(span),
                "limit" | "offset" => self.subqueries(span),
                "order" => self.order(span, first.unwrap_or(&result)),
                "set" => self.assignments(span),
                "conflict" => self.conflict(span),
                _ => {}
            }
        }
        result
    }

    pub(super) fn outputs(&mut self, mut span: Span) -> Relation<'a> {
        let tokens = self.tokens;
        while MODIFIERS.has(tokens.key(span.start)) {
            span.start += 1;
        }
        if tokens.key(span.start) == "on" && tokens.key(span.start + 1) == "(" {
            self.expression(tokens.inside(span.start + 1));
            span.start = tokens.after(span.start + 1);
        }
        let mut result = Relation::default();
        for item in tokens.list(span) {
            self.output(item, &mut result);
        }
        result
    }

    fn output(&mut self, item: Span, result: &mut Relation<'a>) {
        let (tokens, last) = (self.tokens, item.end - 1);
        let is_one_name = tokens.last_part(item.start) == last;
        let name = tokens.all[last].name.clone();
        if is_one_name && tokens.key(last) == "*" && item.len() == 1 {
            let scope = self.scope();
            scope.sources.iter().for_each(|it| result.extend(&it.relation));
            result.is_open |= scope.is_partial;
        } else if is_one_name && tokens.key(last) == "*" {
            self.column(item.start, last);
            result.extend(
                &self.source(&tokens.all[last - 2].name).unwrap_or(Relation::open().into()),
            );
        } else if is_one_name && self.is_column(item.start, last) {
            result.named.push((name, self.column(item.start, last)));
        } else if item.len() > 1 && self.is_alias(last) {
            self.expression(item.start..last - usize::from(tokens.key(last - 1) == "as"));
            self.found.settled.push(tokens.all[last].range);
            result.named.push((name, None));
        } else {
            // PostgreSQL names a cast after its column, and a call after its function.
            let named = tokens.last_part(item.start);
            result.named.push((tokens.all[named].name.clone(), None));
            result.is_open |= tokens.outer(item.clone()).any(|at| tokens.is(at, Kind::Hole));
            self.expression(item);
        }
    }

    /// A name alone means a column of the result before one of a table.
    fn order(&mut self, span: Span, result: &Relation<'a>) {
        let tokens = self.tokens;
        for item in tokens.list(span) {
            let is_alone = item.len() == 1 || DIRECTIONS.has(tokens.key(item.start + 1));
            let name = &tokens.all[item.start].name;
            let (found, is_merged) = (result.find(name), self.scope().merged.contains(name));
            if is_alone && !is_merged && found.len() == 1 && self.is_column(item.start, item.start)
            {
                let is_certain = result.whole.is_empty() || !self.scope().is_partial;
                self.note(item.start, &found, is_certain);
            } else {
                self.expression(item);
            }
        }
    }
}
