//! The names that patterns and generics bind, with their types where the text tells them.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::languages::compiled::{field, names_of};
use crate::{parts, range};

impl<'a> Reader<'a> {
    pub(super) fn bind_generics(&mut self, item: Node<'a>) {
        let listed = field(item, "type_parameters").map(parts).unwrap_or_default();
        for name in listed.into_iter().filter_map(|it| field(it, "name")) {
            self.locals.bind(self.file.text_of(name), range(item), Vec::new());
        }
    }

    pub(super) fn bind_parameter(&mut self, parameter: Node<'a>, scope: TextRange) {
        match field(parameter, "pattern").filter(|_| parameter.kind() == "parameter") {
            Some(pattern) => {
                let ty = field(parameter, "type").map(|it| self.type_names(it));
                self.bind(pattern, scope, ty.unwrap_or_default());
            }
            None if parameter.kind() == "attribute_item" => {}
            None => self.bind(parameter, scope, Vec::new()),
        }
    }

    pub(super) fn binding(&mut self, node: Node<'a>) {
        let around = self.scopes.last().copied().unwrap_or(node);
        let after =
            |last: Node<'_>| TextRange::new(node.end_byte(), last.end_byte().max(node.end_byte()));
        let type_of = |value: Option<Node<'a>>| {
            value.map(|it| names_of(&self.chain(it).0)).unwrap_or_default()
        };
        let (scope, ty) = match node.kind() {
            "let_declaration" => {
                let declared = field(node, "type").map(|it| self.type_names(it));
                (after(around), declared.unwrap_or_else(|| type_of(field(node, "value"))))
            }
            "let_condition" => (
                after(field(around, "consequence").unwrap_or(around)),
                type_of(field(node, "value")),
            ),
            "match_arm" => (range(node), Vec::new()),
            _ => (field(node, "body").map_or_else(Default::default, range), Vec::new()),
        };
        let pattern = field(node, "pattern")
            .and_then(|it| if it.kind() == "match_pattern" { it.named_child(0) } else { Some(it) });
        pattern.into_iter().for_each(|it| self.bind(it, scope, ty.clone()));
        for parameter in field(node, "parameters").map(parts).unwrap_or_default() {
            self.bind_parameter(parameter, scope);
        }
    }

    fn bind(&mut self, pattern: Node<'a>, scope: TextRange, ty: Vec<SmolStr>) {
        let mut pending = vec![(pattern, true)];
        while let Some((node, is_whole)) = pending.pop() {
            let text = self.file.text_of(node);
            match node.kind() {
                // One in upper case is a constant or a variant, and binds nothing.
                "identifier" | "shorthand_field_identifier"
                    if !text.starts_with(char::is_uppercase) =>
                {
                    self.taken.insert(node.id());
                    self.locals.bind(text, scope, if is_whole { ty.clone() } else { Vec::new() });
                }
                "scoped_identifier" | "macro_invocation" | "const_block" => {}
                kind => {
                    let named = field(node, "type");
                    let unwraps =
                        named.is_some_and(|it| matches!(self.file.text_of(it), "Some" | "Ok"));
                    let is_whole = is_whole
                        && (unwraps
                            || matches!(kind, "mut_pattern" | "ref_pattern" | "reference_pattern"));
                    pending.extend(
                        parts(node)
                            .into_iter()
                            .filter(|it| Some(*it) != named)
                            .map(|it| (it, is_whole)),
                    );
                }
            }
        }
    }
}
