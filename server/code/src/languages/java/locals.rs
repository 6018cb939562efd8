//! Parameters, local variables and type variables.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::{Reader, declarators};
use crate::{parts, range};

impl<'a> Reader<'a> {
    /// From its declaration to the end of its scope.
    pub(super) fn bind(&mut self, name: Node<'a>, ty: Vec<SmolStr>) {
        self.done.insert(name.id());
        let end = self.scopes.last().map_or(self.file.text.len(), |it| it.end);
        let scope = TextRange::new(name.start_byte(), end.max(name.end_byte()));
        self.locals.bind(self.file.text_of(name), scope, ty);
    }

    pub(super) fn type_variables(&mut self, node: Node<'a>) {
        for variable in node.child_by_field_name("type_parameters").map(parts).unwrap_or_default() {
            if let Some(name) =
                parts(variable).into_iter().find(|it| it.kind() == "type_identifier")
            {
                self.locals.bind(self.file.text_of(name), range(node), Vec::new());
            }
        }
    }

    pub(super) fn scope(&mut self, node: Node<'a>) {
        self.scopes.push(range(node));
        match node.child_by_field_name("parameters") {
            Some(name) if name.kind() == "identifier" => self.bind(name, Vec::new()),
            Some(list) if list.kind() == "inferred_parameters" => {
                parts(list).into_iter().for_each(|it| self.bind(it, Vec::new()));
            }
            _ if node.kind() == "enhanced_for_statement" => self.local(node),
            _ => {}
        }
    }

    pub(super) fn local(&mut self, node: Node<'a>) {
        let ty = node.child_by_field_name("type").or(node.child_by_field_name("right"));
        match (node.kind(), &parts(node)[..]) {
            ("local_variable_declaration", _) => {
                declarators(node).into_iter().for_each(|it| self.variable(it, ty))
            }
            ("spread_parameter", [.., last]) => self.variable(*last, None),
            ("catch_formal_parameter", [.., caught, _]) => {
                self.variable(
                    node,
                    caught.named_child(0).filter(|_| caught.named_child_count() == 1),
                );
            }
            ("type_pattern" | "record_pattern_component", [ty, name]) => {
                self.bind(*name, self.names(*ty))
            }
            _ => self.variable(node, ty),
        }
    }

    fn variable(&mut self, node: Node<'a>, ty: Option<Node<'a>>) {
        let Some(name) = node.child_by_field_name("name") else { return };
        let built = node.child_by_field_name("value").filter(|it| {
            node.kind() != "enhanced_for_statement"
                && matches!(it.kind(), "object_creation_expression" | "cast_expression")
        });
        let ty = match ty.map(|it| self.file.text_of(it)) {
            Some("var" | "val") => built.and_then(|it| it.child_by_field_name("type")),
            _ => ty.filter(|_| node.child_by_field_name("dimensions").is_none()),
        };
        self.bind(name, ty.map(|it| self.names(it)).unwrap_or_default());
    }
}
