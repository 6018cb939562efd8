//! Fields, variants, `impl` blocks and derives.

use std::collections::HashSet;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::attributes::Attributes;
use super::{Holder, Reader};
use crate::facts::{Definition, DefinitionKind, Overrides, Signature, Visibility, shape_of};
use crate::languages::compiled::{field, parameter, up_to};
use crate::{parts, range};

/// Well-known traits, each with the method by which a type is seen to have it.
const TRAITS: [(&str, &str); 14] = [
    ("Clone", "clone"),
    ("Copy", ""),
    ("Debug", "fmt"),
    ("Default", "default"),
    ("Deserialize", "deserialize"),
    ("Display", "to_string"),
    ("Eq", ""),
    ("FromStr", "from_str"),
    ("Hash", "hash"),
    ("Iterator", "next"),
    ("Ord", "cmp"),
    ("PartialEq", "eq"),
    ("PartialOrd", "partial_cmp"),
    ("Serialize", "serialize"),
];

fn method_of(name: &str) -> Option<&'static str> {
    TRAITS.iter().find(|it| it.0 == name).map(|it| it.1)
}

impl<'a> Reader<'a> {
    pub(super) fn implementation(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some(ty) = field(node, "type") else { return };
        self.bind_generics(node);
        let own_type =
            self.named(field(ty, "type").filter(|_| ty.kind() == "reference_type").unwrap_or(ty));
        let implemented = field(node, "trait").map(|it| self.named(it));
        let name = own_type.last().cloned().unwrap_or_else(|| self.file.line_of(ty));
        let definition = self.add(Definition {
            header: up_to(node, field(node, "body")),
            bases: Vec::from_iter(implemented),
            visibility: self.visibility_of("pub", attributes),
            ..Definition::new(&name, DefinitionKind::Extension, range(node), range(ty))
        });
        if let Some(at) = definition {
            // It stands beside its type, where the index looks for it.
            let is_beside =
                self.namespaces.is_declared(&name) && self.namespaces.item(&own_type).is_some();
            self.facts.definitions[at].parent.take_if(|_| !is_beside);
            self.imply_type(&own_type, range(ty));
        }
        self.hold(node, definition, own_type, &Attributes::default());
        match self.trait_name() {
            Some("Display") => self.implied_method("to_string", ty),
            Some("Deref") => {
                let items = field(node, "body").map(parts).unwrap_or_default();
                let target = items.into_iter().find(|it| it.kind() == "type_item");
                let target = target.and_then(|it| field(it, "type")).map(|it| self.type_names(it));
                definition
                    .into_iter()
                    .for_each(|it| self.facts.definitions[it].bases.extend(target.clone()));
            }
            _ => {}
        }
    }

    fn implemented(&self) -> Option<Vec<SmolStr>> {
        Some(self.named(field(self.holders.last()?.node, "trait")?))
    }

