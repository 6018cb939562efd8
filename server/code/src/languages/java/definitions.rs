//! Types and their members.

use std::collections::{HashMap, HashSet};

use forewarn_base::TextRange;
use tree_sitter::Node;

use super::{Body, CONSTRUCTOR, Reader, declarators, has_modifier, modifiers};
use crate::facts::{
    Definition, DefinitionKind, Overrides, Parameter, Passed, Signature, Visibility, shape_of,
};
use crate::{parts, range};

/// Every object has these, so nothing is lost with an override.
const OBJECTS: [(&str, usize); 4] =
    [("toString", 0), ("hashCode", 0), ("equals", 1), ("finalize", 0)];
const MOST_DEPTH: usize = 32;

impl<'a> Reader<'a> {
    /// The type that a declaration here is a member of, if others can name that.
    fn owner(&self) -> Option<usize> {
        let body = self.bodies_around().next()?;
        body.definition
            .filter(|_| self.scopes.last().is_none_or(|it| it.start <= body.node.start_byte()))
    }

    pub(super) fn definition(
        &self,
        node: Node<'a>,
        name: Node<'a>,
        kind: DefinitionKind,
    ) -> Definition {
        let (text, parent) = (self.file.text_of(name), self.owner());
        let is_in_interface =
            parent.is_some_and(|it| self.facts.definitions[it].kind == DefinitionKind::Interface);
        let visibility = if has_modifier(node, "private") {
            Visibility::Private
        } else if is_in_interface || has_modifier(node, "public") || has_modifier(node, "protected")
        {
            Visibility::Public
        } else {
            Visibility::Internal
        };
        let body = node.child_by_field_name("body");
        let keyword = modifiers(node).and_then(|all| {
            all.children(&mut all.walk()).find(|it| !it.is_named()).or(all.next_sibling())
        });
        Definition {
            visibility,
            parent,
            header: TextRange::new(
                keyword.unwrap_or(node).start_byte(),
                body.map_or(node.end_byte(), |it| it.start_byte()),
            ),
            is_static: has_modifier(node, "static"),
            is_required: has_modifier(node, "abstract"),
            shape: body
                .filter(|it| it.named_child_count() > 0)
                .map_or(0, |it| shape_of(self.file.text_of(it), text)),
            ..Definition::new(text, kind, range(node), range(name))
        }
    }

    /// Notes a body's members first, since Java may use a name before it declares it.
    pub(super) fn enter(&mut self, node: Node<'a>, definition: Option<usize>) {
        let mut body = Body {
            node,
            definition,
            methods: HashSet::new(),
            fields: HashMap::new(),
            types: HashSet::new(),
        };
        for member in members(node.child_by_field_name("body").unwrap_or(node)) {
            let name = self.name_of(member);
            match member.kind() {
                "method_declaration" => drop(body.methods.insert(name)),
                "enum_constant" => body.fields.extend([(name, member)]),
                "field_declaration" | "constant_declaration" => {
                    body.fields.extend(
                        declarators(member).into_iter().map(|it| (self.name_of(it), member)),
                    );
                }
                kind if kind.ends_with("_declaration") && !kind.contains("constructor") => {
                    body.types.insert(name);
                }
                _ => {}
            }
        }
        self.around.push(self.bodies.len());
        self.bodies.push(body);
        self.scopes.push(range(node));
    }

    pub(super) fn declared_type(&mut self, node: Node<'a>) {
        let Some(name) = self.declared_name(node) else { return };
        if self.around.len() > MOST_DEPTH || (!self.scopes.is_empty() && self.owner().is_none()) {
            self.bind(name, Vec::new());
            return self.enter(node, None);
        }
        let kind = match node.kind() {
            "enum_declaration" => DefinitionKind::Enum,
            "interface_declaration" | "annotation_type_declaration" => DefinitionKind::Interface,
            _ => DefinitionKind::Class,
        };
        let clauses = parts(node).into_iter().filter(|it| {
            matches!(it.kind(), "superclass" | "super_interfaces" | "extends_interfaces")
        });
        let bases = clauses
            .flat_map(parts)
            .flat_map(|it| if it.kind() == "type_list" { parts(it) } else { vec![it] });
        let bases = bases.map(|it| self.names(it)).filter(|it| it[..] != ["Object"]).collect();
        let definition = self.definition(node, name, kind);
        let is_required = definition.is_required && kind == DefinitionKind::Class;
        self.facts.definitions.push(Definition { bases, is_required, ..definition });
        self.enter(node, Some(self.facts.definitions.len() - 1));
        self.type_variables(node);
        self.generated(node);
    }

