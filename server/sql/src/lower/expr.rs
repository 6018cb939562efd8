//! Expressions, with precedence applied, and type names.

use forewarn_base::{Dialect, TextRange};
use smol_str::{SmolStr, StrExt, format_smolstr};

use super::query::query;
use crate::ast::{Call, Expr, ExprKind, Path, TypeName};
use crate::syntax::Node;

/// Functions that are written without brackets.
const BARE_FUNCTIONS: [&str; 12] = [
    "current_timestamp",
    "current_date",
    "current_time",
    "localtimestamp",
    "localtime",
    "current_user",
    "session_user",
    "current_role",
    "current_schema",
    "current_catalog",
    "utc_timestamp",
    "system_user",
];

pub(super) fn type_name(node: Node<'_>) -> TypeName {
    let path = node.path().unwrap_or_default();
    let mut ty = TypeName { range: node.range(), ..TypeName::default() };
    let mut spelling = SmolStr::default();
    let mut add = |word: SmolStr| {
        spelling = if spelling.is_empty() { word } else { format_smolstr!("{spelling} {word}") };
    };
    for part in node.parts() {
        match part.kind() {
            "name" if path.name.quoted => add(path.name.text.clone()),
            "name" if path.name.text.is_ascii() => add(path.name.text.to_ascii_lowercase_smolstr()),
            "name" => add(path.name.text.to_lowercase_smolstr()),
            "type_arguments" => ty.arguments = part.children().map(type_argument).collect(),
            "array_bounds" => ty.array = true,
            "unsigned" => ty.unsigned |= !part.has("signed"),
            "interval_unit" | "to" => {}
            _ => add(part.phrase()),
        }
    }
    TypeName { path, spelling, ..ty }
}

fn type_argument(node: Node<'_>) -> SmolStr {
    match node.kind() {
        "string" | "quoted" => node.to_string_value(),
        _ => node.text().to_lowercase_smolstr(),
    }
}

/// The `expression` children of a node.
pub(super) fn expressions(node: Node<'_>) -> Option<Vec<Expr>> {
    node.all("expression").map(expression).collect()
}

/// The outermost expressions under a node, at any depth.
pub(super) fn expressions_within(node: Node<'_>, found: &mut Vec<Expr>) -> Option<()> {
    if node.kind() == "expression" {
        found.push(expression(node)?);
        return Some(());
    }
    node.children().try_for_each(|child| expressions_within(child, found))
}

/// The expression in a node's clause of `kind`, such as its WHERE.
pub(super) fn clause(node: Node<'_>, kind: &'static str) -> Option<Expr> {
    expression(node.child(kind)?.child("expression")?)
}

pub(crate) fn expression(node: Node<'_>) -> Option<Expr> {
    let mut parts = node.parts();
    match (parts.next(), parts.next()) {
        (Some(only), None) => term(only),
        _ => disjunction(&node.parts().collect::<Vec<_>>()),
    }
}

