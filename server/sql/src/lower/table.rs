//! CREATE TABLE and CREATE INDEX, with columns and constraints.

use smol_str::SmolStr;

use super::expr::{clause, expression, expressions, expressions_within, type_name};
use super::query::query;
use crate::ast::*;
use crate::syntax::Node;

pub(super) fn persistence(node: Node<'_>) -> Persistence {
    match node.child("persistence").map(Node::last_word).as_deref() {
        Some("temp" | "temporary") => Persistence::Temporary,
        Some("unlogged") => Persistence::Unlogged,
        Some("foreign") => Persistence::Foreign,
        _ => Persistence::Permanent,
    }
}

pub(super) fn create_table(node: Node<'_>) -> Option<CreateTable> {
    let mut table = CreateTable {
        name: node.path()?,
        if_not_exists: node.has("if_not_exists"),
        or_replace: node.has("or_replace"),
        persistence: persistence(node),
        options: options(node),
        with_data: !node.has_in("with_data", "no"),
        hidden_columns: node.has("of") || node.has_in("persistence", "virtual"),
        ..CreateTable::default()
    };
    for child in node.children() {
        match child.kind() {
            "elements" => table.elements = elements(child)?,
            "like" => table.elements.push(element(child)?),
            "inherits" => table.inherits = child.paths(),
            "query" => table.query = Some(query(child)?),
            "partition_by" => {
                let value = child.child("word")?.phrase();
                table.options.push(TableOption {
                    range: child.range(),
                    name: "partition by".into(),
                    value,
                });
                expressions_within(child, table.partition_by.get_or_insert_default())?;
            }
            "partition_of" => {
                table.partition_of =
                    Some((child.path()?, partition_bound(child.child("partition_bound")?)?));
                table.elements = child.child("elements").map_or(Some(Vec::new()), elements)?;
            }
            _ => {}
        }
    }
    Some(table)
}

pub(super) fn partition_bound(node: Node<'_>) -> Option<PartitionBound> {
    let mut rows = node.all("row").map(expressions);
    Some(match (rows.next(), rows.next()) {
        (Some(from), Some(to)) => PartitionBound::Range(from?, to?),
        (Some(values), None) => PartitionBound::List(values?),
        _ if node.has("default") => PartitionBound::Default,
        _ => PartitionBound::Hash,
    })
}

pub(super) fn options(node: Node<'_>) -> Vec<TableOption> {
    let option = |node: Node<'_>| {
        let (name, value) = match node.kind() {
            "table_flag" => (node.phrase(), SmolStr::default()),
            "table_option" => (node.field("option")?.last_word(), node.last_word()),
            "online_option" => (node.parts().next()?.phrase(), node.last_word()),
            _ => return None,
        };
        Some(TableOption {
            range: node.range(),
            name: if name == "set" { "charset".into() } else { name },
            value,
        })
    };
    node.children().filter_map(option).collect()
}

pub(super) fn elements(node: Node<'_>) -> Option<Vec<Element>> {
    node.children().map(element).collect()
}

fn element(node: Node<'_>) -> Option<Element> {
    Some(match node.kind() {
        "column" => Element::Column(column(node)?.into()),
        "like" => {
            let words: Vec<SmolStr> = node.parts().skip(2).map(Node::phrase).collect();
            let after = |verb| {
                words.chunks_exact(2).filter(move |it| it[0] == verb).map(|it| it[1].clone())
            };
            let including =
                if node.in_mysql() { vec!["all".into()] } else { after("including").collect() };
            Element::Like(Box::new(Like {
                table: node.path()?,
                including,
                excluding: after("excluding").collect(),
            }))
        }
        _ => Element::Constraint(table_constraint(node)?.into()),
    })
}

pub(super) fn column(node: Node<'_>) -> Option<ColumnDef> {
    column_named(node, node.field("name")?.to_name())
}

