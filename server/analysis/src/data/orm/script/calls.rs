//! Calls: the queries of Prisma and Drizzle, and the functions that pass rows on.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::{Walk, field, is_function, last_name, plain};
use crate::data::orm::flow::{Form, Record, Role, Value};
use crate::data::orm::{Orm, prisma};

const FINDERS: &[&str] =
    &["findFirst", "findFirstOrThrow", "findMany", "findUnique", "findUniqueOrThrow"];
const OTHER_QUERIES: &[&str] = &[
    "aggregate",
    "count",
    "create",
    "createMany",
    "createManyAndReturn",
    "delete",
    "deleteMany",
    "groupBy",
    "update",
    "updateMany",
    "updateManyAndReturn",
    "upsert",
];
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
            let function = self.value(callee);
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
                self.arguments(arguments, &[Value::default(), of]);
                first(self.type_arguments(node))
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

    /// `anything.model.findMany(…)`, or the same on a variable that holds `prisma.model`.
    fn query(&mut self, call: Call<'a, '_>) -> Option<Value> {
        let is_finder = FINDERS.contains(&call.method);
        if !is_finder && !OTHER_QUERIES.contains(&call.method) {
            return None;
        }
        let fits = call.arguments.first().and_then(|it| self.has_query_keys(*it));
        let (row, at) = match (field(call.object, "object"), field(call.object, "property")) {
            (Some(client), Some(model)) => {
                let name = last_name(self.file, client).to_lowercase();
                if is_finder && matches!(&*name, "query" | "_query") {
                    return Some(self.relational_query(model, call.arguments));
                }
                let is_client = name.contains("prisma")
                    || matches!(&*name, "db" | "tx" | "trx" | "transaction");
                fits.unwrap_or(is_finder || is_client).then_some(())?;
                self.value(client);
                (Value::model(Orm::Prisma, self.text(model)), model)
            }
            _ if is_finder && call.object.kind() == "identifier" => {
                (self.value(call.object), call.object)
            }
            _ => return None,
        };
        let given = Value::either(self.arguments(call.arguments, &[]));
        let role =
            if call.method.starts_with("create") { Role::CreateArguments } else { Role::Arguments };
        self.facts.flow.fit(&row, &given, role, range(at));
        let is_count = call.method.ends_with("Many") && !is_finder;
        Some(if is_count { Value::default() } else { row })
    }

    /// Whether an object is written as Prisma's arguments are. Nothing if it does not show.
    fn has_query_keys(&self, argument: Node<'a>) -> Option<bool> {
        let entries = (argument.kind() == "object").then(|| parts(argument))?;
        let keys = entries.into_iter().filter_map(|it| plain(field(it, "key").unwrap_or(it)));
        let is_known = |key: &str| {
            prisma::role_of_argument(key).is_some()
                || matches!(
                    key,
                    "take"
                        | "skip"
                        | "skipDuplicates"
                        | "limit"
                        | "relationLoadStrategy"
                        | "cacheStrategy"
                )
        };
        keys.map(|it| is_known(self.text(it))).reduce(|a, b| a && b)
    }
}
