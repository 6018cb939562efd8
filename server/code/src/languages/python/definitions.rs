//! Functions, classes and what is assigned.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::facts::{
    Definition, DefinitionKind, Parameter, Passed, Signature, Visibility, shape_of,
};
use crate::{parts, range};

const LITERALS: [&str; 6] = ["string", "integer", "float", "true", "false", "none"];
const PROPERTIES: [&str; 3] = ["property", "cached_property", "hybrid_property"];

impl<'a> Reader<'a> {
    fn is_in_function(&self) -> bool {
        self.around.iter().any(|it| it.kind() != "class_definition")
    }

    fn definition(&self, node: Node<'_>, name: Node<'_>, kind: DefinitionKind) -> Definition {
        let text = self.file.text_of(name);
        let is_hidden = text.starts_with('_') && !text.ends_with("__");
        let body = node.child_by_field_name("body");
        let colon = body.and_then(|_| node.children(&mut node.walk()).find(|it| it.kind() == ":"));
        Definition {
            visibility: if is_hidden { Visibility::Internal } else { Visibility::Public },
            header: TextRange::new(
                node.start_byte(),
                colon.map_or(node.end_byte(), |it| it.start_byte()),
            ),
            shape: body.map_or(0, |it| shape_of(self.file.text_of(it), text)),
            ..Definition::new(text, kind, range(node), range(name))
        }
    }

    /// Adds a definition, unless a function holds it.
    fn declare(&mut self, name: Node<'a>, definition: Definition) {
        if self.is_in_function() {
            self.bind(name, Vec::new());
        } else {
            self.facts.define(definition);
        }
    }

    pub(super) fn bind(&mut self, target: Node<'a>, ty: Vec<SmolStr>) {
        let comprehension =
            target.parent().filter(|it| it.kind() == "for_in_clause").and_then(|it| it.parent());
        let function = self.around.iter().rfind(|it| it.kind() != "class_definition");
        let scope =
            comprehension.or(function.copied()).or(target.parent().and_then(|it| it.parent()));
        let mut pending = vec![target];
        while let Some((next, scope)) = pending.pop().zip(scope) {
            match next.kind() {
                "identifier" => self.locals.bind(
                    self.file.text_of(next),
                    range(scope),
                    if next == target { ty.clone() } else { Vec::new() },
                ),
                "attribute" | "subscript" => {}
                _ => pending.extend(parts(next)),
            }
        }
    }