/// Also reads a domain, whose clauses are those of a column.
pub(super) fn column_named(node: Node<'_>, name: Name) -> Option<ColumnDef> {
    let mut column = ColumnDef { range: node.range(), name, ..ColumnDef::default() };
    let mut pending_name: Option<Node<'_>> = None;
    for child in node.children() {
        let named = pending_name.take();
        match child.kind() {
            "type" => column.ty = Some(type_name(child)),
            "constraint_name" => pending_name = Some(child),
            "not_null" => {
                (column.not_null, column.not_null_name) =
                    (true, named.and_then(Node::identifier).map(Box::new))
            }
            "nullable" => column.null = true,
            "default" => column.default = Some(expression(child.child("expression")?)?),
            "identity" => column.identity = Some(identity(child)),
            "auto_increment" => column.auto_increment = true,
            "collation" => column.collation = Some(child.collation()),
            "character_set" => column.charset = Some(child.last_word()),
            "comment" => column.comment = child.children().next().map(Node::to_string_value),
            "on_update" if !child.has("action") => column.on_update = Some(child.text().into()),
            "generated" => {
                let stored = child.has("stored") || child.has("persistent");
                let stored = (stored || child.has("virtual")).then_some(stored);
                column.generated = Some(Box::new(Generated {
                    expr: expression(child.child("expression")?)?,
                    stored,
                }));
            }
            "primary_key" | "unique" | "check" | "references" => {
                let kind = column_constraint(child, &column.name)?;
                column.constraints.reserve_exact(1);
                column.constraints.push(constraint(child, named, kind));
            }
            _ => column
                .constraints
                .last_mut()
                .into_iter()
                .for_each(|last| add_attribute(last, child)),
        }
    }
    Some(column)
}

pub(super) fn identity(node: Node<'_>) -> Identity {
    if node.has("always") { Identity::Always } else { Identity::ByDefault }
}

fn column_constraint(node: Node<'_>, column: &Name) -> Option<ConstraintKind> {
    let index = |kind| {
        ConstraintKind::Index(IndexDef {
            kind,
            keys: vec![IndexKey::of_column(column)],
            ..IndexDef::default()
        })
    };
    Some(match node.kind() {
        "primary_key" => index(IndexKind::Primary),
        "unique" => index(IndexKind::Unique),
        "check" => ConstraintKind::Check(expression(node.child("expression")?)?),
        _ => ConstraintKind::ForeignKey(foreign_key(node, vec![column.clone()])?),
    })
}

fn foreign_key(references: Node<'_>, columns: Vec<Name>) -> Option<ForeignKeyDef> {
    Some(ForeignKeyDef {
        columns,
        table: references.path()?,
        referenced: references.names(),
        ..Default::default()
    })
}

fn constraint(node: Node<'_>, named: Option<Node<'_>>, kind: ConstraintKind) -> ConstraintDef {
    ConstraintDef {
        range: named.map_or(node.range(), |it| it.range().cover(node.range())),
        name: named.and_then(Node::identifier),
        kind,
        if_not_exists: node.has("if_not_exists") || named.is_some_and(|it| it.has("if_not_exists")),
        not_valid: false,
        not_enforced: false,
        deferrable: false,
        no_inherit: false,
    }
}

fn add_attribute(constraint: &mut ConstraintDef, node: Node<'_>) {
    match (node.kind(), &mut constraint.kind) {
        ("not_valid", _) => constraint.not_valid = true,
        ("not_enforced", _) => constraint.not_enforced = true,
        ("attribute", _) => {
            constraint.deferrable |=
                matches!(node.phrase().as_str(), "deferrable" | "initially deferred");
            constraint.no_inherit |= node.has("inherit");
        }
        ("on_delete", ConstraintKind::ForeignKey(key)) => key.on_delete = action(node),
        ("on_update", ConstraintKind::ForeignKey(key)) => key.on_update = action(node),
        _ => return,
    }
    constraint.range = constraint.range.cover(node.range());
}

fn action(node: Node<'_>) -> Action {
    let actions = [
        ("cascade", Action::Cascade),
        ("restrict", Action::Restrict),
        ("null", Action::SetNull),
        ("default", Action::SetDefault),
    ];
    actions
        .into_iter()
        .find(|(word, _)| node.has_in("action", word))
        .map_or(Action::NoAction, |(_, action)| action)
}

