//! Items, and who may use them.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::attributes::Attributes;
use super::guards::extractors;
use super::types::is_receiver;
use super::{Holder, Reader};
use crate::facts::{Definition, DefinitionKind, Locals, Visibility, shape_of};
use crate::languages::compiled::{field, up_to};
use crate::{parts, range};

impl<'a> Reader<'a> {
    pub(super) fn visibility(&self, node: Node<'a>, attributes: &Attributes<'a>) -> Visibility {
        let written = node.named_child(0).filter(|it| it.kind() == "visibility_modifier");
        self.visibility_of(written.map_or("", |it| self.file.text_of(it)), attributes)
    }

    pub(super) fn visibility_of(&self, written: &str, attributes: &Attributes<'a>) -> Visibility {
        match written {
            "pub" if !attributes.is_hidden() && !attributes.is_for_tests() => Visibility::Public,
            "" | "pub(self)" if !self.namespaces.has_children => Visibility::Private,
            _ => Visibility::Internal,
        }
    }

    pub(super) fn definition(
        &mut self,
        node: Node<'a>,
        name: Node<'a>,
        kind: DefinitionKind,
        attributes: &Attributes<'a>,
    ) -> Definition {
        self.taken.insert(name.id());
        let (text, body) = (self.file.text_of(name), field(node, "body"));

        Definition {
            visibility: self.member_visibility(node, attributes),
            overrides: self.overrides(text),
            // It is no longer promised, but other crates can still reach it.
            wrappers: Vec::from_iter(attributes.is_hidden().then(|| "doc(hidden)".into())),
            shape: body.map_or(0, |it| shape_of(self.file.text_of(it), text)),
            ..Definition::new(text, kind, range(node), range(name))
        }
    }

    /// Under the item at hand. What is local to a function is left out.
    pub(super) fn add(&mut self, definition: Definition) -> Option<usize> {
        let parent = match self.holders.last() {
            _ if !self.scopes.is_empty() => return None,
            Some(holder) => Some(holder.definition?),
            None => None,
        };
        self.facts.definitions.push(Definition { parent, ..definition });
        Some(self.facts.definitions.len() - 1)
    }

    pub(super) fn hold(
        &mut self,
        node: Node<'a>,
        definition: Option<usize>,
        own_type: Vec<SmolStr>,
        attributes: &Attributes<'a>,
    ) {
        let is_non_exhaustive = attributes.has("non_exhaustive");
        self.holders.push(Holder {
            node,
            definition,
            own_type,
            is_non_exhaustive,
            has_repr: attributes.has("repr"),
        });
    }

    pub(super) fn is_in_tests(&self) -> bool {
        let is_tests = |it: Node<'_>| self.file.text_of(it).contains("test");
        let modules = self.holders.iter().filter(|it| it.node.kind() == "mod_item");
        modules.filter_map(|it| field(it.node, "name")).any(is_tests)
    }

