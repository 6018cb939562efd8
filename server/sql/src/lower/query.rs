//! SELECT and the data statements.

use super::expr::{clause, expression, expressions, expressions_within, star};
use crate::ast::*;
use crate::syntax::Node;

pub(super) fn query(node: Node<'_>) -> Option<Query> {
    let mut terms = Vec::new();
    for child in node.children() {
        let body = match child.kind() {
            "select" => QueryBody::Select(select(child)?.into()),
            "values" => {
                QueryBody::Values(child.all("row").map(expressions).collect::<Option<_>>()?)
            }
            "subquery" => QueryBody::Compound(vec![query(child.child("query")?)?]),
            "whole_table" => {
                let outputs = vec![Output { expr: star(child.range()), alias: None }];
                let from = vec![plain_source(SourceKind::Table(child.path()?))];
                QueryBody::Select(Select { outputs, from, ..Select::default() }.into())
            }
            "insert" => QueryBody::Insert(insert(child)?.into()),
            "update" | "delete" | "merge" => QueryBody::Modify(modify(child)?.into()),
            _ => continue,
        };
        terms.push(Query { limited: child.has("limit"), ..bare(child, body) });
    }
    let mut whole =
        if terms.len() == 1 { terms.pop()? } else { bare(node, QueryBody::Compound(terms)) };
    whole.range = node.range();
    whole.limited |= node.has("limit");
    node.all("order_by").try_for_each(|it| expressions_within(it, &mut whole.order))?;
    if let Some(with) = node.child("with") {
        whole.recursive = with.has("recursive");
        whole.with = with.all("common_table").map(common_table).collect::<Option<_>>()?;
    }
    Some(whole)
}

fn bare(node: Node<'_>, body: QueryBody) -> Query {
    Query {
        range: node.range(),
        with: Vec::new(),
        recursive: false,
        body,
        order: Vec::new(),
        limited: false,
    }
}

fn common_table(node: Node<'_>) -> Option<CommonTable> {
    let query = query(node.child("subquery")?.child("query")?)?;
    Some(CommonTable { name: node.identifier()?, columns: node.names(), query })
}

fn select(node: Node<'_>) -> Option<Select> {
    let mut grouping = Vec::new();
    let groups = |it: &Node<'_>| matches!(it.kind(), "distinct" | "group_by" | "having" | "window");
    node.children().filter(groups).try_for_each(|it| expressions_within(it, &mut grouping))?;
    Some(Select {
        outputs: outputs(node)?,
        into: node.child("into").and_then(Node::path),
        from: node.child("from").map_or(Some(Vec::new()), sources)?,
        filter: clause(node, "where"),
        grouping,
    })
}

fn outputs(node: Node<'_>) -> Option<Vec<Output>> {
    let output = |node: Node<'_>| {
        let expr = node.child("expression").map_or(Some(star(node.range())), expression)?;
        let alias = node.child("alias").and_then(|it| it.children().next()).map(Node::to_name);
        Some(Output { expr, alias })
    };
    node.child("outputs").into_iter().flat_map(Node::children).map(output).collect()
}

fn returning(node: Node<'_>) -> Option<Vec<Output>> {
    node.child("returning").map_or(Some(Vec::new()), outputs)
}

fn plain_source(kind: SourceKind) -> Source {
    Source { kind, alias: None, column_aliases: Vec::new(), join: Join::Cross, outer: None }
}

fn sources(node: Node<'_>) -> Option<Vec<Source>> {
    node.children()
        .filter(|it| it.kind() == "join" || it.kind().ends_with("_source"))
        .map(source)
        .collect()
}

fn source(node: Node<'_>) -> Option<Source> {
    let kind = match node.kind() {
        "join" => {
            let join = match node.child("expression") {
                Some(condition) => Join::On(expression(condition)?),
                None if node.has("natural") => Join::Natural,
                None if node.has("using") => Join::Using(node.names()),
                None => Join::Cross,
            };
            let outer = match node.has("right") || node.has("full") {
                true => Some(Outer::RightOrFull),
                false => node.has("left").then_some(Outer::Left),
            };
            return Some(Source { join, outer, ..source(node.children().next()?)? });
        }
        "table_source" => SourceKind::Table(node.path()?),
        "derived_source" => {
            SourceKind::Query(query(node.child("subquery")?.child("query")?)?.into())
        }
        "function_source" => SourceKind::Function(super::expr::term(node.children().next()?)?),
        _ => SourceKind::Nested(sources(node)?),
    };
    let mut names = node.child("source_alias").into_iter().flat_map(Node::identifiers);
    Some(Source { alias: names.next(), column_aliases: names.collect(), ..plain_source(kind) })
}

fn assignments(node: Node<'_>) -> Option<Vec<Assignment>> {
    let assignment = |node: Node<'_>| {
        let columns =
            node.path().into_iter().chain(node.names().into_iter().map(Path::from)).collect();
        Some(Assignment { columns, value: expression(node.child("expression")?)? })
    };
    node.child("assignments").unwrap_or(node).all("assignment").map(assignment).collect()
}

fn insert(node: Node<'_>) -> Option<Insert> {
    let (mut columns, mut rows) = (node.names(), None);
    if let Some(source) = node.child("query") {
        rows = Some(query(source)?);
    } else if node.has("assignments") {
        let pairs =
            assignments(node)?.into_iter().map(|mut it| Some((it.columns.pop()?.name, it.value)));
        let (names, values): (Vec<Name>, Vec<Expr>) = pairs.collect::<Option<_>>()?;
        (columns, rows) = (names, Some(bare(node, QueryBody::Values(vec![values]))));
    }
    let mut conflict = None;
    for clause in
        node.children().filter(|it| matches!(it.kind(), "on_conflict" | "on_duplicate_key"))
    {
        let conflict: &mut OnConflict = conflict.get_or_insert_default();
        conflict.assignments.extend(assignments(clause)?);
        clause.all("index_keys").try_for_each(|it| expressions_within(it, &mut conflict.keys))?;
        clause.all("where").try_for_each(|it| expressions_within(it, &mut conflict.filters))?;
    }
    let verb = node.child("insert_verb")?;
    Some(Insert {
        table: node.path()?,
        alias: node.field("alias").map(Node::to_name),
        columns,
        rows,
        lenient: verb.has("ignore") || verb.has("or_conflict"),
        overriding: node.has("overriding"),
        conflict,
        returning: returning(node)?,
    })
}

fn modify(node: Node<'_>) -> Option<Modify> {
    let verb = match node.kind() {
        "update" => Verb::Update,
        "delete" => Verb::Delete,
        _ => Verb::Merge,
    };
    let mut all = sources(node)?;
    all.extend(node.child("from").and_then(sources).unwrap_or_default());
    let filter = clause(node, "where").or_else(|| expression(node.child("expression")?));
    Some(Modify {
        verb,
        sources: all,
        assignments: assignments(node)?,
        filter,
        returning: returning(node)?,
    })
}