    pub(super) fn method(&mut self, node: Node<'a>) {
        let Some(name) = self.declared_name(node) else { return };
        let is_constructor = node.kind() == "constructor_declaration";
        let kind =
            if is_constructor { DefinitionKind::Constructor } else { DefinitionKind::Method };
        let mut definition = self.definition(node, name, kind);
        self.scopes.push(range(node));
        self.type_variables(node);
        let Some(owner) = definition.parent else { return };
        let (returns, parameters) = (node.child_by_field_name("type"), self.parameters(node));
        if OBJECTS.contains(&(&definition.name, parameters.len())) {
            return;
        }
        if is_constructor {
            definition.name = CONSTRUCTOR.into();
        }
        let has_body =
            node.child_by_field_name("body").or(node.child_by_field_name("value")).is_some();
        definition.is_required |=
            !has_body && self.facts.definitions[owner].kind == DefinitionKind::Interface;
        let is_marked = self.annotations(node).iter().any(|it| it.name == "Override");
        definition.overrides = if is_marked { Overrides::Yes } else { Overrides::Maybe };
        definition.yields = returns.map(|it| self.names(it)).unwrap_or_default();
        definition.signatures = vec![Signature {
            parameters,
            returns: returns.map(|it| self.spelling(it)),
            is_async: false,
        }];
        self.routes(node, owner);
        self.facts.definitions.push(definition);
    }

    pub(super) fn parameters(&self, node: Node<'a>) -> Vec<Parameter> {
        let listed = node.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let parameter = |node: Node<'a>| match parts(node)[..] {
            [.., ty, last] if node.kind() == "spread_parameter" => {
                Some(Parameter { passed: Passed::Rest, ..self.parameter(self.name_of(last), ty) })
            }
            _ => Some(self.parameter(self.name_of(node), node.child_by_field_name("type")?)),
        };
        listed.into_iter().filter_map(parameter).collect()
    }

    pub(super) fn parameter(&self, name: &str, ty: Node<'_>) -> Parameter {
        let ty = Some(self.spelling(ty));
        Parameter {
            name: name.into(),
            passed: Passed::ByPosition,
            ty,
            default: None,
            is_optional: false,
        }
    }

    /// A type without packages and annotations, which can come and go while it stays the same.
    pub(super) fn spelling(&self, ty: Node<'_>) -> smol_str::SmolStr {
        let line = self.file.line_of(ty);
        let pieces = line.split_inclusive(['.', '<', ',', ' ']);
        let is_package = |it: &str| it.ends_with('.') && it.starts_with(char::is_lowercase);
        pieces.filter(|it| !is_package(it) && !it.starts_with('@')).collect()
    }

    pub(super) fn field(&mut self, node: Node<'a>) {
        let Some(ty) = node.child_by_field_name("type") else { return };
        for declarator in declarators(node) {
            let Some(name) = self.declared_name(declarator) else { continue };
            let definition = self.definition(node, name, DefinitionKind::Field);
            // The index has one meaning for a name, and others can use only the method.
            let is_shadowed = definition.visibility == Visibility::Private
                && self
                    .bodies_around()
                    .next()
                    .is_some_and(|it| it.methods.contains(&*definition.name));
            if definition.parent.is_none() || is_shadowed {
                continue;
            }
            let is_constant = node.kind() == "constant_declaration"
                || (definition.is_static && has_modifier(node, "final"));
            let is_literal = |it: &Node<'_>| {
                it.kind().ends_with("_literal") || matches!(it.kind(), "true" | "false")
            };
            let value =
                declarator.child_by_field_name("value").filter(|it| is_constant && is_literal(it));
            self.facts.definitions.push(Definition {
                ty: Some(self.spelling(ty)),
                value: value.map(|it| self.file.line_of(it)),
                yields: self.names(ty),
                ..definition
            });
        }
    }

    pub(super) fn variant(&mut self, node: Node<'a>) {
        let Some((name, owner)) = self.declared_name(node).zip(self.owner()) else { return };
        self.facts.definitions.push(Definition {
            visibility: Visibility::Public,
            is_static: true,
            yields: self.facts.names_of(owner),
            ..self.definition(node, name, DefinitionKind::Variant)
        });
    }

    pub(super) fn declared_name(&mut self, node: Node<'a>) -> Option<Node<'a>> {
        let name = node.child_by_field_name("name").filter(|it| !it.is_missing())?;
        self.done.insert(name.id());
        Some(name)
    }
}

pub(super) fn members(body: Node<'_>) -> Vec<Node<'_>> {
    let inner = |it| if Node::kind(&it) == "enum_body_declarations" { parts(it) } else { vec![it] };
    parts(body).into_iter().flat_map(inner).collect()
}
