//! Python.

use std::sync::Arc;

use tree_sitter::Node as Syntax;

use super::{
    Lowering, between_quotes, binary, branches, declaration, function, parts, range, returning,
    spread_entry,
};
use crate::text::Escapes;
use crate::{Call, Class, Entry, Kind, Node, Parameter, Takes};

impl<'a> Lowering<'a> {
    pub(super) fn python(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let field = |name| self.field(syntax, name).map(Arc::new);
        Some(match syntax.kind() {
            "none" => Kind::Null,
            "true" => Kind::Bool(true),
            "false" => Kind::Bool(false),
            "integer" | "float" => self.number(syntax),
            "identifier" => self.name(syntax).kind,
            "string" => {
                let prefix = self.spelling(syntax.child(0)?).to_ascii_lowercase();
                let escapes = if prefix.contains('r') { Escapes::None } else { Escapes::Python };
                self.string(syntax, between_quotes(syntax)?, escapes, prefix.contains('f'))
            }
            "concatenated_string" => self.joined(syntax),
            "attribute" => Kind::Member(field("object")?, self.spelt(syntax, "attribute")?),
            "subscript" => Kind::Index(field("value")?, field("subscript")?),
            "call" => Kind::Call(self.python_call(syntax)?.into()),
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern"
            | "list_pattern" => Kind::List(self.all(syntax).into()),
            "dictionary" => {
                let entry = |it| self.pair(it).unwrap_or_else(|| spread_entry(self.node(it)));
                Kind::Map(parts(syntax).into_iter().map(entry).collect())
            }
            "list_splat" | "dictionary_splat" | "list_splat_pattern" => {
                Kind::Spread(self.first(syntax)?.into())
            }
            "list_comprehension" | "generator_expression" | "set_comprehension" => {
                self.comprehension(syntax)?
            }
            "expression_statement"
            | "parenthesized_expression"
            | "as_pattern_target"
            | "finally_clause"
            | "else_clause" => self.first(syntax)?.kind,
            "decorated_definition" => self.field(syntax, "definition")?.kind,
            "function_definition" => {
                let parameters = self.python_parameters(syntax);
                function(self.spelt(syntax, "name"), parameters, self.field(syntax, "body")?)
            }
            "lambda" => {
                let body = returning(self.field(syntax, "body")?);
                function(None, self.python_parameters(syntax), body)
            }
            "class_definition" => {
                let list = |name| syntax.child_by_field_name(name).map(|it| self.all(it));
                let (name, bases) = (self.spelt(syntax, "name")?, list("superclasses"));
                let class = Class { name, bases: bases.unwrap_or_default(), body: list("body")? };
                Kind::Class(class.into())
            }
            "assignment" | "augmented_assignment" => self.assignment(syntax)?,
            "import_statement" | "import_from_statement" => self.python_import(syntax),
            "if_statement" => self.python_if(syntax)?,
            "conditional_expression" => {
                let [then, condition, otherwise] = self.all(syntax).try_into().ok()?;
                branches(vec![(condition, then)], Some(otherwise))?.kind
            }
            "for_statement" if syntax.child_by_field_name("alternative").is_none() => {
                let (target, items, body) = (field("left")?, field("right")?, field("body")?);
                Kind::For { target, items, body, collects: false }
            }
            "with_statement" => self.python_with(syntax)?,
            "try_statement" => self.python_try(syntax)?,
            "block" => Kind::Block(self.all(syntax).into()),
            "pass_statement" | "future_import_statement" | "ellipsis" => Kind::Block([].into()),
            "return_statement" => Kind::Return(self.first(syntax).map(Arc::new)),
            "raise_statement" => Kind::Raise(self.first(syntax).map(Arc::new)),
            "continue_statement" => Kind::Continue,
            "break_statement" => Kind::Break,
            "await" => Kind::Await(self.first(syntax)?.into()),
            "not_operator" | "unary_operator" => self.unary(syntax)?,
            "binary_operator" | "boolean_operator" => self.operation(syntax)?,
            "comparison_operator" if parts(syntax).len() == 2 => {
                let [left, right] = self.all(syntax).try_into().ok()?;
                binary(left, &self.spelt(syntax, "operators")?, right)
            }
            _ => return None,
        })
    }

