//! Where a file gives its names their values, and which values it checks.

use std::collections::HashMap;

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, field, parts, range};
use tree_sitter::Node;

use super::syntax::{Call, is_binary, is_function, operator, says, walk};

#[rustfmt::skip]
const ADDERS: &[&str] = &[
    "push", "append", "add", "push_str", "extend", "unshift", "WriteString", "concat", "insert",
];
/// A call with such a word in its name lets only known values through.
#[rustfmt::skip]
const CHECKS: &[&str] = &[
    "includes", "include", "has", "contains", "member", "in", "test", "match", "matches", "fullmatch",
    "valid", "validate", "allowed", "assert", "ensure", "check", "verify", "safe", "isdigit",
    "isalnum", "isalpha", "isnumeric", "isidentifier", "integer", "finite", "nan", "exclude",
];

#[derive(Clone, Copy)]
pub(super) enum Given<'t> {
    Whole(Node<'t>),
    /// It is taken out of this by a pattern.
    Part(Node<'t>),
    /// Each element of this in turn.
    Each(Node<'t>),
    Appended(Node<'t>),
    /// This call fills it from a request.
    Decoded(Node<'t>),
    Parameter {
        function: Node<'t>,
        node: Node<'t>,
        index: usize,
    },
}

pub(super) struct Binding<'t> {
    pub(super) name: Node<'t>,
    pub(super) given: Given<'t>,
    /// It holds from here on.
    pub(super) from: usize,
    pub(super) visible: TextRange,
    /// Within this it has certainly been made.
    pub(super) certain: TextRange,
}

#[derive(Default)]
pub(super) struct Scopes<'t> {
    /// In the order in which they take hold.
    pub(super) bindings: HashMap<&'t str, Vec<Binding<'t>>>,
    pub(super) calls: HashMap<&'t str, Vec<Call<'t>>>,
    /// The types of the fields that the file declares.
    pub(super) fields: HashMap<&'t str, Vec<&'t str>>,
    pub(super) heredocs: Vec<Node<'t>>,
    /// For an expression's text, the functions that check it. One comparison is half a check.
    checks: HashMap<&'t str, Vec<(TextRange, u8)>>,
}

struct Reader<'t, 'a> {
    file: &'t Parsed<'t>,
    scopes: &'a mut Scopes<'t>,
    node: Node<'t>,
    around: &'a [Node<'t>],
}

impl<'t> Scopes<'t> {
    pub(super) fn of(file: &'t Parsed<'t>) -> Self {
        let mut scopes = Self::default();
        walk(file.tree.root_node(), |node, around| {
            Reader { file, scopes: &mut scopes, node, around }.read();
        });
        scopes.bindings.values_mut().for_each(|all| all.sort_by_key(|it| it.from));
        scopes
    }

    pub(super) fn is_checked(&self, text: &str, at: usize) -> bool {
        let checks = self.checks.get(text).into_iter().flatten().filter(|it| it.0.touches(at));
        checks.map(|it| usize::from(it.1)).sum::<usize>() >= 2
    }
}

impl<'t> Reader<'t, '_> {
    fn read(&mut self) -> Option<()> {
        let (file, node) = (self.file, self.node);
        let either = |one, other| field(node, one).or_else(|| field(node, other));
        match node.kind() {
            "variable_declarator"
            | "let_declaration"
            | "let_condition"
            | "const_item"
            | "static_item"
            | "var_spec"
            | "const_spec" => {
                self.assign(either("name", "pattern")?, field(node, "value")?, true);
            }
            "short_var_declaration" => {
                self.assign(field(node, "left")?, field(node, "right")?, true)
            }
            "named_expression" => self.assign(field(node, "name")?, field(node, "value")?, false),
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "operator_assignment"
            | "augmented_assignment"
            | "augmented_assignment_expression"
            | "compound_assignment_expr" => {
                let (left, right) = (field(node, "left")?, field(node, "right")?);
                match operator(file, node) {
                    "" | "=" => self.assign(left, right, false),
                    _ => self.bind(sole(left), Given::Appended(right), false),
                }
            }
            "for_statement"
            | "for_in_statement"
            | "for_in_clause"
            | "range_clause"
            | "for_expression"
            | "enhanced_for_statement" => {
                let pattern = either("left", "pattern").or_else(|| field(node, "name"))?;
                let all = either("right", "value")?;
                let is_clause = node.kind().ends_with("clause");
                let within = range(if is_clause { *self.around.last()? } else { node });
                let from = if is_clause { within.start } else { all.end_byte() };
                let skipped = usize::from(node.kind() == "range_clause");
                for name in names(pattern).into_iter().skip(skipped) {
                    self.keep(name, Given::Each(all), from, (within, within));
                }
            }
            "property_signature" | "field_declaration" | "public_field_definition" => {
                let name =
                    field(node, "name").or_else(|| either("declarator", "name")?.child(0))?;
                let types = self.scopes.fields.entry(file.text_of(name)).or_default();
                types.push(file.text_of(field(node, "type")?));
            }
            "heredoc_body" => self.scopes.heredocs.push(node),
            "comparison_operator" => self.compare(node.child(0)?, node.child(1)?, node.child(2)?),
            "switch_statement"
            | "expression_switch_statement"
            | "switch_expression"
            | "case"
            | "match_statement" => self.check(node.named_child(0)?, 2),
            // Go's `allowed[name]`, where it is a condition or gives an `ok`.
            "index_expression" | "subscript_expression" => {
                let mut around = self.around.iter().rev().take(3);
                around.find(|it| it.kind() == "if_statement" || it.kind() == "unary_expression")?;
                self.check(field(node, "index")?, 2);
            }
            "block" | "do_block" if file.grammar == Grammar::Ruby => self.parameters(),
            _ if is_function(node) => self.parameters(),
            _ if is_binary(node) => {
                let (left, right) = (field(node, "left")?, field(node, "right")?);
                if operator(file, node) == "<<" {
                    self.bind(left, Given::Appended(right), false);
                }
                self.compare(left, field(node, "operator")?, right);
            }
            _ => self.call(Call::of(file, node)?),
        }
        Some(())
    }

    fn assign(&mut self, left: Node<'t>, right: Node<'t>, declares: bool) {
        let is_list = |it: Node<'_>| it.kind().ends_with("_list");
        let list = |it: Node<'t>| if is_list(it) { parts(it) } else { vec![it] };
        let (mut lefts, rights) = (list(left), list(right));
        if self.file.grammar == Grammar::Go {
            lefts.truncate(rights.len());
        }
        if lefts.len() != rights.len() {
            return names(left)
                .into_iter()
                .for_each(|it| self.bind(it, Given::Part(right), declares));
        }
        for (left, right) in lefts.into_iter().zip(rights) {
            match left.kind() {
                "identifier" | "constant" | "instance_variable" | "tuple_struct_pattern" => {
                    let name = names(left).pop().unwrap_or(left);
                    self.bind(name, Given::Whole(right), declares);
                }
                kind if kind.ends_with("pattern") => {
                    names(left)
                        .into_iter()
                        .for_each(|it| self.bind(it, Given::Part(right), declares));
                }
                _ => {}
            }
        }
    }

    fn parameters(&mut self) {
        let function = self.node;
        let Some(list) = field(function, "parameters").or(field(function, "parameter")) else {
            return;
        };
        let all = if list.kind() == "identifier" { vec![list] } else { parts(list) };
        let (within, mut index) = (range(function), 0);
        for node in all {
            for name in names(node) {
                if matches!(self.file.text_of(name), "self" | "cls") {
                    continue;
                }
                let given = Given::Parameter { function, node, index };
                self.keep(name, given, within.start, (within, within));
                index += usize::from(self.file.grammar.family() != Grammar::JavaScript);
            }
            index += usize::from(self.file.grammar.family() == Grammar::JavaScript);
        }
    }

    fn call(&mut self, call: Call<'t>) {
        let (file, args) = (self.file, call.args());
        let is_go = file.grammar == Grammar::Go;
        if let (true, Some(mut list), Some(added)) =
            (ADDERS.contains(&call.name), call.receiver, args.last())
        {
            while let Some(earlier) = Call::of(file, list).and_then(|it| it.receiver) {
                list = earlier;
            }
            self.bind(list, Given::Appended(*added), false);
        } else if let (true, Some(target)) = (is_go, args.first().and_then(|it| names(*it).pop())) {
            let decodes = call.name == "Decode" && call.receiver_text(file).contains(".Body");
            if call.name == "Fprintf" {
                self.bind(target, Given::Appended(call.node), false);
            } else if decodes || says(call.name, &["bind"]) || call.name == "BodyParser" {
                self.bind(target, Given::Decoded(call.node), false);
            }
        }
        if says(call.name, CHECKS) && !says(call.name, &["output", "call"]) || call.name == "isNaN"
        {
            // `name.includes("x")` says little of `name`, and `name.matches("…")` much.
            let is_of_receiver = args.is_empty() || says(call.name, &["match", "matches", "in"]);
            let is_search = args.last().is_some_and(|it| it.kind().contains("string"));
            let checked = args.iter().copied().filter(|_| !is_search);
            checked
                .chain(call.receiver.filter(|_| is_of_receiver))
                .for_each(|it| self.check(it, 2));
        }
        self.scopes.calls.entry(call.name).or_default().push(call);
    }

    fn compare(&mut self, left: Node<'t>, operator: Node<'t>, right: Node<'t>) {
        let is_word = right.kind().contains("string") && right.byte_range().len() > 2;
        match self.file.text_of(operator) {
            "in" | "not in" | "=~" | "!~" => self.check(left, 2),
            "==" | "!=" | "===" | "!==" if is_word && left.kind() != "unary_expression" => {
                self.check(left, 1);
            }
            _ => {}
        }
    }

    fn check(&mut self, node: Node<'t>, weight: u8) {
        let text = self.file.text_of(node).trim_start_matches(['&', '(']);
        let text = if node.kind() == "parenthesized_expression" {
            text.trim_end_matches(')')
        } else {
            text
        };
        let text = text.split(" as ").next().unwrap_or(text).trim_end_matches(".as_str()");
        let function = self.function();
        self.scopes.checks.entry(text).or_default().push((function, weight));
    }

    fn function(&self) -> TextRange {
        let function = self.around.iter().rev().find(|it| is_function(**it));
        range(*function.or(self.around.first()).unwrap_or(&self.node))
    }

    fn bind(&mut self, name: Node<'t>, given: Given<'t>, declares: bool) {
        let is_wrapper = |it: &Node<'_>| {
            matches!(it.kind(), "expression_statement" | "export_statement" | "var_spec_list")
                || it.kind().ends_with("declaration")
        };
        let block = self.around.iter().rev().find(|it| !is_wrapper(it));
        let certain = match block {
            Some(it) if it.kind().ends_with("_modifier") => range(self.node),
            _ => range(*block.unwrap_or(&self.node)),
        };
        let is_shared = !self.around.iter().any(|it| is_function(*it)) && declares;
        let from = if is_shared { certain.start } else { self.node.end_byte() };
        self.keep(name, given, from, (if declares { certain } else { self.function() }, certain));
    }

    fn keep(
        &mut self,
        name: Node<'t>,
        given: Given<'t>,
        from: usize,
        within: (TextRange, TextRange),
    ) {
        let binding = Binding { name, given, from, visible: within.0, certain: within.1 };
        self.scopes.bindings.entry(self.file.text_of(name)).or_default().push(binding);
    }
}

fn sole(node: Node<'_>) -> Node<'_> {
    if node.kind() == "expression_list" { node.named_child(0).unwrap_or(node) } else { node }
}

/// The names that a pattern or a parameter introduces.
fn names(pattern: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut names) = (vec![pattern], Vec::new());
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier"
            | "shorthand_property_identifier_pattern"
            | "shorthand_field_identifier" => {
                names.push(node);
            }
            "decorator" | "modifiers" => {}
            kind => {
                let default = if kind == "pair_pattern" { "key" } else { "value" };
                let others = ["type", "right", default].map(|it| field(node, it));
                let inner = parts(node).into_iter().rev();
                pending.extend(inner.filter(|it| !others.contains(&Some(*it))));
            }
        }
    }
    names
}
