//! What follows an operand in Rust: fields, methods and the values of an insert.

use super::rows::Walk;
use crate::data::orm::flow::{Form, Role, Value};
use crate::data::orm::{Creation, Orm};

/// Methods that give back what they are called on, or what it holds.
const KEEPING: &[&str] = &[
    "as_deref",
    "as_mut",
    "as_ref",
    "as_slice",
    "borrow",
    "borrow_mut",
    "clone",
    "cloned",
    "collect",
    "context",
    "copied",
    "drain",
    "expect",
    "filter",
    "find",
    "first",
    "flatten",
    "get",
    "get_mut",
    "inspect",
    "into_inner",
    "into_iter",
    "into_values",
    "iter",
    "iter_mut",
    "last",
    "map_err",
    "next",
    "ok",
    "ok_or",
    "ok_or_else",
    "optional",
    "or",
    "or_else",
    "pop",
    "remove",
    "rev",
    "skip",
    "take",
    "to_owned",
    "to_vec",
    "transpose",
    "unwrap",
    "unwrap_or",
    "unwrap_or_default",
    "unwrap_or_else",
    "values",
    "values_mut",
    "with_context",
];
/// Methods that give each row to a closure. The first four give what it returns.
const VISITING: &[&str] = &[
    "and_then",
    "filter_map",
    "flat_map",
    "map",
    "all",
    "any",
    "filter",
    "find",
    "find_map",
    "for_each",
    "inspect",
    "is_none_or",
    "is_ok_and",
    "is_some_and",
    "map_or",
    "map_or_else",
    "max_by_key",
    "min_by_key",
    "partition",
    "position",
    "retain",
    "sort_by",
    "sort_by_key",
];
const LOADING: &[&str] = &["first", "get_result", "get_results", "load", "load_iter"];

impl Walk<'_, '_> {
    /// `insert_into(table).values(…)`.
    pub(super) fn insert(&mut self, open: usize) -> (Value, usize) {
        let (tokens, dot) = (self.tokens, self.tokens.next(open));
        if tokens.text(dot + 1) != "values" || tokens.text(dot + 2) != "(" {
            return (Value::default(), dot);
        }
        let (table, range) = (self.names.table(tokens, open + 1), tokens.range(open - 1));
        let given = Value::either(self.arguments(dot + 2, &Value::default()));
        let (mut fields, mut is_open, mut pending) =
            (Vec::new(), false, vec![tokens.inside(dot + 2)]);
        while let Some(span) = pending.pop() {
            let is_noise = |it: &usize| matches!(tokens.text(*it), "&" | "vec" | "!");
            let Some(first) = span.clone().find(|it| !is_noise(it)) else { continue };
            let last = tokens.path_end(first);
            if matches!(tokens.text(first), "(" | "[") {
                pending.extend(tokens.list(tokens.inside(first)).into_iter().rev());
            } else if tokens.text(last + 1) == "." && tokens.text(last + 2) == "eq" {
                let column = self.names.column(tokens, last).into();
                if !fields.contains(&column) {
                    fields.push(column);
                }
            } else {
                is_open = true;
            }
        }
        if fields.is_empty() {
            self.facts.flow.fit(&Value::model(Orm::Diesel, table), &given, Role::NewRow, range);
        } else {
            self.facts.creations.push(Creation {
                orm: Orm::Diesel,
                model: table.into(),
                fields,
                is_open,
                range,
            });
        }
        (Value::default(), tokens.next(dot + 2))
    }

    /// The fields, methods and `?` after an operand.
    pub(super) fn chain(&mut self, mut value: Value, mut at: usize, end: usize) -> (Value, usize) {
        let tokens = self.tokens;
        while at < end {
            let name = tokens.name(at + 1);
            (value, at) = match (tokens.text(at), tokens.text(at + 2)) {
                ("?", _) => (value, at + 1),
                ("[", _) => {
                    self.block(tokens.inside(at));
                    (value, tokens.next(at))
                }
                (".", _) if name == "await" => (value, at + 2),
                (".", "(" | "::") => self.method(value, at + 1, end),
                (".", _) => match name.parse() {
                    Ok(index) => (value.item(index), at + 2),
                    _ => (self.facts.flow.read(&value, name, tokens.range(at + 1)), at + 2),
                },
                _ => break,
            };
        }
        (value, at)
    }

    fn method(&mut self, of: Value, at: usize, end: usize) -> (Value, usize) {
        let (tokens, name) = (self.tokens, self.tokens.text(at));
        let open =
            if tokens.text(at + 1) == "::" { tokens.past_generics(at + 2..end) } else { at + 1 };
        let visit = VISITING.iter().position(|it| *it == name);
        let passed = if visit.is_some() { of.clone() } else { Value::default() };
        let given = self.arguments(open, &passed);
        let value = match name {
            _ if LOADING.contains(&name) && open > at + 1 => self.ty(at + 3..open - 1),
            _ if visit.is_some_and(|it| it < 4) => Value::either(given),
            "run" | "transaction" | "interact" => Value::either(given),
            "select" if tokens.text(tokens.path_end(open + 1)) == "as_select" => {
                self.path(open + 1, tokens.path_end(open + 1).saturating_sub(2))
            }
            "enumerate" => Value::new(Form::Tuple(vec![Value::default(), of])),
            _ if KEEPING.contains(&name) || LOADING.contains(&name) => of,
            _ => of.member(&format!("{name}()")),
        };
        (value, tokens.next(open))
    }
}
