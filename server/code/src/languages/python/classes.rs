//! Classes, and the constructors that `@dataclass` and its kin write for them.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::scopes::Scope;
use super::syntax::Call;
use crate::facts::{Definition, DefinitionKind, Parameter, Passed, Signature, is_bare_base};
use crate::{parts, range};

const RECORDS: [&str; 6] = ["dataclass", "define", "frozen", "mutable", "s", "attrs"];

impl<'a> Reader<'a> {
    pub(super) fn class(&mut self, node: Node<'a>) {
        let [name, body] = ["name", "body"].map(|it| node.child_by_field_name(it));
        let Some((name, body)) = name.zip(body) else { return };
        let listed = node.child_by_field_name("superclasses").map(parts).unwrap_or_default();
        let (options, bases): (Vec<Node<'a>>, Vec<Node<'a>>) =
            listed.into_iter().partition(|it| it.kind() == "keyword_argument");
        let bases = bases.iter().map(|it| self.names(*it)).filter(|it| it[..] != ["object"]);
        let bases: Vec<Vec<SmolStr>> = bases.collect();
        let has_base = |endings: &[&str]| {
            let mut names = bases.iter().filter_map(|it| it.last());
            names.any(|name| endings.iter().any(|it| name.ends_with(it)))
        };
        let is_enum = has_base(&["Enum", "IntFlag", "TextChoices", "IntegerChoices"]);
        let kind = if is_enum { DefinitionKind::Enum } else { DefinitionKind::Class };
        let is_abc = |it: &Node<'_>| self.file.text_of(*it).ends_with("ABCMeta");
        let decorators = self.decorators_of(node);
        let record = decorators.iter().find(|it| RECORDS.contains(&self.last_name(**it)));
        let is_record = record.is_some() || has_base(&["NamedTuple"]);
        let class = Definition {
            is_required: has_base(&["ABC", "Protocol"]) || options.iter().any(is_abc),
            // A metaclass may add anything.
            is_open: options
                .iter()
                .any(|it| !is_abc(it) && self.file.text_of(*it).contains("meta")),
            bases,
            ..self.definition(node, name, kind)
        };
        self.decorated_routes(node, name, &[]);
        let definition = self.declare(name, class);
        definition.into_iter().for_each(|it| self.guard(it, &decorators));
        if let Some(class) = definition.filter(|_| is_record) {
            self.constructor(class, body, record.copied());
        }
        let (body, function) = (range(body), self.function_body());
        self.enter(Scope { body, is_class: true, definition, function, ..Scope::default() });
    }

    /// A `__new__` may answer a call with another class, whose constructor then runs.
    pub(super) fn mark_factories(&mut self) {
        for definition in &mut self.facts.definitions {
            if definition.kind == DefinitionKind::Constructor
                && self.defined.contains_key(&(definition.parent, "__new__".into()))
            {
                definition.wrappers.push("__new__".into());
            }
        }
    }

    fn real_bases(&self, class: usize) -> impl Iterator<Item = &Vec<SmolStr>> {
        let is_bare = |name: &SmolStr| is_bare_base(name);
        self.facts.definitions[class].bases.iter().filter(move |it| !it.last().is_some_and(is_bare))
    }

    pub(super) fn may_inherit(&self, class: usize) -> bool {
        self.facts.definitions[class].is_open || self.real_bases(class).next().is_some()
    }

    /// Where `super()` leads, if that takes no order of bases to tell.
    pub(super) fn only_base(&self, class: usize) -> Vec<SmolStr> {
        match self.real_bases(class).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            _ => Vec::new(),
        }
    }

    fn constructor(&mut self, class: usize, body: Node<'a>, decorator: Option<Node<'a>>) {
        let options = decorator.and_then(|it| self.call(it));
        let statements = parts(body);
        let has_own =
            statements.iter().any(|it| self.file.text_of(*it).starts_with("def __init__"));
        if has_own || self.option(options.as_ref(), "init") == "False" {
            return;
        }
        let is_attrs = decorator.is_some_and(|it| self.last_name(it) != "dataclass");
        let by_name = self.option(options.as_ref(), "kw_only") == "True";
        let parameters = self.inherited_fields(class).map(|mut all| {
            for field in self.fields(&statements, by_name, is_attrs) {
                match all.iter_mut().find(|it| it.name == field.name) {
                    Some(inherited) => *inherited = field,
                    None => all.push(field),
                }
            }
            all
        });
        let Definition { name_range, header, .. } = self.facts.definitions[class];
        self.define(Definition {
            parent: Some(class),
            header,
            signatures: Vec::from_iter(
                parameters.map(|parameters| Signature { parameters, ..Signature::default() }),
            ),
            ..Definition::new("__init__", DefinitionKind::Constructor, name_range, name_range)
        });
    }

    /// Nothing if a base that is not a record of this file may have fields.
    fn inherited_fields(&self, class: usize) -> Option<Vec<Parameter>> {
        if self.real_bases(class).next().is_none() {
            return Some(Vec::new());
        }
        let base = self.known(None, &self.only_base(class).join("."))?;
        let constructor = &self.facts.definitions[self.known(Some(base), "__init__")?];
        let is_written_for_it = constructor.range == self.facts.definitions[base].name_range;
        Some(constructor.signatures.first().filter(|_| is_written_for_it)?.parameters.clone())
    }

    fn fields(&self, statements: &[Node<'a>], mut by_name: bool, is_attrs: bool) -> Vec<Parameter> {
        let mut all = Vec::new();
        let assignments = statements.iter().filter_map(|it| it.named_child(0));
        for node in assignments.filter(|it| it.kind() == "assignment") {
            let [name, ty, value] =
                ["left", "type", "right"].map(|it| node.child_by_field_name(it));
            let [name, declared] = [name, ty].map(|it| it.map_or("", |it| self.file.text_of(it)));
            let field = value.and_then(|it| self.call(it));
            let field = field.filter(|it| matches!(it.name, "field" | "Field" | "ib" | "attrib"));
            by_name |= declared.ends_with("KW_ONLY");
            if declared.ends_with("KW_ONLY")
                || declared.contains("ClassVar")
                || ty.is_none() && field.is_none()
                || self.option(field.as_ref(), "init") == "False"
            {
                continue;
            }
            let default = field.as_ref().map_or(value, |it| it.argument(0, "default"));
            let has_factory = ["default_factory", "factory"]
                .iter()
                .any(|it| !self.option(field.as_ref(), it).is_empty());
            let is_named = by_name || self.option(field.as_ref(), "kw_only") == "True";
            all.push(Parameter {
                name: if is_attrs { name.trim_start_matches('_') } else { name }.into(),
                passed: if is_named { Passed::ByName } else { Passed::Either },
                ty: None,
                default: default.map(|it| self.value(it)),
                is_optional: default.is_some() || has_factory,
            });
        }
        all
    }

    fn option(&self, call: Option<&Call<'a>>, name: &str) -> &'a str {
        call.and_then(|it| it.keyword(name)).map_or("", |it| self.file.text_of(it))
    }
}
