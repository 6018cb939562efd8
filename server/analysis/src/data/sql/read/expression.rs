//! Finds columns in an expression: the names that stand where an operand is due.

use super::Reader;
use crate::data::sql::tokens::{Kind, Span};
use crate::data::sql::words::Words;

/// An operand follows these.
static OPERATORS: Words = Words::new(
    "and or not in is like ilike between when then else case by from for on where having distinct \
     all any some exists to as using order group select array interval",
);
/// And these, where they follow one. Elsewhere they may be columns.
static INFIXES: Words = Words::new(
    "zone escape similar placing div mod xor regexp rlike glob match against overlaps separator of",
);
static CONSTANTS: Words = Words::new(
    "null true false default end current_date current_time current_timestamp localtime \
     localtimestamp current_user session_user current_schema unbounded",
);
/// They follow an operand, and need none.
static SUFFIXES: Words = Words::new(
    "asc desc nulls first last at time filter over within isnull notnull preceding following row \
     rows range groups precision varying with without day days hour minute second month year week \
     microsecond member boolean mode exclude ties others no",
);
/// Their first argument is a word of their own.
static TAKE_A_WORD: Words = Words::new("extract timestampdiff timestampadd get_format");

impl Reader<'_, '_> {
    pub(super) fn is_column(&self, first: usize, last: usize) -> bool {
        let (tokens, key) = (self.tokens, self.tokens.key(last));
        tokens.is(last, Kind::Name)
            && !matches!(tokens.key(last + 1), "(" | "=>" | ":=")
            && (first < last
                || !(OPERATORS.has(key) || CONSTANTS.has(key) || tokens.is(last + 1, Kind::Text)))
    }

    /// Whether the last token of an output names it.
    pub(super) fn is_alias(&self, at: usize) -> bool {
        let (tokens, before) = (self.tokens, self.tokens.key(at - 1));
        let follows_operand = match tokens.all[at - 1].kind {
            Kind::Symbol => matches!(before, ")" | "]"),
            _ => !OPERATORS.has(before) && !matches!(before, "over" | "collate" | "zone"),
        };
        let is_word = !matches!(tokens.key(at), "asc" | "desc") && self.is_column(at, at);
        before == "as" || (follows_operand && is_word)
    }

    pub(super) fn subqueries(&mut self, span: Span) {
        for at in self.tokens.outer(span).filter(|&at| self.tokens.key(at) == "(") {
            self.group(at);
        }
    }

    fn group(&mut self, open: usize) {
        let tokens = self.tokens;
        let mut inside = tokens.inside(open);
        let is_operand = tokens.key(inside.start) == "("
            && !matches!(tokens.key(tokens.after(inside.start)), "union" | "intersect" | "except");
        if !is_operand && self.starts_query(inside.start) {
            self.query(inside);
            return;
        }
        if TAKE_A_WORD.has(tokens.key(open.wrapping_sub(1))) {
            inside.start += 1;
        }
        self.nested(|this| this.expression(inside));
    }

    pub(super) fn expression(&mut self, span: Span) {
        let tokens = self.tokens;
        let (mut at, mut is_due) = (span.start, true);
        while at < span.end {
            let (key, last) = (tokens.key(at), tokens.last_part(at));
            let before = if at > span.start { tokens.key(at - 1) } else { "" };
            let follows_hole = at > span.start && tokens.is(at - 1, Kind::Hole);
            let mut next = tokens.after(last);
            match tokens.all[at].kind {
                Kind::Symbol if matches!(key, "(" | "[") => {
                    self.group(at);
                    (next, is_due) = (tokens.after(at), false);
                }
                Kind::Symbol => {
                    self.found.misfits += usize::from(matches!(key, "." | ":") && before != ")");
                    // PostgreSQL's lexer takes a `?` for an operator.
                    let is_operand = matches!(key, ")" | "]") || (is_due && key == "?");
                    (next, is_due) = (at + 1, !is_operand);
                }
                Kind::Text | Kind::Value => is_due = false,
                Kind::Hole if last == at => is_due = false,
                // A type, a collation, a window or a field.
                _ if matches!(before, "::" | "as" | "collate" | "over" | ".") => is_due = false,
                // sqlc's macros name parameters, but for `embed`.
                _ if tokens.all[at].name == "sqlc" && tokens.key(next) == "(" => {
                    (next, is_due) = (tokens.after(next), false);
                }
                _ if OPERATORS.has(key) || (!is_due && INFIXES.has(key)) => is_due = true,
                _ if self.is_phrase(at) => is_due = !matches!(key, "current" | "collate"),
                _ if last > at || is_due || (follows_hole && tokens.key(next) == "=") => {
                    if self.is_column(at, last) || tokens.key(last) == "*" {
                        self.column(at, last);
                    }
                    self.found.misfits += usize::from(!is_due && !follows_hole);
                    is_due = false;
                }
                _ => {
                    let fits = follows_hole || SUFFIXES.has(key) || CONSTANTS.has(key);
                    self.found.misfits += usize::from(!fits && tokens.key(next) != "(");
                }
            }
            at = next;
        }
    }

    /// A word that may be a column's name, but here starts a phrase.
    fn is_phrase(&self, at: usize) -> bool {
        let (tokens, next) = (self.tokens, self.tokens.key(at + 1));
        match tokens.key(at) {
            "partition" => next == "by",
            "current" => next == "row" || next == "of",
            "rows" | "range" | "groups" => matches!(next, "unbounded" | "current"),
            "both" | "leading" | "trailing" | "collate" | "variadic" => true,
            "binary" => tokens.is(at + 1, Kind::Name),
            _ => tokens.key(at + 1) == "as" && tokens.key(at + 2) == "(",
        }
    }
}