/// Reads a `table_constraint` or an `inline_index`.
pub(super) fn table_constraint(node: Node<'_>) -> Option<ConstraintDef> {
    if node.kind() == "inline_index" {
        return Some(constraint(
            node,
            None,
            ConstraintKind::Index(index(node, node, index_kind(node))?),
        ));
    }
    let body = node.children().find(|it| it.kind() != "constraint_name")?;
    let kind = match body.kind() {
        _ if let Some(using) = body.child("using_index") => {
            ConstraintKind::UsingIndex { primary: body.has("primary"), index: using.identifier()? }
        }
        "primary_key_on" => ConstraintKind::Index(index(body, node, IndexKind::Primary)?),
        "unique_on" => ConstraintKind::Index(index(body, node, IndexKind::Unique)?),
        "exclusion" => ConstraintKind::Index(index(body, node, IndexKind::Exclusion)?),
        "foreign_key" => ConstraintKind::ForeignKey(ForeignKeyDef {
            index_name: body.field("index").map(Node::to_name),
            ..foreign_key(body.child("references")?, body.names())?
        }),
        "not_null_on" => ConstraintKind::NotNull(body.identifier()?),
        _ => ConstraintKind::Check(expression(body.child("expression")?)?),
    };
    let mut constraint = constraint(node, node.child("constraint_name"), kind);
    node.children().for_each(|child| add_attribute(&mut constraint, child));
    Some(constraint)
}

fn index_kind(node: Node<'_>) -> IndexKind {
    let kind = |part: Node<'_>| match part.kind() {
        "unique" => Some(IndexKind::Unique),
        "fulltext" | "FULLTEXT" => Some(IndexKind::Fulltext),
        "spatial" | "SPATIAL" => Some(IndexKind::Spatial),
        _ => None,
    };
    node.parts().find_map(kind).unwrap_or_default()
}

/// The keys are in `node`, and the clauses after them in `outer`.
fn index(node: Node<'_>, outer: Node<'_>, kind: IndexKind) -> Option<IndexDef> {
    Some(IndexDef {
        kind,
        name: node.field("index").map(Node::to_name),
        method: node.child("method").or_else(|| outer.child("method")).map(Node::last_word),
        keys: node.child("index_keys")?.children().map(index_key).collect::<Option<_>>()?,
        include: outer.child("include").map(Node::names).unwrap_or_default(),
        predicate: clause(outer, "where"),
    })
}

fn index_key(node: Node<'_>) -> Option<IndexKey> {
    let written = node.child("expression")?;
    let (mut expr, mut prefix) = (expression(written)?, None);
    // MySQL's prefix length looks like a call. On other engines it is a mistake of dialect.
    if let Some(call) = expr.as_call()
        && let [Expr { kind: ExprKind::Number(length), .. }] = call.arguments.as_slice()
    {
        prefix = length.parse().ok();
        expr = Expr { range: call.function.range(), kind: ExprKind::Column(call.function.clone()) };
    } else if expr.as_string().is_some() {
        // SQLite takes a string for a name here.
        expr.kind = ExprKind::Column(written.to_name().into());
    }
    let operator_class = node.child("operator_class").and_then(Node::path).map(|it| it.name);
    let is_ordered = node.child("ordering").is_some_and(|it| it.phrase() != "asc");
    let customised = operator_class.is_some() || is_ordered || written.has("postfix");
    Some(IndexKey { range: node.range(), expr, prefix, operator_class, customised })
}

pub(super) fn create_index(node: Node<'_>) -> Option<CreateIndex> {
    let name = node.field("name").map(|it| it.to_path().name);
    Some(CreateIndex {
        table: node.field("table")?.to_path(),
        index: IndexDef { name, ..index(node, node, index_kind(node))? },
        concurrently: node.has("concurrently"),
        if_not_exists: node.has("if_not_exists"),
        only: node.has("only"),
        options: options(node),
    })
}
