//! What variables hold of queries, from assignments, loops and the parameters of callbacks.

use forewarn_base::TextRange;
use forewarn_code::{Grammar, parts};
use tree_sitter::Node;

use super::Flow;
use super::values::{Call, Held, Stage, is_call};
use crate::data::sql::words::Words;

/// Their callback takes each row.
static EACH: Words =
    Words::new("map flatMap flat_map filter_map forEach for_each each filter find some every");
/// How many of a name's latest bindings may be out of force before the one that is meant.
const MAX_SKIPPED: usize = 64;

pub struct Binding {
    held: Option<Held>,
    /// Where the name means this variable.
    scope: TextRange,
    /// The end of the branch that it was given its value in.
    sure_until: usize,
}

impl<'a, 't> Flow<'a, 't, '_> {
    pub fn bound(&self, name: Node<'t>) -> Option<Held> {
        let (all, at) = (self.bindings.get(self.file.text_of(name))?, name.start_byte());
        let mut latest = all.iter().rev().take(MAX_SKIPPED);
        let binding = latest.find(|it| it.scope.start <= at && at < it.scope.end)?;
        binding.held.filter(|_| at < binding.sure_until)
    }

    /// Gives a value to the names of a pattern, from an offset to the end of the function.
    fn bind(&mut self, pattern: Node<'t>, held: Option<Held>, from: usize) {
        let (end, sure_until) = self.limits();
        let mut pending = vec![(pattern, held)];
        while let Some((node, held)) = pending.pop() {
            let (kind, text) = (node.kind(), self.file.text_of(node));
            if matches!(kind, "identifier" | "constant" | "shorthand_property_identifier_pattern") {
                let held = held.filter(|_| !kind.ends_with("pattern") || text == "rows");
                if held.is_some() || self.bindings.contains_key(text) {
                    let all = self.bindings.entry(text).or_default();
                    while all.pop_if(|it| it.scope.end <= node.start_byte()).is_some() {}
                    all.push(Binding {
                        held,
                        scope: TextRange::new(from.min(end), end),
                        sure_until,
                    });
                }
            } else if let Some(name) =
                ["name", "pattern"].iter().find_map(|it| node.child_by_field_name(it))
            {
                pending.push((name, held));
            } else if kind.contains("pattern")
                || kind.contains("parameter")
                || kind.contains("left")
            {
                for (at, part) in parts(node).into_iter().enumerate() {
                    let held = match kind {
                        "array_pattern" => held.filter(|_| at == 0).map(|it| it.at(Stage::Row)),
                        "object_pattern" | "typed_parameter" => held,
                        "tuple_struct_pattern" => held.filter(|_| at == 1),
                        _ => None,
                    };
                    pending.push((part, held));
                }
            }
        }
    }

    /// An assignment or a loop.
    pub fn assign(&mut self, node: Node<'t>, is_loop: bool) {
        let field = |names: &[&str]| names.iter().find_map(|it| node.child_by_field_name(it));
        let Some(pattern) = field(&["name", "pattern", "left"]) else { return };
        let value = field(&["value", "right"]);
        let held = value.and_then(|it| self.held(it));
        let held = held.map(|it| if is_loop { it.at(Stage::Row) } else { it });
        // A comprehension's value is written before its loop.
        let from =
            if node.kind() == "for_in_clause" { 0 } else { value.unwrap_or(node).end_byte() };
        self.bind(pattern, held, from);
    }

    /// A cursor holds the rows of what it last ran.
    pub fn execute(&mut self, node: Node<'t>, call: &Call<'a, 't>) {
        if self.file.grammar == Grammar::Python
            && call.name.starts_with("execute")
            && let Some(cursor) = call.receiver.filter(|it| it.kind() == "identifier")
        {
            self.bind(cursor, self.held(node), node.end_byte());
        }
    }

    /// What a function's parameter holds, by what the function is written in.
    pub fn given_to_callback(&mut self, ancestors: &[Node<'t>], position: usize) -> Option<Held> {
        let Some(call) = ancestors.iter().rev().take(2).find(|it| is_call(it.kind())) else {
            return (position == 0).then(|| self.given_to_field(ancestors))?;
        };
        let call = self.call(*call);
        let is_script = self.file.grammar.family() == Grammar::JavaScript;
        match call.name {
            name if position == 0 && EACH.has(name) && call.given.len() <= 1 => {
                self.held(call.receiver?).map(|it| it.at(Stage::Row))
            }
            "then" if position == 0 => self.held(call.receiver?),
            // Node's callbacks take an error first.
            _ if position == usize::from(is_script) => {
                self.run_by(&call).map(|it| it.at(Stage::Rows))
            }
            _ => None,
        }
    }

    pub fn enter_function(&mut self, function: Node<'t>, ancestors: &[Node<'t>]) {
        let field = |name| function.child_by_field_name(name);
        let Some(list) = field("parameters").or(field("parameter")) else { return };
        let all = if list.kind() == "identifier" { vec![list] } else { parts(list) };
        for (position, parameter) in all.into_iter().enumerate() {
            let held = match function.kind() {
                "method_declaration" => self.given_to_method(function, parameter, ancestors),
                _ => self.given_to_callback(ancestors, position),
            };
            self.bind(parameter, held, list.end_byte());
        }
    }
}
