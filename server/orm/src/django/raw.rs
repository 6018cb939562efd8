//! RunSQL, and the SQL that RunPython executes.

use forewarn_base::TextRange;
use forewarn_code::{Node, Text};
use forewarn_sql::{Token, TokenKind, lex};

use super::advice;
use super::editor::{Editor, label};
use super::layout::Layout;
use super::literal::literal;
use super::types::Holds;
use super::value::Value;
use crate::nodes::words;

pub(super) fn run(editor: &mut Editor<'_>, layout: Layout<'_>, sql: &Node) {
    if sql.last_name() == Some("noop") {
        return;
    }
    for item in sql.as_list().unwrap_or(std::slice::from_ref(sql)) {
        match item.as_list() {
            Some([sql, parameters]) => execute(editor, layout, sql, Some(parameters)),
            _ if item.last_name() == Some("noop") => {}
            _ => execute(editor, layout, item, None),
        }
    }
}

pub(super) fn execute(
    editor: &mut Editor<'_>,
    layout: Layout<'_>,
    sql: &Node,
    parameters: Option<&Node>,
) {
    let Some(written) = sql.as_text() else {
        editor.caused += 1;
        return editor.out.send_value(editor.at, sql);
    };
    let text = match parameters.filter(|it| !it.is_null()) {
        Some(parameters) => filled(editor, written, &Value::of(parameters)),
        None => written.clone(),
    };
    let tokens = code_of(editor, text.as_str());
    let statements: Vec<&[Token<'_>]> =
        tokens.split(|it| it.is(";")).filter(|it| !it.is_empty()).collect();
    if statements.is_empty() {
        return;
    }
    outside_tables(layout, &tokens).iter().for_each(|it| editor.out.assume_table(it));
    // PostgreSQL runs the statements of one message as one transaction.
    let steers = statements.iter().any(|it| it[0].is_any(&["begin", "start", "commit", "end"]));
    let is_batch =
        editor.is_postgres() && !editor.out.execution.wrapped && statements.len() > 1 && !steers;
    if is_batch {
        editor.out.send_incidental(editor.at, "BEGIN");
    }
    editor.caused += 1;
    editor.out.send(editor.at, &text);
    if is_batch {
        editor.advise(advice::SENT_WHOLE);
        editor.out.send_incidental(editor.at, "COMMIT");
    }
}

fn code_of<'t>(editor: &Editor<'_>, sql: &'t str) -> Vec<Token<'t>> {
    lex(sql, Some(editor.target.dialect)).filter(|it| it.kind != TokenKind::Comment).collect()
}

/// Whether some text holds a statement that changes the schema.
pub(super) fn changes_schema(text: &str) -> bool {
    const VERBS: [&str; 4] = ["create", "alter", "drop", "rename"];
    const NOUNS: [&str; 12] = [
        "table",
        "column",
        "index",
        "view",
        "type",
        "domain",
        "sequence",
        "schema",
        "extension",
        "function",
        "trigger",
        "collation",
    ];
    let lower = text.to_lowercase();
    let words: Vec<&str> = words(&lower).collect();
    let has_noun = |at: usize| words[at..].iter().take(5).any(|it| NOUNS.contains(it));
    words.iter().enumerate().any(|(at, word)| VERBS.contains(word) && has_noun(at))
}

/// Whether some text is a statement that removes every row of a table.
pub(super) fn empties_table(text: &str) -> bool {
    let lower = text.to_lowercase();
    let words: Vec<&str> = lower.split_whitespace().collect();
    matches!(words[..], ["truncate", _, ..] | ["delete", "from", _])
}

/// Puts parameters in the place of `%s`. One that is computed reads as a subquery.
fn filled(editor: &Editor<'_>, sql: &Text, parameters: &Value) -> Text {
    let (mut result, mut at, whole) = (Text::default(), 0, sql.as_str());
    let mut positional = parameters.items().unwrap_or_default().iter();
    while let Some(start) = whole[at..].find('%').map(|it| at + it) {
        result.push_slice(sql, TextRange::new(at, start));
        let rest = &whole[start + 1..];
        let named = rest.strip_prefix('(').and_then(|it| it.split_once(")s"));
        let (value, length) = match named {
            Some((name, _)) => (parameters.get(name), name.len() + 3),
            None if rest.starts_with('s') => (positional.next(), 1),
            None => {
                result.push_str("%");
                at = start + 1 + usize::from(rest.starts_with('%'));
                continue;
            }
        };
        let value = value.and_then(|it| literal(editor.target.dialect, it, Holds::Other));
        result.push_str(value.as_deref().unwrap_or("(SELECT NULL)"));
        at = start + 1 + length;
    }
    result.push_slice(sql, TextRange::new(at, whole.len()));
    result
}

/// The tables that it names and that may be an installed package's, or an unmanaged model's.
/// Django starts a table's name with its app's label, so those of the project's apps are not.
fn outside_tables(layout: Layout<'_>, tokens: &[Token<'_>]) -> Vec<String> {
    const BEFORE: [&str; 10] = [
        "from",
        "join",
        "table",
        "update",
        "into",
        "references",
        "on",
        "only",
        "using",
        "truncate",
    ];
    let (models, mut found) = (&layout.state.models, Vec::new());
    for pair in
        tokens.windows(2).filter(|it| it[0].is_any(&BEFORE) || it[0].is(",") || it[0].is("."))
    {
        let name = pair[1].text.trim_matches(['"', '`']);
        let is_table = pair[0].kind == TokenKind::Word
            || name.starts_with("auth_")
            || name.starts_with("django_");
        let has_label = |app: &str| name.strip_prefix(app).is_some_and(|it| it.starts_with('_'));
        let is_packaged = is_table
            && name.contains('_')
            && !name.starts_with("pg_")
            && !models.keys().any(|it| has_label(&it.0));
        let is_unmanaged = || {
            models.iter().any(|(key, it)| it.is_unmanaged && label(&layout.table_name(key)) == name)
        };
        if matches!(pair[1].kind, TokenKind::Word | TokenKind::Quoted)
            && (is_packaged || is_unmanaged())
        {
            found.push(name.to_owned());
        }
    }
    found
}
