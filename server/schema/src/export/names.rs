//! Names, types and expressions as SQL.

use forewarn_base::{Dialect, TextRange};

use crate::catalog::{Catalog, DataType, Dependency, Expression, Id, Relation, qualified};
use crate::quote;

pub(super) fn commas(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

impl Catalog {
    pub(crate) fn quote(&self, name: &str) -> String {
        match self.quotes_always {
            true => quote::quoted(name, self.dialect()),
            false => quote::name(name, self.dialect()),
        }
    }

    pub(crate) fn sql_name(&self, schema: &str, name: &str) -> String {
        if qualified(schema, "").is_empty() {
            self.quote(name)
        } else {
            format!("{}.{}", self.quote(schema), self.quote(name))
        }
    }

    pub(crate) fn sql_type(&self, ty: &DataType) -> String {
        match self.user_type(ty) {
            Some(user) => {
                self.sql_name(&user.schema, &user.name) + if ty.array { "[]" } else { "" }
            }
            None => ty.to_string(),
        }
    }

    fn name_now(&self, object: Dependency) -> Option<&str> {
        Some(match object {
            Dependency::Relation(id) => &self.get(id)?.name,
            Dependency::Column(table, column) => &self.get(table)?.column_by_id(column)?.name,
            Dependency::Type(id) => &self.types.get(&id)?.name,
            Dependency::Function(id) => &self.functions.get(&id)?.name,
            Dependency::Index(..) => return None,
        })
    }

    /// An expression with the names that its objects have now.
    pub(crate) fn expression_sql(&self, expression: &Expression) -> String {
        let letters = |text: &str| text.replace(['"', '`', '\'', '[', ']'], "").to_lowercase();
        let renamed = expression.names.iter().filter_map(|(range, object, then)| {
            // Where the text says something else, that is an alias, which stays.
            let now = self.name_now(*object).filter(|now| now != then)?;
            (letters(&expression.text[*range]) == letters(then)).then(|| (*range, self.quote(now)))
        });
        let mut edits: Vec<(TextRange, String)> = renamed.collect();
        for (star, columns) in &expression.stars {
            let qualifier =
                edits.iter().find(|it| star.contains(it.0)).map(|it| format!("{}.", it.1));
            let qualifier =
                qualifier.as_deref().unwrap_or(expression.text[*star].trim_end_matches('*'));
            let names = columns.iter().filter_map(|it| self.name_now(*it)).map(|it| self.quote(it));
            let list = names.collect::<Vec<_>>().join(&format!(", {qualifier}"));
            edits.push((TextRange::new(star.end - 1, star.end), list));
        }
        edits.sort();
        let mut text = expression.text.to_string();
        edits.iter().rev().for_each(|(range, new)| text.replace_range(range.start..range.end, new));
        text
    }

    pub(crate) fn column_list(&self, table: &Relation, columns: &[Id]) -> String {
        commas(columns.iter().map(|&it| self.quote(table.column_name(it))))
    }

    pub(crate) fn default_sql(&self, default: &Expression) -> String {
        let is_nextval = default.text.starts_with("nextval(")
            && default.text.ends_with(')')
            && default.text.matches('(').count() == 1;
        match default.relations().next().and_then(|id| self.get(id)).filter(|_| is_nextval) {
            Some(it) => format!("nextval({})", quote::string(&self.sql_name(&it.schema, &it.name))),
            None if self.needs_brackets(&default.text) => {
                format!("({})", self.expression_sql(default))
            }
            None => self.expression_sql(default),
        }
    }

    /// SQLite takes a default without brackets only if it is one literal, perhaps with a sign.
    fn needs_brackets(&self, default: &str) -> bool {
        let mut depth = 0;
        let tokens = forewarn_sql::lex(default.trim_start_matches(['-', '+']), self.dialect());
        let outermost = tokens.filter(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth == 0
        });
        self.dialect() == Some(Dialect::Sqlite) && outermost.count() > 1
    }
}
