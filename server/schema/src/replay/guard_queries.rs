//! Runs a guard's query over the system tables.

use forewarn_sql::ast::{Expr, ExprKind, Join, Outer, Query, QueryBody, Source, SourceKind};

use super::Context;
use super::guards::Scope;
use super::system_tables::{has_unlisted, is_modelled, naming_columns, system_rows};

const MOST_TABLES: usize = 3;

#[derive(Clone, Copy)]
struct Joined<'a> {
    alias: &'a str,
    table: &'a str,
    /// The condition of a LEFT JOIN. That of an inner join filters the whole.
    left_on: Option<&'a Expr>,
}

impl Context<'_> {
    /// Whether a query has a row. `found` is given its first output and that row.
    pub(super) fn matching_rows(
        &self,
        query: &Query,
        found: &mut dyn FnMut(&Expr, &Scope<'_>),
    ) -> Option<bool> {
        let QueryBody::Select(select) = &query.body else { return None };
        // An aggregate gives a row even when there is none.
        let may_aggregate = select.outputs.iter().any(|it| it.expr.as_call().is_some());
        if may_aggregate || !select.grouping.is_empty() || select.from.len() > MOST_TABLES {
            return None;
        }
        let mut filters: Vec<&Expr> = select.filter.iter().collect();
        let mut tables = Vec::new();
        for Source { kind, alias, join, outer, .. } in &select.from {
            let SourceKind::Table(path) = kind else { return None };
            let table = path.name.text.as_str();
            let is_system = table.starts_with("pg_")
                || path.qualifier().is_some_and(|it| it.text == "information_schema");
            let left_on = match (join, outer) {
                _ if !is_system || !is_modelled(table) => return None,
                (Join::Cross, None) => None,
                (Join::On(condition), None) => {
                    filters.push(condition);
                    None
                }
                (Join::On(condition), Some(Outer::Left)) => Some(condition),
                _ => return None,
            };
            tables.push(Joined {
                alias: &alias.as_ref().unwrap_or(&path.name).text,
                table,
                left_on,
            });
        }
        let mut visit =
            |scope: &Scope<'_>| select.outputs.first().map_or((), |it| found(&it.expr, scope));
        let exists = self.join(&tables, &filters, &[], &mut visit)?;
        (exists || self.catalog.incomplete.is_none()).then_some(exists)
    }

    fn join(
        &self,
        tables: &[Joined<'_>],
        filters: &[&Expr],
        scope: &Scope<'_>,
        visit: &mut dyn FnMut(&Scope<'_>),
    ) -> Option<bool> {
        let values: Vec<Option<bool>> = filters.iter().map(|it| self.truth(it, scope)).collect();
        if values.contains(&Some(false)) {
            return Some(false);
        }
        if tables.is_empty() {
            return (!values.contains(&None)).then(|| visit(scope)).map(|()| true);
        }
        // Listing every row for each guard would make a replay quadratic, so a table whose rows
        // are named goes first. None may pass a LEFT JOIN.
        let movable = tables.iter().take_while(|it| it.left_on.is_none()).count().max(1);
        let narrowed =
            (0..movable).find_map(|at| Some((at, self.names_in(tables[at], filters, scope)?)));
        let (at, names) = narrowed.unzip();
        let mut later = tables.to_vec();
        let Joined { alias, table, left_on } = later.remove(at.unwrap_or(0));

        let is_listed = names.iter().flatten().all(|it| !has_unlisted(self.catalog, table, it));
        let (mut verdict, mut is_matched) = (is_listed.then_some(false), false);
        for row in &system_rows(self.catalog, table, names.as_deref()) {
            let scope = [scope, &[(alias, row)]].concat();
            let joins = left_on.map_or(Some(true), |it| self.truth(it, &scope));
            is_matched |= joins == Some(true);
            if joins != Some(false) {
                match self.join(&later, filters, &scope, visit) {
                    Some(true) if joins.is_some() => return Some(true),
                    Some(false) => {}
                    _ => verdict = None,
                }
            }
        }
        // With no match a LEFT JOIN gives NULLs, which we take for unknown values.
        let has_nulls = left_on.is_some() && !is_matched;
        verdict.filter(|_| !has_nulls || self.join(&later, filters, scope, visit) == Some(false))
    }

    /// The names or ids, one of which a row of the table must have.
    fn names_in(
        &self,
        joined: Joined<'_>,
        filters: &[&Expr],
        scope: &Scope<'_>,
    ) -> Option<Vec<String>> {
        let conditions = if joined.left_on.is_some() { joined.left_on.as_slice() } else { filters };
        naming_columns(joined.table).iter().find_map(|&column| {
            conditions.iter().find_map(|it| self.required((joined.alias, column), it, scope))
        })
    }

    /// The values that a condition allows in a column.
    fn required(
        &self,
        (alias, column): (&str, &str),
        condition: &Expr,
        scope: &Scope<'_>,
    ) -> Option<Vec<String>> {
        if let ExprKind::And(all) = &condition.kind {
            return all.iter().find_map(|it| self.required((alias, column), it, scope));
        }
        let ("=" | "in", [left, right]) = condition.as_operation()? else { return None };
        let is_column = |it: &Expr| {
            matches!(&it.kind, ExprKind::Column(path)
                if path.name.text == column && path.qualifier().is_none_or(|it| it.text == alias))
        };
        let (_, other) = [(left, right), (right, left)].into_iter().find(|it| is_column(it.0))?;
        self.values(other, scope)
    }
}
