//! Follows values through a file's statements.

use forewarn_code::parts;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{Call, Class};
use crate::data::orm::reading::naming::is_capitalised;
use crate::data::orm::reading::{Holds, Trail, Walk, child, is_in};

impl<'a> Walk<'a> for Reader<'a, '_> {
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn visit(&mut self, node: Node<'a>) -> Option<Trail> {
        match node.kind() {
            "identifier" => return self.name(self.text(node)),
            "attribute" => return self.attribute(node),
            "call" => return self.call(&Call::of(self.source, node)?),
            "await" | "parenthesized_expression" => return self.value(*parts(node).first()?),
            "subscript" => return self.subscript(node),
            "assignment" | "named_expression" => return self.assignment(node),
            "for_statement" | "for_in_clause" => {
                let rows = self.part(node, "right");
                self.bind(child(node, "left")?, rows.and_then(|it| it.element()));
                self.part(node, "body");
                self.part(node, "alternative");
            }
            "as_pattern_target" => self.bind(node, None),
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => return self.comprehension(node),
            "function_definition" | "lambda" => self.function(node),
            "class_definition" => self.class(node, &Class::of(self.source, node)?),
            "import_statement" | "import_from_statement" => {}
            _ => parts(node).into_iter().for_each(|it| drop(self.value(it))),
        }
        None
    }
}