    fn python_call(&self, syntax: Syntax<'a>) -> Option<Call> {
        let list = syntax.child_by_field_name("arguments")?;
        let (mut arguments, mut keywords) = (Vec::new(), Vec::new());
        for part in if list.kind() == "argument_list" { parts(list) } else { vec![list] } {
            match part.kind() {
                "keyword_argument" => {
                    let name = part.child_by_field_name("name")?;
                    let key = Node::of_str(range(name), self.spelling(name));
                    keywords.push(Entry { key, value: self.field(part, "value")? });
                }
                "dictionary_splat" => keywords.push(spread_entry(self.node(part))),
                _ => arguments.push(self.node(part)),
            }
        }
        Some(Call { callee: self.field(syntax, "function")?, arguments, keywords, block: None })
    }

    fn python_parameters(&self, function: Syntax<'a>) -> Vec<Parameter> {
        let parameter = |syntax: Syntax<'a>| {
            let inner = if syntax.kind() == "typed_parameter" { syntax.child(0)? } else { syntax };
            let (name, takes) = match inner.kind() {
                "identifier" => (inner, Takes::One),
                "list_splat_pattern" => (*parts(inner).first()?, Takes::Rest),
                "dictionary_splat_pattern" => (*parts(inner).first()?, Takes::OtherKeywords),
                _ => (inner.child_by_field_name("name")?, Takes::One),
            };
            Some(Parameter { target: self.name(name), default: self.field(inner, "value"), takes })
        };
        let list = function.child_by_field_name("parameters");
        list.into_iter().flat_map(parts).filter_map(parameter).collect()
    }

    fn comprehension(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let (clause, filter) = match parts(syntax)[..] {
            [_, clause] => (clause, None),
            [_, clause, filter] if filter.kind() == "if_clause" => (clause, self.first(filter)),
            _ => return None,
        };
        let mut body = self.field(syntax, "body")?;
        if let Some(filter) = filter {
            let skip = Node::new(filter.range, Kind::Continue);
            body = branches(vec![(filter, body)], Some(skip))?;
        }
        let (target, items) = (self.field(clause, "left")?, self.field(clause, "right")?);
        let (target, items, body) = (target.into(), items.into(), body.into());
        Some(Kind::For { target, items, body, collects: true })
    }

    fn python_import(&self, syntax: Syntax<'a>) -> Kind {
        let module = self.spelt(syntax, "module_name");
        let assignment = |imported: Syntax<'a>| {
            let alias = imported.child_by_field_name("alias");
            let name = imported.child_by_field_name("name").unwrap_or(imported);
            let target = alias.or(module.as_ref().map(|_| name))?;
            let path = module.iter().flat_map(|it| it.split('.'));
            let mut path = path.chain(self.spelling(name).split('.'));
            let at = |kind| Node::new(range(imported), kind);
            let root = at(Kind::Name(path.next()?.into()));
            let value = path.fold(root, |outer, it| at(Kind::Member(outer.into(), it.into())));
            Some(at(declaration(self.name(target), value)))
        };
        let mut cursor = syntax.walk();
        let names = syntax.children_by_field_name("name", &mut cursor);
        Kind::Block(names.filter_map(assignment).collect())
    }

    fn python_if(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let (mut tested, mut otherwise) = (Vec::new(), None);
        let mut cursor = syntax.walk();
        let others = syntax.children_by_field_name("alternative", &mut cursor);
        for clause in [syntax].into_iter().chain(others) {
            match self.field(clause, "condition") {
                Some(condition) => tested.push((condition, self.field(clause, "consequence")?)),
                None => otherwise = Some(self.node(clause)),
            }
        }
        Some(branches(tested, otherwise)?.kind)
    }

    fn python_with(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let mut body = self.field(syntax, "body")?;
        for item in parts(*parts(syntax).first()?).into_iter().rev() {
            let value = item.child_by_field_name("value")?;
            let target = self.field(value, "alias").map(Arc::new);
            let value = if target.is_some() { self.first(value)? } else { self.node(value) };
            let kind = Kind::With { value: value.into(), target, body: body.into() };
            body = Node::new(range(syntax), kind);
        }
        Some(body.kind)
    }

    fn python_try(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let is_handler = |it: &Syntax<'_>| it.kind().starts_with("except");
        let (handlers, rest): (Vec<_>, Vec<_>) = parts(syntax).into_iter().partition(is_handler);
        let handlers = handlers.into_iter().filter_map(|it| Some(self.node(*parts(it).last()?)));
        let mut steps: Vec<Node> = rest.into_iter().map(|it| self.node(it)).collect();
        let first = steps.first_mut()?;
        first.kind = Kind::Try { body: first.clone().into(), handlers: handlers.collect() };
        Some(Kind::Block(steps.into()))
    }
}
