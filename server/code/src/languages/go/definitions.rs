//! Functions, methods, types, constants and variables.

use smol_str::{SmolStr, ToSmolStr};
use tree_sitter::Node;

use super::Reader;
use super::references::is_built_in;
use super::types::first_result;
use crate::facts::{Definition, DefinitionKind, Locals, Visibility, shape_of};
use crate::languages::compiled::{field, fields, up_to};
use crate::{parts, range};

impl<'a> Reader<'a> {
    fn definition(&self, node: Node<'_>, name: Node<'_>, kind: DefinitionKind) -> Definition {
        let text = self.file.text_of(name);
        let is_exported = text.starts_with(char::is_uppercase);
        Definition {
            visibility: if is_exported { Visibility::Public } else { Visibility::Internal },
            ..Definition::new(text, kind, range(node), range(name))
        }
    }

    fn add(&mut self, parent: Option<usize>, definition: Definition) -> usize {
        self.facts.definitions.push(Definition { parent, ..definition });
        self.facts.definitions.len() - 1
    }

    fn callable(&self, node: Node<'a>, name: Node<'a>, kind: DefinitionKind) -> Definition {
        let body = field(node, "body");
        Definition {
            header: up_to(node, body),
            shape: body.map_or(0, |it| shape_of(self.file.text_of(it), self.file.text_of(name))),
            signatures: vec![self.signature(node)],
            yields: first_result(node).map(|it| self.type_names(it)).unwrap_or_default(),
            ..self.definition(node, name, kind)
        }
    }

    pub(super) fn function(&mut self, node: Node<'a>) {
        if self.scopes.is_empty() {
            self.locals = Locals::default();
        }
        self.scopes.push(node);
        self.bind_type_parameters(node);
        self.bind_parameters(node);
        let Some(name) = field(node, "name") else { return };
        self.taken.insert(name.id());
        let receiver = field(node, "receiver").and_then(|it| field(*parts(it).first()?, "type"));
        match (receiver, self.file.text_of(name)) {
            (_, "_") | (None, "init") => {}
            (None, _) => drop(self.add(None, self.callable(node, name, DefinitionKind::Function))),
            (Some(receiver), _) => {
                let Some(ty) = self.type_names(receiver).pop() else { return };
                let kind = DefinitionKind::Extension;
                let parent =
                    self.add(None, Definition::new(&ty, kind, range(node), range(receiver)));
                self.add(Some(parent), self.callable(node, name, DefinitionKind::Method));
            }
        }
    }

    pub(super) fn named_type(&mut self, node: Node<'a>) {
        let Some((name, ty)) = field(node, "name").zip(field(node, "type")) else { return };
        self.taken.insert(name.id());
        self.bind_type_parameters(node);
        if !self.scopes.is_empty() {
            return self.bind(name, node.start_byte(), Vec::new());
        }
        let kind = match ty.kind() {
            "interface_type" => DefinitionKind::Interface,
            "struct_type" => DefinitionKind::Class,
            // What another type lends it may be a struct or an interface.
            _ if node.kind() == "type_alias"
                || self.type_names(ty).first().is_some_and(|it| !is_built_in(it)) =>
            {
                DefinitionKind::Alias
            }
            _ => DefinitionKind::Class,
        };
        let mut definition = self.definition(node, name, kind);
        if matches!(ty.kind(), "interface_type" | "struct_type") {
            definition.shape = shape_of(self.file.text_of(ty), &definition.name);
        } else {
            (definition.ty, definition.yields) = (self.spelling(ty), self.type_names(ty));
            definition.yields.retain(|it| !is_built_in(it) || it == "error");
        }
        definition.is_open = self.generators.iter().any(|it| it.contains(definition.name.as_str()));
        if definition.name != "_" {
            let parent = self.add(None, definition);
            self.members(parent, ty);
        }
    }

    fn members(&mut self, parent: usize, ty: Node<'a>) {
        match ty.kind() {
            "struct_type" => {
                let all = parts(ty).into_iter().flat_map(parts);
                all.for_each(|it| self.struct_field(parent, it));
            }
            "interface_type" => self.methods(parent, ty),
            _ => {}
        }
    }

