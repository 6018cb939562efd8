//! Keeps users' text as text in SQL and Markdown.

use forewarn_base::Dialect;

pub(crate) fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Quotes a name where the engine needs it.
pub(crate) fn name(text: &str, dialect: Option<Dialect>) -> String {
    let keeps_case = dialect != Some(Dialect::Postgres);
    let is_plain = |it: char| {
        it.is_ascii_lowercase()
            || it.is_ascii_digit()
            || it == '_'
            || (keeps_case && it.is_ascii_uppercase())
    };
    if text.starts_with(|it: char| !it.is_ascii_digit())
        && text.chars().all(is_plain)
        && !crate::dialect::is_reserved(text, dialect)
    {
        text.to_owned()
    } else {
        quoted(text, dialect)
    }
}

pub(crate) fn quoted(text: &str, dialect: Option<Dialect>) -> String {
    dialect.unwrap_or(Dialect::Postgres).quote_name(text)
}

/// One of our sentences as Markdown. Names stand between backticks in it, but a name may itself
/// hold a backtick or a line break, so all that could be markup is escaped outside code spans.
pub(crate) fn markdown(sentence: &str) -> String {
    let sentence = sentence.replace(['\n', '\r'], " ");
    let pieces: Vec<&str> = sentence.split('`').collect();
    let mut text = String::new();
    for (at, piece) in pieces.iter().enumerate() {
        if at % 2 == 1 && at + 1 < pieces.len() && !piece.is_empty() {
            text.extend(["`", piece, "` "]);
            // The space keeps two spans from merging, and goes again where it is not needed.
            if !pieces[at + 1].is_empty() || at + 2 == pieces.len() {
                text.pop();
            }
            continue;
        }
        for char in piece.chars() {
            text.extend("\\[]<>*_&|~".contains(char).then_some('\\'));
            text.push(char);
        }
    }
    text
}

/// A fenced block that nothing in `code` can close.
pub(crate) fn code_block(language: &str, code: &str) -> String {
    let longest = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end())
}

/// "a", "a and b", "a, b and c"; past five, "and 3 more".
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > 5 => format!("{} and {} more", items[..4].join(", "), items.len() - 4),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}
