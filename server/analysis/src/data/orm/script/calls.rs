//! Calls, and the functions and methods that pass rows on.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::{Walk, field, is_function, last_name};
use crate::data::orm::flow::{Form, Record, Role, Value};

/// Methods that give back the rows that they are called on, or one of them.
const KEEPING: &[&str] = &[
    "$dynamic",
    "all",
    "at",
    "catch",
    "concat",
    "createCaller",
    "execute",
    "fetch",
    "filter",
    "finally",
    "find",
    "findLast",
    "flat",
    "for",
    "get",
    "groupBy",
    "having",
    "limit",
    "mutateAsync",
    "offset",
    "onConflictDoNothing",
    "orderBy",
    "pop",
    "query",
    "reverse",
    "shift",
    "slice",
    "sort",
    "splice",
    "toReversed",
    "toSorted",
    "useUtils",
    "values",
    "where",
];
/// Methods that give each row to a function.
const VISITING: &[&str] = &[
    "every",
    "filter",
    "find",
    "findIndex",
    "findLast",
    "flatMap",
    "forEach",
    "map",
    "some",
    "then",
];
/// Functions that give back their first argument, or what it returns.
const PASSING: &[&str] = &[
    "$transaction",
    "alias",
    "aliasedTable",
    "arrayContaining",
    "cache",
    "createTRPCRouter",
    "freeze",
    "getColumns",
    "getTableColumns",
    "objectContaining",
    "router",
    "structuredClone",
    "transaction",
    "useCallback",
    "useMemo",
];

/// Lodash's functions that arrange the rows that they are given first.
const SORTING: &[&str] =
    &["chunk", "compact", "groupBy", "keyBy", "maxBy", "minBy", "orderBy", "sortBy", "uniqBy"];

#[derive(Clone, Copy)]
pub(super) struct Call<'a, 'c> {
    pub node: Node<'a>,
    pub object: Node<'a>,
    pub method: &'a str,
    pub arguments: &'c [Node<'a>],
}

/// Or handed on, to be awaited by the caller.
fn is_awaited(call: Node<'_>) -> bool {
    call.parent().is_some_and(|it| {
        matches!(it.kind(), "await_expression" | "return_statement" | "arrow_function")
    })
}

