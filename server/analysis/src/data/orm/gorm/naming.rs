//! GORM's default naming strategy.

use forewarn_code::inflect::plural;

use crate::data::orm::reading::naming::snake;

/// Each is one word, even beside another or before a plural's `s`. The first that fits decides.
const INITIALISMS: &str = "API ASCII CPU CSS DNS EOF GUID HTML HTTP HTTPS ID IP JSON LHS QPS RAM \
    RHS RPC SLA SMTP SSH TLS TTL UID UI UUID URI URL UTF8 VM XML XSRF XSS";

pub(super) fn column(name: &str) -> String {
    let (mut rest, mut words) = (name, String::new());
    while let Some(first) = rest.chars().next() {
        let known = INITIALISMS.split_ascii_whitespace().find(|it| rest.starts_with(it));
        words.push(first);
        words.extend(known.map(|it| it[1..].to_lowercase()));
        rest = &rest[known.map_or(first.len_utf8(), str::len)..];
    }
    snake(&words)
}

/// The second is for projects that set `SingularTable`.
pub(super) fn tables(name: &str) -> [String; 2] {
    [plural(&column(name)), column(name)]
}
