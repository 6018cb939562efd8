//! What a TypeScript type stands for.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::{Walk, field, plain};
use crate::data::orm::flow::{Form, Record, Value};

/// Generic types that have the properties of their first argument, or hold it.
const WRAPPERS: &[&str] = &[
    "Array",
    "AsyncGenerator",
    "AsyncIterable",
    "Awaited",
    "Exclude",
    "Extract",
    "InferInsertModel",
    "InferModel",
    "InferSelectModel",
    "Iterable",
    "NonNullable",
    "Partial",
    "PrismaPromise",
    "Promise",
    "PropsWithChildren",
    "Readonly",
    "ReadonlyArray",
    "ReadonlySet",
    "Required",
    "ReturnType",
    "Set",
    "inferProcedureOutput",
    "inferRouterOutputs",
    "infer",
];

impl<'a> Walk<'a, '_> {
    pub(super) fn type_of(&mut self, node: Node<'a>, name: &str) -> Value {
        field(node, name).map(|it| self.ty(it)).unwrap_or_default()
    }

    pub(super) fn type_arguments(&mut self, node: Node<'a>) -> Vec<Value> {
        let all = field(node, "type_arguments").map(parts).unwrap_or_default();
        all.into_iter().map(|it| self.ty(it)).collect()
    }

    pub(super) fn bind_type_parameters(&mut self, node: Node<'a>) {
        for parameter in field(node, "type_parameters").map(parts).unwrap_or_default() {
            let bound = self.type_of(parameter, "constraint");
            self.declare(field(parameter, "name"), bound);
        }
    }

    /// Of `const Row: FC<Props> = …`.
    pub(super) fn props_of_component(&mut self, variable: Node<'a>) -> Value {
        let ty = field(variable, "type").and_then(|it| it.named_child(0));
        let is_component =
            |it: &Node<'a>| field(*it, "name").is_some_and(|it| self.text(it).ends_with("FC"));
        let arguments = ty.filter(is_component).map(|it| self.type_arguments(it));
        arguments.into_iter().flatten().next().unwrap_or_default()
    }

    pub(super) fn declared_type(&mut self, node: Node<'a>) -> Value {
        self.bind_type_parameters(node);
        let Some(body) = field(node, "body") else { return self.type_of(node, "value") };
        let mut record = self.members(body);
        let clauses = parts(node).into_iter().filter(|it| it.kind() == "extends_type_clause");
        record.spreads.extend(clauses.flat_map(parts).map(|it| self.ty(it)));
        record.into()
    }

    pub(super) fn ty(&mut self, node: Node<'a>) -> Value {
        self.deeper(|this| this.type_by_kind(node))
    }

    fn type_by_kind(&mut self, node: Node<'a>) -> Value {
        let all = |this: &mut Self| Vec::from_iter(parts(node).into_iter().map(|it| this.ty(it)));
        match node.kind() {
            "predefined_type" | "literal_type" => Value::default(),
            "type_identifier" | "identifier" => self.scopes.get(self.text(node)),
            "nested_type_identifier" => {
                let name = field(node, "name").map_or("", |it| self.text(it));
                match field(node, "module").map(|it| self.text(it)) {
                    Some("Prisma") => Value::new(Form::PrismaType(name.into())),
                    _ => self.type_of(node, "module").member(name),
                }
            }
            "type_annotation" | "array_type" | "parenthesized_type" | "readonly_type"
            | "constraint" | "optional_type" | "union_type" | "intersection_type" => {
                Value::either(all(self))
            }
            "tuple_type" => Value::new(Form::Tuple(all(self))),
            "type_query" => node.named_child(0).map(|it| self.value(it)).unwrap_or_default(),
            "function_type" => self.type_of(node, "return_type"),
            "object_type" => self.members(node).into(),
            "generic_type" => self.generic(node),
            "lookup_type" => {
                let [of, index] = parts(node)[..] else { return Value::default() };
                let (of, names) = (self.ty(of), strings(index));
                if names.is_empty() {
                    of
                } else {
                    Value::either(names.into_iter().map(|it| self.read(&of, it)))
                }
            }
            _ => {
                all(self);
                Value::default()
            }
        }
    }

    fn members(&mut self, body: Node<'a>) -> Record {
        let mut record = Record::default();
        for member in parts(body) {
            let value = self.type_of(
                member,
                if member.kind() == "method_signature" { "return_type" } else { "type" },
            );
            if let Some(name) = field(member, "name").and_then(plain) {
                record.add(self.text(name), range(name), value);
            }
        }
        record
    }

    fn generic(&mut self, node: Node<'a>) -> Value {
        let name = field(node, "name").map_or("", |it| self.text(it));
        let mut arguments = self.type_arguments(node).into_iter();
        let written = field(node, "type_arguments").map(parts).unwrap_or_default();
        match name.rsplit('.').next().unwrap_or(name) {
            "Map" | "ReadonlyMap" | "Record" => arguments.nth(1).unwrap_or_default(),
            name @ ("Pick" | "Omit") => {
                let of = arguments.next().unwrap_or_default();
                let keys = written.get(1).map(|it| strings(*it)).unwrap_or_default();
                keys.iter().for_each(|it| drop(self.read(&of, *it)));
                let names = keys.iter().map(|it| self.text(*it).into()).collect();
                Value::new(Form::Part { of, names, is_kept: name == "Pick" })
            }
            name if WRAPPERS.contains(&name) => arguments.next().unwrap_or_default(),
            name => {
                let ty = self.type_of(node, "name");
                if let Some(first) = written.first().filter(|_| name.ends_with("GetPayload")) {
                    let given = self.as_literal(*first);
                    let role = crate::data::orm::flow::Role::Arguments;
                    self.facts.flow.fit(
                        &ty,
                        &given,
                        role,
                        range(field(node, "name").unwrap_or(node)),
                    );
                }
                ty
            }
        }
    }

    /// The arguments of a query, written as a type.
    fn as_literal(&mut self, node: Node<'a>) -> Value {
        match node.kind() {
            "object_type" => {}
            "type_query" => return self.ty(node),
            _ => return Value::default(),
        }
        self.deeper(|this| {
            let mut record = Record::literal();
            for member in parts(node) {
                let inner = field(member, "type").and_then(|it| it.named_child(0));
                if let (Some(name), Some(inner)) = (field(member, "name").and_then(plain), inner) {
                    record.add(this.text(name), range(name), this.as_literal(inner));
                }
            }
            record.into()
        })
    }
}

/// Those of `"a" | "b"`.
fn strings(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut found) = (vec![node], Vec::new());
    while let Some(next) = pending.pop() {
        match next.kind() {
            "union_type" => pending.extend(parts(next)),
            _ => found.extend(plain(next)),
        }
    }
    found
}
