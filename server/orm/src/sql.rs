//! SQL in the making, with the code that accounts for its parts.

use forewarn_base::TextRange;
use forewarn_code::Text;
use forewarn_schema::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sql {
    pub text: String,
    pub parts: Vec<Span>,
    pub copies: Vec<Span>,
}

impl Sql {
    pub fn then(mut self, more: impl Into<Sql>) -> Self {
        self.push(more);
        self
    }

    pub fn push(&mut self, more: impl Into<Sql>) {
        let (more, by) = (more.into(), self.text.len());
        let moved =
            |it: Span| Span { sql: TextRange::new(it.sql.start + by, it.sql.end + by), ..it };
        self.parts.extend(more.parts.into_iter().map(moved));
        self.copies.extend(more.copies.into_iter().map(moved));
        self.text += &more.text;
    }

    /// Puts the findings within it on this code, and not on the whole call: a column of a table.
    pub fn caused_by(mut self, code: TextRange) -> Self {
        self.parts.push(Span { sql: TextRange::of(&self.text), code });
        self
    }

    pub fn joined<T: Into<Sql>>(items: impl IntoIterator<Item = T>, separator: &str) -> Self {
        let items = items.into_iter().map(Into::into);
        items.reduce(|all: Sql, next| all.then(separator).then(next)).unwrap_or_default()
    }
}

impl From<String> for Sql {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Sql {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// SQL that the file spells out: findings point into the string.
impl From<&Text> for Sql {
    fn from(text: &Text) -> Self {
        let span = |&(sql, from): &(TextRange, usize)| Span {
            sql,
            code: TextRange::new(from, from + sql.len()),
        };
        Self { copies: text.copies().iter().map(span).collect(), ..text.as_str().into() }
    }
}