fn spanning(parts: &[Node<'_>], kind: ExprKind) -> Option<Expr> {
    Some(Expr { range: parts.first()?.range().cover(parts.last()?.range()), kind })
}

fn joined(
    parts: &[Node<'_>],
    mut operands: Vec<Expr>,
    join: fn(Vec<Expr>) -> ExprKind,
) -> Option<Expr> {
    if operands.len() == 1 { operands.pop() } else { spanning(parts, join(operands)) }
}

fn disjunction(parts: &[Node<'_>]) -> Option<Expr> {
    let operands = parts.split(|it| it.kind() == "or").map(conjunction).collect::<Option<_>>()?;
    joined(parts, operands, ExprKind::Or)
}

fn conjunction(parts: &[Node<'_>]) -> Option<Expr> {
    let mut in_between = false;
    let is_and = |part: &Node<'_>| {
        in_between |= part.kind() == "infix" && part.has("between");
        part.kind() == "and" && !std::mem::take(&mut in_between)
    };
    let operands = parts.split(is_and).map(negation).collect::<Option<_>>()?;
    joined(parts, operands, ExprKind::And)
}

fn negation(parts: &[Node<'_>]) -> Option<Expr> {
    let nots = parts.iter().take_while(|it| it.kind() == "not").count();
    let operand = null_test(&parts[nots..])?;
    if nots % 2 == 0 { Some(operand) } else { spanning(parts, ExprKind::Not(operand.into())) }
}

fn null_test(parts: &[Node<'_>]) -> Option<Expr> {
    let (operand, negated) = match parts {
        [operand @ .., test] if test.kind() == "postfix" && !test.has("collation") => {
            (operand, !test.has("isnull"))
        }
        [operand @ .., is, null]
            if is.kind() == "infix"
                && is.has("is")
                && !is.has("distinct")
                && null.text().eq_ignore_ascii_case("null") =>
        {
            (operand, is.has("not"))
        }
        _ => return comparison(parts),
    };
    spanning(parts, ExprKind::IsNull { operand: comparison(operand)?.into(), negated })
}

fn is_operator(part: Node<'_>) -> bool {
    matches!(part.kind(), "infix" | "operator" | "=" | "*" | "+" | "-" | "and")
}

fn compares(part: Node<'_>) -> bool {
    match part.kind() {
        "infix" => !["at", "escape", "div", "mod", "OPERATOR"].iter().any(|word| part.has(word)),
        "operator" => matches!(part.text(), "<" | ">" | "<=" | ">=" | "<>" | "!=" | "==" | "<=>"),
        kind => matches!(kind, "=" | "and"),
    }
}

fn comparison(parts: &[Node<'_>]) -> Option<Expr> {
    let operators: Vec<SmolStr> = parts
        .iter()
        .filter(|it| compares(**it) && it.kind() != "and")
        .map(|it| it.phrase())
        .collect();
    if operators.is_empty() {
        return arithmetic(parts);
    }
    let operands = parts.split(|it| compares(*it)).map(arithmetic).collect::<Option<_>>()?;
    spanning(parts, ExprKind::Operation { operators, operands })
}

fn arithmetic(parts: &[Node<'_>]) -> Option<Expr> {
    let (mut operators, mut operands) = (Vec::new(), Vec::new());
    let mut parts_left = parts.iter().copied().peekable();
    while let Some(part) = parts_left.next() {
        match part.kind() {
            "postfix" if part.has("collation") => {}
            "postfix" | "not" => operators.push(part.phrase()),
            _ if is_operator(part) => operators.push(part.phrase()),
            // The name of an argument, as in `days => 1`.
            "name" if parts_left.next_if(|it| matches!(it.text(), "=>" | ":=")).is_some() => {}
            _ => operands.push(term(part)?),
        }
    }
    if operators.is_empty() {
        operands.pop()
    } else {
        spanning(parts, ExprKind::Operation { operators, operands })
    }
}

pub(super) fn term(node: Node<'_>) -> Option<Expr> {
    let first = || term(node.children().next()?).map(Box::new);
    let kind = match node.kind() {
        "name" => name(node),
        "number" => ExprKind::Number(node.text().into()),
        "parameter" => ExprKind::Parameter,
        "strings" => ExprKind::String(
            node.children().map(Node::to_string_value).collect::<Vec<_>>().concat().into(),
        ),
        "unary" => unary(node)?,
        "call" => call(node)?,
        "opaque_call" => ExprKind::Other(Vec::new()),
        "cast" => ExprKind::Cast(first()?, type_name(node.child("type")?).into()),
        "typed_literal" => typed_literal(node)?,
        "interval" => {
            let ty = TypeName {
                range: node.range(),
                spelling: "interval".into(),
                ..TypeName::default()
            };
            ExprKind::Cast(first()?, ty.into())
        }
        "subquery" => ExprKind::Subquery(query(node.child("query")?)?.into()),
        "row" => {
            let mut items = expressions(node)?;
            if items.len() == 1 { items.pop()?.kind } else { ExprKind::Row(items) }
        }
        "case" => {
            let with_field =
                |field| node.children().filter(move |it| it.field_name() == field).map(expression);
            ExprKind::Case {
                conditions: with_field(None).collect::<Option<_>>()?,
                results: with_field(Some("result")).collect::<Option<_>>()?,
            }
        }
        "subscript" => {
            let (operand, mut items) = (node.children().next()?, Vec::new());
            expressions_within(node.child("brackets")?, &mut items)?;
            if operand.text().eq_ignore_ascii_case("array") {
                ExprKind::Array(items)
            } else {
                items.insert(0, term(operand)?);
                ExprKind::Other(items)
            }
        }
        _ => ExprKind::Other(vec![*first()?]),
    };
    Some(Expr { range: node.range(), kind })
}

fn name(node: Node<'_>) -> ExprKind {
    let path = node.to_path();
    if node.has("*") {
        return ExprKind::Star(path.parent());
    }
    if !path.qualifiers.is_empty() {
        return ExprKind::Column(path);
    }
    if node.in_mysql() && node.has("quoted") {
        return ExprKind::String(node.to_string_value());
    }
    let word = path.name.text.to_ascii_lowercase_smolstr();
    let is_bare_user = word == "user" && node.syntax.dialect == Some(Dialect::Postgres);
    match word.as_str() {
        _ if path.name.quoted => ExprKind::Column(path),
        "null" => ExprKind::Null,
        "true" | "false" => ExprKind::Bool(word == "true"),
        "default" => ExprKind::Default,
        _ if is_bare_user || BARE_FUNCTIONS.contains(&word.as_str()) => ExprKind::Call(
            Call { function: path, arguments: Vec::new(), clauses: Vec::new(), bare: true }.into(),
        ),
        _ if node.text().contains('{') => ExprKind::Parameter,
        _ => ExprKind::Column(path),
    }
}

fn unary(node: Node<'_>) -> Option<ExprKind> {
    let (operator, operand) = (node.parts().next()?, term(node.parts().last()?)?);
    Some(match (operator.kind(), &operand.kind) {
        ("-", ExprKind::Number(digits)) if !digits.starts_with('-') => {
            ExprKind::Number(format_smolstr!("-{digits}"))
        }
        ("+", ExprKind::Number(_)) => operand.kind,
        _ => ExprKind::Operation { operators: vec![operator.phrase()], operands: vec![operand] },
    })
}

fn typed_literal(node: Node<'_>) -> Option<ExprKind> {
    let string = node.child("string")?;
    let value = Expr { range: string.range(), kind: ExprKind::String(string.to_string_value()) };
    let path = node.path()?;
    let mut spelling = path.name.text.to_lowercase_smolstr();
    if let Some(zone) = node.child("time_zone") {
        spelling = format_smolstr!("{spelling} {}", zone.phrase());
    }
    let ty = TypeName { range: path.range(), path, spelling, ..TypeName::default() };
    Some(ExprKind::Cast(value.into(), ty.into()))
}

fn call(node: Node<'_>) -> Option<ExprKind> {
    let function: Path = node.path()?;
    let (mut arguments, mut clauses) = (Vec::new(), Vec::new());
    for part in node.parts() {
        let whole = |kind| Expr { range: part.range(), kind };
        match part.kind() {
            "expression" => arguments.push(expression(part)?),
            "query" => arguments.push(whole(ExprKind::Subquery(query(part)?.into()))),
            "*" => arguments.push(whole(ExprKind::Other(Vec::new()))),
            _ => expressions_within(part, &mut clauses)?,
        }
    }
    if let Some(ty) = node.child("type") {
        return Some(ExprKind::Cast(arguments.into_iter().next()?.into(), type_name(ty).into()));
    }
    // These take a keyword or a type where others take an expression.
    let keyword_at = match function.name.text.to_ascii_lowercase_smolstr().as_str() {
        "extract" | "timestampdiff" | "timestampadd" | "get_format" => Some(0),
        "normalize" => Some(1),
        "convert" if node.in_mysql() => Some(1),
        "xmlparse" | "xmlserialize" => return Some(ExprKind::Other(Vec::new())),
        _ => None,
    };
    if let Some(keyword) = keyword_at.and_then(|at| arguments.get_mut(at)) {
        keyword.kind = ExprKind::Other(Vec::new());
    }
    Some(ExprKind::Call(Call { function, arguments, clauses, bare: false }.into()))
}

pub(super) fn star(range: TextRange) -> Expr {
    Expr { range, kind: ExprKind::Star(None) }
}