impl<'a> Reader<'a, '_> {
    fn name(&self, name: &str) -> Option<Trail> {
        match self.variables.has(name) {
            true => self.variables.get(name).or_else(|| Self::guess(name)),
            false if name.starts_with("current_") => Self::guess(name),
            false => self.class_named(name),
        }
    }

    fn attribute(&mut self, node: Node<'a>) -> Option<Trail> {
        let (object, name) = (child(node, "object")?, self.word(child(node, "attribute")?));
        let owner = self.value(object);
        if is_capitalised(name.text) {
            return owner.is_none().then(|| self.class_named(self.text(node)))?;
        }
        if is_in(name.text, "c columns")
            && !owner.as_ref().is_some_and(|it| it.is_certain && it.is_row())
        {
            return Some(self.core_table(object, owner)?.holding(Holds::Row));
        }
        let Some(owner) = owner else {
            let is_own = is_in(self.text(object), "self cls");
            return self
                .members
                .get(name.text)
                .filter(|_| is_own)
                .or_else(|| Self::guess(name.text));
        };
        match owner.holds {
            Holds::Class if name.text == "__table__" => Some(owner),
            Holds::Class
                if name.text.ends_with("objects")
                    || is_in(name.text, "query _default_manager _base_manager") =>
            {
                self.note(&owner, self.word(child(object, "attribute").unwrap_or(object)).range);
                Some(owner.holding(Holds::Rows))
            }
            Holds::Class => self.field(&owner, name).map(|_| owner.holding(Holds::Member)),
            Holds::Row | Holds::NewRow => {
                let next = self.field(&owner, name);
                // In `request.profile.name`, the trail may start at a class that is no model.
                if let Some(guessed) = owner.steps.last().and_then(|it| Self::guess(it)) {
                    self.field(&guessed, name);
                }
                if owner.is_certain { next } else { Self::guess(name.text) }
            }
            _ => None,
        }
    }

    fn subscript(&mut self, node: Node<'a>) -> Option<Trail> {
        let rows = self.part(node, "value");
        let index = child(node, "subscript")?;
        self.value(index);
        match index.kind() {
            "slice" => rows,
            "string" => None,
            _ => rows?.element(),
        }
    }

    fn assignment(&mut self, node: Node<'a>) -> Option<Trail> {
        let target = child(node, "left").or(child(node, "name"))?;
        let given = child(node, "right").or(child(node, "value"));
        let call = given.and_then(|it| Call::of(self.source, it));
        let table = call.as_ref().and_then(|it| self.declare_table(self.word(target), it));
        let value = given.and_then(|it| self.value(it));
        let value = table.or_else(|| self.annotated(child(node, "type")?)).or(value);
        let gives_pair = call.is_some_and(|it| it.name.text.ends_with("_or_create"));
        if gives_pair && target.kind().contains("pattern") {
            self.bind(target, None);
            self.bind(*parts(target).first()?, value);
            return None;
        }
        let keeps = given.is_some_and(|it| it.kind() == "none")
            && value.is_none()
            && self.variables.has(self.text(target));
        if !keeps {
            self.bind(target, value.clone());
        }
        value
    }

    fn comprehension(&mut self, node: Node<'a>) -> Option<Trail> {
        self.variables.enter();
        parts(node).into_iter().skip(1).for_each(|it| drop(self.value(it)));
        let item = self.part(node, "body");
        self.variables.leave();
        item.filter(|it| it.is_row() && it.steps.is_empty()).map(|it| it.holding(Holds::Rows))
    }

    fn function(&mut self, node: Node<'a>) {
        self.variables.enter();
        for parameter in child(node, "parameters").into_iter().flat_map(parts) {
            self.part(parameter, "value");
            let name = child(parameter, "name").or(parameter.named_child(0)).unwrap_or(parameter);
            if !is_in(self.text(name), "self cls") {
                self.bind(name, child(parameter, "type").and_then(|it| self.annotated(it)));
            }
        }
        self.part(node, "body");
        self.variables.leave();
    }

    fn class(&mut self, node: Node<'a>, class: &Class<'a>) {
        let own = self.class_named(class.name.text);
        let row = own.as_ref().map(|it| it.holding(Holds::Row));
        let outer_members = std::mem::take(&mut self.members);
        self.variables.enter();
        self.variables.declare("self", row.or_else(|| self.managed_by(class)));
        self.variables.declare("cls", own.clone());
        self.django_settings(class, own.as_ref());
        // Methods do not see the names that the class sets.
        let is_method = |it: &Node<'_>| it.kind().ends_with("_definition");
        let (methods, rest): (Vec<_>, Vec<_>) =
            child(node, "body").into_iter().flat_map(parts).partition(is_method);
        self.variables.enter();
        rest.into_iter().for_each(|it| drop(self.value(it)));
        for name in class.settings.iter().map(|it| it.name.text) {
            self.members.agree(name, self.variables.get(name));
        }
        self.variables.leave();
        methods.into_iter().for_each(|it| drop(self.value(it)));
        self.variables.leave();
        self.members = outer_members;
    }

    fn call(&mut self, call: &Call<'a>) -> Option<Trail> {
        let is_method = call.receiver.is_some() && !is_capitalised(call.name.text);
        let receiver = self.value(call.receiver.filter(|_| is_method).unwrap_or(call.function));
        let subject = self.django_subject(call, receiver.as_ref(), is_method);
        let outer = std::mem::replace(&mut self.subject, subject);
        let values = Vec::from_iter(call.arguments.iter().map(|it| self.value(*it)));
        let rest = call.keywords.iter().map(|it| it.1).chain(call.spreads.iter().copied());
        rest.for_each(|it| drop(self.value(it)));
        self.django_expression(call);
        self.subject = outer;
        let first = values.first().cloned().flatten();
        match receiver {
            Some(class) if !is_method && class.holds == Holds::Class => {
                Some(self.construct(&class, call))
            }
            _ if !is_method && is_in(call.name.text, "list sorted reversed set tuple") => first,
            _ if !is_method && self.results.has(call.name.text) => self.results.get(call.name.text),
            _ if !is_method && call.name.text == "next" => first?.element(),
            receiver => {
                let receiver = receiver.filter(|_| is_method);
                self.sqlalchemy_call(call, receiver.as_ref(), &values)
                    .or_else(|| self.django_call(call, receiver.as_ref(), first))
            }
        }
    }

    /// Unless it is stored at once, the code may set more of its fields.
    fn construct(&mut self, class: &Trail, call: &Call<'a>) -> Trail {
        let mut given = self.given(class, call);
        let outer = call.node.parent().and_then(|it| match it.kind() {
            "list" | "list_comprehension" => it.parent()?.parent(),
            _ => it.parent(),
        });
        let taker = outer.and_then(|it| Call::of(self.source, it)).map(|it| it.name.text);
        given.is_open |= !taker.is_some_and(|it| is_in(it, "add add_all bulk_create save"));
        given.is_open |= !call.arguments.is_empty();
        if self.text(call.function) != "cls" {
            self.note(class, call.name.range);
        }
        self.note_creation(class, &given, call);
        class.holding(Holds::NewRow)
    }
}
