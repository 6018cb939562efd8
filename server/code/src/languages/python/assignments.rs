//! Variables, fields and second names.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::scopes::targets;
use super::syntax::{Call, items};
use crate::facts::{Binds, Definition, DefinitionKind, Import, Visibility};
use crate::range;

const LONGEST_CHAIN: usize = 50;
/// A longer string is a template or a text, and no value that callers compare with.
const LONGEST_VALUE: usize = 120;
const LITERALS: [&str; 6] = ["string", "integer", "float", "true", "false", "none"];

impl<'a> Reader<'a> {
    pub(super) fn alias(&mut self, node: Node<'a>) {
        let [left, right] = ["left", "right"].map(|it| node.child_by_field_name(it));
        let name = std::iter::successors(left, |it| it.named_child(0))
            .find(|it| it.kind() == "identifier");
        if let Some((name, right)) = name.zip(right) {
            let (ty, yields) = (self.declared_type(right), self.declared_class(right));
            let alias = self.definition(node, name, DefinitionKind::Alias);
            self.declare(
                name,
                Definition { ty, yields, guards: self.dependencies(right), ..alias },
            );
        }
    }

    pub(super) fn assignment(&mut self, node: Node<'a>) {
        let Some(left) = node.child_by_field_name("left") else { return };
        let [declared, right] = ["type", "right"].map(|it| node.child_by_field_name(it));
        if self.file.text_of(left) == "__all__" && self.around.is_empty() {
            return self.list(right);
        }
        self.route_list(node, left);
        if node.kind() == "augmented_assignment" {
            return;
        }
        let is_whole = matches!(left.kind(), "identifier" | "attribute");
        // In `a = b = c`, the value of `a` is `c`.
        let chain = std::iter::successors(right.filter(|_| is_whole), |it| {
            it.child_by_field_name("right").filter(|_| it.kind() == "assignment")
        });
        let right = chain.take(LONGEST_CHAIN).last();
        let ty = match declared {
            Some(declared) => self.declared_class(declared),
            None => right.map(|it| self.type_of(it)).unwrap_or_default(),
        };
        if let Some(call) = right.and_then(|it| self.call(it)) {
            self.router(left, &call);
        }
        for target in targets(left) {
            if target.kind() == "attribute" {
                self.own_field(node, target, ty.clone());
            } else if self.function_body().is_some() {
                self.store(target, ty.clone());
            } else if !right.is_some_and(|it| self.second_name(target, it)) {
                self.variable(node, target, right, ty.clone());
            }
        }
    }

    fn variable(
        &mut self,
        node: Node<'a>,
        name: Node<'a>,
        value: Option<Node<'a>>,
        yields: Vec<SmolStr>,
    ) {
        let (text, class) = (self.file.text_of(name), self.holder());
        let kind = match class.map(|it| self.facts.definitions[it].kind) {
            Some(DefinitionKind::Enum) if !text.starts_with('_') => DefinitionKind::Variant,
            Some(_) => DefinitionKind::Field,
            None => DefinitionKind::Variable,
        };
        // A version is meant to change, and a name in lower case promises no value.
        let is_constant = kind == DefinitionKind::Variant
            || !text.contains(char::is_lowercase) && !text.contains("VERSION");
        let literal = value
            .filter(|it| LITERALS.contains(&it.kind()) && it.byte_range().len() <= LONGEST_VALUE);
        let is_first = self.known(class, text).is_none();
        let mut definition = Definition {
            range: range(name),
            ty: node.child_by_field_name("type").and_then(|it| self.declared_type(it)),
            value: literal.filter(|_| is_constant && is_first).map(|it| self.value(it)),
            yields,
            is_open: node.child_by_field_name("right").is_some() && !value.is_some_and(is_data),
            ..self.definition(node, name, kind)
        };
        // `except ImportError: yaml = None` offers no more than the import did.
        let is_imported =
            || self.facts.imports.iter().any(|it| it.binds == Binds::Name(text.into()));
        if class.is_none() && value.is_some_and(|it| it.kind() == "none") && is_imported() {
            definition.visibility = Visibility::Internal;
        }
        if let Some(value) = value {
            self.guarding_value(&mut definition, value);
        }
        self.declare(name, definition);
        if let Some(slots) = value.filter(|_| text == "__slots__" && class.is_some()) {
            items(slots).into_iter().for_each(|it| self.slot(it));
        }
    }

    fn slot(&mut self, node: Node<'a>) {
        if let Some(name) = self.string(node).filter(|it| self.known(self.holder(), it).is_none()) {
            let field = Definition::new(name, DefinitionKind::Field, range(node), range(node));
            let visibility = self.visibility(name);
            self.define(Definition { parent: self.holder(), visibility, ..field });
        }
    }