    pub(super) fn holder_kind(&self) -> &'static str {
        self.holders.last().map_or("", |it| it.node.kind())
    }

    pub(super) fn function(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        if self.scopes.is_empty() {
            self.locals = Locals::default();
            self.holders.last().map(|it| it.node).into_iter().for_each(|it| self.bind_generics(it));
        }
        self.bind_generics(node);
        let listed = field(node, "parameters").map(parts).unwrap_or_default();
        let (body, holder) = (field(node, "body"), self.holder_kind());
        if let Some(name) = field(node, "name") {
            let is_member = matches!(holder, "impl_item" | "trait_item");
            let kind = if is_member { DefinitionKind::Method } else { DefinitionKind::Function };
            // Another crate's trait fixes the signature, and a procedural macro is not called.
            let is_fixed = self.is_in_foreign_impl()
                || attributes.0.iter().any(|it| it.name.starts_with("proc_macro"));
            let definition = Definition {
                header: up_to(node, body),
                signatures: Vec::from_iter((!is_fixed).then(|| self.signature(node))),
                yields: field(node, "return_type")
                    .map(|it| self.type_names(it))
                    .unwrap_or_default(),
                guards: if self.has_modifier(node, "async") && !attributes.is_route() {
                    extractors(self.file, node, None)
                } else {
                    Vec::new()
                },
                is_static: is_member && !listed.iter().any(|it| is_receiver(*it)),
                is_required: body.is_none() && self.asks_of_implementers(attributes),
                ..self.definition(node, name, kind, attributes)
            };
            self.add(definition);
        }
        self.hold(node, None, Vec::new(), attributes);
        let scope = body.map_or_else(Default::default, range);
        listed.into_iter().for_each(|it| self.bind_parameter(it, scope));
    }

    pub(super) fn named_type(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some(name) = field(node, "name") else { return };
        self.bind_generics(node);
        let kind = match node.kind() {
            "enum_item" => DefinitionKind::Enum,
            "trait_item" => DefinitionKind::Interface,
            _ => DefinitionKind::Class,
        };
        let clauses =
            parts(node).into_iter().filter(|it| it.kind() == "where_clause").flat_map(parts);
        let on_self = clauses
            .filter(|it| field(*it, "left").is_some_and(|it| self.file.text_of(it) == "Self"));
        let bounds: Vec<Node<'a>> =
            on_self.chain([node]).filter_map(|it| field(it, "bounds")).flat_map(parts).collect();
        let definition = Definition {
            header: if kind == DefinitionKind::Interface {
                up_to(node, field(node, "body"))
            } else {
                range(node)
            },
            is_open: node.start_byte() < self.items_end,
            bases: bounds
                .into_iter()
                .map(|it| self.named(it))
                .filter(|it| !it.is_empty())
                .collect(),
            ..self.definition(node, name, kind, attributes)
        };
        let own_type = self.namespaces.absolute(&[self.file.text_of(name)]).unwrap_or_default();
        let definition = self.add(definition);
        self.hold(node, definition, own_type, attributes);
        self.tuple_fields(node);
        self.derived(name, attributes);
    }

    /// A constant, static or type alias.
    pub(super) fn value(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some(name) = field(node, "name") else { return };
        self.bind_generics(node);
        let (ty, value) = (field(node, "type"), field(node, "value"));
        let is_type = matches!(node.kind(), "type_item" | "associated_type");
        let kind = if is_type { DefinitionKind::Alias } else { DefinitionKind::Variable };
        let is_given = if is_type { ty.is_some() } else { value.is_some() };
        let definition = Definition {
            ty: ty.and_then(|it| self.spelling(it)),
            value: value.and_then(|it| self.literal(it)),
            yields: ty.map(|it| self.type_names(it)).unwrap_or_default(),
            shape: value.map_or(0, |it| shape_of(self.file.text_of(it), self.file.text_of(name))),
            is_static: true,
            is_required: !is_given && self.asks_of_implementers(attributes),
            ..self.definition(node, name, kind, attributes)
        };
        if definition.name != "_" {
            self.add(definition);
        }
        self.hold(node, None, Vec::new(), attributes);
    }

    pub(super) fn literal(&self, value: Node<'a>) -> Option<SmolStr> {
        let text = self.file.text_of(value);
        match value.kind() {
            "string_literal" | "boolean_literal" | "char_literal" => Some(text.into()),
            _ => text.replace('_', "").parse::<i128>().ok().map(|it| it.to_string().into()),
        }
    }

    /// An exported macro stands at its crate's root, which the resolver sees to.
    pub(super) fn macro_rules(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some(name) = field(node, "name") else { return };
        let is_exported = attributes.has("macro_export");
        let rules = parts(node).into_iter().nth(1);
        let definition = Definition {
            visibility: self.visibility_of(if is_exported { "pub" } else { "" }, attributes),
            header: up_to(node, rules),
            shape: shape_of(self.file.text_of(node), self.file.text_of(name)),
            ..self.definition(node, name, DefinitionKind::Function, attributes)
        };
        if is_exported {
            self.facts.definitions.push(definition);
        }
    }
}
