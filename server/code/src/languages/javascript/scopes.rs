//! The names that functions and blocks bind, with their types where the code shows them.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::imports::Load;
use super::signatures::{listed, pattern_of};
use super::syntax::{DEEPEST, annotation, arguments, callee, child, field, first};
use crate::{parts, range};

/// What type guards and assertions are called.
const NARROWING: [&str; 4] = ["is", "has", "assert", "ensure"];

pub(super) struct Scope<'a> {
    node: Node<'a>,
    /// The innermost function, which may be this node.
    function: Option<TextRange>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_scopes(&mut self, captures: &[(&str, Node<'a>)]) {
        for &(capture, node) in captures {
            while self.around.pop_if(|it| it.node.end_byte() <= node.start_byte()).is_some() {}
            match capture {
                "block" => self.enter(node, false),
                "function" => self.function_scope(node),
                "class" => self.class_scope(node),
                "binder" => self.binder(node),
                "variables" => self.variables(node),
                "type" => {
                    self.bind_name_of(node);
                    self.enter(node, false);
                }
                "type_variable" => {
                    let name = field(node, "name").or_else(|| first(node));
                    name.into_iter().for_each(|it| self.bind(it, Vec::new()));
                }
                "narrowed" => self.narrow(node),
                "call" => self.narrowing_call(node),
                "awaited" => drop(self.awaited.insert(node.id())),
                "discarded" => drop(self.discarded.insert(node.id())),
                _ => {}
            }
        }
    }

    /// Nothing if no local has that name, and no names if its type is not known.
    pub(super) fn local_type(&self, name: &str, at: Node<'_>) -> Option<&[SmolStr]> {
        let local = self.locals.at(name, range(at))?;
        Some(if self.narrowed.at(name, range(at)).is_some() { &[] } else { &local.ty })
    }

    fn innermost_function(&self) -> Option<TextRange> {
        self.around.last()?.function
    }

    fn enter(&mut self, node: Node<'a>, is_function: bool) {
        let function = is_function.then(|| range(node)).or_else(|| self.innermost_function());
        self.around.push(Scope { node, function });
    }

    fn bind(&mut self, pattern: Node<'a>, ty: Vec<SmolStr>) {
        self.bind_in(self.around.last().map(|it| range(it.node)), pattern, ty);
    }

    /// With no scope, the names are the file's own.
    pub(super) fn bind_in(
        &mut self,
        scope: Option<TextRange>,
        pattern: Node<'a>,
        ty: Vec<SmolStr>,
    ) {
        let mut pending = vec![(pattern, ty)];
        while let Some((next, ty)) = pending.pop() {
            match next.kind() {
                "identifier" | "type_identifier" | "shorthand_property_identifier_pattern" => {
                    self.spent.insert(next.id());
                    if let Some(scope) = scope {
                        self.locals.bind(self.file.text_of(next), scope, ty);
                    }
                }
                "assignment_pattern" | "object_assignment_pattern" => {
                    pending.extend(field(next, "left").map(|it| (it, ty)));
                }
                "object_pattern" => {
                    let is_known = (1..DEEPEST).contains(&ty.len());
                    pending.extend(parts(next).into_iter().map(|part| match self.entry(part) {
                        Some((key, value)) if is_known => {
                            let key = self.key(key).unwrap_or_default();
                            (value, [&ty[..], &[key.into()]].concat())
                        }
                        _ => (field(part, "value").unwrap_or(part), Vec::new()),
                    }));
                    self.patterns.push((next, ty));
                }
                "array_pattern" | "rest_pattern" => {
                    pending.extend(parts(next).into_iter().map(|it| (it, Vec::new())));
                }
                _ => {}
            }
        }
    }

    fn bind_name_of(&mut self, declaration: Node<'a>) {
        field(declaration, "name").into_iter().for_each(|it| self.bind(it, Vec::new()));
    }

    fn function_scope(&mut self, node: Node<'a>) {
        let is_expression = matches!(node.kind(), "function_expression" | "generator_function");
        let is_declaration = !is_expression && node.kind().contains("function_");
        if is_declaration {
            self.bind_name_of(node);
        }
        self.enter(node, true);
        if is_expression {
            self.bind_name_of(node);
        }
        let is_in_object = node.kind() == "method_definition"
            && node.parent().is_some_and(|it| it.kind() == "object");
        if is_expression || is_declaration || is_in_object {
            self.locals.bind("this", range(node), Vec::new());
        }
        // They may hide a type that a parameter names.
        self.bind_type_parameters(node);
        for parameter in listed(node) {
            let ty = annotation(parameter, "type").map(|it| self.type_names(it));
            self.bind(pattern_of(parameter), ty.unwrap_or_default());
        }
    }

    fn bind_type_parameters(&mut self, node: Node<'a>) {
        let all = field(node, "type_parameters").map(parts).unwrap_or_default();
        all.into_iter().for_each(|it| self.bind_name_of(it));
    }

    fn class_scope(&mut self, node: Node<'a>) {
        let is_top = self.around.is_empty() && node.kind() != "class";
        let own = field(node, "name").filter(|_| is_top).map(|it| self.text(it).into());
        let base = self.extended(node).map(|it| self.names(it)).unwrap_or_default();
        if node.kind() != "class" {
            self.bind_name_of(node);
        }
        self.enter(node, false);
        if node.kind() == "class" {
            self.bind_name_of(node);
        }
        self.locals.bind("this", range(node), Vec::from_iter(own));
        self.locals.bind("super", range(node), base);
    }

    /// The expression after `extends`.
    pub(super) fn extended(&self, class: Node<'a>) -> Option<Node<'a>> {
        let clause = first(child(class, "class_heritage")?)?;
        match clause.kind() {
            "implements_clause" => None,
            "extends_clause" => field(clause, "value"),
            _ => Some(clause),
        }
    }

    /// A loop over something, or a `catch`.
    fn binder(&mut self, node: Node<'a>) {
        self.enter(node, false);
        let declared = field(node, "kind").and_then(|_| field(node, "left"));
        declared.or(field(node, "parameter")).into_iter().for_each(|it| self.bind(it, Vec::new()));
    }

    fn variables(&mut self, node: Node<'a>) {
        let block = self.around.last().map(|it| range(it.node));
        let is_hoisted = node.kind() == "variable_declaration";
        let scope = self.innermost_function().filter(|_| is_hoisted).or(block);
        for declarator in parts(node) {
            let Some(pattern) = field(declarator, "name") else { continue };
            match field(declarator, "value").and_then(|it| self.loaded(it)) {
                Some(loaded) => {
                    self.spent.insert(loaded.call.id());
                    self.loads.push(Load { loaded, pattern, scope });
                }
                None => self.bind_in(scope, pattern, self.declared_names(declarator)),
            }
        }
    }

    fn narrow(&mut self, name: Node<'a>) {
        if let Some(function) = self.innermost_function() {
            self.narrowed.bind(self.file.text_of(name), function, Vec::new());
        }
    }

    fn narrowing_call(&mut self, call: Node<'a>) {
        let name = callee(call).map_or("", |it| self.last_name(it));
        if NARROWING.iter().any(|it| name.starts_with(it)) {
            let subject = arguments(call).into_iter().next().filter(|it| it.kind() == "identifier");
            subject.into_iter().for_each(|it| self.narrow(it));
        }
    }
}
