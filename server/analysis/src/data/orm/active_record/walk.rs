//! Follows values, and what `self` is, through a file.

use std::mem::{replace, take};

use forewarn_code::parts;
use tree_sitter::Node;

use super::syntax::{Call, literal};
use super::{Reader, guess, scope_name};
use crate::data::orm::reading::naming::snake;
use crate::data::orm::reading::{Holds, Trail, Walk, Word, child, is_in, relation};

/// The first parameter of their block is a row.
const YIELD_ROWS: &str = "all? any? build collect count create create! detect each each_with_index \
    each_with_object filter filter_map find find_each find_or_create_by find_or_create_by! \
    find_or_initialize_by flat_map group_by index_by map max_by min_by new none? partition reject \
    select sort_by sum to_h uniq";

impl<'a> Walk<'a> for Reader<'a> {
    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn visit(&mut self, node: Node<'a>) -> Option<Trail> {
        let text = Word::of(self.source, node).text;
        match node.kind() {
            "self" => self.this.clone(),
            "constant" | "scope_resolution" => self.constant(text),
            "instance_variable" => {
                self.variables.get(text).or_else(|| self.members.get(text)).or_else(|| guess(text))
            }
            "identifier" if self.variables.has(text) => {
                self.variables.get(text).or_else(|| guess(text))
            }
            "identifier" | "call" => self.call(node, &Call::of(self.source, node)?),
            "element_reference" => self.element(node),
            "assignment" | "operator_assignment" => self.assignment(node),
            "class" | "module" => self.class(node),
            "singleton_class" => {
                let class = self.this.as_ref().map(|it| it.holding(Holds::Member));
                self.with_self(class, |it| it.part(node, "body"))
            }
            "method" | "singleton_method" => self.method(node),
            "block" | "do_block" | "lambda" => self.block(node, None),
            "for" => {
                let rows = self.value(child(node, "value")?.named_child(0)?);
                self.bind(child(node, "pattern")?, rows.and_then(|it| it.element()));
                self.part(node, "body").and(None)
            }
            "exception_variable" => {
                self.bind(node, None);
                None
            }
            "body_statement" | "block_body" | "parenthesized_statements" => {
                parts(node).into_iter().fold(None, |_, it| self.value(it))
            }
            "alias" | "undef" => None,
            _ => parts(node).into_iter().fold(None, |_, it| self.value(it).and(None)),
        }
    }
}

impl<'a> Reader<'a> {
    fn constant(&self, name: &str) -> Option<Trail> {
        let is_own = self.nesting.last().is_some_and(|it| it.rsplit("::").next() == Some(name));
        let own = self.model.filter(|_| is_own).map(|it| self.facts.models[it].name.as_str());
        let is_class = name.contains(char::is_lowercase) && !self.plain_classes.contains(name);
        is_class.then(|| Trail::new(own.unwrap_or(name.trim_start_matches("::")), Holds::Class))
    }

