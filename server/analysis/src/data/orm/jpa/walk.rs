//! Follows typed values through a file.

use std::mem::replace;

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::syntax::{Annotation, property, string};
use super::{ORM, Reader};
use crate::data::orm::reading::naming::{is_capitalised, namesake};
use crate::data::orm::reading::{Given, Holds, Trail, Walk, child, is_in, note, note_creation};

const KEEP_ROWS: &str = "distinct filter findAny findFirst getContent getResultList limit max min \
    parallelStream peek skip sorted stream toList";
const GIVE_ROW: &str = "get getFirst getLast getSingleResult orElse orElseGet orElseThrow";
/// The first parameter of their lambda is a row.
const YIELD_ROWS: &str = "allMatch anyMatch filter flatMap forEach ifPresent ifPresentOrElse map \
    mapToDouble mapToInt mapToLong noneMatch peek removeIf";
const SCOPES: &str = "block catch_clause compact_constructor_declaration constructor_declaration \
    enhanced_for_statement for_statement method_declaration try_with_resources_statement";

impl<'a> Walk<'a> for Reader<'a, '_> {
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn visit(&mut self, node: Node<'a>) -> Option<Trail> {
        let is_scope = is_in(node.kind(), SCOPES);
        if is_scope {
            self.variables.enter();
        }
        let value = self.in_scope(node);
        if is_scope {
            self.variables.leave();
        }
        value
    }
}

