//! The few shapes of expression that matter to how a text is built, the same in every language.

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, field, parts};
use tree_sitter::Node;

use crate::data::sql::literal;
use crate::optimize::syntax::{self, Step};

pub(super) enum Shape<'t> {
    Literal(Node<'t>),
    Name(&'t str),
    Member(Node<'t>, &'t str),
    /// Something that is looked up in this.
    Element(Node<'t>),
    Call(Call<'t>),
    Sum(Vec<Node<'t>>),
    /// `format % values`
    Formatted(Node<'t>, Node<'t>),
    /// One of these, or a list of them.
    Any(Vec<Node<'t>>),
    /// A number, a boolean or a function.
    Plain,
    Other,
}

#[derive(Clone)]
pub(super) struct Call<'t> {
    pub(super) node: Node<'t>,
    /// From its name to its end.
    pub(super) range: TextRange,
    pub(super) receiver: Option<Node<'t>>,
    pub(super) name: &'t str,
    arguments: Option<Node<'t>>,
}

impl<'t> Call<'t> {
    pub(super) fn of(file: &'t Parsed<'_>, node: Node<'t>) -> Option<Self> {
        let (receiver, name) = match node.kind() {
            "call" if file.grammar == Grammar::Ruby => {
                (field(node, "receiver"), field(node, "method")?)
            }
            "method_invocation" => (field(node, "object"), field(node, "name")?),
            "object_creation_expression" => (None, field(node, "type")?),
            "new_expression" => split(field(node, "constructor")?),
            "macro_invocation" => split(field(node, "macro")?),
            "call" | "call_expression" => split(field(node, "function")?),
            _ => return None,
        };
        let range = TextRange::new(name.start_byte(), node.end_byte());
        let arguments = field(node, "arguments");
        Some(Self { node, range, receiver, name: file.text_of(name), arguments })
    }

    /// A tagged template has none: its tag decides what becomes of the values.
    pub(super) fn args(&self) -> Vec<Node<'t>> {
        self.arguments.filter(|it| it.kind() != "template_string").map(parts).unwrap_or_default()
    }

    pub(super) fn receiver_text(&self, file: &'t Parsed<'_>) -> &'t str {
        self.receiver.map_or("", |it| file.text_of(it))
    }

    /// An argument by its keyword, or an entry of an argument.
    pub(super) fn option(&self, file: &Parsed<'_>, keys: &[&str]) -> Option<Node<'t>> {
        self.args().into_iter().find_map(|it| entry(file, it, keys))
    }
}

/// What an object, a pair or a keyword argument has under one of the keys.
pub(super) fn entry<'t>(file: &Parsed<'_>, node: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    let is_key = |it: Node<'_>| keys.contains(&file.text_of(it).trim_matches(['"', '\'', ':']));
    match node.kind() {
        "object" => parts(node).into_iter().find_map(|it| entry(file, it, keys)),
        "shorthand_property_identifier" => is_key(node).then_some(node),
        "pair" | "keyword_argument" if is_key(node.named_child(0)?) => field(node, "value"),
        _ => None,
    }
}

fn split(mut callee: Node<'_>) -> (Option<Node<'_>>, Node<'_>) {
    // TypeScript's grammar reads `await a.b<T>()` as a call of `await a.b`.
    if matches!(callee.kind(), "generic_function" | "await_expression") {
        callee = callee.named_child(0).unwrap_or(callee);
    }
    member(callee).map_or((None, callee), |(object, name)| (Some(object), name))
}

pub(super) fn member(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let (object, name) = match node.kind() {
        "member_expression" => ("object", "property"),
        "attribute" => ("object", "attribute"),
        "selector_expression" => ("operand", "field"),
        "field_expression" => ("value", "field"),
        "field_access" => ("object", "field"),
        "scoped_identifier" => ("path", "name"),
        _ => return None,
    };
    Some((field(node, object)?, field(node, name)?))
}

pub(super) fn operator<'t>(file: &'t Parsed<'_>, node: Node<'_>) -> &'t str {
    field(node, "operator").map_or("", |it| file.text_of(it))
}

pub(super) fn is_binary(node: Node<'_>) -> bool {
    matches!(node.kind(), "binary_expression" | "binary_operator" | "boolean_operator" | "binary")
}

#[rustfmt::skip]
pub(super) fn is_function(node: Node<'_>) -> bool {
    node.is_named() && matches!(
        node.kind(),
        "function_declaration" | "function_expression" | "generator_function_declaration"
            | "arrow_function" | "method_definition" | "function_definition" | "lambda"
            | "method_declaration" | "func_literal" | "function_item" | "closure_expression"
            | "method" | "singleton_method" | "constructor_declaration" | "lambda_expression"
    )
}

