//! The columns in a piece of SQL that a query builder takes, such as `name = ? AND u.age > 3`.

use super::{Trail, Word, bare_table, is_in};
use crate::data::orm::{Facts, Orm};

const KEYWORDS: &str = "all and any as asc between by case collate cross desc distinct else end \
    escape exists false first from full group having ilike in inner interval is join last lateral \
    left like limit not null nulls offset on or order outer over partition right select set then \
    true using when where";

/// Each name with the dots in it, and each other mark. Strings and placeholders are left out.
pub(in crate::data::orm) fn tokens(sql: Word<'_>) -> Vec<Word<'_>> {
    let is_in_name = |it: char| it.is_alphanumeric() || "_.\"`".contains(it);
    let (mut rest, mut found) = (sql.text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let up_to = |end: char| after.find(end).map_or(after.len(), |at| at + 1);
        let name = || after.find(|it| !is_in_name(it)).unwrap_or(after.len());
        let (length, is_kept) = match first {
            '\'' => (up_to('\''), false),
            '#' if after.starts_with('{') => (up_to('}'), false),
            '-' if after.starts_with('-') => (up_to('\n'), false),
            '\\' => (after.chars().next().map_or(0, char::len_utf8), false),
            ':' | '@' | '%' | '$' => (name(), false),
            _ if is_in_name(first) => (name(), true),
            _ => (0, true),
        };
        let (token, next) = rest.split_at(first.len_utf8() + length);
        found.extend(is_kept.then(|| sql.part(token)));
        rest = next.trim_start();
    }
    found
}

/// Each column with the rows that it is of: `rows`, unless it stands after its table's name.
pub(in crate::data::orm) fn columns<'a>(
    facts: &mut Facts,
    orm: Orm,
    rows: Option<&Trail>,
    sql: Word<'a>,
) -> Vec<(Trail, Word<'a>)> {
    let (tokens, mut found) = (tokens(sql), Vec::new());
    let lower = Vec::from_iter(tokens.iter().map(|it| it.text.to_lowercase()));
    let has_other_tables = lower.iter().any(|it| is_in(it, "select join"));
    for (at, token) in tokens.iter().enumerate() {
        let is_before = |mark: &str| lower.get(at + 1).is_some_and(|it| it == mark);
        let is_after = |words| lower[..at].last().is_some_and(|it| is_in(it, words));
        // `year` in `extract(year from …)`, and `day` in `interval 1 day`.
        let is_unit = (is_after("(") && is_before("from"))
            || lower[..at].iter().rev().take(2).any(|it| it == "interval");
        if is_before("(") || is_after("as from join collate") || is_unit {
            continue;
        }
        match Vec::from_iter(token.split(".").map(|it| it.trim(&['"', '`'])))[..] {
            [column] if column.is_name() && !is_in(&lower[at], KEYWORDS) => {
                let doubt = |it: Trail| if has_other_tables { it.doubted() } else { it };
                found.extend(rows.map(|it| (doubt(it.clone()), column)));
            }
            [table, column] if table.is_name() && column.is_name() => {
                found.push((bare_table(facts, orm, table), column));
            }
            _ => {}
        }
    }
    found.retain(|(_, it)| !it.text.starts_with(|it: char| it.is_ascii_digit()));
    found
}
