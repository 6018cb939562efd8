//! Ruby.

use std::sync::Arc;

use forewarn_base::TextRange;
use tree_sitter::Node as Syntax;

use super::{Lowering, between_quotes, binary, branches, function, parts, range, spread_entry};
use crate::text::Escapes;
use crate::{Call, Class, Entry, Kind, Node, Parameter, Takes};

impl<'a> Lowering<'a> {
    pub(super) fn ruby(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let field = |name| self.field(syntax, name).map(Arc::new);
        Some(match syntax.kind() {
            "nil" => Kind::Null,
            "true" => Kind::Bool(true),
            "false" => Kind::Bool(false),
            "integer" | "float" => self.number(syntax),
            "identifier" if self.spelling(syntax) == "raise" => Kind::Raise(None),
            "identifier" | "constant" | "self" | "instance_variable" => self.name(syntax).kind,
            "simple_symbol" | "hash_key_symbol" | "bare_symbol" => {
                Kind::Symbol(self.spelling(syntax).trim_start_matches(':').into())
            }
            "bare_string" => self.string(syntax, range(syntax), Escapes::None, false),
            "string" | "delimited_symbol" => {
                let is_plain =
                    ["'", ":'", "%q"].iter().any(|it| self.spelling(syntax).starts_with(it));
                let escapes = if is_plain { Escapes::Quotes } else { Escapes::Script };
                self.string(syntax, between_quotes(syntax)?, escapes, false)
            }
            "chained_string" => self.joined(syntax),
            "heredoc_beginning" => self.heredoc(syntax)?,
            "scope_resolution" => match field("scope") {
                Some(scope) => Kind::Member(scope, self.spelt(syntax, "name")?),
                None => Kind::Name(self.spelt(syntax, "name")?),
            },
            "element_reference" => {
                let [object, index] = self.all(syntax).try_into().ok()?;
                Kind::Index(object.into(), index.into())
            }
            "call" => self.ruby_call(syntax)?,
            "array"
            | "string_array"
            | "symbol_array"
            | "left_assignment_list"
            | "right_assignment_list"
            | "destructured_parameter" => Kind::List(self.all(syntax).into()),
            "hash" => Kind::Map(parts(syntax).into_iter().map(|it| self.ruby_entry(it)).collect()),
            "splat_argument" | "hash_splat_argument" => Kind::Spread(self.first(syntax)?.into()),
            "method" | "singleton_method" | "block" | "do_block" => {
                let empty = Node::new(range(syntax), Kind::Block([].into()));
                let body = self.field(syntax, "body").unwrap_or(empty);
                function(self.spelt(syntax, "name"), self.ruby_parameters(syntax), body)
            }
            "lambda" => {
                let body = field("body")?.as_function()?.body.clone();
                function(None, self.ruby_parameters(syntax), body)
            }
            "class" | "module" => {
                let list = |name| syntax.child_by_field_name(name).map(|it| self.all(it));
                let (bases, body) = (list("superclass"), list("body"));
                let (bases, body) = (bases.unwrap_or_default(), body.unwrap_or_default());
                Kind::Class(Class { name: self.spelt(syntax, "name")?, bases, body }.into())
            }
            "assignment" | "operator_assignment" => self.assignment(syntax)?,
            "if" | "elsif" | "unless" | "if_modifier" | "unless_modifier" | "conditional" => {
                self.ruby_if(syntax)?
            }
            "case" => self.ruby_case(syntax)?,
            "for" => {
                let (target, items, body) = (field("pattern")?, field("value")?, field("body")?);
                Kind::For { target, items, body, collects: false }
            }
            "begin" | "body_statement" => self.ruby_body(syntax),
            "rescue_modifier" => Kind::Try {
                body: field("body")?,
                handlers: [self.field(syntax, "handler")?].into(),
            },
            "parenthesized_statements" | "in" | "pattern" if parts(syntax).len() == 1 => {
                self.first(syntax)?.kind
            }
            "then"
            | "else"
            | "ensure"
            | "do"
            | "block_body"
            | "parenthesized_statements"
            | "empty_statement" => Kind::Block(self.all(syntax).into()),
            "return" => {
                Kind::Return(parts(syntax).first().and_then(|it| self.first(*it)).map(Arc::new))
            }
            "next" => Kind::Continue,
            "break" => Kind::Break,
            "unary" => self.unary(syntax)?,
            "binary" => self.operation(syntax)?,
            _ => return None,
        })
    }

