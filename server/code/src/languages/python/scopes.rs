//! Where a name is bound: in a function, a class or the module.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::imports::Condition;
use super::standard::is_built_in;
use super::syntax::is_special;
use crate::facts::{Definition, DefinitionKind, Overrides, Visibility, shape_of};
use crate::{parts, range};

/// Longer than this, a type made of other locals' types is not worth following.
const MOST_NAMES: usize = 8;

#[derive(Default)]
pub(super) struct Scope<'a> {
    pub body: TextRange,
    pub is_class: bool,
    /// Nothing for a lambda, or inside a function.
    pub definition: Option<usize>,
    /// What a method, and the functions inside it, call its receiver, and the receiver's class.
    pub receiver: Option<(&'a str, usize)>,
    /// The function, or the nearest one around the class.
    pub function: Option<TextRange>,
    pub globals: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    pub(super) fn function_body(&self) -> Option<TextRange> {
        self.around.last()?.function
    }

    /// The class whose body is being read, if it is a definition.
    pub(super) fn holder(&self) -> Option<usize> {
        self.around.last().filter(|it| it.is_class)?.definition
    }

    pub(super) fn enter(&mut self, scope: Scope<'a>) {
        self.bodies.push((scope.body, scope.definition.filter(|_| scope.is_class)));
        self.around.push(scope);
    }

    pub(super) fn definition(
        &self,
        node: Node<'_>,
        name: Node<'_>,
        kind: DefinitionKind,
    ) -> Definition {
        let text = self.file.text_of(name);
        let body = node.child_by_field_name("body");
        let colon = body.and_then(|_| node.children(&mut node.walk()).find(|it| it.kind() == ":"));
        let header_end = colon.map_or(node.end_byte(), |it| it.start_byte());
        let shaped = body.filter(|_| self.function_body().is_none());
        Definition {
            parent: self.holder(),
            visibility: self.visibility(text),
            header: TextRange::new(node.start_byte(), header_end),
            shape: shaped.map_or(0, |it| shape_of(self.file.text_of(it), text)),
            ..Definition::new(text, kind, range(node), range(name))
        }
    }

    pub(super) fn visibility(&self, name: &str) -> Visibility {
        let is_hidden = name.starts_with('_') && !is_special(name)
            || matches!(name, "__getattr__" | "__dir__") && self.holder().is_none()
            || self.is_under(Condition::Script);
        if is_hidden { Visibility::Internal } else { Visibility::Public }
    }

    /// Adds a definition, or binds its name in the function that holds it.
    pub(super) fn declare(&mut self, name: Node<'a>, definition: Definition) -> Option<usize> {
        self.settled.insert(name.id());
        let Some(body) = self.function_body() else { return Some(self.define(definition)) };
        self.locals.bind(&definition.name, body, Vec::new());
        None
    }

    pub(super) fn define(&mut self, mut definition: Definition) -> usize {
        let is_declared = definition.kind == DefinitionKind::Field
            && (definition.ty.is_some() || !definition.yields.is_empty());
        if definition.overrides == Overrides::No
            && !is_declared
            && definition.parent.is_some_and(|it| self.may_inherit(it))
        {
            definition.overrides = Overrides::Maybe;
        }
        if definition.parent.is_none() {
            self.facts.is_open |= definition.name == "__getattr__";
            if is_built_in(&definition.name) {
                definition.overrides = Overrides::BuiltIn;
            }
        }
        let index = self.facts.definitions.len();
        self.defined.entry((definition.parent, definition.name.clone())).or_insert(index);
        self.facts.definitions.push(definition);
        index
    }

    pub(super) fn known(&self, parent: Option<usize>, name: &str) -> Option<usize> {
        self.defined.get(&(parent, name.into())).copied()
    }

    /// `del name`, straight in a module or a class: it was there only while that was being made.
    pub(super) fn deleted(&mut self, statement: Node<'a>) {
        let mut blocks = std::iter::successors(statement.parent(), Node::parent).take(2);
        let is_certain =
            blocks.all(|it| matches!(it.kind(), "module" | "block" | "class_definition"));
        let names = statement.named_child(0).map(targets).unwrap_or_default();
        for name in names.into_iter().filter(|it| is_certain && it.kind() == "identifier") {
            if self.function_body().is_none()
                && let Some(at) = self.known(self.holder(), self.file.text_of(name))
            {
                self.facts.definitions[at].visibility = Visibility::Private;
            }
        }
    }

    pub(super) fn global(&mut self, name: Node<'a>) {
        let text = self.file.text_of(name);
        self.settled.insert(name.id());
        self.around.last_mut().into_iter().for_each(|it| it.globals.push(text));
    }

    /// The target of a `for`, `as`, `:=` or `case`.
    pub(super) fn binding(&mut self, target: Node<'a>) {
        for name in targets(target) {
            self.store(name, Vec::new());
        }
    }

    pub(super) fn comprehension(&mut self, node: Node<'a>) {
        let clauses = parts(node).into_iter().filter(|it| it.kind() == "for_in_clause");
        for name in clauses.filter_map(|it| it.child_by_field_name("left")).flat_map(targets) {
            self.locals.bind(self.file.text_of(name), range(node), Vec::new());
        }
    }

    /// Binds a name that is no promise to anyone, or a field of the receiver.
    pub(super) fn store(&mut self, target: Node<'a>, ty: Vec<SmolStr>) {
        if target.kind() == "attribute" {
            return self.own_field(target, target, ty);
        }
        let name = self.file.text_of(target);
        self.settled.insert(target.id());
        let is_global = self.around.last().is_some_and(|it| it.globals.contains(&name));
        match self.function_body() {
            Some(body) if !is_global => self.locals.bind(name, body, ty),
            _ if self.known(self.holder(), name).is_some() => {}
            _ => {
                let variable = self.definition(target, target, DefinitionKind::Variable);
                self.define(Definition { visibility: Visibility::Internal, ..variable });
            }
        }
    }

    /// The names in the file's scope of what a local holds, or of what a call returns.
    pub(super) fn type_of(&self, value: Node<'a>) -> Vec<SmolStr> {
        let value = value.named_child(0).filter(|_| value.kind() == "await").unwrap_or(value);
        let callee = value.child_by_field_name("function");
        let path = Some(callee.unwrap_or(value)).filter(|it| it.kind() != "subscript");
        let names = path.map(|it| self.names(it)).unwrap_or_default();
        let Some((first, rest)) = names.split_first() else { return names };
        match self.locals.at(first, range(value)) {
            None if callee.is_some() => names,
            Some(local) if (1..MOST_NAMES).contains(&local.ty.len()) => {
                let is_called = callee.is_some() && rest.is_empty();
                if is_called { Vec::new() } else { [&local.ty, rest].concat() }
            }
            _ => Vec::new(),
        }
    }
}

/// The names and attributes that a pattern assigns to.
pub(super) fn targets(pattern: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut found) = (vec![pattern], Vec::new());
    while let Some(next) = pending.pop() {
        match next.kind() {
            "identifier" | "attribute" => found.push(next),
            "subscript" => {}
            _ => pending.extend(parts(next).into_iter().rev()),
        }
    }
    found
}
