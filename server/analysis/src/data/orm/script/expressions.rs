//! What an expression stands for.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::{Walk, field, last_name, plain};
use crate::data::orm::Orm;
use crate::data::orm::flow::{Form, Record, Value};

impl<'a> Walk<'a, '_> {
    pub(super) fn expression(&mut self, node: Node<'a>) -> Value {
        match node.kind() {
            "identifier" | "this" => self.scopes.get(self.text(node)),
            "null" | "undefined" => Value::nothing(),
            "string" | "number" | "comment" | "jsx_text" | "jsx_closing_element" => {
                Value::default()
            }
            "member_expression" => self.property(node),
            "subscript_expression" => self.subscript(node),
            "call_expression" => self.call(node),
            "new_expression" => self.construction(node),
            "object" => self.object(node),
            "array" => {
                let items = parts(node);
                let values: Vec<Value> = items.iter().map(|it| self.value(*it)).collect();
                let is_spread = items.iter().any(|it| it.kind() == "spread_element");
                if is_spread { Value::either(values) } else { Value::new(Form::Tuple(values)) }
            }
            "arrow_function" | "function_expression" | "generator_function" => {
                self.function(node, &[])
            }
            "await_expression"
            | "parenthesized_expression"
            | "non_null_expression"
            | "spread_element" => parts(node).first().map(|it| self.value(*it)).unwrap_or_default(),
            "as_expression" | "satisfies_expression" => {
                let mut all = parts(node).into_iter();
                let given = all.next().map(|it| self.value(it)).unwrap_or_default();
                let ty = all.next().map(|it| self.ty(it)).unwrap_or_default();
                let typed = self.typed(ty, given.clone(), node);
                if node.kind() == "as_expression" { typed } else { given }
            }
            "ternary_expression" => {
                self.value_of(node, "condition");
                self.value_of(node, "consequence").or(self.value_of(node, "alternative"))
            }
            "binary_expression" => {
                let (left, right) = (self.value_of(node, "left"), self.value_of(node, "right"));
                match field(node, "operator").map(|it| it.kind()) {
                    Some("&&") => right,
                    Some("||" | "??") => left.or(right),
                    _ => Value::default(),
                }
            }
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "type_arguments" | "type_annotation" => self.ty(node),
            _ => self.children(node),
        }
    }

    fn property(&mut self, node: Node<'a>) -> Value {
        let (Some(object), Some(name)) = (field(node, "object"), field(node, "property")) else {
            return self.children(node);
        };
        match last_name(self.file, object) {
            "Prisma" => Value::new(Form::PrismaType(self.text(name).into())),
            "prisma" => Value::model(Orm::Prisma, self.text(name)),
            _ => {
                let of = self.value(object);
                self.read(&of, name)
            }
        }
    }

    fn subscript(&mut self, node: Node<'a>) -> Value {
        let of = self.value_of(node, "object");
        let Some(index) = field(node, "index") else { return of };
        self.value(index);
        match (plain(index), self.text(index).parse()) {
            (Some(name), _) => self.read(&of, name),
            (_, Ok(at)) => of.item(at),
            _ => of,
        }
    }

    fn object(&mut self, node: Node<'a>) -> Value {
        let mut record = Record::literal();
        for part in parts(node) {
            let (key, value) = match part.kind() {
                "pair" => (field(part, "key"), self.entry(part)),
                "shorthand_property_identifier" => (Some(part), self.scopes.get(self.text(part))),
                "method_definition" => (field(part, "name"), self.function(part, &[])),
                _ => {
                    record.spreads.push(self.value(part));
                    continue;
                }
            };
            match key.and_then(plain) {
                Some(key) => record.add(self.text(key), range(key), value),
                None => {
                    key.map(|it| self.value(it));
                    record.spreads.push(Value::default());
                }
            }
        }
        record.into()
    }

    /// `by` and `distinct` name their fields in strings.
    fn entry(&mut self, pair: Node<'a>) -> Value {
        let key = field(pair, "key").map_or("", |it| self.text(it));
        let value = self.value_of(pair, "value");
        // A field that an extension of Prisma's computes, or Drizzle's `extras`.
        if let Some(Form::Record(Record { entries, .. })) = value.form() {
            let is_computed = entries.iter().any(|it| it.name == "compute");
            self.facts.computed.extend(is_computed.then(|| key.into()));
            let extras = entries.iter().filter(|_| key == "extras");
            self.facts.computed.extend(extras.map(|it| it.name.clone()));
        }
        let Some(list) = field(pair, "value").filter(|_| matches!(key, "by" | "distinct")) else {
            return value;
        };
        let items = if list.kind() == "array" { parts(list) } else { vec![list] };
        let add = |record: Record, it| record.with(self.text(it), range(it), Value::default());
        items.into_iter().filter_map(plain).fold(Record::literal(), add).into()
    }

    fn assignment(&mut self, node: Node<'a>) -> Value {
        let value = self.value_of(node, "right");
        if let Some(left) = field(node, "left") {
            self.value(left);
            self.add_to(left, value.clone());
        }
        value
    }

    /// Notes that a variable, or a property of one, may hold this too.
    pub(super) fn add_to(&mut self, mut target: Node<'a>, mut value: Value) {
        while let Some(object) = field(target, "object") {
            value = match field(target, "property").or(field(target, "index")).and_then(plain) {
                Some(key) => Record::literal().with(self.text(key), range(key), value).into(),
                None => value.or(Value::default()),
            };
            target = object;
        }
        if target.kind() == "identifier" {
            let name = self.text(target);
            let held = self.scopes.local(name).or_else(|| self.facts.flow.names.get_mut(name));
            if let Some(held) = held {
                *held = held.clone().or(value);
            }
        }
    }

    fn construction(&mut self, node: Node<'a>) -> Value {
        let class = self.value_of(node, "constructor");
        let types = self.type_arguments(node);
        let given = field(node, "arguments").map(parts).unwrap_or_default();
        let given: Vec<Value> = given.into_iter().map(|it| self.value(it)).collect();
        let first = given.first().cloned().unwrap_or_else(Value::nothing);
        match field(node, "constructor").map_or("", |it| self.text(it)) {
            "Map" => types.get(1).cloned().unwrap_or_else(|| first.item(1)),
            "Set" | "Promise" | "Array" => types.first().cloned().unwrap_or(first),
            _ => class,
        }
    }
}
