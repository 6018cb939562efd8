//! The names that functions and blocks bind, with their types where the text tells them.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::types::{MANY, declared, many};
use crate::languages::compiled::{field, fields, names_of};
use crate::{parts, range};

impl<'a> Reader<'a> {
    /// From an offset to the end of the innermost scope.
    pub(super) fn bind(&mut self, name: Node<'a>, from: usize, ty: Vec<SmolStr>) {
        self.taken.insert(name.id());
        let end = self.scopes.last().map_or(from, Node::end_byte).max(from);
        self.locals.bind(self.file.text_of(name), TextRange::new(from, end), ty);
    }

    pub(super) fn bind_type_parameters(&mut self, node: Node<'a>) {
        let listed = field(node, "type_parameters").map(parts).unwrap_or_default();
        let mut names: Vec<Node<'a>> =
            listed.into_iter().flat_map(|it| fields(it, "name")).collect();
        // `func (l *List[T])` declares `T` too.
        let receiver = field(node, "receiver").and_then(|it| field(*parts(it).first()?, "type"));
        let receiver = receiver
            .and_then(|it| if it.kind() == "pointer_type" { it.named_child(0) } else { Some(it) });
        names.extend(
            receiver.and_then(|it| field(it, "type_arguments")).into_iter().flat_map(parts),
        );
        for name in names {
            self.locals.bind(self.file.text_of(name), range(node), Vec::new());
        }
    }

    pub(super) fn bind_parameters(&mut self, function: Node<'a>) {
        let Some(body) = field(function, "body") else { return };
        let lists = ["receiver", "parameters", "result"].map(|it| field(function, it));
        let lists = lists.into_iter().flatten().filter(|it| it.kind() == "parameter_list");
        for (name, declaration) in lists.flat_map(declared) {
            let Some((name, ty)) = name.zip(field(declaration, "type")) else { continue };
            let is_many = declaration.kind().starts_with("variadic");
            let ty = if is_many { many(self.type_names(ty)) } else { self.local_type(ty) };
            self.bind(name, body.start_byte(), ty);
        }
    }

    pub(super) fn scope(&mut self, node: Node<'a>) {
        let around = self.scopes.last().copied();
        self.scopes.push(node);
        let alias = |switch: Node<'a>| field(switch, "alias")?.named_child(0);
        if let Some((name, value)) = alias(node).zip(field(node, "value")) {
            self.bind(name, value.end_byte(), Vec::new());
        } else if node.kind() == "type_case"
            && let (Some(name), [ty]) = (around.and_then(alias), &fields(node, "type")[..])
        {
            self.bind(name, ty.end_byte(), self.local_type(*ty));
        }
    }

    pub(super) fn binding(&mut self, node: Node<'a>) {
        let Some((left, right)) = field(node, "left").zip(field(node, "right")) else { return };
        if !node.children(&mut node.walk()).any(|it| it.kind() == ":=") {
            return;
        }
        let types: Vec<Vec<SmolStr>> = match node.kind() {
            "short_var_declaration" => {
                parts(right).into_iter().map(|it| self.type_of(it)).collect()
            }
            "range_clause" => vec![Vec::new(), one_of(self.type_of(right))],
            _ => Vec::new(),
        };
        for (place, name) in parts(left).into_iter().enumerate() {
            let ty = types.get(place).cloned().unwrap_or_default();
            // `:=` only assigns to a name that its block has declared, which keeps its type.
            let earlier = self.locals.at(self.file.text_of(name), range(node));
            let is_in_doubt = left.named_child_count() > 1 && earlier.is_some_and(|it| it.ty != ty);
            self.bind(name, node.end_byte(), if is_in_doubt { Vec::new() } else { ty });
        }
    }

    pub(super) fn type_of(&self, value: Node<'a>) -> Vec<SmolStr> {
        names_of(&self.chain(value).segments)
    }
}

fn one_of(mut collection: Vec<SmolStr>) -> Vec<SmolStr> {
    if collection.pop().is_some_and(|it| it == MANY) { collection } else { Vec::new() }
}