impl<'a> Reader<'a, '_> {
    fn in_scope(&mut self, node: Node<'a>) -> Option<Trail> {
        match node.kind() {
            "this" => return self.this.clone(),
            "identifier" => return self.name(node),
            "field_access" => return self.field_access(node),
            "method_invocation" => return self.call(node),
            "method_reference" => {
                let (owner, method) = (self.value(node.named_child(0)?), node.named_child(1)?);
                self.field(&owner?, &property(self.text(method))?, range(method));
            }
            "object_creation_expression" => {
                parts(node).into_iter().for_each(|it| drop(self.value(it)));
                let row = self.typed(child(node, "type")?).filter(Trail::is_row)?;
                note(self.facts, ORM, &row, range(child(node, "type")?));
                return Some(row.holding(Holds::NewRow));
            }
            "cast_expression" => {
                return self.part(node, "value").and(None).or(self.typed(child(node, "type")?));
            }
            "parenthesized_expression" => return self.value(node.named_child(0)?),
            "lambda_expression" => self.lambda(node, None),
            "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
                self.declaration(node)
            }
            "formal_parameter"
            | "catch_formal_parameter"
            | "resource"
            | "instanceof_expression"
            | "enhanced_for_statement" => {
                let given = self.part(node, "value").or_else(|| self.part(node, "left"));
                let kind = child(node, "type").or(child(node, "right"));
                let value = match kind.filter(|it| self.text(*it) != "var") {
                    Some(kind) => self.typed(kind),
                    None => given.and_then(|it| it.element()),
                };
                self.variables.declare(self.text(child(node, "name")?), value);
                self.part(node, "body");
            }
            "variable_declarator" => self.variables.declare(self.text(child(node, "name")?), None),
            "class_body" | "interface_body" | "enum_body" => self.class(node),
            "annotation" => self.annotated_query(node),
            "import_declaration" | "package_declaration" | "marker_annotation" => {}
            _ => {
                let is_code = |it: &Node<'a>| {
                    Some(*it) != child(node, "name") && Some(*it) != child(node, "key")
                };
                parts(node).into_iter().filter(is_code).for_each(|it| drop(self.value(it)));
            }
        }
        None
    }

    fn annotated_query(&mut self, node: Node<'a>) {
        let Some(annotation) = Annotation::of(self.source, node) else { return };
        let is_native = annotation.get("nativeQuery").is_some_and(|it| it.kind() == "true");
        let keys = match annotation.name {
            "Query" if !is_native => ["value", "countQuery"].as_slice(),
            "NamedQuery" => &["query"],
            _ => &[],
        };
        keys.iter().filter_map(|it| annotation.get(it)).for_each(|it| self.jpql(it));
        self.part(node, "arguments");
    }

    /// Its methods see all its fields, wherever they stand.
    fn class(&mut self, body: Node<'a>) {
        let Some(class) = body.parent() else { return };
        self.repository(class);
        let this = self.declare(class);
        let outer = replace(&mut self.this, this);
        self.members.enter();
        let members = parts(body);
        for field in members.iter().filter(|it| it.kind() == "field_declaration") {
            let value = child(*field, "type").and_then(|it| self.typed(it));
            for name in parts(*field).into_iter().filter_map(|it| child(it, "name")) {
                self.members.declare(self.text(name), value.clone());
            }
        }
        members.into_iter().for_each(|it| drop(self.value(it)));
        self.members.leave();
        self.this = outer;
    }

    fn declaration(&mut self, node: Node<'a>) {
        let kind = child(node, "type").filter(|it| self.text(*it) != "var");
        for declarator in parts(node).into_iter().filter(|it| it.kind() == "variable_declarator") {
            let Some(name) = child(declarator, "name").map(|it| self.text(it)) else { continue };
            let given = self.part(declarator, "value");
            let guess = || Some(Trail::new(&namesake(name)?, Holds::Row).doubted());
            let value = match kind {
                Some(kind) => self
                    .typed(kind)
                    .map(|it| given.filter(|new| *new == it.holding(Holds::NewRow)).unwrap_or(it)),
                None => given.or_else(guess),
            };
            if node.kind() == "local_variable_declaration" {
                self.variables.declare(name, value);
            }
        }
    }

    fn name(&mut self, node: Node<'a>) -> Option<Trail> {
        let name = self.text(node);
        if self.variables.has(name) {
            self.variables.get(name)
        } else if is_capitalised(name) {
            self.class_named(name)
        } else {
            self.member(node)
        }
    }

    fn member(&mut self, node: Node<'a>) -> Option<Trail> {
        let name = self.text(node);
        let inherited = self.this.clone().and_then(|it| self.field(&it, name, range(node)));
        if self.members.has(name) { self.members.get(name) } else { inherited }
    }

    fn field_access(&mut self, node: Node<'a>) -> Option<Trail> {
        let (object, name) = (child(node, "object")?, child(node, "field")?);
        if object.kind() == "this" {
            return self.member(name);
        }
        // `User_.name` is of the generated metamodel.
        let described = self.text(object).strip_suffix('_').and_then(|it| self.class_named(it));
        let owner = described.or_else(|| self.value(object).filter(Trail::is_row))?;
        self.field(&owner, self.text(name), range(name))
    }

    fn lambda(&mut self, node: Node<'a>, mut first: Option<Trail>) {
        self.variables.enter();
        let list = child(node, "parameters")
            .map(|it| if it.kind() == "identifier" { vec![it] } else { parts(it) });
        for parameter in list.into_iter().flatten() {
            match parameter.kind() {
                "identifier" => self.variables.declare(self.text(parameter), first.take()),
                _ => drop(self.value(parameter)),
            }
        }
        self.part(node, "body");
        self.variables.leave();
    }

    fn call(&mut self, node: Node<'a>) -> Option<Trail> {
        let (method, arguments) = (child(node, "name")?, child(node, "arguments").map(parts)?);
        let (name, at) = (self.text(method), range(method));
        let receiver = child(node, "object").map_or(self.this.clone(), |it| self.value(it));
        let element = receiver.as_ref().and_then(Trail::element);
        let yielded = element.clone().filter(|_| is_in(name, YIELD_ROWS));
        let mut values = Vec::new();
        for argument in &arguments {
            match argument.kind() {
                "lambda_expression" => self.lambda(*argument, yielded.clone()),
                _ => values.push(self.value(*argument)),
            }
        }
        let first = values.into_iter().next().flatten();
        let class = || {
            arguments.iter().find_map(|it| self.class_named(self.text(*it).strip_suffix(".class")?))
        };
        match (name, receiver) {
            ("persist" | "save" | "saveAndFlush", _) => {
                let row = first?;
                if row.holds == Holds::NewRow {
                    note_creation(self.facts, ORM, &row, Given::default(), at);
                }
                Some(row.holding(Holds::Row))
            }
            ("createQuery", _) => {
                let rows = class().map(|it| it.holding(Holds::Rows));
                self.jpql(*arguments.first()?);
                rows
            }
            ("find" | "getReference", _) => Some(class()?.holding(Holds::Row)),
            ("from", _) => Some(class()?.holding(Holds::Member)),
            ("get" | "join" | "fetch", Some(path)) if path.holds == Holds::Member => {
                let name = string(self.source, *arguments.first()?)?;
                Some(self.field(&path, name.text, name.range)?.holding(Holds::Member))
            }
            // Lombok's builder has a method for each field.
            ("builder", Some(class)) if class.holds == Holds::Class => {
                Some(class.holding(Holds::Values))
            }
            ("build", Some(builder)) if builder.holds == Holds::Values => {
                Some(builder.holding(Holds::NewRow))
            }
            (_, Some(builder)) if builder.holds == Holds::Values => {
                self.field(&builder, name, at).and(Some(builder))
            }
            _ if is_in(name, KEEP_ROWS) && element.is_some() => {
                element.map(|it| it.holding(Holds::Rows))
            }
            _ if is_in(name, GIVE_ROW) => element,
            (_, receiver) => {
                let row = receiver.filter(Trail::is_row)?;
                let is_accessor = arguments.len() == usize::from(name.starts_with("set"));
                self.field(&row, &property(name).filter(|_| is_accessor)?, at)
            }
        }
    }
}
