//! ALTER TABLE and its actions.

use super::expr::{expression, type_name};
use super::object::object_kind;
use super::table::{column, elements, identity, options, partition_bound, table_constraint};
use crate::ast::*;
use crate::syntax::Node;

pub(super) fn alter_relation(node: Node<'_>) -> Option<AlterRelation> {
    let mut actions = Vec::new();
    for child in node.children().skip_while(|it| it.kind() != "name").skip(1) {
        match child.child("elements") {
            // MySQL's `ADD (a int, b int)`.
            Some(several) => actions.extend(elements(several)?.into_iter().filter_map(addition)),
            None => actions.push(action(child)?),
        }
    }
    Some(AlterRelation {
        kind: object_kind(node)?,
        name: node.path()?,
        if_exists: node.has("if_exists"),
        only: node.has("only"),
        actions,
    })
}

fn addition(element: Element) -> Option<AlterAction> {
    let (range, change) = match element {
        Element::Column(column) => {
            (column.range, Change::AddColumn { column, if_not_exists: false })
        }
        Element::Constraint(constraint) => (constraint.range, Change::AddConstraint(constraint)),
        Element::Like(_) => return None,
    };
    Some(AlterAction { range, change })
}

fn placed_column(node: Node<'_>) -> Option<Box<ColumnDef>> {
    let position =
        node.child("position").map(|it| it.identifier().map_or(Position::First, Position::After));
    Some(ColumnDef { position, ..column(node.child("column")?)? }.into())
}

fn part(node: Node<'_>) -> Part {
    match node.parts().nth(1).map(Node::kind) {
        Some("constraint") => Part::Constraint,
        Some("foreign") => Part::ForeignKey,
        Some("check") => Part::Check,
        Some("KEY" | "INDEX") => Part::Index,
        _ => Part::Column,
    }
}

pub(super) fn action(node: Node<'_>) -> Option<AlterAction> {
    let (if_exists, cascade) = (node.has("if_exists"), node.cascades());
    let change = match node.kind() {
        "add_column" => Change::AddColumn {
            column: placed_column(node)?,
            if_not_exists: node.has("if_not_exists"),
        },
        "add_constraint" => {
            Change::AddConstraint(table_constraint(node.children().next()?)?.into())
        }
        "drop_column" => Change::DropColumn { name: node.identifier()?, if_exists, cascade },
        "drop_constraint" if node.has("primary") => Change::DropPrimaryKey,
        "drop_constraint" => {
            Change::DropPart { part: part(node), name: node.identifier()?, if_exists, cascade }
        }
        "alter_column" => {
            let change = column_change(node.children().last()?)?;
            Change::AlterColumn { name: node.children().next()?.to_name(), change }
        }
        // A domain has no column to name.
        "set_default" | "drop_default" | "set_not_null" | "drop_not_null" => {
            Change::AlterColumn { name: Name::default(), change: column_change(node)? }
        }
        "modify_column" => {
            let column = placed_column(node)?;
            let old = node.field("old").map_or_else(|| column.name.clone(), Node::to_name);
            Change::Redefine { old, column, if_exists }
        }
        "rename_to" => Change::RenameTo(node.path()?),
        "rename_part" => Change::RenamePart {
            part: part(node),
            old: node.field("old")?.to_name(),
            new: node.field("new")?.to_name(),
        },
        "set_schema" => Change::SetSchema(node.identifier()?),
        "validate" => Change::Validate(node.identifier()?),
        "attach" => Change::Attach {
            partition: node.path()?,
            bound: node.child("partition_bound").and_then(partition_bound),
        },
        "detach" => Change::Detach {
            partition: node.path()?,
            concurrently: node.has("concurrently") || node.has("finalize"),
        },
        "convert" => Change::Convert {
            charset: node.child("character_set")?.last_word(),
            collation: node.child("collation").map(Node::collation),
        },
        "table_options" => Change::Options(options(node)),
        "sequence_options" => {
            Change::Sequence { owned_by: node.child("owned_by").and_then(Node::path) }
        }
        _ => Change::Other(node.words()),
    };
    Some(AlterAction { range: node.range(), change })
}

fn column_change(node: Node<'_>) -> Option<ColumnChange> {
    let expr = || expression(node.child("expression")?);
    let if_exists = node.has("if_exists");
    Some(match node.kind() {
        "set_type" => ColumnChange::SetType {
            ty: type_name(node.child("type")?).into(),
            collation: node.child("collation").map(Node::collation),
            using: expr(),
        },
        "set_default" => ColumnChange::SetDefault(expr()?),
        "drop_default" => ColumnChange::DropDefault,
        "set_not_null" => ColumnChange::SetNotNull,
        "drop_not_null" => ColumnChange::DropNotNull,
        "add_identity" => ColumnChange::AddIdentity(identity(node.child("identity")?)),
        "drop_identity" => ColumnChange::DropIdentity { if_exists },
        "set_expression" => ColumnChange::SetExpression(expr()?),
        "drop_expression" => ColumnChange::DropExpression { if_exists },
        _ => ColumnChange::Other(node.words()),
    })
}
