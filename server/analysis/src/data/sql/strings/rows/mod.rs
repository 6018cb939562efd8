//! Follows the rows of a file's queries to where their columns are read by name.

mod bindings;
mod mappers;
mod values;

use std::collections::HashMap;

use bindings::Binding;
use forewarn_code::{Grammar, Parsed, parts, range};
use mappers::ROW_TYPES;
use tree_sitter::Node;
use values::{Held, Stage, is_call};

use super::literal;
use crate::data::sql::rows::{Read, Rows};
use crate::data::sql::words::{Words, is_word_char};

static FUNCTIONS: Words = Words::new(
    "function_definition function_declaration function_expression function_item arrow_function \
     method method_definition method_declaration singleton_method constructor_declaration lambda \
     lambda_expression closure_expression do_block class_body interface_body",
);
static COMPREHENSIONS: Words = Words::new(
    "list_comprehension set_comprehension dictionary_comprehension generator_expression",
);
static BRANCHES: Words = Words::new(
    "if_statement if_expression if unless elif_clause else_clause else when match_arm case_clause \
     switch_case switch_block_statement_group catch_clause except_clause rescue",
);
static ASSIGNMENTS: Words = Words::new(
    "variable_declarator assignment assignment_expression named_expression let_declaration \
     let_condition const_item resource",
);
static LOOPS: Words =
    Words::new("for_statement for_in_statement enhanced_for_statement for_expression for");

/// A node that the walk is in, by where its function and its branch end.
type Limits = (usize, usize);

struct Flow<'a, 't, 'q> {
    file: &'t Parsed<'a>,
    /// The position of each query, by the id of its node.
    queries: &'q HashMap<usize, usize>,
    bindings: HashMap<&'a str, Vec<Binding>>,
    limits: Vec<Limits>,
    rows: Rows,
}

impl<'t> Flow<'_, 't, '_> {
    fn limits(&self) -> Limits {
        self.limits.last().copied().unwrap_or((self.file.text.len(), usize::MAX))
    }

    fn run(&mut self) {
        let (mut cursor, mut ancestors) = (self.file.tree.walk(), Vec::new());
        loop {
            let node = cursor.node();
            if node.is_named() && cursor.goto_first_child() {
                self.visit(node, &ancestors);
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                ancestors.pop();
                self.limits.pop();
            }
        }
    }

    fn visit(&mut self, node: Node<'t>, ancestors: &[Node<'t>]) {
        let (kind, grammar, end) = (node.kind(), self.file.grammar, node.end_byte());
        let is_function = FUNCTIONS.has(kind) || (kind == "block" && grammar == Grammar::Ruby);
        let is_branch = BRANCHES.has(kind)
            || ancestors
                .last()
                .is_some_and(|it| BRANCHES.has(it.kind()) && kind.ends_with("block"));
        self.limits.push(match self.limits() {
            _ if is_function || COMPREHENSIONS.has(kind) => (end, end),
            (function, _) if is_branch => (function, end),
            outer => outer,
        });
        match kind {
            _ if is_function => {
                if kind == "method_declaration" {
                    self.tie_method(node, ancestors);
                }
                self.enter_function(node, ancestors);
            }
            _ if COMPREHENSIONS.has(kind) => {
                let loops = parts(node).into_iter().filter(|it| it.kind() == "for_in_clause");
                loops.for_each(|it| self.assign(it, true));
            }
            _ if ASSIGNMENTS.has(kind) || LOOPS.has(kind) => self.assign(node, LOOPS.has(kind)),
            _ if is_call(kind) => self.visit_call(node),
            "subscript" | "subscript_expression" | "element_reference" | "member_expression" => {
                self.visit_access(node, ancestors.last().copied());
            }
            _ => {}
        }
    }

    /// `row["name"]` or `row.name`.
    fn visit_access(&mut self, node: Node<'t>, parent: Option<Node<'t>>) {
        let is_written_or_called = parent.is_some_and(|it| {
            it.child_by_field_name("function") == Some(node)
                || (ASSIGNMENTS.has(it.kind()) && it.child_by_field_name("left") == Some(node))
        });
        let (false, [row, .., key]) = (is_written_or_called, &parts(node)[..]) else { return };
        let Some(held) = self.held(*row) else { return };
        if node.kind() != "member_expression" {
            self.read(held, *key);
        } else if held.stage == Stage::Row {
            let (giver, name) = (held.giver, self.file.text_of(*key).into());
            self.rows.reads.push(Read { giver, key: name, is_constant: false, range: range(*key) });
        }
    }

    /// `rs.getString("name")` or `stringOrNull(rs, "name")`.
    fn visit_call(&mut self, node: Node<'t>) {
        let (call, is_java) = (self.call(node), self.file.grammar == Grammar::Java);
        let is_getter = call.name.starts_with("get") || matches!(call.name, "try_get" | "fetch");
        let is_row = |it: &Held| it.stage == Stage::Row || (is_java && it.stage == Stage::Rows);
        let own = call.receiver.filter(|_| is_getter).and_then(|it| self.held(it));
        if let (Some(held), [key, ..]) =
            (own.filter(|it| it.stage != Stage::Query), &call.given[..])
        {
            self.read(held, *key);
        } else if let [row, key, ..] = call.given[..]
            && row.kind() == "identifier"
            && let Some(held) = self.bound(row).filter(is_row)
        {
            self.read(held, key);
        }
        self.execute(node, &call);
        if is_java {
            self.tie_call(node, &call);
        }
    }

    fn read(&mut self, Held { giver, .. }: Held, key: Node<'t>) {
        let is_constant = !literal::is_literal(key);
        let inside = if is_constant { Some(range(key)) } else { literal::content(self.file, key) };
        let Some(range) = inside else { return };
        let text = &self.file.text[range.start..range.end];
        let is_constant_name = || {
            text.chars().all(|it| is_word_char(it) || ".:".contains(it))
                && text
                    .rsplit(['.', ':'])
                    .next()
                    .is_some_and(|it| it.starts_with(char::is_uppercase))
        };
        if !is_constant || is_constant_name() {
            let key = text.replace("::", ".").into();
            self.rows.reads.push(Read { giver, key, is_constant, range });
        }
    }
}

pub fn of(file: &Parsed<'_>, queries: &HashMap<usize, usize>) -> Rows {
    let may_map = || {
        file.grammar == Grammar::Java
            && ROW_TYPES.iter().chain(&["RowMapper"]).any(|it| file.text.contains(it))
    };
    let (bindings, limits, rows) = Default::default();
    let mut flow = Flow { file, queries, bindings, limits, rows };
    // Go scans a row by position.
    if file.grammar != Grammar::Go && (!queries.is_empty() || may_map()) {
        flow.run();
    }
    flow.rows
}
