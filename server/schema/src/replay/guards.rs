//! Decides the usual existence guards, such as `IF NOT EXISTS (SELECT 1 FROM pg_type WHERE ...)`,
//! by running them against the catalog.

use forewarn_sql::ast::{Expr, ExprKind, Name, Path};

use super::Context;
use super::system_tables::Row;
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
pub(super) type Scope<'a> = [(&'a str, &'a Row)];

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

    pub(super) fn truth(&self, condition: &Expr, scope: &Scope<'_>) -> Option<bool> {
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
        let is_among = self.values(right, scope)?.contains(&self.value(left, scope)?);
        match operator {
            "=" | "in" => Some(is_among),
            "<>" | "!=" | "not in" => Some(!is_among),
            _ => None,
        }
    }

    /// Those of a list, or the one value.
    pub(super) fn values(&self, expr: &Expr, scope: &Scope<'_>) -> Option<Vec<String>> {
        let all =
            if let ExprKind::Row(all) = &expr.kind { all } else { std::slice::from_ref(expr) };
        all.iter().map(|it| self.value(it, scope)).collect()
    }

    fn value(&self, expr: &Expr, scope: &Scope<'_>) -> Option<String> {
        match &expr.kind {
            ExprKind::String(text) => Some(text.to_string()),
            ExprKind::Bool(value) => Some(value.to_string()),
            ExprKind::Call(call) if call.is("current_schema") => {
                self.session.search_path().next().map(str::to_owned)
            }
            ExprKind::Call(call) if call.is("to_regclass") || call.is("to_regtype") => {
                let ty = &call.function.name.text["to_".len()..];
                self.cast(self.value(call.arguments.first()?, scope)?, ty)
            }
            ExprKind::Cast(inner, ty) => self.cast(self.value(inner, scope)?, &ty.spelling),
            ExprKind::Column(path) => {
                let rows = scope
                    .iter()
                    .filter(|it| path.qualifier().is_none_or(|table| table.text == it.0));
                rows.flat_map(|it| it.1).find(|it| it.0 == path.name.text).map(|it| it.1.clone())
            }
            ExprKind::Subquery(query) => {
                let mut found = None;
                self.matching_rows(query, &mut |output, scope| found = self.value(output, scope))?;
                found
            }
            _ => None,
        }
    }

    fn cast(&self, text: String, ty: &str) -> Option<String> {
        match ty {
            "regclass" => self.find_relation(&path_in_string(&text)).map(|it| it.label()),
            "regtype" => self.find_type(&path_in_string(&text)).map(|it| it.label()),
            _ => Some(text),
        }
    }
}