    pub(super) fn function(&mut self, node: Node<'a>) {
        let decorators = self.decorators(node);
        let has = |names: &[&str]| decorators.iter().any(|it| names.contains(&it.as_str()));
        let is_method = node.kind() != "lambda"
            && self.around.last().is_some_and(|it| it.kind() == "class_definition");
        let listed = node.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let receiver = listed
            .first()
            .filter(|it| is_method && !has(&["staticmethod"]) && !it.kind().contains("splat"));
        if let Some(name) = node.child_by_field_name("name") {
            let kind = match self.file.text_of(name) {
                _ if !is_method => DefinitionKind::Function,
                _ if has(&PROPERTIES) || has(&["setter", "deleter"]) => DefinitionKind::Field,
                "__init__" => DefinitionKind::Constructor,
                _ => DefinitionKind::Method,
            };
            let returns = node.child_by_field_name("return_type");
            let signature = Signature {
                parameters: self.parameters(&listed[usize::from(receiver.is_some())..]),
                returns: returns.map(|it| self.file.line_of(it)),
                is_async: self.file.text_of(node).starts_with("async"),
            };
            let definition = Definition {
                signatures: Vec::from_iter((kind != DefinitionKind::Field).then_some(signature)),
                yields: returns.map(|it| self.names(it)).unwrap_or_default(),
                is_static: has(&["staticmethod", "classmethod"]),
                is_required: has(&["abstractmethod"]),
                ..self.definition(node, name, kind)
            };
            if definition.name == "__getattr__" {
                match self.facts.holder(definition.range) {
                    Some(class) => self.facts.definitions[class].is_open = true,
                    None => self.facts.is_open = true,
                }
            }
            self.declare(name, definition);
        }
        let class = self.around.last().filter(|_| !self.is_in_function()).and_then(|it| {
            self.facts.definitions.iter().rposition(|class| class.range == range(*it))
        });
        self.around.push(node);
        for parameter in &listed {
            let declared = parameter.child_by_field_name("type").map(|it| self.names(it));
            let own =
                class.filter(|_| Some(parameter) == receiver).map(|it| self.facts.names_of(it));
            self.bind(name_of(*parameter), own.or(declared).unwrap_or_default());
        }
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
            let part = |field| node.child_by_field_name(field).map(|it| self.file.line_of(it));
            let (name, default) = (self.file.line_of(name), part("value"));
            all.push(Parameter {
                name,
                passed,
                ty: part("type"),
                is_optional: default.is_some(),
                default,
            });
        }
        all
    }

    pub(super) fn class(&mut self, node: Node<'a>) {
        if let Some(name) = node.child_by_field_name("name") {
            let bases = node.child_by_field_name("superclasses").map(parts).unwrap_or_default();
            let bases =
                bases.iter().filter(|it| it.kind() != "keyword_argument").map(|it| self.names(*it));
            let bases: Vec<Vec<SmolStr>> = bases.filter(|it| it[..] != ["object"]).collect();
            let is_enum = bases
                .iter()
                .filter_map(|it| it.last())
                .any(|it| it.ends_with("Enum") || it.ends_with("Flag"));
            let kind = if is_enum { DefinitionKind::Enum } else { DefinitionKind::Class };
            self.declare(name, Definition { bases, ..self.definition(node, name, kind) });
        }
        self.around.push(node);
    }

    pub(super) fn alias(&mut self, node: Node<'a>) {
        let [left, right] = ["left", "right"].map(|it| node.child_by_field_name(it));
        let name = std::iter::successors(left, |it| it.named_child(0)).last();
        if let Some((name, right)) = name.zip(right) {
            let ty = Some(self.file.line_of(right));
            self.declare(
                name,
                Definition {
                    ty,
                    yields: self.names(right),
                    ..self.definition(node, name, DefinitionKind::Alias)
                },
            );
        }
    }

    pub(super) fn assignment(&mut self, node: Node<'a>) {
        let Some(left) = node.child_by_field_name("left") else { return };
        let [declared, right] = ["type", "right"].map(|it| node.child_by_field_name(it));
        let called = right
            .filter(|it| it.kind() == "call")
            .and_then(|it| it.child_by_field_name("function"));
        let yields = declared.or(called).map(|it| self.names(it)).unwrap_or_default();
        let assigned = |reader: &Self, name, kind| Definition {
            ty: declared.map(|it| reader.file.line_of(it)),
            value: right
                .filter(|it| LITERALS.contains(&it.kind()))
                .map(|it| reader.file.line_of(it)),
            yields: yields.clone(),
            ..reader.definition(node, name, kind)
        };
        if let Some((class, name)) = self.own_attribute(left) {
            let field = Definition {
                parent: Some(class),
                value: None,
                ..assigned(self, name, DefinitionKind::Field)
            };
            if !self.facts.definitions[class..]
                .iter()
                .any(|it| it.parent == field.parent && it.name == field.name)
            {
                self.facts.definitions.push(field);
            }
        } else if self.is_in_function() {
            let is_local =
                yields.first().is_some_and(|it| self.locals.at(it, range(node)).is_some());
            self.bind(left, if is_local { Vec::new() } else { yields });
        } else if self.file.text_of(left) == "__all__" {
            self.list(right);
        } else {
            let holder = self.facts.holder(range(node)).map(|it| self.facts.definitions[it].kind);
            let kind = match holder {
                Some(DefinitionKind::Enum) => DefinitionKind::Variant,
                Some(DefinitionKind::Class) => DefinitionKind::Field,
                _ => DefinitionKind::Variable,
            };
            let names = if left.kind() == "identifier" {
                vec![left]
            } else if left.kind().contains("pattern") {
                parts(left)
            } else {
                Vec::new()
            };
            for name in names.into_iter().filter(|it| it.kind() == "identifier") {
                let definition = Definition { range: range(name), ..assigned(self, name, kind) };
                self.facts.define(definition);
            }
        }
    }

    /// The class and the name of `self.name`.
    fn own_attribute(&self, target: Node<'a>) -> Option<(usize, Node<'a>)> {
        let object =
            target.child_by_field_name("object").filter(|it| self.file.text_of(*it) == "self")?;
        let method = self
            .facts
            .definitions
            .iter()
            .rfind(|it| !it.signatures.is_empty() && it.range.contains(range(object)))?;
        method.parent.zip(target.child_by_field_name("attribute"))
    }
}

fn name_of(parameter: Node<'_>) -> Node<'_> {
    let typed = || parameter.named_child(0).filter(|_| parameter.kind() == "typed_parameter");
    parameter.child_by_field_name("name").or_else(typed).unwrap_or(parameter)
}
