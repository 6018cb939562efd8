//! What PostgreSQL does with each statement.

mod alter_column;
mod alter_table;
mod builtins;
mod casts;
mod columns;
mod commands;
mod constraints;
mod create_table;
mod drop;
mod extensions;
mod functions;
mod indexes;
mod labels;
mod literals;
mod naming;
mod partitions;
mod rename;
mod retype;
mod types;
mod typing;
mod views;

pub(crate) use builtins::{type_named, type_names};
pub(crate) use casts::{Conversion, conversion};
pub(crate) use extensions::is_provided_type;
use forewarn_sql::ast::StatementKind;
pub(crate) use literals::{check_assignable, check_fits, check_literal, literal_type};
pub(crate) use naming::{check_name, sequence_name};
pub(crate) use typing::type_of;

use crate::replay::Context;

pub(crate) fn apply(cx: &mut Context<'_>, statement: &StatementKind) {
    use StatementKind::*;
    match statement {
        CreateTable(table) => create_table::apply(cx, table),
        AlterRelation(alter) => alter_table::apply(cx, alter),
        CreateIndex(index) => indexes::create(cx, index),
        CreateView(view) => views::create(cx, view),
        CreateSequence(sequence) => commands::create_sequence(cx, sequence),
        CreateType(ty) => types::create(cx, ty),
        AlterType(alter) => types::alter(cx, alter),
        CreateSchema { name, if_not_exists, has_elements } => {
            commands::create_schema(cx, name, *if_not_exists, *has_elements)
        }
        CreateExtension { name, if_not_exists } => extensions::create(cx, name, *if_not_exists),
        CreateTrigger(trigger) => functions::create_trigger(cx, trigger),
        Policy(policy) => functions::policy(cx, policy),
        CreateFunction(function) => functions::create(cx, function),
        AlterFunction(alter) => functions::alter(cx, alter),
        Rename(object) => rename::object(cx, object),
        RenameTables(pairs) => crate::portable::rename_tables(cx, pairs),
        Drop(objects) => drop::objects(cx, objects),
        Query(query) => commands::query(cx, query),
        Truncate { tables, cascade } => commands::truncate(cx, tables, *cascade),
        Lock { tables, mode } => commands::lock(cx, tables, mode.as_deref()),
        Maintenance(maintenance) => commands::maintain(cx, maintenance),
        Comment { on, is_column } => commands::comment(cx, on, *is_column),
        Set(setting) => cx.set(setting),
        Call(call) => cx.call(call),
        Other(other) => commands::other(cx, other),
        Transaction(_) | Do(_) | Unreadable(_) => {}
    }
}
