//! Classes, interfaces, types, enums and objects, with their members.

use std::collections::HashSet;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::definitions::Place;
use super::signatures::{listed, pattern_of};
use super::syntax::{DEEPEST, annotation, bare, child, field, first, has, is_literal, operands};
use crate::facts::{Definition, DefinitionKind, Signature, Visibility};
use crate::parts;

/// A larger object is data, and its keys are no interface.
const MOST_KEYS: usize = 200;
/// Every object has them, so taking one away breaks no call.
const INHERITED: [&str; 3] = ["toString", "toLocaleString", "valueOf"];

impl<'a> Reader<'a> {
    pub(super) fn class(
        &mut self,
        name: &str,
        key: Node<'a>,
        class: Node<'a>,
        whole: Node<'a>,
        place: Place,
    ) {
        let Some(body) = field(class, "body") else { return };
        let implemented =
            child(class, "class_heritage").and_then(|it| child(it, "implements_clause"));
        let implemented = implemented.map(parts).unwrap_or_default();
        let named = implemented
            .into_iter()
            .map(|it| field(it, "name").filter(|_| it.kind() == "generic_type").unwrap_or(it));
        let bases = self.extended(class).into_iter().chain(named).map(|it| self.names(it));
        let definition = Definition {
            bases: bases.collect(),
            is_required: class.kind().starts_with("abstract") && place.parent.is_none(),
            ..self.definition(name, DefinitionKind::Class, key, whole, Some(body))
        };
        let inside = place.inside(self.add(definition, place));
        let first_member = self.facts.definitions.len();
        self.members(body, inside);
        // A class that neither writes nor inherits a constructor has one that takes nothing.
        let own = &self.facts.definitions[first_member..];
        if self.extended(class).is_none()
            && own.iter().all(|it| it.kind != DefinitionKind::Constructor)
        {
            let implicit =
                self.definition("constructor", DefinitionKind::Constructor, key, key, None);
            self.add(Definition { signatures: vec![Signature::default()], ..implicit }, inside);
        }
    }

    pub(super) fn interface(&mut self, node: Node<'a>, name: Node<'a>, place: Place) {
        let Some(body) = field(node, "body") else { return };
        let extended = child(node, "extends_type_clause").map(parts).unwrap_or_default();
        let definition = Definition {
            bases: extended.into_iter().map(|it| self.type_names(it)).collect(),
            ..self.definition(self.text(name), DefinitionKind::Interface, name, node, Some(body))
        };
        let inside = place.inside(self.add(definition, place));
        self.members(body, inside);
    }

    /// One that spells out an object is compared by its members, and any other by its text.
    pub(super) fn alias(&mut self, node: Node<'a>, name: Node<'a>, place: Place) {
        let Some(value) = field(node, "value") else { return };
        let plain = self.definition(self.text(name), DefinitionKind::Alias, name, node, None);
        let (objects, others): (Vec<_>, Vec<_>) = operands(value, "intersection_type")
            .into_iter()
            .partition(|it| it.kind() == "object_type");
        let is_mapped = |it: &Node<'_>| child(*it, "index_signature").is_some();
        if objects.is_empty()
            || objects.iter().any(is_mapped)
            || others.iter().any(|it| self.dotted(*it).is_empty())
        {
            let (ty, yields) = (Some(self.spelling(value)), self.type_names(value));
            self.add(Definition { ty, yields, is_open: true, ..plain }, place);
            return;
        }
        let bases = others.into_iter().map(|it| self.names(it)).collect();
        let shape = crate::facts::shape_of(self.text(value), &plain.name);
        let inside = place.inside(self.add(Definition { bases, shape, ..plain }, place));
        objects.into_iter().for_each(|it| self.members(it, inside));
    }

    pub(super) fn enumeration(&mut self, node: Node<'a>, name: Node<'a>, place: Place) {
        let Some(body) = field(node, "body") else { return };
        let definition =
            self.definition(self.text(name), DefinitionKind::Enum, name, node, Some(body));
        let inside = place.inside(self.add(definition, place));
        let mut counted = Some(0_i64);
        for part in parts(body) {
            let (key, written) = (field(part, "name").unwrap_or(part), field(part, "value"));
            counted = written.map_or(counted, |it| self.text(it).parse().ok());
            let literal = written.filter(|it| is_literal(*it)).map(|it| self.file.line_of(it));
            let value = literal.or_else(|| Some(counted?.to_string().into()));
            counted = counted.and_then(|it| it.checked_add(1));
            if let Some(name) = self.key(key) {
                let variant = self.definition(name, DefinitionKind::Variant, key, part, None);
                self.add(Definition { value, ..variant }, inside);
            }
        }
    }

