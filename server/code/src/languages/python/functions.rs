//! Functions, methods and their parameters.

use tree_sitter::Node;

use super::Reader;
use super::scopes::{Scope, targets};
use super::syntax::is_special;
use crate::facts::{Definition, DefinitionKind, Overrides, Parameter, Passed, Signature};
use crate::{parts, range};

/// They leave the way to call a function as it is.
const PLAIN_DECORATORS: [&str; 11] = [
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "classmethod",
    "contextmanager",
    "deprecated",
    "final",
    "lru_cache",
    "overload",
    "override",
    "staticmethod",
];
/// The special methods that get their callers' own arguments. Python calls its others by position.
const CALLED_BY_NAME: [&str; 3] = ["__init__", "__new__", "__call__"];

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self, node: Node<'a>) {
        let Some(body) = node.child_by_field_name("body").map(range) else { return };
        let decorators = self.decorators_of(node);
        let is_static = decorators.iter().any(|it| self.last_name(*it) == "staticmethod");
        let name = node.child_by_field_name("name");
        let is_method = name.is_some() && self.around.last().is_some_and(|it| it.is_class);
        let listed = node.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let first = listed.first().map(|it| name_of(*it));
        let first = first.filter(|it| is_method && !is_static && it.kind() == "identifier");
        let receiver = match is_method {
            true => first.map(|it| self.file.text_of(it)).zip(self.holder()),
            false => self.around.last().and_then(|it| it.receiver),
        };
        let definition = name.and_then(|name| {
            let index = self.declare_function(node, name, &listed[usize::from(first.is_some())..]);
            // A route that decorates its handler has the guards itself, in the order that counts.
            if !self.decorated_routes(node, name, &listed)
                && let Some(index) = index
            {
                self.guard(index, &decorators);
            }
            index
        });
        for parameter in &listed {
            let name = name_of(*parameter);
            let declared = parameter.child_by_field_name("type");
            let ty = match receiver {
                Some((_, class)) if Some(name) == first => self.facts.names_of(class),
                _ if name.kind() != "identifier" => Vec::new(),
                _ => declared.map(|it| self.declared_class(it)).unwrap_or_default(),
            };
            for name in targets(name) {
                self.settled.insert(name.id());
                self.locals.bind(self.file.text_of(name), body, ty.clone());
            }
        }
        if let Some((_, class)) = receiver.filter(|_| is_method)
            && self.file.text[body.start..body.end].contains("super(")
        {
            let base = self.only_base(class);
            self.locals.bind("super", body, base);
        }
        self.enter(Scope { body, definition, receiver, function: Some(body), ..Scope::default() });
    }

    fn declare_function(
        &mut self,
        node: Node<'a>,
        name: Node<'a>,
        listed: &[Node<'a>],
    ) -> Option<usize> {
        let (text, class) = (self.file.text_of(name), self.holder());
        let decorators = self.decorators_of(node);
        let marks: Vec<&str> = decorators.iter().map(|it| self.last_name(*it)).collect();
        let is_accessor = marks.iter().any(|it| matches!(*it, "setter" | "deleter" | "getter"));
        let is_property = |it: &&str| it.to_lowercase().ends_with("property") || *it == "reify";
        let kind = match text {
            _ if class.is_none() => DefinitionKind::Function,
            _ if is_accessor || marks.iter().any(is_property) => DefinitionKind::Field,
            "__init__" => DefinitionKind::Constructor,
            _ => DefinitionKind::Method,
        };
        let returns = node.child_by_field_name("return_type");
        let mut signature = Signature {
            parameters: self.parameters(listed),
            returns: returns.and_then(|it| self.declared_type(it)),
            is_async: self.file.text_of(node).starts_with("async"),
        };
        // A name such as `__get_schema__` is a library's, which calls it as it likes.
        let is_operator = is_special(text) && !text.trim_matches('_').contains('_');
        if class.is_some() && is_operator && !CALLED_BY_NAME.contains(&text) {
            let plain = signature.parameters.iter_mut().filter(|it| it.passed == Passed::Either);
            plain.for_each(|it| it.passed = Passed::ByPosition);
        }
        // A stub has nothing but its overloads. Elsewhere the implementation decides.
        let is_overload = marks.contains(&"overload") && !self.is_stub();
        let has_signature = kind != DefinitionKind::Field && !is_overload;
        let is_override = marks.contains(&"override")
            || class.is_some() && self.file.text_of(node).contains(&format!("super().{text}("));
        let wrappers =
            decorators.iter().filter(|it| !PLAIN_DECORATORS.contains(&self.last_name(**it)));
        let definition = Definition {
            signatures: Vec::from_iter(has_signature.then_some(signature)),
            yields: returns.map(|it| self.declared_class(it)).unwrap_or_default(),
            is_static: marks.contains(&"staticmethod") || marks.contains(&"classmethod"),
            is_required: marks.contains(&"abstractmethod") && class.is_some(),
            overrides: if is_override { Overrides::Yes } else { Overrides::No },
            wrappers: wrappers.map(|it| self.last_name(*it).into()).collect(),
            ..self.definition(node, name, kind)
        };
        if self.function_body().is_some() {
            return self.declare(name, definition);
        }
        if let Some(class) = class.map(|it| &mut self.facts.definitions[it]) {
            class.is_required |= definition.is_required;
            class.is_open |= matches!(text, "__getattr__" | "__getattribute__");
        }
        self.settled.insert(name.id());
        match self.known(class, text) {
            Some(earlier) if is_accessor || is_overload => Some(earlier),
            Some(earlier) if is_placeholder(&self.facts.definitions[earlier], kind) => {
                self.facts.definitions[earlier] = definition;
                Some(earlier)
            }
            _ => Some(self.define(definition)),
        }
    }

    fn is_stub(&self) -> bool {
        self.file.path.extension().is_some_and(|it| it == "pyi")
    }

    fn parameters(&self, listed: &[Node<'_>]) -> Vec<Parameter> {
        let (mut all, mut plain) = (Vec::<Parameter>::new(), Passed::Either);
        for node in listed {
            let name = name_of(*node);
            let passed = match name.kind() {
                "positional_separator" => {
                    all.iter_mut().for_each(|it| it.passed = Passed::ByPosition);
                    continue;
                }
                "keyword_separator" => {
                    plain = Passed::ByName;
                    continue;
                }
                "list_splat_pattern" => Passed::Rest,
                "dictionary_splat_pattern" => Passed::OtherNames,
                _ => plain,
            };
            plain = if passed == Passed::Rest { Passed::ByName } else { plain };
            let default = node.child_by_field_name("value");
            all.push(Parameter {
                name: self.file.line_of(name),
                passed,
                ty: node.child_by_field_name("type").and_then(|it| self.declared_type(it)),
                is_optional: default.is_some(),
                default: default
                    .filter(|it| it.kind() != "ellipsis" || !self.is_stub())
                    .map(|it| self.value(it)),
            });
        }
        all
    }
}

/// An overload, or a field that an earlier method set before its property is defined.
fn is_placeholder(earlier: &Definition, kind: DefinitionKind) -> bool {
    earlier.signatures.is_empty() && (earlier.kind == kind || earlier.kind == DefinitionKind::Field)
}

fn name_of(parameter: Node<'_>) -> Node<'_> {
    let typed = || parameter.named_child(0).filter(|_| parameter.kind() == "typed_parameter");
    parameter.child_by_field_name("name").or_else(typed).unwrap_or(parameter)
}