    fn struct_field(&mut self, parent: usize, node: Node<'a>) {
        let Some(ty) = field(node, "type") else { return };
        let (mut names, yields) = (fields(node, "name"), self.type_names(ty));
        // An embedded type lends its members, and is a field of its own name.
        if names.is_empty() {
            let plain = field(ty, "type").unwrap_or(ty);
            names.push(field(plain, "name").unwrap_or(plain));
            let is_plain = yields.first().is_some_and(|it| is_built_in(it) && it != "error");
            self.facts.definitions[parent].bases.extend((!is_plain).then(|| yields.clone()));
        }
        for name in names.into_iter().filter(|it| self.file.text_of(*it) != "_") {
            let definition = Definition {
                ty: self.spelling(ty),
                yields: yields.clone(),
                ..self.definition(node, name, DefinitionKind::Field)
            };
            self.add(Some(parent), definition);
        }
    }

    fn methods(&mut self, parent: usize, interface: Node<'a>) {
        for node in parts(interface) {
            if let Some(name) = field(node, "name") {
                let method = self.callable(node, name, DefinitionKind::Method);
                self.add(Some(parent), method);
            } else if node.named_child_count() == 1 {
                let base = self.type_names(node);
                self.facts.definitions[parent].bases.extend((!base.is_empty()).then_some(base));
            }
        }
        // With an unexported method, no other package can implement it.
        let methods = &mut self.facts.definitions[parent + 1..];
        let is_sealed = methods.iter().any(|it| it.visibility != Visibility::Public);
        methods.iter_mut().for_each(|it| it.is_required = !is_sealed);
    }

    pub(super) fn values(&mut self, declaration: Node<'a>) {
        let unlisted =
            |it: Node<'a>| if it.kind() == "var_spec_list" { parts(it) } else { vec![it] };
        // A constant without a value repeats the one before it.
        let mut model = declaration;
        for (iota, spec) in parts(declaration).into_iter().flat_map(unlisted).enumerate() {
            if spec.kind() != "const_spec" || field(spec, "value").is_some() {
                model = spec;
            }
            let values = field(model, "value").map(parts).unwrap_or_default();
            for (place, name) in fields(spec, "name").into_iter().enumerate() {
                self.taken.insert(name.id());
                let (ty, value) = (field(model, "type"), values.get(place).copied());
                if !self.scopes.is_empty() {
                    let declared = ty.map(|it| self.local_type(it));
                    let ty = declared.or_else(|| value.map(|it| self.type_of(it)));
                    self.bind(name, spec.end_byte(), ty.unwrap_or_default());
                } else if self.file.text_of(name) != "_" {
                    let declared = ty.map(|it| self.type_names(it));
                    let yields = declared.or_else(|| value.map(|it| self.type_of(it)));
                    let constant = value.filter(|_| spec.kind() == "const_spec");
                    let definition = Definition {
                        ty: ty.and_then(|it| self.spelling(it)),
                        value: constant.and_then(|it| self.constant(it, iota)),
                        yields: yields.unwrap_or_default(),
                        shape: value.map_or(0, |it| {
                            shape_of(self.file.text_of(it), "\0") ^ counted(it, iota)
                        }),
                        ..self.definition(spec, name, DefinitionKind::Variable)
                    };
                    let parent = self.add(None, definition);
                    ty.into_iter().for_each(|it| self.members(parent, it));
                }
            }
        }
    }

    /// Only what cannot be another spelling of the same value.
    fn constant(&self, value: Node<'_>, iota: usize) -> Option<SmolStr> {
        let text = self.file.text_of(value);
        let plain = text.replace([' ', '_'], "");
        let digits = plain.trim_start_matches('-');
        let is_octal = digits.starts_with('0') && digits.len() > 1 && !digits.contains('.');
        match (value.kind(), plain.strip_prefix("iota+")) {
            ("interpreted_string_literal" | "true" | "false", _) => Some(text.into()),
            ("iota", _) => Some(iota.to_smolstr()),
            (_, Some(start)) => Some(start.parse::<usize>().ok()?.checked_add(iota)?.to_smolstr()),
            _ if is_octal || !digits.starts_with(|it: char| it.is_ascii_digit()) => None,
            _ => plain.parse::<f64>().ok().filter(|it| it.abs() < 1e15).map(|it| it.to_smolstr()),
        }
    }
}

/// What sets apart constants that repeat one expression with `iota`.
fn counted(value: Node<'_>, iota: usize) -> u64 {
    let is_literal = value.kind().ends_with("literal");
    if is_literal { 0 } else { iota as u64 }
}
