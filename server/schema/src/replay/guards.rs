//! Decides the usual existence guards, such as `IF NOT EXISTS (SELECT 1 FROM pg_type WHERE ...)`,
//! by running them against the catalog.

use forewarn_sql::ast::{Expr, ExprKind, Join, Name, Path, Query, QueryBody, Source, SourceKind};

use super::Context;
use super::system_tables::{Row, is_modelled, naming_columns, system_rows};
use crate::catalog::Tag;

/// `schema.name` as written in a string, such as that of `'public."User"'::regclass`.
pub(crate) fn path_in_string(text: &str) -> Path {
    let name = |part: &str| {
        let quoted = part.starts_with('"');
        let text =
            if quoted { part.trim_matches('"').into() } else { part.to_ascii_lowercase().into() };
        Name { text, quoted, ..Name::default() }
    };
    let mut qualifiers: Vec<Name> = text.split('.').map(name).collect();
    Path { name: qualifiers.pop().unwrap_or_default(), qualifiers }
}

/// The rows at hand, each with the name that its table goes by.
type Scope<'a> = [(&'a str, &'a Row)];

impl Context<'_> {
    /// None where the condition depends on data, or on objects that we may not know.
    pub(super) fn evaluate(&self, condition: &Expr) -> Option<bool> {
        let text = forewarn_sql::ast::Mentions::of_text(&self.text[condition.range]);
        let names_uncertain = text.names.iter().any(|name| {
            let mut types = self.catalog.types_tagged(Tag::Object(name));
            let relations = self.catalog.relations_holding(name);
            relations.iter().any(|it| !it.is_fully_known() && text.has(&it.name))
                || types.any(|it| it.uncertain && text.has(&it.name))
        });
        self.truth(condition, &[]).filter(|_| !names_uncertain)
    }

    fn truth(&self, condition: &Expr, scope: &Scope<'_>) -> Option<bool> {
        let decide = |all: &[Expr], decisive: bool| {
            let values: Vec<Option<bool>> = all.iter().map(|it| self.truth(it, scope)).collect();
            if values.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!values.contains(&None)).then_some(!decisive)
            }
        };
        match &condition.kind {
            ExprKind::Bool(value) => Some(*value),
            ExprKind::Not(inner) => self.truth(inner, scope).map(|it| !it),
            ExprKind::And(all) => decide(all, false),
            ExprKind::Or(all) => decide(all, true),
            ExprKind::Column(_) => self.value(condition, scope)?.parse().ok(),
            ExprKind::IsNull { operand, negated } => {
                let call = operand.as_call()?;
                let path = path_in_string(call.arguments.first()?.without_casts().as_string()?);
                let exists = match call.function.name.text.as_str() {
                    "to_regclass" => {
                        self.find_relation(&path).is_some() || self.find_index(&path).is_some()
                    }
                    "to_regtype" => self.find_type(&path).is_some(),
                    _ => return None,
                };
                (exists || self.catalog.incomplete.is_none()).then_some(exists == *negated)
            }
            ExprKind::Call(call) if call.is("exists") => match &call.arguments.first()?.kind {
                ExprKind::Subquery(query) => self.matching_rows(query, &mut |_, _| {}),
                _ => None,
            },
            _ => self.comparison(condition, scope),
        }
    }

    fn comparison(&self, condition: &Expr, scope: &Scope<'_>) -> Option<bool> {
        let (operator, [left, right]) = condition.as_operation()? else { return None };
        let candidates = if let ExprKind::Row(all) = &right.kind {
            all.as_slice()
        } else {
            std::slice::from_ref(right)
        };
        let values: Vec<String> =
            candidates.iter().map(|it| self.value(it, scope)).collect::<Option<_>>()?;
        let is_among = values.contains(&self.value(left, scope)?);
        match operator {
            "=" | "in" => Some(is_among),
            "<>" | "!=" | "not in" => Some(!is_among),
            _ => None,
        }
    }

    fn value(&self, expr: &Expr, scope: &Scope<'_>) -> Option<String> {
        match &expr.kind {
            ExprKind::String(text) => Some(text.to_string()),
            ExprKind::Bool(value) => Some(value.to_string()),
            ExprKind::Call(call) if call.is("current_schema") => {
                self.session.search_path().next().map(str::to_owned)
            }
            ExprKind::Cast(inner, ty) => {
                let text = self.value(inner, scope)?;
                match ty.spelling.as_str() {
                    "regclass" => self.find_relation(&path_in_string(&text)).map(|it| it.label()),
                    "regtype" => self.find_type(&path_in_string(&text)).map(|it| it.label()),
                    _ => Some(text),
                }
            }
            ExprKind::Column(path) => {
                let rows = scope
                    .iter()
                    .filter(|it| path.qualifier().is_none_or(|table| table.text == it.0));
                rows.flat_map(|it| it.1).find(|it| it.0 == path.name.text).map(|it| it.1.clone())
            }
            ExprKind::Subquery(query) => {
                let mut found = None;
                self.matching_rows(query, &mut |output, scope| found = self.value(output, scope));
                found
            }
            _ => None,
        }
    }

    /// Whether a query over system tables has a row. `found` is given its first output and that row.
    fn matching_rows(
        &self,
        query: &Query,
        found: &mut dyn FnMut(&Expr, &Scope<'_>),
    ) -> Option<bool> {
        let QueryBody::Select(select) = &query.body else { return None };
        let mut conditions: Vec<&Expr> = select.filter.iter().collect();
        let mut tables = Vec::new();
        for Source { kind, alias, join, .. } in &select.from {
            let SourceKind::Table(path) = kind else { return None };
            let is_system = path.name.text.starts_with("pg_")
                || path.qualifier().is_some_and(|it| it.text == "information_schema");
            (is_system && is_modelled(&path.name.text) && select.from.len() <= 3).then_some(())?;
            tables.push((alias.as_ref().unwrap_or(&path.name).text.as_str(), &*path.name.text));
            if let Join::On(condition) = join {
                conditions.push(condition);
            }
        }
        let mut visit =
            |scope: &Scope<'_>| select.outputs.first().map_or((), |it| found(&it.expr, scope));
        let exists = self.join(&tables, &conditions, &[], &mut visit)?;
        (exists || self.catalog.incomplete.is_none()).then_some(exists)
    }

    /// What a condition requires in a column of the table that goes by `alias`.
    fn required(
        &self,
        (alias, column): (&str, &str),
        condition: &Expr,
        scope: &Scope<'_>,
    ) -> Option<String> {
        if let ExprKind::And(all) = &condition.kind {
            return all.iter().find_map(|it| self.required((alias, column), it, scope));
        }
        let ("=", [left, right]) = condition.as_operation()? else { return None };
        let is_column = |it: &Expr| {
            matches!(&it.kind, ExprKind::Column(path)
                if path.name.text == column && path.qualifier().is_none_or(|it| it.text == alias))
        };
        let (_, other) = [(left, right), (right, left)].into_iter().find(|it| is_column(it.0))?;
        self.value(other, scope)
    }

    /// Each of `tables` is an alias and a system table.
    fn join(
        &self,
        tables: &[(&str, &str)],
        conditions: &[&Expr],
        scope: &Scope<'_>,
        visit: &mut dyn FnMut(&Scope<'_>),
    ) -> Option<bool> {
        let values: Vec<Option<bool>> = conditions.iter().map(|it| self.truth(it, scope)).collect();
        if values.contains(&Some(false)) {
            return Some(false);
        }
        let Some((&(alias, table), later)) = tables.split_first() else {
            return (!values.contains(&None)).then(|| visit(scope)).map(|()| true);
        };
        // Listing every row for each guard would make a replay quadratic.
        let named = naming_columns(table).iter().find_map(|&column| {
            conditions.iter().find_map(|it| self.required((alias, column), it, scope))
        });
        let mut verdict = Some(false);
        for row in &system_rows(self.catalog, table, named.as_deref()) {
            match self.join(later, conditions, &[scope, &[(alias, row)]].concat(), visit) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}
