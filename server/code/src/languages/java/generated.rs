//! Members that the compiler or Lombok writes.

use std::collections::HashSet;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::definitions::members;
use super::{Annotation, CONSTRUCTOR, Reader, declarators, has_modifier};
use crate::facts::{Definition, DefinitionKind, Parameter, Signature, Visibility};
use crate::{parts, range};

/// A field of a class that Lombok writes for.
struct Property<'a> {
    declaration: Node<'a>,
    name: Node<'a>,
    ty: Node<'a>,
    has_value: bool,
}

impl<'a> Reader<'a> {
    /// For the type that was just entered.
    pub(super) fn generated(&mut self, node: Node<'a>) {
        let owner = self.facts.definitions.len() - 1;
        let members = node.child_by_field_name("body").map(members).unwrap_or_default();
        let constructors: Vec<Node<'a>> =
            members.iter().filter(|it| it.kind() == "constructor_declaration").copied().collect();
        let written: Vec<_> = members
            .iter()
            .filter(|it| it.kind() == "method_declaration")
            .map(|it| (self.name_of(*it), self.parameters(*it).len()))
            .collect();
        let has_lombok = self.facts.imports.iter().any(|it| it.specifier.starts_with("lombok"))
            || self.annotations(node).iter().any(|it| self.name_of(it.node).starts_with("lombok."));
        let mut made = match node.kind() {
            "record_declaration" => self.components(node, &constructors),
            _ if has_lombok => self.lombok(node, &members, !constructors.is_empty()),
            _ => Vec::new(),
        };
        let is_delegate =
            |it: &Node<'a>| self.annotations(*it).iter().any(|it| it.name == "Delegate");
        let delegates = has_lombok && members.iter().any(is_delegate);
        let is_open = delegates || (has_lombok && !self.annotations(node).is_empty());
        self.facts.definitions[owner].is_open = is_open;
        // As with an abstract class, what its interfaces require is not for it to write.
        self.facts.definitions[owner].is_required |= delegates;
        let is_built = !constructors.is_empty()
            || made.iter().any(|it| it.kind == DefinitionKind::Constructor);
        if node.kind() == "class_declaration" && !is_built {
            made.push(self.constructor(node, Vec::new(), Visibility::Public));
        }
        let written: HashSet<(&str, usize)> = written.into_iter().collect();
        made.retain(|it| !written.contains(&(&*it.name, it.signatures[0].parameters.len())));
        self.facts
            .definitions
            .extend(made.into_iter().map(|it| Definition { parent: Some(owner), ..it }));
    }

    fn member(
        &self,
        name: &str,
        from: Node<'a>,
        parameters: Vec<Parameter>,
        returns: Option<Node<'a>>,
    ) -> Definition {
        let returns_as = returns.map(|it| self.spelling(it));
        let named =
            from.child_by_field_name("name").or(declarators(from).first().copied()).unwrap_or(from);
        let end = from.child_by_field_name("body").map_or(from.end_byte(), |it| it.start_byte());
        Definition {
            header: forewarn_base::TextRange::new(from.start_byte(), end),
            signatures: vec![Signature { parameters, returns: returns_as, is_async: false }],
            yields: returns.map(|it| self.names(it)).unwrap_or_default(),
            ..Definition::new(name, DefinitionKind::Method, range(named), range(named))
        }
    }

    fn constructor(
        &self,
        class: Node<'a>,
        parameters: Vec<Parameter>,
        visibility: Visibility,
    ) -> Definition {
        Definition {
            kind: DefinitionKind::Constructor,
            visibility,
            ..self.member(CONSTRUCTOR, class, parameters, None)
        }
    }

