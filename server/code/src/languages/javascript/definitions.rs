//! What a file declares at its top, and in its namespaces.

use forewarn_base::TextRange;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{DEEPEST, annotation, bare, callee, field, first, is_function, is_literal};
use crate::facts::{Binds, Definition, DefinitionKind, Import, Overrides, Visibility, shape_of};
use crate::{parts, range};

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub parent: Option<usize>,
    pub visibility: Visibility,
    /// Of the words before it, such as `export const`.
    pub start: Option<usize>,
    /// Under `declare`, where a namespace offers all that it holds.
    pub is_ambient: bool,
    pub depth: usize,
}

impl Place {
    pub(super) const TOP: Self = Self {
        parent: None,
        visibility: Visibility::Private,
        start: None,
        is_ambient: false,
        depth: 0,
    };

    pub(super) fn public(self) -> Self {
        Self { visibility: Visibility::Public, ..self }
    }

    /// That of a public member of a definition.
    pub(super) fn inside(self, parent: usize) -> Self {
        Self { parent: Some(parent), start: None, depth: self.depth + 1, ..self.public() }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_top(&mut self, statements: &[Node<'a>]) {
        for node in statements.iter().map(|it| field(*it, "declaration").unwrap_or(*it)) {
            if matches!(node.kind(), "interface_declaration" | "type_alias_declaration")
                && let Some(name) = field(node, "name")
            {
                self.types.entry(self.text(name)).and_modify(|it| *it = None).or_insert(Some(node));
            }
        }
        self.directives();
        let is_ambient = self.file.path.to_string_lossy().ends_with(".d.ts");
        statements.iter().for_each(|it| self.statement(*it, Place { is_ambient, ..Place::TOP }));
        self.finish_commonjs(statements);
    }

    pub(super) fn statement(&mut self, node: Node<'a>, place: Place) {
        if place.depth > DEEPEST {
            return;
        }
        let place = Place { depth: place.depth + 1, ..place };
        let with_words = Place { start: place.start.or(Some(node.start_byte())), ..place };
        match (node.kind(), field(node, "name")) {
            ("import_statement", _) => self.import(node),
            ("export_statement", _) => self.export(node, place),
            ("import_alias", _) if place.parent.is_none() => self.import_alias(node, place),
            ("assignment_expression", _) if place.parent.is_none() => self.assignment(node),
            ("expression_statement" | "ERROR", _) => {
                parts(node).into_iter().for_each(|it| self.statement(it, place));
            }
            ("ambient_declaration", _) => {
                let place = Place { is_ambient: true, ..with_words };
                first(node).into_iter().for_each(|it| self.statement(it, place));
            }
            ("lexical_declaration" | "variable_declaration", _) => {
                for (at, declarator) in parts(node).into_iter().enumerate() {
                    let start = with_words.start.filter(|_| at == 0);
                    self.variable(declarator, Place { start, ..place });
                }
            }
            ("internal_module" | "module", Some(name)) => self.namespace(node, name, place),
            ("interface_declaration", Some(name)) => self.interface(node, name, place),
            ("type_alias_declaration", Some(name)) => self.alias(node, name, place),
            ("enum_declaration", Some(name)) => self.enumeration(node, name, place),
            (kind, Some(name))
                if kind.ends_with("_declaration") || kind == "function_signature" =>
            {
                self.define_value(self.text(name), name, Some(node), node, place);
            }
            _ => {}
        }
    }

    fn import_alias(&mut self, node: Node<'a>, place: Place) {
        if let [name, target] = parts(node)[..] {
            self.spent.insert(name.id());
            let alias = Import::new("", Binds::Name(self.text(name).into()), range(target));
            let (names, visibility) = (self.dotted(target), place.visibility);
            self.facts.imports.push(Import { names, visibility, ..alias });
        }
    }

    fn variable(&mut self, declarator: Node<'a>, place: Place) {
        let Some(pattern) = field(declarator, "name") else { return };
        let value = field(declarator, "value").map(bare);
        let is_import = value.is_some_and(|it| self.loaded(it).is_some());
        if let Some(value) = value.filter(|it| it.kind() == "assignment_expression") {
            self.statement(value, Place::TOP);
        }
        if is_import && place.visibility == Visibility::Private {
            return;
        }
        if pattern.kind() == "identifier" {
            return self.define_value(self.text(pattern), pattern, value, declarator, place);
        }
        let mut pending = vec![pattern];
        while let Some(next) = pending.pop() {
            if next.kind().contains("identifier") {
                self.define_value(
                    self.text(next),
                    next,
                    None,
                    next,
                    Place { start: None, ..place },
                );
            } else if let Some(inner) = field(next, "left").or(field(next, "value")) {
                pending.push(inner);
            } else {
                pending.extend(parts(next).into_iter().rev());
            }
        }
    }

    fn namespace(&mut self, node: Node<'a>, name: Node<'a>, mut place: Place) {
        // `declare module "a"` describes another file, and has no names.
        let names = self.dotted(name);
        let Some(body) = field(node, "body").filter(|_| !names.is_empty()) else { return };
        for it in names {
            let module = self.definition(&it, DefinitionKind::Module, name, node, Some(body));
            place = place.inside(self.add(module, place));
        }
        self.spent.insert(name.id());
        let visibility = if place.is_ambient { Visibility::Public } else { Visibility::Private };
        parts(body).into_iter().for_each(|it| self.statement(it, Place { visibility, ..place }));
    }

    /// A name with its value: a function, a class, an object or anything else.
    pub(super) fn define_value(
        &mut self,
        name: &str,
        key: Node<'a>,
        value: Option<Node<'a>>,
        whole: Node<'a>,
        place: Place,
    ) {
        use DefinitionKind::*;
        let is_member = place.parent.is_some_and(|it| self.facts.definitions[it].kind != Module);
        let declared = annotation(whole, "type");
        if let Some(class) = value.filter(|it| it.kind().contains("class") && declared.is_none()) {
            return self.class(name, key, class, whole, place);
        }
        if let Some(callable) = self.callable(name, value, declared) {
            let kind = if is_member { Method } else { Function };
            let plain = self.definition(name, kind, key, whole, callable.body);
            let (signatures, yields) = (vec![callable.signature], callable.yields);
            return self.add_overload(Definition { signatures, yields, ..plain }, place);
        }
        let object = value.map(|it| self.unwrapped(it).0);
        let object = object.filter(|it| it.kind() == "object" && declared.is_none());
        // One that is computed may hold a function, so it is no mere field.
        let is_data = value.is_none_or(|it| callee(it).is_none() && self.dotted(it).is_empty());
        let is_field =
            is_member && (is_data || declared.is_some() || whole.kind().contains("field"));
        let body = value.filter(|it| it.byte_range().len() > 200 || is_function(*it));
        let yields = declared.map(|it| self.type_names(it));
        let definition = Definition {
            ty: declared.map(|it| self.spelling(it)),
            value: value.filter(|it| is_literal(*it) && !is_member).map(|it| self.file.line_of(it)),
            yields: yields.or(value.map(|it| self.value_names(it))).unwrap_or_default(),
            shape: value
                .filter(|it| !is_literal(*it))
                .map_or(0, |it| shape_of(self.text(it), name)),
            is_open: true,
            ..self.definition(name, if is_field { Field } else { Variable }, key, whole, body)
        };
        let at = self.add(definition, place);
        object.into_iter().for_each(|it| self.object(at, it, place));
    }

    pub(super) fn definition(
        &self,
        name: &str,
        kind: DefinitionKind,
        key: Node<'_>,
        whole: Node<'_>,
        body: Option<Node<'_>>,
    ) -> Definition {
        let end = body.map_or(whole.end_byte(), |it| it.start_byte());
        let header = self.file.text.get(whole.start_byte()..end).unwrap_or_default().trim_end();
        let header = header.trim_end_matches("=>").trim_end_matches([' ', ';', '=']);
        Definition {
            header: TextRange::new(whole.start_byte(), whole.start_byte() + header.len()),
            shape: body.map_or(0, |it| shape_of(self.text(it), name)),
            ..Definition::new(name, kind, range(whole), range(key))
        }
    }

    pub(super) fn add(&mut self, mut definition: Definition, place: Place) -> usize {
        let at = self.facts.definitions.len();
        if let Some(start) = place.start {
            (definition.range.start, definition.header.start) = (start, start);
        }
        if place.parent.is_none() {
            self.tops.entry(definition.name.clone()).or_default().push(at);
        }
        let Place { parent, visibility, .. } = place;
        // A base that cannot be seen may have any member.
        let overrides = if parent.is_some() { Overrides::Maybe } else { Overrides::No };
        self.facts.definitions.push(Definition { parent, visibility, overrides, ..definition });
        at
    }

    /// Overloads are one definition, and callers cannot see the signature of their implementation.
    pub(super) fn add_overload(&mut self, definition: Definition, place: Place) {
        let is_overloaded = |it: &&mut Definition| {
            (it.parent, &it.name, it.is_static)
                == (place.parent, &definition.name, definition.is_static)
                && it.shape == 0
                && !it.signatures.is_empty()
        };
        let Some(earlier) = self.facts.definitions.last_mut().filter(is_overloaded) else {
            self.add(definition, place);
            return;
        };
        (earlier.range.end, earlier.shape) = (definition.range.end, definition.shape);
        if definition.shape == 0 {
            earlier.header.end = definition.header.end;
            earlier.signatures.extend(definition.signatures);
            if earlier.yields != definition.yields {
                earlier.yields.clear();
            }
        }
    }
}
