//! Functions with many branches, deeply nested. `complex-function.md` states the measure.

use forewarn_base::Location;
use forewarn_code::{Grammar, Parsed, field, range};
use tree_sitter::Node;

use crate::optimize::Issue;
use crate::optimize::rules::COMPLEX_FUNCTION;
use crate::optimize::syntax::{
    Step, head, is_boilerplate, is_field, is_function, is_ruby_block, is_test_item, location, walk,
};

/// The least score that is reported.
const THRESHOLD: usize = 20;

/// A function whose end has not been reached.
struct Open<'t> {
    node: Node<'t>,
    name: Option<Node<'t>>,
    /// The ends of the branches that hold the present place.
    nests: Vec<usize>,
    score: usize,
    deepest: usize,
}

enum Cost {
    Nothing,
    Flat,
    Nested,
}

pub(in crate::optimize) fn find(file: &Parsed<'_>) -> Vec<Issue> {
    let (mut open, mut closed) = (Vec::<Open<'_>>::new(), Vec::new());
    walk(file.tree.root_node(), |node, ancestors| {
        let Some(&parent) = ancestors.last() else { return Step::Into };
        while let Some(done) = open.pop_if(|it| it.node.end_byte() <= node.start_byte()) {
            closed.extend(done.issue(file));
        }
        if is_test_item(file, node) || is_boilerplate(file, node) {
            return Step::Over;
        }
        if is_function(node) {
            let name =
                field(node, "name").or_else(|| field(parent, "name").or(field(parent, "key")));
            open.push(Open { node, name, nests: Vec::new(), score: 0, deepest: 0 });
        } else if let Some(function) = open.last_mut() {
            while function.nests.pop_if(|end| *end <= node.start_byte()).is_some() {}
            match cost(file, node, parent) {
                Cost::Nothing => {}
                Cost::Flat => function.score += 1,
                Cost::Nested => {
                    function.nests.push(node.end_byte());
                    function.score += function.nests.len();
                    function.deepest = function.deepest.max(function.nests.len());
                }
            }
        }
        Step::Into
    });
    closed.extend(open.iter().filter_map(|it| it.issue(file)));
    closed
}

fn cost(file: &Parsed<'_>, node: Node<'_>, parent: Node<'_>) -> Cost {
    let operator = |it: Node<'_>| field(it, "operator").map(|it| file.text_of(it));
    let is_markup = parent.kind() == "jsx_expression";
    match node.kind() {
        "if_statement" | "if_expression"
            if parent.kind() == "else_clause" || is_field(parent, "alternative", node) =>
        {
            Cost::Flat
        }
        "if_statement" if is_error_check(file, node) => Cost::Nothing,
        "ternary_expression" if is_markup || is_field(parent, "alternative", node) => Cost::Flat,
        "elif_clause" | "elsif" | "if_clause" => Cost::Flat,
        "if_statement"
        | "if_expression"
        | "if"
        | "unless"
        | "if_modifier"
        | "unless_modifier"
        | "ternary_expression"
        | "conditional_expression"
        | "conditional"
        | "for_statement"
        | "for_in_statement"
        | "enhanced_for_statement"
        | "for_expression"
        | "for"
        | "while_statement"
        | "while_expression"
        | "while"
        | "until"
        | "do_statement"
        | "loop_expression"
        | "switch_statement"
        | "switch_expression"
        | "expression_switch_statement"
        | "type_switch_statement"
        | "select_statement"
        | "match_statement"
        | "match_expression"
        | "case"
        | "case_match"
        | "catch_clause"
        | "except_clause"
        | "rescue" => Cost::Nested,
        "block" | "do_block" if is_ruby_block(node, parent) => {
            let method = field(parent, "method").map_or("", |it| file.text_of(it));
            let is_loop = method.contains("each") || matches!(method, "times" | "loop" | "map");
            if is_loop { Cost::Nested } else { Cost::Nothing }
        }
        "binary_expression" | "boolean_operator" | "binary"
            if matches!(operator(node), Some("&&" | "||" | "and" | "or"))
                && operator(parent) != operator(node)
                && matches!(
                    parent.kind(),
                    "parenthesized_expression"
                        | "binary_expression"
                        | "boolean_operator"
                        | "binary"
                ) | is_field(parent, "condition", node) =>
        {
            Cost::Flat
        }
        _ => Cost::Nothing,
    }
}

/// Go's way to pass an error on, which other languages do unseen.
fn is_error_check(file: &Parsed<'_>, node: Node<'_>) -> bool {
    file.grammar == Grammar::Go
        && field(node, "alternative").is_none()
        && field(node, "condition")
            .is_some_and(|it| file.text_of(it).to_lowercase().ends_with("err != nil"))
}

impl Open<'_> {
    fn issue(&self, file: &Parsed<'_>) -> Option<Issue> {
        let Self { score, deepest, .. } = *self;
        if score < THRESHOLD || self.node.has_error() {
            return None;
        }
        let name = self.name.filter(|it| it.kind().contains("identifier"));
        let (what, at): (String, Location) = match name {
            Some(name) => (format!("`{}`", file.text_of(name)), location(file, range(name))),
            None => ("this function".into(), head(file, self.node)),
        };
        let lines = self.node.end_position().row - self.node.start_position().row + 1;
        let issue = Issue::new(COMPLEX_FUNCTION, at, format!("{what} has a complexity of {score}"));
        let reason = format!(
            "its {lines} lines branch {deepest} deep, and {THRESHOLD} or more is hard to follow"
        );
        let remedy = "return early, and move inner branches into functions of their own";
        Some(issue.reason(reason).remedy(remedy).weight(score))
    }
}