impl<'a> Walk<'a, '_> {
    pub(super) fn call(&mut self, node: Node<'a>) -> Value {
        let Some(mut callee) = field(node, "function") else { return self.children(node) };
        // The grammar reads `await f<T>()` as a call of `await f`.
        if matches!(callee.kind(), "await_expression" | "non_null_expression") {
            callee = callee.named_child(0).unwrap_or(callee);
        }
        let arguments = match field(node, "arguments") {
            Some(list) if list.kind() == "arguments" => parts(list),
            template => Vec::from_iter(template),
        };
        let method = last_name(self.file, callee);
        let object = field(callee, "object").filter(|_| !method.is_empty());
        let Some(object) = object else {
            if let [rows, rest @ ..] = &arguments[..]
                && SORTING.contains(&method)
            {
                let rows = self.value(*rows);
                self.arguments(rest, std::slice::from_ref(&rows));
                return rows;
            }
            // The index knows what `require` brings.
            let function = if method == "require" { Value::default() } else { self.value(callee) };

            return self.function_call(node, method, function, &arguments);
        };
        let call = Call { node, object, method, arguments: &arguments };
        self.query(call).unwrap_or_else(|| self.method_call(call))
    }

    /// Walks the arguments, and gives `passed` to those that are functions.
    pub(super) fn arguments(&mut self, all: &[Node<'a>], passed: &[Value]) -> Vec<Value> {
        let value = |it: &Node<'a>| {
            if is_function(*it) {
                self.deeper(|this| this.function(*it, passed))
            } else {
                self.value(*it)
            }
        };
        all.iter().map(value).collect()
    }

    fn pass(&mut self, function: &Value, at: usize, given: &Value) {
        if let Some(Form::Name(name)) = function.form().filter(|_| given.is_known()) {
            self.passed.push((name.clone(), at, given.clone()));
        }
    }

    fn function_call(
        &mut self,
        node: Node<'a>,
        name: &str,
        function: Value,
        arguments: &[Node<'a>],
    ) -> Value {
        if let Some(value) = self.drizzle_function(name, arguments) {
            return value;
        }
        let ty = self.type_arguments(node).into_iter().next();
        let given = self.arguments(arguments, &[]);
        for (at, value) in given.iter().enumerate().filter(|(_, it)| it.has_literal()) {
            let expected = Value::new(Form::Parameter(function.clone(), at));
            self.facts.flow.fit(&expected, value, Role::Row, range(node));
        }
        for (at, value) in given.iter().enumerate() {
            self.pass(&function, at, value);
        }
        let work =
            arguments.iter().zip(&given).rfind(|(it, _)| is_function(**it)).map(|it| it.1.clone());
        let first = given.into_iter().next().unwrap_or_default();
        match (name, ty) {
            ("$queryRaw" | "$queryRawUnsafe", Some(ty)) => ty,
            ("validator", Some(ty)) => {
                Value::new(Form::Function { takes: vec![ty], gives: Value::nothing() })
            }
            ("useState", ty) => {
                Value::new(Form::Tuple(vec![ty.unwrap_or(first), Value::default()]))
            }
            (_, Some(ty)) if name.starts_with("createTRPC") => ty,
            _ if PASSING.contains(&name) => first,
            // The function that a call returns, such as `validator<T>()`, is not followed.
            ("", _) if field(node, "function").is_some_and(|it| it.kind() == "call_expression") => {
                Value::default()
            }
            // `await retry(() => …)` gives what its work does.
            _ => match work.filter(|it| it.is_known() && is_awaited(node)) {
                Some(work) => Value::new(Form::Otherwise(function, work)),
                None => function,
            },
        }
    }

    fn method_call(&mut self, call: Call<'a, '_>) -> Value {
        let Call { node, object, method, arguments } = call;
        if let Some(value) = self.expectation(call).or_else(|| self.drizzle_method(call)) {
            return value;
        }
        let of = self.value(object);
        if let Some(value) = self.validator(call, &of) {
            return value;
        }
        let first = |all: Vec<Value>| all.into_iter().next().unwrap_or_default();
        let has_function = arguments.last().is_some_and(|it| is_function(*it));
        match (last_name(self.file, object), method) {
            ("Promise", "all" | "resolve") | ("Array", "from") | ("Object", "values")
                if !has_function =>
            {
                first(self.arguments(arguments, &[]))
            }
            ("Array", "from") if arguments.len() == 2 => {
                let items = self.value(arguments[0]);
                first(self.arguments(&arguments[1..], &[items]))
            }
            ("Object", "entries") => Value::new(Form::Tuple(vec![
                Value::default(),
                first(self.arguments(arguments, &[])),
            ])),
            ("Object", "fromEntries") => first(self.arguments(arguments, &[])).item(1),
            ("Object", "assign") => {
                let all = Value::either(self.arguments(arguments, &[]));
                arguments.first().into_iter().for_each(|it| self.add_to(*it, all.clone()));
                all
            }
            (_, "push" | "unshift" | "add" | "set") => {
                let mut given = self.arguments(arguments, &[]);
                let added = if method == "set" {
                    given.pop().unwrap_or_default()
                } else {
                    Value::either(given)
                };
                self.facts.flow.fit(&of, &added, Role::Row, range(node));
                self.add_to(object, added);
                of.member(method)
            }
            (_, "reduce") => {
                let start = arguments.get(1).map_or(of.clone(), |it| self.value(*it));
                let result =
                    first(self.arguments(&arguments[..arguments.len().min(1)], &[start, of]));
                self.type_arguments(node).pop().unwrap_or(result)
            }
            (_, "entries") if arguments.is_empty() => {
                Value::new(Form::Tuple(vec![Value::default(), of]))
            }
            (_, "map" | "flatMap" | "then") => {
                let function = first(self.arguments(arguments, std::slice::from_ref(&of)));
                self.pass(&function, 0, &of);
                function
            }
            // A procedure of tRPC, and the hooks that call one.
            (_, "query" | "mutation") if has_function => first(self.arguments(arguments, &[])),
            (_, "useQuery" | "useMutation") => {
                self.arguments(arguments, &[]);
                let (at, record) = (range(node), Record::default());
                record.with("data", at, of.clone()).with("mutateAsync", at, of).into()
            }
            (_, "sort" | "toSorted") => {
                self.arguments(arguments, &[of.clone(), of.clone()]);
                of
            }
            _ => {
                let result = if has_function && VISITING.contains(&method) {
                    self.arguments(arguments, std::slice::from_ref(&of));
                    Value::nothing()
                } else {
                    self.function_call(node, method, of.member(method), arguments)
                };
                match method {
                    "mutateAsync" => result.or(of),
                    _ if KEEPING.contains(&method) => of.or(result),
                    _ => result,
                }
            }
        }
    }

    /// `expect(row).toMatchObject({ … })`.
    fn expectation(&mut self, call: Call<'a, '_>) -> Option<Value> {
        if !matches!(call.method, "toMatchObject" | "toEqual" | "toStrictEqual" | "toContainEqual")
        {
            return None;
        }
        let is_awaited = last_name(self.file, call.object) == "resolves";
        let expect = if is_awaited { field(call.object, "object")? } else { call.object };
        field(expect, "function").filter(|it| self.text(*it) == "expect")?;
        let actual = self.value(*parts(field(expect, "arguments")?).first()?);
        let given = Value::either(self.arguments(call.arguments, &[]));
        self.facts.flow.fit(&actual, &given, Role::Row, range(call.node));
        Some(Value::default())
    }
}
