//! What a string is given to. The text before a bracket reads alike in all the languages.

use forewarn_code::Parsed;
use tree_sitter::Node;

use crate::data::sql::words::{Words, is_word_char};

/// They take SQL, or a part of it.
static TAKE_SQL: Words = Words::new(
    "sql SQL Sql $queryRaw $executeRaw $queryRawUnsafe $executeRawUnsafe SqlQuery SqlUpdate \
     SqlBatch sql_query find_by_sql createNativeQuery whereRaw orWhereRaw orderByRaw havingRaw \
     joinRaw groupByRaw RawSQL",
);
/// Query builders' methods, whose names other code has too.
static BUILDERS: Words = Words::new(
    "where Where andWhere orWhere having Having joins Joins order Order reorder orderBy OrderBy \
     group Group groupBy GroupBy pluck Pluck Select Columns raw Raw",
);
static SHOW_TEXT: Words = Words::new(
    "print println eprintln printf puts debug info warn warning error errorf fatal fatalf panic \
     log logf debugf infof warnf wrap wrapf raise describe it test context expect t translate \
     tobe toequal tocontain tomatch contains includes startswith expectquery expectexec",
);

#[derive(Clone, Copy, Debug, Default)]
pub struct Callee<'a>(pub &'a str);

pub fn is_arguments(node: Node<'_>) -> bool {
    matches!(node.kind(), "arguments" | "argument_list" | "annotation_argument_list" | "token_tree")
}

/// Without the `<T>` that it ends with.
fn without_type_arguments(text: &str) -> &str {
    if !text.ends_with('>') || text.ends_with("=>") {
        return text;
    }
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate().rev().take(4000) {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        if depth == 0 {
            return text[..at].trim_end_matches(':');
        }
    }
    text
}

impl<'a> Callee<'a> {
    /// The dotted name before a list of arguments or a template.
    pub fn before(file: &Parsed<'a>, node: Node<'_>) -> Self {
        let text: &'a str = file.text;
        let mut text = text.get(..node.start_byte()).unwrap_or_default();
        if node.kind() != "template_string" {
            text = text.trim_end_matches([' ', '!']);
        }
        let text = without_type_arguments(text);
        let start = text.trim_end_matches(|it| is_word_char(it) || "$.:@".contains(it)).len();
        Self(&text[start..])
    }

    pub fn name(self) -> &'a str {
        self.0.rsplit(['.', ':', '@']).next().unwrap_or_default()
    }

    pub fn takes_sql(self) -> bool {
        TAKE_SQL.has(self.name()) || self.0 == "Prisma.raw"
    }

    pub fn is_builder(self) -> bool {
        BUILDERS.has(self.name())
    }

    /// A bare `sql` tag is any library's, ClickHouse's among them.
    pub fn is_native(self) -> bool {
        (self.takes_sql() && !self.name().eq_ignore_ascii_case("sql"))
            || ["Prisma.", "sqlx::", "knex."].iter().any(|it| self.0.starts_with(it))
    }

    /// It logs, throws, translates or compares the text, and does not run it.
    pub fn shows_text(self) -> bool {
        let name = self.name();
        SHOW_TEXT.has(&name.to_ascii_lowercase())
            || name.starts_with("assert")
            || self.0 == "errors.New"
            || (name.starts_with(char::is_uppercase) && name.ends_with("Error"))
            || name.ends_with("Exception")
    }
}
