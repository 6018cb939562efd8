//! JavaScript and TypeScript: one walk that notes what each name stands for.

mod calls;
mod drizzle_queries;
mod drizzle_tables;
mod expressions;
mod prisma_queries;
mod types;
mod validators;

use std::path::Path;

use forewarn_code::{Grammar, Parsed, field, parts, range};
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Facts;
use super::flow::{Form, Import, Record, Role, Scopes, Value};

const MOST_DEPTH: usize = 160;

struct Walk<'a, 'f> {
    file: &'a Parsed<'a>,
    facts: &'f mut Facts,
    scopes: Scopes<'a>,
    depth: usize,
    is_at_top: bool,
    /// What the function that is being walked returns.
    returned: Vec<Value>,
    /// A function's name, an argument's place, and its value.
    passed: Vec<(SmolStr, usize, Value)>,
}

/// Without one such file, a project's scripts have no rows to follow.
pub(in crate::data) fn may_declare_models(path: &Path, text: &str) -> bool {
    let is_script = Grammar::of(path).is_some_and(|it| it.family() == Grammar::JavaScript);
    super::reads(path) || (is_script && text.contains(drizzle_tables::PACKAGE))
}

/// Any file can get rows from a function in another, so its text rules none out.
pub(super) fn read(file: &Parsed<'_>, facts: &mut Facts) {
    if file.grammar.family() != Grammar::JavaScript {
        return;
    }
    drizzle_tables::read(file, facts);
    let mut walk = Walk {
        file,
        facts,
        scopes: Scopes::default(),
        depth: 0,
        is_at_top: true,
        returned: Vec::new(),
        passed: Vec::new(),
    };
    walk.children(file.tree.root_node());
    for (name, at, given) in walk.passed {
        if let Some(Form::Function { takes, .. }) =
            facts.flow.names.get(&name).and_then(Value::form)
        {
            facts
                .flow
                .passes
                .extend(takes.get(at).filter(|it| it.is_known()).map(|it| (it.clone(), given)));
        }
    }
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression")
}

/// A key or a string, without its quotes.
fn plain(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "string" | "template_string" => node
            .named_child(0)
            .filter(|it| node.named_child_count() == 1 && it.kind() == "string_fragment"),
        "literal_type" => node.named_child(0).filter(|it| it.kind() == "string").and_then(plain),
        "property_identifier" | "private_property_identifier" | "shorthand_property_identifier" => {
            Some(node)
        }
        _ => None,
    }
}

/// `b`, of `b` or `a.b`.
fn last_name<'a>(file: &Parsed<'a>, node: Node<'_>) -> &'a str {
    match node.kind() {
        "identifier" => file.text_of(node),
        "member_expression" => field(node, "property").map_or("", |it| file.text_of(it)),
        _ => "",
    }
}