    fn with_self<T>(&mut self, this: Option<Trail>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.this, this);
        let result = read(self);
        self.this = outer;
        result
    }

    fn class(&mut self, node: Node<'a>) -> Option<Trail> {
        let (source, name) = (self.source, Word::of(self.source, child(node, "name")?));
        self.nesting.push(name.text.trim_start_matches("::"));
        let model = self.declare(name, node);
        if model.is_none() && node.kind() == "class" && child(node, "superclass").is_some() {
            self.plain_classes.insert(name.text);
        }
        let body = child(node, "body").map(parts).unwrap_or_default();
        let methods =
            body.iter().filter(|it| it.kind() == "method").filter_map(|it| child(*it, "name"));
        let methods = methods.map(|it| Word::of(source, it).text).collect();
        let outer = (
            replace(&mut self.model, model),
            replace(&mut self.methods, methods),
            take(&mut self.variables),
        );
        let class = model.map(|it| Trail::new(&self.facts.models[it].name, Holds::Class));
        for statement in body {
            let call = Call::of(source, statement).filter(|it| it.receiver.is_none());
            let takes_method =
                call.as_ref().is_some_and(|it| it.arguments.iter().any(|it| it.kind() == "method"));
            let this = match (&class, call.filter(|_| !takes_method)) {
                (Some(class), Some(call)) => {
                    let this = self.class_macro(class, &call);
                    let given = ["arguments", "block"].map(|it| child(statement, it));
                    self.with_self(this, |it| {
                        given.into_iter().flatten().for_each(|node| drop(it.value(node)))
                    });
                    continue;
                }
                _ => class.clone(),
            };
            self.with_self(this, |it| it.value(statement));
        }
        (self.model, self.methods, self.variables) = outer;
        self.nesting.pop();
        None
    }

    /// Under `class << self`, `self` is marked as a member until a method is reached.
    fn method(&mut self, node: Node<'a>) -> Option<Trail> {
        let is_of_class = node.kind() == "singleton_method"
            || self.this.as_ref().is_some_and(|it| it.holds == Holds::Member);
        let this = self
            .this
            .as_ref()
            .map(|it| it.holding(if is_of_class { Holds::Class } else { Holds::Row }));
        let outer = take(&mut self.variables);
        let result = self.with_self(this.clone(), |it| it.block(node, None));
        self.variables = outer;
        let (class, result) = (this.filter(|_| is_of_class)?, result?);
        let is_scope = result.holds == Holds::Rows
            && result.is_certain
            && result.steps.iter().all(|it| it.ends_with("()"));
        let ends_in_query = child(node, "body")
            .and_then(|it| parts(it).pop())
            .and_then(|it| Call::of(self.source, it));
        if is_scope
            && result.model == class.model
            && ends_in_query.is_some_and(|it| Self::is_query(it.name.text))
        {
            let name = Word::of(self.source, child(node, "name")?);
            self.add_field(relation(&scope_name(name.text), &class.model, name.range));
        }
        None
    }

    fn block(&mut self, node: Node<'a>, mut first: Option<Trail>) -> Option<Trail> {
        self.variables.enter();
        let parameters = child(node, "parameters").map(parts).unwrap_or_default();
        if parameters.is_empty() && first.is_some() {
            ["it", "_1"].into_iter().for_each(|it| self.variables.declare(it, first.clone()));
        }
        for parameter in parameters {
            self.part(parameter, "value");
            let mut pending = vec![child(parameter, "name").unwrap_or(parameter)];
            let value = first.take().filter(|_| parameter.kind() == "identifier");
            while let Some(name) = pending.pop() {
                self.variables.declare(Word::of(self.source, name).text, value.clone());
                pending.extend(parts(name));
            }
        }
        let result = self.part(node, "body");
        self.variables.leave();
        result.filter(|_| node.kind().ends_with("method"))
    }

    fn element(&mut self, node: Node<'a>) -> Option<Trail> {
        let owner = self.part(node, "object");
        let index = *parts(node).get(1)?;
        self.value(index);
        let owner = owner?;
        match literal(self.source, index) {
            Some(name) if owner.holds != Holds::Rows && owner.holds != Holds::Class => {
                self.field(&owner, name).and(None)
            }
            _ => owner.element().filter(|_| index.kind() == "integer"),
        }
    }

    fn assignment(&mut self, node: Node<'a>) -> Option<Trail> {
        let (target, given) = (child(node, "left")?, child(node, "right")?);
        let (value, name) = (self.value(given), Word::of(self.source, target).text);
        // `user = User.authenticate(…)` is no scope.
        let value =
            value.filter(|it| !(it.holds == Holds::Rows && name.ends_with(&snake(&it.model))));
        if given.kind() == "nil" && self.variables.has(name) {
            return None;
        }
        self.bind(target, value.clone());
        // A callback may be what gives the column its value.
        let set = Call::of(self.source, target)
            .filter(|it| it.receiver.is_some_and(|it| it.kind() == "self"));
        if let Some(set) = set.filter(|_| self.this.as_ref().is_some_and(Trail::is_row)) {
            self.mark_filled(set.name);
        }
        value
    }

    fn bind(&mut self, target: Node<'a>, value: Option<Trail>) {
        let mut pending = vec![(target, value)];
        while let Some((target, value)) = pending.pop() {
            let name = Word::of(self.source, target).text;
            match target.kind() {
                "identifier" => self.variables.assign(name, value),
                "instance_variable" => {
                    self.members.agree(name, value.clone());
                    self.variables.assign(name, value);
                }
                "call" | "element_reference" => drop(self.value(target)),
                _ => pending.extend(parts(target).into_iter().map(|it| (it, None))),
            }
        }
    }

    fn call(&mut self, node: Node<'a>, call: &Call<'a>) -> Option<Trail> {
        let name = call.name.text;
        let receiver = call.receiver.map_or(self.this.clone(), |it| self.value(it));
        self.part(node, "arguments");
        let (result, yielded) = match receiver.as_ref().filter(|_| name != "permit") {
            Some(row) if row.is_row() => {
                (self.on_row(row, call), Some(row.clone()).filter(|_| name == "tap"))
            }
            Some(rows) if rows.holds != Holds::Member => {
                let constant =
                    call.receiver.filter(|it| matches!(it.kind(), "constant" | "scope_resolution"));
                if let Some(constant) = constant.filter(|_| Self::is_query(name)) {
                    self.note(rows, Word::of(self.source, constant).range);
                }
                (self.query(rows, call), is_in(name, YIELD_ROWS).then(|| rows.holding(Holds::Row)))
            }
            _ => (self.unknown_call(call), None),
        };
        match call.block {
            Some(block) if block.kind() == "block_argument" => {
                let method = block.named_child(0).and_then(|it| literal(self.source, it));
                yielded
                    .zip(method)
                    .into_iter()
                    .for_each(|(row, it)| drop(self.attribute(&row, it)));
            }
            Some(block) => drop(self.block(block, yielded)),
            None => {}
        }
        result
    }

    /// Permitted parameters and factories are named after their model, but nothing binds them to.
    fn unknown_call(&mut self, call: &Call<'a>) -> Option<Trail> {
        let source = self.source;
        let named_by = |call: &Call<'a>| guess(call.literals(source).first()?.text);
        let (row, names) = match call.name.text {
            "permit" => (named_by(&Call::of(source, call.receiver?)?)?, call.literals(source)),
            "create" | "build" => (named_by(call)?, call.pairs.iter().map(|it| it.0).collect()),
            name => return guess(name).filter(|_| call.arguments.is_empty()),
        };
        names.into_iter().for_each(|it| drop(self.field(&row, it)));
        Some(row).filter(|_| call.name.text != "permit")
    }
}
