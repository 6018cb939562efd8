//! JavaScript and TypeScript.

use std::sync::Arc;

use tree_sitter::Node as Syntax;

use super::{
    Lowering, between_quotes, declaration, function, parts, range, returning, spread_entry,
};
use crate::text::Escapes;
use crate::{Call, Class, Entry, Kind, Node, Parameter, Takes};

impl<'a> Lowering<'a> {
    pub(super) fn javascript(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let field = |name| self.field(syntax, name).map(Arc::new);
        Some(match syntax.kind() {
            "null" | "undefined" => Kind::Null,
            "true" => Kind::Bool(true),
            "false" => Kind::Bool(false),
            "number" => self.number(syntax),
            "identifier" | "this" => self.name(syntax).kind,
            "property_identifier" => Node::of_str(range(syntax), self.spelling(syntax)).kind,
            "string" | "template_string" => {
                self.string(syntax, between_quotes(syntax)?, Escapes::Script, false)
            }
            "member_expression" => Kind::Member(field("object")?, self.spelt(syntax, "property")?),
            "subscript_expression" => Kind::Index(field("object")?, field("index")?),
            "call_expression" | "new_expression" => {
                let callee = field("function").or_else(|| field("constructor"))?;
                let arguments = match syntax.child_by_field_name("arguments") {
                    Some(list) if list.kind() == "arguments" => self.all(list),
                    template => template.map(|it| self.node(it)).into_iter().collect(),
                };
                call(Arc::unwrap_or_clone(callee), arguments)
            }
            "array" | "array_pattern" => Kind::List(self.all(syntax).into()),
            "object" | "object_pattern" => {
                Kind::Map(parts(syntax).into_iter().map(|it| self.property(it)).collect())
            }
            "spread_element" | "rest_pattern" => Kind::Spread(self.first(syntax)?.into()),
            "expression_statement"
            | "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "computed_property_name"
            | "else_clause" => self.first(syntax)?.kind,
            "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "method_definition" => {
                let body = syntax.child_by_field_name("body")?;
                let is_block = body.kind() == "statement_block";
                let body = if is_block { self.node(body) } else { returning(self.node(body)) };
                function(self.spelt(syntax, "name"), self.script_parameters(syntax), body)
            }
            "class_declaration" | "class" => {
                let name = self.spelt(syntax, "name").unwrap_or_default();
                let body = self.all(syntax.child_by_field_name("body")?);
                Kind::Class(Class { name, bases: Vec::new(), body }.into())
            }
            "variable_declarator" => {
                let unset = || Node::new(range(syntax), Kind::Null);
                declaration(
                    self.field(syntax, "name")?,
                    self.field(syntax, "value").unwrap_or_else(unset),
                )
            }
            "assignment_expression" | "augmented_assignment_expression" => {
                self.assignment(syntax)?
            }
            "enum_declaration" => {
                let member = |it| {
                    Some(Entry { key: self.field(it, "name")?, value: self.field(it, "value")? })
                };
                let members = parts(syntax.child_by_field_name("body")?).into_iter();
                let members = Kind::Map(members.filter_map(member).collect());
                declaration(self.field(syntax, "name")?, Node::new(range(syntax), members))
            }
            "import_statement" => self.script_import(syntax)?,
            "export_statement" => self.export(syntax)?,
            "if_statement" | "ternary_expression" => {
                let (condition, then) = (field("condition")?, field("consequence")?);
                Kind::If { condition, then, otherwise: field("alternative") }
            }
            "for_in_statement" if self.spelt(syntax, "operator").as_deref() == Some("of") => {
                let (target, items, body) = (field("left")?, field("right")?, field("body")?);
                Kind::For { target, items, body, collects: false }
            }
            "try_statement" => {
                let body_of = |name| self.field(syntax.child_by_field_name(name)?, "body");
                let handlers = body_of("handler").into_iter().collect();
                let tried = Node::new(range(syntax), Kind::Try { body: field("body")?, handlers });
                Kind::Block([tried].into_iter().chain(body_of("finalizer")).collect())
            }
            "statement_block" | "lexical_declaration" | "variable_declaration" => {
                Kind::Block(self.all(syntax).into())
            }
            "empty_statement" | "interface_declaration" | "type_alias_declaration" => {
                Kind::Block([].into())
            }
            "return_statement" => Kind::Return(self.first(syntax).map(Arc::new)),
            "throw_statement" => Kind::Raise(self.first(syntax).map(Arc::new)),
            "continue_statement" => Kind::Continue,
            "break_statement" => Kind::Break,
            "await_expression" => Kind::Await(self.first(syntax)?.into()),
            "unary_expression" => self.unary(syntax)?,
            "binary_expression" => self.operation(syntax)?,
            _ => return None,
        })
    }

    fn property(&self, syntax: Syntax<'a>) -> Entry {
        let named = |name: Syntax<'a>| Node::of_str(range(name), self.spelling(name));
        let entry = match syntax.kind() {
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
                Some(Entry { key: named(syntax), value: self.name(syntax) })
            }
            "method_definition" => {
                self.field(syntax, "name").map(|key| Entry { key, value: self.node(syntax) })
            }
            _ => self.pair(syntax),
        };
        entry.unwrap_or_else(|| spread_entry(self.node(syntax)))
    }

    fn script_parameters(&self, function: Syntax<'a>) -> Vec<Parameter> {
        let parameter = |syntax: Syntax<'a>| {
            let field = |names: [&str; 2]| names.iter().find_map(|it| self.field(syntax, it));
            let target = field(["pattern", "left"]).unwrap_or_else(|| self.node(syntax));
            let (target, takes) = match &target.kind {
                Kind::Spread(name) => ((**name).clone(), Takes::Rest),
                _ => (target, Takes::One),
            };
            Parameter { target, default: field(["value", "right"]), takes }
        };
        let listed = function.child_by_field_name("parameters").into_iter().flat_map(parts);
        listed.chain(function.child_by_field_name("parameter")).map(parameter).collect()
    }

    fn script_import(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let at = |kind| Node::new(range(syntax), kind);
        let module =
            at(call(at(Kind::Name("require".into())), vec![self.field(syntax, "source")?]));
        let member = |name: &str| at(Kind::Member(module.clone().into(), name.into()));
        let clause = parts(syntax).into_iter().filter(|it| it.kind() == "import_clause");
        let mut bound = Vec::new();
        for part in clause.flat_map(parts) {
            match part.kind() {
                "identifier" => bound.push((self.name(part), member("default"))),
                "namespace_import" => bound.push((self.first(part)?, module.clone())),
                _ => {
                    for specifier in parts(part) {
                        let name = specifier.child_by_field_name("name")?;
                        let alias = specifier.child_by_field_name("alias").unwrap_or(name);
                        bound.push((self.name(alias), member(self.spelling(name))));
                    }
                }
            }
        }
        let assign = |(name, value): (Node, Node)| at(declaration(name, value));
        Some(Kind::Block(bound.into_iter().map(assign).collect()))
    }

    /// A declaration is itself. Any other export assigns to a member of `exports`.
    fn export(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let at = |kind| Node::new(range(syntax), kind);
        let export = |name: &str, value: Node| {
            let target = at(Kind::Member(at(Kind::Name("exports".into())).into(), name.into()));
            at(declaration(target, value))
        };
        if let Some(declaration) = self.field(syntax, "declaration") {
            return Some(declaration.kind);
        }
        if let Some(value) = self.field(syntax, "value") {
            return Some(export("default", value).kind);
        }
        let is_own = syntax.child_by_field_name("source").is_none();
        let clause = parts(syntax).into_iter().find(|it| is_own && it.kind() == "export_clause")?;
        let specified = parts(clause).into_iter().filter_map(|it| {
            let name = self.spelt(it, "alias").or_else(|| self.spelt(it, "name"))?;
            Some(export(&name, self.field(it, "name")?))
        });
        Some(Kind::Block(specified.collect()))
    }
}

fn call(callee: Node, arguments: Vec<Node>) -> Kind {
    Kind::Call(Call { callee, arguments, keywords: Vec::new(), block: None }.into())
}