    fn trait_name(&self) -> Option<&'a str> {
        let written = self.file.text_of(field(self.holders.last()?.node, "trait")?);
        written.split('<').next()?.rsplit("::").next()
    }

    /// A member that is left out of an `impl` may still be there, as the trait's default.
    pub(super) fn overrides(&self, name: &str) -> Overrides {
        match self.trait_name() {
            Some(implemented) if method_of(implemented) != Some(name) => Overrides::Yes,
            _ => Overrides::No,
        }
    }

    pub(super) fn member_visibility(
        &self,
        node: Node<'a>,
        attributes: &Attributes<'a>,
    ) -> Visibility {
        let is_inherited =
            matches!(self.holder_kind(), "trait_item" | "enum_item" | "enum_variant");
        let own = match self.implemented() {
            // Another file's trait may be private, and its changes are told there.
            Some(path) if !self.is_in_foreign_impl() => {
                let is_public = self
                    .namespaces
                    .item(&path)
                    .is_some_and(|it| self.file.text_of(it).starts_with("pub "));
                self.visibility_of(if is_public { "pub" } else { "pub(crate)" }, attributes)
            }
            None if !is_inherited => self.visibility(node, attributes),
            _ => self.visibility_of("pub", attributes),
        };
        let block = self.holders.last().filter(|it| it.node.kind() == "impl_item");
        block
            .and_then(|it| it.definition)
            .map_or(own, |it| own.min(self.facts.definitions[it].visibility))
    }

    pub(super) fn is_in_foreign_impl(&self) -> bool {
        self.implemented().is_some_and(|path| {
            let first = path.first().map_or("", SmolStr::as_str);
            let root = self.namespaces.source_of(first).unwrap_or(first);
            !(root == "crate"
                || root == "self"
                || root.starts_with("super")
                || self.namespaces.is_declared_at_top(root))
        })
    }

    /// No other crate can implement a trait whose supertrait it cannot name.
    pub(super) fn asks_of_implementers(&self, attributes: &Attributes<'a>) -> bool {
        let holder = self.holders.last().filter(|it| it.node.kind() == "trait_item");
        let is_sealed = |bounds: Node<'_>| {
            ["Sealed", "sealed::", "private::"]
                .iter()
                .any(|it| self.file.text_of(bounds).contains(it))
        };
        !attributes.has("cfg")
            && holder.is_some_and(|it| !field(it.node, "bounds").is_some_and(is_sealed))
    }

    pub(super) fn derived(&mut self, name: Node<'a>, attributes: &Attributes<'a>) {
        for derive in attributes.derives() {
            match (method_of(derive), self.holders.last().and_then(|it| it.definition)) {
                (Some(method), _) => self.implied_method(method, name),
                (None, Some(ty)) => {
                    self.facts.definitions[ty].is_open = true;
                    self.implied_method(if derive == "Error" { "to_string" } else { "" }, name);
                }
                (None, None) => {}
            }
        }
    }

    fn implied_method(&mut self, name: &str, at: Node<'a>) {
        if !name.is_empty() {
            let method = Definition::new(name, DefinitionKind::Method, range(at), range(at));
            self.add(Definition { shape: shape_of(name, " "), ..method });
        }
    }

    pub(super) fn variant(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some((name, holder)) = field(node, "name").zip(self.holders.last().cloned()) else {
            return;
        };
        let definition = Definition {
            value: self.discriminant(node, &holder),
            ty: (!attributes.has("non_exhaustive")).then(|| {
                match field(node, "body").map(|it| it.kind()) {
                    Some("field_declaration_list") => "{ .. }".into(),
                    Some(_) => "(..)".into(),
                    None => "unit".into(),
                }
            }),
            is_required: !holder.is_non_exhaustive || !self.is_public(holder.definition),
            ..self.definition(node, name, DefinitionKind::Variant, attributes)
        };
        let definition = self.add(definition);
        self.hold(node, definition, Vec::new(), attributes);
        self.tuple_fields(node);
    }

    /// One that is not written counts on from the last that is, and matters under a `repr`.
    fn discriminant(&self, variant: Node<'a>, holder: &Holder<'a>) -> Option<SmolStr> {
        if let Some(value) = field(variant, "value") {
            return self.literal(value);
        }
        let all = &self.facts.definitions[holder.definition?..];
        match all.iter().rfind(|it| it.kind == DefinitionKind::Variant) {
            Some(earlier) => Some(
                earlier.value.as_ref()?.parse::<i128>().ok()?.checked_add(1)?.to_string().into(),
            ),
            None => holder.has_repr.then(|| "0".into()),
        }
    }

    fn is_public(&self, definition: Option<usize>) -> bool {
        definition.is_some_and(|it| self.facts.definitions[it].visibility == Visibility::Public)
    }

    pub(super) fn struct_field(&mut self, node: Node<'a>, attributes: &Attributes<'a>) {
        let Some((name, ty)) = field(node, "name").zip(field(node, "type")) else { return };
        let is_buildable =
            |it: &Holder<'a>| it.node.kind() != "union_item" && !it.is_non_exhaustive;
        let definition = Definition {
            ty: self.spelling(ty),
            yields: self.type_names(ty),
            is_required: !attributes.has("cfg") && self.holders.last().is_some_and(is_buildable),
            ..self.definition(node, name, DefinitionKind::Field, attributes)
        };
        self.add(definition);
    }

    /// A tuple struct or variant is called, and matched, like a function of its fields.
    pub(super) fn tuple_fields(&mut self, node: Node<'a>) {
        let body = field(node, "body").filter(|it| it.kind() == "ordered_field_declaration_list");
        let Some((body, holder)) = body.zip(self.holders.last().cloned()) else { return };
        let Some(at) = holder.definition else { return };
        let is_variant = node.kind() == "enum_variant";
        let (mut parameters, mut written, mut is_callable) =
            (Vec::new(), "", !holder.is_non_exhaustive);
        for part in parts(body) {
            match part.kind() {
                "attribute_item" => is_callable &= !self.file.text_of(part).starts_with("#[cfg("),
                "visibility_modifier" => written = self.file.text_of(part),
                _ => {
                    let written = if is_variant { "pub" } else { std::mem::take(&mut written) };
                    let (place, ty) = (parameters.len(), self.spelling(part));
                    let field = Definition {
                        visibility: self.visibility_of(written, &Attributes::default()),
                        yields: self.type_names(part),
                        ty: ty.clone(),
                        ..Definition::new(
                            &place.to_string(),
                            DefinitionKind::Field,
                            range(part),
                            range(part),
                        )
                    };
                    is_callable &= written == "pub" || !self.is_public(Some(at));
                    parameters.push(parameter(
                        &place.to_string(),
                        place,
                        ty.filter(|_| is_variant),
                    ));
                    if !is_variant {
                        self.add(field);
                    }
                }
            }
        }
        let signature = is_callable.then(|| Signature { parameters, ..Signature::default() });
        self.facts.definitions[at].signatures.extend(signature);
    }

    /// What is known of a type only once all of the file is read.
    pub(super) fn finish_types(&mut self) {
        use DefinitionKind::*;
        let all = &mut self.facts.definitions;
        let (mut closed, mut methods, mut open) = (HashSet::new(), HashSet::new(), HashSet::new());
        for it in all.iter() {
            match (it.kind, it.parent.map(|at| (at, &all[at]))) {
                (Field, Some((at, ty)))
                    if it.visibility < ty.visibility && ty.visibility == Visibility::Public =>
                {
                    _ = closed.insert(at)
                }
                (Method, Some((_, ty))) => _ = methods.insert((ty.name.clone(), it.name.clone())),
                (Extension, _) if it.is_open => _ = open.insert(it.name.clone()),
                _ => {}
            }
        }
        for at in 0..all.len() {
            let ty = all[at].parent.map(|it| all[it].name.clone()).unwrap_or_default();
            let it = &mut all[at];
            if it.kind == Field {
                // With a private field, others could not build it before either.
                it.is_required &= !it.parent.is_some_and(|it| closed.contains(&it));
                // The index has one name for a field and its getter, and the getter is what is used.
                if it.visibility < Visibility::Public && methods.contains(&(ty, it.name.clone())) {
                    (it.name, it.visibility, it.is_required) =
                        (format!(".{}", it.name).into(), Visibility::Private, false);
                }
            } else if matches!(it.kind, Class | Enum) {
                it.is_open |= open.contains(&it.name) || self.in_macros.contains(it.name.as_str());
            }
        }
    }
}