impl<'a> Walk<'a, '_> {
    fn text(&self, node: Node<'_>) -> &'a str {
        self.file.text_of(node)
    }

    fn deeper(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth > MOST_DEPTH {
            return Value::default();
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        let (mark, was_at_top) = (self.scopes.mark(), std::mem::take(&mut self.is_at_top));
        let value = work(self);
        self.scopes.leave(mark);
        self.is_at_top = was_at_top;
        value
    }

    fn children(&mut self, node: Node<'a>) -> Value {
        if node.named_child_count() > 0 {
            for child in node.named_children(&mut node.walk()) {
                self.value(child);
            }
        }
        Value::default()
    }

    fn value_of(&mut self, node: Node<'a>, name: &str) -> Value {
        field(node, name).map(|it| self.value(it)).unwrap_or_default()
    }

    fn value(&mut self, node: Node<'a>) -> Value {
        self.deeper(|this| this.statement(node).unwrap_or_else(|| this.expression(node)))
    }

    fn declare(&mut self, name: Option<Node<'a>>, value: Value) {
        match name.map(|it| self.text(it)) {
            Some(name) if self.is_at_top => self.facts.flow.declare(name, value),
            Some(name) => self.scopes.bind(name, value),
            None => {}
        }
    }

    fn read(&mut self, of: &Value, name: Node<'_>) -> Value {
        self.facts.flow.read(of, self.file.text_of(name), range(name))
    }

    fn typed(&mut self, ty: Value, given: Value, at: Node<'_>) -> Value {
        self.facts.flow.fit(&ty, &given, Role::Row, range(at));
        if ty.is_known() { Value::new(Form::Typed { ty, given }) } else { given }
    }

    fn statement(&mut self, node: Node<'a>) -> Option<Value> {
        let name = || field(node, "name");
        match node.kind() {
            "import_statement" => self.import(node),
            "statement_block" | "for_statement" | "switch_body" | "internal_module" => {
                self.scoped(|this| this.children(node));
            }
            "variable_declarator" => self.variable(node),
            "function_declaration" | "generator_function_declaration" => {
                let value = self.function(node, &[]);
                self.declare(name(), value);
            }
            "class_declaration" | "abstract_class_declaration" | "class" => {
                let value = self.scoped(|this| this.class(node));
                self.declare(name(), value);
            }
            "type_alias_declaration" | "interface_declaration" => {
                let value = self.scoped(|this| this.declared_type(node));
                self.declare(name(), value);
            }
            "for_in_statement" | "catch_clause" => {
                self.scoped(|this| {
                    let all = this.value_of(node, "right");
                    let is_of = field(node, "operator").is_some_and(|it| it.kind() == "of");
                    if let Some(left) = field(node, "left").or(field(node, "parameter")) {
                        this.bind(left, if is_of { all } else { Value::default() });
                    }
                    this.value_of(node, "body")
                });
            }
            "return_statement" | "yield_expression" => {
                let value = parts(node).first().map(|it| self.value(*it));
                self.returned.extend(value);
            }
            "export_statement" if field(node, "value").is_some() => {
                let value = self.value_of(node, "value");
                self.facts.flow.declare("default", value);
            }
            _ => return None,
        }
        Some(Value::default())
    }

    fn import(&mut self, node: Node<'a>) {
        let source = field(node, "source").map_or("", |it| self.text(it));
        let is_from_prisma = source.contains("prisma") || source.contains("generated/client");
        for specifier in parts(node).into_iter().flat_map(parts).flat_map(parts) {
            let Some(original) = field(specifier, "name").map(|it| self.text(it)) else { continue };
            let local = field(specifier, "alias").map_or(original, |it| self.text(it));
            if is_from_prisma || original.starts_with(char::is_uppercase) {
                let (local, original) = (local.into(), original.into());
                self.facts.flow.imports.push(Import { local, original, is_from_prisma });
            }
        }
    }

    fn variable(&mut self, node: Node<'a>) {
        let Some(pattern) = field(node, "name") else { return };
        let given = match field(node, "value") {
            Some(value) if is_function(value) => {
                let props = self.props_of_component(node);
                self.function(value, &[props])
            }
            Some(value) => self.initial(pattern, value),
            None => Value::nothing(),
        };
        let ty = self.type_of(node, "type");
        let value = self.typed(ty, given, pattern);
        self.bind(pattern, value);
    }

    fn bind(&mut self, pattern: Node<'a>, value: Value) {
        self.deeper(|this| {
            match pattern.kind() {
                "identifier" => this.declare(Some(pattern), value),
                "object_pattern" => this.bind_properties(pattern, &value),
                "array_pattern" => {
                    let mut at = 0;
                    for child in pattern.children(&mut pattern.walk()) {
                        at += usize::from(child.kind() == ",");
                        let is_rest = child.kind() == "rest_pattern";
                        this.bind(child, if is_rest { value.clone() } else { value.item(at) });
                    }
                }
                "assignment_pattern" | "rest_pattern" => {
                    this.value_of(pattern, "right");
                    pattern.named_child(0).into_iter().for_each(|it| this.bind(it, value.clone()));
                }
                _ => {}
            }
            Value::default()
        });
    }

    fn bind_properties(&mut self, pattern: Node<'a>, of: &Value) {
        let mut names = Vec::new();
        for part in parts(pattern) {
            let key = match part.kind() {
                "rest_pattern" => {
                    let names = std::mem::take(&mut names);
                    self.bind(
                        part,
                        Value::new(Form::Part { of: of.clone(), names, is_kept: false }),
                    );
                    continue;
                }
                "pair_pattern" => field(part, "key").and_then(plain),
                "object_assignment_pattern" => field(part, "left"),
                _ => Some(part),
            };
            self.value_of(part, "right");
            names.extend(key.map(|it| self.text(it).into()));
            let value = key.map(|it| self.read(of, it)).unwrap_or_default();
            match field(part, "value") {
                Some(inner) => self.bind(inner, value),
                None => self.declare(key, value),
            }
        }
    }

    /// `passed` is what its caller is known to give it.
    fn function(&mut self, node: Node<'a>, passed: &[Value]) -> Value {
        let outer = std::mem::take(&mut self.returned);
        let value = self.scoped(|this| {
            this.bind_type_parameters(node);
            let all = field(node, "parameters").map(parts);
            let mut takes = Vec::new();
            for (at, it) in all
                .unwrap_or_else(|| Vec::from_iter(field(node, "parameter")))
                .into_iter()
                .enumerate()
            {
                let ty = this.type_of(it, "type");
                this.value_of(it, "value");
                let value = if ty.is_known() { Some(&ty) } else { passed.get(at) };
                this.bind(field(it, "pattern").unwrap_or(it), value.cloned().unwrap_or_default());
                takes.push(ty);
            }
            let last = this.value_of(node, "body");
            let is_block = field(node, "body").is_some_and(|it| it.kind() == "statement_block");
            let given =
                if is_block { Value::either(std::mem::take(&mut this.returned)) } else { last };
            let ty = this.type_of(node, "return_type");
            let gives = this.typed(ty, given, node);
            if takes.iter().any(Value::is_known) {
                Value::new(Form::Function { takes, gives })
            } else {
                gives
            }
        });
        self.returned = outer;
        value
    }

    fn class(&mut self, node: Node<'a>) -> Value {
        let name = field(node, "name").map(|it| Value::name(self.text(it)));
        self.scopes.bind("this", name.unwrap_or_default());
        self.bind_type_parameters(node);
        let mut record = Record::default();
        for member in field(node, "body").map(parts).unwrap_or_default() {
            let value = if member.kind() == "method_definition" {
                self.function(member, &[])
            } else {
                let (ty, given) = (self.type_of(member, "type"), self.value_of(member, "value"));
                self.typed(ty, given, member)
            };
            if let Some(name) = field(member, "name").or(field(member, "property")) {
                record.add(self.text(name), range(name), value);
            }
        }
        record.into()
    }
}
