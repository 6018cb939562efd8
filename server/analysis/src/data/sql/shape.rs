//! Whether a string looks like SQL, from its text alone.

use serde::{Deserialize, Serialize};

use super::tokens::HOLE;
use super::words::{Words, first_word, is_word_char};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Shape {
    /// Such as `u.name`, which may as well be a key or a path.
    Name,
    /// SQL, if nearly every word fits.
    Likely,
    /// By where it stands, or by its keyword in capitals.
    Sql,
}

static STATEMENTS: Words = Words::new(
    "select insert update delete with merge replace truncate copy lock refresh explain create do \
     begin declare prepare",
);
static CLAUSES: Words = Words::new(
    "where and or from join left right inner cross full order group having set on returning union",
);
static IN_CAPITALS: Words = Words::new(
    "SELECT FROM WHERE JOIN AND OR AS IS IN LIKE ILIKE ASC DESC BETWEEN CASE COALESCE COUNT SUM \
     MAX MIN LOWER EXISTS",
);
static SECOND_KEYWORDS: Words = Words::new("from into set join where table view by");

const CONDITIONS: [&str; 6] = [" is null", " is not null", " is true", " is false", " <> ", " @@ "];

/// Past white space, comments, holes and brackets.
pub fn start(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|it: char| it.is_whitespace() || "(),;§".contains(it));
        let close = match text.as_bytes() {
            [b'-', b'-', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return text,
        };
        text = text.split_once(close).map_or("", |it| it.1);
    }
}

pub fn starts_clause(text: &str) -> bool {
    text.trim_start().starts_with(',') || CLAUSES.has(&first_word(start(text)).to_ascii_lowercase())
}

/// Such as `= ?`, `IN (:ids)` or `> $1`.
fn compares_with_parameter(text: &str) -> bool {
    text.match_indices(['?', '$', ':', '@']).any(|(at, mark)| {
        let (before, after) = (text[..at].trim_end_matches([' ', '(']), &text[at + 1..]);
        let is_parameter = match mark {
            "$" => {
                after.starts_with(|it: char| it.is_ascii_digit() || it == '%' || HOLE.contains(it))
            }
            "?" => true,
            _ => after.starts_with(char::is_alphabetic),
        };
        let follows_operator = ["=", " <", " >", "<>", " in", "like", " any", " ANY"]
            .iter()
            .any(|it| before.ends_with(it));
        is_parameter && follows_operator
    })
}

fn is_qualified_name(text: &str) -> bool {
    let qualifier = first_word(text);
    let Some(rest) = text[qualifier.len()..].strip_prefix('.') else { return false };
    let name = rest.trim_start_matches('"');
    qualifier.starts_with(char::is_alphabetic)
        && (qualifier.len() <= 4 || rest.starts_with('"'))
        && name.starts_with(char::is_alphabetic)
        && !name[first_word(name).len()..].starts_with(['.', '/', '(', '-'])
}

pub fn of(text: &str) -> Option<Shape> {
    let body = start(text);
    let first = first_word(body);
    let lower = first.to_ascii_lowercase();
    let words = || body.split(|it| !is_word_char(it)).filter(|it| !it.is_empty());
    let is_capitals = !first.contains(char::is_lowercase);
    let is_spaced =
        body[first.len()..].starts_with(|it: char| it.is_whitespace() || "(*".contains(it));
    if is_spaced && (STATEMENTS.has(&lower) || CLAUSES.has(&lower)) {
        let has_symbol = body.contains(['=', '*', '(', '_']);
        let has_keyword = words().any(|it| SECOND_KEYWORDS.has(&it.to_ascii_lowercase()));
        let is_likely = match (first == lower, STATEMENTS.has(&lower)) {
            (true, true) => has_keyword || lower == "truncate" || body.contains('.'),
            (true, false) => body.contains('=') || lower == "order" && has_keyword,
            (false, _) => has_symbol && has_keyword,
        };
        if is_capitals || is_likely {
            return Some(if is_capitals { Shape::Sql } else { Shape::Likely });
        }
    }
    let has_keyword = || {
        body.contains(['.', '_', '(', '=', '"']) && words().take(60).any(|it| IN_CAPITALS.has(it))
    };
    if has_keyword() || compares_with_parameter(body) {
        return Some(Shape::Likely);
    }
    let is_condition = || CONDITIONS.iter().any(|it| body.contains(it));
    is_qualified_name(body).then(|| if is_condition() { Shape::Likely } else { Shape::Name })
}