    /// Indentation is kept, which means nothing in SQL.
    fn heredoc(&self, opening: Syntax<'a>) -> Option<Kind> {
        let position = self.heredocs.0.binary_search(&opening.start_byte()).ok()?;
        let body = *self.heredocs.1.get(position)?;
        let inner = TextRange::new(body.start_byte(), parts(body).last()?.start_byte());
        let is_plain = self.spelling(opening).ends_with('\'');
        Some(self.string(
            body,
            inner,
            if is_plain { Escapes::None } else { Escapes::Script },
            false,
        ))
    }

    fn ruby_entry(&self, syntax: Syntax<'a>) -> Entry {
        let Some(key) = self.field(syntax, "key") else { return spread_entry(self.node(syntax)) };
        // `name:` alone stands for `name: name`.
        let same = || Node::new(key.range, Kind::Name(key.as_str().unwrap_or_default().into()));
        Entry { value: self.field(syntax, "value").unwrap_or_else(same), key }
    }

    fn ruby_call(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let method = syntax.child_by_field_name("method")?;
        let mut callee = self.name(method);
        if let Some(receiver) = self.field(syntax, "receiver") {
            let range = receiver.range.cover(callee.range);
            callee = Node::new(range, Kind::Member(receiver.into(), self.spelling(method).into()));
        }
        let (arguments, keywords, block) = (Vec::new(), Vec::new(), self.field(syntax, "block"));
        let mut call = Call { callee, arguments, keywords, block };
        for part in syntax.child_by_field_name("arguments").into_iter().flat_map(parts) {
            match part.kind() {
                "pair" | "hash_splat_argument" => call.keywords.push(self.ruby_entry(part)),
                "block_argument" => call.block = self.first(part),
                _ => call.arguments.push(self.node(part)),
            }
        }
        if matches!(call.callee.as_name(), Some("raise" | "fail")) {
            return Some(Kind::Raise(call.arguments.into_iter().next().map(Arc::new)));
        }
        Some(Kind::Call(call.into()))
    }

    fn ruby_parameters(&self, function: Syntax<'a>) -> Vec<Parameter> {
        let parameter = |syntax: Syntax<'a>| {
            let takes = match syntax.kind() {
                "keyword_parameter" => Takes::Keyword,
                "splat_parameter" => Takes::Rest,
                "hash_splat_parameter" => Takes::OtherKeywords,
                "block_parameter" => return None,
                _ => Takes::One,
            };
            let target = self.field(syntax, "name").unwrap_or_else(|| self.node(syntax));
            Some(Parameter { target, default: self.field(syntax, "value"), takes })
        };
        let list = function.child_by_field_name("parameters");
        list.into_iter().flat_map(parts).filter_map(parameter).collect()
    }

    fn ruby_if(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let mut condition = self.field(syntax, "condition")?;
        if syntax.kind().starts_with("unless") {
            condition = Node::new(condition.range, Kind::Not(condition.into()));
        }
        let then = self.field(syntax, "consequence").or_else(|| self.field(syntax, "body"));
        let then = then.unwrap_or_else(|| Node::new(range(syntax), Kind::Block([].into())));
        Some(branches(vec![(condition, then)], self.field(syntax, "alternative"))?.kind)
    }

    fn ruby_case(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let subject = self.field(syntax, "value");
        let (mut tested, mut otherwise) = (Vec::new(), None);
        for clause in parts(syntax) {
            let empty = Node::new(range(clause), Kind::Block([].into()));
            match clause.kind() {
                "when" => {
                    let join = |a, operator, b| Node::new(range(clause), binary(a, operator, b));
                    let patterns = parts(clause).into_iter().filter(|it| it.kind() == "pattern");
                    let tests = patterns.map(|it| match &subject {
                        Some(subject) => join(subject.clone(), "==", self.node(it)),
                        None => self.node(it),
                    });
                    let any = tests.reduce(|one, other| join(one, "or", other))?;
                    tested.push((any, self.field(clause, "body").unwrap_or(empty)));
                }
                "else" => otherwise = Some(self.node(clause)),
                _ => {}
            }
        }
        Some(branches(tested, otherwise)?.kind)
    }

    fn ruby_body(&self, syntax: Syntax<'a>) -> Kind {
        let (mut steps, mut handlers, mut after) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts(syntax) {
            match part.kind() {
                "rescue" => {
                    let empty = Node::new(range(part), Kind::Block([].into()));
                    handlers.push(self.field(part, "body").unwrap_or(empty));
                }
                "else" | "ensure" => after.push(self.node(part)),
                _ => steps.push(self.node(part)),
            }
        }
        if !handlers.is_empty() {
            let body = Node::new(range(syntax), Kind::Block(steps.into())).into();
            steps = vec![Node::new(range(syntax), Kind::Try { body, handlers: handlers.into() })];
        }
        Kind::Block(steps.into_iter().chain(after).collect())
    }
}
