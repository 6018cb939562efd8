//! What each variable of a file is given, so that its text can be spliced where it is named.

use std::collections::HashMap;

use forewarn_code::{Grammar, Parsed, parts};
use tree_sitter::Node;

use super::callee::Callee;
use super::calls::arguments;
use super::compose::operands;
use crate::data::sql::words::{Words, first_word};

static FUNCTIONS: Words = Words::new(
    "function_definition function_declaration function_expression function_item func_literal \
     arrow_function method method_definition method_declaration singleton_method \
     constructor_declaration lambda class class_definition class_body interface_body",
);
static APPENDS: Words = Words::new("append push push_str push_bind WriteString");
/// How many scopes a name is looked for in.
const MAX_SCOPES: usize = 64;

/// An expression, with the scope that its names are looked up from.
#[derive(Clone, Copy)]
pub struct Scoped<'t> {
    pub node: Node<'t>,
    pub scope: usize,
}

/// One assignment, and all that is appended before the next.
#[derive(Default)]
pub struct Value<'t> {
    pub first: Option<Scoped<'t>>,
    pub appended: Vec<Scoped<'t>>,
}

pub struct Variables<'a, 't> {
    /// Each scope's parent. The file is scope 0.
    parents: Vec<usize>,
    /// By name, and then by scope.
    values: HashMap<&'a str, HashMap<usize, Vec<Value<'t>>>>,
}

impl<'a, 't> Variables<'a, 't> {
    pub fn new() -> Self {
        Self { parents: vec![0], values: HashMap::new() }
    }

    /// The scope of what `node` holds.
    pub fn enter(&mut self, grammar: Grammar, kind: &str, scope: usize) -> usize {
        let is_block = matches!(kind, "block" | "statement_block" | "do_block");
        if FUNCTIONS.has(kind) || (is_block && grammar != Grammar::Python) {
            self.parents.push(scope);
            return self.parents.len() - 1;
        }
        scope
    }

    fn home(&self, name: &str, scope: usize) -> Option<usize> {
        let homes = self.values.get(name)?;
        let outward = std::iter::successors(Some(scope), |&it| (it > 0).then(|| self.parents[it]));
        outward.take(MAX_SCOPES).find(|&it| homes.contains_key(&it))
    }

    /// Nothing if it is assigned twice, since either value may be meant.
    pub fn value(&self, name: &str, scope: usize) -> Option<&Value<'t>> {
        match &self.values.get(name)?[&self.home(name, scope)?][..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn built_in_steps(&self) -> Vec<&Value<'t>> {
        let mut all: Vec<_> = self
            .values
            .values()
            .flat_map(HashMap::values)
            .flatten()
            .filter(|it| !it.appended.is_empty())
            .collect();
        all.sort_by_key(|it| it.appended[0].node.start_byte());
        all
    }

    fn append(&mut self, name: &'a str, scope: usize, nodes: &[Node<'t>]) {
        let home = self.home(name, scope);
        let value = home.and_then(|it| self.values.get_mut(name)?.get_mut(&it)?.last_mut());
        if let Some(value) = value {
            value.appended.extend(nodes.iter().map(|&node| Scoped { node, scope }));
        }
    }

    fn assign(&mut self, name: &'a str, home: usize, first: Option<Scoped<'t>>) {
        self.values
            .entry(name)
            .or_default()
            .entry(home)
            .or_default()
            .push(Value { first, appended: Vec::new() });
    }

    pub fn note(&mut self, file: &Parsed<'a>, kind: &str, Scoped { node, scope }: Scoped<'t>) {
        let field = |name| forewarn_code::field(node, name);
        // Go wraps each side in a list.
        let single = |it: Node<'t>| match it.kind() {
            "expression_list" if it.named_child_count() == 1 => it.named_child(0).unwrap_or(it),
            _ => it,
        };
        let scoped = |node| Scoped { node: single(node), scope };
        match kind {
            "variable_declarator"
            | "const_spec"
            | "var_spec"
            | "const_item"
            | "static_item"
            | "let_declaration"
            | "short_var_declaration" => {
                let Some(name) = field("name").or(field("pattern")).or(field("left")) else {
                    return;
                };
                self.assign(
                    file.text_of(name),
                    scope,
                    field("value").or(field("right")).map(scoped),
                );
            }
            "assignment"
            | "assignment_expression"
            | "assignment_statement"
            | "augmented_assignment"
            | "augmented_assignment_expression"
            | "operator_assignment"
            | "compound_assignment_expr"
            | "binary" => {
                let (Some(left), Some(right)) = (field("left"), field("right").map(single)) else {
                    return;
                };
                let name = file.text_of(left);
                let operator = field("operator").map_or("=", |it| file.text_of(it));
                if !matches!(operator, "=" | "+=" | "<<") {
                    return;
                }
                if operator != "=" {
                    self.append(name, scope, &[right]);
                } else if let [first, rest @ ..] = &operands(right)[..]
                    && file.text_of(*first) == name
                {
                    self.append(name, scope, rest);
                } else {
                    let declares = matches!(file.grammar, Grammar::Python | Grammar::Ruby);
                    let home = self.home(name, scope).filter(|_| !declares).unwrap_or(scope);
                    self.assign(name, home, Some(scoped(right)));
                }
            }
            // A parameter hides a constant, and is no text itself.
            "parameters" | "formal_parameters" | "parameter_list" | "method_parameters" => {
                for parameter in parts(node) {
                    let name = parameter.child_by_field_name("name").unwrap_or(parameter);
                    self.assign(first_word(file.text_of(name)), scope, Some(scoped(node)));
                }
            }
            "call_expression" | "method_invocation" => {
                let Some(list) = arguments(node) else { return };
                let method = Callee::before(file, list).name();
                if APPENDS.has(method) {
                    let added = list.named_child(0).filter(|_| method != "push_bind");
                    self.append(first_word(file.text_of(node)), scope, &[added.unwrap_or(list)]);
                }
            }
            _ => {}
        }
    }
}