    /// The keys of an object that the definition at `owner` holds.
    pub(super) fn object(&mut self, owner: usize, object: Node<'a>, place: Place) {
        let (spreads, entries): (Vec<_>, Vec<_>) =
            parts(object).into_iter().partition(|it| it.kind() == "spread_element");
        let bases: Vec<Vec<SmolStr>> =
            spreads.into_iter().filter_map(first).map(|it| self.names(it)).collect();
        if entries.is_empty()
            || entries.len() > MOST_KEYS
            || place.depth > DEEPEST / 2
            || bases.iter().any(Vec::is_empty)
        {
            return;
        }
        let mut is_open = false;
        for part in entries {
            match self.entry(part) {
                Some(_) if part.kind() == "method_definition" => {
                    self.member(part, place.inside(owner))
                }
                Some((key, value)) => {
                    let name = self.key(key).unwrap_or_default();
                    self.define_value(name, key, Some(bare(value)), part, place.inside(owner));
                }
                None => is_open = true,
            }
        }
        let owner = &mut self.facts.definitions[owner];
        (owner.bases, owner.is_open, owner.yields) = (bases, is_open, Vec::new());
    }

    fn members(&mut self, body: Node<'a>, place: Place) {
        let Some(owner) = place.parent else { return };
        let all = parts(body);
        for &node in &all {
            match node.kind() {
                "index_signature" => self.facts.definitions[owner].is_open = true,
                _ => self.member(node, place),
            }
        }
        let is_constructor =
            |it: &Node<'_>| field(*it, "name").is_some_and(|it| self.text(it) == "constructor");
        if let Some(constructor) = all.into_iter().rfind(is_constructor) {
            self.constructed(constructor, place);
        }
    }

    fn member(&mut self, node: Node<'a>, place: Place) {
        let Some(key) = field(node, "name").or(field(node, "property")) else { return };
        let Some(name) = self.key(key).filter(|it| !INHERITED.contains(it)) else { return };
        let place = Place { visibility: self.access(node, name), ..place };
        let before = self.facts.definitions.len();
        if has(node, "get") || has(node, "set") {
            let is_pair = |it: &Definition| it.parent == place.parent && it.name == name;
            if self.facts.definitions.iter().rev().take(MOST_KEYS).any(is_pair) {
                return;
            }
            let ty = annotation(node, "return_type");
            let accessor = Definition {
                ty: ty.map(|it| self.spelling(it)),
                yields: ty.map(|it| self.type_names(it)).unwrap_or_default(),
                is_open: true,
                ..self.definition(name, DefinitionKind::Field, key, node, field(node, "body"))
            };
            self.add(accessor, place);
        } else if node.kind().contains("method") {
            self.define_value(name, key, Some(node), node, place);
        } else {
            self.define_value(name, key, field(node, "value").map(bare), node, place);
        }
        let is_in_class =
            place.parent.is_some_and(|it| self.facts.definitions[it].kind == DefinitionKind::Class);
        if let Some(added) = self.facts.definitions.get_mut(before) {
            let is_promised = !is_in_class && node.kind().ends_with("signature");
            added.is_required = (is_promised || has(node, "abstract")) && !has(node, "?");
            added.is_static = has(node, "static");
            if is_in_class && name == "constructor" {
                added.kind = DefinitionKind::Constructor;
            }
        }
    }

    fn access(&self, node: Node<'_>, name: &str) -> Visibility {
        let modifier = child(node, "accessibility_modifier").map_or("", |it| self.text(it));
        if modifier == "private" || name.starts_with('#') {
            Visibility::Private
        } else if name.starts_with('_') && !self.is_typed() {
            Visibility::Internal
        } else {
            Visibility::Public
        }
    }

    /// The fields that a constructor declares: by its parameters, or in JavaScript by `this.a = b`.
    fn constructed(&mut self, constructor: Node<'a>, place: Place) {
        let is_property =
            |it: &Node<'_>| has(*it, "accessibility_modifier") || has(*it, "readonly");
        let properties = listed(constructor).into_iter().filter(is_property);
        let mut fields: Vec<_> = properties.map(|it| (pattern_of(it), None, it)).collect();
        let body = field(constructor, "body").filter(|_| !self.is_typed());
        for assignment in body.map(parts).unwrap_or_default().into_iter().filter_map(first) {
            let is_own = |it: &Node<'_>| field(*it, "object").is_some_and(|it| it.kind() == "this");
            let key = field(assignment, "left").filter(is_own).and_then(|it| field(it, "property"));
            fields.extend(key.map(|it| (it, field(assignment, "right"), assignment)));
        }
        let own = self.facts.definitions.iter().skip(place.parent.unwrap_or_default());
        let mut known: HashSet<SmolStr> =
            own.filter(|it| it.parent == place.parent).map(|it| it.name.clone()).collect();
        for (key, value, whole) in fields {
            let name = self.text(key);
            if known.insert(name.into()) {
                let definition = Definition {
                    ty: annotation(whole, "type").map(|it| self.spelling(it)),
                    yields: value
                        .map_or_else(|| self.declared_names(whole), |it| self.value_names(it)),
                    is_open: true,
                    ..self.definition(name, DefinitionKind::Field, key, whole, None)
                };
                self.add(definition, Place { visibility: self.access(whole, name), ..place });
            }
        }
    }
}