    fn components(&self, record: Node<'a>, constructors: &[Node<'a>]) -> Vec<Definition> {
        let listed = record.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let accessor = |it: Node<'a>| {
            self.member(self.name_of(it), it, Vec::new(), it.child_by_field_name("type"))
        };
        let mut all: Vec<Definition> =
            listed.into_iter().map(accessor).filter(|it| !it.name.is_empty()).collect();
        let canonical = self.parameters(record);
        if constructors.iter().all(|it| self.parameters(*it) != canonical) {
            all.push(self.constructor(record, canonical, Visibility::Public));
        }
        all
    }

    fn lombok(
        &self,
        class: Node<'a>,
        members: &[Node<'a>],
        has_constructor: bool,
    ) -> Vec<Definition> {
        let fields = members.iter().filter(|it| it.kind() == "field_declaration");
        let property = |declaration: Node<'a>, it: Node<'a>| {
            let (name, ty) =
                it.child_by_field_name("name").zip(declaration.child_by_field_name("type"))?;
            Some(Property {
                declaration,
                name,
                ty,
                has_value: it.child_by_field_name("value").is_some(),
            })
        };
        let properties: Vec<Property<'a>> = fields
            .flat_map(|field| {
                declarators(*field).into_iter().filter_map(move |it| property(*field, it))
            })
            .collect();
        let marks = self.annotations(class);
        let mut all: Vec<Definition> =
            properties.iter().flat_map(|it| self.accessors(it, &marks)).collect();
        let has = |name| marks.iter().any(|it| it.name == name);
        let is_final = |it: &Property<'a>| has("Value") || has_modifier(it.declaration, "final");
        let is_default = |it: &Property<'a>| {
            self.annotations(it.declaration).iter().any(|it| it.name == "Default")
        };
        let is_settable = |it: &&Property<'a>| {
            !has_modifier(it.declaration, "static")
                && (!it.has_value || !is_final(it) || is_default(it))
        };
        let is_needed = |it: &&Property<'a>| {
            !it.has_value
                && (is_final(it)
                    || self
                        .annotations(it.declaration)
                        .iter()
                        .any(|it| it.name.eq_ignore_ascii_case("NonNull")))
        };
        let is_bare =
            !has_constructor && !marks.iter().any(|it| it.name.ends_with("ArgsConstructor"));
        for mark in &marks {
            let settable = properties.iter().filter(is_settable);
            let taken: Vec<&Property<'a>> = match mark.name {
                "NoArgsConstructor" => Vec::new(),
                "RequiredArgsConstructor" => settable.filter(is_needed).collect(),
                "AllArgsConstructor" => settable.collect(),
                "Builder" if is_bare => settable.collect(),
                "Value" if is_bare && !has("Builder") => settable.collect(),
                "Data" if is_bare && !has("Builder") => settable.filter(is_needed).collect(),
                _ => continue,
            };
            let parameters =
                taken.iter().map(|it| self.parameter(self.file.text_of(it.name), it.ty)).collect();
            let visibility =
                if mark.name == "Builder" { Some(Visibility::Internal) } else { self.access(mark) };
            let made =
                self.constructor(class, parameters, visibility.unwrap_or(Visibility::Private));
            all.push(match self.file.text_of(mark.node).split('"').nth(1) {
                Some(factory) => Definition {
                    name: factory.into(),
                    kind: DefinitionKind::Method,
                    is_static: true,
                    ..made
                },
                None => made,
            });
        }
        let on_members = members.iter().flat_map(|it| self.annotations(*it));
        if has("Builder")
            || has("SuperBuilder")
            || on_members.into_iter().any(|it| it.name == "Builder")
        {
            all.push(Definition {
                is_static: true,
                ..self.member("builder", class, Vec::new(), None)
            });
        }
        all
    }

    fn accessors(&self, property: &Property<'a>, class: &[Annotation<'a>]) -> Vec<Definition> {
        let (own, is_static) =
            (self.annotations(property.declaration), has_modifier(property.declaration, "static"));
        let marks = || own.iter().chain(class.iter().filter(|_| !is_static));
        let access = |name: &str, others: &[&str]| {
            self.access(
                marks()
                    .find(|it| it.name == name)
                    .or(marks().find(|it| others.contains(&it.name)))?,
            )
        };
        let is_fluent = marks()
            .any(|it| it.name == "Accessors" && self.file.text_of(it.node).contains("fluent"));
        let (name, is_flag) =
            (self.file.text_of(property.name), self.file.text_of(property.ty) == "boolean");
        let stem =
            name.strip_prefix("is").filter(|it| is_flag && super::is_capital(it)).unwrap_or(name);
        let named = |verb: &str| -> SmolStr {
            let mut letters = stem.chars();
            let first = letters.next().into_iter().flat_map(char::to_uppercase);
            if is_fluent && verb != "with" {
                name.into()
            } else {
                verb.chars().chain(first).chain(letters).collect()
            }
        };
        let setter =
            access("Setter", &["Data"]).filter(|_| !has_modifier(property.declaration, "final"));
        let kinds = [
            (if is_flag { "is" } else { "get" }, access("Getter", &["Data", "Value"]), false),
            ("set", setter, true),
            ("with", access("With", &[]), true),
        ];
        let accessor = |(verb, visibility, takes_value): (&str, Option<Visibility>, bool)| {
            let parameters = Vec::from_iter(takes_value.then(|| self.parameter(name, property.ty)));
            let member = self.member(
                &named(verb),
                property.declaration,
                parameters,
                (!takes_value).then_some(property.ty),
            );
            Some(Definition {
                visibility: visibility?,
                is_static,
                name_range: range(property.name),
                ..member
            })
        };
        kinds.into_iter().filter_map(accessor).collect()
    }

    /// Nothing for `AccessLevel.NONE`.
    fn access(&self, mark: &Annotation<'a>) -> Option<Visibility> {
        match self.file.text_of(mark.node) {
            text if text.contains("NONE") => None,
            text if text.contains("PRIVATE") => Some(Visibility::Private),
            text if text.contains("PACKAGE") => Some(Visibility::Internal),
            _ => Some(Visibility::Public),
        }
    }
}