#[rustfmt::skip]
pub(super) fn shape<'t>(file: &'t Parsed<'_>, node: Node<'t>) -> Shape<'t> {
    let fields = |names: &[&str]| names.iter().filter_map(|it| field(node, it)).collect();
    let at = |index| Shape::Any(parts(node).into_iter().skip(index).take(1).collect());
    if let Some(call) = Call::of(file, node) {
        return Shape::Call(call);
    }
    if let Some((object, name)) = member(node) {
        return Shape::Member(object, file.text_of(name));
    }
    match node.kind() {
        _ if literal::is_literal(node) => Shape::Literal(node),
        _ if is_binary(node) => binary(file, node),
        _ if is_function(node) => Shape::Plain,
        "subshell" | "heredoc_beginning" => Shape::Literal(node),
        "identifier" | "shorthand_property_identifier" | "constant" | "instance_variable" | "this"
        | "self" => Shape::Name(file.text_of(node)),
        "subscript_expression" | "subscript" | "element_reference" | "index_expression"
        | "slice_expression" | "array_access" => {
            node.named_child(0).map_or(Shape::Other, Shape::Element)
        }
        "concatenated_string" | "chained_string" => Shape::Sum(parts(node)),
        "conditional_expression" if file.grammar == Grammar::Python => {
            Shape::Any(parts(node).into_iter().step_by(2).collect())
        }
        "ternary_expression" | "conditional" | "if_expression" | "if" => {
            Shape::Any(fields(&["consequence", "alternative"]))
        }
        "match_expression" | "list_comprehension" | "generator_expression" | "composite_literal" => {
            Shape::Any(fields(&["body"]))
        }
        "match_arm" | "pair" | "keyword_argument" | "cast_expression" | "reference_expression"
        | "array_creation_expression" => Shape::Any(fields(&["value"])),
        "array" | "list" | "tuple" | "array_expression" | "array_initializer" | "literal_value"
        | "match_block" | "dictionary" | "object" | "hash" | "set" | "expression_list" => {
            Shape::Any(parts(node))
        }
        "as_expression" | "satisfies_expression" | "type_assertion_expression" => at(0),
        "unary_expression" if file.text_of(node).starts_with(['*', '&']) => at(0),
        "parenthesized_expression" | "parenthesized_statements" | "await_expression" | "await"
        | "non_null_expression" | "try_expression" | "spread_element" | "list_splat" | "block"
        | "dictionary_splat" | "literal_element" | "keyed_element" | "else_clause" | "then"
        | "else" | "type_conversion_expression" | "jsx_expression" => {
            Shape::Any(parts(node).pop().into_iter().collect())
        }
        _ if node.named_child_count() == 0 => Shape::Plain,
        "unary_expression" | "comparison_operator" | "not_operator" | "scope_resolution"
        | "string_array" | "symbol_array" => Shape::Plain,
        _ => Shape::Other,
    }
}

fn binary<'t>(file: &'t Parsed<'_>, node: Node<'t>) -> Shape<'t> {
    let (Some(mut left), Some(right)) = (field(node, "left"), field(node, "right")) else {
        return Shape::Other;
    };
    match operator(file, node) {
        "+" => {
            // A long sum is a deep tree.
            let mut terms = vec![right];
            while is_binary(left)
                && operator(file, left) == "+"
                && let (Some(before), Some(term)) = (field(left, "left"), field(left, "right"))
            {
                terms.push(term);
                left = before;
            }
            Shape::Sum([left].into_iter().chain(terms.into_iter().rev()).collect())
        }
        "%" if matches!(file.grammar, Grammar::Python | Grammar::Ruby) => {
            Shape::Formatted(left, right)
        }
        "||" | "??" | "or" => Shape::Any(vec![left, right]),
        "&&" | "and" => Shape::Any(vec![right]),
        _ => Shape::Plain,
    }
}

/// Passes over no node.
pub(super) fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>, &[Node<'t>])) {
    syntax::walk(root, |node, around| {
        visit(node, around);
        Step::Into
    });
}

/// Whether one of a name's words is in the list.
pub(super) fn says(name: &str, words: &[&str]) -> bool {
    let pieces = crate::secrets::pieces(name);
    pieces.iter().any(|piece| words.iter().any(|it| it.eq_ignore_ascii_case(piece)))
}
