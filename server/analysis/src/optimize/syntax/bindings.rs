//! The values that a file gives to plain names, and the types that it declares for them.

use std::collections::HashMap;

use forewarn_base::TextRange;
use forewarn_code::{Parsed, field, range};
use tree_sitter::Node;

use super::{Step, is_function, names, walk};

#[derive(Default)]
pub(in crate::optimize) struct Bindings<'t>(HashMap<&'t str, Vec<Binding<'t>>>);

struct Binding<'t> {
    /// The function or file in which it holds.
    scope: TextRange,
    end: usize,
    value: Option<Node<'t>>,
    ty: Option<&'t str>,
}

impl<'t> Bindings<'t> {
    pub fn of(file: &'t Parsed<'_>) -> Self {
        let (mut all, root) = (Self::default(), file.tree.root_node());
        walk(root, |node, ancestors| {
            let at = |name| field(node, name);
            let (name, value) = match node.kind() {
                "variable_declarator"
                | "const_spec"
                | "var_spec"
                | "const_item"
                | "static_item"
                | "formal_parameter"
                | "enhanced_for_statement" => (at("name"), at("value")),
                "assignment"
                | "assignment_expression"
                | "assignment_statement"
                | "short_var_declaration" => (at("left"), at("right")),
                "let_declaration" => (at("pattern"), at("value")),
                "as_pattern" => (at("alias"), node.named_child(0)),
                "parameters" | "formal_parameters" | "method_parameters" | "parameter_list" => {
                    let scope = ancestors.last().map_or(range(node), |it| range(*it));
                    for parameter in node.named_children(&mut node.walk()) {
                        let name = names(file.text_of(parameter)).next();
                        let name = name.filter(|_| parameter.kind() != "formal_parameter");
                        let hidden = || Binding { scope, end: scope.start, value: None, ty: None };
                        name.into_iter().for_each(|it| all.add(it.1, hidden()));
                    }
                    return Step::Into;
                }
                _ => return Step::Into,
            };
            let first = |it: Node<'t>| match it.kind() {
                "expression_list" => it.named_child(0),
                _ => Some(it),
            };
            if let Some(name) = name.and_then(first) {
                let holder = ancestors.iter().rev().take(200).find(|it| is_function(**it));
                let ty = at("type").or_else(|| field(*ancestors.last()?, "type"));
                let is_element = node.kind() == "enhanced_for_statement";
                let binding = Binding {
                    scope: range(*holder.unwrap_or(&root)),
                    end: if is_element { name.end_byte() } else { node.end_byte() },
                    value: value.and_then(first).filter(|_| !is_element),
                    ty: ty.map(|it| file.text_of(it)),
                };
                all.add(file.text_of(name), binding);
            }
            Step::Into
        });
        all
    }

    fn add(&mut self, name: &'t str, binding: Binding<'t>) {
        self.0.entry(name).or_default().push(binding);
    }

    fn around(&self, name: &str, offset: usize) -> impl Iterator<Item = &Binding<'t>> {
        self.0.get(name).into_iter().flatten().filter(move |it| it.scope.touches(offset))
    }

    /// The last one before an offset, in the innermost function that has one.
    pub fn value(&self, name: &str, offset: usize) -> Option<Node<'t>> {
        let earlier = self.around(name, offset).filter(|it| it.end <= offset);
        earlier.max_by_key(|it| (it.scope.start, it.end))?.value
    }

    pub fn has(&self, name: &str, offset: usize) -> bool {
        self.around(name, offset).next().is_some()
    }

    pub fn ty(&self, name: &str, offset: usize) -> Option<&'t str> {
        let typed = self.around(name, offset).filter(|it| it.ty.is_some());
        typed.max_by_key(|it| it.scope.start)?.ty
    }
}
