//! The text that reaches SQL from a batch: names, types and expressions. None can end its place.

use forewarn_base::Dialect;
use forewarn_sql::ast::{ColumnDef, Element, ExprKind, StatementKind};
use forewarn_sql::{MAX_POSTGRES_NAME_BYTES, TokenKind, lex};

use crate::catalog::Catalog;

const MOST_FRAGMENT_BYTES: usize = 2000;
const MOST_MYSQL_NAME_CHARACTERS: usize = 64;

/// What migration tools act on wherever it stands in a file, in quotes or not.
const TOOL_MARKS: [&str; 4] = ["statement-breakpoint", "+goose", "${", "{{"];

/// Why this cannot stand on a line of a migration, if it cannot.
pub fn line_fault(text: &str) -> Option<String> {
    if text.contains(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}')) {
        return Some("it holds a line break or another control character".into());
    }
    let mark = TOOL_MARKS.iter().find(|it| text.contains(**it))?;
    Some(format!("migration tools would act on the `{mark}` in it"))
}

impl Catalog {
    pub(super) fn fits_name(&self, name: &str) -> bool {
        match self.dialect() {
            Some(Dialect::Postgres) => name.len() <= MAX_POSTGRES_NAME_BYTES,
            Some(Dialect::Sqlite) => name.len() <= 128,
            _ => name.chars().count() <= MOST_MYSQL_NAME_CHARACTERS,
        }
    }

    /// Why a new object cannot have this name, if it cannot.
    pub(super) fn name_fault(&self, name: &str) -> Option<String> {
        let fault = match name {
            "" => "it is empty",
            _ if name.trim() != name => "it starts or ends with a space",
            _ if !self.fits_name(name) => "it is longer than the database allows",
            // Clients and drivers disagree on whether it escapes the closing quote.
            _ if name.contains('\\') => "it holds a backslash",
            _ if self.is_mysql_family() && name.contains(|it| it > '\u{FFFF}') => {
                "MySQL allows no character past U+FFFF in a name"
            }
            _ => return line_fault(name),
        };
        Some(fault.into())
    }

    /// Refuses whatever two readers could take differently, in a string too, so that safety does
    /// not rest on our lexer agreeing with the engine's and the tool's.
    fn fragment_fault(&self, text: &str) -> Option<String> {
        if text.len() > MOST_FRAGMENT_BYTES {
            return Some(format!("it is longer than {MOST_FRAGMENT_BYTES} bytes"));
        }
        let own: &[&str] = match self.dialect() {
            Some(Dialect::Postgres) => &["`"],
            Some(Dialect::Sqlite) => &[],
            _ => &["#"],
        };
        if let Some(mark) = [";", "--", "/*", "\\"].iter().chain(own).find(|it| text.contains(**it))
        {
            return Some(format!("it holds `{mark}`"));
        }
        let mut depth = 0_usize;
        for token in lex(text, self.dialect()) {
            match token.kind {
                TokenKind::Unclosed => return Some("a quote is never closed".into()),
                TokenKind::Parameter | TokenKind::Placeholder | TokenKind::DollarString => {
                    return Some(format!("`{}` cannot be used here", token.text));
                }
                _ if token.text.starts_with('[') && !self.is_postgres() => {
                    return Some("it holds `[`".into());
                }
                _ if token.is_any(&["(", "["]) => depth += 1,
                _ if token.is_any(&[")", "]", ","]) && depth == 0 => {
                    return Some(format!("its `{}` would end it early", token.text));
                }
                _ if token.is_any(&[")", "]"]) => depth -= 1,
                _ => {}
            }
        }
        (depth > 0).then(|| "a bracket is never closed".into()).or_else(|| line_fault(text))
    }

    /// The one column that `definition` defines.
    fn read_column(&self, definition: &str) -> Option<ColumnDef> {
        let script = self.parse(&format!("CREATE TABLE t (c {definition})"));
        let [statement] = &script.statements[..] else { return None };
        let StatementKind::CreateTable(table) = &statement.kind else { return None };
        let [Element::Column(column)] = &table.elements[..] else { return None };
        Some((**column).clone())
    }

    /// The name of the type, if `text` is a type and no more.
    pub(super) fn read_type(&self, text: &str) -> Result<forewarn_sql::ast::TypeName, String> {
        self.fragment_fault(text).map_or(Ok(()), Err)?;
        let ty = self.read_column(text).and_then(|it| it.ty);
        let is_whole =
            |it: &forewarn_sql::ast::TypeName| it.range.end - it.range.start == text.len();
        ty.filter(is_whole).ok_or("it is not a type alone".into())
    }

    /// One expression, in brackets unless it can stand as a default without them.
    pub(super) fn read_expression(&self, text: &str) -> Result<String, String> {
        self.fragment_fault(text).map_or(Ok(()), Err)?;
        let bracketed = format!("({text})");
        let read = |text: &str| self.read_column(&format!("text DEFAULT {text}"))?.default;
        let expr = read(&bracketed).ok_or("it is not an expression")?;
        if expr.any(&|it| matches!(it.kind, ExprKind::Subquery(_))) {
            return Err("it holds a query".into());
        }
        let is_clock = |name: &str| name.eq_ignore_ascii_case("current_timestamp");
        let stands_alone = match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => true,
            ExprKind::Call(call) => self.is_postgres() || is_clock(&call.function.name.text),
            _ => false,
        };
        let is_whole = || read(text).is_some_and(|it| it.range.end - it.range.start == text.len());
        Ok(if stands_alone && is_whole() { text.to_owned() } else { bracketed })
    }
}