    /// `old = new`, where `new` is a function, class or method of the same scope.
    fn second_name(&mut self, name: Node<'a>, value: Node<'a>) -> bool {
        use DefinitionKind::*;
        let (text, original) = (self.file.text_of(name), self.file.text_of(value));
        let known = self.known(self.holder(), original).filter(|_| text != original);
        let Some(first) = known.map(|it| self.facts.definitions[it].clone()) else { return false };
        if first.kind == Method {
            let Definition { signatures, yields, is_static, .. } = first;
            let method = self.definition(name, name, Method);
            self.declare(name, Definition { signatures, yields, is_static, ..method });
        } else if first.parent.is_none() && matches!(first.kind, Function | Class | Enum) {
            self.settled.extend([name.id(), value.id()]);
            self.facts.imports.push(Import {
                names: vec![original.into()],
                visibility: self.visibility(text),
                is_implied: true,
                ..Import::new("", Binds::Name(text.into()), range(value))
            });
        } else {
            return false;
        }
        true
    }

    /// `self.name = …`. To set an attribute of anything is no use of what it held.
    pub(super) fn own_field(&mut self, node: Node<'a>, target: Node<'a>, yields: Vec<SmolStr>) {
        let [object, name] = ["object", "attribute"].map(|it| target.child_by_field_name(it));
        let Some((object, name)) = object.zip(name) else { return };
        self.settled.extend([target.id(), name.id()]);
        let Some(class) = self.class_of(object) else { return };
        let is_cleared = node.child_by_field_name("right").is_some_and(|it| it.kind() == "none");
        match self
            .known(Some(class), self.file.text_of(name))
            .map(|it| &mut self.facts.definitions[it])
        {
            Some(earlier) if earlier.signatures.is_empty() && earlier.ty.is_none() => {
                if earlier.yields != yields && !is_cleared {
                    earlier.yields.clear();
                }
            }
            Some(_) => {}
            None => {
                self.define(Definition {
                    parent: Some(class),
                    ty: node.child_by_field_name("type").and_then(|it| self.declared_type(it)),
                    yields,
                    ..self.definition(node, name, DefinitionKind::Field)
                });
            }
        }
    }

    /// The class whose receiver this is, or that it names.
    fn class_of(&self, object: Node<'_>) -> Option<usize> {
        let text = self.file.text_of(object);
        match self.around.last() {
            Some(scope) => scope.receiver.filter(|it| it.0 == text).map(|it| it.1),
            None => self
                .known(None, text)
                .filter(|it| self.facts.definitions[*it].kind == DefinitionKind::Class),
        }
    }

    /// Calls that make names which no assignment shows.
    pub(super) fn dynamic_names(&mut self, call: &Call<'a>) {
        let on = call.receiver.map_or("", |it| self.file.text_of(it));
        let object = match (call.name, call.receiver) {
            ("extend" | "append", _) if on == "__all__" => {
                return self.list(call.positional.first().copied());
            }
            ("globals", None) => {
                let rest = &self.file.text[call.node.end_byte()..];
                self.facts.is_open |= rest.starts_with('[') || rest.starts_with(".update");
                return;
            }
            ("setattr", None) => call.positional.first().copied(),
            ("__setattr__", _) if on == "object" => call.positional.first().copied(),
            ("update", Some(it)) if on.ends_with(".__dict__") => it.child_by_field_name("object"),
            _ => return,
        };
        let Some(class) = object.and_then(|it| self.class_of(it)) else { return };
        match call.positional.get(1).and_then(|it| self.string(*it)) {
            Some(name) if self.known(Some(class), name).is_some() => {}
            Some(name) => {
                let field = Definition::new(
                    name,
                    DefinitionKind::Field,
                    range(call.node),
                    range(call.node),
                );
                let visibility = self.visibility(name);
                self.define(Definition { parent: Some(class), visibility, ..field });
            }
            None => self.facts.definitions[class].is_open = true,
        }
    }

    /// As written, but for the `u` that a string no longer needs.
    pub(super) fn value(&self, node: Node<'_>) -> SmolStr {
        let text = self.file.line_of(node);
        text.strip_prefix('u')
            .filter(|_| node.kind() == "string")
            .map_or_else(|| text.clone(), Into::into)
    }
}

/// Whether it is surely nothing that can be called.
fn is_data(value: Node<'_>) -> bool {
    LITERALS.contains(&value.kind())
        || matches!(value.kind(), "list" | "tuple" | "set" | "dictionary")
}
